#include "ext/date/parsed_time.h"

#include "base/ascii.h"

namespace zou::date {

namespace {

int64_t days_to_weekday(const ParsedTime::Weekday& wanted, int64_t today) {
    if (wanted.is_in_this_week) return floor_modulo(wanted.number - 1, 7) - floor_modulo(today - 1, 7);
    if (wanted.is_backwards) return floor_modulo(wanted.number - 1, 7) + 1 - today - 7;
    return floor_modulo(wanted.number - today - wanted.least_days, 7) + wanted.least_days;
}

int64_t after_working_days(int64_t days, int64_t count) {
    const auto is_weekend = [](int64_t day) { return weekday_of(day) % 6 == 0; };
    const int64_t step = count < 0 ? -1 : 1, weeks = count == 0 ? 0 : (count - step) / 5;
    days += 7 * weeks;
    for (count -= 5 * weeks; count != 0; count -= is_weekend(days) ? 0 : step) days += step;
    while (is_weekend(days)) ++days;
    return days;
}

} // namespace

void ParsedTime::check_date(size_t position) {
    if (hour > 23 || minute > 59 || second > 59) warnings.push_back({position, "The parsed time was invalid"});
    if (month && day && (year || errors.empty()) && !is_valid_date(year.value_or(2000), *month, *day))
        warnings.push_back({position, "The parsed date was invalid"});
}

Moment ParsedTime::applied_to(Moment base) const {
    if (is_timestamp) base.zone = *zone;
    const Civil old = base.civil();
    Civil at{year.value_or(old.year), month.value_or(old.month),   day.value_or(old.day),
             hour.value_or(old.hour), minute.value_or(old.minute), second.value_or(old.second)};
    const auto move_to_end_of_month = [&] {
        if (day_of_month != DayOfMonth::Same)
            at.day = day_of_month == DayOfMonth::First ? 1 : days_in_month(at.year, at.month);
    };
    // A weekday of a month is looked for after moving by the months, but before moving by the years.
    if (weekday_of_month) {
        at.day = 1;
        at.month += relative.months + (weekday_of_month->count < 0);
    }
    move_to_end_of_month();
    if (!is_valid_date(at.year, at.month, at.day) || at.hour > 23 || at.minute > 59 || at.second > 59)
        at = Civil::from_seconds(at.seconds());
    if (weekday || weekday_of_month) {
        at.day += days_to_weekday(weekday_of_month ? Weekday{weekday_of_month->number} : *weekday, at.weekday());
        at = Civil::from_seconds(at.seconds());
    }
    at.year += relative.years;
    at.month += weekday_of_month ? 0 : relative.months;
    at.day += relative.days + (weekday_of_month ? 7 * (weekday_of_month->count - (weekday_of_month->count > 0)) : 0);
    move_to_end_of_month();
    if (working_days) at.day += after_working_days(at.days(), *working_days) - at.days();
    at.hour += relative.hours;
    at.minute += relative.minutes;
    at.second += relative.seconds;
    base.set_civil(at);
    base.microsecond = microsecond.value_or(base.microsecond);
    base.add_elapsed({.microseconds = relative.microseconds});
    return base;
}

Moment ParsedTime::resolved(Moment now) const {
    if (zone) {
        // An offset or an abbreviation labels the clock of `now`, rather than converts it.
        const Civil shown = now.civil();
        now.zone = *zone;
        if (zone->kind() != TimeZone::Identifier) now.set_civil(shown);
    }
    if (has_date() || hour) now.microsecond = 0;
    // So that a repeated hour is its first, whatever the time is now.
    if (year && month && day && hour) now.timestamp = INT64_MIN / 4;
    return applied_to(now);
}

std::optional<int64_t> month_named(std::string_view word) {
    constexpr std::string_view numerals[] = {"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"};
    for (int64_t i = 0; i < 12; ++i) {
        const size_t size = word.size() == 3 || (word.size() == 4 && i == 8) ? word.size() : word.npos;
        if (equals_ignoring_case(word, month_names[i].substr(0, size)) || word == numerals[i]) return i + 1;
    }
    return {};
}

std::optional<int64_t> weekday_named(std::string_view word) {
    std::string lower = to_lower(word);
    if (lower.ends_with("days")) lower.pop_back();
    if (lower == "tues" || lower == "wednes" || lower == "thur" || lower == "thurs") lower.resize(3);
    for (int64_t i = 0; i < 7; ++i) {
        if (equals_ignoring_case(lower, weekday_names[i].substr(0, lower.size() == 3 ? 3 : word.npos))) return i;
    }
    return {};
}

std::optional<int64_t> take_digits(std::string_view& text, size_t least, size_t most) {
    uint64_t number = 0;
    size_t size = 0;
    for (; size < most && size < text.size() && is_digit(text[size]); ++size) number = number * 10 + text[size] - '0';
    if (size < least) return {};
    text.remove_prefix(size);
    return number;
}

std::optional<int64_t> take_fraction(std::string_view& text, size_t most) {
    const size_t before = text.size();
    std::optional<int64_t> microseconds = take_digits(text, 1, std::min<size_t>(most, 6));
    for (size_t size = before - text.size(); microseconds && size < 6; ++size) *microseconds *= 10;
    if (most > 6) take_digits(text, 0, most);
    return microseconds;
}

std::string_view take_word(std::string_view& text) {
    size_t size = 0;
    while (size < text.size() && is_alpha(text[size])) ++size;
    return std::exchange(text, text.substr(size)).substr(0, size);
}

std::optional<int64_t> take_meridian(std::string_view& text) {
    const std::string start = to_lower(text.substr(0, 5));
    for (const std::string_view rest : {".m.", ".m", "m.", "m"}) {
        const bool matches =
            (start[0] == 'a' || start[0] == 'p') && std::string_view(start).substr(1).starts_with(rest);
        if (matches && !is_alpha(start[rest.size() + 1]))
            return text.remove_prefix(rest.size() + 1), start[0] == 'p' ? 12 : 0;
    }
    return {};
}

} // namespace zou::date
