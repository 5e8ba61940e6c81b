// What SPL's classes share.
#pragma once

#include "ext/standard/object_views.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

namespace zou::spl {

/// Calls a method that the object is sure to have, which a subclass may have overridden.
template <class... A> Owned invoke(Object* object, std::string_view lower_name, const A&... arguments) {
    return call_method(object, object->klass->methods.find(lower_name), arguments...);
}

/// Calls a built-in function.
template <class... A> Owned invoke(std::string_view lower_name, const A&... arguments) {
    return call(Callable{find_builtin_function(lower_name)}, arguments...);
}

/// An object of `klass` whose constructor has run.
template <class... A> Rc<Object> construct_object(Class* klass, const A&... arguments) {
    Rc<Object> object = instantiate(klass);
    call_method(object, klass->magic.constructor, arguments...);
    return object;
}

/// Sets the properties that `mangled_properties` has listed.
inline void restore_properties(Object* object, const Array* members) {
    for (auto [key, value] : *members) {
        const Rc<String> mangled = to_string(key.to_value());
        const PropertyName parts(mangled->view());
        Class* owner = parts.owner.size() > 1 ? find_class(parts.owner) : nullptr;
        write_property(object, String::make(parts.name), value.deref(), owner ? owner : object->klass.get(), false);
    }
}

/// The name under which `__debugInfo` shows a private property.
inline Rc<String> private_name(std::string_view owner, std::string_view name) {
    return String::make(fmt::format("{0}{1}{0}{2}", '\0', owner, name));
}

/// The handlers of a class whose state has `visit`, and can be copied if the class can be cloned.
template <class State> constexpr ObjectHandlers handlers_for() {
    ObjectHandlers handlers{
        .construct_state = [](Object* object) { new (&object->native<State>()) State(); },
        .destroy_state = [](Object* object) { object->native<State>().~State(); },
        .visit_state = [](Object* object, ValueVisitor visit) { object->native<State>().visit(visit); },
        .clear_state = [](Object* object) { std::exchange(object->native<State>(), State()); },
    };
    if constexpr (std::is_copy_assignable_v<State>)
        handlers.clone_state = [](Object* from, Object* to) { to->native<State>() = from->native<State>(); };
    return handlers;
}

[[noreturn]] inline void throw_unconstructed() {
    throw_error("The object is in an invalid state as the parent constructor was not called");
}

} // namespace zou::spl
