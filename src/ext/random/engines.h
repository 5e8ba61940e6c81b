// The generators of random numbers.
#pragma once

#include "base/attributes.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace zou::random {

/// MT19937. <random> has it too, but not the variant with the wrong twist that MT_RAND_PHP asks for.
struct Twister {
    static constexpr uint32_t size = 624;
    uint32_t words[size] = {};
    uint32_t used = 0;
    uint32_t is_legacy = false;

    void seed(uint32_t number, bool legacy);
    void twist();

    ZOU_INLINE uint32_t next() {
        if (used >= size) twist();
        uint32_t y = words[used++];
        y ^= y >> 11;
        y ^= y << 7 & 0x9d2c5680;
        y ^= y << 15 & 0xefc60000;
        return y ^ y >> 18;
    }

    /// The biased way of MT_RAND_PHP.
    int64_t scaled_between(int64_t least, int64_t most);
};

/// PCG by Melissa O'Neill, with one sequence, 128 bits of state and the output function XSL RR.
struct Pcg {
    using Wide = unsigned __int128;
    static constexpr Wide multiplier = Wide{2549297995355413924} << 64 | 4865540595714422341;
    static constexpr Wide increment = Wide{6364136223846793005} << 64 | 1442695040888963407;
    std::array<uint64_t, 2> words{}; ///< The high half comes first.

    Wide state() const { return Wide{words[0]} << 64 | words[1]; }
    void set_state(Wide state) { words = {static_cast<uint64_t>(state >> 64), static_cast<uint64_t>(state)}; }
    void seed(Wide number) { set_state((increment + number) * multiplier + increment); }
    void advance(uint64_t steps);

    ZOU_INLINE uint64_t next() {
        set_state(state() * multiplier + increment);
        return std::rotr(words[0] ^ words[1], static_cast<int>(words[0] >> 58));
    }
};

/// xoshiro256** by David Blackman and Sebastiano Vigna.
struct Xoshiro {
    using Words = std::array<uint64_t, 4>;
    /// The polynomials that skip 2 ** 128 and 2 ** 192 numbers.
    static constexpr Words short_jump{0x180ec6d33cfd0aba, 0xd5a61266f0c9392c, 0xa9582618e03fc9aa, 0x39abdc4529b1661c};
    static constexpr Words long_jump{0x76e15d3efefdcbbf, 0xc5004e441c522fb3, 0x77710069854ee241, 0x39109bb02acbe635};
    Words words{};

    void seed(uint64_t number);
    void jump(const Words& polynomial);

    ZOU_INLINE uint64_t next() {
        const auto [a, b, c, d] = words;
        words = {a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 17, std::rotl(b ^ d, 45)};
        return std::rotl(b * 5, 7) * 9;
    }
};

} // namespace zou::random
