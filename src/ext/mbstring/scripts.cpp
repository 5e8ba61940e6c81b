// Finding the encoding of a script: from `declare(encoding=...)`, a byte order mark, or `zend.script_encoding`.
#include "base/ascii.h"
#include "compiler/script_encoding.h"
#include "ext/mbstring/state.h"
#include "ext/pcre/pattern.h"
#include "runtime/settings.h"

namespace zou {

namespace {

using namespace mbstring;
using namespace std::string_view_literals;

constexpr std::pair<std::string_view, std::string_view> byte_order_marks[] = {
    {"\xef\xbb\xbf", "UTF-8"}, {"\0\0\xfe\xff"sv, "UTF-32BE"}, {"\xff\xfe\0\0"sv, "UTF-32LE"},
    {"\xfe\xff", "UTF-16BE"},  {"\xff\xfe", "UTF-16LE"},
};

/// What the pattern's first match is in the text, or nothing.
std::optional<std::string_view> first_match(String* pattern, String* text) {
    Search search(*compile_pattern(pattern), text);
    return search.next() ? std::optional(search.group(0)) : std::nullopt;
}

const Encoding* declared_encoding(String* source) {
    const auto name = first_match(
        R"(~\A(?:#!.*\n)?<\?php(?:\s|/\*(?s:.*?)\*/|(?://|#).*|declare\s*\([^)]*\)\s*;)*declare\s*\([^)]*\bencoding\s*=\s*['"]\K[^'"]+~i)"_s,
        source);
    return name ? find_encoding(*name) : nullptr;
}

/// Whether each byte below 128 is a character of ASCII, as the lexer takes it to be.
bool suits_lexer(const Encoding& encoding) {
    const bool has_high_trails =
        encoding.unit == 1 || encoding.mime_name == "UTF-8" || to_lower(encoding.name).starts_with("euc");
    return encoding.is(Encoding::AsciiCompatible) && has_high_trails;
}

} // namespace

Rc<String> utf8_to_internal_encoding(std::string_view text) {
    return convert(String::make(text), encoding_named<"UTF-8">(), internal_encoding());
}

bool is_script_encoding(std::string_view name) { return find_encoding(name); }

TranscodedScript transcode_script(std::string_view source) {
    const Encoding* encoding = nullptr;
    for (const auto [mark, name] : byte_order_marks) {
        if (encoding || !source.starts_with(mark) || !setting_flag("zend.detect_unicode")) continue;
        source.remove_prefix(mark.size());
        encoding = find_encoding(name);
    }
    const Rc<String> whole = String::make(source);
    const auto halt = first_match(R"(~\b__halt_compiler\s*\(\s*\)\s*(;|\?>)~i)"_s, whole);
    const size_t size = halt ? halt->data() - whole->data() : source.size();
    const Rc<String> code = String::make(source.substr(0, size));
    if (const Encoding* declared = declared_encoding(code)) encoding = declared;
    if (!encoding) {
        const EncodingList listed = list_in_setting(setting_text("zend.script_encoding"));
        String* const text = code;
        encoding = listed.size() == 1 ? listed[0] : detect({&text, 1}, listed, false);
    }
    const bool is_provisional = !suits_lexer(internal_encoding());
    const Encoding& target = is_provisional ? encoding_named<"UTF-8">() : internal_encoding();
    if (!encoding) return {whole};
    return {encoding == &target ? whole : String::concat(convert(code, *encoding, target)->view(), source.substr(size)),
            is_provisional};
}

} // namespace zou
