#include "value/numbers.h"

#include "base/ascii.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

namespace zou {

namespace {

/// Enough for any float to be printed exactly.
constexpr int most_digits = 800;

const char* skip_spaces(const char* at, const char* end) {
    while (at != end && is_space(*at)) ++at;
    return at;
}

} // namespace

NumericPrefix parse_numeric_prefix(std::string_view text) {
    const char* const end = text.data() + text.size();
    const char* at = skip_spaces(text.data(), end);
    const bool is_negative = at != end && *at == '-';
    if (at != end && (*at == '-' || *at == '+')) ++at;
    const char* const digits = at;
    if (at == end || !(is_digit(*at) || (*at == '.' && at + 1 != end && is_digit(at[1])))) return {};

    NumericPrefix result;
    uint64_t magnitude = 0;
    bool fits = is_digit(*at);
    const auto has_eight_digits = [&] { return end - at >= 8 && fast_float::is_made_of_eight_digits_fast(at); };
    for (; has_eight_digits(); at += 8) {
        fits &= magnitude <= INT64_MAX / 100'000'000;
        magnitude = magnitude * 100'000'000 + fast_float::parse_eight_digits_unrolled(at);
    }
    for (; at != end && is_digit(*at); ++at) {
        fits &= magnitude <= INT64_MAX / 10;
        magnitude = magnitude * 10 + (*at - '0');
    }
    fits &= magnitude <= uint64_t{INT64_MAX} + is_negative;
    const char* const integer_end = at;
    if (!fits || (at != end && (*at == '.' || to_lower(*at) == 'e'))) {
        double number = 0;
        at = fast_float::from_chars(digits, end, number).ptr;
        result.number = is_negative ? -number : number;
        result.overflowed = at == integer_end && !fits;
    }
    if (fits && at == integer_end) result.number = static_cast<int64_t>(is_negative ? 0 - magnitude : magnitude);
    result.has_trailing_text = skip_spaces(at, end) != end;
    return result;
}

std::string format_float(double number, int precision) {
    if (std::isnan(number)) return "NAN";
    if (std::isinf(number)) return number > 0 ? "INF" : "-INF";
    const int significant = precision < 0 ? 17 : std::max(precision, 1);

    char buffer[most_digits + 16];
    constexpr auto form = std::chars_format::scientific;
    char* end = std::to_chars(buffer, std::end(buffer), std::fabs(number), form).ptr;
    // The shortest digits, if they are few, are also what rounding to at most 15 gives.
    const auto digits_end = [&] { return end[-4] == 'e' ? end - 4 : end - 5; };
    if (precision >= 0 && (significant > 15 || digits_end() - buffer > significant + 1 || !std::isnormal(number))) {
        const int decimals = std::min(significant, most_digits) - 1;
        end = std::to_chars(buffer, std::end(buffer), std::fabs(number), form, decimals).ptr;
    }
    char* last = digits_end();
    int exponent = 0;
    std::from_chars(last + (last[1] == '+' ? 2 : 1), end, exponent);
    char* first = buffer;
    if (last - first > 1) *++first = buffer[0]; // Overwrites the point.
    while (last - first > 1 && last[-1] == '0') --last;
    const std::string_view digits(first, last);

    std::string text = std::signbit(number) ? "-" : "";
    if (exponent < -4 || exponent >= significant) {
        ((text += digits[0]) += '.') += digits.size() > 1 ? digits.substr(1) : "0";
        (text += exponent < 0 ? "E-" : "E+") += std::to_string(std::abs(exponent));
    } else if (exponent < 0) {
        (text += "0.").append(-exponent - 1, '0') += digits;
    } else if (const size_t whole = exponent + 1; digits.size() <= whole) {
        (text += digits).append(whole - digits.size(), '0');
    } else {
        ((text += digits.substr(0, whole)) += '.') += digits.substr(whole);
    }
    return text;
}

int64_t float_to_int(double number) {
    if (float_fits_int(number)) return static_cast<int64_t>(number);
    if (!std::isfinite(number)) return 0;
    const auto wrapped = static_cast<uint64_t>(std::fmod(std::fabs(number), 0x1p64));
    return static_cast<int64_t>(number < 0 ? 0 - wrapped : wrapped);
}

int64_t float_to_int_saturating(double number) {
    if (float_fits_int(number) || !std::isfinite(number)) return float_to_int(number);
    return number > 0 ? INT64_MAX : INT64_MIN;
}

} // namespace zou
