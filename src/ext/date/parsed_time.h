// What a text says of a time, and applying that to a moment.
#pragma once

#include "ext/date/moment.h"

#include <vector>

namespace zou::date {

struct ParsedTime {
    struct Problem {
        size_t position;
        const char* message;
    };
    enum class DayOfMonth { Same, First, Last };
    /// Moves to a weekday: in this week from Monday on, or else the nearest that is at least `least_days` ahead.
    struct Weekday {
        int64_t number;
        int least_days = 0;
        bool is_in_this_week = false;
        bool is_backwards = false;
    };
    /// "Second Monday of": `count` is -1 for the last.
    struct WeekdayOfMonth {
        int64_t number, count;
    };
    using Field = std::optional<int64_t>;

    Field year, month, day, hour, minute, second, microsecond;
    std::optional<TimeZone> zone;
    Span relative;
    std::optional<Weekday> weekday;
    std::optional<WeekdayOfMonth> weekday_of_month;
    Field working_days;
    DayOfMonth day_of_month = DayOfMonth::Same;
    bool is_timestamp = false;
    std::vector<Problem> warnings, errors;

    void set_clock(int64_t to_hour) {
        hour = to_hour;
        minute = second = microsecond = 0;
    }
    bool has_date() const { return year || month || day; }
    /// Warns at `position` of a time that the clock lacks, or a date that the calendar does.
    void check_date(size_t position);
    /// Takes from `base` the fields that the text lacks, and its zone.
    Moment applied_to(Moment base) const;
    /// The moment that the text means, where `now` gives what it lacks.
    Moment resolved(Moment now) const;
};

/// As `strtotime` reads.
ParsedTime parse_time(std::string_view text);
/// As `DateTime::createFromFormat` reads.
ParsedTime parse_time_by_format(std::string_view format, std::string_view text);

/// From 1, for a name or its abbreviation in any case.
std::optional<int64_t> month_named(std::string_view word);
/// Sunday is 0.
std::optional<int64_t> weekday_named(std::string_view word);
/// A year of fewer than four digits lies between 1970 and 2069.
constexpr int64_t widen_year(int64_t year) { return year >= 100 ? year : year < 70 ? year + 2000 : year + 1900; }

/// Takes up to `most` digits, or nothing if there are fewer than `least`.
std::optional<int64_t> take_digits(std::string_view& text, size_t least, size_t most);
/// Takes the digits after a decimal point, as microseconds.
std::optional<int64_t> take_fraction(std::string_view& text, size_t most);
std::string_view take_word(std::string_view& text);
/// Takes "am" or "p.m.", and gives the hours to add.
std::optional<int64_t> take_meridian(std::string_view& text);

} // namespace zou::date
