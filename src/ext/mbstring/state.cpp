#include "ext/mbstring/state.h"

#include "base/ascii.h"
#include "ext/setting_errors.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

namespace zou::mbstring {

namespace {

constexpr std::string_view base64 = "BASE64", quoted = "Quoted-Printable";
constexpr Language languages[] = {
    {"neutral", "neutral", "neutral", "UTF-8", base64, base64},
    {"uni", "uni", "universal", "UTF-8", base64, base64},
    {"Japanese", "ja", "ja", "ISO-2022-JP", base64, "7bit", "ASCII,JIS,UTF-8,EUC-JP,SJIS"},
    {"Korean", "ko", "ko", "ISO-2022-KR", base64, "7bit", "ASCII,UTF-8,EUC-KR,UHC"},
    {"Simplified Chinese", "zh-cn", "zh-cn", "HZ", base64, "7bit", "ASCII,UTF-8,EUC-CN,CP936"},
    {"Traditional Chinese", "zh-tw", "zh-tw", "BIG-5", base64, "8bit", "ASCII,UTF-8,EUC-TW,BIG-5"},
    {"English", "en", "en", "ISO-8859-1", quoted, "8bit"},
    {"German", "de", "Deutsch", "ISO-8859-15", quoted, "8bit"},
    {"Russian", "ru", "ru", "KOI8-R", quoted, "8bit", "ASCII,UTF-8,KOI8-R,Windows-1251,CP866"},
    {"Armenian", "hy", "hy", "ArmSCII-8", quoted, "8bit", "ASCII,UTF-8,ArmSCII-8"},
    {"Turkish", "tr", "tr", "ISO-8859-9", quoted, "8bit", "ASCII,UTF-8,Windows-1254,ISO-8859-9"},
    {"Ukrainian", "ua", "ua", "KOI8-U", quoted, "8bit", "ASCII,UTF-8,KOI8-U"},
};
constexpr std::string_view mode_names[] = {"", "none", "long", "entity"};

struct State {
    const Encoding* internal = nullptr;
    bool is_internal_chosen = false; ///< If not, it follows the settings of the core.
    uint32_t settings_generation = 0;
    std::optional<bool> detects_strictly;
    const Language* language = languages;
    std::optional<const Encoding*> http_output;
    const Encoding* identified_input = nullptr;
    EncodingList detect_order; ///< Empty until it is needed.
    Substitution substitution;
    Rc<String> latest_name;
    const Encoding* latest_named = nullptr;
};
constexpr RequestLocal<State> state;

const Language* find_language(std::string_view name) {
    for (const Language& language : languages) {
        for (const std::string_view known : {language.name, language.short_name, language.alias}) {
            if (equals_ignoring_case(known, name)) return &language;
        }
    }
    return nullptr;
}

std::string_view setting_or_charset(std::string_view name) {
    return setting_text(setting_text(name).empty() ? "default_charset" : name);
}

class ListReader {
public:
    /// `argument` is 0 for a setting.
    explicit ListReader(uint32_t argument) : argument_(argument) {}

    bool add(std::string_view name) {
        if (equals_ignoring_case(name, std::string_view("auto").substr(0, name.size())))
            return std::exchange(has_auto_, true) || add_all(current_language().detect_order);
        if (list.emplace_back(find_encoding(name))) return true;
        if (argument_) throw_argument_error(argument_, "contains invalid encoding \"{}\"", name);
        raise_for_setting(E_WARNING, "INI setting contains invalid encoding \"{}\"", name);
        return false;
    }

    bool add_all(std::string_view names) {
        if (names.size() > 2 && names.starts_with('"') && names.ends_with('"'))
            names = names.substr(1, names.size() - 2);
        for (size_t start = 0, end = 0; !names.empty() && start <= names.size(); start = end + 1) {
            end = std::min(names.find(',', start), names.size());
            std::string_view name = names.substr(start, end - start);
            name.remove_prefix(std::min(name.find_first_not_of(" \t"), name.size()));
            if (!add(name.substr(0, name.find_last_not_of(" \t") + 1))) return false;
        }
        return true;
    }

