// What the date classes share.
#pragma once

#include "ext/date/parsed_time.h"
#include "runtime/builtin.h"

namespace zou::date {

/// These throw if the object's constructor has not run.
Moment& moment_of(Object* object);
const TimeZone& zone_of(Object* object);
[[noreturn]] void throw_uninitialized(Object* object);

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

/// ISO 8601: "P1Y2M3W4DT5H6M7S" or "P0001-02-03T04:05:06".
std::optional<Span> read_duration(String* duration);
Rc<Object> make_interval(const Span& span, bool is_inverted, std::optional<int64_t> total_days);
void add_interval(Moment& moment, Object* interval, bool subtracts);

/// The handlers of a class whose state is plain data.
template <class State>
constexpr ObjectHandlers handlers_for(int (*compare)(Object*, Object*), ArrayRc (*view)(Object*)) {
    return {.construct_state = [](Object* object) { new (&object->native<State>()) State; },
            .clone_state = [](Object* from, Object* to) { to->native<State>() = from->native<State>(); },
            .compare = compare,
            .properties_view = view};
}

} // namespace zou::date
