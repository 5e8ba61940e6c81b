// Tests of character classes.
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <cctype>

namespace zou {

namespace {

template <int (*is_in_class)(int) noexcept> bool all_in_class(Value text) {
    if (text.is_string()) {
        for (const unsigned char byte : text.as_string()->view()) {
            if (!is_in_class(byte)) return false;
        }
        return text.as_string()->size() > 0;
    }
    function_deprecated("Argument of type {} will be interpreted as string in the future", type_name(text));
    if (!text.is_int()) return false;
    const int64_t code = text.as_int();
    if (code >= -128 && code <= 255) return is_in_class(static_cast<unsigned char>(code));
    return is_in_class('1') && (code > 0 || is_in_class('-'));
}

constexpr BuiltinFunction functions[] = {
    function<all_in_class<isalnum>>("ctype_alnum(mixed $text): bool").repeatable(),
    function<all_in_class<isalpha>>("ctype_alpha(mixed $text): bool").repeatable(),
    function<all_in_class<iscntrl>>("ctype_cntrl(mixed $text): bool").repeatable(),
    function<all_in_class<isdigit>>("ctype_digit(mixed $text): bool").repeatable(),
    function<all_in_class<islower>>("ctype_lower(mixed $text): bool").repeatable(),
    function<all_in_class<isgraph>>("ctype_graph(mixed $text): bool").repeatable(),
    function<all_in_class<isprint>>("ctype_print(mixed $text): bool").repeatable(),
    function<all_in_class<ispunct>>("ctype_punct(mixed $text): bool").repeatable(),
    function<all_in_class<isspace>>("ctype_space(mixed $text): bool").repeatable(),
    function<all_in_class<isupper>>("ctype_upper(mixed $text): bool").repeatable(),
    function<all_in_class<isxdigit>>("ctype_xdigit(mixed $text): bool").repeatable(),
};
ZOU_BUILTINS("ctype", .functions = functions);

} // namespace

} // namespace zou
