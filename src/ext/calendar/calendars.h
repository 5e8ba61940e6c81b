// Four calendars, each converted to and from the Julian day number.
#pragma once

#include <cstdint>

namespace zou::calendar {

/// All zero for a day that a calendar does not have. The year before 1 is -1.
struct Date {
    int64_t year = 0, month = 0, day = 0;
};

struct Calendar {
    /// 0 for a date that the calendar does not have. A day past the end of its month counts on into the next.
    int64_t (*to_day)(Date);
    Date (*from_day)(int64_t);
};

extern const Calendar gregorian, julian, jewish, french;

/// Such a year has both the sixth month and the seventh, Adar I and Adar II. Others have only the seventh.
constexpr bool is_jewish_leap_year(int64_t year) { return (7 * year + 1) % 19 < 7; }

constexpr int64_t day_of_unix_epoch = 2'440'588;
constexpr int64_t last_french_day = 2'380'952;

} // namespace zou::calendar
