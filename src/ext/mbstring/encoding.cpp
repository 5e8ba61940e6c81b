#include "ext/mbstring/encoding.h"

#include "ext/iconv/converter.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"
#include "runtime/visiting.h"

#include <vector>

namespace zou::mbstring {

namespace {

constexpr Encoding encodings[] = {
    {"UTF-8", "UTF-8", "utf8 "},
    {"ASCII", "ASCII",
     "ANSI_X3.4-1968 iso-ir-6 ANSI_X3.4-1986 ISO_646.irv:1991 US-ASCII ISO646-US us IBM367 IBM-367 cp367 csASCII ", 1},
    {"8bit", "ISO-8859-1", "binary ", 1},
    {"7bit", "ASCII", "", 1},
    {"UCS-4", "UCS-4BE", "ISO-10646-UCS-4 UCS4 ", 4},
    {"UCS-4BE", "UCS-4BE", "byte4be ", 4},
    {"UCS-4LE", "UCS-4LE", "byte4le ", 4},
    {"UCS-2", "UCS-2BE", "ISO-10646-UCS-2 UCS2 UNICODE ", 2},
    {"UCS-2BE", "UCS-2BE", "byte2be ", 2},
    {"UCS-2LE", "UCS-2LE", "byte2le ", 2},
    {"UTF-32", "UTF-32BE", "utf32 ", 4},
    {"UTF-32BE", "UTF-32BE", "", 4},
    {"UTF-32LE", "UTF-32LE", "", 4},
    {"UTF-16", "UTF-16BE", "utf16 "},
    {"UTF-16BE", "UTF-16BE"},
    {"UTF-16LE", "UTF-16LE"},
    {"UTF-7", "UTF-7", "utf7 "},
    {"UTF7-IMAP", "UTF-7-IMAP", "mUTF-7 "},
    {"EUC-JP", "EUC-JP", "EUC EUC_JP X-EUC-JP "},
    {"SJIS", "CP932", "x-sjis SHIFT-JIS Shift_JIS "},
    {"eucJP-win", "EUC-JP-MS", "eucJP-open eucJP-ms eucJP-ms "},
    {"CP932", "CP932", "MS932 Windows-31J MS_Kanji "},
    {"SJIS-win", "CP932", "SJIS-open SJIS-ms "},
    {"JIS", "ISO-2022-JP-3"},
    {"ISO-2022-JP", "ISO-2022-JP"},
    {"GB18030", "GB18030", "gb-18030 gb-18030-2000 "},
    {"Windows-1252", "CP1252", "cp1252 ", 1},
    {"Windows-1254", "CP1254", "CP1254 CP-1254 WINDOWS-1254 ", 1},
    {"ISO-8859-1", "ISO-8859-1", "ISO8859-1 latin1 ", 1},
    {"ISO-8859-2", "ISO-8859-2", "ISO8859-2 latin2 ", 1},
    {"ISO-8859-3", "ISO-8859-3", "ISO8859-3 latin3 ", 1},
    {"ISO-8859-4", "ISO-8859-4", "ISO8859-4 latin4 ", 1},
    {"ISO-8859-5", "ISO-8859-5", "ISO8859-5 cyrillic ", 1},
    {"ISO-8859-6", "ISO-8859-6", "ISO8859-6 arabic ", 1},
    {"ISO-8859-7", "ISO-8859-7", "ISO8859-7 greek ", 1},
    {"ISO-8859-8", "ISO-8859-8", "ISO8859-8 hebrew ", 1},
    {"ISO-8859-9", "ISO-8859-9", "ISO8859-9 latin5 ", 1},
    {"ISO-8859-10", "ISO-8859-10", "ISO8859-10 latin6 ", 1},
    {"ISO-8859-13", "ISO-8859-13", "ISO8859-13 ", 1},
    {"ISO-8859-14", "ISO-8859-14", "ISO8859-14 latin8 ", 1},
    {"ISO-8859-15", "ISO-8859-15", "ISO8859-15 ", 1},
    {"ISO-8859-16", "ISO-8859-16", "ISO8859-16 ", 1},
    {"EUC-CN", "EUC-CN", "CN-GB EUC_CN eucCN x-euc-cn gb2312 "},
    {"CP936", "GBK", "CP-936 GBK "},
    {"EUC-TW", "EUC-TW", "EUC_TW eucTW x-euc-tw "},
    {"BIG-5", "BIG5", "CN-BIG5 BIG-FIVE BIGFIVE BIG5 "},
    {"CP950", "CP950"},
    {"EUC-KR", "EUC-KR", "EUC_KR eucKR x-euc-kr "},
    {"UHC", "UHC", "CP949 "},
    {"ISO-2022-KR", "ISO-2022-KR"},
    {"Windows-1251", "CP1251", "CP1251 CP-1251 WINDOWS-1251 ", 1},
    {"CP866", "CP866", "CP866 CP-866 IBM866 IBM-866 ", 1},
    {"KOI8-R", "KOI8-R", "KOI8R ", 1},
    {"KOI8-U", "KOI8-U", "KOI8U ", 1},
    {"CP850", "CP850", "CP850 CP-850 IBM850 IBM-850 ", 1},
};

using EncodingList = std::vector<const Encoding*>;

struct State {
    const Encoding* internal = nullptr; ///< Null while the settings choose it.
    const Encoding* by_settings = nullptr;
    uint32_t settings_generation = 0;
    EncodingList detect_order{&encodings[1], &encodings[0]};
    char32_t substitute = '?';
    std::string_view substitution; ///< "none", "long" or "entity", or empty for the character.
};
constexpr RequestLocal<State> state;

const Encoding& internal_encoding() {
    if (state->internal) return *state->internal;
    if (!state->by_settings || std::exchange(state->settings_generation, settings.generation) != settings.generation) {
        state->by_settings = encodings;
        for (const char* name : {"default_charset", "internal_encoding", "mbstring.internal_encoding"}) {
            if (const Encoding* found = find_encoding(setting_text(name))) state->by_settings = found;
        }
    }
    return *state->by_settings;
}

/// What stands for a character that cannot be written, in UTF-8.
void append_substitute(StringBuilder& out, char32_t codepoint) {
    if (state->substitution.empty()) return append_utf8(out, state->substitute);
    if (state->substitution == "none") return;
    const auto number = static_cast<uint32_t>(codepoint);
    out += codepoint == invalid_codepoint  ? "?"
           : state->substitution == "long" ? fmt::format("U+{:X}", number)
                                           : fmt::format("&#x{:X};", number);
}

void for_each_word(std::string_view words, char separator, FunctionRef<void(std::string_view)> visit) {
    for (size_t end; !words.empty(); words.remove_prefix(std::min(end + 1, words.size()))) {
        end = std::min(words.find(separator), words.size());
        visit(words.substr(0, end));
    }
}

EncodingList list_argument(Value names, uint32_t number) {
    EncodingList list;
    const auto add = [&](std::string_view name) {
        name.remove_prefix(std::min(name.find_first_not_of(" \t"), name.size()));
        name = name.substr(0, name.find_last_not_of(" \t") + 1);
        if (equals_ignoring_case(name, "auto"))
            return static_cast<void>(list.insert(list.end(), {&encodings[1], &encodings[0]}));
        if (!list.emplace_back(find_encoding(name)))
            throw_argument_error(number, "contains invalid encoding \"{}\"", name);
    };
    if (names.is_string()) for_each_word(names.as_string()->view(), ',', add);
    for (const auto entry : *(names.is_array() ? names.as_array() : Array::empty()))
        add(to_string(entry.value)->view());
    if (list.empty()) throw_argument_error(number, "must specify at least one encoding");
    return list;
}

bool is_well_formed(String* text, const Encoding& encoding) {
    return encoding.is_utf8() ? is_valid_utf8(text) : decode(text, encoding)->view().find(malformed_mark) == not_found;
}

/// The encoding in which the text reads as the fewest and commonest characters, and the first of equals.
const Encoding* detect(String* text, const EncodingList& candidates, bool strict) {
    const Encoding* best = nullptr;
    size_t least = SIZE_MAX, malformed_count = 0;
    for (const Encoding* candidate : candidates) {
        const Rc<String> decoded = decode(text, *candidate);
        size_t oddity = 0;
        for (size_t at = 0; at < decoded->size();) {
            const char32_t c = read_utf8(decoded->view(), at);
            const bool is_rare = (c < ' ' && !is_space(static_cast<char>(c))) || (c >= 0x7f && c < 0xc0) || c >= 0xe000;
            oddity += c == invalid_codepoint ? 1000 : is_rare ? 30 : 1;
        }
        const bool is_malformed = decoded->view().find(malformed_mark) != not_found;
        malformed_count += is_malformed;
        if (oddity < least && !(is_malformed && strict)) std::tie(best, least) = std::pair(candidate, oddity);
    }
    return malformed_count == candidates.size() ? nullptr : best;
}

Rc<String> mb_detect_encoding(String* text, Value names, bool strict) {
    const Encoding* found = detect(text, names.is_null() ? state->detect_order : list_argument(names, 2), strict);
    return found ? String::make(found->name) : nullptr;
}

Owned mb_detect_order(Value names) {
    if (!names.is_null()) return state->detect_order = list_argument(names, 1), true;
    ArrayRc list;
    for (const Encoding* encoding : state->detect_order) list.append(String::make(encoding->name));
    return list;
}

Owned convert_value(Value value, const Encoding& to, const EncodingList& sources) {
    if (value.is_string()) {
        const Encoding* from = sources.size() == 1 ? sources[0] : detect(value.as_string(), sources, false);
        if (!from) return function_warning("Unable to detect character encoding"), false;
        return encode(decode(value.as_string(), *from), to);
    }
    if (!value.is_array()) return value;
    const Visit visit(value.as_array());
    if (visit.is_repeated()) return function_warning("Cannot convert recursively referenced values"), ArrayRc();
    ArrayRc converted;
    for (const auto [key, element] : *value.as_array()) {
        if (element.deref().tag > Tag::Array) {
            function_warning("Object is not supported");
        } else {
            converted.set(to_string(convert_value(key.to_value(), to, sources)),
                          convert_value(element.deref(), to, sources));
        }
    }
    return converted;
}

Owned mb_convert_encoding(Value value, String* to, Value from) {
    const Encoding& target = encoding_argument(to, 2);
    return convert_value(value, target, from.is_null() ? EncodingList{&internal_encoding()} : list_argument(from, 3));
}

bool check(Value value, const Encoding& encoding) {
    if (value.is_string()) return is_well_formed(value.as_string(), encoding);
    if (!value.is_array()) return !value.is_counted();
    const Visit visit(value.as_array());
    if (visit.is_repeated()) return function_warning("Cannot not check circular references"), false;
    for (const auto [key, element] : *value.as_array()) {
        if (!check(key.to_value(), encoding) || !check(element.deref(), encoding)) return false;
    }
    return true;
}

bool mb_check_encoding(Value value, String* encoding) {
    if (value.is_null()) function_deprecated("Calling mb_check_encoding() without argument is deprecated");
    return check(value, encoding_argument(encoding, 2));
}

Rc<String> mb_scrub(String* text, String* name) {
    const Encoding& encoding = encoding_argument(name, 2);
    return encode(decode(text, encoding), encoding);
}

Owned mb_internal_encoding(String* name) {
    if (!name) return String::make(internal_encoding().name);
    return state->internal = &encoding_argument(name, 1), true;
}

Owned mb_substitute_character(Value choice) {
    if (choice.is_null())
        return state->substitution.empty() ? Owned(state->substitute) : String::make(state->substitution);
    if (choice.is_int()) {
        if (choice.bits > 0x10ffff || is_surrogate(choice.bits)) throw_argument_error(1, "is not a valid codepoint");
        state->substitute = choice.bits;
        return state->substitution = {}, true;
    }
    for (const std::string_view name : {"none", "long", "entity"}) {
        if (equals_ignoring_case(name, choice.as_string()->view())) return state->substitution = name, true;
    }
    throw_argument_error(1, "must be \"none\", \"long\", \"entity\" or a valid codepoint");
}

ArrayRc mb_list_encodings() {
    ArrayRc names;
    for (const Encoding& encoding : encodings) names.append(intern(encoding.name));
    return names;
}

ArrayRc mb_encoding_aliases(String* name) {
    ArrayRc aliases;
    for_each_word(encoding_argument(name, 1).aliases, ' ',
                  [&](std::string_view alias) { aliases.append(String::make(alias)); });
    return aliases;
}

constexpr BuiltinFunction functions[] = {
    function<mb_detect_encoding>(
        "mb_detect_encoding(string $string, array|string|null $encodings = null, bool $strict = false): string|false"),
    function<mb_detect_order>("mb_detect_order(array|string|null $encoding = null): array|bool"),
    function<mb_convert_encoding>("mb_convert_encoding(array|string $string, string $to_encoding, array|string|null "
                                  "$from_encoding = null): array|string|false"),
    function<mb_check_encoding>("mb_check_encoding(array|string|null $value = null, ?string $encoding = null): bool"),
    function<mb_scrub>("mb_scrub(string $string, ?string $encoding = null): string"),
    function<mb_internal_encoding>("mb_internal_encoding(?string $encoding = null): string|bool"),
    function<mb_substitute_character>(
        "mb_substitute_character(string|int|null $substitute_character = null): string|int|bool"),
    function<mb_list_encodings>("mb_list_encodings(): array"),
    function<mb_encoding_aliases>("mb_encoding_aliases(string $encoding): array"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

} // namespace

bool Encoding::is_utf8() const { return this == encodings; }

const Encoding* find_encoding(std::string_view name) {
    for (const Encoding& encoding : encodings) {
        if (equals_ignoring_case(encoding.name, name)) return &encoding;
    }
    const Encoding* found = nullptr;
    for (const Encoding& encoding : encodings) {
        for_each_word(encoding.aliases, ' ', [&](std::string_view alias) {
            if (equals_ignoring_case(alias, name)) found = &encoding;
        });
    }
    return found;
}

const Encoding& encoding_argument(String* name, uint32_t number) {
    const Encoding* encoding = name ? find_encoding(name->view()) : &internal_encoding();
    if (!encoding) throw_argument_error(number, "must be a valid encoding, \"{}\" given", name->data());
    return *encoding;
}

Rc<String> decode(String* text, const Encoding& from) {
    if (from.is_utf8() && is_valid_utf8(text)) return text;
    std::string_view rest = text->view();
    StringBuilder out(rest.size());
    for (size_t at = 0; from.is_utf8() && at < rest.size();) {
        const char32_t codepoint = read_utf8(rest, at);
        if (codepoint == invalid_codepoint) out += malformed_mark;
        if (codepoint != invalid_codepoint) append_utf8(out, codepoint);
    }
    if (from.is_utf8()) return out.finish();

    std::string source = from.iconv_name;
    const size_t step = source.starts_with("UTF-16") ? 2 : std::max<size_t>(from.unit, 1);
    // Without a byte order in its name, an encoding takes it from a mark.
    if (step > 1 && !std::string_view(from.name).ends_with('E')) {
        const bool is_little = rest.starts_with(std::string_view("\xff\xfe\0\0", step));
        if (is_little || rest.starts_with(std::string_view("\0\0\xfe\xff", 4).substr(4 - step)))
            rest.remove_prefix(step);
        if (is_little) source[source.size() - 2] = 'L';
    }
    for (Conversion result; (result = convert_charset(out, rest, source.c_str(), "UTF-8")) != Conversion::Complete;) {
        // Windows-1252 has five gaps, which mbstring reads as the control characters with those numbers.
        if (source == "CP1252") append_utf8(out, static_cast<unsigned char>(rest[0]));
        if (source != "CP1252") out += malformed_mark;
        rest.remove_prefix(result == Conversion::Illegal ? std::min(step, rest.size()) : rest.size());
        if (rest.empty()) break;
    }
    return out.finish();
}

Rc<String> encode(Rc<String> decoded, const Encoding& to) {
    std::string_view rest = decoded->view();
    if (to.is_utf8()) {
        if (rest.find(malformed_mark) == not_found) return decoded;
        return escape_bytes(decoded, ByteSet({&malformed_mark, 1}),
                            [](StringBuilder& out, char) { append_substitute(out, invalid_codepoint); });
    }
    StringBuilder out(rest.size());
    while (convert_charset(out, rest, "UTF-8", to.iconv_name) != Conversion::Complete && !rest.empty()) {
        size_t size = 0;
        StringBuilder substitute;
        append_substitute(substitute, read_utf8(rest, size));
        rest.remove_prefix(size);
        const Rc<String> bytes = convert_charset(substitute.view(), "UTF-8", to.iconv_name);
        out += bytes ? bytes->view() : "?";
    }
    return out.finish();
}

} // namespace zou::mbstring
