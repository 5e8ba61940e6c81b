#include "base/permanent.h"

#include "base/address_space.h"
#include "base/out_of_memory.h"
#include "base/permanent_use.h"

#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <utility>

/// The start of 1 GiB of addresses that low_addresses.ld keeps free. As a part of the executable's zero-filled segment
/// they would make the kernel kill the process, with no message, on a host that has or allows less memory than that.
extern "C" std::byte zou_free_addresses[];

namespace zou {

namespace {

constexpr size_t usual_capacity = size_t{1} << 30;
constexpr size_t huge_page_size = size_t{2} << 20;

/// A short script touches a few small pages. One that needs more than this gains from huge ones.
alignas(4096) std::byte small_start[size_t{96} << 10];
std::byte* next = small_start;
std::byte* end = std::end(small_start);

bool is_in_small_start() { return end == std::end(small_start); }

[[gnu::cold]] void* allocate_slowly(size_t bytes) {
    const size_t capacity = affordable(usual_capacity);
    if (is_in_small_start()) {
        constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
        if (mmap(zou_free_addresses, capacity, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) die_out_of_memory();
        next = zou_free_addresses;
        end = next + capacity;
        madvise(next, capacity, MADV_HUGEPAGE);
    }
    if (bytes > static_cast<size_t>(end - next)) {
        std::fprintf(stderr, "Fatal error: Out of memory for compiled code (limit %zu MiB)\n", capacity >> 20);
        std::_Exit(255);
    }
    // Large blocks come from the far end, so that the current huge page goes on being used.
    return bytes > huge_page_size ? end -= bytes : std::exchange(next, next + bytes);
}

} // namespace

size_t permanent_bytes_in_use() {
    return static_cast<size_t>(next - (is_in_small_start() ? small_start : zou_free_addresses));
}

void* allocate_permanent(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > huge_page_size || bytes > static_cast<size_t>(end - next)) [[unlikely]]
        return allocate_slowly(bytes);
    return std::exchange(next, next + bytes);
}

} // namespace zou
