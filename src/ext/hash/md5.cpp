// MD5, after RFC 1321. Each step waits for the one before it, so all that does not depend on that one is added first.
// That makes it faster than OpenSSL's.
#include "base/attributes.h"
#include "ext/hash/families.h"

#include <utility>

namespace zou::hashes {

namespace {

/// The whole part of 2^32 times the magnitude of the sine of `step + 1`.
consteval uint32_t sine_constant(int step) {
    constexpr long double turn = 6.283185307179586476925286766559L;
    long double angle = step + 1, sum = 0;
    while (angle > turn / 2) angle -= turn;
    long double term = angle;
    for (int power = 1; power < 50; power += 2) {
        sum += term;
        term *= -angle * angle / ((power + 1) * (power + 2));
    }
    return static_cast<uint32_t>((sum < 0 ? -sum : sum) * 0x1p32L);
}

/// Keeps the compiler from regrouping a sum.
ZOU_INLINE uint32_t settled(uint32_t sum) {
    asm("" : "+r"(sum));
    return sum;
}

template <int step> ZOU_INLINE void mix(uint32_t (&words)[4], const char* block) {
    constexpr int round = step / 16, places[] = {step, 5 * step + 1, 3 * step + 5, 7 * step};
    constexpr int rotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    uint32_t& a = words[(64 - step) % 4];
    const uint32_t b = words[(65 - step) % 4], c = words[(66 - step) % 4], d = words[(67 - step) % 4];
    const uint32_t early =
        settled(a + load<uint32_t>(block, places[round] % 16) + sine_constant(step) + (round == 1 ? c & ~d : 0));
    const uint32_t late = round == 0   ? (b & settled(c ^ d)) ^ d
                          : round == 1 ? b & d
                          : round == 2 ? b ^ settled(c ^ d)
                                       : (b | settled(~d)) ^ c;
    a = b + std::rotl(early + late, rotations[round][step % 4]);
}

struct Md5 : Blocks<Md5, 64> {
    uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};

    void compress(const char* block) {
        uint32_t words[4] = {state[0], state[1], state[2], state[3]};
        [&]<int... step>(std::integer_sequence<int, step...>) {
            (mix<step>(words, block), ...);
        }(std::make_integer_sequence<int, 64>());
        // Word by word: a vector would wait for all four.
        for (int i = 0; i < 4; ++i) state[i] = settled(state[i] + words[i]);
    }

    void finish(unsigned char* digest) {
        pad('\x80');
        std::memcpy(digest, state, sizeof state);
    }

    void exchange(HashFields& fields) {
        constexpr int low_bits = 29;
        auto low = static_cast<uint32_t>(size % (1 << low_bits)), high = static_cast<uint32_t>(size >> low_bits);
        fields.word(low);
        fields.word(high);
        size = uint64_t{high} << low_bits | low % (1 << low_bits);
        fields.words(state, 4);
        fields.bytes(buffer, sizeof buffer);
        fields.zeros(16);
    }
};

} // namespace

constexpr HashAlgorithm md5 = algorithm<Md5>("md5", 16, 64);

} // namespace zou::hashes
