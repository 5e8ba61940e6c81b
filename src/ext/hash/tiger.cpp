// Tiger, by Ross Anderson and Eli Biham, with three or four passes.
#include "ext/hash/families.h"

#include <array>
#include <utility>

namespace zou::hashes {

namespace {

using Words = std::array<uint64_t, 3>;
using Boxes = std::array<std::array<uint64_t, 256>, 4>;

constexpr Words initial{0x0123456789abcdef, 0xfedcba9876543210, 0xf096a5b4c3b2e187};

void schedule_key(uint64_t (&x)[8]) {
    x[0] -= x[7] ^ 0xa5a5a5a5a5a5a5a5;
    x[1] ^= x[0];
    x[2] += x[1];
    x[3] -= x[2] ^ (~x[1] << 19);
    x[4] ^= x[3];
    x[5] += x[4];
    x[6] -= x[5] ^ (~x[4] >> 23);
    x[7] ^= x[6];
    x[0] += x[7];
    x[1] -= x[0] ^ (~x[7] << 19);
    x[2] ^= x[1];
    x[3] += x[2];
    x[4] -= x[3] ^ (~x[2] >> 23);
    x[5] ^= x[4];
    x[6] += x[5];
    x[7] -= x[6] ^ 0x0123456789abcdef;
}

template <int passes> void compress_with(const Boxes& boxes, Words& state, const char* block) {
    uint64_t key[8];
    std::memcpy(key, block, sizeof key);
    auto [a, b, c] = state;
#pragma clang loop unroll(full)
    for (int round = 0; round < 8 * passes; ++round) {
        if (round > 0 && round % 8 == 0) schedule_key(key);
        c ^= key[round % 8];
        const auto box = [&](int number, int byte) { return boxes[number][c >> 8 * byte & 0xff]; };
        a -= box(0, 0) ^ box(1, 2) ^ box(2, 4) ^ box(3, 6);
        b += box(3, 1) ^ box(2, 3) ^ box(1, 5) ^ box(0, 7);
        b *= round < 8 ? 5 : round < 16 ? 7 : 9;
        a = std::exchange(b, std::exchange(c, a));
    }
    state = {a ^ state[0], b - state[1], c + state[2]};
}

/// As the authors made them: each column is shuffled five times, by hashing the title of their paper over and over.
const Boxes& substitution_boxes() {
    static const Boxes made = [] {
        Boxes boxes;
        for (size_t i = 0; i < 1024; ++i) boxes[i / 256][i % 256] = i % 256 * 0x0101010101010101;
        Words state = initial;
        for (size_t turn = 0; turn < size_t{5} * 1024; ++turn) {
            if (turn % 3 == 0)
                compress_with<3>(boxes, state, "Tiger - A Fast New Hash Function, by Ross Anderson and Eli Biham");
            auto* rows = reinterpret_cast<uint8_t(*)[8]>(boxes[turn % 4].data());
            for (int column = 0; column < 8; ++column)
                std::swap(rows[turn / 4 % 256][column], rows[state[turn % 3] >> 8 * column & 0xff][column]);
        }
        return boxes;
    }();
    return made;
}

template <int passes> struct Tiger : Blocks<Tiger<passes>, 64> {
    Words state = initial;

    void compress(const char* block) { compress_with<passes>(substitution_boxes(), state, block); }

    void finish(unsigned char* digest) {
        this->pad('\x01');
        std::memcpy(digest, state.data(), sizeof state);
    }

    void exchange(HashFields& fields) {
        uint32_t held = this->buffered();
        uint64_t bits = (this->size - held) * 8;
        fields.words(&state);
        fields.words(&bits);
        fields.bytes(this->buffer, sizeof this->buffer);
        fields.index(held, sizeof this->buffer);
        this->size = bits / 8 + held;
    }
};

} // namespace

constexpr HashAlgorithm tiger[] = {
    algorithm<Tiger<3>>("tiger128,3", 16, 64), algorithm<Tiger<3>>("tiger160,3", 20, 64),
    algorithm<Tiger<3>>("tiger192,3", 24, 64), algorithm<Tiger<4>>("tiger128,4", 16, 64),
    algorithm<Tiger<4>>("tiger160,4", 20, 64), algorithm<Tiger<4>>("tiger192,4", 24, 64),
};

} // namespace zou::hashes
