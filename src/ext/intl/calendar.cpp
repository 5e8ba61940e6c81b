// IntlCalendar and IntlGregorianCalendar.
#include "ext/date/objects.h"
#include "ext/intl/dates.h"
#include "ext/intl/forms.h"
#include "ext/intl/iterator.h"
#include "ext/intl/locale.h"
#include "ext/standard/records.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <cmath>

namespace zou::intl {

namespace {

using Optional = std::optional<int64_t>;

struct Calendar : Holder<"IntlCalendar", CalendarHandle> {
    void copy_from(Calendar& other) { handle = copy_of(other.original_of_clone()); }
};

constexpr const char *call_failed = "Call to ICU method has failed",
                     *method_failed = "Call to underlying method failed";

UCalendarDateFields field_argument(int64_t field, uint32_t number = 1) {
    if (field < 0 || field >= UCAL_FIELD_COUNT) throw_argument_error(argument_number(number), "must be a valid field");
    return static_cast<UCalendarDateFields>(field);
}

UCalendarDaysOfWeek day_argument(int64_t day) {
    if (day < UCAL_SUNDAY || day > UCAL_SATURDAY)
        throw_argument_error(argument_number(1), "must be a valid day of the week");
    return static_cast<UCalendarDaysOfWeek>(day);
}

UCalendar* other_argument(Object* other) {
    if (!calendar_of(other)) throw_argument_as("Error", argument_number(1), "is uninitialized");
    return calendar_of(other);
}

UDate time_of(const UCalendar* calendar) {
    return checked("error calling ICU Calendar::getTime", ucal_getMillis, calendar);
}

Rc<Object> create(Value zone, String* locale) {
    return make_calendar(open_calendar(zone_id_of(zone), chosen_locale(locale), UCAL_DEFAULT));
}

Rc<Object> from_date_time(Value given, String* locale) {
    const Rc<Object> object =
        given.is_object() ? Rc(given.as_object()) : construct_object(builtin_class<"DateTime">(), given);
    const date::Moment& moment = object->native<date::Moment>();
    if (!moment.zone.kind()) fail("DateTime object is unconstructed");
    CalendarHandle calendar = open_calendar(zone_id_of(moment.zone), chosen_locale(locale), UCAL_DEFAULT);
    checked("error creating ICU Calendar object", ucal_setMillis, calendar.get(),
            static_cast<UDate>(moment.timestamp) * 1000);
    return make_calendar(std::move(calendar));
}

Rc<Object> to_date_time(Calendar& self) {
    const double seconds = checked(call_failed, ucal_getMillis, self.get()) / 1000;
    if (!float_fits_int(seconds)) fail("The calendar date is out of the range for a 64-bit integer");
    const Rc<Object> zone = make_date_time_zone(zone_id_of(self.get()));
    Rc<Object> object = instantiate(builtin_class<"DateTime">());
    object->native<date::Moment>() = {static_cast<int64_t>(seconds), 0, date::zone_of(zone)};
    return object;
}

ArrayRc available_locales() {
    ArrayRc locales;
    for (int32_t i = 0; i < ucal_countAvailable(); ++i) locales.append(String::make(ucal_getAvailable(i)));
    return locales;
}

Rc<Object> keyword_values(String* keyword, String* locale, bool only_common) {
    return make_iterator(checked("error calling underlying method", ucal_getKeywordValuesForLocale, keyword->data(),
                                 locale->data(), only_common));
}

double now() { return ucal_getNow(); }
double get_time(Calendar& self) { return time_of(self.get()); }
bool set_time(Calendar& self, double instant) {
    return checked(method_failed, ucal_setMillis, self.get(), instant), true;
}
int64_t get(Calendar& self, int64_t field) { return checked(call_failed, ucal_get, self.get(), field_argument(field)); }
bool is_set(Calendar& self, int64_t field) { return ucal_isSet(self.get(), field_argument(field)); }
bool is_summer(Calendar& self) { return checked("Error calling ICU method", ucal_inDaylightTime, self.get()); }
const char* get_type(Calendar& self) { return checked(call_failed, ucal_getType, self.get()); }
Rc<Object> get_zone(Calendar& self) { return make_zone(zone_id_of(self.get())); }

template <UCalendarLimitType limit> int64_t get_limit(Calendar& self, int64_t field) {
    return checked(call_failed, ucal_getLimit, self.get(), field_argument(field), limit);
}

template <class Order> bool relates(Calendar& self, Object* other) {
    return Order()(time_of(self.get()), time_of(other_argument(other)));
}
bool is_equivalent(Calendar& self, Object* other) { return ucal_equivalentTo(self.get(), other_argument(other)); }

int64_t field_difference(Calendar& self, double instant, int64_t field) {
    return checked(call_failed, ucal_getFieldDifference, self.get(), instant, field_argument(field, 2));
}

bool add(Calendar& self, int64_t field, int64_t amount) {
    return checked(method_failed, ucal_add, self.get(), field_argument(field), narrowed(amount, 2)), true;
}

bool roll(Calendar& self, int64_t field, Value amount) {
    const UCalendarDateFields rolled = field_argument(field);
    if (amount.is_bool()) function_deprecated("Passing bool is deprecated, use 1 or -1 instead");
    const int32_t steps = narrowed(amount.is_false() ? -1 : to_int(amount), 2);
    return checked("Error calling ICU Calendar::roll", ucal_roll, self.get(), rolled, steps), true;
}

bool clear(Calendar& self, Optional field) {
    return field ? ucal_clearField(self.get(), field_argument(*field)) : ucal_clear(self.get()), true;
}

/// The values are the arguments from the first on: year, month, day, hour, minute and second.
void set_civil(UCalendar* calendar, std::initializer_list<Optional> values) {
    constexpr UCalendarDateFields fields[] = {UCAL_YEAR,        UCAL_MONTH,  UCAL_DATE,
                                              UCAL_HOUR_OF_DAY, UCAL_MINUTE, UCAL_SECOND};
    for (uint32_t i = 0; i < values.size(); ++i) narrowed(values.begin()[i].value_or(0), i + 1);
    for (uint32_t i = 0; i < values.size(); ++i) {
        if (const Optional value = values.begin()[i]) ucal_set(calendar, fields[i], static_cast<int32_t>(*value));
    }
}

void set_date(Calendar& self, int64_t year, int64_t month, int64_t day) { set_civil(self.get(), {year, month, day}); }
void set_date_time(Calendar& self, int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
                   Optional second) {
    set_civil(self.get(), {year, month, day, hour, minute, second});
}

bool set(Calendar& self, int64_t year_or_field, int64_t month_or_value, Optional day, Optional hour, Optional minute,
         Optional second) {
    if (!day) return ucal_set(self.get(), field_argument(year_or_field), narrowed(month_or_value, 2)), true;
    if (request.frame->function->scope)
        deprecated("Calling IntlCalendar::set() with more than 2 arguments is deprecated, use either "
                   "IntlCalendar::setDate() or IntlCalendar::setDateTime() instead");
    if (hour && !minute) throw_as("ArgumentCountError", "IntlCalendar::set() has no variant with exactly 4 parameters");
    return set_civil(self.get(), {year_or_field, month_or_value, day, hour, minute, second}), true;
}

bool change_zone(Calendar& self, Value zone) {
    UCalendar* calendar = self.get();
    if (!zone.is_null()) set_zone(calendar, zone_id_of(zone));
    return true;
}

const char* get_locale(Calendar& self, int64_t type) {
    if (type != ULOC_ACTUAL_LOCALE && type != ULOC_VALID_LOCALE)
        throw_argument_error(argument_number(1), "must be either Locale::ACTUAL_LOCALE or Locale::VALID_LOCALE");
    return checked(call_failed, ucal_getLocaleByType, self.get(), static_cast<ULocDataLocaleType>(type));
}

int64_t day_type(Calendar& self, int64_t day) {
    return checked(call_failed, ucal_getDayOfWeekType, self.get(), day_argument(day));
}
int64_t weekend_transition(Calendar& self, int64_t day) {
    return checked("Error calling ICU method", ucal_getWeekendTransition, self.get(), day_argument(day));
}
bool is_weekend(Calendar& self, std::optional<double> instant) {
    return checked("Error calling ICU method", ucal_isWeekend, self.get(), instant ? *instant : time_of(self.get()));
}

template <UCalendarAttribute attribute, class Result = int64_t> Result get_attribute(Calendar& self) {
    return ucal_getAttribute(self.get(), attribute);
}
bool set_attribute(Calendar& self, UCalendarAttribute attribute, int64_t value) {
    return ucal_setAttribute(self.get(), attribute, static_cast<int32_t>(value)), true;
}
bool set_lenient(Calendar& self, bool is_lenient) { return set_attribute(self, UCAL_LENIENT, is_lenient); }
bool set_first_day(Calendar& self, int64_t day) {
    return set_attribute(self, UCAL_FIRST_DAY_OF_WEEK, day_argument(day));
}

bool set_days_in_first_week(Calendar& self, int64_t days) {
    if (days < 1 || days > 7) throw_argument_error(argument_number(1), "must be between 1 and 7");
    return set_attribute(self, UCAL_MINIMAL_DAYS_IN_FIRST_WEEK, days);
}

bool set_repeated_time(Calendar& self, int64_t option) {
    if (option != UCAL_WALLTIME_FIRST && option != UCAL_WALLTIME_LAST)
        throw_argument_error(argument_number(1),
                             "must be either IntlCalendar::WALLTIME_FIRST or IntlCalendar::WALLTIME_LAST");
    return set_attribute(self, UCAL_REPEATED_WALL_TIME, option);
}

bool set_skipped_time(Calendar& self, int64_t option) {
    if (option < UCAL_WALLTIME_LAST || option > UCAL_WALLTIME_NEXT_VALID)
        throw_argument_error(argument_number(1), "must be one of IntlCalendar::WALLTIME_FIRST, "
                                                 "IntlCalendar::WALLTIME_LAST, or IntlCalendar::WALLTIME_NEXT_VALID");
    return set_attribute(self, UCAL_SKIPPED_WALL_TIME, option);
}

void refuse_construction(Object*) {
    throw_new("Exception", "An object of this type cannot be created with the new operator");
}

ArrayRc describe_calendar(Object* object) {
    static constexpr std::pair<const char*, UCalendarDateFields> shown[] = {
        {"era", UCAL_ERA},
        {"year", UCAL_YEAR},
        {"month", UCAL_MONTH},
        {"week of year", UCAL_WEEK_OF_YEAR},
        {"week of month", UCAL_WEEK_OF_MONTH},
        {"day of year", UCAL_DAY_OF_YEAR},
        {"day of month", UCAL_DATE},
        {"day of week", UCAL_DAY_OF_WEEK},
        {"day of week in month", UCAL_DAY_OF_WEEK_IN_MONTH},
        {"AM/PM", UCAL_AM_PM},
        {"hour", UCAL_HOUR},
        {"hour of day", UCAL_HOUR_OF_DAY},
        {"minute", UCAL_MINUTE},
        {"second", UCAL_SECOND},
        {"millisecond", UCAL_MILLISECOND},
        {"zone offset", UCAL_ZONE_OFFSET},
        {"DST offset", UCAL_DST_OFFSET},
        {"year for week of year", UCAL_YEAR_WOY},
        {"localized day of week", UCAL_DOW_LOCAL},
        {"extended year", UCAL_EXTENDED_YEAR},
        {"julian day", UCAL_JULIAN_DAY},
        {"milliseconds in day", UCAL_MILLISECONDS_IN_DAY},
        {"is leap month", UCAL_IS_LEAP_MONTH}};
    Calendar& self = object->native<Calendar>();
    if (!self.handle) return record_of({{"valid", false}});
    ArrayRc fields;
    for (const auto& [name, field] : shown) {
        UErrorCode status = U_ZERO_ERROR;
        const int32_t value = ucal_get(self.get(), field, &status);
        fields.set(intern(name), U_SUCCESS(status) ? Owned(value) : String::make(u_errorName(status)));
    }
    return record_of({{"valid", true},
                      {"type", String::make(get_type(self))},
                      {"timeZone", describe_zone(get_zone(self))},
                      {"locale", String::make(get_locale(self, ULOC_VALID_LOCALE))},
                      {"fields", fields}});
}

CalendarHandle gregorian_at(std::initializer_list<Optional> civil) {
    CalendarHandle calendar = open_calendar(zone_id_of(Value()), default_locale(), UCAL_GREGORIAN);
    ucal_clear(calendar.get());
    set_civil(calendar.get(), civil);
    return calendar;
}

Rc<Object> gregorian_from_date_time(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
                                    Optional second) {
    CalendarHandle calendar = gregorian_at({year, month, day, hour, minute, second});
    Rc<Object> object = instantiate(request.frame->raw_context.late_static());
    object->native<Calendar>().handle = std::move(calendar);
    return object;
}
Rc<Object> gregorian_from_date(int64_t year, int64_t month, int64_t day) {
    return gregorian_from_date_time(year, month, day, 0, 0, 0);
}

/// It takes a zone and a locale, or else a date.
void construct_gregorian(Calendar& self, Value first, Value second, Value day, Value hour, Value minute,
                         Value seconds) {
    const Value arguments[] = {first, second, day, hour, minute, seconds};
    size_t count = std::size(arguments);
    while (count > 0 && arguments[count - 1].is_null_or_undef()) --count;
    if (count > 2 && request.frame->function->scope)
        deprecated("Calling IntlGregorianCalendar::__construct() with more than 2 arguments is deprecated, use either "
                   "IntlGregorianCalendar::createFromDate() or IntlGregorianCalendar::createFromDateTime() instead");
    if (count == 4) throw_as("ArgumentCountError", "No variant with 4 arguments (excluding trailing NULLs)");
    CalendarHandle calendar;
    if (count > 2) {
        const auto at = [&](size_t i) { return to_int(arguments[i]); };
        calendar = gregorian_at({at(0), at(1), at(2), at(3), at(4), at(5)});
    } else {
        if (first.is_array()) throw_argument_type_error(1, "object|string|null", first);
        const bool is_zone = first.is_null_or_undef() || instance_of(first, builtin_class<"IntlTimeZone">()) ||
                             instance_of(first, builtin_class<"DateTimeZone">());
        const Text zone = zone_id_of(is_zone ? Owned(first) : to_string(first));
        calendar = open_calendar(zone, chosen_locale(to_string(second)), UCAL_GREGORIAN);
    }
    self.expect_unconstructed("IntlGregorianCalendar");
    self.handle = std::move(calendar);
}

double get_reform(Calendar& self) { return checked(call_failed, ucal_getGregorianChange, self.get()); }
bool set_reform(Calendar& self, double instant) {
    return checked("error calling ICU method", ucal_setGregorianChange, self.get(), instant), true;
}

bool is_leap_year(Calendar& self, int64_t year) {
    narrowed(year, 1);
    const CalendarHandle reform = copy_of(self.get());
    ucal_setAttribute(reform.get(), UCAL_LENIENT, true);
    checked(call_failed, ucal_setMillis, reform.get(), get_reform(self));
    const bool is_julian = year < checked(call_failed, ucal_get, reform.get(), UCAL_EXTENDED_YEAR);
    return year % 4 == 0 && (is_julian || year % 100 != 0 || year % 400 == 0);
}

#define SET_PARAMETERS                                                                                                 \
    "int $year, int $month, int $dayOfMonth = UNKNOWN, int $hour = UNKNOWN, int $minute = UNKNOWN, int $second = "     \
    "UNKNOWN"
#define DATE_TIME "int $year, int $month, int $dayOfMonth, int $hour, int $minute, ?int $second = null"
#define GREGORIAN                                                                                                      \
    "$timezoneOrYear = UNKNOWN, $localeOrMonth = UNKNOWN, $day = UNKNOWN, $hour = UNKNOWN, $minute = UNKNOWN, "        \
    "$second = UNKNOWN"
#define OF_FIELD "(IntlCalendar $calendar, int $field): int|false"
#define WITH_OTHER "(IntlCalendar $calendar, IntlCalendar $other): bool"
constexpr Forms operations[] = {
    {method<refuse_construction>("private __construct()")},
    both<create, "createInstance",
         "intlcal_create_instance(IntlTimeZone|DateTimeZone|string|null $timezone = null, ?string $locale = null): "
         "?IntlCalendar">,
    both<relates<std::equal_to<>>, "equals", "intlcal_equals" WITH_OTHER>,
    both<field_difference, "fieldDifference",
         "intlcal_field_difference(IntlCalendar $calendar, float $timestamp, int $field): int|false">,
    both<add, "add", "intlcal_add(IntlCalendar $calendar, int $field, int $value): bool">,
    both<relates<std::greater<>>, "after", "intlcal_after" WITH_OTHER>,
    both<relates<std::less<>>, "before", "intlcal_before" WITH_OTHER>,
    both<clear, "clear", "intlcal_clear(IntlCalendar $calendar, ?int $field = null): true">,
    both<from_date_time, "fromDateTime",
         "intlcal_from_date_time(DateTime|string $datetime, ?string $locale = null): ?IntlCalendar">,
    both<get, "get", "intlcal_get" OF_FIELD>,
    both<get_limit<UCAL_ACTUAL_MAXIMUM>, "getActualMaximum", "intlcal_get_actual_maximum" OF_FIELD>,
    both<get_limit<UCAL_ACTUAL_MINIMUM>, "getActualMinimum", "intlcal_get_actual_minimum" OF_FIELD>,
    both<available_locales, "getAvailableLocales", "intlcal_get_available_locales(): array">,
    both<day_type, "getDayOfWeekType",
         "intlcal_get_day_of_week_type(IntlCalendar $calendar, int $dayOfWeek): int|false">,
    both<error_code<Calendar>, "getErrorCode", "intlcal_get_error_code(IntlCalendar $calendar): int|false">,
    both<error_message<Calendar>, "getErrorMessage", "intlcal_get_error_message(IntlCalendar $calendar): string|false">,
    both<get_attribute<UCAL_FIRST_DAY_OF_WEEK>, "getFirstDayOfWeek",
         "intlcal_get_first_day_of_week(IntlCalendar $calendar): int|false">,
    both<get_limit<UCAL_GREATEST_MINIMUM>, "getGreatestMinimum", "intlcal_get_greatest_minimum" OF_FIELD>,
    both<
        keyword_values, "getKeywordValuesForLocale",
        "intlcal_get_keyword_values_for_locale(string $keyword, string $locale, bool $onlyCommon): IntlIterator|false">,
    both<get_limit<UCAL_LEAST_MAXIMUM>, "getLeastMaximum", "intlcal_get_least_maximum" OF_FIELD>,
    both<get_locale, "getLocale", "intlcal_get_locale(IntlCalendar $calendar, int $type): string|false">,
    both<get_limit<UCAL_MAXIMUM>, "getMaximum", "intlcal_get_maximum" OF_FIELD>,
    both<get_attribute<UCAL_MINIMAL_DAYS_IN_FIRST_WEEK>, "getMinimalDaysInFirstWeek",
         "intlcal_get_minimal_days_in_first_week(IntlCalendar $calendar): int|false">,
    both<set_days_in_first_week, "setMinimalDaysInFirstWeek",
         "intlcal_set_minimal_days_in_first_week(IntlCalendar $calendar, int $days): true">,
    both<get_limit<UCAL_MINIMUM>, "getMinimum", "intlcal_get_minimum" OF_FIELD>,
    both<now, "getNow", "intlcal_get_now(): float">,
    both<get_attribute<UCAL_REPEATED_WALL_TIME>, "getRepeatedWallTimeOption",
         "intlcal_get_repeated_wall_time_option(IntlCalendar $calendar): int">,
    both<get_attribute<UCAL_SKIPPED_WALL_TIME>, "getSkippedWallTimeOption",
         "intlcal_get_skipped_wall_time_option(IntlCalendar $calendar): int">,
    both<get_time, "getTime", "intlcal_get_time(IntlCalendar $calendar): float|false">,
    both<get_zone, "getTimeZone", "intlcal_get_time_zone(IntlCalendar $calendar): IntlTimeZone|false">,
    both<get_type, "getType", "intlcal_get_type(IntlCalendar $calendar): string">,
    both<weekend_transition, "getWeekendTransition",
         "intlcal_get_weekend_transition(IntlCalendar $calendar, int $dayOfWeek): int|false">,
    both<is_summer, "inDaylightTime", "intlcal_in_daylight_time(IntlCalendar $calendar): bool">,
    both<is_equivalent, "isEquivalentTo", "intlcal_is_equivalent_to" WITH_OTHER>,
    both<get_attribute<UCAL_LENIENT, bool>, "isLenient", "intlcal_is_lenient(IntlCalendar $calendar): bool">,
    both<is_weekend, "isWeekend", "intlcal_is_weekend(IntlCalendar $calendar, ?float $timestamp = null): bool">,
    both<roll, "roll", "intlcal_roll(IntlCalendar $calendar, int $field, $value): bool">,
    both<is_set, "isSet", "intlcal_is_set(IntlCalendar $calendar, int $field): bool">,
    only_method<set>("set(" SET_PARAMETERS "): tentative true"),
    {.function =
         function<guarded<set>>("intlcal_set(IntlCalendar $calendar, " SET_PARAMETERS "): true")
             .deprecated("8.4",
                         "use IntlCalendar::set(), IntlCalendar::setDate(), or IntlCalendar::setDateTime() instead")},
    only_method<set_date>("setDate(int $year, int $month, int $dayOfMonth): void"),
    only_method<set_date_time>("setDateTime(" DATE_TIME "): void"),
    both<set_first_day, "setFirstDayOfWeek",
         "intlcal_set_first_day_of_week(IntlCalendar $calendar, int $dayOfWeek): true">,
    both<set_lenient, "setLenient", "intlcal_set_lenient(IntlCalendar $calendar, bool $lenient): true">,
    both<set_repeated_time, "setRepeatedWallTimeOption",
         "intlcal_set_repeated_wall_time_option(IntlCalendar $calendar, int $option): true">,
    both<set_skipped_time, "setSkippedWallTimeOption",
         "intlcal_set_skipped_wall_time_option(IntlCalendar $calendar, int $option): true">,
    both<set_time, "setTime", "intlcal_set_time(IntlCalendar $calendar, float $timestamp): bool">,
    both<change_zone, "setTimeZone",
         "intlcal_set_time_zone(IntlCalendar $calendar, IntlTimeZone|DateTimeZone|string|null $timezone): bool">,
    both<to_date_time, "toDateTime", "intlcal_to_date_time(IntlCalendar $calendar): DateTime|false">,
};
constexpr Forms gregorian_operations[] = {
    only_method<gregorian_from_date>("static createFromDate(int $year, int $month, int $dayOfMonth): static"),
    only_method<gregorian_from_date_time>("static createFromDateTime(" DATE_TIME "): static"),
    only_method<construct_gregorian>("__construct(" GREGORIAN ")"),
    {.function =
         function<guarded<Factory<"IntlGregorianCalendar", construct_gregorian>::create>>(
             "intlgregcal_create_instance(" GREGORIAN "): ?IntlGregorianCalendar")
             .deprecated("8.4", "use IntlGregorianCalendar::__construct(), IntlGregorianCalendar::createFromDate(), or "
                                "IntlGregorianCalendar::createFromDateTime() instead")},
    both<set_reform, "setGregorianChange",
         "intlgregcal_set_gregorian_change(IntlGregorianCalendar $calendar, float $timestamp): bool">,
    both<get_reform, "getGregorianChange", "intlgregcal_get_gregorian_change(IntlGregorianCalendar $calendar): float">,
    both<is_leap_year, "isLeapYear", "intlgregcal_is_leap_year(IntlGregorianCalendar $calendar, int $year): bool">,
};
#undef SET_PARAMETERS
#undef DATE_TIME
#undef GREGORIAN
#undef OF_FIELD
#undef WITH_OTHER

#define FIELD(name) constant("FIELD_" #name, UCAL_##name)
#define DAY(name) constant("DOW_" #name, UCAL_##name)
constexpr BuiltinConstant constants[] = {
    FIELD(ERA),
    FIELD(YEAR),
    FIELD(MONTH),
    FIELD(WEEK_OF_YEAR),
    FIELD(WEEK_OF_MONTH),
    FIELD(DATE),
    FIELD(DAY_OF_YEAR),
    FIELD(DAY_OF_WEEK),
    FIELD(DAY_OF_WEEK_IN_MONTH),
    FIELD(AM_PM),
    FIELD(HOUR),
    FIELD(HOUR_OF_DAY),
    FIELD(MINUTE),
    FIELD(SECOND),
    FIELD(MILLISECOND),
    FIELD(ZONE_OFFSET),
    FIELD(DST_OFFSET),
    FIELD(YEAR_WOY),
    FIELD(DOW_LOCAL),
    FIELD(EXTENDED_YEAR),
    FIELD(JULIAN_DAY),
    FIELD(MILLISECONDS_IN_DAY),
    FIELD(IS_LEAP_MONTH),
    FIELD(FIELD_COUNT),
    FIELD(DAY_OF_MONTH),
    DAY(SUNDAY),
    DAY(MONDAY),
    DAY(TUESDAY),
    DAY(WEDNESDAY),
    DAY(THURSDAY),
    DAY(FRIDAY),
    DAY(SATURDAY),
    constant("DOW_TYPE_WEEKDAY", UCAL_WEEKDAY),
    constant("DOW_TYPE_WEEKEND", UCAL_WEEKEND),
    constant("DOW_TYPE_WEEKEND_OFFSET", UCAL_WEEKEND_ONSET),
    constant("DOW_TYPE_WEEKEND_CEASE", UCAL_WEEKEND_CEASE),
    constant("WALLTIME_FIRST", UCAL_WALLTIME_FIRST),
    constant("WALLTIME_LAST", UCAL_WALLTIME_LAST),
    constant("WALLTIME_NEXT_VALID", UCAL_WALLTIME_NEXT_VALID),
};
#undef FIELD
#undef DAY
constexpr ObjectHandlers handlers = handlers_for<Calendar>({.debug_view = describe_calendar});
constexpr BuiltinClass classes[] = {
    intl_class<Calendar>("class IntlCalendar", handlers).with(methods_of<operations>).with(constants),
    intl_class<Calendar>("class IntlGregorianCalendar extends IntlCalendar", handlers)
        .with(methods_of<gregorian_operations>),
};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

namespace gregorian {
ZOU_BUILTINS("intl", .functions = functions_of<gregorian_operations>);
}

} // namespace

Text zone_id_of(const UCalendar* calendar) { return filled(call_failed, ucal_getTimeZoneID, calendar); }

CalendarHandle open_calendar(const Text& zone, const std::string& locale, UCalendarType type) {
    return CalendarHandle(
        checked("Error creating ICU Calendar object", ucal_open, zone.data(), length_of(zone), locale.c_str(), type));
}

CalendarHandle copy_of(const UCalendar* calendar) { return CalendarHandle(checked(call_failed, ucal_clone, calendar)); }

void set_zone(UCalendar* calendar, const Text& zone) {
    checked(call_failed, ucal_setTimeZone, calendar, zone.data(), length_of(zone));
}

Rc<Object> make_calendar(CalendarHandle calendar) {
    const std::string_view type = checked(call_failed, ucal_getType, calendar.get());
    Rc<Object> object =
        instantiate(type == "gregorian" ? builtin_class<"IntlGregorianCalendar">() : builtin_class<"IntlCalendar">());
    object->native<Calendar>().handle = std::move(calendar);
    return object;
}

bool is_calendar(Value value) { return instance_of(value, builtin_class<"IntlCalendar">()); }
UCalendar* calendar_of(Object* object) { return object->native<Calendar>().handle.get(); }

UDate instant_of(Value value) {
    if (value.is_string() && !parse_numeric_prefix(value.as_string()->view()).is_numeric())
        fail(fmt::format("string '{}' is not numeric, which would be required for it to be a valid date",
                         value.as_string()->view()));
    if (value.is_string() || value.is_number()) return to_float(value) * 1000;
    if (!value.is_object()) fail("invalid PHP type for date");
    if (instance_of(value, builtin_class<"DateTimeInterface">())) {
        const date::Moment& moment = date::moment_of(value.as_object());
        return static_cast<UDate>(moment.timestamp) * 1000 + std::trunc(static_cast<double>(moment.microsecond) / 1000);
    }
    if (!is_calendar(value))
        fail("invalid object type for date/time (only IntlCalendar and DateTimeInterface permitted)");
    if (!calendar_of(value.as_object())) fail("IntlCalendar object is not properly constructed");
    return time_of(calendar_of(value.as_object()));
}

} // namespace zou::intl
