// Stable sorting under orders that may be inconsistent, or may throw.
#pragma once

#include "runtime/executor.h"

#include <vector>

namespace zou {

enum SortFlag : int64_t {
    SortRegular = 0,
    SortNumeric = 1,
    SortString = 2,
    SortDescending = 3,
    SortAscending = 4,
    SortLocaleString = 5,
    SortNatural = 6,
    SortIgnoringCase = 8,
};

/// A borrowed key or value, and the position of its element.
struct SortItem {
    uint64_t bits;
    Tag tag;
    Array::Position position;

    Value value() const { return {tag, bits}; }
};

using SortItems = std::vector<SortItem>;
using Order = int (*)(Value, Value);

SortItems items_of(const Array* array, bool by_key);
/// The order that SORT_* flags name.
Order order_for(int64_t flags);
/// Unless it `is_stable`, equal items may end up in any order.
void sort_by_flags(SortItems& items, int64_t flags, bool descending, bool is_stable = true);

class ByReference;
enum class Keys { Dropped, Kept, Sorted };
/// Sorts a snapshot, since comparing may run code that changes the variable.
bool sort_variable(ByReference variable, Keys keys, FunctionRef<void(SortItems&)> sort);

} // namespace zou
