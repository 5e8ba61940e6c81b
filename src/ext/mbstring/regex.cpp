#include "ext/mbstring/regex.h"

#include "base/ascii.h"
#include "ext/mbstring/state.h"
#include "ext/shared_library.h"
#include "runtime/builtin.h"
#include "runtime/settings.h"

#include <algorithm>
#include <map>

namespace zou::mbstring {

namespace {

/// What every match uses. It lasts for the process.
struct Oniguruma {
    int status = onig_initialize(nullptr, 0);
    OnigRegion* region = onig_region_new();
    OnigMatchParam* limits = onig_new_match_param();

    template <class T> T* find(const std::string& name) const {
        return static_cast<T*>(find_in_shared_library("libonig.so.5", name.c_str()));
    }
};

const Oniguruma& library() {
    static const Oniguruma loaded;
    return loaded;
}

struct RegexEncoding {
    std::string_view names; ///< Each follows a space. The first is the one that is shown.
    const char* symbol;     ///< After "OnigEncoding".

    std::string_view name() const { return names.substr(1, names.find(' ', 1) - 1); }
};

constexpr RegexEncoding regex_encodings[] = {
    {" UTF-8 UTF8", "UTF8"},
    {" EUC-JP eucJP X-EUC-JP UJIS EUCJP-WIN", "EUC_JP"},
    {" UTF-16 UTF-16BE", "UTF16_BE"},
    {" UTF-16LE", "UTF16_LE"},
    {" UCS-4 UTF-32 UTF-32BE", "UTF32_BE"},
    {" UCS-4LE UTF-32LE", "UTF32_LE"},
    {" SJIS CP932 MS932 SHIFT_JIS SJIS-WIN WINDOWS-31J", "SJIS"},
    {" BIG5 BIG-5 BIGFIVE CN-BIG5 BIG-FIVE", "BIG5"},
    {" EUC-CN EUC_CN EUCCN GB-2312 GB_2312", "EUC_CN"},
    {" EUC-TW EUC_TW EUCTW", "EUC_TW"},
    {" EUC-KR EUCKR EUC_KR", "EUC_KR"},
    {" KOI8R KOI8-R KOI-8R", "KOI8_R"},
#define ISO(part) {" ISO-8859-" #part " ISO8859-" #part " ISO_8859_" #part " ISO8859_" #part, "ISO_8859_" #part}
    ISO(1),
    ISO(2),
    ISO(3),
    ISO(4),
    ISO(5),
    ISO(6),
    ISO(7),
    ISO(8),
    ISO(9),
    ISO(10),
    ISO(11),
    ISO(13),
    ISO(14),
    ISO(15),
    ISO(16),
#undef ISO
    {" ASCII US-ASCII US_ASCII ISO646", "ASCII"},
};

const RegexEncoding* find_regex_encoding(std::string_view name) {
    if (name.find(' ') != name.npos) return nullptr;
    const std::string word = fmt::format(" {} ", to_lower(name));
    for (const RegexEncoding& encoding : regex_encodings) {
        if ((to_lower(encoding.names) + ' ').find(word) != word.npos) return &encoding;
    }
    return nullptr;
}

constexpr std::string_view syntax_letters = "jugcrzbd";
constexpr const char* syntax_symbols[] = {"Java", "GnuRegex", "Grep",       "Emacs",
                                          "Ruby", "Perl_NG",  "PosixBasic", "PosixExtended"};

/// "p" comes before the two that it joins.
constexpr std::pair<char, OnigOptionType> option_letters[] = {
    {'i', ONIG_OPTION_IGNORECASE},
    {'x', ONIG_OPTION_EXTEND},
    {'p', ONIG_OPTION_MULTILINE | ONIG_OPTION_SINGLELINE},
    {'m', ONIG_OPTION_MULTILINE},
    {'s', ONIG_OPTION_SINGLELINE},
    {'l', ONIG_OPTION_FIND_LONGEST},
    {'n', ONIG_OPTION_FIND_NOT_EMPTY},
};

struct State {
    const RegexEncoding* encoding = regex_encodings;
    const Encoding* mbstring_encoding = &encoding_named<"UTF-8">();
    std::map<std::tuple<std::string, OnigOptionType, char>, std::shared_ptr<Regex>, std::less<>> compiled;
    uint32_t settings_generation = settings.generation - 1;

    State() {
        for (const char* name : {"mbstring.internal_encoding", "internal_encoding", "default_charset"}) {
            if (setting_text(name).empty()) continue;
            choose(setting_text(name));
            break;
        }
    }

