// The gmp_* functions.
#include "ext/gmp/gmp_class.h"
#include "ext/random/random.h"
#include "ext/standard/records.h"
#include "ext/standard/text.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace zou::gmp {

namespace {

enum Rounding { TowardsZero, Up, Down };
enum Layout { MostFirst = 1, LeastFirst = 2, LittleEndian = 4, BigEndian = 8, NativeEndian = 16 };

template <auto compute> Rc<Object> unary(Value number) { return make(compute, Operand(number, 1)); }

template <auto compute> Rc<Object> binary(Value left, Value right) {
    const Operand a(left, 1), b(right, 2);
    return make(compute, a, b);
}

template <auto test> bool property(Value number) { return test(Operand(number, 1)) != 0; }

template <auto measure> int64_t relation(Value left, Value right) {
    const Operand a(left, 1), b(right, 2);
    return static_cast<int64_t>(measure(a, b));
}

/// A list of two new objects, which `compute(first, second, arguments...)` sets.
template <class Compute, class... A> ArrayRc make_two(Compute compute, const A&... arguments) {
    Rc<Object> second;
    const Rc<Object> first = make([&](mpz_ptr a) { second = make([&](mpz_ptr b) { compute(a, b, arguments...); }); });
    return ArrayRc::list_of({{first, second}});
}

Rc<Object> gmp_init(Value number, int64_t base) {
    Rc<Object> object = instantiate(builtin_class<"GMP">());
    initialize(object, number, base);
    return object;
}

int64_t gmp_intval(Value number) { return mpz_get_si(Operand(number, 1)); }
int64_t gmp_sign(Value number) { return Operand(number, 1).sign(); }
int64_t gmp_popcount(Value number) { return static_cast<int64_t>(mpz_popcount(Operand(number, 1))); }

Rc<String> gmp_strval(Value value, int64_t base) {
    const Operand number(value, 1);
    if ((base < 2 && base > -2) || base > 62 || base < -36)
        throw_argument_error(2, "must be between 2 and 62, or -2 and -36");
    return digits_of(number, static_cast<int>(base));
}

/// The arguments of `mpz_import` and `mpz_export`.
struct Words {
    size_t size;
    int order, endianness;

