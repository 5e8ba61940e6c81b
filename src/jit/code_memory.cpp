#include "jit/code_memory.h"

#include "base/permanent.h"
#include "runtime/settings.h"

#include <cstring>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace zou::jit {

namespace {

constexpr size_t capacity = size_t{256} << 20;
constexpr size_t page_size = 4096;
constexpr size_t alignment = 32;

struct CodeMemory {
    std::byte* writable = nullptr;
    std::byte* executable = nullptr;
    size_t used = 0;
    std::FILE* perf_map = nullptr;

    CodeMemory() {
        void* first =
            mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (first == MAP_FAILED) return;
        const auto low =
            (reinterpret_cast<uintptr_t>(allocate_permanent(capacity + page_size)) + page_size) & ~(page_size - 1);
        // With an old size of zero, mremap maps the same pages again.
        void* second = mremap(first, 0, capacity, MREMAP_MAYMOVE | MREMAP_FIXED, reinterpret_cast<void*>(low));
        if (second == MAP_FAILED || mprotect(second, capacity, PROT_READ | PROT_EXEC) != 0) return;
        writable = static_cast<std::byte*>(first);
        executable = static_cast<std::byte*>(second);
        if (setting_flag("zou.perf_map"))
            perf_map = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "wxe");
    }
};

CodeMemory& memory() {
    static CodeMemory instance;
    return instance;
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