    EncodingList list;

private:
    uint32_t argument_;
    bool has_auto_ = false;
};

const Encoding& internal_from_setting(std::string_view name) {
    if (const Encoding* found = find_encoding(name)) return *found;
    if (!name.empty()) raise_for_setting(E_WARNING, "Unknown encoding \"{}\" in ini setting", name);
    return encoding_named<"UTF-8">();
}

bool choose_mode(std::string_view name) {
    for (const Substitution::Mode mode : {Substitution::None, Substitution::Long, Substitution::Entity}) {
        if (equals_ignoring_case(mode_names[mode], name)) return state->substitution.mode = mode, true;
    }
    return false;
}

bool accepts_setting(std::string_view full_name, std::string_view value) {
    const std::string_view name = full_name.substr(full_name.find('.') + 1);
    if (name == "http_input" || name == "http_output" || name == "internal_encoding")
        raise_for_setting(E_DEPRECATED, "Use of {} is deprecated", full_name);
    if (name == "strict_detection") state->detects_strictly.reset();
    if (name == "language") {
        if (request.frame) detect_order(); // It stays that of the language that the request started with.
        state->language = find_language(value) ? find_language(value) : languages;
        return find_language(value);
    }
    if (name == "detect_order") {
        if (request.frame) detect_order();
        return !list_in_setting(value).empty();
    }
    if (name == "http_input") return value.empty() || value == "pass" || !list_in_setting(value).empty();
    if (name == "http_output") {
        state->http_output.reset();
        return value.empty() || value == "pass" || find_encoding(value);
    }
    if (name == "internal_encoding") {
        state->is_internal_chosen = !value.empty();
        state->internal = value.empty() ? nullptr : &internal_from_setting(value);
    } else if (name == "substitute_character" && !choose_mode(value)) {
        state->substitution.mode = Substitution::Character;
        const std::string text(value);
        char* end = nullptr;
        const auto number = static_cast<char32_t>(std::strtol(text.c_str(), &end, 0));
        if (!text.empty() && !*end) state->substitution.character = number;
    }
    return true;
}

ArrayRc names_of(const EncodingList& list) {
    ArrayRc names;
    for (const Encoding* encoding : list) names.append(intern(encoding->name));
    return names;
}

Owned name_or_false(const Encoding* encoding) { return encoding ? Owned(intern(encoding->name)) : Owned(false); }

Owned mb_language(String* name) {
    if (!name) return intern(current_language().name);
    if (!change_setting("mbstring.language", name->view()))
        throw_argument_error(1, "must be a valid language, \"{}\" given", name->data());
    return true;
}

const Encoding& find_or_throw(String* name, uint32_t number) {
    const Encoding* encoding = find_encoding(name->data());
    if (!encoding) throw_argument_error(number, "must be a valid encoding, \"{}\" given", name->data());
    return *encoding;
}

Owned mb_internal_encoding(String* name) {
    if (!name) return intern(internal_encoding().name);
    state->internal = &find_or_throw(name, 1);
    return state->is_internal_chosen = true;
}

Owned mb_http_output(String* name) {
    if (!name) return http_output_encoding() ? intern(http_output_encoding()->name) : "pass"_s;
    if (std::strlen(name->data()) < name->size()) throw_argument_error(1, "must not contain any null bytes");
    state->http_output = name->view() == "pass" ? nullptr : &find_or_throw(name, 1);
    return true;
}

Owned mb_http_input(String* type) {
    if (!type) return name_or_false(state->identified_input);
    const char letter = type->size() == 1 ? to_upper(type->data()[0]) : '?';
    if (letter == 'I' || letter == 'L') {
        ArrayRc names = names_of(http_input_encodings());
        if (names->is_empty()) names.append("pass"_s);
        if (letter == 'I') return names;
        StringBuilder joined;
        for (const auto [key, name] : *names) (joined += key.as_int() ? "," : "") += name.as_string()->view();
        return joined.finish();
    }
    if (letter != 'G' && letter != 'P' && letter != 'C' && letter != 'S')
        throw_argument_error(1, "must be one of \"G\", \"P\", \"C\", \"S\", \"I\", or \"L\"");
    return false;
}

Owned mb_detect_order(Value names) {
    if (names.is_null()) return names_of(detect_order());
    state->detect_order = list_argument(names, 1);
    return true;
}

Owned mb_substitute_character(Value choice) {
    Substitution& substitution = state->substitution;
    if (choice.is_null()) {
        if (substitution.mode == Substitution::Character) return static_cast<int64_t>(substitution.character);
        return intern(mode_names[substitution.mode]);
    }
    if (choice.is_int()) {
        if (choice.bits > last_codepoint || is_surrogate(choice.bits))
            throw_argument_error(1, "is not a valid codepoint");
        substitution = {Substitution::Character, static_cast<char32_t>(choice.bits), substitution.count};
    } else if (!choose_mode(choice.as_string()->view())) {
        throw_argument_error(1, "must be \"none\", \"long\", \"entity\" or a valid codepoint");
    }
    return true;
}

Owned mb_get_info(std::string_view type) {
    const Language& language = current_language();
    const auto on_or_off = [](std::string_view name) { return setting_flag(name) ? "On"_s : "Off"_s; };
    ArrayRc info = record_of({
        {"internal_encoding", mb_internal_encoding(nullptr)},
        {"http_input", mb_http_input(nullptr)},
        {"http_output", mb_http_output(nullptr)},
        {"http_output_conv_mimetypes", String::make(setting_text("mbstring.http_output_conv_mimetypes"))},
        {"mail_charset", intern(language.mail_charset)},
        {"mail_header_encoding", intern(language.header_encoding)},
        {"mail_body_encoding", intern(language.body_encoding)},
        {"illegal_chars", state->substitution.count},
        {"encoding_translation", on_or_off("mbstring.encoding_translation")},
        {"language", intern(language.name)},
        {"detect_order", names_of(detect_order())},
        {"substitute_character", mb_substitute_character({})},
        {"strict_detection", on_or_off("mbstring.strict_detection")},
    });
    const Rc<String> key = String::make(to_lower(type));
    const Owned wanted = info->get(key);
    if (!state->identified_input) info.remove("http_input"_s);
    if (key->view() == "all") return info;
    if (wanted.is_undef()) return function_warning("argument #1 ($type) must be a valid type"), false;
    return wanted.is_false() ? Owned() : wanted;
}

ArrayRc mb_list_encodings() {
    static Array* const list = [] {
        ArrayRc names;
        for (const Encoding& encoding : all_encodings()) names.append(intern(encoding.name));
        return Array::make_permanent(names);
    }();
    return list;
}

ArrayRc mb_encoding_aliases(String* name) {
    ArrayRc aliases;
    for (std::string_view rest = encoding_argument(name, 1).aliases; !rest.empty();) {
        const std::string_view alias = rest.substr(0, rest.find(' '));
        aliases.append(intern(alias));
        rest.remove_prefix(std::min(alias.size() + 1, rest.size()));
    }
    return aliases;
}

String* mb_preferred_mime_name(String* name) {
    const Encoding& encoding = find_or_throw(name, 1);
    if (!encoding.mime_name.empty()) return intern(encoding.mime_name);
    function_warning("No MIME preferred name corresponding to \"{}\"", name->data());
    return nullptr;
}

constexpr BuiltinFunction functions[] = {
    function<mb_language>("mb_language(?string $language = null): string|bool"),
    function<mb_internal_encoding>("mb_internal_encoding(?string $encoding = null): string|bool"),
    function<mb_http_input>("mb_http_input(?string $type = null): array|string|false"),
    function<mb_http_output>("mb_http_output(?string $encoding = null): string|bool"),
    function<mb_detect_order>("mb_detect_order(array|string|null $encoding = null): array|bool"),
    function<mb_substitute_character>(
        "mb_substitute_character(string|int|null $substitute_character = null): string|int|bool"),
    function<mb_get_info>("mb_get_info(string $type = \"all\"): array|string|int|false|null"),
    function<mb_list_encodings>("mb_list_encodings(): array"),
    function<mb_encoding_aliases>("mb_encoding_aliases(string $encoding): array"),
    function<mb_preferred_mime_name>("mb_preferred_mime_name(string $encoding): string|false"),
};
ZOU_BUILTINS("mbstring", .functions = functions, .accepts_setting = accepts_setting);

void report_transfer_encoding(const Encoding& encoding) {
    const std::string_view advice =
        encoding.name == base64       ? "Base64 via mbstring is deprecated; use base64_encode/base64_decode"
        : encoding.name == quoted     ? "QPrint via mbstring is deprecated; use "
                                        "quoted_printable_encode/quoted_printable_decode"
        : encoding.name == "UUENCODE" ? "Uuencode via mbstring is deprecated; use convert_uuencode/convert_uudecode"
                                      : "HTML entities via mbstring is deprecated; use htmlspecialchars, htmlentities, "
                                        "or mb_encode_numericentity/mb_decode_numericentity";
    function_deprecated("Handling {} instead", advice);
}

} // namespace

const Language& current_language() { return *state->language; }

const Encoding& internal_encoding() {
    State& now = *state;
    if (!now.internal || (!now.is_internal_chosen && now.settings_generation != settings.generation)) [[unlikely]] {
        const Encoding* found = find_encoding(setting_or_charset("internal_encoding"));
        now.internal = found ? found : &encoding_named<"UTF-8">();
        now.settings_generation = settings.generation;
    }
    return *now.internal;
}

const EncodingList& detect_order() {
    if (state->detect_order.empty()) {
        const std::string_view configured = setting_text("mbstring.detect_order");
        state->detect_order = list_in_setting(configured.empty() ? "auto" : configured);
    }
    return state->detect_order;
}

bool detects_strictly() {
    if (!state->detects_strictly) state->detects_strictly = setting_flag("mbstring.strict_detection");
    return *state->detects_strictly;
}

EncodingList http_input_encodings() {
    std::string_view names = setting_text("mbstring.http_input");
    if (names.empty()) names = setting_or_charset("input_encoding");
    return names == "pass" ? EncodingList() : list_in_setting(names);
}

const Encoding* http_output_encoding() {
    const std::string_view name = setting_text("mbstring.http_output");
    return state->http_output.value_or(find_encoding(name.empty() ? setting_or_charset("output_encoding") : name));
}

const Encoding*& identified_input() { return state->identified_input; }
Substitution& current_substitution() { return state->substitution; }

const Encoding& encoding_argument(String* name, uint32_t number) {
    if (!name) return internal_encoding();
    State& now = *state;
    if (now.latest_name &&
        (now.latest_name->equals(name) || equals_ignoring_case(now.latest_name->view(), name->view())))
        return *now.latest_named;
    const Encoding& encoding = find_or_throw(name, number);
    if (encoding.is(Encoding::ForTransfer)) report_transfer_encoding(encoding);
    now.latest_name = name;
    return *(now.latest_named = &encoding);
}

EncodingList list_in_setting(std::string_view names) {
    ListReader reader(0);
    return reader.add_all(names) ? reader.list : EncodingList();
}

EncodingList list_argument(Value names, uint32_t number) {
    ListReader reader(number);
    if (names.is_string()) {
        reader.add_all(names.as_string()->view());
    } else {
        for (const auto entry : *names.as_array()) {
            const Rc<String> name = to_string(entry.value);
            if (name->size() == 0) throw_argument_error(number, "contains invalid encoding \"\"");
            reader.add(name->data());
        }
    }
    if (reader.list.empty()) throw_argument_error(number, "must specify at least one encoding");
    return std::move(reader.list);
}

} // namespace zou::mbstring
