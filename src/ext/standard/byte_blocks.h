// Looking at text sixteen bytes at a time.
#pragma once

#include "value/short_text.h"

#include <emmintrin.h>

namespace zou {

constexpr size_t block_size = sizeof(__m128i);

ZOU_INLINE __m128i whole_block(const char* bytes) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)); }

/// The start of the text, padded with zeros.
ZOU_INLINE __m128i first_block(std::string_view text) {
    if (text.size() >= block_size) return whole_block(text.data());
    const ShortText bytes = ShortText::of(text);
    return _mm_set_epi64x(static_cast<int64_t>(bytes.words[1]), static_cast<int64_t>(bytes.words[0]));
}

ZOU_INLINE __m128i lowered(__m128i bytes) {
    const __m128i is_upper =
        _mm_cmpgt_epi8(bytes, _mm_set1_epi8('A' - 1)) & _mm_cmplt_epi8(bytes, _mm_set1_epi8('Z' + 1));
    return bytes | (is_upper & _mm_set1_epi8('a' - 'A'));
}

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

inline size_t count_byte(std::string_view text, char byte) {
    // Counting in a byte lets the compiler use whole vectors.
    constexpr size_t run = 224;
    size_t count = 0;
    for (; text.size() >= run; text.remove_prefix(run)) {
        uint8_t in_run = 0;
        for (size_t i = 0; i < run; ++i) in_run += text[i] == byte;
        count += in_run;
    }
    for_each_block(text, byte, [&](size_t, unsigned places) { count += std::popcount(places); });
    return count;
}

} // namespace zou
