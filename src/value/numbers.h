// Reading and printing numbers as PHP does.
#pragma once

#include "value/value.h"

#include <string>
#include <string_view>

namespace zou {

struct NumericPrefix {
    Value number = Value::undef();  ///< An int or a float, or undef if the text does not start with a number.
    bool has_trailing_text = false; ///< More than white space follows, as in "12 apples".
    bool overflowed = false;        ///< The text spells an integer too large for an int.

    bool is_numeric() const { return !number.is_undef() && !has_trailing_text; }
};

NumericPrefix parse_numeric_prefix(std::string_view text);

/// A float with `precision` significant digits as `echo` prints it; -1 gives the shortest that reads back the same.
std::string format_float(double number, int precision);

constexpr bool float_fits_int(double number) { return number >= -0x1p63 && number < 0x1p63; }
/// The value of `(int) $number`, without its diagnostics: out of range it wraps, and NAN and INF give 0.
int64_t float_to_int(double number);
/// How a numeric string becomes an int: out of range it stops at the limit.
int64_t float_to_int_saturating(double number);

} // namespace zou
