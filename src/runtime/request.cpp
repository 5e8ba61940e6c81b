#include "runtime/request.h"

#include "base/permanent.h"
#include "runtime/request_table.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace zou {

constinit Request request;

namespace {

/// The request table is a chain of blocks in permanent memory. The slots follow this header.
struct TableBlock {
    TableBlock* previous;
    size_t used, capacity;

    std::byte* slots() { return reinterpret_cast<std::byte*>(this + 1); }
};

constexpr size_t block_size = size_t{16} * 1024;
TableBlock* newest_block = nullptr;
[[clang::no_destroy]] constinit std::vector<void (*)()> cleanups;

} // namespace

void* allocate_request_bytes(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (!newest_block || newest_block->used + bytes > newest_block->capacity) {
        const size_t capacity = std::max(bytes, block_size);
        newest_block = new (allocate_permanent(sizeof(TableBlock) + capacity)) TableBlock{newest_block, 0, capacity};
    }
    return newest_block->slots() + std::exchange(newest_block->used, newest_block->used + bytes);
}

bool is_request_slot(const void* address) {
    for (TableBlock* block = newest_block; block; block = block->previous)
        if (address >= block->slots() && address < block->slots() + block->used) return true;
    return false;
}

void at_request_end(void (*cleanup)()) { cleanups.push_back(cleanup); }

void clear_request_state() {
    while (!cleanups.empty()) {
        const auto cleanup = cleanups.back();
        cleanups.pop_back();
        cleanup();
    }
    for (TableBlock* block = newest_block; block; block = block->previous) std::memset(block->slots(), 0, block->used);
}

} // namespace zou
