#include "jit/code_memory.h"

#include "base/address_space.h"
#include "base/out_of_memory.h"
#include "base/permanent.h"
#include "runtime/settings.h"

#include <cstring>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace zou::jit {

namespace {

const size_t capacity = affordable(size_t{128} << 20);
constexpr size_t page_size = 4096;
constexpr size_t alignment = 32;

/// Null if the system refuses.
std::byte* map_shared_pages() {
    void* pages = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? nullptr : static_cast<std::byte*>(pages);
}

bool map_again_for_running(std::byte* pages, std::byte* at) {
    // With an old size of zero, mremap maps the same pages again.
    return mremap(pages, 0, capacity, MREMAP_MAYMOVE | MREMAP_FIXED, at) != MAP_FAILED &&
           mprotect(at, capacity, PROT_READ | PROT_EXEC) == 0;
}

void separate_at_fork();

struct CodeMemory {
    std::byte* writable = nullptr;
    std::byte* executable = nullptr;
    size_t used = 0;
    std::FILE* perf_map = nullptr;

    CodeMemory() {
        writable = map_shared_pages();
        const auto low =
            (reinterpret_cast<uintptr_t>(allocate_permanent(capacity + page_size)) + page_size) & ~(page_size - 1);
        if (!writable || !map_again_for_running(writable, reinterpret_cast<std::byte*>(low))) return;
        executable = reinterpret_cast<std::byte*>(low);
        separate_at_fork();
        if (setting_flag("zou.perf_map"))
            perf_map = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "wxe");
    }
};

CodeMemory& memory() {
    static CodeMemory instance;
    return instance;
}

/// A child would share the pages, and the two processes would write over each other's code. So it gets a copy.
void separate_at_fork() {
    static std::byte* copy;
    const auto before = [] {
        copy = map_shared_pages();
        if (!copy) die_out_of_memory();
        std::memcpy(copy, memory().writable, memory().used);
    };
    const auto in_child = [] {
        munmap(std::exchange(memory().writable, copy), capacity);
        if (!map_again_for_running(copy, memory().executable)) die_out_of_memory();
    };
    pthread_atfork(before, [] { munmap(copy, capacity); }, in_child);
}

} // namespace

std::byte* next_code_address() { return memory().executable ? memory().executable + memory().used : nullptr; }

bool install_code(std::span<const std::byte> code, std::string_view name) {
    CodeMemory& space = memory();
    if (code.size() + alignment > capacity - space.used) return false;
    std::memcpy(space.writable + space.used, code.data(), code.size());
    if (space.perf_map) {
        fmt::print(space.perf_map, "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(next_code_address()), code.size(),
                   name);
        std::fflush(space.perf_map);
    }
    space.used += (code.size() + alignment - 1) & ~(alignment - 1);
    return true;
}

} // namespace zou::jit
