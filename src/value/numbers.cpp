#include "value/numbers.h"

#include "base/ascii.h"
#include "value/short_text.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <span>

namespace zou {

namespace {

/// Enough for any float to be printed exactly.
constexpr int most_digits = 800;

const char* skip_spaces(const char* at, const char* end) {
    while (at != end && is_space(*at)) ++at;
    return at;
}

constexpr size_t most_exact_digits = 18; ///< So many always fit an int.
constexpr uint64_t eight_zeros = 0x3030'3030'3030'3030;

/// The number that a short text of nothing but digits spells.
ZOU_INLINE std::optional<uint64_t> parse_digits(std::string_view text) {
    // The odd digits come first, and are padded with zeros to eight.
    const size_t odd = (text.size() - 1) % 8 + 1;
    uint64_t word = text.size() >= 8 ? fast_float::read_u64(text.data()) : ShortText::of(text).words[0];
    word = word << 8 * (8 - odd) | eight_zeros >> 8 >> 8 * (odd - 1);
    uint64_t number = 0;
    for (size_t at = odd;; at += 8) {
        if (!fast_float::is_made_of_eight_digits_fast(word)) return {};
        number = number * 100'000'000 + fast_float::parse_eight_digits_unrolled(word);
        if (at == text.size()) return number;
        word = fast_float::read_u64(text.data() + at);
    }
}

const char* skip_digits(const char* at, const char* end) {
    while (end - at >= 8 && fast_float::is_made_of_eight_digits_fast(at)) at += 8;
    while (at != end && is_digit(*at)) ++at;
    return at;
}

/// The float nearest to an integer with more digits than an int has, and no leading zero. Its first digits nearly
/// always decide, and the library would read all of them one by one.
double nearest_float(std::string_view digits) {
    using Format = fast_float::binary_format<double>;
    const uint64_t first = *parse_digits(digits.substr(0, most_exact_digits + 1));
    const auto exponent = static_cast<int64_t>(digits.size() - most_exact_digits - 1);
    const fast_float::adjusted_mantissa low = fast_float::compute_float<Format>(exponent, first);
    double number = 0;
    if (low.power2 >= 0 && low == fast_float::compute_float<Format>(exponent, first + 1)) {
        fast_float::to_float(false, low, number);
    } else {
        fast_float::from_chars(digits.begin(), digits.end(), number);
    }
    return number;
}

[[gnu::noinline]] NumericPrefix parse_any_prefix(std::string_view text) {
    const char* const end = text.data() + text.size();
    const char* at = skip_spaces(text.data(), end);
    const bool is_negative = at != end && *at == '-';
    if (at != end && (*at == '-' || *at == '+')) ++at;
    const char* const digits = at;
    if (at == end || !(is_digit(*at) || (*at == '.' && at + 1 != end && is_digit(at[1])))) return {};

    NumericPrefix result;
    while (at != end && *at == '0') ++at;
    const std::string_view whole(at, skip_digits(at, end));
    at = whole.end();
    if (at != end && (*at == '.' || to_lower(*at) == 'e')) {
        double number = 0;
        at = fast_float::from_chars(digits, end, number).ptr;
        result.number = is_negative ? -number : number;
    }
    if (at == whole.end()) {
        const uint64_t magnitude = whole.empty()                          ? 0
                                   : whole.size() > most_exact_digits + 1 ? UINT64_MAX
                                                                          : *parse_digits(whole);
        result.overflowed = magnitude > uint64_t{INT64_MAX} + is_negative;
        result.number = result.overflowed ? Value(nearest_float(whole) * (is_negative ? -1 : 1))
                                          : Value(is_negative ? 0 - magnitude : magnitude);
    }
    result.has_trailing_text = skip_spaces(at, end) != end;
    return result;
}

/// The significant digits of a float, and the power of ten of the first.
struct Decimal {
    char* first;
    char* last;
    int exponent;

