// The length and the order of strings.
#include "runtime/builtin.h"

#include <algorithm>

namespace zou {

namespace {

int64_t length_of(String* string) { return static_cast<int64_t>(string->size()); }

/// The difference of the first bytes that differ; else -1, 0 or 1 by the lengths.
template <bool ignores_case> int64_t compare_text(std::string_view left, std::string_view right) {
    const size_t common = std::min(left.size(), right.size());
    if constexpr (ignores_case) {
        for (size_t i = 0; i < common; ++i) {
            const int difference =
                static_cast<unsigned char>(to_lower(left[i])) - static_cast<unsigned char>(to_lower(right[i]));
            if (difference) return difference;
        }
    } else if (const int difference = std::memcmp(left.data(), right.data(), common)) {
        return difference;
    }
    return (left.size() > right.size()) - (left.size() < right.size());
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
