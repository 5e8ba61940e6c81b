#include "ext/calendar/calendars.h"

#include "ext/date/calendar.h"

namespace zou::calendar {

namespace {

constexpr int64_t without_gap(int64_t year) { return year < 0 ? year + 1 : year; }

Date with_gap(int64_t year, int64_t month, int64_t day) {
    return year > INT32_MAX ? Date() : Date{year > 0 ? year : year - 1, month, day};
}

bool is_plausible(Date date) {
    return date.year != 0 && date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= 31;
}

/// Past this, the year of either solar calendar is too large.
constexpr int64_t last_solar_day = int64_t{1} << 40;

int64_t from_gregorian(Date date) {
    const int64_t day = is_plausible(date)
                            ? date::days_from_civil(without_gap(date.year), date.month, date.day) + day_of_unix_epoch
                            : 0;
    return day > 0 ? day : 0;
}

Date to_gregorian(int64_t day) {
    if (day <= 0 || day > last_solar_day) return {};
    const date::Civil civil = date::Civil::from_days(day - day_of_unix_epoch);
    return with_gap(civil.year, civil.month, civil.day);
}

// Julian years are counted from March of -4800, so that the leap day is the last of four years.
constexpr int64_t julian_origin = -32'082, days_in_four_years = 1461;

int64_t from_julian(Date date) {
    if (!is_plausible(date) || date.year < -4713) return 0;
    const int64_t months = (without_gap(date.year) + 4800) * 12 + date.month - 3;
    return julian_origin + months / 12 * days_in_four_years / 4 + (153 * (months % 12) + 2) / 5 + date.day - 1;
}

Date to_julian(int64_t day) {
    if (day <= 0 || day > last_solar_day) return {};
    const int64_t years = (4 * (day - julian_origin) + 3) / days_in_four_years;
    const int64_t in_year = day - julian_origin - years * days_in_four_years / 4, months = (5 * in_year + 2) / 153;
    return with_gap(years - 4800 + months / 10, (months + 2) % 12 + 1, in_year - (153 * months + 2) / 5 + 1);
}

// The Republic's calendar was in use for fourteen years, of twelve months of 30 days and a few days more.
constexpr int64_t french_origin = 2'375'474;

int64_t from_french(Date date) {
    const bool exists =
        date.year >= 1 && date.year <= 14 && date.month >= 1 && date.month <= 13 && date.day >= 1 && date.day <= 30;
    return exists ? french_origin + date.year * days_in_four_years / 4 + (date.month - 1) * 30 + date.day : 0;
}

Date to_french(int64_t day) {
    if (day < from_french({1, 1, 1}) || day > last_french_day) return {};
    const int64_t year = (4 * (day - french_origin) - 1) / days_in_four_years,
                  in_year = day - from_french({year, 1, 1});
    return {year, in_year / 30 + 1, in_year % 30 + 1};
}

constexpr int64_t first_jewish_day = 347'998, last_jewish_day = 324'542'846;

/// From the first day to the new moon of Tishri, or to the day after if that is a Sunday, a Wednesday or a Friday.
int64_t days_before(int64_t year) {
    constexpr int64_t parts_in_day = 25'920, parts_past_29_days = 13'753, parts_at_start = 12'084;
    const int64_t months = date::floor_divide(235 * year - 234, 19);
    const int64_t days = 29 * months + date::floor_divide(parts_at_start + parts_past_29_days * months, parts_in_day);
    return days + (date::floor_modulo(3 * (days + 1), 7) < 3);
}

/// It is put off where this year would be too long, or the one before too short.
int64_t new_year(int64_t year) {
    const int64_t days = days_before(year);
    return first_jewish_day + days + (days_before(year + 1) - days == 356 ? 2 : days - days_before(year - 1) == 382);
}

int64_t jewish_month_length(int64_t year, int64_t month) {
    const int64_t last_digit = (new_year(year + 1) - new_year(year)) % 10;
    if (month == 2 || month == 3) return 29 + (month == 2 ? last_digit == 5 : last_digit != 3);
    if (month == 6) return is_jewish_leap_year(year) ? 30 : 0;
    return 29 + (month < 6 ? month % 2 : 1 - month % 2);
}

int64_t from_jewish(Date date) {
    if (date.year < 1 || date.year >= INT32_MAX - 1 || date.month < 1 || date.month > 13 || date.day < 1 ||
        date.day > 30)
        return 0;
    int64_t day = new_year(date.year) + date.day - 1;
    for (int64_t month = 1; month < date.month; ++month) day += jewish_month_length(date.year, month);
    return day;
}

Date to_jewish(int64_t day) {
    if (day < first_jewish_day || day > last_jewish_day) return {};
    // A year has 35,975,351 / 98,496 days on average.
    Date date{(day - first_jewish_day) * 98'496 / 35'975'351 + 2, 1};
    while (new_year(date.year) > day) --date.year;
    date.day = day - new_year(date.year) + 1;
    while (date.day > jewish_month_length(date.year, date.month))
        date.day -= jewish_month_length(date.year, date.month++);
    return date;
}

} // namespace

const Calendar gregorian{from_gregorian, to_gregorian}, julian{from_julian, to_julian}, jewish{from_jewish, to_jewish},
    french{from_french, to_french};

} // namespace zou::calendar