    bool choose(std::string_view name) {
        const RegexEncoding* found = find_regex_encoding(name);
        if (!found) return false;
        if (std::exchange(encoding, found) != found) compiled.clear();
        mbstring_encoding = find_encoding(name) ? find_encoding(name) : find_encoding(found->name());
        if (!mbstring_encoding) mbstring_encoding = &encoding_named<"8bit">();
        return true;
    }
};
constexpr RequestLocal<State> state;

OnigMatchParam* current_limits() {
    const Oniguruma& onig = library();
    if (std::exchange(state->settings_generation, settings.generation) != settings.generation) {
        const auto limit = [](std::string_view name) {
            return static_cast<unsigned>(std::max<int64_t>(setting_number(name), 0));
        };
        onig_set_match_stack_limit_size_of_match_param(onig.limits, limit("mbstring.regex_stack_limit"));
        onig_set_retry_limit_in_match_of_match_param(onig.limits, limit("mbstring.regex_retry_limit"));
    }
    return onig.limits;
}

const OnigUChar* as_bytes(const char* text) { return reinterpret_cast<const OnigUChar*>(text); }

std::string error_text(int code, OnigErrorInfo* details) {
    OnigUChar message[ONIG_MAX_ERROR_MESSAGE_LEN];
    return {reinterpret_cast<char*>(message), static_cast<size_t>(onig_error_code_to_str(message, code, details))};
}

constexpr BuiltinConstant constants[] = {
    computed_constant("MB_ONIGURUMA_VERSION", []() -> Owned { return intern(onig_version()); }),
};
ZOU_BUILTINS("mbstring", .constants = constants);

} // namespace

RegexOptions RegexOptions::parse(std::string_view letters) {
    RegexOptions options;
    for (const char letter : letters) {
        const auto* option = std::find_if(std::begin(option_letters), std::end(option_letters),
                                          [letter](const auto& entry) { return entry.first == letter; });
        if (option != std::end(option_letters)) {
            options.flags |= option->second;
        } else if (syntax_letters.find(letter) != letters.npos) {
            options.syntax = letter;
        } else {
            throw_value_error("Option \"{}\" is not supported", letter);
        }
    }
    return options;
}

std::string RegexOptions::to_letters() const {
    std::string letters;
    OnigOptionType rest = flags;
    for (const auto [letter, bits] : option_letters) {
        if ((rest & bits) != bits) continue;
        letters += letter;
        rest &= ~bits;
    }
    return letters + syntax;
}

std::shared_ptr<Regex> Regex::compile(String* pattern, RegexOptions options) {
    auto& compiled = state->compiled;
    const auto found = compiled.find(std::tuple(pattern->view(), options.flags, options.syntax));
    if (found != compiled.end()) return found->second;
    if (!is_valid_for_regex(pattern)) {
        function_warning("Pattern is not valid under {} encoding", regex_encoding_name());
        return nullptr;
    }
    const Oniguruma& onig = library();
    auto* encoding = onig.find<OnigEncodingType>(fmt::format("OnigEncoding{}", state->encoding->symbol));
    auto* syntax =
        onig.find<OnigSyntaxType>(fmt::format("OnigSyntax{}", syntax_symbols[syntax_letters.find(options.syntax)]));
    auto regex = std::make_shared<Regex>();
    OnigErrorInfo details{};
    const int code = onig_new(&regex->compiled_, as_bytes(pattern->data()), as_bytes(pattern->view().end()),
                              options.flags, encoding, syntax, &details);
    if (code != ONIG_NORMAL) return function_warning("mbregex compile err: {}", error_text(code, &details)), nullptr;
    if (compiled.size() >= 4096) compiled.clear();
    return compiled[{std::string(pattern->view()), options.flags, options.syntax}] = regex;
}

Regex::~Regex() { onig_free(compiled_); }

int Regex::search(std::string_view subject, size_t from, Groups& groups) const {
    const Oniguruma& onig = library();
    const OnigUChar *start = as_bytes(subject.data()), *end = start + subject.size();
    const int position =
        onig_search_with_param(compiled_, start, end, start + from, end, onig.region, 0, current_limits());
    if (position < 0) return position;
    groups.spans.resize(onig.region->num_regs);
    for (size_t i = 0; i < groups.spans.size(); ++i) groups.spans[i] = {onig.region->beg[i], onig.region->end[i]};
    groups.names.clear();
    const auto add_name = [](const OnigUChar* name, const OnigUChar* name_end, int, int*, OnigRegex regex,
                             void* names) {
        const int group = onig_name_to_backref_number(regex, name, name_end, library().region);
        static_cast<Groups*>(names)->names.emplace_back(std::string(name, name_end), group);
        return 0;
    };
    onig_foreach_name(compiled_, add_name, &groups);
    return position;
}

bool Regex::matches_at_start(std::string_view subject) const {
    const OnigUChar* start = as_bytes(subject.data());
    return onig_match_with_param(compiled_, start, start + subject.size(), start, nullptr, 0, current_limits()) >= 0;
}

bool Regex::has_numbered_groups() const { return onig_noname_group_capture_is_active(compiled_); }

std::string regex_error_text(int code) { return error_text(code, nullptr); }
std::string_view regex_encoding_name() { return state->encoding->name(); }
bool choose_regex_encoding(std::string_view name) { return state->choose(name); }
bool is_valid_for_regex(String* text) { return is_well_formed(text, *state->mbstring_encoding); }

size_t regex_character_size(unsigned char lead) {
    const Encoding& encoding = *state->mbstring_encoding;
    return encoding.unit ? encoding.unit : encoding.is_utf16() ? 2 : encoding.size_from_lead(lead);
}

} // namespace zou::mbstring