    static Decimal of_scientific(char* start, char* end) {
        Decimal decimal{start, end[-4] == 'e' ? end - 4 : end - 5, 0};
        std::from_chars(decimal.last + (decimal.last[1] == '+' ? 2 : 1), end, decimal.exponent);
        if (decimal.size() > 1) *++decimal.first = *start; // Overwrites the point.
        return decimal;
    }

    /// The fewest digits that read back as `magnitude`.
    static Decimal shortest(double magnitude, std::span<char> buffer) {
        char *const start = buffer.data(), *const end = start + buffer.size();
        // Prices and their like need no search: no two decimals of up to 15 digits are the same float.
        if (const double scaled = std::nearbyint(magnitude * 1e4); scaled < 1e15 && scaled / 1e4 == magnitude) {
            char* const last = std::to_chars(start, end, static_cast<uint64_t>(scaled)).ptr;
            return Decimal{start, last, scaled == 0 ? 0 : static_cast<int>(last - start) - 5}.trimmed();
        }
        return of_scientific(start, std::to_chars(start, end, magnitude, std::chars_format::scientific).ptr);
    }

    static Decimal rounded(double magnitude, int significant, std::span<char> buffer) {
        // Up to 15 digits, rounding the shortest ones gives the same as rounding the float, but for a seeming tie.
        if (significant <= 15 && (std::isnormal(magnitude) || magnitude == 0)) {
            Decimal decimal = shortest(magnitude, buffer);
            if (decimal.size() <= significant) return decimal;
            const bool is_tie = decimal.size() == significant + 1 && decimal.last[-1] == '5';
            decimal.last = decimal.first + significant;
            if (*decimal.last < '5') return decimal.trimmed();
            while (decimal.size() > 0 && decimal.last[-1] == '9') --decimal.last;
            if (!is_tie && decimal.size() > 0) return ++decimal.last[-1], decimal;
        }
        char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), magnitude,
                                        std::chars_format::scientific, std::min(significant, most_digits) - 1)
                              .ptr;
        return of_scientific(buffer.data(), end).trimmed();
    }

    ptrdiff_t size() const { return last - first; }
    Decimal trimmed() {
        while (size() > 1 && last[-1] == '0') --last;
        return *this;
    }
};

} // namespace

NumericPrefix parse_numeric_prefix(std::string_view text) {
    if (text.empty() || text[0] > '9') return {};
    if (text.size() <= most_exact_digits) {
        if (const std::optional<uint64_t> number = parse_digits(text)) return {*number};
    }
    return parse_any_prefix(text);
}

std::string format_float(double number, int precision) {
    if (std::isnan(number)) return "NAN";
    if (std::isinf(number)) return number > 0 ? "INF" : "-INF";
    const int significant = precision < 0 ? 17 : std::max(precision, 1);
    char buffer[most_digits + 16], text[most_digits + 16];
    const auto [first, last, exponent] = precision < 0 ? Decimal::shortest(std::fabs(number), buffer)
                                                       : Decimal::rounded(std::fabs(number), significant, buffer);
    const std::string_view digits(first, last);

    char* end = text;
    const auto put = [&end](std::string_view part) { end = copy_bytes(end, part); };
    if (std::signbit(number)) put("-");
    if (exponent < -4 || exponent >= significant) {
        put(digits.substr(0, 1)), put("."), put(digits.size() > 1 ? digits.substr(1) : "0");
        put(exponent < 0 ? "E-" : "E+");
        end = std::to_chars(end, std::end(text), std::abs(exponent)).ptr;
    } else if (exponent < 0) {
        put(std::string_view("0.000", 1 - exponent)), put(digits);
    } else if (const size_t whole = exponent + 1; digits.size() <= whole) {
        put(digits);
        end = std::fill_n(end, whole - digits.size(), '0');
    } else {
        put(digits.substr(0, whole)), put("."), put(digits.substr(whole));
    }
    return {text, end};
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
