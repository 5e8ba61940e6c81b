// DateTimeZone, and the exceptions of dates.
#include "ext/date/objects.h"
#include "ext/date/zone_catalog.h"
#include "ext/setting_errors.h"
#include "ext/standard/object_views.h"
#include "ext/standard/records.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

namespace zou::date {

namespace {

/// Nothing, with the reason in `error`, unless all of `name` is a zone.
std::optional<TimeZone> read_zone(std::string_view name, std::string& error) {
    std::string_view rest = name;
    const std::optional<TimeZone> zone = TimeZone::take(rest);
    const bool is_known = zone && rest.empty();
    if (is_known && std::abs(zone->at(0).offset) < 100 * 3600) return zone;
    error = fmt::format("{} ({})", is_known ? "Timezone offset is out of range" : "Unknown or bad timezone", name);
    return TimeZone::of_identifier(name);
}

void construct(TimeZone& self, Path name) {
    std::string error;
    const std::optional<TimeZone> zone = read_zone(name, error);
    if (!zone) throw_as("DateInvalidTimeZoneException", "DateTimeZone::__construct(): {}", error);
    self = *zone;
}

Rc<Object> timezone_open(Path name) {
    std::string error;
    const std::optional<TimeZone> zone = read_zone(name, error);
    return zone ? make_zone_object(*zone) : (function_warning("{}", error), nullptr);
}

Rc<String> get_name(Object* self) { return String::make(zone_of(self).name()); }
int64_t get_offset(Object* self, Object* moment) { return zone_of(self).at(moment_of(moment).timestamp).offset; }

Owned get_transitions(Object* self, int64_t start, int64_t end) {
    const TimeZone& zone = zone_of(self);
    if (zone.kind() != TimeZone::Identifier) return false;
    std::vector<int64_t> times = zone.changes_between(start, end);
    times.insert(times.begin(), start);
    ArrayRc transitions;
    for (const int64_t time : times) {
        const LocalTimeType type = zone.at(time);
        transitions.append(record_of({{"ts", time},
                                      {"time", Moment{time, 0, TimeZone::utc()}.format("x-m-d\\TH:i:sP")},
                                      {"offset", type.offset},
                                      {"isdst", type.is_summer},
                                      {"abbr", String::make(type.abbreviation)}}));
    }
    return transitions;
}

ArrayRc view(Object* self) {
    ArrayRc fields = mangled_properties(self);
    if (self->native<TimeZone>().kind()) describe_zone(fields, zone_of(self));
    return fields;
}

ArrayRc serialize(Object* self) {
    ArrayRc fields;
    describe_zone(fields, zone_of(self));
    return joined(std::move(fields), mangled_properties(self));
}

void load(Object* self, Array* fields) {
    const std::optional<TimeZone> zone = zone_from_fields(fields);
    if (!zone) throw_bad_serialization("DateTimeZone");
    self->native<TimeZone>() = *zone;
}

void unserialize(Object* self, Array* fields) {
    load(self, fields);
    ArrayRc own;
    describe_zone(own, zone_of(self));
    restore_properties(self, fields, own);
}

Rc<Object> set_state(Array* fields) {
    Rc<Object> object = make_zone_object({});
    return load(object, fields), object;
}

int compare(Object* left, Object* right) {
    const TimeZone &a = left->native<TimeZone>(), &b = right->native<TimeZone>();
    if (!a.kind() || !b.kind()) throw_new("DateObjectError", "Trying to compare uninitialized DateTimeZone objects");
    if (a.kind() != b.kind()) throw_new("DateException", "Cannot compare two different kinds of DateTimeZone objects");
    return a.name() != b.name();
}

bool accepts_setting(std::string_view name, std::string_view value) {
    if (name != "date.timezone" || TimeZone::of_identifier(value)) return true;
    const std::string kept = request.frame ? std::string(setting_text(name)) : "UTC";
    return raise_for_setting(E_WARNING, "Invalid date.timezone value '{}', using '{}' instead", value, kept), false;
}

constexpr BuiltinFunction functions[] = {
    function<get_transitions>("timezone_transitions_get(DateTimeZone $object, int $timestampBegin = PHP_INT_MIN, int "
                              "$timestampEnd = 2147483647): array|false"),
    function<timezone_open>("timezone_open(string $timezone): DateTimeZone|false"),
    function<get_name>("timezone_name_get(DateTimeZone $object): string"),
    function<get_offset>("timezone_offset_get(DateTimeZone $object, DateTimeInterface $datetime): int"),
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string $timezone)"),
    method<get_name>("getName(): tentative string"),
    method<get_offset>("getOffset(DateTimeInterface $datetime): tentative int"),
    method<get_transitions>(
        "getTransitions(int $timestampBegin = PHP_INT_MIN, int $timestampEnd = 2147483647): tentative array|false"),
    method<location_of>("getLocation(): tentative array|false"),
    function<list_abbreviations>("static listAbbreviations(): tentative array"),
    function<list_identifiers>(
        "static listIdentifiers(int $timezoneGroup = DateTimeZone::ALL, ?string $countryCode = null): tentative array"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    wakeup_method<load>(),
    function<set_state>("static __set_state(array $array): tentative DateTimeZone"),
};
constexpr BuiltinConstant groups[] = {
    constant("AFRICA", 1),         constant("AMERICA", 2),        constant("ANTARCTICA", 4), constant("ARCTIC", 8),
    constant("ASIA", 16),          constant("ATLANTIC", 32),      constant("AUSTRALIA", 64), constant("EUROPE", 128),
    constant("INDIAN", 256),       constant("PACIFIC", 512),      constant("UTC", 1024),     constant("ALL", 2047),
    constant("ALL_WITH_BC", 4095), constant("PER_COUNTRY", 4096),
};
constexpr ObjectHandlers handlers = handlers_for<TimeZone>(compare, view);
constexpr BuiltinClass classes[] = {
    BuiltinClass("class DateTimeZone").with(methods).with(groups).with_state<TimeZone>(handlers),
    BuiltinClass("class DateError extends Error"),
    BuiltinClass("class DateObjectError extends DateError"),
    BuiltinClass("class DateRangeError extends DateError"),
    BuiltinClass("class DateException extends Exception"),
    BuiltinClass("class DateInvalidTimeZoneException extends DateException"),
    BuiltinClass("class DateInvalidOperationException extends DateException"),
    BuiltinClass("class DateMalformedStringException extends DateException"),
    BuiltinClass("class DateMalformedIntervalStringException extends DateException"),
    BuiltinClass("class DateMalformedPeriodStringException extends DateException"),
};
ZOU_BUILTINS("date", .functions = functions, .classes = classes, .accepts_setting = accepts_setting);

} // namespace

void throw_uninitialized(const Class* klass) {
    const Class* root = klass->ancestors[0];
    throw_as(
        "DateObjectError",
        "Object of type {}{} has not been correctly initialized by calling parent::__construct() in its constructor",
        klass->name->data(), root == klass ? "" : fmt::format(" (inheriting {})", root->name->view()));
}

void throw_bad_serialization(std::string_view class_name) {
    throw_error("Invalid serialization data for {} object", class_name);
}

const TimeZone& zone_of(Object* object) {
    if (!object->native<TimeZone>().kind()) throw_uninitialized(object);
    return object->native<TimeZone>();
}

Rc<Object> make_zone_object(const TimeZone& zone) {
    Rc<Object> object = instantiate(builtin_class<"DateTimeZone">());
    object->native<TimeZone>() = zone;
    return object;
}

void describe_zone(ArrayRc& fields, const TimeZone& zone) {
    fields.set("timezone_type"_s, int{zone.kind()});
    fields.set("timezone"_s, String::make(zone.name()));
}

std::optional<TimeZone> zone_from_fields(const Array* fields) {
    const Value kind = fields->get("timezone_type"_s), name = fields->get("timezone"_s);
    if (!kind.is_int() || !name.is_string() || kind.as_int() < TimeZone::Offset || kind.as_int() > TimeZone::Identifier)
        return {};
    std::string error;
    return kind.as_int() == TimeZone::Identifier ? TimeZone::of_identifier(name.as_string()->view())
                                                 : read_zone(name.as_string()->view(), error);
}

ArrayRc joined(ArrayRc first, const Array* second) {
    for (const auto [name, value] : *second) first.set(name, value);
    return first;
}

void restore_properties(Object* object, const Array* fields, const Array* own) {
    for (const auto [key, value] : *fields) {
        if (key.is_int() || own->contains(key)) continue;
        const PropertyName property(key.as_string()->view());
        Class* scope =
            !property.owner.empty() && property.owner != "*" ? find_class(property.owner) : object->klass.get();
        if (scope) write_property(object, String::make(property.name), value.deref(), scope, false);
    }
}

} // namespace zou::date
