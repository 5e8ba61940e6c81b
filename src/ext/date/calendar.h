// The proleptic Gregorian calendar, over all the years that a timestamp reaches.
#pragma once

#include <cstdint>
#include <string_view>

namespace zou::date {

constexpr int64_t seconds_per_day = 86400, microseconds_per_second = 1'000'000;

constexpr std::string_view month_names[] = {"January", "February", "March",     "April",   "May",      "June",
                                            "July",    "August",   "September", "October", "November", "December"};
constexpr std::string_view weekday_names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                              "Thursday", "Friday", "Saturday"};

constexpr int64_t floor_divide(int64_t number, int64_t by) { return number / by - (number % by < 0); }
constexpr int64_t floor_modulo(int64_t number, int64_t by) { return number - floor_divide(number, by) * by; }

constexpr bool is_leap_year(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

/// Days since 1970-01-01. A month or day out of range carries over.
int64_t days_from_civil(int64_t year, int64_t month, int64_t day);
inline int64_t days_in_month(int64_t year, int64_t month) {
    return days_from_civil(year, month + 1, 1) - days_from_civil(year, month, 1);
}
inline bool is_valid_date(int64_t year, int64_t month, int64_t day) {
    return month >= 1 && month <= 12 && day >= 1 && day <= days_in_month(year, month);
}
/// Sunday is 0.
constexpr int64_t weekday_of(int64_t days) { return floor_modulo(days + 4, 7); }
/// Days since 1970-01-01 of an ISO 8601 week date; Monday is 1.
int64_t days_from_iso_week(int64_t year, int64_t week, int64_t weekday);

/// What a wall clock and a calendar show. Fields out of range carry over.
struct Civil {
    int64_t year, month, day, hour, minute, second;

    static Civil from_days(int64_t days, int64_t second_of_day = 0);
    static Civil from_seconds(int64_t seconds);
    int64_t days() const { return days_from_civil(year, month, day); }
    int64_t seconds() const;
    int64_t weekday() const { return weekday_of(days()); }
    /// From 0.
    int64_t day_of_year() const { return days() - days_from_civil(year, 1, 1); }
    /// The Thursday of this ISO week, whose year is the week's.
    Civil thursday() const { return from_days(days() - floor_modulo(weekday() - 1, 7) + 3); }
};

} // namespace zou::date
