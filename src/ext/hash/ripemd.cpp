// RIPEMD-128, and the variants whose two lines of steps each keep a state: RIPEMD-256 and RIPEMD-320.
#include "ext/hash/families.h"

#include <array>

namespace zou::hashes {

namespace {

/// Takes the order of the words in one round to that in the next.
constexpr uint8_t next_word[16] = {7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8};
/// By round and word.
constexpr uint8_t rotations[5][16] = {
    {11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8}, {12, 13, 11, 15, 6, 9, 9, 7, 12, 15, 11, 13, 7, 8, 7, 7},
    {13, 15, 14, 11, 7, 7, 6, 8, 13, 14, 13, 12, 5, 5, 6, 9}, {14, 11, 12, 14, 8, 6, 5, 5, 15, 12, 15, 14, 9, 9, 8, 6},
    {15, 12, 13, 13, 9, 5, 8, 6, 14, 11, 12, 11, 8, 6, 5, 5},
};
constexpr uint32_t left_constants[] = {0, 0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xa953fd4e};
constexpr uint32_t right_constants[] = {0x50a28be6, 0x5c4dd124, 0x6d703ef3, 0x7a6d76e9, 0};
constexpr uint32_t initial_left[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
constexpr uint32_t initial_right[] = {0x76543210, 0xfedcba98, 0x89abcdef, 0x01234567, 0x3c2d1e0f};

/// By line and step.
constexpr auto word_order = [] {
    std::array<std::array<uint8_t, 80>, 2> order{};
    for (uint8_t step = 0; step < 80; ++step) {
        order[0][step] = step < 16 ? step : next_word[order[0][step - 16]];
        order[1][step] = step < 16 ? (9 * step + 5) % 16 : next_word[order[1][step - 16]];
    }
    return order;
}();

constexpr uint32_t mix(size_t kind, uint32_t x, uint32_t y, uint32_t z) {
    switch (kind) {
    case 0: return x ^ y ^ z;
    case 1: return (x & y) | (~x & z);
    case 2: return (x | ~y) ^ z;
    case 3: return (x & z) | (y & ~z);
    default: return x ^ (y | ~z);
    }
}

/// A line has as many words as there are rounds.
template <size_t rounds, bool is_double> struct Ripemd : Blocks<Ripemd<rounds, is_double>, 64> {
    using Line = std::array<uint32_t, rounds>;
    Line lines[2];

    Ripemd() {
        std::copy_n(initial_left, rounds, lines[0].begin());
        std::copy_n(initial_right, rounds, lines[1].begin());
    }

    [[gnu::always_inline]] static void take_step(Line& v, bool is_right, size_t step, const char* block) {
        const size_t round = step / 16, word = word_order[is_right][step];
        const uint32_t constant = !is_right ? left_constants[round] : round + 1 < rounds ? right_constants[round] : 0;
        const uint32_t sum =
            v[0] + mix(is_right ? rounds - 1 - round : round, v[1], v[2], v[3]) + load<uint32_t>(block, word);
        const uint32_t turned = std::rotl(sum + constant, rotations[round][word]);
        if constexpr (rounds == 4) {
            v = {v[3], turned, v[1], v[2]};
        } else {
            v = {v[4], turned + v[4], v[1], std::rotl(v[2], 10), v[3]};
        }
    }

    void compress(const char* block) {
        Line left = lines[0], right = lines[is_double];
#pragma clang loop unroll(full)
        for (size_t step = 0; step < 16 * rounds; ++step) {
            take_step(left, false, step, block);
            take_step(right, true, step, block);
            const size_t swapped = rounds == 4 ? step / 16 : (2 * (step / 16) + 1) % 5;
            if (is_double && step % 16 == 15) std::swap(left[swapped], right[swapped]);
        }
        const Line before = lines[0];
        for (size_t i = 0; i < rounds; ++i) {
            lines[0][i] =
                is_double ? before[i] + left[i] : before[(i + 1) % 4] + left[(i + 2) % 4] + right[(i + 3) % 4];
            lines[1][i] += right[i];
        }
    }

    void finish(unsigned char* digest) {
        this->pad('\x80');
        std::memcpy(digest, lines, sizeof lines);
    }

    void exchange(HashFields& fields) {
        fields.words(lines, 1 + is_double);
        this->exchange_bits_and_buffer(fields);
    }
};

} // namespace

constexpr HashAlgorithm ripemd128 = algorithm<Ripemd<4, false>>("ripemd128", 16, 64);
constexpr HashAlgorithm ripemd256 = algorithm<Ripemd<4, true>>("ripemd256", 32, 64);
constexpr HashAlgorithm ripemd320 = algorithm<Ripemd<5, true>>("ripemd320", 40, 64);

} // namespace zou::hashes
