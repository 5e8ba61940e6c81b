#include "base/permanent.h"

#include <cstdio>
#include <cstdlib>

namespace zou {

namespace {

constexpr size_t capacity = size_t{1} << 30;

// Part of the executable's zero-filled segment: only the pages that are touched cost memory.
alignas(4096) std::byte storage[capacity];
size_t used = 0;

} // namespace

void* allocate_permanent(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > capacity - used) {
        std::fputs("Fatal error: Out of memory for compiled code (limit 1 GiB)\n", stderr);
        std::_Exit(255);
    }
    void* memory = storage + used;
    used += bytes;
    return memory;
}

} // namespace zou
