// The global Mersenne Twister, and secure random numbers.
#include "ext/random/random.h"

#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <sys/random.h>

namespace zou {

namespace {

template <class T> T secure_random() {
    T number;
    fill_securely(&number, sizeof number);
    return number;
}

/// MT19937. <random> has it too, but not the variant with the wrong twist that MT_RAND_PHP asks for.
class Twister {
public:
    Twister() { seed(secure_random<uint32_t>(), false); }

    void seed(uint32_t number, bool legacy) {
        state_[0] = number;
        for (uint32_t i = 1; i < size; ++i) state_[i] = 1812433253u * (state_[i - 1] ^ state_[i - 1] >> 30) + i;
        used_ = size;
        is_legacy = legacy;
    }

    uint32_t next() {
        if (used_ == size) twist();
        uint32_t y = state_[used_++];
        y ^= y >> 11;
        y ^= y << 7 & 0x9d2c5680;
        y ^= y << 15 & 0xefc60000;
        return y ^ y >> 18;
    }

    bool is_legacy = false;

private:
    static constexpr uint32_t size = 624, shift = 397;

    void twist() {
        const auto mixed = [&](uint32_t far, uint32_t here, uint32_t next) {
            const uint32_t joined = (here & 0x80000000) | (next & 0x7fffffff);
            return far ^ joined >> 1 ^ ((is_legacy ? here : next) & 1 ? 0x9908b0df : 0);
        };
        uint32_t i = 0;
        for (; i < size - shift; ++i) state_[i] = mixed(state_[i + shift], state_[i], state_[i + 1]);
        for (; i < size - 1; ++i) state_[i] = mixed(state_[i + shift - size], state_[i], state_[i + 1]);
        state_[i] = mixed(state_[shift - 1], state_[i], state_[0]);
        used_ = 0;
    }

    uint32_t state_[size];
    uint32_t used_;
};

constexpr RequestLocal<Twister> twister;
constexpr int64_t largest = INT32_MAX;

/// Redraws what would make some results likelier than others.
template <class T> T uniform_up_to(T most, auto draw) {
    T number = draw();
    const T count = most + 1;
    if ((count & most) == 0) return number & most;
    constexpr T all = ~T{0};
    while (number > all - count && number >= all - all % count) number = draw();
    return number % count;
}

int64_t scaled_between(int64_t least, int64_t most) {
    const double fraction = (twister->next() >> 1) / (largest + 1.0);
    return least + static_cast<uint64_t>((static_cast<double>(most) - static_cast<double>(least) + 1) * fraction);
}

int64_t between(int64_t least, int64_t most) {
    if (twister->is_legacy) return scaled_between(least, most);
    return least + seeded_random_up_to(static_cast<uint64_t>(most) - least);
}

int64_t unbounded(bool has_lone_bound) {
    if (has_lone_bound) {
        throw_as("ArgumentCountError", "{}() expects exactly 2 arguments, 1 given",
                 request.frame->function->name->view());
    }
    return twister->next() >> 1;
}

int64_t mt_rand(std::optional<int64_t> least, std::optional<int64_t> most) {
    if (!most) return unbounded(least.has_value());
    if (*most < *least) throw_argument_error(2, "must be greater than or equal to argument #1 ($min)");
    return between(*least, *most);
}

int64_t rand(std::optional<int64_t> least, std::optional<int64_t> most) {
    return most ? between(std::min(*least, *most), std::max(*least, *most)) : unbounded(least.has_value());
}

void mt_srand(std::optional<int64_t> seed, int64_t mode) {
    if (mode == 1) deprecated("The MT_RAND_PHP variant of Mt19937 is deprecated");
    twister->seed(seed ? static_cast<uint32_t>(*seed) : secure_random<uint32_t>(), mode == 1);
}

int64_t mt_getrandmax() { return largest; }
double lcg_value() { return (secure_random<uint32_t>() + 0.5) / 0x1p32; }

Rc<String> random_bytes(int64_t length) {
    if (length < 1) throw_argument_error(1, "must be greater than 0");
    Rc<String> bytes = allocate_checked(length);
    fill_securely(bytes->mutable_data(), length);
    return bytes;
}

int64_t random_int(int64_t least, int64_t most) {
    if (least > most) throw_argument_error(1, "must be less than or equal to argument #2 ($max)");
    return least + uniform_up_to(static_cast<uint64_t>(most) - least, secure_random<uint64_t>);
}

constexpr BuiltinFunction functions[] = {
    function<mt_rand>("mt_rand(int $min = UNKNOWN, int $max = UNKNOWN): int"),
    function<rand>("rand(int $min = UNKNOWN, int $max = UNKNOWN): int"),
    function<mt_srand>("mt_srand(?int $seed = null, int $mode = MT_RAND_MT19937): void"),
    alias("srand", "mt_srand"),
    function<mt_getrandmax>("mt_getrandmax(): int"),
    alias("getrandmax", "mt_getrandmax"),
    function<lcg_value>("lcg_value(): float").deprecated("8.4", "use \\Random\\Randomizer::getFloat() instead"),
    function<random_bytes>("random_bytes(int $length): string"),
    function<random_int>("random_int(int $min, int $max): int"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class Random\\RandomError extends Error"),
    BuiltinClass("class Random\\RandomException extends Exception"),
};
constexpr BuiltinConstant constants[] = {
    constant("MT_RAND_MT19937", 0),
    constant("MT_RAND_PHP", 1).deprecated("8.3", "as it uses a biased non-standard variant of Mt19937"),
};
ZOU_BUILTINS("random", .functions = functions, .classes = classes, .constants = constants);

} // namespace

void fill_securely(void* bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = getrandom(static_cast<char*>(bytes) + done, size - done, 0);
        if (count < 0 && errno != EINTR)
            throw_new("Random\\RandomException", "Could not gather sufficient random data");
        if (count > 0) done += count;
    }
}

uint64_t seeded_random_up_to(uint64_t most) {
    if (most <= UINT32_MAX) return uniform_up_to(static_cast<uint32_t>(most), [] { return twister->next(); });
    return uniform_up_to(most, [] {
        const uint64_t low = twister->next();
        return low | uint64_t{twister->next()} << 32;
    });
}

} // namespace zou
