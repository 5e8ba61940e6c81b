// Properties of characters.
#pragma once

#include "ext/mbstring/characters.h"

#include <algorithm>
#include <span>

namespace zou::mbstring {

struct Range {
    char32_t first, last;
};

/// The one of the sorted ranges that holds `c`, or null.
template <class R, size_t N> constexpr const R* find_range(const R (&ranges)[N], char32_t c) {
    const R* found = std::partition_point(ranges, ranges + N, [c](const R& range) { return range.last < c; });
    return found != ranges + N && found->first <= c ? found : nullptr;
}

/// The values of MB_CASE_*.
enum class Case : uint8_t { Upper, Lower, Title, Fold, SimpleUpper, SimpleLower, SimpleTitle, SimpleFold };

/// Turkish has an I with a dot and an i without one.
Rc<String> change_case(String* decoded, Case mode, bool is_turkish = false);
bool is_listed_as_wide(char32_t c);
/// The columns that a character takes: 1 or 2.
inline int width_of(char32_t c) {
    const bool is_han = c >= 0x4e00 && c <= 0x9fff, is_alphabetic = c < 0x1100 || (c >= 0x1160 && c < 0x2300);
    return !is_alphabetic && (is_han || is_listed_as_wide(c)) ? 2 : 1;
}

} // namespace zou::mbstring
