#include "ext/mbstring/characters.h"

#include "ext/standard/byte_blocks.h"

namespace zou::mbstring {

namespace {

/// A bit for each byte that starts a character. The padding after the end does too.
unsigned starts_in(__m128i bytes) { return _mm_movemask_epi8(_mm_cmpgt_epi8(bytes, _mm_set1_epi8('\xbf'))); }

} // namespace

uint32_t count_characters(std::string_view decoded) {
    uint32_t count = 0;
    for (; decoded.size() >= block_size; decoded.remove_prefix(block_size))
        count += std::popcount(starts_in(whole_block(decoded.data())));
    return count + std::popcount(starts_in(first_block(decoded)) & first_places(decoded.size()));
}

size_t size_of_characters(std::string_view decoded, size_t count) {
    if (count >= decoded.size()) return decoded.size();
    for (size_t at = 0; at < decoded.size(); at += block_size) {
        unsigned starts = starts_in(first_block({decoded.data() + at, decoded.size() - at}));
        if (const size_t found = std::popcount(starts); found <= count) {
            count -= found;
            continue;
        }
        if ((starts & first_places(count + 1)) == first_places(count + 1)) return std::min(at + count, decoded.size());
        for (; count > 0; --count) starts &= starts - 1;
        return std::min(at + std::countr_zero(starts), decoded.size());
    }
    return decoded.size();
}

} // namespace zou::mbstring
