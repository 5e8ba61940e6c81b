// What the date classes share.
#pragma once

#include "ext/date/parsed_time.h"
#include "runtime/builtin.h"

namespace zou::date {

/// These throw if the object's constructor has not run.
Moment& moment_of(Object* object);
const TimeZone& zone_of(Object* object);
[[noreturn]] void throw_uninitialized(const Class* klass);
[[noreturn]] inline void throw_uninitialized(Object* object) { throw_uninitialized(object->klass.get()); }

Rc<Object> make_zone_object(const TimeZone& zone);
/// The fields "timezone_type" and "timezone", and the way back.
void describe_zone(ArrayRc& fields, const TimeZone& zone);
std::optional<TimeZone> zone_from_fields(const Array* fields);

/// Sets the properties among serialised fields, which are those that `own` lacks.
void restore_properties(Object* object, const Array* fields, const Array* own);
[[noreturn]] void throw_bad_serialization(std::string_view class_name);

/// " at position 2 (x): Unexpected character"
std::string describe_problem(std::string_view text, const ParsedTime::Problem& problem);

/// Adds the fields that `getLastErrors` gives.
void describe_problems(ArrayRc& all, std::span<const ParsedTime::Problem> warnings,
                       std::span<const ParsedTime::Problem> errors);

ArrayRc joined(ArrayRc first, const Array* second);

/// What a DateInterval holds.
struct Interval {
    Span span;
    bool is_inverted = false;
    std::optional<int64_t> total_days;
    std::optional<ParsedTime> phrase; ///< Such as "last day of next month".

    /// Whether it has no opposite to subtract.
    bool is_special() const { return phrase && (phrase->weekday || phrase->working_days || phrase->weekday_of_month); }
    void move(Moment& moment, bool subtracts) const;
};
Interval interval_of(Object* object);
Rc<Object> make_interval(const Span& span, bool is_inverted, std::optional<int64_t> total_days);

/// ISO 8601: any of the parts of "R4/2012-07-01T00:00:00Z/P7D".
struct IsoInterval {
    std::optional<Moment> start, end;
    std::optional<Span> duration;
    int64_t recurrences = 0;
};
std::optional<IsoInterval> read_iso_interval(std::string_view text);

constexpr const char* wakeup_signature = "__wakeup(): tentative void";
constexpr const char* wakeup_is_obsolete =
    "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()";

template <void (*load)(Object*, Array*)> void wake_up(Object* self) { load(self, mangled_properties(self)); }
template <auto load> consteval BuiltinFunction wakeup_method() {
    return method<wake_up<load>>(wakeup_signature).deprecated("8.5", wakeup_is_obsolete);
}

/// The handlers of a class whose state holds no values.
template <class State>
constexpr ObjectHandlers handlers_for(int (*compare)(Object*, Object*), ArrayRc (*view)(Object*)) {
    return {.construct_state = [](Object* object) { new (&object->native<State>()) State; },
            .destroy_state = std::is_trivially_destructible_v<State>
                                 ? nullptr
                                 : +[](Object* object) { object->native<State>().~State(); },
            .clone_state = [](Object* from, Object* to) { to->native<State>() = from->native<State>(); },
            .compare = compare,
            .properties_view = view};
}

} // namespace zou::date
