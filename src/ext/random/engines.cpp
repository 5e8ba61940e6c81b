#include "ext/random/engines.h"

namespace zou::random {

void Twister::seed(uint32_t number, bool legacy) {
    words[0] = number;
    for (uint32_t i = 1; i < size; ++i) words[i] = 1812433253u * (words[i - 1] ^ words[i - 1] >> 30) + i;
    is_legacy = legacy;
    twist();
}

void Twister::twist() {
    constexpr uint32_t shift = 397;
    const auto mixed = [legacy = is_legacy](uint32_t far, uint32_t here, uint32_t next) {
        const uint32_t joined = (here & 0x80000000) | (next & 0x7fffffff);
        return far ^ joined >> 1 ^ ((legacy ? here : next) & 1 ? 0x9908b0df : 0);
    };
    uint32_t i = 0;
    for (; i < size - shift; ++i) words[i] = mixed(words[i + shift], words[i], words[i + 1]);
    for (; i < size - 1; ++i) words[i] = mixed(words[i + shift - size], words[i], words[i + 1]);
    words[i] = mixed(words[shift - 1], words[i], words[0]);
    used = 0;
}

int64_t Twister::scaled_between(int64_t least, int64_t most) {
    const double fraction = (next() >> 1) / 0x1p31, count = static_cast<double>(most) - static_cast<double>(least) + 1;
    return static_cast<int64_t>(least + static_cast<uint64_t>(count * fraction));
}

void Pcg::advance(uint64_t steps) {
    for (Wide factor = multiplier, addend = increment; steps; steps /= 2) {
        if (steps % 2) set_state(state() * factor + addend);
        addend *= factor + 1;
        factor *= factor;
    }
}

/// SplitMix64 spreads the number.
void Xoshiro::seed(uint64_t number) {
    for (uint64_t& word : words) {
        word = number += 0x9e3779b97f4a7c15;
        word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
        word = (word ^ word >> 27) * 0x94d049bb133111eb;
        word ^= word >> 31;
    }
}

void Xoshiro::jump(const Words& polynomial) {
    Words sum{};
    for (size_t bit = 0; bit < 256; ++bit, next()) {
        for (size_t i = 0; i < sum.size(); ++i) sum[i] ^= polynomial[bit / 64] >> bit % 64 & 1 ? words[i] : 0;
    }
    words = sum;
}

} // namespace zou::random
