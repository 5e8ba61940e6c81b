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
/// The columns that a character takes: 1 or 2.
int width_of(char32_t c);

} // namespace zou::mbstring
