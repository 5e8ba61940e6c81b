#include "ext/date/calendar.h"

#include <chrono>

namespace zou::date {

namespace {

// <chrono> knows only five-digit years, but the calendar repeats every 400.
constexpr int64_t years_per_era = 400, days_per_era = 146097;

/// Wraps on overflow, as PHP does.
int64_t multiply_add(int64_t a, int64_t b, int64_t c) { return static_cast<int64_t>(static_cast<uint64_t>(a) * b + c); }

} // namespace

int64_t days_from_civil(int64_t year, int64_t month, int64_t day) {
    year = multiply_add(floor_divide(month - 1, 12), 1, year);
    const std::chrono::sys_days first = std::chrono::year(static_cast<int>(floor_modulo(year, years_per_era))) /
                                        static_cast<int>(floor_modulo(month - 1, 12) + 1) / 1;
    return multiply_add(floor_divide(year, years_per_era), days_per_era,
                        multiply_add(day, 1, first.time_since_epoch().count() - 1));
}

int64_t days_from_iso_week(int64_t year, int64_t week, int64_t weekday) {
    const int64_t in_first_week = days_from_civil(year, 1, 4);
    return multiply_add(week - 1, 7, in_first_week - floor_modulo(weekday_of(in_first_week) - 1, 7) + weekday - 1);
}

Civil Civil::from_seconds(int64_t seconds) {
    return from_days(floor_divide(seconds, seconds_per_day),
                     (seconds % seconds_per_day + seconds_per_day) % seconds_per_day);
}

Civil Civil::from_days(int64_t days, int64_t second_of_day) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(floor_modulo(days, days_per_era)))};
    return {static_cast<int>(date.year()) + floor_divide(days, days_per_era) * years_per_era,
            static_cast<unsigned>(date.month()),
            static_cast<unsigned>(date.day()),
            second_of_day / 3600,
            second_of_day / 60 % 60,
            second_of_day % 60};
}

int64_t Civil::seconds() const {
    return multiply_add(multiply_add(multiply_add(days(), 24, hour), 60, minute), 60, second);
}

} // namespace zou::date
