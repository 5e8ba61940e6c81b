// Classes whose objects only stand for a handle of a library: functions make them, and no two are equal.
#pragma once

#include "ext/native_state.h"

namespace zou {

template <class State> consteval ObjectHandlers opaque_handlers(const char* refusal_of_new) {
    return handlers_for<State>({.compare = [](Object*, Object*) { return 1; }, .refuses_new = refusal_of_new});
}

template <class State> consteval BuiltinClass opaque_class(const char* header, const ObjectHandlers& handlers) {
    return class_with_state<State>(header, handlers)
        .with(modifier::not_serializable | modifier::forbids_dynamic_properties);
}

} // namespace zou
