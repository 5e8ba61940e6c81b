// Rounding numbers, and printing them rounded.
#include "ext/standard/format.h"
#include "ext/standard/object_views.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <algorithm>
#include <cmath>

namespace zou {

namespace {

enum Mode { HalfUp = 1, HalfDown, HalfEven, HalfOdd, Ceiling, Floor, TowardsZero, AwayFromZero };

constexpr BuiltinConstant mode_cases[] = {
    constant("HalfAwayFromZero", nullptr), constant("HalfTowardsZero", nullptr),  constant("HalfEven", nullptr),
    constant("HalfOdd", nullptr),          constant("TowardsZero", nullptr),      constant("AwayFromZero", nullptr),
    constant("NegativeInfinity", nullptr), constant("PositiveInfinity", nullptr),
};
constexpr Mode mode_of_case[] = {HalfUp, HalfDown, HalfEven, HalfOdd, TowardsZero, AwayFromZero, Floor, Ceiling};

Mode mode_argument(Value mode) {
    if (mode.is_undef()) return HalfUp;
    if (mode.is_int()) {
        if (mode.as_int() < HalfUp || mode.as_int() > AwayFromZero) {
            throw_argument_error(3, "must be a valid rounding mode (RoundingMode::*)");
        }
        return static_cast<Mode>(mode.as_int());
    }
    size_t index = 0;
    while (enum_case_name(mode.as_object())->view() != mode_cases[index].name) ++index;
    return mode_of_case[index];
}

/// A number counts as a tie if it is the float nearest to the decimal tie, as 1.005 is.
double round_to(double number, int64_t wanted_places, Mode mode) {
    if (!std::isfinite(number) || number == 0) return number;
    const auto places = static_cast<int>(std::clamp<int64_t>(wanted_places, -400, 400));
    static constexpr double usual_scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    const double scale = std::abs(places) < 7 ? usual_scales[std::abs(places)] : std::pow(10.0, std::abs(places)),
                 magnitude = std::fabs(number);
    const auto unscaled = [&](double units) { return places > 0 ? units / scale : units * scale; };
    double units = std::floor(places > 0 ? magnitude * scale : magnitude / scale);
    if (unscaled(units + 1) == magnitude) ++units;
    if (units >= 1e16) return number;

    const double tie = unscaled(units + 0.5);
    const bool is_inexact = mode >= Ceiling && magnitude > unscaled(units), is_odd = static_cast<int64_t>(units) % 2;
    switch (mode) {
    case HalfUp: units += magnitude >= tie; break;
    case HalfDown: units += magnitude > tie; break;
    case HalfEven:
    case HalfOdd: units += magnitude > tie || (magnitude == tie && is_odd == (mode == HalfEven)); break;
    case Ceiling:
    case Floor: units += is_inexact && (number > 0) == (mode == Ceiling); break;
    case AwayFromZero: units += is_inexact; break;
    case TowardsZero: break;
    }
    // Past 1e22 the scale is itself inexact.
    if (std::abs(places) < 23) return std::copysign(unscaled(units), number);
    const double rounded = to_float(parse_numeric_prefix(fmt::format("{:.0f}e{}", units, -places)).number);
    return std::isfinite(rounded) ? std::copysign(rounded, number) : number;
}

double round(Value number, int64_t precision, Value mode) {
    const Mode how = mode_argument(mode);
    if (number.is_float()) return round_to(number.as_float(), precision, how);
    return precision >= 0 ? to_float(number) : round_to(to_float(number), precision, how);
}

double floor(Value number) { return std::floor(number.is_float() ? number.as_float() : to_float(number)); }
double ceil(Value number) { return std::ceil(number.is_float() ? number.as_float() : to_float(number)); }

/// The digits of an int's magnitude, rounded to `-decimals` zeros if that is negative.
std::string rounded_digits(int64_t number, int64_t decimals) {
    const uint64_t magnitude = number < 0 ? 0 - static_cast<uint64_t>(number) : number;
    if (decimals < -19) return "0";
    uint64_t unit = 1;
    for (; decimals < 0; ++decimals) unit *= 10;
    return std::to_string((magnitude / unit + (unit > 1 && magnitude % unit >= unit / 2)) * unit);
}

Rc<String> number_format(Value number, int64_t decimals, String* point, String* thousands) {
    if (number.is_float() && std::fabs(number.as_float()) >= 0x1p52 && float_fits_int(number.as_float())) {
        number = to_int(number);
    }
    const size_t shown = std::clamp<int64_t>(decimals, 0, INT32_MAX);
    std::string digits;
    if (number.is_int()) {
        digits = rounded_digits(number.as_int(), decimals);
    } else if (std::isfinite(number.as_float())) {
        digits = format_fixed(std::fabs(round_to(number.as_float(), decimals, HalfUp)),
                              static_cast<int>(std::min<size_t>(shown, 500)));
    } else {
        return std::isnan(number.as_float()) ? "nan"_s : "inf"_s;
    }
    StringBuilder out(digits.size() + 8);
    if (to_float(number) < 0 && digits.find_first_not_of("0.") != not_found) out += '-';
    const size_t whole = std::min(digits.find('.'), digits.size());
    for (size_t i = 0; i < whole; ++i) {
        if (i > 0 && (whole - i) % 3 == 0) out += thousands ? thousands->view() : ",";
        out += digits[i];
    }
    if (shown > 0) {
        const std::string_view fraction = std::string_view(digits).substr(std::min(whole + 1, digits.size()));
        ((out += point ? point->view() : ".") += fraction).append_repeated('0', shown - fraction.size());
    }
    return out.finish();
}

constexpr BuiltinFunction functions[] = {
    function<round>(
        "round(int|float $num, int $precision = 0, RoundingMode|int $mode = RoundingMode::HalfAwayFromZero): float")
        .pure(),
    function<floor>("floor(int|float $num): float").pure(),
    function<ceil>("ceil(int|float $num): float").pure(),
    function<number_format>("number_format(int|float $num, int $decimals = 0, ?string $decimal_separator = '.', "
                            "?string $thousands_separator = ','): string")
        .pure(),
};
constexpr BuiltinClass classes[] = {BuiltinClass("enum RoundingMode").with_cases(mode_cases)};
constexpr BuiltinConstant constants[] = {
    constant("PHP_ROUND_HALF_UP", HalfUp),
    constant("PHP_ROUND_HALF_DOWN", HalfDown),
    constant("PHP_ROUND_HALF_EVEN", HalfEven),
    constant("PHP_ROUND_HALF_ODD", HalfOdd),
};
ZOU_BUILTINS("standard", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou
