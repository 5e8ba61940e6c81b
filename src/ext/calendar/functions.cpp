#include "ext/calendar/hebrew.h"
#include "ext/date/calendar.h"
#include "runtime/builtin.h"

#include <ctime>

namespace zou::calendar {

namespace {

enum Id : int64_t { gregorian_id, julian_id, jewish_id, french_id, id_count };
enum DayForm : int64_t { day_number, long_day, short_day };
enum MonthForm : int64_t { short_gregorian, long_gregorian, short_julian, long_julian, jewish_month, french_month };
enum EasterRule : int64_t { british_reform, roman_reform, always_gregorian, always_julian };

constexpr std::string_view jewish_months[] = {"Tishri", "Heshvan", "Kislev", "Tevet",  "Shevat", "Adar I", "Adar II",
                                              "Nisan",  "Iyyar",   "Sivan",  "Tammuz", "Av",     "Elul"};
constexpr std::string_view french_months[] = {"Vendemiaire", "Brumaire",  "Frimaire", "Nivose",   "Pluviose",
                                              "Ventose",     "Germinal",  "Floreal",  "Prairial", "Messidor",
                                              "Thermidor",   "Fructidor", "Extra"};

struct Description {
    const Calendar* calendar;
    const char *name, *symbol;
    std::span<const std::string_view> months;

    bool is_solar() const { return months.size() == 12; }

    String* month_name(Date date, bool is_short) const {
        if (date.month == 0) return String::empty();
        if (calendar == &jewish && date.month == 7 && !is_jewish_leap_year(date.year)) return "Adar"_s;
        return intern(months[date.month - 1].substr(0, is_short && is_solar() ? 3 : std::string_view::npos));
    }
};

constexpr Description descriptions[] = {
    {&gregorian, "Gregorian", "CAL_GREGORIAN", date::month_names},
    {&julian, "Julian", "CAL_JULIAN", date::month_names},
    {&jewish, "Jewish", "CAL_JEWISH", jewish_months},
    {&french, "French", "CAL_FRENCH", french_months},
};

const Description& description_of(int64_t id, uint32_t argument) {
    if (id < 0 || id >= id_count) throw_argument_error(argument, "must be a valid calendar ID");
    return descriptions[id];
}

Rc<String> to_text(Date date) { return String::make(fmt::format("{}/{}/{}", date.month, date.day, date.year)); }

void check_range(int64_t value, uint32_t argument, int64_t least, int64_t most) {
    if (value < least || value > most) throw_argument_error(argument, "must be between {} and {}", least, most);
}

void check_year(int64_t year, uint32_t argument) {
    if (year > INT32_MAX - 1) throw_argument_error(argument, "must be less than {}", INT32_MAX - 1);
}

/// PHP cuts each part down to 32 bits.
int64_t day_of(const Calendar& calendar, int64_t month, int64_t day, int64_t year) {
    return calendar.to_day({static_cast<int32_t>(year), static_cast<int32_t>(month), static_cast<int32_t>(day)});
}

template <const Calendar& calendar> int64_t to_day(int64_t month, int64_t day, int64_t year) {
    if (&calendar == &jewish) check_range(year, 3, INT32_MIN, INT32_MAX);
    return day_of(calendar, month, day, year);
}
template <const Calendar& calendar> Rc<String> from_day(int64_t day) { return to_text(calendar.from_day(day)); }

int64_t cal_to_jd(int64_t id, int64_t month, int64_t day, int64_t year) {
    const Calendar& calendar = *description_of(id, 1).calendar;
    check_range(month, 2, 1, INT32_MAX - 1);
    check_range(day, 3, INT32_MIN, INT32_MAX);
    check_year(year, 4);
    return day_of(calendar, month, day, year);
}

int64_t cal_days_in_month(int64_t id, int64_t month, int64_t year) {
    const Calendar& calendar = *description_of(id, 1).calendar;
    check_range(month, 2, 1, INT32_MAX - 1);
    check_year(year, 3);
    const int64_t first = day_of(calendar, month, 1, year);
    if (first == 0) throw_value_error("Invalid date");
    int64_t next = day_of(calendar, month + 1, 1, year);
    if (next == 0) next = day_of(calendar, 1, 1, year == -1 ? 1 : year + 1);
    return (next == 0 && id == french_id ? last_french_day + 1 : next) - first;
}

Owned jddayofweek(int64_t day, int64_t form) {
    const int64_t weekday = (date::floor_modulo(day, 7) + 1) % 7;
    if (form != long_day && form != short_day) return weekday;
    return intern(date::weekday_names[weekday].substr(0, form == short_day ? 3 : std::string_view::npos));
}

String* jdmonthname(int64_t day, int64_t form) {
    const Description& description = descriptions[form == french_month                          ? french_id
                                                  : form == jewish_month                        ? jewish_id
                                                  : form == short_julian || form == long_julian ? julian_id
                                                                                                : gregorian_id];
    return description.month_name(description.calendar->from_day(day), form != long_gregorian && form != long_julian);
}

ArrayRc cal_from_jd(int64_t day, int64_t id) {
    const Description& description = description_of(id, 2);
    const Date date = description.calendar->from_day(day);
    const bool has_weekday = id != jewish_id || date.year > 0;
    ArrayRc parts;
    parts.set("date"_s, to_text(date));
    parts.set("month"_s, date.month);
    parts.set("day"_s, date.day);
    parts.set("year"_s, date.year);
    parts.set("dow"_s, has_weekday ? jddayofweek(day, day_number) : Owned());
    parts.set("abbrevdayname"_s, has_weekday ? jddayofweek(day, short_day) : Owned(String::empty()));
    parts.set("dayname"_s, has_weekday ? jddayofweek(day, long_day) : Owned(String::empty()));
    parts.set("abbrevmonth"_s, description.month_name(date, true));
    parts.set("monthname"_s, description.month_name(date, false));
    return parts;
}

ArrayRc cal_info(int64_t id) {
    ArrayRc info;
    if (id == -1) {
        for (int64_t each = 0; each < id_count; ++each) info.append(cal_info(each));
        return info;
    }
    const Description& description = description_of(id, 1);
    for (const bool is_short : {false, true}) {
        constexpr int64_t leap_year = 3;
        ArrayRc names;
        for (int64_t month = 1; month <= std::ssize(description.months); ++month)
            names.set(month, description.month_name({leap_year, month}, is_short));
        info.set(is_short ? "abbrevmonths"_s : "months"_s, std::move(names));
    }
    info.set("maxdaysinmonth"_s, description.is_solar() ? 31 : 30);
    info.set("calname"_s, intern(description.name));
    info.set("calsymbol"_s, intern(description.symbol));
    return info;
}

Rc<String> jdtojewish(int64_t day, bool is_in_hebrew, int64_t flags) {
    const Date date = jewish.from_day(day);
    if (!is_in_hebrew) return to_text(date);
    if (date.year < 1 || date.year > 9999) throw_value_error("Year out of range (0-9999)");
    return String::make(to_hebrew(date, flags));
}

int64_t jdtounix(int64_t day) {
    constexpr int64_t last = day_of_unix_epoch + INT64_MAX / date::seconds_per_day;
    if (day < day_of_unix_epoch || day > last)
        throw_value_error("jday must be between {} and {}", day_of_unix_epoch, last);
    return (day - day_of_unix_epoch) * date::seconds_per_day;
}

// As in PHP, times are in the zone of the C library, not in that of `date.timezone`.
std::optional<int64_t> unixtojd(std::optional<int64_t> timestamp) {
    if (timestamp < 0 && timestamp) throw_argument_error(1, "must be greater than or equal to 0");
    const time_t moment = timestamp.value_or(time(nullptr));
    tm local{};
    if (!localtime_r(&moment, &local)) return {};
    return gregorian.to_day({local.tm_year + int64_t{1900}, local.tm_mon + 1, local.tm_mday});
}

int64_t year_or_now(std::optional<int64_t> year) {
    if (year) check_range(*year, 1, 1, INT64_MAX / 5 * 4);
    return year ? *year : gregorian.from_day(*unixtojd({})).year;
}

/// The days from 21 March to Easter, by Gauss's rule.
int64_t easter_days(std::optional<int64_t> given_year, int64_t rule) {
    const int64_t year = year_or_now(given_year), century = year / 100;
    const bool is_julian =
        rule == always_julian || (rule != always_gregorian && year <= (rule == roman_reform ? 1582 : 1752));
    // PHP rounds these two towards their first centuries, which shows only in years before the reform.
    const int64_t sun_shift = 12 + (year - 1600) / 100 - (year - 1600) / 400,
                  moon_shift = 5 + (year - 1400) / 100 * 8 / 25;
    int64_t full_moon = date::floor_modulo(19 * (year % 19) + 15 + (is_julian ? 0 : sun_shift - moon_shift), 30);
    if (!is_julian && (full_moon == 29 || (full_moon == 28 && year % 19 > 10))) --full_moon;
    const int64_t to_sunday =
        (2 * (year % 4) + 4 * (year % 7) + 6 * full_moon + (is_julian ? 6 : 4 + century - century / 4)) % 7;
    return full_moon + to_sunday + 1;
}

int64_t easter_date(std::optional<int64_t> given_year, int64_t rule) {
    const int64_t year = year_or_now(given_year);
    if (year < 1970) throw_argument_error(1, "must be a year after 1970 (inclusive)");
    if (year > 2'000'000'000) throw_argument_error(1, "must be a year before 2.000.000.000 (inclusive)");
    tm local{.tm_mday = static_cast<int>(21 + easter_days(year, rule)),
             .tm_mon = 2,
             .tm_year = static_cast<int>(year - 1900),
             .tm_isdst = -1};
    return mktime(&local);
}

constexpr BuiltinFunction functions[] = {
    function<cal_days_in_month>("cal_days_in_month(int $calendar, int $month, int $year): int"),
    function<cal_from_jd>("cal_from_jd(int $julian_day, int $calendar): array"),
    function<cal_info>("cal_info(int $calendar = -1): array"),
    function<cal_to_jd>("cal_to_jd(int $calendar, int $month, int $day, int $year): int"),
    function<easter_date>("easter_date(?int $year = null, int $mode = CAL_EASTER_DEFAULT): int"),
    function<easter_days>("easter_days(?int $year = null, int $mode = CAL_EASTER_DEFAULT): int"),
    function<to_day<french>>("frenchtojd(int $month, int $day, int $year): int"),
    function<to_day<gregorian>>("gregoriantojd(int $month, int $day, int $year): int"),
    function<jddayofweek>("jddayofweek(int $julian_day, int $mode = CAL_DOW_DAYNO): string|int"),
    function<jdmonthname>("jdmonthname(int $julian_day, int $mode): string"),
    function<from_day<french>>("jdtofrench(int $julian_day): string"),
    function<from_day<gregorian>>("jdtogregorian(int $julian_day): string"),
    function<jdtojewish>("jdtojewish(int $julian_day, bool $hebrew = false, int $flags = 0): string"),
    function<from_day<julian>>("jdtojulian(int $julian_day): string"),
    function<jdtounix>("jdtounix(int $julian_day): int"),
    function<to_day<jewish>>("jewishtojd(int $month, int $day, int $year): int"),
    function<to_day<julian>>("juliantojd(int $month, int $day, int $year): int"),
    function<unixtojd>("unixtojd(?int $timestamp = null): int|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("CAL_GREGORIAN", gregorian_id),
    constant("CAL_JULIAN", julian_id),
    constant("CAL_JEWISH", jewish_id),
    constant("CAL_FRENCH", french_id),
    constant("CAL_NUM_CALS", id_count),
    constant("CAL_DOW_DAYNO", day_number),
    constant("CAL_DOW_SHORT", short_day),
    constant("CAL_DOW_LONG", long_day),
    constant("CAL_MONTH_GREGORIAN_SHORT", short_gregorian),
    constant("CAL_MONTH_GREGORIAN_LONG", long_gregorian),
    constant("CAL_MONTH_JULIAN_SHORT", short_julian),
    constant("CAL_MONTH_JULIAN_LONG", long_julian),
    constant("CAL_MONTH_JEWISH", jewish_month),
    constant("CAL_MONTH_FRENCH", french_month),
    constant("CAL_EASTER_DEFAULT", british_reform),
    constant("CAL_EASTER_ROMAN", roman_reform),
    constant("CAL_EASTER_ALWAYS_GREGORIAN", always_gregorian),
    constant("CAL_EASTER_ALWAYS_JULIAN", always_julian),
    constant("CAL_JEWISH_ADD_ALAFIM_GERESH", marks_thousands),
    constant("CAL_JEWISH_ADD_ALAFIM", names_thousands),
    constant("CAL_JEWISH_ADD_GERESHAYIM", marks_numbers),
};
ZOU_BUILTINS("calendar", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::calendar
