// Date functions that work on timestamps.
#include "ext/date/objects.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <ctime>

namespace zou::date {

namespace {

using OptionalInt = std::optional<int64_t>;

int64_t time() { return Moment::now({}).timestamp; }

Moment local_moment(OptionalInt timestamp) { return {timestamp ? *timestamp : time(), 0, default_zone()}; }

Rc<String> date(std::string_view format, OptionalInt timestamp) { return local_moment(timestamp).format(format); }

Rc<String> gmdate(std::string_view format, OptionalInt timestamp) {
    StringBuilder letters; // In UTC, "T" is "GMT" here.
    for (size_t i = 0; i < format.size(); ++i) {
        letters += format[i] == 'T' ? "\\G\\M\\T" : format.substr(i, 1 + (format[i] == '\\'));
        i += format[i] == '\\';
    }
    return Moment{timestamp ? *timestamp : time(), 0, TimeZone::utc()}.format(letters.view());
}

OptionalInt idate(std::string_view format, OptionalInt timestamp) {
    if (format.size() != 1) return function_warning("idate format is one char"), std::nullopt;
    if (std::string_view("BdjhgHGiILmnNostUwWyYzZ").find(format) == format.npos) {
        return function_warning("Unrecognized date format token"), std::nullopt;
    }
    return to_int(date(format, timestamp));
}

template <bool is_utc>
int64_t mktime(int64_t hour, OptionalInt minute, OptionalInt second, OptionalInt month, OptionalInt day,
               OptionalInt year) {
    if (year && *year >= 0 && *year <= 100) year = widen_year(*year % 100);
    const ParsedTime fields{year, month, day, hour, minute, second};
    return fields.applied_to(Moment::now(is_utc ? TimeZone::utc() : default_zone())).timestamp;
}

bool checkdate(int64_t month, int64_t day, int64_t year) {
    return year >= 1 && year <= 32767 && is_valid_date(year, month, day);
}

OptionalInt strtotime(std::string_view text, OptionalInt base) {
    ParsedTime parsed = parse_time(text);
    if (!parsed.errors.empty()) return {};
    if ((parsed.month || parsed.day) && !parsed.hour) parsed.set_clock(0);
    Moment now = local_moment(base);
    if (const Civil shown = now.civil(); parsed.zone)
        now = {parsed.zone->timestamp_of(shown.seconds()), 0, *parsed.zone};
    return parsed.resolved(now).timestamp;
}

ArrayRc getdate(OptionalInt timestamp) {
    const Moment moment = local_moment(timestamp);
    const Civil at = moment.civil();
    const Fields fields = {
        {"seconds", at.second},
        {"minutes", at.minute},
        {"hours", at.hour},
        {"mday", at.day},
        {"wday", at.weekday()},
        {"mon", at.month},
        {"year", at.year},
        {"yday", at.day_of_year()},
        {"weekday", intern(weekday_names[at.weekday()])},
        {"month", intern(month_names[at.month - 1])},
        {"0", moment.timestamp},
    };
    return record_of(fields);
}

ArrayRc localtime(OptionalInt timestamp, bool is_associative) {
    const Moment moment = local_moment(timestamp);
    const Civil at = moment.civil();
    const Fields fields = {
        {"tm_sec", at.second},
        {"tm_min", at.minute},
        {"tm_hour", at.hour},
        {"tm_mday", at.day},
        {"tm_mon", at.month - 1},
        {"tm_year", at.year - 1900},
        {"tm_wday", at.weekday()},
        {"tm_yday", at.day_of_year()},
        {"tm_isdst", int{moment.zone.at(moment.timestamp).is_summer}},
    };
    ArrayRc list;
    for (const auto& field : fields) list.append(field.second);
    return is_associative ? record_of(fields) : list;
}

ArrayRc describe(const ParsedTime& parsed) {
    const auto or_false = [](OptionalInt field) { return field ? Value(*field) : false; };
    ArrayRc all =
        record_of({{"year", or_false(parsed.year)},
                   {"month", or_false(parsed.month)},
                   {"day", or_false(parsed.day)},
                   {"hour", or_false(parsed.hour)},
                   {"minute", or_false(parsed.minute)},
                   {"second", or_false(parsed.second)},
                   {"fraction", parsed.microsecond ? Value(static_cast<double>(*parsed.microsecond) / 1e6) : false}});
    describe_problems(all, parsed.warnings, parsed.errors);
    all.set("is_localtime"_s, parsed.zone.has_value());
    if (const std::optional<TimeZone>& zone = parsed.zone) {
        const LocalTimeType type = zone->at(0);
        all.set("zone_type"_s, int{zone->kind()});
        if (zone->kind() == TimeZone::Offset || zone->kind() == TimeZone::Abbreviation) {
            all.set("zone"_s, type.offset - 3600 * type.is_summer);
            all.set("is_dst"_s, type.is_summer);
        }
        if (zone->name() == "UTC") all.set("tz_abbr"_s, "UTC"_s);
        if (zone->kind() > TimeZone::Offset)
            all.set(zone->kind() == TimeZone::Identifier ? "tz_id"_s : "tz_abbr"_s, String::make(zone->name()));
    }
    const Span& by = parsed.relative;
    ArrayRc relative = record_of({{"year", by.years},
                                  {"month", by.months},
                                  {"day", by.days},
                                  {"hour", by.hours},
                                  {"minute", by.minutes},
                                  {"second", by.seconds}});
    if (parsed.weekday) relative.set("weekday"_s, parsed.weekday->number);
    if (parsed.working_days) relative.set("weekdays"_s, *parsed.working_days);
    if (parsed.day_of_month != ParsedTime::DayOfMonth::Same) {
        relative.set(parsed.day_of_month == ParsedTime::DayOfMonth::First ? "first_day_of_month"_s
                                                                          : "last_day_of_month"_s,
                     true);
    }
    if (relative->size() > 6 || by.years || by.months || by.days || by.hours || by.minutes || by.seconds)
        all.set("relative"_s, relative);
    return all;
}

ArrayRc date_parse(std::string_view text) { return describe(parse_time(text)); }
ArrayRc date_parse_from_format(std::string_view format, Path text) {
    return describe(parse_time_by_format(format, text));
}

template <bool is_utc> Rc<String> format_as_in_c(String* format, OptionalInt timestamp) {
    Moment moment = local_moment(timestamp);
    if (is_utc) moment.zone = TimeZone::utc();
    const LocalTimeType type = moment.zone.at(moment.timestamp);
    const time_t shown = moment.timestamp + type.offset;
    tm fields{};
    gmtime_r(&shown, &fields);
    fields.tm_isdst = type.is_summer;
    fields.tm_gmtoff = type.offset;
    fields.tm_zone = is_utc ? "GMT" : type.abbreviation;
    std::string text(8192, '\0');
    text.resize(std::strftime(text.data(), text.size(), format->data(), &fields));
    return text.empty() ? nullptr : String::make(text);
}

Owned gettimeofday(bool as_float) {
    const Moment now = Moment::now(default_zone());
    if (as_float) return static_cast<double>(now.timestamp) + static_cast<double>(now.microsecond) / 1e6;
    const LocalTimeType type = now.zone.at(now.timestamp);
    return record_of({{"sec", now.timestamp},
                      {"usec", now.microsecond},
                      {"minuteswest", -type.offset / 60},
                      {"dsttime", int{type.is_summer}}});
}

Rc<String> date_default_timezone_get() { return String::make(default_zone().name()); }

bool date_default_timezone_set(std::string_view name) {
    const std::optional<TimeZone> zone = TimeZone::of_identifier(name);
    if (!zone) return function_notice("Timezone ID '{}' is invalid", name), false;
    return set_default_zone(*zone), true;
}

constexpr BuiltinFunction functions[] = {
    function<date_parse>("date_parse(string $datetime): array"),
    function<date_parse_from_format>("date_parse_from_format(string $format, string $datetime): array"),
    function<format_as_in_c<false>>("strftime(string $format, ?int $timestamp = null): string|false")
        .deprecated("8.1", "use IntlDateFormatter::format() instead"),
    function<format_as_in_c<true>>("gmstrftime(string $format, ?int $timestamp = null): string|false")
        .deprecated("8.1", "use IntlDateFormatter::format() instead"),
    function<time>("time(): int").repeatable(),
    function<date>("date(string $format, ?int $timestamp = null): string").repeatable(),
    function<gmdate>("gmdate(string $format, ?int $timestamp = null): string").repeatable(),
    function<idate>("idate(string $format, ?int $timestamp = null): int|false"),
    function<mktime<false>>("mktime(int $hour, ?int $minute = null, ?int $second = null, ?int $month = null, ?int $day "
                            "= null, ?int $year = null): int|false"),
    function<mktime<true>>("gmmktime(int $hour, ?int $minute = null, ?int $second = null, ?int $month = null, ?int "
                           "$day = null, ?int $year = null): int|false"),
    function<checkdate>("checkdate(int $month, int $day, int $year): bool").pure(),
    function<strtotime>("strtotime(string $datetime, ?int $baseTimestamp = null): int|false").repeatable(),
    function<getdate>("getdate(?int $timestamp = null): array"),
    function<localtime>("localtime(?int $timestamp = null, bool $associative = false): array"),
    function<gettimeofday>("gettimeofday(bool $as_float = false): array|float"),
    function<date_default_timezone_get>("date_default_timezone_get(): string"),
    function<date_default_timezone_set>("date_default_timezone_set(string $timezoneId): bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("DATE_ATOM", "Y-m-d\\TH:i:sP"),
    constant("DATE_COOKIE", "l, d-M-Y H:i:s T"),
    constant("DATE_ISO8601", "Y-m-d\\TH:i:sO"),
    constant("DATE_ISO8601_EXPANDED", "X-m-d\\TH:i:sP"),
    constant("DATE_RFC822", "D, d M y H:i:s O"),
    constant("DATE_RFC850", "l, d-M-y H:i:s T"),
    constant("DATE_RFC1036", "D, d M y H:i:s O"),
    constant("DATE_RFC1123", "D, d M Y H:i:s O"),
    constant("DATE_RFC7231", "D, d M Y H:i:s \\G\\M\\T")
        .deprecated("8.5", "as this format ignores the associated timezone and always uses GMT"),
    constant("DATE_RFC2822", "D, d M Y H:i:s O"),
    constant("DATE_RFC3339", "Y-m-d\\TH:i:sP"),
    constant("DATE_RFC3339_EXTENDED", "Y-m-d\\TH:i:s.vP"),
    constant("DATE_RSS", "D, d M Y H:i:s O"),
    constant("DATE_W3C", "Y-m-d\\TH:i:sP"),
};
ZOU_BUILTINS("date", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::date