    Words(int64_t bytes, int64_t flags)
        : size(bytes), order(flags & LeastFirst ? -1 : 1),
          endianness(flags & LittleEndian ? -1 : !!(flags & BigEndian)) {
        if (bytes < 1) throw_argument_error(2, "must be greater than or equal to 1");
        if (flags & MostFirst && flags & LeastFirst) throw_argument_error(3, "cannot use multiple word order options");
        if (std::popcount<uint64_t>(flags & (LittleEndian | BigEndian | NativeEndian)) > 1)
            throw_argument_error(3, "cannot use multiple endian options");
    }
};

Rc<Object> gmp_import(std::string_view data, int64_t word_size, int64_t flags) {
    const Words words(word_size, flags);
    if (data.size() % words.size) throw_argument_error(1, "must be a multiple of argument #2 ($word_size)");
    return make(mpz_import, data.size() / words.size, words.order, words.size, words.endianness, 0, data.data());
}

Rc<String> gmp_export(Value value, int64_t word_size, int64_t flags) {
    const Operand number(value, 1);
    const Words words(word_size, flags);
    if (!number.sign()) return String::empty();
    if (words.size > SIZE_MAX / 8) throw_argument_error(2, "is too large for argument #1 ($num)");
    Rc<String> bytes = allocate_checked((mpz_sizeinbase(number, 256) - 1) / words.size + 1, words.size);
    mpz_export(bytes->mutable_data(), nullptr, words.order, words.size, words.endianness, 0, number);
    return bytes;
}

void check_divisor(const Operand& divisor, const char* operation = "Division") {
    if (!divisor.sign()) throw_argument_as("DivisionByZeroError", 2, "{} by zero", operation);
}

template <auto towards_zero, auto up, auto down> auto divide(Value left, Value right, int64_t rounding) {
    const Operand a(left, 1), b(right, 2);
    check_divisor(b);
    if (rounding < TowardsZero || rounding > Down)
        throw_argument_error(3, "must be one of GMP_ROUND_ZERO, GMP_ROUND_PLUSINF, or GMP_ROUND_MINUSINF");
    const auto compute = rounding == TowardsZero ? towards_zero : rounding == Up ? up : down;
    if constexpr (std::is_same_v<decltype(up), decltype(&mpz_cdiv_qr)>) {
        return make_two(compute, a, b);
    } else {
        return make(compute, a, b);
    }
}

Rc<Object> gmp_mod(Value left, Value right) {
    const Operand a(left, 1), b(right, 2);
    check_divisor(b, "Modulo");
    return make(mpz_mod, a, b);
}

Rc<Object> gmp_divexact(Value left, Value right) {
    const Operand a(left, 1), b(right, 2);
    check_divisor(b);
    return make(mpz_divexact, a, b);
}

void check_not_negative(int64_t number, uint32_t argument) {
    if (number < 0) throw_argument_error(argument, "must be greater than or equal to 0");
}

Rc<Object> gmp_fact(Value value) {
    const Operand number(value, 1);
    check_not_negative(number.sign(), 1);
    reserve_bits(std::lgamma(mpz_get_d(number) + 1) / M_LN2);
    return make(mpz_fac_ui, mpz_get_ui(number));
}

Rc<Object> gmp_binomial(Value value, int64_t k) {
    const Operand n(value, 1);
    check_not_negative(k, 2);
    const auto chosen = static_cast<double>(k);
    const double from = n.sign() < 0 ? chosen - mpz_get_d(n) - 1 : mpz_get_d(n),
                 fewer = std::min(chosen, from - chosen);
    const double bits_each = std::isinf(from) ? static_cast<double>(mpz_sizeinbase(n, 2)) : std::log2(from / fewer) + 2;
    if (fewer > 0) reserve_bits(fewer * bits_each);
    return make(mpz_bin_ui, n, k);
}

Rc<Object> gmp_sqrt(Value value) {
    const Operand number(value, 1);
    check_not_negative(number.sign(), 1);
    return make(mpz_sqrt, number);
}

ArrayRc gmp_sqrtrem(Value value) {
    const Operand number(value, 1);
    check_not_negative(number.sign(), 1);
    return make_two(mpz_sqrtrem, number);
}

void check_root(const Operand& number, int64_t degree, const char* lower_bound) {
    if (degree <= 0) throw_argument_error(2, "must be greater than {}", lower_bound);
    if (degree % 2 == 0 && number.sign() < 0) throw_argument_error(2, "must be odd if argument #1 ($a) is negative");
}

Rc<Object> gmp_root(Value value, int64_t degree) {
    const Operand number(value, 1);
    check_root(number, degree, "0");
    return make(mpz_root, number, degree);
}

ArrayRc gmp_rootrem(Value value, int64_t degree) {
    const Operand number(value, 1);
    check_root(number, degree, "or equal to 1");
    return make_two(mpz_rootrem, number, degree);
}

Rc<Object> gmp_pow(Value value, int64_t exponent) {
    const Operand base(value, 1);
    check_not_negative(exponent, 2);
    return make(raise_to_power, base, exponent);
}

Rc<Object> gmp_powm(Value first, Value second, Value third) {
    const Operand base(first, 1), exponent(second, 2), modulus(third, 3);
    check_not_negative(exponent.sign(), 2);
    if (!modulus.sign()) throw_new("DivisionByZeroError", "Modulo by zero");
    return make(mpz_powm, base, exponent, modulus);
}

int64_t gmp_prob_prime(Value number, int64_t repetitions) {
    return mpz_probab_prime_p(Operand(number, 1), static_cast<int>(repetitions));
}

ArrayRc gmp_gcdext(Value left, Value right) {
    const Operand a(left, 1), b(right, 2);
    ArrayRc factors;
    const Rc<Object> divisor =
        make([&](mpz_ptr g) { factors = make_two([&](mpz_ptr s, mpz_ptr t) { mpz_gcdext(g, s, t, a, b); }); });
    return record_of({{"g", divisor}, {"s", factors->get(0)}, {"t", factors->get(1)}});
}

Rc<Object> gmp_invert(Value left, Value right) {
    const Operand number(left, 1), modulus(right, 2);
    if (!modulus.sign()) throw_new("DivisionByZeroError", "Division by zero");
    bool exists = false;
    const Rc<Object> inverse = make([&](mpz_ptr result) { exists = mpz_invert(result, number, modulus); });
    return exists ? inverse : nullptr;
}

struct RandomState {
    gmp_randstate_t state;

