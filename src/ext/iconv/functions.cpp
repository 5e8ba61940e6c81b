// Converting and measuring text in any character set that the C library knows.
#include "ext/iconv/converter.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/settings.h"

#include <gnu/libc-version.h>

namespace zou {

namespace {

constexpr const char* wide = "UCS-4LE";

/// Null after a diagnostic.
Rc<String> convert(const char* from, const char* to, std::string_view text) {
    if (std::strlen(from) >= 64 || std::strlen(to) >= 64) {
        return function_warning("Encoding parameter exceeds the maximum allowed length of 64 characters"), nullptr;
    }
    StringBuilder out;
    for (;; text.remove_prefix(1)) {
        const Conversion result = convert_charset(out, text, from, to);
        const bool is_ignored = result == Conversion::Illegal && std::strstr(to, "//IGNORE");
        if (result == Conversion::Complete || (is_ignored && text.empty())) return out.finish();
        if (is_ignored) continue;
        if (result == Conversion::Illegal) function_notice("Detected an illegal character in input string");
        if (result == Conversion::Incomplete)
            function_notice("Detected an incomplete multibyte character in input string");
        if (result == Conversion::Unsupported) {
            function_warning("Wrong encoding, conversion from \"{}\" to \"{}\" is not allowed", from, to);
        }
        return nullptr;
    }
}

Rc<String> iconv(String* from, String* to, std::string_view text) { return convert(from->data(), to->data(), text); }

std::string charset_of(String* encoding) {
    return std::string(encoding ? encoding->view() : setting_text("default_charset"));
}

std::optional<std::u32string> characters_of(std::string_view text, String* encoding) {
    const Rc<String> converted = convert(charset_of(encoding).c_str(), wide, text);
    if (!converted) return {};
    return std::u32string(reinterpret_cast<const char32_t*>(converted->data()), converted->size() / 4);
}

std::optional<int64_t> iconv_strlen(std::string_view text, String* encoding) {
    const auto characters = characters_of(text, encoding);
    return characters ? std::optional(characters->size()) : std::nullopt;
}

Rc<String> iconv_substr(std::string_view text, int64_t offset, std::optional<int64_t> length, String* encoding) {
    const std::string charset = charset_of(encoding);
    const Rc<String> all = convert(charset.c_str(), wide, text);
    if (!all) return nullptr;
    const Window part(all->size() / 4, offset, length);
    return convert(wide, charset.c_str(), all->view().substr(4 * part.start, 4 * part.size));
}

std::optional<int64_t> find(std::string_view haystack, std::string_view needle, std::optional<int64_t> offset,
                            String* encoding) {
    const auto text = characters_of(haystack, encoding), wanted = text ? characters_of(needle, encoding) : std::nullopt;
    if (!wanted) return {};
    const auto size = static_cast<int64_t>(text->size());
    if (offset && (*offset < -size || *offset > size))
        throw_argument_error(3, "must be contained in argument #1 ($haystack)");
    const size_t at = offset ? text->find(*wanted, *offset < 0 ? size + *offset : *offset) : text->rfind(*wanted);
    return at == not_found || wanted->empty() ? std::nullopt : std::optional(at);
}

std::optional<int64_t> iconv_strpos(std::string_view haystack, std::string_view needle, int64_t offset,
                                    String* encoding) {
    return find(haystack, needle, offset, encoding);
}
std::optional<int64_t> iconv_strrpos(std::string_view haystack, std::string_view needle, String* encoding) {
    return find(haystack, needle, {}, encoding);
}

constexpr BuiltinFunction functions[] = {
    function<iconv>("iconv(string $from_encoding, string $to_encoding, string $string): string|false"),
    function<iconv_strlen>("iconv_strlen(string $string, ?string $encoding = null): int|false"),
    function<iconv_substr>(
        "iconv_substr(string $string, int $offset, ?int $length = null, ?string $encoding = null): string|false"),
    function<iconv_strpos>(
        "iconv_strpos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false"),
    function<iconv_strrpos>("iconv_strrpos(string $haystack, string $needle, ?string $encoding = null): int|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("ICONV_IMPL", "glibc"),
    computed_constant("ICONV_VERSION", []() -> Owned { return String::make(gnu_get_libc_version()); }),
};
ZOU_BUILTINS("iconv", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
