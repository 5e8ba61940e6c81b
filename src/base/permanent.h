// Memory that lasts as long as the process. It lies in the low 2 GiB, so its addresses fit 32-bit immediates.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace zou {

/// Zeroed memory, aligned to 8 bytes.
void* allocate_permanent(size_t bytes);

template <class T, class... Args> T* make_permanent(Args&&... args) {
    return new (allocate_permanent(sizeof(T))) T{static_cast<Args&&>(args)...};
}

template <class T> std::span<T> make_permanent_array(size_t count) {
    auto* items = static_cast<T*>(allocate_permanent(count * sizeof(T)));
    std::uninitialized_value_construct_n(items, count);
    return {items, count};
}

template <class Range> auto copy_to_permanent(const Range& range) {
    using T = typename Range::value_type;
    auto* items = static_cast<T*>(allocate_permanent(range.size() * sizeof(T)));
    std::uninitialized_copy(range.begin(), range.end(), items);
    return std::span<T>{items, range.size()};
}

} // namespace zou
