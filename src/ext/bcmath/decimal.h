// Exact decimal arithmetic. A result that is given a scale is cut off there, towards zero.
#pragma once

#include "ext/bcmath/decimal_text.h"
#include "ext/gmp/integer.h"
#include "value/value.h"

namespace zou::bcmath {

/// `units` / 10 ** `scale`
struct Decimal {
    BigInt units;
    int64_t scale = 0;

    Decimal() = default;
    explicit Decimal(int64_t number) : units(number) {}
    explicit Decimal(const DecimalText& text);

    void rescale(int64_t new_scale);
    /// Drops trailing zeros, but keeps `least_scale` places.
    void trim(int64_t least_scale);
    /// Drops a fraction of zero. False if there is another.
    bool make_integer();
    Rc<String> to_text(int64_t shown_scale) const;
};

Decimal add(const Decimal& a, const Decimal& b);
Decimal subtract(const Decimal& a, const Decimal& b);
Decimal multiply(const Decimal& a, const Decimal& b);
int compare(const Decimal& a, const Decimal& b);
// These four throw on a division by zero.
Decimal divide(const Decimal& a, const Decimal& b, int64_t scale);
Decimal remainder(const Decimal& a, const Decimal& b);
/// Only the result for a negative exponent is cut off at `scale`.
Decimal power(const Decimal& base, int64_t exponent, int64_t scale);
/// The base is an integer. The others are checked as the arguments with number `argument` and the next.
Decimal modular_power(const Decimal& base, Decimal exponent, Decimal modulus, uint32_t argument);
Decimal square_root(const Decimal& number, int64_t scale);

/// The cases of RoundingMode.
enum class Rounding : uint8_t {
    HalfAwayFromZero,
    HalfTowardsZero,
    HalfEven,
    HalfOdd,
    TowardsZero,
    AwayFromZero,
    NegativeInfinity,
    PositiveInfinity,
};
Decimal round(Decimal number, int64_t places, Rounding mode);

// Reading arguments.
DecimalText text_argument(const String* text, uint32_t argument);
int64_t scale_argument(int64_t scale, uint32_t argument);
/// Takes the precision, which is the argument with that number, and the RoundingMode after it.
Decimal round_by_arguments(Decimal number, int64_t places, Object* mode, uint32_t argument);

} // namespace zou::bcmath
