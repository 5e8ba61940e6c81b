#include "base/permanent.h"

#include "base/permanent_use.h"

#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <utility>

namespace zou {

namespace {

constexpr size_t capacity = size_t{1} << 30;
constexpr size_t huge_page_size = size_t{2} << 20;
/// A short script touches a few small pages. One that needs more than this gains from huge ones.
constexpr size_t small_start = size_t{256} << 10;

// Part of the executable's zero-filled segment: only the pages that are touched cost memory.
alignas(4096) std::byte storage[capacity];
std::byte* next = storage;
std::byte* end = storage + small_start;

[[gnu::cold]] void* allocate_slowly(size_t bytes) {
    if (end == storage + small_start) {
        next = end + (-reinterpret_cast<uintptr_t>(end) & (huge_page_size - 1));
        end = storage + capacity;
        madvise(next, static_cast<size_t>(end - next), MADV_HUGEPAGE);
    }
    if (bytes > static_cast<size_t>(end - next)) {
        std::fputs("Fatal error: Out of memory for compiled code (limit 1 GiB)\n", stderr);
        std::_Exit(255);
    }
    // Large blocks come from the far end, so that the current huge page goes on being used.
    return bytes > huge_page_size ? end -= bytes : std::exchange(next, next + bytes);
}

} // namespace

size_t permanent_bytes_in_use() { return static_cast<size_t>(next - storage); }

void* allocate_permanent(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > huge_page_size || bytes > static_cast<size_t>(end - next)) [[unlikely]]
        return allocate_slowly(bytes);
    return std::exchange(next, next + bytes);
}

} // namespace zou
