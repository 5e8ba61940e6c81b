// When the sun rises and sets, by the formulas of Paul Schlyter's "How to compute rise/set times". Angles are degrees.
#include "ext/date/moment.h"
#include "runtime/builtin.h"
#include "runtime/settings.h"

#include <cmath>
#include <numbers>

namespace zou::date {

namespace {

constexpr double degree = std::numbers::pi / 180;

double sine(double angle) { return std::sin(angle * degree); }
double cosine(double angle) { return std::cos(angle * degree); }
double angle_of(double y, double x) { return std::atan2(y, x) / degree; }
/// The same direction, from `least` up to a full turn more.
double turned(double angle, double least) { return angle - 360 * std::floor((angle - least) / 360); }

/// The sun's path on the local day of a timestamp. Times are hours since that date began in UTC.
class SunPath {
public:
    SunPath(int64_t timestamp, double latitude, double longitude)
        : midnight_(static_cast<double>(Moment{timestamp, 0, default_zone()}.civil().days()) * seconds_per_day),
          latitude_(latitude) {
        constexpr double days_to_2000 = 10956;
        const double day = midnight_ / seconds_per_day - days_to_2000 + 0.5 - longitude / 360;
        const double anomaly = turned(356.0470 + 0.9856002585 * day, 0), perihelion = 282.9404 + 4.70935e-5 * day,
                     eccentricity = 0.016709 - 1.151e-9 * day, tilt = 23.4393 - 3.563e-7 * day;
        const double eccentric = anomaly + eccentricity / degree * sine(anomaly) * (1 + eccentricity * cosine(anomaly));
        const double x = cosine(eccentric) - eccentricity,
                     y = std::sqrt(1 - eccentricity * eccentricity) * sine(eccentric);
        const double place = angle_of(y, x) + perihelion;
        radius = 0.2666 / std::hypot(x, y);
        declination_ = std::asin(sine(place) * sine(tilt)) / degree;
        const double ascension = angle_of(sine(place) * cosine(tilt), cosine(place));
        noon = 12 - turned(anomaly + perihelion + longitude - ascension, -180) / 15;
    }

    /// Above 1 if the sun stays below that altitude, and below -1 if it stays above.
    double cosine_of_half_arc(double altitude) const {
        return (sine(altitude) - sine(latitude_) * sine(declination_)) / (cosine(latitude_) * cosine(declination_));
    }

    std::optional<double> crossing(double altitude, bool is_rising) const {
        const double ratio = cosine_of_half_arc(altitude);
        if (!(std::abs(ratio) < 1)) return {};
        return noon + (is_rising ? -1 : 1) * std::acos(ratio) / degree / 15;
    }

    int64_t timestamp_at(double hours) const {
        return static_cast<int64_t>(std::fmin(std::fmax(midnight_ + hours * 3600, -9e18), 9e18));
    }

    double noon, radius;

private:
    double midnight_, latitude_, declination_;
};

ArrayRc date_sun_info(int64_t timestamp, double latitude, double longitude) {
    if (!std::isfinite(latitude) || !std::isfinite(longitude))
        throw_argument_error(std::isfinite(latitude) ? 3 : 2, "must be finite");
    const SunPath path(timestamp, latitude, longitude);
    ArrayRc times;
    const auto add = [&](String* start, String* end, double altitude) {
        for (String* name : {start, end}) {
            const std::optional<double> hours = path.crossing(altitude, name == start);
            times.set(name, hours ? Value(path.timestamp_at(*hours)) : Value(path.cosine_of_half_arc(altitude) < 0));
        }
    };
    add("sunrise"_s, "sunset"_s, -35.0 / 60 - path.radius);
    times.set("transit"_s, path.timestamp_at(path.noon));
    add("civil_twilight_begin"_s, "civil_twilight_end"_s, -6);
    add("nautical_twilight_begin"_s, "nautical_twilight_end"_s, -12);
    add("astronomical_twilight_begin"_s, "astronomical_twilight_end"_s, -18);
    return times;
}

enum Form { Timestamp, Text, Hours };
using Degrees = std::optional<double>;

double or_setting(Degrees given, std::string_view name) {
    return given ? *given : std::strtod(std::string(setting_text(name)).c_str(), nullptr);
}

template <bool is_rising>
Owned sun_time(int64_t timestamp, int64_t form, Degrees latitude, Degrees longitude, Degrees zenith,
               std::optional<double> offset) {
    if (form < Timestamp || form > Hours)
        throw_argument_error(2, "must be one of SUNFUNCS_RET_TIMESTAMP, SUNFUNCS_RET_STRING, or SUNFUNCS_RET_DOUBLE");
    const SunPath path(timestamp, or_setting(latitude, "date.default_latitude"),
                       or_setting(longitude, "date.default_longitude"));
    const double altitude = 90 - or_setting(zenith, is_rising ? "date.sunrise_zenith" : "date.sunset_zenith");
    const std::optional<double> in_utc = path.crossing(altitude - path.radius, is_rising);
    if (!in_utc) return false;
    if (form == Timestamp) return path.timestamp_at(*in_utc);
    double hours = *in_utc + offset.value_or(default_zone().at(0).offset / 3600.0);
    hours -= std::floor(hours / 24) * 24;
    if (!(hours >= 0 && hours <= 24)) return false;
    if (form == Hours) return hours;
    return String::make(
        fmt::format("{:02}:{:02}", static_cast<int>(hours), static_cast<int>(60 * (hours - std::floor(hours)))));
}

#define SUN_PARAMETERS                                                                                                 \
    "(int $timestamp, int $returnFormat = SUNFUNCS_RET_STRING, ?float $latitude = null, ?float $longitude = null, "    \
    "?float $zenith = null, ?float $utcOffset = null): string|int|float|false"

constexpr BuiltinFunction functions[] = {
    function<date_sun_info>("date_sun_info(int $timestamp, float $latitude, float $longitude): array"),
    function<sun_time<true>>("date_sunrise" SUN_PARAMETERS).deprecated("8.1", "use date_sun_info() instead"),
    function<sun_time<false>>("date_sunset" SUN_PARAMETERS).deprecated("8.1", "use date_sun_info() instead"),
};
constexpr const char* reason = "as date_sunrise() and date_sunset() were deprecated in 8.1";
constexpr BuiltinConstant constants[] = {
    constant("SUNFUNCS_RET_TIMESTAMP", Timestamp).deprecated("8.4", reason),
    constant("SUNFUNCS_RET_STRING", Text).deprecated("8.4", reason),
    constant("SUNFUNCS_RET_DOUBLE", Hours).deprecated("8.4", reason),
};
ZOU_BUILTINS("date", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::date
