// The global Mersenne Twister, and secure random numbers.
#include "ext/random/random.h"

#include "ext/random/engines.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <sys/random.h>

namespace zou {

namespace {

struct GlobalTwister : random::Twister {
    GlobalTwister() { seed(secure_random<uint32_t>(), false); }
};
constexpr RequestLocal<GlobalTwister> twister;
constexpr int64_t largest = INT32_MAX;

int64_t between(int64_t least, int64_t most) {
    if (twister->is_legacy) return twister->scaled_between(least, most);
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
    function<mt_rand>("mt_rand(int $min = UNKNOWN, int $max = UNKNOWN): int").repeatable(),
    function<rand>("rand(int $min = UNKNOWN, int $max = UNKNOWN): int").repeatable(),
    function<mt_srand>("mt_srand(?int $seed = null, int $mode = MT_RAND_MT19937): void"),
    alias("srand", "mt_srand"),
    function<mt_getrandmax>("mt_getrandmax(): int").repeatable(),
    alias("getrandmax", "mt_getrandmax"),
    function<lcg_value>("lcg_value(): float").deprecated("8.4", "use \\Random\\Randomizer::getFloat() instead"),
    function<random_bytes>("random_bytes(int $length): string"),
    function<random_int>("random_int(int $min, int $max): int"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class Random\\RandomError extends Error"),
    BuiltinClass("class Random\\BrokenRandomEngineError extends Random\\RandomError"),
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

void RandomAttempts::give_up() {
    throw_as("Random\\BrokenRandomEngineError", "Failed to generate an acceptable random number in {} attempts", most);
}

uint64_t seeded_random_up_to(uint64_t most) {
    if (most <= UINT32_MAX) return uniform_up_to(static_cast<uint32_t>(most), [] { return twister->next(); });
    return uniform_up_to(most, [] {
        const uint64_t low = twister->next();
        return low | uint64_t{twister->next()} << 32;
    });
}

} // namespace zou
