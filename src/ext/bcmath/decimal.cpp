#include "ext/bcmath/decimal.h"

#include "ext/standard/object_views.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <algorithm>
#include <climits>

namespace zou::bcmath {

namespace {

constexpr int64_t digits_in_word = 19;

uint64_t small_power_of_ten(int64_t exponent) {
    static constexpr auto powers = [] {
        std::array<uint64_t, digits_in_word + 1> all{1};
        for (size_t i = 1; i < all.size(); ++i) all[i] = 10 * all[i - 1];
        return all;
    }();
    return powers[exponent];
}

BigInt power_of_ten(int64_t exponent) {
    if (exponent < digits_in_word) return BigInt(static_cast<int64_t>(small_power_of_ten(exponent)));
    BigInt result(10);
    raise_to_power(result, result, exponent);
    return result;
}

/// Multiplies by 10 ** `places`, and cuts the result off if that is negative.
void shift(mpz_ptr result, mpz_srcptr number, int64_t places) {
    if (places > digits_in_word) {
        mpz_mul(result, number, power_of_ten(places));
    } else if (places >= 0) {
        mpz_mul_ui(result, number, small_power_of_ten(places));
    } else if (places >= -digits_in_word) {
        mpz_tdiv_q_ui(result, number, small_power_of_ten(-places));
    } else if (static_cast<size_t>(-places) > mpz_sizeinbase(number, 10)) {
        mpz_set_ui(result, 0);
    } else {
        mpz_tdiv_q(result, number, power_of_ten(-places));
    }
}

/// Applies a function of GMP to the numbers at their common scale.
Decimal at_common_scale(void (*compute)(mpz_ptr, mpz_srcptr, mpz_srcptr), const Decimal& a, const Decimal& b) {
    Decimal result;
    result.scale = std::max(a.scale, b.scale);
    if (a.scale != b.scale) shift(result.units, (a.scale < b.scale ? a : b).units, std::abs(a.scale - b.scale));
    compute(result.units, a.scale < b.scale ? result.units : a.units, b.scale < a.scale ? result.units : b.units);
    return result;
}

} // namespace

Decimal::Decimal(const DecimalText& text) : scale(static_cast<int64_t>(text.fraction.size())) {
    const size_t size = text.whole.size() + text.fraction.size();
    if (size <= digits_in_word) {
        uint64_t value = 0;
        for (const char digit : text.whole) value = value * 10 + (digit - '0');
        for (const char digit : text.fraction) value = value * 10 + (digit - '0');
        mpz_set_ui(units, value);
    } else {
        const Rc<String> digits = String::concat(text.whole, text.fraction);
        auto* values = reinterpret_cast<unsigned char*>(digits->mutable_data());
        for (size_t i = 0; i < size; ++i) values[i] -= '0';
        const auto most_limbs = static_cast<mp_size_t>(size / digits_in_word + 2);
        mpz_limbs_finish(units, mpn_set_str(mpz_limbs_write(units, most_limbs), values, size, 10));
    }
    if (text.is_negative) mpz_neg(units, units);
}

void Decimal::rescale(int64_t new_scale) {
    if (new_scale != scale) shift(units, units, new_scale - std::exchange(scale, new_scale));
}

void Decimal::trim(int64_t least_scale) {
    for (int64_t step = digits_in_word; step > 0; step /= 2) {
        while (scale - step >= least_scale && mpz_divisible_ui_p(units, small_power_of_ten(step)))
            rescale(scale - step);
    }
}

bool Decimal::make_integer() {
    trim(0);
    return scale == 0;
}

Rc<String> Decimal::to_text(int64_t shown_scale) const {
    Rc<String> text = digits_of(units);
    if (scale == 0 && shown_scale == 0) return text;
    std::string_view digits = text->view().substr(units.sign() < 0);
    const auto places = static_cast<size_t>(scale);
    if (digits.size() < places) {
        Rc<String> padded = allocate_checked(places);
        copy_bytes(std::fill_n(padded->mutable_data(), places - digits.size(), '0'), digits);
        text = std::move(padded);
        digits = text->view();
    }
    const size_t point = digits.size() - places;
    return format({digits.substr(0, point), digits.substr(point), units.sign() < 0}, shown_scale);
}

Decimal add(const Decimal& a, const Decimal& b) { return at_common_scale(mpz_add, a, b); }
Decimal subtract(const Decimal& a, const Decimal& b) { return at_common_scale(mpz_sub, a, b); }
int compare(const Decimal& a, const Decimal& b) { return subtract(a, b).units.sign(); }

Decimal multiply(const Decimal& a, const Decimal& b) {
    Decimal product;
    mpz_mul(product.units, a.units, b.units);
    product.scale = a.scale + b.scale;
    return product;
}

Decimal divide(const Decimal& a, const Decimal& b, int64_t scale) {
    if (!b.units.sign()) throw_new("DivisionByZeroError", "Division by zero");
    Decimal quotient;
    shift(quotient.units, a.units, scale + b.scale - a.scale);
    mpz_tdiv_q(quotient.units, quotient.units, b.units);
    quotient.scale = scale;
    return quotient;
}

Decimal remainder(const Decimal& a, const Decimal& b) {
    if (!b.units.sign()) throw_new("DivisionByZeroError", "Modulo by zero");
    return at_common_scale(mpz_tdiv_r, a, b);
}

Decimal power(const Decimal& base, int64_t exponent, int64_t scale) {
    if (exponent < 0 && !base.units.sign()) throw_new("DivisionByZeroError", "Negative power of zero");
    Decimal result;
    raise_to_power(result.units, base.units, std::abs(exponent));
    result.scale = base.scale * std::abs(exponent);
    return exponent < 0 ? divide(Decimal(1), result, scale) : result;
}

Decimal modular_power(const Decimal& base, Decimal exponent, Decimal modulus, uint32_t argument) {
    if (!exponent.make_integer()) throw_argument_error(argument, "cannot have a fractional part");
    if (exponent.units.sign() < 0) throw_argument_error(argument, "must be greater than or equal to 0");
    if (!modulus.make_integer()) throw_argument_error(argument + 1, "cannot have a fractional part");
    if (!modulus.units.sign()) throw_new("DivisionByZeroError", "Modulo by zero");
    Decimal result;
    mpz_abs(result.units, base.units);
    mpz_powm(result.units, result.units, exponent.units, modulus.units);
    if (base.units.sign() < 0 && mpz_tstbit(exponent.units, 0)) mpz_neg(result.units, result.units);
    return result;
}

Decimal square_root(const Decimal& number, int64_t scale) {
    Decimal root;
    shift(root.units, number.units, 2 * scale - number.scale);
    mpz_sqrt(root.units, root.units);
    root.scale = scale;
    return root;
}

Decimal round(Decimal number, int64_t places, Rounding mode) {
    if (places >= number.scale) {
        number.rescale(places);
        return number;
    }
    const int sign = number.units.sign();
    Decimal rounded = number;
    rounded.rescale(places);
    // How twice the part that was cut off compares with one in the last place.
    bool is_exact = sign == 0;
    int half = -1;
    if (static_cast<size_t>(number.scale - places) <= mpz_sizeinbase(number.units, 10)) {
        Decimal rest = subtract(number, rounded);
        is_exact = !rest.units.sign();
        mpz_mul_2exp(rest.units, rest.units, 1);
        half = mpz_cmpabs(rest.units, power_of_ten(number.scale - places));
    }
    const bool is_odd = mpz_tstbit(rounded.units, 0);
    bool grows = false;
    switch (mode) {
    case Rounding::HalfAwayFromZero: grows = half >= 0; break;
    case Rounding::HalfTowardsZero: grows = half > 0; break;
    case Rounding::HalfEven: grows = half > 0 || (half == 0 && is_odd); break;
    case Rounding::HalfOdd: grows = half > 0 || (half == 0 && !is_odd); break;
    case Rounding::TowardsZero: break;
    case Rounding::AwayFromZero: grows = !is_exact; break;
    case Rounding::NegativeInfinity: grows = !is_exact && sign < 0; break;
    case Rounding::PositiveInfinity: grows = !is_exact && sign > 0; break;
    }
    if (grows) (sign < 0 ? mpz_sub_ui : mpz_add_ui)(rounded.units, rounded.units, 1);
    if (places < 0 && !rounded.units.sign()) return {};
    rounded.rescale(std::max<int64_t>(places, 0));
    return rounded;
}

DecimalText text_argument(const String* text, uint32_t argument) {
    const std::optional<DecimalText> number = DecimalText::parse(text);
    if (!number) throw_argument_error(argument, "is not well-formed");
    return *number;
}

int64_t scale_argument(int64_t scale, uint32_t argument) {
    if (scale < 0 || scale > INT_MAX) throw_argument_error(argument, "must be between 0 and {}", INT_MAX);
    return scale;
}

Decimal round_by_arguments(Decimal number, int64_t places, Object* mode, uint32_t argument) {
    if (places > INT_MAX) throw_argument_error(argument, "must be between {} and {}", INT64_MIN, INT_MAX);
    uint8_t index = 0;
    while (mode && enum_case_name(mode)->view() != mode->klass->builtin->cases[index].name) ++index;
    return round(std::move(number), std::max(places, INT64_MIN / 2), static_cast<Rounding>(index));
}

} // namespace zou::bcmath
