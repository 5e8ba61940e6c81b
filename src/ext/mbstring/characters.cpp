#include "ext/mbstring/characters.h"

#include <emmintrin.h>

namespace zou::mbstring {

namespace {

constexpr size_t block = sizeof(__m128i);

unsigned characters_in_block(const char* bytes) {
    const __m128i loaded = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
    return std::popcount<unsigned>(_mm_movemask_epi8(_mm_cmpgt_epi8(loaded, _mm_set1_epi8('\xbf'))));
}

} // namespace

uint32_t count_characters(std::string_view decoded) {
    uint32_t count = 0;
    for (; decoded.size() >= block; decoded.remove_prefix(block)) count += characters_in_block(decoded.data());
#pragma clang loop vectorize(disable)
    for (const char byte : decoded) count += !is_continuation_byte(byte);
    return count;
}

size_t size_of_characters(std::string_view decoded, size_t count) {
    if (count >= decoded.size()) return decoded.size();
    size_t at = 0;
    for (; count >= block && at + block <= decoded.size(); at += block) count -= characters_in_block(&decoded[at]);
    for (; at < decoded.size(); ++at) {
        if (!is_continuation_byte(decoded[at]) && count-- == 0) break;
    }
    return at;
}

} // namespace zou::mbstring
