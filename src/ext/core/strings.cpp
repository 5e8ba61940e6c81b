// The length and the order of strings.
#include "ext/standard/text.h"
#include "runtime/builtin.h"

namespace zou {

namespace {

int64_t length_of(String* string) { return static_cast<int64_t>(string->size()); }

template <bool ignores_case> int64_t compare_text(std::string_view left, std::string_view right) {
    return ignores_case ? compare_ignoring_case(left, right) : compare_by_bytes(left, right);
}

template <bool ignores_case> int64_t compare_prefixes(std::string_view left, std::string_view right, int64_t length) {
    if (length < 0) throw_argument_error(3, "must be greater than or equal to 0");
    return compare_text<ignores_case>(left.substr(0, static_cast<size_t>(length)),
                                      right.substr(0, static_cast<size_t>(length)));
}

constexpr BuiltinFunction functions[] = {
    function<length_of>("strlen(string $string): int").pure(),
    function<compare_text<false>>("strcmp(string $string1, string $string2): int").pure(),
    function<compare_prefixes<false>>("strncmp(string $string1, string $string2, int $length): int").pure(),
    function<compare_text<true>>("strcasecmp(string $string1, string $string2): int").pure(),
    function<compare_prefixes<true>>("strncasecmp(string $string1, string $string2, int $length): int").pure(),
};

ZOU_BUILTINS("Core", .functions = functions);

} // namespace

} // namespace zou
