// HAVAL, by Yuliang Zheng, Josef Pieprzyk and Jennifer Seberry.
#include "ext/hash/families.h"

#include <array>

namespace zou::hashes {

namespace {

using Words = std::array<uint32_t, 8>;

/// The fraction of pi: the initial state, and then a constant for each step after the first pass.
constexpr uint32_t pi_words[] = {
    0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0x082efa98, 0xec4e6c89, 0x452821e6,
    0x38d01377, 0xbe5466cf, 0x34e90c6c, 0xc0ac29b7, 0xc97c50dd, 0x3f84d5b5, 0xb5470917, 0x9216d5d9, 0x8979fb1b,
    0xd1310ba6, 0x98dfb5ac, 0x2ffd72db, 0xd01adfb7, 0xb8e1afed, 0x6a267e96, 0xba7c9045, 0xf12c7f99, 0x24a19947,
    0xb3916cf7, 0x0801f2e2, 0x858efc16, 0x636920d8, 0x71574e69, 0xa458fea3, 0xf4933d7e, 0x0d95748f, 0x728eb658,
    0x718bcd58, 0x82154aee, 0x7b54a41d, 0xc25a59b5, 0x9c30d539, 0x2af26013, 0xc5d1b023, 0x286085f0, 0xca417918,
    0xb8db38ef, 0x8e79dcb0, 0x603a180e, 0x6c9e0e8b, 0xb01e8a3e, 0xd71577c1, 0xbd314b27, 0x78af2fda, 0x55605c60,
    0xe65525f3, 0xaa55ab94, 0x57489862, 0x63e81440, 0x55ca396a, 0x2aab10b6, 0xb4cc5c34, 0x1141e8ce, 0xa15486af,
    0x7c72e993, 0xb3ee1411, 0x636fbc2a, 0x2ba9c55d, 0x741831f6, 0xce5c3e16, 0x9b87931e, 0xafd6ba33, 0x6c24cf5c,
    0x7a325381, 0x28958677, 0x3b8f4898, 0x6b4bb9af, 0xc4bfe81b, 0x66282193, 0x61d809cc, 0xfb21a991, 0x487cac60,
    0x5dec8032, 0xef845d5d, 0xe98575b1, 0xdc262302, 0xeb651b88, 0x23893e81, 0xd396acc5, 0x0f6d6ff3, 0x83f44239,
    0x2e0b4482, 0xa4842004, 0x69c8f04a, 0x9e1f9b5e, 0x21c66842, 0xf6e96c9a, 0x670c9c61, 0xabd388f0, 0x6a51a0d2,
    0xd8542f68, 0x960fa728, 0xab5133a3, 0x6eef0b6c, 0x137a3be4, 0xba3bf050, 0x7efb2a98, 0xa1f1651d, 0x39af0176,
    0x66ca593e, 0x82430e88, 0x8cee8619, 0x456f9fb4, 0x7d84a5c3, 0x3b8b5ebe, 0xe06f75d8, 0x85c12073, 0x401a449f,
    0x56c16aa6, 0x4ed3aa62, 0x363f7706, 0x1bfedf72, 0x429b023d, 0x37d0d724, 0xd00a1248, 0xdb0fead3, 0x49f1c09b,
    0x075372c9, 0x80991b7b, 0x25d479d8, 0xf6e8def7, 0xe3fe501a, 0xb6794c3b, 0x976ce0bd, 0x04c006ba, 0xc1a94fb6,
    0x409f60c4};

/// For each pass after the first.
constexpr uint8_t word_order[4][32] = {
    {5,  14, 26, 18, 11, 28, 7,  16, 0,  23, 20, 22, 1, 10, 4,  8,
     30, 3,  21, 9,  17, 24, 29, 6,  19, 12, 15, 13, 2, 25, 31, 27},
    {19, 9,  4, 20, 28, 17, 8,  22, 29, 14, 25, 12, 24, 30, 16, 26,
     31, 15, 7, 3,  1,  0,  18, 27, 13, 6,  21, 10, 23, 11, 5,  2},
    {24, 4,  0,  14, 2, 7,  28, 23, 26, 6,  30, 20, 18, 25, 19, 3,
     22, 11, 31, 21, 8, 27, 12, 9,  1,  29, 5,  15, 17, 10, 16, 13},
    {27, 3, 21, 26, 17, 11, 20, 29, 19, 0,  12, 7,  13, 8, 31, 10,
     5,  9, 14, 30, 18, 6,  28, 24, 2,  23, 16, 22, 4,  1, 25, 15},
};

/// By the number of passes and the pass: which words of the state are x6 to x0.
constexpr const char* permutations[3][5] = {
    {"1035624", "4210536", "6123450"},
    {"2614530", "3520164", "1436025", "6405213"},
    {"3410526", "6210345", "2604315", "1532046", "2506431"},
};

constexpr uint32_t mix(int pass, uint32_t x6, uint32_t x5, uint32_t x4, uint32_t x3, uint32_t x2, uint32_t x1,
                       uint32_t x0) {
    switch (pass) {
    case 0: return (x1 & (x0 ^ x4)) ^ (x2 & x5) ^ (x3 & x6) ^ x0;
    case 1: return (x2 & ((x1 & ~x3) ^ (x4 & x5) ^ x6 ^ x0)) ^ (x4 & (x1 ^ x5)) ^ (x3 & x5) ^ x0;
    case 2: return (x3 & ((x1 & x2) ^ x6 ^ x0)) ^ (x1 & x4) ^ (x2 & x5) ^ x0;
    case 3: return (x4 & ((x5 & ~x2) ^ (x3 & ~x6) ^ x1 ^ x6 ^ x0)) ^ (x3 & ((x1 & x2) ^ x5 ^ x6)) ^ (x2 & x6) ^ x0;
    default: return (x0 & ((x1 & x2 & x3) ^ ~x5)) ^ (x1 & x4) ^ (x2 & x5) ^ (x3 & x6);
    }
}

template <int passes> void compress_into(Words& state, const char* block) {
    Words t = state;
#pragma clang loop unroll(full)
    for (int step = 0; step < 32 * passes; ++step) {
        const int pass = step / 32;
        const auto x = [&](int i) { return t[permutations[passes - 3][pass][i] - '0']; };
        const uint32_t input = pass ? load<uint32_t>(block, word_order[pass - 1][step % 32]) + pi_words[step - 24]
                                    : load<uint32_t>(block, step);
        const uint32_t next =
            std::rotr(mix(pass, x(0), x(1), x(2), x(3), x(4), x(5), x(6)), 7) + std::rotr(t[7], 11) + input;
        t = {next, t[0], t[1], t[2], t[3], t[4], t[5], t[6]};
    }
    for (size_t i = 0; i < t.size(); ++i) state[i] += t[i];
}

/// Folds the words that a shorter digest leaves out into the others.
void shorten(Words& s, int bits) {
    // The first bit of each piece into which the spare words are cut.
    constexpr int fifths[] = {0, 6, 12, 19, 25, 32}, sixths[] = {0, 5, 10, 16, 21, 26, 32},
                  sevenths[] = {0, 4, 9, 13, 18, 22, 27, 32};
    const auto piece = [](uint32_t word, const int* starts, int index) {
        return word & static_cast<uint32_t>((uint64_t{1} << starts[index + 1]) - (uint64_t{1} << starts[index]));
    };
    for (int i = 0; bits < 256 && i < bits / 32; ++i) {
        if (bits == 128) {
            uint32_t joined = 0;
            for (int j = 0; j < 4; ++j) joined |= s[7 - j] & std::rotl(0xffu, 8 * (i - j));
            s[i] += std::rotr(joined, 8 * (i + 1));
        } else if (bits == 160) {
            const int last = (i + 3) % 5;
            s[i] += std::rotr(piece(s[7], fifths, i) | piece(s[6], fifths, (i + 4) % 5) | piece(s[5], fifths, last),
                              fifths[last]);
        } else if (bits == 192) {
            s[i] += std::rotr(piece(s[7], sixths, i) | piece(s[6], sixths, (i + 5) % 6), sixths[(i + 5) % 6]);
        } else {
            s[i] += piece(s[7], sevenths, 6 - i) >> sevenths[6 - i];
        }
    }
}

template <int bits, int passes> struct Haval : Blocks<Haval<bits, passes>, 128> {
    Words state;

    Haval() { std::copy_n(pi_words, state.size(), state.begin()); }
    void compress(const char* block) { compress_into<passes>(state, block); }

    void finish(unsigned char* digest) {
        constexpr uint16_t version = 1, parameters = version | passes << 3 | bits << 6;
        constexpr char trailer[] = {static_cast<char>(parameters), parameters >> 8};
        this->pad('\x01', {trailer, sizeof trailer});
        shorten(state, bits);
        std::memcpy(digest, state.data(), sizeof state);
    }

    void exchange(HashFields& fields) {
        fields.words(&state);
        this->exchange_bits_and_buffer(fields);
    }
};

} // namespace

#define HAVAL(bits, passes) algorithm<Haval<bits, passes>>("haval" #bits "," #passes, (bits) / 8, 128)
#define ALL_SIZES(passes)                                                                                              \
    HAVAL(128, passes), HAVAL(160, passes), HAVAL(192, passes), HAVAL(224, passes), HAVAL(256, passes)
constexpr HashAlgorithm haval[] = {ALL_SIZES(3), ALL_SIZES(4), ALL_SIZES(5)};
#undef ALL_SIZES
#undef HAVAL

} // namespace zou::hashes
