// Tests of character classes.
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <cctype>

namespace zou {

namespace {

/// It reads the locale's table as `isalpha` and its kin do, but finds it only once.
template <unsigned short members> bool all_in_class(Value text) {
    const auto is_in_class = [classes = *__ctype_b_loc()](unsigned char byte) {
        return (classes[byte] & members) != 0;
    };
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
    function<all_in_class<_ISalnum>>("ctype_alnum(mixed $text): bool").repeatable(),
    function<all_in_class<_ISalpha>>("ctype_alpha(mixed $text): bool").repeatable(),
    function<all_in_class<_IScntrl>>("ctype_cntrl(mixed $text): bool").repeatable(),
    function<all_in_class<_ISdigit>>("ctype_digit(mixed $text): bool").repeatable(),
    function<all_in_class<_ISlower>>("ctype_lower(mixed $text): bool").repeatable(),
    function<all_in_class<_ISgraph>>("ctype_graph(mixed $text): bool").repeatable(),
    function<all_in_class<_ISprint>>("ctype_print(mixed $text): bool").repeatable(),
    function<all_in_class<_ISpunct>>("ctype_punct(mixed $text): bool").repeatable(),
    function<all_in_class<_ISspace>>("ctype_space(mixed $text): bool").repeatable(),
    function<all_in_class<_ISupper>>("ctype_upper(mixed $text): bool").repeatable(),
    function<all_in_class<_ISxdigit>>("ctype_xdigit(mixed $text): bool").repeatable(),
};
ZOU_BUILTINS("ctype", .functions = functions);

} // namespace

} // namespace zou
