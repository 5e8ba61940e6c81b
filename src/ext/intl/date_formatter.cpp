// IntlDateFormatter and IntlDatePatternGenerator.
#include "ext/date/objects.h"
#include "ext/intl/dates.h"
#include "ext/intl/forms.h"
#include "ext/intl/locale.h"
#include "ext/standard/records.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <unicode/udat.h>
#include <unicode/udatpg.h>

namespace zou::intl {

namespace {

using FormatHandle = Handle<UDateFormat, udat_close>;

struct Formatter : Holder<"IntlDateFormatter", FormatHandle> {
    struct {
        int64_t date_style = 0, time_style = 0;
        Value calendar_type = false; ///< False if a calendar was given.
        std::string locale;
    } chosen;

    const UCalendar* calendar() const { return udat_getCalendar(get()); }
    void copy_from(Formatter& other) {
        handle.reset(checked("", udat_clone, other.original_of_clone()));
        chosen = other.chosen;
    }
};

struct Generator : Holder<"IntlDatePatternGenerator", Handle<UDateTimePatternGenerator, udatpg_close>> {
    void copy_from(Generator& other) { handle.reset(checked("", udatpg_clone, other.original_of_clone())); }
};

bool is_style(Value style) {
    const int64_t plain = style.as_int() & ~int64_t{UDAT_RELATIVE};
    return style.is_int() && (style.as_int() == UDAT_NONE || (plain >= UDAT_FULL && plain <= UDAT_SHORT));
}

/// A pattern takes the place of the styles.
FormatHandle open_format(int64_t date_style, int64_t time_style, const std::string& locale, const Text& pattern,
                         const UCalendar* calendar) {
    const auto style = [&](int64_t given) {
        return pattern.empty() ? static_cast<UDateFormatStyle>(given) : UDAT_PATTERN;
    };
    FormatHandle format(checked("date formatter creation failed", udat_open, style(time_style), style(date_style),
                                locale.c_str(), nullptr, 0, pattern.data(), length_of(pattern)));
    udat_setCalendar(format.get(), calendar);
    return format;
}

/// A copy of an IntlCalendar, or a new calendar of a type in the zone.
CalendarHandle calendar_from(Value given, const Text& zone, const std::string& locale) {
    if (given.is_object()) {
        if (!calendar_of(given.as_object())) fail("Found unconstructed IntlCalendar object");
        return copy_of(calendar_of(given.as_object()));
    }
    const int64_t type = given.is_null() ? int64_t{UCAL_GREGORIAN} : given.as_int();
    if (type != UCAL_GREGORIAN && type != UCAL_TRADITIONAL)
        fail("Invalid value for calendar type; it must be one of IntlDateFormatter::TRADITIONAL (locale's default "
             "calendar) or IntlDateFormatter::GREGORIAN. Alternatively, it can be an IntlCalendar object");
    return open_calendar(zone, locale, static_cast<UCalendarType>(type));
}

Value type_of_calendar(Value given) {
    return given.is_object() ? false : given.is_null() ? Value(int64_t{UCAL_GREGORIAN}) : given;
}

void construct(Formatter& self, String* name, int64_t date_style, int64_t time_style, Value zone, Value given_calendar,
               String* source) {
    if (!given_calendar.is_null() && !given_calendar.is_int() && !is_calendar(given_calendar))
        throw_argument_type_error(5, "IntlCalendar|int|null", given_calendar);
    if (date_style != UDAT_PATTERN && !is_style(date_style)) fail("invalid date format style");
    if (time_style != UDAT_PATTERN && !is_style(time_style)) fail("invalid time format style");
    if (date_style == UDAT_PATTERN && time_style != UDAT_PATTERN)
        fail("datefmt_create: time format must be IntlDateFormatter::PATTERN if date format is "
             "IntlDateFormatter::PATTERN");
    std::string locale = chosen_locale(name);
    if (locale == "C") locale = "en_US_POSIX";
    check_language(locale);
    locale = well_formed_locale(locale);
    if (self.handle) fail("cannot call constructor twice");
    const Text zone_id = zone_id_of(zone);
    const CalendarHandle calendar = calendar_from(given_calendar, zone_id, locale);
    if (given_calendar.is_object() && !zone.is_null()) set_zone(calendar.get(), zone_id);
    const Text pattern = to_utf16(source ? source->view() : "", "error converting pattern to UTF-16");
    self.handle = open_format(date_style, time_style, locale, pattern, calendar.get());
    self.chosen = {date_style, time_style, type_of_calendar(given_calendar), locale};
}

int64_t date_style(Formatter& self) { return self.get(), self.chosen.date_style; }
int64_t time_style(Formatter& self) { return self.get(), self.chosen.time_style; }
Value calendar_type(Formatter& self) { return self.get(), self.chosen.calendar_type; }
Rc<Object> calendar_object(Formatter& self) { return make_calendar(copy_of(self.calendar())); }
Text zone_id(Formatter& self) { return zone_id_of(self.calendar()); }
Rc<Object> zone_object(Formatter& self) { return make_zone(zone_id(self)); }
bool is_lenient(Formatter& self) { return udat_isLenient(self.get()); }
void set_lenient(Formatter& self, bool is_lenient) { udat_setLenient(self.get(), is_lenient); }
Text get_pattern(Formatter& self) {
    return filled("Error getting formatter pattern", udat_toPattern, self.get(), false);
}

bool set_pattern(Formatter& self, std::string_view bytes) {
    const Text pattern = to_utf16(bytes, "Error converting pattern to UTF-16");
    return udat_applyPattern(self.get(), false, pattern.data(), length_of(pattern)), true;
}

bool set_calendar(Formatter& self, Value given) {
    udat_setCalendar(self.get(), calendar_from(given, zone_id(self), self.chosen.locale).get());
    self.chosen.calendar_type = type_of_calendar(given);
    return true;
}

bool change_zone(Formatter& self, Value zone) {
    const CalendarHandle calendar = copy_of(self.calendar());
    set_zone(calendar.get(), zone_id_of(zone));
    return udat_setCalendar(self.get(), calendar.get()), true;
}

const char* get_locale(Formatter& self, int64_t type) {
    return checked("Error getting locale", udat_getLocaleByType, self.get(), static_cast<ULocDataLocaleType>(type));
}

constexpr const char *formatting_failed = "date formatting failed", *parsing_failed = "Date parsing failed";

Text format_instant(const UDateFormat* format, UDate instant) {
    return filled(formatting_failed, [&](char16_t* text, int32_t capacity, UErrorCode* status) {
        return udat_format(format, instant, text, capacity, nullptr, status);
    });
}

/// From an array such as `localtime` gives.
UDate instant_of_fields(Formatter& self, const Array* fields) {
    const auto field = [&](String* name, int64_t base = 0) {
        const Value value = fields->get(name);
        if (value.is_undef()) return static_cast<int32_t>(base);
        if (!value.is_int() || !std::in_range<int32_t>(value.as_int())) fail(formatting_failed);
        return static_cast<int32_t>(value.as_int() + base);
    };
    const CalendarHandle calendar = copy_of(self.calendar());
    checked(formatting_failed, ucal_setDateTime, calendar.get(), field("tm_year"_s, 1900), field("tm_mon"_s),
            field("tm_mday"_s), field("tm_hour"_s), field("tm_min"_s), field("tm_sec"_s));
    return checked(formatting_failed, ucal_getMillis, calendar.get());
}

Owned format(Formatter& self, Value when) {
    const UDateFormat* handle = self.get();
    if (when.is_array() && when.as_array()->is_empty()) return false;
    return to_utf8(
        format_instant(handle, when.is_array() ? instant_of_fields(self, when.as_array()) : instant_of(when)));
}

Owned format_object(Value when, Value layout, String* name) {
    if (!when.is_object()) throw_argument_type_error(1, "object", when);
    int64_t styles[] = {UDAT_DEFAULT, UDAT_DEFAULT};
    Text pattern;
    if (layout.is_array()) {
        if (layout.as_array()->size() != 2) fail("bad format; if array, it must have two elements");
        for (size_t i = 0; const auto entry : *layout.as_array()) {
            if (!is_style(entry.value.deref()))
                fail(fmt::format("bad format; the {} element of the array) is not valid",
                                 i ? "time format (second" : "date format (first"));
            styles[i++] = entry.value.deref().as_int();
        }
    } else if (layout.is_int()) {
        if (!is_style(layout)) fail("the date/time format type is invalid");
        styles[0] = styles[1] = layout.as_int();
    } else if (!layout.is_null()) {
        pattern = to_utf16(to_string(layout)->view(), "error converting pattern to UTF-16");
        if (pattern.empty()) fail("the format is empty");
    }
    if (styles[1] != UDAT_NONE) styles[1] &= ~int64_t{UDAT_RELATIVE};

    const std::string locale = well_formed_locale(name ? name->view() : "");
    CalendarHandle calendar;
    if (is_calendar(when)) {
        if (!calendar_of(when.as_object())) fail("bad IntlCalendar instance: not initialized properly");
        calendar = copy_of(calendar_of(when.as_object()));
    } else if (instance_of(when, builtin_class<"DateTimeInterface">())) {
        calendar = open_calendar(zone_id_of(date::moment_of(when.as_object()).zone), locale, UCAL_GREGORIAN);
    } else {
        return false;
    }
    return to_utf8(
        format_instant(open_format(styles[0], styles[1], locale, pattern, calendar.get()).get(), instant_of(when)));
}

/// Reads from the offset, and moves that. `read` gives the result.
template <class Read>
Owned parse_with(Formatter& self, std::string_view bytes, ByReference offset, const char* failure, Read read) {
    self.get();
    const int64_t start = offset ? to_int(offset.value()) : 0;
    if (!std::in_range<int32_t>(start)) fail("String index is out of valid range.");
    if (static_cast<size_t>(start) > bytes.size()) return false;
    const Text text = to_utf16(bytes, "Error converting timezone to UTF-16");
    auto position = static_cast<int32_t>(start);
    UErrorCode status = U_ZERO_ERROR;
    Owned result = read(text, &position, &status);
    offset.assign(position);
    check(status, failure);
    return result;
}

Value in_seconds(UDate instant) {
    const double seconds = instant / 1000;
    return float_fits_int(seconds) ? Value(static_cast<int64_t>(seconds)) : Value(seconds);
}

Owned parse(Formatter& self, std::string_view bytes, ByReference offset) {
    return parse_with(self, bytes, offset, parsing_failed,
                      [&](const Text& text, int32_t* position, UErrorCode* status) {
                          return in_seconds(udat_parse(self.get(), text.data(), length_of(text), position, status));
                      });
}

/// The formatter's calendar takes the fields, and the zone if the text has one.
const UCalendar* parse_into_calendar(Formatter& self, const Text& text, int32_t* position, UErrorCode* status) {
    const CalendarHandle calendar = copy_of(self.calendar());
    udat_parseCalendar(self.get(), calendar.get(), text.data(), length_of(text), position, status);
    udat_setCalendar(self.get(), calendar.get());
    return self.calendar();
}

Owned parse_to_calendar(Formatter& self, std::string_view bytes, ByReference offset) {
    return parse_with(self, bytes, offset, "Calendar parsing failed",
                      [&](const Text& text, int32_t* position, UErrorCode* status) {
                          return in_seconds(ucal_getMillis(parse_into_calendar(self, text, position, status), status));
                      });
}

Owned parse_to_fields(Formatter& self, std::string_view bytes, ByReference offset) {
    return parse_with(
        self, bytes, offset, parsing_failed, [&](const Text& text, int32_t* position, UErrorCode* status) {
            const UCalendar* calendar = parse_into_calendar(self, text, position, status);
            const auto get = [&](UCalendarDateFields field) -> int64_t { return ucal_get(calendar, field, status); };
            return record_of({{"tm_sec", get(UCAL_SECOND)},
                              {"tm_min", get(UCAL_MINUTE)},
                              {"tm_hour", get(UCAL_HOUR_OF_DAY)},
                              {"tm_year", get(UCAL_YEAR) - 1900},
                              {"tm_mday", get(UCAL_DATE)},
                              {"tm_wday", get(UCAL_DAY_OF_WEEK) - 1},
                              {"tm_yday", get(UCAL_DAY_OF_YEAR)},
                              {"tm_mon", get(UCAL_MONTH)},
                              {"tm_isdst", int64_t{get(UCAL_DST_OFFSET) != 0}}});
        });
}

void construct_generator(Generator& self, String* locale) {
    if (self.handle) fail("Cannot call constructor twice");
    self.handle.reset(checked("Error creating DateTimePatternGenerator", udatpg_open,
                              well_formed_locale(locale ? locale->view() : "").c_str()));
}

Text best_pattern(Generator& self, std::string_view bytes) {
    const Text given = to_utf16(bytes, "Skeleton is not a valid UTF-8 string");
    const Text skeleton =
        filled("Error getting cleaned skeleton", udatpg_getSkeleton, self.get(), given.data(), length_of(given));
    return filled("Error retrieving pattern", udatpg_getBestPattern, self.get(), skeleton.data(), length_of(skeleton));
}

#define CHOICES                                                                                                        \
    "(?string $locale, int $dateType = IntlDateFormatter::FULL, int $timeType = IntlDateFormatter::FULL, "             \
    "IntlTimeZone|DateTimeZone|string|null $timezone = null, "
constexpr Forms operations[] = {
    only_method<construct>("__construct" CHOICES "$calendar = null, ?string $pattern = null)"),
    both<Factory<"IntlDateFormatter", construct>::create, "create",
         "datefmt_create" CHOICES
         "IntlCalendar|int|null $calendar = null, ?string $pattern = null): ?IntlDateFormatter">,
    both<date_style, "getDateType", "datefmt_get_datetype(IntlDateFormatter $formatter): int|false">,
    both<time_style, "getTimeType", "datefmt_get_timetype(IntlDateFormatter $formatter): int|false">,
    both<calendar_type, "getCalendar", "datefmt_get_calendar(IntlDateFormatter $formatter): int|false">,
    both<set_calendar, "setCalendar",
         "datefmt_set_calendar(IntlDateFormatter $formatter, IntlCalendar|int|null $calendar): bool">,
    both<zone_id, "getTimeZoneId", "datefmt_get_timezone_id(IntlDateFormatter $formatter): string|false">,
    both<calendar_object, "getCalendarObject",
         "datefmt_get_calendar_object(IntlDateFormatter $formatter): IntlCalendar|false|null">,
    both<zone_object, "getTimeZone", "datefmt_get_timezone(IntlDateFormatter $formatter): IntlTimeZone|false">,
    both<change_zone, "setTimeZone",
         "datefmt_set_timezone(IntlDateFormatter $formatter, IntlTimeZone|DateTimeZone|string|null $timezone): bool">,
    both<set_pattern, "setPattern", "datefmt_set_pattern(IntlDateFormatter $formatter, string $pattern): bool">,
    both<get_pattern, "getPattern", "datefmt_get_pattern(IntlDateFormatter $formatter): string|false">,
    both<get_locale, "getLocale",
         "datefmt_get_locale(IntlDateFormatter $formatter, int $type = ULOC_ACTUAL_LOCALE): string|false">,
    both<set_lenient, "setLenient", "datefmt_set_lenient(IntlDateFormatter $formatter, bool $lenient): void">,
    both<is_lenient, "isLenient", "datefmt_is_lenient(IntlDateFormatter $formatter): bool">,
    both<format, "format", "datefmt_format(IntlDateFormatter $formatter, $datetime): string|false">,
    both<format_object, "formatObject",
         "datefmt_format_object($datetime, $format = null, ?string $locale = null): string|false">,
    both<parse, "parse",
         "datefmt_parse(IntlDateFormatter $formatter, string $string, &$offset = null): int|float|false">,
    only_method<parse_to_calendar>("parseToCalendar(string $string, &$offset = null): int|float|false"),
    both<parse_to_fields, "localtime",
         "datefmt_localtime(IntlDateFormatter $formatter, string $string, &$offset = null): array|false">,
    both<error_code<Formatter>, "getErrorCode", "datefmt_get_error_code(IntlDateFormatter $formatter): int">,
    both<error_message<Formatter>, "getErrorMessage",
         "datefmt_get_error_message(IntlDateFormatter $formatter): string">,
};
#undef CHOICES
constexpr Forms generator_operations[] = {
    only_method<construct_generator>("__construct(?string $locale = null)"),
    only_method<Factory<"IntlDatePatternGenerator", construct_generator>::create>(
        "static create(?string $locale = null): ?IntlDatePatternGenerator"),
    only_method<best_pattern>("getBestPattern(string $skeleton): string|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("FULL", UDAT_FULL),
    constant("LONG", UDAT_LONG),
    constant("MEDIUM", UDAT_MEDIUM),
    constant("SHORT", UDAT_SHORT),
    constant("NONE", UDAT_NONE),
    constant("RELATIVE_FULL", UDAT_FULL_RELATIVE),
    constant("RELATIVE_LONG", UDAT_LONG_RELATIVE),
    constant("RELATIVE_MEDIUM", UDAT_MEDIUM_RELATIVE),
    constant("RELATIVE_SHORT", UDAT_SHORT_RELATIVE),
    constant("PATTERN", UDAT_PATTERN),
    constant("GREGORIAN", UCAL_GREGORIAN),
    constant("TRADITIONAL", UCAL_TRADITIONAL),
};
constexpr BuiltinClass classes[] = {
    intl_class<Formatter>("class IntlDateFormatter").with(methods_of<operations>).with(constants),
    intl_class<Generator>("class IntlDatePatternGenerator").with(methods_of<generator_operations>),
};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

} // namespace zou::intl
