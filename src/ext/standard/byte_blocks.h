// Looking at text sixteen bytes at a time.
#pragma once

#include "ext/standard/wide_loops.h"
#include "value/short_text.h"

#include <smmintrin.h>

namespace zou {

constexpr size_t block_size = sizeof(__m128i);

ZOU_INLINE __m128i whole_block(const char* bytes) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)); }

/// The start of the text, padded with zeros.
ZOU_INLINE __m128i first_block(std::string_view text) {
    if (text.size() >= block_size) return whole_block(text.data());
    const ShortText bytes = ShortText::of(text);
    return _mm_set_epi64x(static_cast<int64_t>(bytes.words[1]), static_cast<int64_t>(bytes.words[0]));
}

ZOU_INLINE void store_block(char* to, __m128i bytes) { _mm_storeu_si128(reinterpret_cast<__m128i*>(to), bytes); }

/// The string of the first `size` bytes, which are fewer than a block. It relies on a string's memory being whole
/// words.
ZOU_INLINE Rc<String> string_of_block(__m128i bytes, size_t size) {
    if (size <= 1) return size ? String::of_byte(_mm_cvtsi128_si32(bytes)) : String::empty();
    Rc<String> string = String::allocate(size);
    const int64_t words[] = {_mm_cvtsi128_si64(bytes), _mm_extract_epi64(bytes, 1)};
    std::memcpy(string->mutable_data() + (size & 8), &words[1], 8);
    std::memcpy(string->mutable_data(), &words[0], 8);
    string->truncate(size);
    return string;
}

/// The string that `change` makes of `text`, a block at a time. Blocks may overlap.
ZOU_INLINE Rc<String> map_blocks(std::string_view text, auto change) {
    if (text.size() < block_size) return string_of_block(change(first_block(text)), text.size());
    Rc<String> result = String::allocate(text.size());
    char* const out = result->mutable_data();
    const size_t last = text.size() - block_size;
    for (size_t at = 0; at < last; at += block_size) store_block(out + at, change(whole_block(text.data() + at)));
    store_block(out + last, change(whole_block(text.data() + last)));
    return result;
}

/// Whether `select` sets any bit of a block. It may be given zeros after the end.
ZOU_INLINE bool any_selected(std::string_view text, auto select) {
    const auto is_hit = [&](__m128i bytes) { return !_mm_testz_si128(select(bytes), select(bytes)); };
    if (text.size() < block_size) return is_hit(first_block(text));
    const size_t last = text.size() - block_size;
    for (size_t at = 0; at < last; at += block_size)
        if (is_hit(whole_block(text.data() + at))) return true;
    return is_hit(whole_block(text.data() + last));
}

ZOU_INLINE __m128i exchanged(__m128i bytes, char byte, char other) {
    return _mm_blendv_epi8(bytes, _mm_set1_epi8(other), _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

/// All bits set in each byte that lies in a range of ASCII.
ZOU_INLINE __m128i is_between(__m128i bytes, char low, char high) {
    return _mm_cmpgt_epi8(bytes, _mm_set1_epi8(static_cast<char>(low - 1))) &
           _mm_cmplt_epi8(bytes, _mm_set1_epi8(static_cast<char>(high + 1)));
}

ZOU_INLINE __m128i lowered(__m128i bytes) { return bytes | (is_between(bytes, 'A', 'Z') & _mm_set1_epi8('a' - 'A')); }

/// A bit for each place where the two agree.
ZOU_INLINE unsigned equal_bytes(__m128i a, __m128i b) { return _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)); }

/// A bit for each of the first `count` places of a block.
ZOU_INLINE unsigned first_places(size_t count) { return (1u << std::min(count, block_size)) - 1; }

/// Calls `visit(start, places)` for each block, with a bit for each place that holds `byte`.
ZOU_INLINE void for_each_block(std::string_view text, char byte, auto visit) {
    const __m128i wanted = _mm_set1_epi8(byte);
    size_t start = 0;
    for (; start + block_size <= text.size(); start += block_size)
        visit(start, equal_bytes(whole_block(text.data() + start), wanted));
    const size_t left = text.size() - start;
    visit(start, start ? equal_bytes(whole_block(text.end() - block_size), wanted) >> (block_size - left)
                       : equal_bytes(first_block(text), wanted) & first_places(left));
}

ZOU_INLINE void for_each_place(std::string_view text, char byte, auto visit) {
    for_each_block(text, byte, [&](size_t start, unsigned places) __attribute__((always_inline)) {
        for (; places; places &= places - 1) visit(start + std::countr_zero(places));
    });
}

ZOU_INLINE size_t count_byte(std::string_view text, char byte) {
    // Counting in a byte lets the compiler use whole vectors.
    constexpr size_t run = 128;
    size_t count = 0;
    if (const size_t bulk = text.size() / run * run) {
        count = run_wide(bulk, [bytes = text.data(), bulk, byte] {
            size_t total = 0;
            for (size_t start = 0; start < bulk; start += run) {
                uint8_t in_run = 0;
                for (size_t i = 0; i < run; ++i) in_run += bytes[start + i] == byte;
                total += in_run;
            }
            return total;
        });
        text.remove_prefix(bulk);
    }
    for_each_block(text, byte, [&](size_t, unsigned places) { count += std::popcount(places); });
    return count;
}

} // namespace zou
