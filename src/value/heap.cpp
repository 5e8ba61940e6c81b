#include "value/heap.h"

#include "base/out_of_memory.h"
#include "base/sanitizers.h"
#include "value/interrupt.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <sys/mman.h>
#include <utility>
#include <vector>

namespace zou {

constinit Interrupts interrupts;

namespace heap {

constinit FreeBlock* free_lists[permanent_class] = {};

namespace {

constexpr size_t chunk_size = size_t{2} << 20;
constexpr size_t page_size = 4096;

/// Under the sanitizers it is forbidden to all but the functions here that say `no_sanitize`.
struct LargeHeader {
    LargeHeader* previous;
    LargeHeader* next;
    size_t size;
    size_t size_class;
};

constinit LargeHeader large_blocks{&large_blocks, &large_blocks, 0, 0};
[[clang::no_destroy]] constinit std::vector<std::byte*> chunks;
/// Kept from earlier requests, so that the next one takes no page faults.
[[clang::no_destroy]] constinit std::vector<std::byte*> spare_chunks;
constexpr size_t max_spare_chunks = (size_t{32} << 20) / chunk_size;
[[clang::no_destroy]] constinit std::vector<std::byte*> reference_pages;
std::byte* uncarved = nullptr;
std::byte* chunk_end = nullptr;

size_t reserved = 0;
size_t peak = 0;
size_t memory_limit = size_t{128} << 20;
size_t collection_threshold = SIZE_MAX;
size_t failed_size = 0;

/// The rest of the newest chunk does not count, so that a heap full of garbage grows by a page, not a chunk.
size_t carved_bytes() { return reserved - static_cast<size_t>(chunk_end - uncarved); }

void check_collection_threshold() {
    if (carved_bytes() > collection_threshold) interrupts.raise(Interrupt::CollectCycles);
}

void account(size_t bytes, size_t requested) {
    reserved += bytes;
    peak = std::max(peak, reserved);
    check_collection_threshold();
    if (reserved > memory_limit) {
        failed_size = requested;
        interrupts.raise(Interrupt::MemoryLimit);
    }
}

std::byte* map_memory(size_t bytes) {
    void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) die_out_of_memory();
    return static_cast<std::byte*>(mapping);
}

/// It serves every request. A short script touches only the small pages at its start; the rest lies in a huge one.
std::byte* first_chunk() {
    constexpr size_t small_start = size_t{96} << 10;
    static std::byte* const chunk = [] {
        std::byte* huge_page = map_memory(small_start + 2 * chunk_size) + small_start;
        huge_page += -reinterpret_cast<uintptr_t>(huge_page) & (chunk_size - 1);
        madvise(huge_page, chunk_size, MADV_HUGEPAGE);
        return huge_page - small_start;
    }();
    return chunk;
}

std::byte* further_chunk() {
    if (spare_chunks.empty()) {
        std::byte* const chunk = map_memory(chunk_size);
        madvise(chunk, chunk_size, MADV_HUGEPAGE);
        return chunk;
    }
    std::byte* const chunk = spare_chunks.back();
    spare_chunks.pop_back();
    return chunk;
}

void add_chunk(size_t requested) {
    uncarved = chunks.empty() ? first_chunk() : further_chunk();
    chunk_end = uncarved + chunk_size;
    chunks.push_back(uncarved);
    account(chunk_size, requested);
}

[[clang::no_sanitize("address")]] void* link_large(LargeHeader* header, size_t bytes,
                                                   SizeClass size_class = large_class) {
    if (!header) die_out_of_memory();
    *header = {&large_blocks, large_blocks.next, bytes, size_class};
    if constexpr (sanitizers::are_on) sanitizers::forbid(header, sizeof *header);
    header->next->previous = header;
    large_blocks.next = header;
    account(bytes, bytes);
    if (bytes >= 2 * chunk_size) {
        const uintptr_t first_page = reinterpret_cast<uintptr_t>(header) & ~(page_size - 1);
        madvise(reinterpret_cast<void*>(first_page), bytes, MADV_HUGEPAGE);
    }
    return header + 1;
}

[[clang::no_sanitize("address")]] LargeHeader* unlink_large(void* block) {
    LargeHeader* header = static_cast<LargeHeader*>(block) - 1;
    header->previous->next = header->next;
    header->next->previous = header->previous;
    reserved -= header->size;
    return header;
}

/// The latest freed block of each moderate size, in steps of a kilobyte. malloc is slow to find and to merge such ones.
constexpr size_t spare_step = 1024;
constinit LargeHeader* spare_blocks[64] = {};

size_t spare_number(size_t bytes) { return (bytes - 1) / spare_step; }
size_t with_header(size_t bytes) {
    constexpr size_t step = sanitizers::are_on ? sizeof(uint64_t) : spare_step;
    return sizeof(LargeHeader) + (bytes + step - 1) / step * step;
}

void* allocate_large(size_t bytes) {
    if (const size_t number = spare_number(bytes); number < std::size(spare_blocks) && spare_blocks[number])
        return link_large(std::exchange(spare_blocks[number], nullptr), bytes);
    // By default malloc hands big blocks back to the system at once, and pays page faults for the next ones.
    [[maybe_unused]] static const int tuned = mallopt(M_MMAP_THRESHOLD, 32 << 20) + mallopt(M_TRIM_THRESHOLD, 64 << 20);
    return link_large(static_cast<LargeHeader*>(std::malloc(with_header(bytes))), bytes);
}

} // namespace

void* allocate_slowly(SizeClass size_class, size_t bytes) {
    if constexpr (sanitizers::are_on) {
        if (size_class != large_class) bytes = size_of_class(size_class);
        return link_large(static_cast<LargeHeader*>(std::malloc(with_header(bytes))), bytes, size_class);
    }
    if (size_class == large_class) return allocate_large(bytes);

    const size_t block_size = size_of_class(size_class);
    const size_t count = std::max<size_t>(page_size / block_size, 2);
    const size_t run_size = (count * block_size + 63) & ~size_t{63};
    if (run_size > static_cast<size_t>(chunk_end - uncarved)) add_chunk(run_size);
    std::byte* run = uncarved;
    uncarved += run_size;
    check_collection_threshold();
    if (size_class == reference_class) {
        std::memset(run, 0, run_size);
        reference_pages.push_back(run);
    }
    for (size_t i = count - 1; i > 0; --i) free_in_class(run + i * block_size, size_class);
    return run;
}

void free_large(void* block) {
    LargeHeader* header = unlink_large(block);
    if constexpr (sanitizers::are_on) return std::free(header);
    if (const size_t number = spare_number(header->size); number < std::size(spare_blocks))
        std::swap(header, spare_blocks[number]);
    std::free(header);
}

void* resize_large(void* block, size_t bytes) {
    return link_large(static_cast<LargeHeader*>(std::realloc(unlink_large(block), with_header(bytes))), bytes);
}

[[clang::no_sanitize("address")]] size_t size_of_large(const void* block) {
    return static_cast<const LargeHeader*>(block)[-1].size;
}

size_t reserved_bytes() { return reserved; }

size_t used_bytes() {
    size_t unused = static_cast<size_t>(chunk_end - uncarved);
    for (SizeClass size_class = 1; size_class < permanent_class; ++size_class)
        for (FreeBlock* block = free_lists[size_class]; block; block = block->next) unused += size_of_class(size_class);
    return reserved - unused;
}

size_t peak_bytes() { return peak; }
void reset_peak() { peak = reserved; }
size_t limit() { return memory_limit; }
void set_limit(size_t bytes) { memory_limit = bytes; }
bool can_allocate(size_t bytes) { return bytes <= memory_limit && reserved <= memory_limit - bytes; }
size_t size_that_passed_limit() { return failed_size; }
void set_collection_threshold(size_t bytes) { collection_threshold = std::max(bytes, carved_bytes()); }

void charge(ptrdiff_t bytes) {
    if (bytes > 0) return account(static_cast<size_t>(bytes), static_cast<size_t>(bytes));
    reserved -= std::min(reserved, static_cast<size_t>(-bytes));
}

[[clang::no_sanitize("address")]] void for_each_reference_block(FunctionRef<void(void*)> visit) {
    if constexpr (sanitizers::are_on) {
        for (LargeHeader* header = large_blocks.next; header != &large_blocks; header = header->next)
            if (header->size_class == reference_class) visit(header + 1);
    }
    for (size_t page = 0; page < reference_pages.size(); ++page)
        for (size_t offset = 0; offset < page_size; offset += reference_size) visit(reference_pages[page] + offset);
}

void reset() {
    while (large_blocks.next != &large_blocks) free_large(large_blocks.next + 1);
    for (; chunks.size() > 1; chunks.pop_back()) {
        if (spare_chunks.size() < max_spare_chunks)
            spare_chunks.push_back(chunks.back());
        else
            munmap(chunks.back(), chunk_size);
    }
    chunks.clear();
    reference_pages.clear();
    std::fill(std::begin(free_lists), std::end(free_lists), nullptr);
    uncarved = chunk_end = nullptr;
    reserved = peak = 0;
}

} // namespace heap

} // namespace zou
