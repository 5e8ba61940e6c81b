#include "ext/standard/base64_blocks.h"

#include <immintrin.h>
#include <sys/platform/x86.h>

namespace zou {

namespace {

__m128i bytes_of(char byte) { return _mm_set1_epi8(byte); }
__m128i words_of(uint32_t word) { return _mm_set1_epi32(static_cast<int>(word)); }

/// Writes sixteen Base64 digits for twelve bytes, but reads sixteen.
void encode_block(char* out, const char* in) {
    const __m128i groups = _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(in)),
                                            _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
    // Multiplying shifts each six bits into a byte of its own.
    const __m128i values = _mm_mulhi_epu16(groups & words_of(0x0fc0fc00), words_of(0x04000040)) |
                           _mm_mullo_epi16(groups & words_of(0x003f03f0), words_of(0x01000010));
    const __m128i range = _mm_sub_epi8(_mm_subs_epu8(values, bytes_of(51)), _mm_cmpgt_epi8(values, bytes_of(25)));
    const __m128i offsets =
        _mm_setr_epi8('A', 'a' - 26, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, '+' - 62, '/' - 63, 0, 0);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_add_epi8(values, _mm_shuffle_epi8(offsets, range)));
}

/// The reverse, which writes sixteen bytes for twelve. False unless all are digits.
bool decode_block(char* out, const char* in) {
    const __m128i text = _mm_loadu_si128(reinterpret_cast<const __m128i*>(in));
    const auto offset_in = [&](char first, char last, int value) {
        return _mm_cmpgt_epi8(text, bytes_of(static_cast<char>(first - 1))) &
               _mm_cmplt_epi8(text, bytes_of(static_cast<char>(last + 1))) & bytes_of(static_cast<char>(value - first));
    };
    const __m128i offsets = offset_in('A', 'Z', 0) | offset_in('a', 'z', 26) | offset_in('0', '9', 52) |
                            offset_in('+', '+', 62) | offset_in('/', '/', 63);
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(offsets, bytes_of(0)))) return false;
    const __m128i groups =
        _mm_madd_epi16(_mm_maddubs_epi16(_mm_add_epi8(text, offsets), words_of(0x01400140)), words_of(0x00011000));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out),
                     _mm_shuffle_epi8(groups, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0)));
    return true;
}

/// For each place in a wide block, the place that its byte comes from.
template <class Source> constexpr std::array<uint8_t, 64> permutation(Source source) {
    std::array<uint8_t, 64> places{};
    for (int i = 0; i < 64; ++i) places[i] = static_cast<uint8_t>(source(i));
    return places;
}

// With AVX-512's byte permutations, a whole table of digits fits in a register.
#define ZOU_WIDE [[gnu::target("avx512vbmi,avx512bw")]]

bool has_wide_blocks() { return CPU_FEATURE_ACTIVE(AVX512_VBMI); }

ZOU_WIDE size_t encode_wide_blocks(char* out, std::string_view bytes) {
    static constexpr auto spread = permutation([](int i) { return i / 4 * 3 + "\1\0\2\1"[i % 4]; });
    const __m512i places = _mm512_loadu_si512(spread.data()), digits = _mm512_loadu_si512(base64_digits);
    const __m512i first_bits = _mm512_set1_epi64(0x3036'242a'1016'040a);
    size_t at = 0;
    for (; at + 64 <= bytes.size(); at += 48, out += 64) {
        const __m512i groups = _mm512_permutexvar_epi8(places, _mm512_loadu_si512(bytes.data() + at));
        _mm512_storeu_si512(out, _mm512_permutexvar_epi8(_mm512_multishift_epi64_epi8(first_bits, groups), digits));
    }
    return at;
}

ZOU_WIDE size_t decode_wide_blocks(char* out, std::string_view text) {
    static constexpr auto packed = permutation([](int i) { return i / 3 * 4 + 2 - i % 3; });
    const __m512i places = _mm512_loadu_si512(packed.data());
    const __m512i low = _mm512_loadu_si512(base64_values.data()), high = _mm512_loadu_si512(base64_values.data() + 64);
    size_t at = 0;
    for (; at + 88 <= text.size(); at += 64, out += 48) {
        const __m512i digits = _mm512_loadu_si512(text.data() + at);
        const __m512i values = _mm512_permutex2var_epi8(low, digits, high);
        if (_mm512_movepi8_mask(values | digits)) break;
        const __m512i groups = _mm512_madd_epi16(_mm512_maddubs_epi16(values, _mm512_set1_epi32(0x01400140)),
                                                 _mm512_set1_epi32(0x00011000));
        _mm512_storeu_si512(out, _mm512_permutexvar_epi8(places, groups));
    }
    return at;
}

} // namespace

size_t encode_base64_blocks(char* out, std::string_view bytes) {
    size_t at = bytes.size() >= 128 && has_wide_blocks() ? encode_wide_blocks(out, bytes) : 0;
    for (out += at / 3 * 4; at + 16 <= bytes.size(); at += 12, out += 16) encode_block(out, bytes.data() + at);
    return at;
}

size_t decode_base64_blocks(char* out, std::string_view text) {
    size_t at = text.size() >= 128 && has_wide_blocks() ? decode_wide_blocks(out, text) : 0;
    for (out += at / 4 * 3; at + 24 <= text.size() && decode_block(out, text.data() + at); out += 12) at += 16;
    return at;
}

} // namespace zou
