// Decimal numbers as text. What takes one pass over the digits is done in that form, which spares two changes of base.
#pragma once

#include "value/string.h"

#include <optional>

namespace zou::bcmath {

/// It borrows its digits.
struct DecimalText {
    std::string_view whole; ///< Without leading zeros.
    std::string_view fraction;
    bool is_negative = false;

    /// Empty unless the text is an optional sign, digits, and optionally a point and more digits.
    static std::optional<DecimalText> parse(const String* text);
};

/// The number with exactly `scale` digits after the point. Zero has no sign.
Rc<String> format(DecimalText number, size_t scale);
Rc<String> add(const DecimalText& a, const DecimalText& b, size_t scale);
// These two give null unless `b` is not zero and has few digits.
Rc<String> multiply_by_short(const DecimalText& a, const DecimalText& b, size_t scale);
Rc<String> divide_by_short(const DecimalText& a, const DecimalText& b, size_t scale);
/// `<=>`, with no regard to digits past `scale`.
int compare(DecimalText a, DecimalText b, size_t scale);

} // namespace zou::bcmath
