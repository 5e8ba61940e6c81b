// The bc* functions, whose numbers are strings.
#include "ext/bcmath/decimal.h"
#include "runtime/builtin.h"
#include "runtime/settings.h"

#include <climits>

namespace zou::bcmath {

namespace {

using Scale = std::optional<int64_t>;

int64_t scale_or_default(Scale scale, uint32_t argument) {
    if (scale) return scale_argument(*scale, argument);
    static constinit int64_t usual = 0;
    static constinit uint32_t generation = 0;
    if (std::exchange(generation, settings.generation) != settings.generation) usual = setting_number("bcmath.scale");
    return usual;
}

Decimal decimal_argument(const String* text, uint32_t argument) { return Decimal(text_argument(text, argument)); }

/// The arguments of most functions, read in the order of PHP's errors.
template <class Number> struct Operands {
    int64_t scale;
    Number a, b;

    Operands(const String* left, const String* right, Scale wanted)
        : scale(scale_or_default(wanted, 3)), a(text_argument(left, 1)), b(text_argument(right, 2)) {}
};

template <bool subtracts> Rc<String> bcadd(String* left, String* right, Scale wanted) {
    auto [scale, a, b] = Operands<DecimalText>(left, right, wanted);
    b.is_negative ^= subtracts;
    return add(a, b, scale);
}

int64_t bccomp(String* left, String* right, Scale wanted) {
    const auto [scale, a, b] = Operands<DecimalText>(left, right, wanted);
    return compare(a, b, scale);
}

Rc<String> bcmul(String* left, String* right, Scale wanted) {
    const auto [scale, a, b] = Operands<DecimalText>(left, right, wanted);
    Rc<String> product = left->size() < right->size() ? multiply_by_short(b, a, scale) : multiply_by_short(a, b, scale);
    return product ? product : multiply(Decimal(a), Decimal(b)).to_text(scale);
}

Rc<String> bcdiv(String* left, String* right, Scale wanted) {
    const auto [scale, a, b] = Operands<DecimalText>(left, right, wanted);
    Rc<String> quotient = divide_by_short(a, b, scale);
    return quotient ? quotient : divide(Decimal(a), Decimal(b), scale).to_text(scale);
}

Rc<String> bcmod(String* left, String* right, Scale wanted) {
    const auto [scale, a, b] = Operands<Decimal>(left, right, wanted);
    return remainder(a, b).to_text(scale);
}

ArrayRc bcdivmod(String* left, String* right, Scale wanted) {
    const auto [scale, a, b] = Operands<Decimal>(left, right, wanted);
    return ArrayRc::list_of({{divide(a, b, 0).to_text(0), remainder(a, b).to_text(scale)}});
}

Rc<String> bcpow(String* left, String* right, Scale wanted) {
    auto [scale, base, exponent] = Operands<Decimal>(left, right, wanted);
    if (!exponent.make_integer()) throw_argument_error(2, "cannot have a fractional part");
    if (mpz_sizeinbase(exponent.units, 2) > 63) throw_argument_error(2, "is too large");
    base.trim(0);
    const int64_t times = mpz_get_si(exponent.units);
    if (base.scale > 0 && std::abs(times) > INT64_MAX / 2 / base.scale)
        throw_argument_error(2, "exponent is too large, the number of digits overflowed");
    Decimal result = power(base, times, scale);
    if (result.scale > scale) result.rescale(scale);
    return result.to_text(scale);
}

Rc<String> bcpowmod(String* first, String* second, String* third, Scale wanted) {
    const int64_t scale = scale_or_default(wanted, 4);
    Decimal base = decimal_argument(first, 1), exponent = decimal_argument(second, 2),
            modulus = decimal_argument(third, 3);
    if (!base.make_integer()) throw_argument_error(1, "cannot have a fractional part");
    return modular_power(base, std::move(exponent), std::move(modulus), 2).to_text(scale);
}

Rc<String> bcsqrt(String* text, Scale wanted) {
    const int64_t scale = scale_or_default(wanted, 2);
    const Decimal number = decimal_argument(text, 1);
    if (number.units.sign() < 0) throw_argument_error(1, "must be greater than or equal to 0");
    return square_root(number, scale).to_text(scale);
}

int64_t bcscale(Scale scale) {
    const int64_t old = scale_or_default({}, 1);
    if (scale) change_setting("bcmath.scale", std::to_string(scale_argument(*scale, 1)));
    return old;
}

template <Rounding mode> Rc<String> to_integer(String* text) {
    return round(decimal_argument(text, 1), 0, mode).to_text(0);
}

Rc<String> bcround(String* text, int64_t places, Object* mode) {
    const Decimal rounded = round_by_arguments(decimal_argument(text, 1), places, mode, 2);
    return rounded.to_text(rounded.scale);
}

bool accepts_scale(std::string_view, std::string_view value) {
    std::string ignored;
    const int64_t scale = parse_quantity(value, ignored);
    return scale >= 0 && scale <= INT_MAX;
}

constexpr BuiltinFunction functions[] = {
    function<bcadd<false>>("bcadd(string $num1, string $num2, ?int $scale = null): string"),
    function<bcadd<true>>("bcsub(string $num1, string $num2, ?int $scale = null): string"),
    function<bcmul>("bcmul(string $num1, string $num2, ?int $scale = null): string"),
    function<bcdiv>("bcdiv(string $num1, string $num2, ?int $scale = null): string"),
    function<bcmod>("bcmod(string $num1, string $num2, ?int $scale = null): string"),
    function<bcdivmod>("bcdivmod(string $num1, string $num2, ?int $scale = null): array"),
    function<bcpowmod>("bcpowmod(string $num, string $exponent, string $modulus, ?int $scale = null): string"),
    function<bcpow>("bcpow(string $num, string $exponent, ?int $scale = null): string"),
    function<bcsqrt>("bcsqrt(string $num, ?int $scale = null): string"),
    function<bccomp>("bccomp(string $num1, string $num2, ?int $scale = null): int"),
    function<bcscale>("bcscale(?int $scale = null): int"),
    function<to_integer<Rounding::NegativeInfinity>>("bcfloor(string $num): string"),
    function<to_integer<Rounding::PositiveInfinity>>("bcceil(string $num): string"),
    function<bcround>(
        "bcround(string $num, int $precision = 0, RoundingMode $mode = RoundingMode::HalfAwayFromZero): string"),
};
ZOU_BUILTINS("bcmath", .functions = functions, .accepts_setting = accepts_scale);

} // namespace

} // namespace zou::bcmath
