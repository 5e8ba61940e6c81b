// DateTime and DateTimeImmutable. Each change is written once, for the mutable class.
#include "ext/date/objects.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <cmath>

namespace zou::date {

Moment& moment_of(Object* object) {
    // A class written in PHP may claim the interface, but has no moment.
    if (!object->klass->native_size || !object->klass->ancestors[0]->is_a(builtin_class<"DateTimeInterface">()) ||
        !object->native<Moment>().zone.kind())
        throw_uninitialized(object);
    return object->native<Moment>();
}

std::string describe_problem(std::string_view text, const ParsedTime::Problem& problem) {
    return fmt::format(" at position {} ({}): {}", problem.position,
                       problem.position < text.size() ? text[problem.position] : ' ', problem.message);
}

void describe_problems(ArrayRc& all, std::span<const ParsedTime::Problem> warnings,
                       std::span<const ParsedTime::Problem> errors) {
    const auto add = [&](String* count_name, String* list_name, std::span<const ParsedTime::Problem> problems) {
        ArrayRc messages;
        for (const auto& [position, message] : problems) messages.set(position, String::make(message));
        all.set(count_name, problems.size());
        all.set(list_name, std::move(messages));
    };
    add("warning_count"_s, "warnings"_s, warnings);
    add("error_count"_s, "errors"_s, errors);
}

namespace {

struct LastProblems {
    std::vector<ParsedTime::Problem> warnings, errors;
};
constexpr RequestLocal<LastProblems> last_problems;

bool record_problems(const ParsedTime& parsed) {
    *last_problems = {parsed.warnings, parsed.errors};
    return parsed.errors.empty();
}

Owned get_last_errors() {
    const auto& [warnings, errors] = *last_problems;
    if (warnings.empty() && errors.empty()) return false;
    ArrayRc all;
    return describe_problems(all, warnings, errors), all;
}

std::string failure_to_parse(std::string_view text) {
    return fmt::format("Failed to parse time string ({}){}", text, describe_problem(text, last_problems->errors[0]));
}

Moment now_in(Object* zone) { return Moment::now(zone ? zone_of(zone) : default_zone()); }

std::optional<Moment> read_moment(std::string_view text, Object* zone) {
    ParsedTime parsed = text.empty() || text == "now" ? ParsedTime() : parse_time(text);
    if ((parsed.month || parsed.day) && !parsed.hour) parsed.set_clock(0);
    return record_problems(parsed) ? std::optional(parsed.resolved(now_in(zone))) : std::nullopt;
}

void construct(Moment& self, std::string_view text, Object* zone) {
    const std::optional<Moment> moment = read_moment(text, zone);
    if (!moment) throw_new("DateMalformedStringException", failure_to_parse(text));
    self = *moment;
}

Rc<Object> make(Class* klass, std::optional<Moment> moment) {
    Rc<Object> object = moment ? instantiate(klass) : nullptr;
    if (moment) object->native<Moment>() = *moment;
    return object;
}

Rc<Object> from_text(Class* klass, std::string_view text, Object* zone) { return make(klass, read_moment(text, zone)); }
Rc<Object> from_object(Class* klass, Object* other) { return make(klass, moment_of(other)); }

Rc<Object> from_format(Class* klass, std::string_view format, Path text, Object* zone) {
    const ParsedTime parsed = parse_time_by_format(format, text);
    return record_problems(parsed) ? make(klass, parsed.resolved(now_in(zone))) : nullptr;
}

Rc<Object> from_timestamp(Class* klass, Value timestamp) {
    Moment moment{timestamp.as_int(), 0, TimeZone::of_offset(0)};
    if (const double seconds = timestamp.as_float(); timestamp.is_float()) {
        if (!float_fits_int(seconds)) {
            throw_argument_as("DateRangeError", 1, "must be a finite number between {} and {}.999999, {} given",
                              INT64_MIN, INT64_MAX, format_float(seconds, 6));
        }
        moment.timestamp = float_to_int(seconds);
        moment.add_elapsed({.microseconds = std::llround((seconds - std::trunc(seconds)) * 1e6)});
    }
    return make(klass, moment);
}

/// The function that stands for a static method of the class `name`.
template <StringLiteral name, auto create> struct Creating;
template <StringLiteral name, class... P, Rc<Object> (*create)(Class*, P...)> struct Creating<name, create> {
    static Rc<Object> call(P... arguments) { return create(builtin_class<name>(), arguments...); }
};

/// The method of DateTimeImmutable that makes the change to a copy.
template <auto change> struct OnCopy;
template <class... P, Object* (*change)(Object*, P...)> struct OnCopy<change> {
    static Rc<Object> call(Object* self, P... arguments) {
        const Rc<Object> copy = make(self->klass, moment_of(self));
        for (size_t i = 0; i < self->klass->slot_properties.size(); ++i)
            replace(copy->slots()[i], self->slots()[i].deref());
        if (self->dynamic_properties) copy->dynamic_properties = Rc(self->dynamic_properties).leak();
        return change(copy, arguments...);
    }
};

template <bool throws> Object* modify(Object* self, std::string_view text) {
    Moment& moment = moment_of(self);
    const ParsedTime parsed = parse_time(text);
    if (record_problems(parsed)) return moment = parsed.applied_to(moment), self;
    if (throws)
        throw_as("DateMalformedStringException", "{}(): {}", request.frame->function->qualified_name(),
                 failure_to_parse(text));
    return function_warning("{}", failure_to_parse(text)), nullptr;
}

Object* set_fields(Object* self, const ParsedTime& fields) {
    return moment_of(self) = fields.applied_to(moment_of(self)), self;
}

template <bool subtracts> Object* add(Object* self, Object* object) {
    Moment& moment = moment_of(self);
    const Interval interval = interval_of(object);
    if (!subtracts || !interval.is_special()) return interval.move(moment, subtracts), self;
    constexpr const char* refusal = "Only non-special relative time specifications are supported for subtraction";
    if (!request.frame->function->scope) return function_warning("{}", refusal), self;
    throw_as("DateInvalidOperationException", "{}(): {}", request.frame->function->qualified_name(), refusal);
}
Object* set_zone(Object* self, Object* zone) { return moment_of(self).zone = zone_of(zone), self; }
Object* set_date(Object* self, int64_t year, int64_t month, int64_t day) {
    return set_fields(self, {year, month, day});
}
Object* set_iso_date(Object* self, int64_t year, int64_t week, int64_t weekday) {
    return set_date(self, 1970, 1, 1 + days_from_iso_week(year, week, weekday));
}
Object* set_time(Object* self, int64_t hour, int64_t minute, int64_t second, int64_t microsecond) {
    return set_fields(self, {{}, {}, {}, hour, minute, second, microsecond});
}
Object* set_timestamp(Object* self, int64_t timestamp) {
    return moment_of(self) = {timestamp, 0, moment_of(self).zone}, self;
}
Object* set_microsecond(Object* self, int64_t microsecond) {
    if (microsecond < 0 || microsecond >= microseconds_per_second) {
        throw_argument_as("DateRangeError", 1, "must be between 0 and 999999, {} given", microsecond);
    }
    return moment_of(self).microsecond = microsecond, self;
}

Rc<String> format(Object* self, std::string_view letters) { return moment_of(self).format(letters); }
Rc<Object> get_zone(Object* self) { return make_zone_object(moment_of(self).zone); }
int64_t get_timestamp(Object* self) { return moment_of(self).timestamp; }
int64_t get_microsecond(Object* self) { return moment_of(self).microsecond; }
int64_t get_offset(Object* self) { return moment_of(self).zone.at(get_timestamp(self)).offset; }

Rc<Object> diff(Object* self, Object* other, bool is_absolute) {
    const Moment &from = moment_of(self), &to = moment_of(other);
    const bool is_inverted = from > to;
    const auto [span, days] = span_between(is_inverted ? to : from, is_inverted ? from : to, is_inverted);
    return make_interval(span, is_inverted && !is_absolute, days);
}

ArrayRc with_own_fields(ArrayRc fields, const Moment& moment) {
    fields.set("date"_s, moment.format("x-m-d H:i:s.u"));
    return describe_zone(fields, moment.zone), fields;
}

ArrayRc view(Object* self) {
    return self->native<Moment>().zone.kind() ? with_own_fields(mangled_properties(self), moment_of(self))
                                              : mangled_properties(self);
}

ArrayRc serialize(Object* self) { return joined(with_own_fields({}, moment_of(self)), mangled_properties(self)); }

Moment moment_from_fields(const Array* fields) {
    const Value text = fields->get("date"_s);
    const std::optional<TimeZone> zone = zone_from_fields(fields);
    const ParsedTime parsed =
        parse_time(text.is_string() && text.as_string()->size() ? text.as_string()->view() : "now");
    if (!zone || !text.is_string() || !parsed.errors.empty())
        throw_bad_serialization(request.frame->function->scope->name->view());
    return parsed.resolved(Moment::now(*zone));
}

void load(Object* self, Array* fields) { self->native<Moment>() = moment_from_fields(fields); }

void unserialize(Object* self, Array* fields) {
    load(self, fields);
    restore_properties(self, fields, with_own_fields({}, moment_of(self)));
}

Rc<Object> set_state(Array* fields) { return make(request.frame->function->scope, moment_from_fields(fields)); }

int compare(Object* left, Object* right) {
    const Moment &a = left->native<Moment>(), &b = right->native<Moment>();
    if (!a.zone.kind() || !b.zone.kind())
        throw_new("DateObjectError", "Trying to compare an incomplete DateTime or DateTimeImmutable object");
    return (a > b) - (a < b);
}

constexpr BuiltinFunction functions[] = {
    function<Creating<"DateTime", from_text>::call>(
        "date_create(string $datetime = 'now', ?DateTimeZone $timezone = null): DateTime|false"),
    function<Creating<"DateTimeImmutable", from_text>::call>(
        "date_create_immutable(string $datetime = 'now', ?DateTimeZone $timezone = null): DateTimeImmutable|false"),
    function<Creating<"DateTime", from_format>::call>(
        "date_create_from_format(string $format, string $datetime, ?DateTimeZone $timezone = null): DateTime|false"),
    function<Creating<"DateTimeImmutable", from_format>::call>(
        "date_create_immutable_from_format(string $format, string $datetime, ?DateTimeZone $timezone = null): "
        "DateTimeImmutable|false"),
    function<get_last_errors>("date_get_last_errors(): array|false"),
    function<format>("date_format(DateTimeInterface $object, string $format): string"),
    function<modify<false>>("date_modify(DateTime $object, string $modifier): DateTime|false"),
    function<add<false>>("date_add(DateTime $object, DateInterval $interval): DateTime"),
    function<add<true>>("date_sub(DateTime $object, DateInterval $interval): DateTime"),
    function<get_zone>("date_timezone_get(DateTimeInterface $object): DateTimeZone|false"),
    function<set_zone>("date_timezone_set(DateTime $object, DateTimeZone $timezone): DateTime"),
    function<get_offset>("date_offset_get(DateTimeInterface $object): int"),
    function<diff>("date_diff(DateTimeInterface $baseObject, DateTimeInterface $targetObject, bool $absolute = false): "
                   "DateInterval"),
    function<set_time>(
        "date_time_set(DateTime $object, int $hour, int $minute, int $second = 0, int $microsecond = 0): DateTime"),
    function<set_date>("date_date_set(DateTime $object, int $year, int $month, int $day): DateTime"),
    function<set_iso_date>("date_isodate_set(DateTime $object, int $year, int $week, int $dayOfWeek = 1): DateTime"),
    function<set_timestamp>("date_timestamp_set(DateTime $object, int $timestamp): DateTime"),
    function<get_timestamp>("date_timestamp_get(DateTimeInterface $object): int"),
};
constexpr BuiltinFunction interface_methods[] = {
    abstract_method("format(string $format): tentative string"),
    abstract_method("getTimezone(): tentative DateTimeZone|false"),
    abstract_method("getOffset(): tentative int"),
    abstract_method("getTimestamp(): tentative int"),
    abstract_method("getMicrosecond(): int"),
    abstract_method("diff(DateTimeInterface $targetObject, bool $absolute = false): tentative DateInterval"),
    abstract_method(wakeup_signature).deprecated("8.5", wakeup_is_obsolete),
    abstract_method("__serialize(): array"),
    abstract_method("__unserialize(array $data): void"),
};
constexpr BuiltinConstant formats[] = {
    constant("ATOM", "Y-m-d\\TH:i:sP"),
    constant("COOKIE", "l, d-M-Y H:i:s T"),
    constant("ISO8601", "Y-m-d\\TH:i:sO"),
    constant("ISO8601_EXPANDED", "X-m-d\\TH:i:sP"),
    constant("RFC822", "D, d M y H:i:s O"),
    constant("RFC850", "l, d-M-y H:i:s T"),
    constant("RFC1036", "D, d M y H:i:s O"),
    constant("RFC1123", "D, d M Y H:i:s O"),
    constant("RFC7231", "D, d M Y H:i:s \\G\\M\\T")
        .deprecated("8.5", "as this format ignores the associated timezone and always uses GMT"),
    constant("RFC2822", "D, d M Y H:i:s O"),
    constant("RFC3339", "Y-m-d\\TH:i:sP"),
    constant("RFC3339_EXTENDED", "Y-m-d\\TH:i:s.vP"),
    constant("RSS", "D, d M Y H:i:s O"),
    constant("W3C", "Y-m-d\\TH:i:sP"),
};
constexpr BuiltinFunction mutable_methods[] = {
    method<construct>("__construct(string $datetime = 'now', ?DateTimeZone $timezone = null)"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    wakeup_method<load>(),
    function<set_state>("static __set_state(array $array): tentative DateTime"),
    method<from_object>("static createFromImmutable(DateTimeImmutable $object): tentative static"),
    method<from_object>("static createFromInterface(DateTimeInterface $object): DateTime"),
    method<from_format>("static createFromFormat(string $format, string $datetime, ?DateTimeZone $timezone = null): "
                        "tentative DateTime|false"),
    method<from_timestamp>("static createFromTimestamp(int|float $timestamp): tentative static"),
    function<get_last_errors>("static getLastErrors(): tentative array|false"),
    method<format>("format(string $format): tentative string"),
    method<modify<true>>("modify(string $modifier): tentative DateTime"),
    method<add<false>>("add(DateInterval $interval): tentative DateTime"),
    method<add<true>>("sub(DateInterval $interval): tentative DateTime"),
    method<get_zone>("getTimezone(): tentative DateTimeZone|false"),
    method<set_zone>("setTimezone(DateTimeZone $timezone): tentative DateTime"),
    method<get_offset>("getOffset(): tentative int"),
    method<get_microsecond>("getMicrosecond(): int"),
    method<set_time>("setTime(int $hour, int $minute, int $second = 0, int $microsecond = 0): tentative DateTime"),
    method<set_date>("setDate(int $year, int $month, int $day): tentative DateTime"),
    method<set_iso_date>("setISODate(int $year, int $week, int $dayOfWeek = 1): tentative DateTime"),
    method<set_timestamp>("setTimestamp(int $timestamp): tentative DateTime"),
    method<set_microsecond>("setMicrosecond(int $microsecond): static"),
    method<get_timestamp>("getTimestamp(): tentative int"),
    method<diff>("diff(DateTimeInterface $targetObject, bool $absolute = false): tentative DateInterval"),
};
constexpr BuiltinFunction immutable_methods[] = {
    method<construct>("__construct(string $datetime = 'now', ?DateTimeZone $timezone = null)"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    wakeup_method<load>(),
    function<set_state>("static __set_state(array $array): tentative DateTimeImmutable"),
    method<from_format>("static createFromFormat(string $format, string $datetime, ?DateTimeZone $timezone = null): "
                        "tentative DateTimeImmutable|false"),
    method<from_timestamp>("static createFromTimestamp(int|float $timestamp): tentative static"),
    function<get_last_errors>("static getLastErrors(): tentative array|false"),
    method<format>("format(string $format): tentative string"),
    method<get_zone>("getTimezone(): tentative DateTimeZone|false"),
    method<get_offset>("getOffset(): tentative int"),
    method<get_timestamp>("getTimestamp(): tentative int"),
    method<get_microsecond>("getMicrosecond(): int"),
    method<diff>("diff(DateTimeInterface $targetObject, bool $absolute = false): tentative DateInterval"),
    method<OnCopy<modify<true>>::call>("#[NoDiscard] modify(string $modifier): tentative DateTimeImmutable"),
    method<OnCopy<add<false>>::call>("#[NoDiscard] add(DateInterval $interval): tentative DateTimeImmutable"),
    method<OnCopy<add<true>>::call>("#[NoDiscard] sub(DateInterval $interval): tentative DateTimeImmutable"),
    method<OnCopy<set_zone>::call>("#[NoDiscard] setTimezone(DateTimeZone $timezone): tentative DateTimeImmutable"),
    method<OnCopy<set_time>::call>("#[NoDiscard] setTime(int $hour, int $minute, int $second = 0, int $microsecond = "
                                   "0): tentative DateTimeImmutable"),
    method<OnCopy<set_date>::call>(
        "#[NoDiscard] setDate(int $year, int $month, int $day): tentative DateTimeImmutable"),
    method<OnCopy<set_iso_date>::call>(
        "#[NoDiscard] setISODate(int $year, int $week, int $dayOfWeek = 1): tentative DateTimeImmutable"),
    method<OnCopy<set_timestamp>::call>("#[NoDiscard] setTimestamp(int $timestamp): tentative DateTimeImmutable"),
    method<OnCopy<set_microsecond>::call>("#[NoDiscard] setMicrosecond(int $microsecond): static"),
    method<from_object>("static createFromMutable(DateTime $object): tentative static"),
    method<from_object>("static createFromInterface(DateTimeInterface $object): DateTimeImmutable"),
};
constexpr ObjectHandlers handlers = handlers_for<Moment>(compare, view);
constexpr BuiltinClass classes[] = {
    BuiltinClass("interface DateTimeInterface").with(interface_methods).with(formats),
    BuiltinClass("class DateTime implements DateTimeInterface").with(mutable_methods).with_state<Moment>(handlers),
    BuiltinClass("class DateTimeImmutable implements DateTimeInterface")
        .with(immutable_methods)
        .with_state<Moment>(handlers),
};
ZOU_BUILTINS("date", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::date
