// The request's heap: free lists by size class over large chunks, and malloc for big blocks.
// Allocation never collects, throws or runs user code. Past a threshold it succeeds and raises an interrupt.
#pragma once

#include "base/attributes.h"
#include "base/function_ref.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>

namespace zou::heap {

/// Classes 1 to 16 hold 8 to 128 bytes; four classes for each doubling follow.
using SizeClass = uint8_t;
constexpr size_t largest_small_size = 4096;
constexpr SizeClass large_class = 0;
constexpr SizeClass reference_class = 37; ///< References have their own pages, so that they can be listed.
constexpr SizeClass permanent_class = 38; ///< Not in the heap at all.
constexpr size_t reference_size = 32;

constexpr SizeClass size_class_for(size_t bytes) {
    if (bytes <= 128) return static_cast<SizeClass>((bytes + 7) / 8);
    if (bytes > largest_small_size) return large_class;
    const int shift = static_cast<int>(std::bit_width(bytes - 1)) - 3;
    return static_cast<SizeClass>(4 * shift - 7 + static_cast<int>((bytes - 1) >> shift));
}

constexpr size_t size_of_class(SizeClass size_class) {
    if (size_class <= 16) return size_t{size_class} * 8;
    if (size_class == reference_class) return reference_size;
    return size_t{5u + (size_class - 17u) % 4} << (5 + (size_class - 17) / 4);
}

struct FreeBlock {
    FreeBlock* next;
};
/// The list of `large_class` is always empty. Under the sanitizers all are, and every block is kept like a large one.
extern constinit FreeBlock* free_lists[permanent_class];

void* allocate_slowly(SizeClass size_class, size_t bytes);
void free_large(void* block);
void* resize_large(void* block, size_t bytes);
size_t size_of_large(const void* block);

ZOU_INLINE void* allocate(SizeClass size_class, size_t bytes) {
    FreeBlock* block = free_lists[size_class];
    if (!block) [[unlikely]]
        return allocate_slowly(size_class, bytes);
    // After a large array has gone, the list is long and cold.
    __builtin_prefetch(free_lists[size_class] = block->next);
    return block;
}

ZOU_INLINE void free_in_class(void* block, SizeClass size_class) {
    if (ZOU_SANITIZED_OR(size_class == large_class)) [[unlikely]]
        return free_large(block);
    free_lists[size_class] = new (block) FreeBlock{free_lists[size_class]};
}

ZOU_INLINE void* allocate(size_t bytes) { return allocate(size_class_for(bytes), bytes); }
ZOU_INLINE void free(void* block, size_t bytes) { free_in_class(block, size_class_for(bytes)); }

/// Bytes in chunks and big blocks, plus what was charged. This is what `memory_limit` bounds.
size_t reserved_bytes();
/// `reserved_bytes` less the free blocks. It walks the free lists.
size_t used_bytes();
size_t peak_bytes();
void reset_peak();
size_t limit();
void set_limit(size_t bytes);
/// Whether `bytes` more fit under the limit. Ask before an allocation sized by the program's input.
bool can_allocate(size_t bytes);
/// The size of the allocation that passed the limit, for the error message.
size_t size_that_passed_limit();
/// Counts memory held elsewhere (stacks, libraries) against the limit. Negative gives it back.
void charge(ptrdiff_t bytes);
/// Raises `Interrupt::CollectCycles` once the heap grows, and is larger than this.
void set_collection_threshold(size_t bytes);
/// Visits every block of `reference_class`, free ones too.
void for_each_reference_block(FunctionRef<void(void*)> visit);
/// Drops the whole heap, at the end of a request.
void reset();

} // namespace zou::heap
