#include "jit/code_memory.h"

#include "base/address_space.h"
#include "base/out_of_memory.h"
#include "base/permanent.h"
#include "runtime/settings.h"

#include <cstring>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace zou::jit {

namespace {

const size_t capacity = affordable(size_t{128} << 20);
constexpr size_t page_size = 4096, huge_page_size = size_t{2} << 20;
/// A short run touches a few small pages. The code of a large program gains from huge ones, as it runs all over them.
constexpr size_t small_start = size_t{512} << 10;
constexpr size_t alignment = 32;

bool protect(uintptr_t start, uintptr_t end, int access) {
    return mprotect(reinterpret_cast<void*>(start), end - start, PROT_READ | access) == 0;
}

struct CodeMemory {
    uintptr_t next = 0, huge_pages = 0, end = 0;
    std::FILE* perf_map = nullptr;

    CodeMemory() {
        const auto room = reinterpret_cast<uintptr_t>(allocate_permanent(capacity + 3 * huge_page_size));
        huge_pages = (room + small_start + huge_page_size) & -huge_page_size;
        end = huge_pages + (capacity & -huge_page_size);
        if (!protect(huge_pages - small_start, end, PROT_EXEC)) return;
        next = huge_pages - small_start;
        if (setting_flag("zou.perf_map"))
            perf_map = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "wxe");
    }

    /// A huge page stays one only if all of it is given the same access.
    size_t page_size_at(uintptr_t address) const { return address < huge_pages ? page_size : huge_page_size; }

    void write(std::span<const std::byte> code) const {
        const uintptr_t last = next + code.size() - 1;
        const uintptr_t from = next & -page_size_at(next), to = (last & -page_size_at(last)) + page_size_at(last);
        if (!protect(from, to, PROT_WRITE)) die_out_of_memory();
        std::memcpy(reinterpret_cast<void*>(next), code.data(), code.size());
        if (!protect(from, to, PROT_EXEC)) die_out_of_memory();
    }
};

CodeMemory& memory() {
    static CodeMemory instance;
    return instance;
}

} // namespace

std::byte* next_code_address() { return reinterpret_cast<std::byte*>(memory().next); }

bool install_code(std::span<const std::byte> code, std::string_view name) {
    CodeMemory& space = memory();
    if (code.size() > space.end - space.next) return false;
    space.write(code);
    if (space.perf_map) {
        fmt::print(space.perf_map, "{:x} {:x} {}\n", space.next, code.size(), name);
        std::fflush(space.perf_map);
    }
    space.next += (code.size() + alignment - 1) & -alignment;
    return true;
}

} // namespace zou::jit
