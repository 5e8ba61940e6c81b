#include "ext/iconv/functions.h"

#include "base/ascii.h"
#include "ext/mbstring/characters.h"
#include "ext/native_state.h"
#include "ext/standard/headers.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/output.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"

#include <gnu/libc-version.h>

namespace zou {

namespace {

constexpr const char* wide = "UCS-4LE";
constexpr size_t wide_size = 4, longest_charset_name = 64;
constexpr std::string_view setting_kinds[] = {"input_encoding", "output_encoding", "internal_encoding"};

std::string_view configured_charset(std::string_view kind) {
    for (const std::string& name : {fmt::format("iconv.{}", kind), std::string(kind)}) {
        if (!setting_text(name).empty()) return setting_text(name);
    }
    return setting_text("default_charset");
}

Rc<String> iconv(String* from, String* to, std::string_view text) {
    const bool are_usable = is_usable_charset(from->view()) && is_usable_charset(to->view());
    return are_usable ? convert_or_report(text, from->data(), to->data()) : nullptr;
}

/// Text as characters of one size, or as valid UTF-8.
struct Characters {
    Rc<String> bytes; ///< Null after a diagnostic.
    bool is_utf8;

    Characters(String* text, const std::string& charset, bool allows_utf8 = true)
        : is_utf8(allows_utf8 && equals_ignoring_case(charset, "UTF-8") && is_valid_utf8(text)) {
        if (is_usable_charset(charset))
            bytes = is_utf8 ? Rc(text) : convert_or_report(text->view(), charset.c_str(), wide);
    }

    size_t count_in(size_t size) const {
        return is_utf8 ? mbstring::count_characters(bytes->view().substr(0, size)) : size / wide_size;
    }
    size_t count() const { return count_in(bytes->size()); }
    size_t offset_of(size_t index) const {
        return is_utf8 ? mbstring::size_of_characters(bytes->view(), index) : index * wide_size;
    }
};

std::optional<int64_t> iconv_strlen(String* text, String* encoding) {
    const Characters characters(text, charset_argument(encoding));
    return characters.bytes ? std::optional(characters.count()) : std::nullopt;
}

Rc<String> iconv_substr(String* text, int64_t offset, std::optional<int64_t> length, String* encoding) {
    const std::string charset = charset_argument(encoding);
    const Characters all(text, charset);
    if (!all.bytes) return nullptr;
    const Window window(all.count(), offset, length);
    const size_t start = all.offset_of(window.start);
    const std::string_view part = all.bytes->view().substr(start, all.offset_of(window.start + window.size) - start);
    return all.is_utf8 ? slice(text, part) : convert_or_report(part, wide, charset.c_str());
}

/// Without an offset, it finds the last.
std::optional<int64_t> find(String* haystack, String* needle, std::optional<int64_t> offset, String* encoding) {
    const std::string charset = charset_argument(encoding);
    const Characters text(haystack, charset, is_valid_utf8(needle));
    if (!text.bytes) return {};
    const auto size = static_cast<int64_t>(text.count());
    if (offset && (*offset < -size || *offset > size))
        throw_argument_error(3, "must be contained in argument #1 ($haystack)");
    const Characters wanted(needle, charset, text.is_utf8);
    if (!wanted.bytes || needle->size() == 0) return {};
    const std::string_view all = text.bytes->view(), part = wanted.bytes->view();
    size_t at =
        offset ? find_bytes(all, part, text.offset_of(*offset < 0 ? size + *offset : *offset)) : all.rfind(part);
    while (!text.is_utf8 && at != not_found && at % wide_size)
        at = offset ? find_bytes(all, part, at + 1) : all.rfind(part, at - 1);
    return at == not_found ? std::nullopt : std::optional(text.count_in(at));
}

Owned iconv_get_encoding(std::string_view type) {
    ArrayRc all;
    for (const std::string_view kind : setting_kinds) all.set(intern(kind), String::make(configured_charset(kind)));
    if (equals_ignoring_case(type, "all")) return all;
    const Value one = all->get(String::make(to_lower(type)));
    return one.is_undef() ? Value(false) : one;
}

bool iconv_set_encoding(std::string_view type, std::string_view charset) {
    return is_usable_charset(charset) && change_setting("iconv." + to_lower(type), charset);
}

bool accepts_setting(std::string_view name, std::string_view value) {
    if (request.frame) function_deprecated("Use of {} is deprecated", name);
    return value.size() < longest_charset_name;
}

std::optional<int64_t> iconv_strpos(String* haystack, String* needle, int64_t offset, String* encoding) {
    return find(haystack, needle, offset, encoding);
}
std::optional<int64_t> iconv_strrpos(String* haystack, String* needle, String* encoding) {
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
    function<iconv_get_encoding>("iconv_get_encoding(string $type = \"all\"): array|string|false"),
    function<iconv_set_encoding>("iconv_set_encoding(string $type, string $encoding): bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("ICONV_IMPL", "glibc"),
    computed_constant("ICONV_VERSION", []() -> Owned { return String::make(gnu_get_libc_version()); }),
};
ZOU_BUILTINS("iconv", .functions = functions, .constants = constants, .accepts_setting = accepts_setting);

} // namespace

Rc<String> convert_output_with_iconv(std::string_view content, int phase) {
    const std::string from(configured_charset("internal_encoding")), to(configured_charset("output_encoding"));
    const std::string type = declared_media_type().value_or(std::string(setting_text("default_mimetype")));
    if ((phase & OutputBuffer::Start) && !(phase & OutputBuffer::Clean) && !output_start() && type.starts_with("text/"))
        call_builtin("header",
                     String::make(fmt::format("Content-Type: {}; charset={}", type, to.substr(0, to.find("//")))));
    StringBuilder out;
    report_conversion(convert_charset(out, content, from.c_str(), to.c_str()), from, to);
    return out.finish();
}

std::string charset_argument(String* encoding) {
    return std::string(encoding && encoding->size() ? encoding->view() : configured_charset("internal_encoding"));
}

bool is_usable_charset(std::string_view name) {
    if (name.size() < longest_charset_name) return true;
    function_warning("Encoding parameter exceeds the maximum allowed length of {} characters", longest_charset_name);
    return false;
}

void report_conversion(Conversion result, std::string_view from, std::string_view to) {
    if (result == Conversion::Illegal) function_notice("Detected an illegal character in input string");
    if (result == Conversion::Incomplete) function_notice("Detected an incomplete multibyte character in input string");
    if (result == Conversion::Unsupported)
        function_warning("Wrong encoding, conversion from \"{}\" to \"{}\" is not allowed", from, to);
}

Rc<String> convert_or_report(std::string_view text, const char* from, const char* to) {
    StringBuilder out;
    for (;; text.remove_prefix(1)) {
        const Conversion result = convert_charset(out, text, from, to);
        const bool is_ignored = result == Conversion::Illegal && std::strstr(to, "//IGNORE");
        if (result == Conversion::Complete || (is_ignored && text.empty())) return out.finish();
        if (!is_ignored) return report_conversion(result, from, to), nullptr;
    }
}

} // namespace zou
