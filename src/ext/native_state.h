// Helpers for built-in classes that keep their state in a C++ struct.
#pragma once

#include "runtime/builtin.h"
#include "runtime/disabled_functions.h"

namespace zou {

/// The handlers that follow from the struct itself, added to `more`. It shows the collector its values through
/// `visit(ValueVisitor)`, and its objects can be cloned if it has `copy_from(State&)`.
///
/// The state ends where the object begins. So that of a subclass has its parent's as its last member.
template <class State> consteval ObjectHandlers handlers_for(ObjectHandlers more = {}) {
    more.construct_state = [](Object* object) { new (&object->native<State>()) State; };
    more.destroy_state = [](Object* object) { object->native<State>().~State(); };
    if constexpr (requires(State state, ValueVisitor visitor) { state.visit(visitor); }) {
        more.visit_state = [](Object* object, ValueVisitor visitor) { object->native<State>().visit(visitor); };
        more.clear_state = [](Object* object) {
            object->native<State>().~State();
            new (&object->native<State>()) State;
        };
    }
    if constexpr (requires(State state) { state.copy_from(state); })
        more.clone_state = [](Object* from, Object* to) { to->native<State>().copy_from(from->native<State>()); };
    return more;
}

template <class State> constexpr ObjectHandlers plain_handlers = handlers_for<State>();

template <class State>
consteval BuiltinClass class_with_state(const char* header, const ObjectHandlers& handlers = plain_handlers<State>) {
    return BuiltinClass(header).with_state<State>(handlers);
}

template <class T> void visit_if_set(ValueVisitor visitor, const Rc<T>& handle) {
    if (handle) visitor(handle);
}

/// Calls a public method that the class of `object` is known to have, by its lower-case name.
template <class... A> Owned call_named(Object* object, String* lower_name, const A&... arguments) {
    return call_method(object, object->klass->methods.find(lower_name), arguments...);
}

/// The method, if a subclass written in PHP has overridden it; else null.
inline Function* find_override(const Object* object, String* lower_name) {
    Function* method = object->klass->methods.find(lower_name);
    return method->def ? method : nullptr;
}

template <class... A> Owned call_builtin(std::string_view function, const A&... arguments) {
    return call(Callable{builtin_function_even_if_disabled(function)}, arguments...);
}

/// `new $class(...$arguments)`, for a class that has a constructor.
template <class... A> Rc<Object> construct_object(Class* klass, const A&... arguments) {
    Rc<Object> object = instantiate(klass);
    call_method(object, klass->magic.constructor, arguments...);
    return object;
}

} // namespace zou
