#include "ext/standard/utf8.h"

#include "ext/standard/byte_blocks.h"

namespace zou {

namespace {

/// Not zero where `block` is malformed, by the method of Keiser and Lemire, "Validating UTF-8 In Less Than One
/// Instruction Per Byte": three half-bytes of each pair of bytes give the faults that it could have.
__m128i faults_in(__m128i block, __m128i previous) {
    constexpr uint8_t cut = 1, stray = 2, long3 = 4, large = 8, surrogate = 16, long2 = 32, long4 = 64, follows = 128;
    constexpr uint8_t any = cut | stray | follows, above = any | large | long4, next = stray | long2 | follows;
    static constexpr uint8_t by_first_high[] = {stray,
                                                stray,
                                                stray,
                                                stray,
                                                stray,
                                                stray,
                                                stray,
                                                stray,
                                                follows,
                                                follows,
                                                follows,
                                                follows,
                                                cut | long2,
                                                cut,
                                                cut | long3 | surrogate,
                                                cut | large | long4};
    static constexpr uint8_t by_first_low[] = {any | long2 | long3 | long4,
                                               any | long2,
                                               any,
                                               any,
                                               any | large,
                                               above,
                                               above,
                                               above,
                                               above,
                                               above,
                                               above,
                                               above,
                                               above,
                                               above | surrogate,
                                               above,
                                               above};
    static constexpr uint8_t by_second_high[] = {cut,
                                                 cut,
                                                 cut,
                                                 cut,
                                                 cut,
                                                 cut,
                                                 cut,
                                                 cut,
                                                 next | long3 | long4,
                                                 next | long3 | large,
                                                 next | surrogate | large,
                                                 next | surrogate | large,
                                                 cut,
                                                 cut,
                                                 cut,
                                                 cut};
    const auto look_up = [](const uint8_t* table, __m128i halves) {
        return _mm_shuffle_epi8(whole_block(reinterpret_cast<const char*>(table)), halves & _mm_set1_epi8(15));
    };
    const __m128i first = _mm_alignr_epi8(block, previous, 15);
    const __m128i faults = look_up(by_first_high, _mm_srli_epi16(first, 4)) & look_up(by_first_low, first) &
                           look_up(by_second_high, _mm_srli_epi16(block, 4));
    // Two continuation bytes in a row are right just where a lead byte has announced them.
    const __m128i is_announced = _mm_subs_epu8(_mm_alignr_epi8(block, previous, 14), _mm_set1_epi8(0xe0 - 0x80)) |
                                 _mm_subs_epu8(_mm_alignr_epi8(block, previous, 13), _mm_set1_epi8(0xf0 - 0x80));
    return faults ^ (is_announced & _mm_set1_epi8(static_cast<char>(follows)));
}

} // namespace

char32_t read_utf8_slowly(std::string_view text, size_t& at) {
    const unsigned char lead = text[at++];
    if (lead < 0xc2 || lead > 0xf4) return invalid_codepoint;
    int following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    char32_t codepoint = lead & (0x3f >> following);
    // The range of the second byte rules out overlong forms, surrogates, and what lies past U+10FFFF.
    unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (; following > 0; --following, ++at, low = 0x80, high = 0xbf) {
        const unsigned char byte = at < text.size() ? text[at] : 0;
        if (byte < low || byte > high) return invalid_codepoint;
        codepoint = codepoint << 6 | (byte & 0x3f);
    }
    return codepoint;
}

char32_t read_utf8_leniently(std::string_view text, size_t& at) {
    const auto starts_character = [](unsigned char byte) { return byte < 0x80 || (byte >= 0xc2 && byte <= 0xf4); };
    const size_t start = at;
    const char32_t codepoint = read_utf8(text, at);
    if (codepoint != invalid_codepoint || !starts_character(text[start])) return codepoint;
    const size_t end = std::min(start + std::countl_one(static_cast<unsigned char>(text[start])), text.size());
    while (at < end && !starts_character(text[at])) ++at;
    return codepoint;
}

void append_utf8(StringBuilder& out, char32_t codepoint) {
    if (codepoint < 0x80) return static_cast<void>(out += static_cast<char>(codepoint));
    const int following = codepoint < 0x800 ? 1 : codepoint < 0x10000 ? 2 : 3;
    char* bytes = out.extend(following + 1);
    for (int i = following; i > 0; --i, codepoint >>= 6) bytes[i] = static_cast<char>(0x80 | (codepoint & 0x3f));
    bytes[0] = static_cast<char>(0xff80 >> following | codepoint);
}

size_t ascii_prefix_size(std::string_view text) {
    size_t size = 0;
    for (; size + block_size <= text.size(); size += block_size) {
        if (const unsigned high = _mm_movemask_epi8(whole_block(&text[size]))) return size + std::countr_zero(high);
    }
    const size_t last = text.size() - std::min(text.size(), block_size);
    const unsigned high = _mm_movemask_epi8(first_block(text.substr(last)));
    return high ? last + std::countr_zero(high) : text.size();
}

bool is_valid_utf8(std::string_view text) {
    text.remove_prefix(ascii_prefix_size(text));
    if (text.empty()) return true;
    __m128i previous = _mm_setzero_si128(), faults = previous;
    for (; text.size() >= block_size; text.remove_prefix(block_size)) {
        const __m128i block = whole_block(text.data());
        if (_mm_movemask_epi8(block | previous)) faults |= faults_in(block, previous);
        previous = block;
    }
    // The zeros after the end show a character that is cut off.
    faults |= faults_in(first_block(text), previous);
    return _mm_testz_si128(faults, faults);
}

} // namespace zou