    RandomState() {
        use_heap_for_gmp();
        gmp_randinit_mt(state);
        uint64_t seed = 0;
        fill_securely(&seed, sizeof seed);
        gmp_randseed_ui(state, seed);
    }
    RandomState(const RandomState&) = delete;
    RandomState& operator=(const RandomState&) = delete;
    ~RandomState() { gmp_randclear(state); }
};
constexpr RequestLocal<RandomState> randomness;

void gmp_random_seed(Value seed) { gmp_randseed(randomness->state, Operand(seed, 1)); }

Rc<Object> gmp_random_bits(int64_t bits) {
    if (bits < 1 || bits > INT_MAX) throw_argument_error(1, "must be between 1 and {}", INT_MAX);
    reserve_bits(static_cast<double>(bits));
    return make(mpz_urandomb, &*randomness->state, bits);
}

Rc<Object> gmp_random_range(Value first, Value last) {
    const Operand min(first, 1), max(last, 2);
    if (mpz_cmp(max, min) <= 0) throw_argument_error(1, "must be less than argument #2 ($maximum)");
    return make([&](mpz_ptr result) {
        BigInt count;
        mpz_sub(count, max, min);
        mpz_add_ui(count, count, 1);
        mpz_urandomm(result, randomness->state, count);
        mpz_add(result, result, min);
    });
}

mp_bitcnt_t bit_index(int64_t index) {
    if (index < 0 || index / GMP_NUMB_BITS >= INT_MAX)
        throw_argument_error(2, "must be between 0 and {} * {}", INT_MAX, GMP_NUMB_BITS);
    return index;
}

void gmp_setbit(Object* object, int64_t index, bool value) {
    BigInt& number = object->native<BigInt>();
    if (mpz_tstbit(number, bit_index(index)) == value) return;
    if (static_cast<size_t>(index) > mpz_sizeinbase(number, 2)) reserve_bits(static_cast<double>(index));
    mpz_combit(number, index);
    update_truth(object);
}

void gmp_clrbit(Object* object, int64_t index) { gmp_setbit(object, index, false); }

template <auto look, class Result = int64_t> Result at_bit(Value value, int64_t index) {
    const Operand number(value, 1);
    return static_cast<Result>(look(number, bit_index(index)));
}

#define NUMBER "#[Unchecked] GMP|string|int "
#define NUM NUMBER "$num"
constexpr BuiltinFunction functions[] = {
    function<gmp_init>("gmp_init(string|int $num, int $base = 0): GMP"),
    function<gmp_import>(
        "gmp_import(string $data, int $word_size = 1, int $flags = GMP_MSW_FIRST | GMP_NATIVE_ENDIAN): GMP"),
    function<gmp_export>("gmp_export(" NUM
                         ", int $word_size = 1, int $flags = GMP_MSW_FIRST | GMP_NATIVE_ENDIAN): string"),
    function<gmp_intval>("gmp_intval(" NUM "): int"),
    function<gmp_strval>("gmp_strval(" NUM ", int $base = 10): string"),
    function<binary<mpz_add>>("gmp_add(" NUM "1, " NUM "2): GMP"),
    function<binary<mpz_sub>>("gmp_sub(" NUM "1, " NUM "2): GMP"),
    function<binary<mpz_mul>>("gmp_mul(" NUM "1, " NUM "2): GMP"),
    function<divide<mpz_tdiv_qr, mpz_cdiv_qr, mpz_fdiv_qr>>("gmp_div_qr(" NUM "1, " NUM
                                                            "2, int $rounding_mode = GMP_ROUND_ZERO): array"),
    function<divide<mpz_tdiv_q, mpz_cdiv_q, mpz_fdiv_q>>("gmp_div_q(" NUM "1, " NUM
                                                         "2, int $rounding_mode = GMP_ROUND_ZERO): GMP"),
    function<divide<mpz_tdiv_r, mpz_cdiv_r, mpz_fdiv_r>>("gmp_div_r(" NUM "1, " NUM
                                                         "2, int $rounding_mode = GMP_ROUND_ZERO): GMP"),
    alias("gmp_div", "gmp_div_q"),
    function<gmp_mod>("gmp_mod(" NUM "1, " NUM "2): GMP"),
    function<gmp_divexact>("gmp_divexact(" NUM "1, " NUM "2): GMP"),
    function<unary<mpz_neg>>("gmp_neg(" NUM "): GMP"),
    function<unary<mpz_abs>>("gmp_abs(" NUM "): GMP"),
    function<gmp_fact>("gmp_fact(" NUM "): GMP"),
    function<gmp_sqrt>("gmp_sqrt(" NUM "): GMP"),
    function<gmp_sqrtrem>("gmp_sqrtrem(" NUM "): array"),
    function<gmp_root>("gmp_root(" NUM ", int $nth): GMP"),
    function<gmp_rootrem>("gmp_rootrem(" NUM ", int $nth): array"),
    function<gmp_pow>("gmp_pow(" NUM ", int $exponent): GMP"),
    function<gmp_powm>("gmp_powm(" NUM ", " NUMBER "$exponent, " NUMBER "$modulus): GMP"),
    function<property<mpz_perfect_square_p>>("gmp_perfect_square(" NUM "): bool"),
    function<property<mpz_perfect_power_p>>("gmp_perfect_power(" NUM "): bool"),
    function<gmp_prob_prime>("gmp_prob_prime(" NUM ", int $repetitions = 10): int"),
    function<binary<mpz_gcd>>("gmp_gcd(" NUM "1, " NUM "2): GMP"),
    function<gmp_gcdext>("gmp_gcdext(" NUM "1, " NUM "2): array"),
    function<binary<mpz_lcm>>("gmp_lcm(" NUM "1, " NUM "2): GMP"),
    function<gmp_invert>("gmp_invert(" NUM "1, " NUM "2): GMP|false"),
    function<relation<mpz_jacobi>>("gmp_jacobi(" NUM "1, " NUM "2): int"),
    function<relation<mpz_legendre>>("gmp_legendre(" NUM "1, " NUM "2): int"),
    function<relation<mpz_kronecker>>("gmp_kronecker(" NUM "1, " NUM "2): int"),
    function<relation<mpz_cmp>>("gmp_cmp(" NUM "1, " NUM "2): int"),
    function<gmp_sign>("gmp_sign(" NUM "): int"),
    function<gmp_random_seed>("gmp_random_seed(" NUMBER "$seed): void"),
    function<gmp_random_bits>("gmp_random_bits(int $bits): GMP"),
    function<gmp_random_range>("gmp_random_range(" NUMBER "$min, " NUMBER "$max): GMP"),
    function<binary<mpz_and>>("gmp_and(" NUM "1, " NUM "2): GMP"),
    function<binary<mpz_ior>>("gmp_or(" NUM "1, " NUM "2): GMP"),
    function<unary<mpz_com>>("gmp_com(" NUM "): GMP"),
    function<binary<mpz_xor>>("gmp_xor(" NUM "1, " NUM "2): GMP"),
    function<gmp_setbit>("gmp_setbit(GMP $num, int $index, bool $value = true): void"),
    function<gmp_clrbit>("gmp_clrbit(GMP $num, int $index): void"),
    function<at_bit<mpz_tstbit, bool>>("gmp_testbit(" NUM ", int $index): bool"),
    function<at_bit<mpz_scan0>>("gmp_scan0(" NUM "1, int $start): int"),
    function<at_bit<mpz_scan1>>("gmp_scan1(" NUM "1, int $start): int"),
    function<gmp_popcount>("gmp_popcount(" NUM "): int"),
    function<relation<mpz_hamdist>>("gmp_hamdist(" NUM "1, " NUM "2): int"),
    function<unary<mpz_nextprime>>("gmp_nextprime(" NUM "): GMP"),
    function<gmp_binomial>("gmp_binomial(" NUMBER "$n, int $k): GMP"),
};
#undef NUM
#undef NUMBER
constexpr BuiltinConstant constants[] = {
    constant("GMP_ROUND_ZERO", TowardsZero),
    constant("GMP_ROUND_PLUSINF", Up),
    constant("GMP_ROUND_MINUSINF", Down),
    computed_constant("GMP_VERSION", []() -> Owned { return intern(gmp_version); }),
    constant("GMP_MSW_FIRST", MostFirst),
    constant("GMP_LSW_FIRST", LeastFirst),
    constant("GMP_LITTLE_ENDIAN", LittleEndian),
    constant("GMP_BIG_ENDIAN", BigEndian),
    constant("GMP_NATIVE_ENDIAN", NativeEndian),
};
ZOU_BUILTINS("gmp", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::gmp
