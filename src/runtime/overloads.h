// Built-in classes that decide for themselves what `->`, `[]` and a test of truth mean, with no magic methods or
// interfaces that a program could see.
#pragma once

#include "runtime/builtin_declarations.h"
#include "runtime/objects.h"
#include "runtime/properties.h"

#include <array>

namespace zou {

/// A virtual property whose value C++ keeps. Unlike one with hooks, it is left out of lists of the object's properties.
struct Accessor {
    const char* declaration; ///< Such as "virtual string $name".
    Owned (*get)(Object*);
    void (*set)(Object*, Value) = nullptr; ///< The value has the declared type.
    bool is_deprecated = false;
    bool (*is_available)(Object*) = nullptr; ///< If it says no, `isset` and `??` do not call `get`.
};

/// What to give `BuiltinClass::with` for a table of accessors.
template <const auto& accessors>
constexpr auto property_declarations = [] {
    std::array<const char*, std::size(accessors)> declarations{};
    for (size_t i = 0; i < declarations.size(); ++i) declarations[i] = accessors[i].declaration;
    return declarations;
}();

/// The key is a property's name or an element's offset, and undef for `[]`.
struct MemberOverloads {
    Owned (*read)(Object*, Value key, Access) = nullptr;
    void (*write)(Object*, Value key, Value value) = nullptr;
    bool (*has)(Object*, Value key, bool non_empty) = nullptr;
    void (*unset)(Object*, Value key) = nullptr;
};

bool has_overloaded_element(Object* object, Value key, bool non_empty);

/// Handlers with more to them. Each part is optional.
struct Overloads : ObjectHandlers {
    /// The class's own, in the order of its declarations.
    std::span<const Accessor> accessors;
    /// All four or none. They take the place of all properties, declared ones too.
    MemberOverloads properties;
    MemberOverloads elements;
    /// Asked if the object has the flag `Object::is_false`.
    bool (*is_true)(Object*) = nullptr;
    /// What runs in the place of the static method of the same name, when that is called with `->`.
    std::span<const BuiltinFunction> instance_forms;

    consteval Overloads(ObjectHandlers handlers, std::span<const Accessor> accessors, MemberOverloads properties = {},
                        MemberOverloads elements = {}, bool (*is_true)(Object*) = nullptr)
        : ObjectHandlers(handlers), accessors(accessors), properties(properties), elements(elements), is_true(is_true) {
        has_element = has_overloaded_element;
    }
};

/// Null for most classes.
inline const Overloads* overloads_of(const Class* klass) {
    const ObjectHandlers* handlers = klass->handlers;
    return handlers && handlers->has_element == has_overloaded_element ? static_cast<const Overloads*>(handlers)
                                                                       : nullptr;
}

inline const MemberOverloads* overloaded_properties_of(const Class* klass) {
    const Overloads* overloads = overloads_of(klass);
    return overloads && overloads->properties.read ? &overloads->properties : nullptr;
}

/// Null unless the property has one.
inline const Accessor* accessor_of(const Property& property) {
    const bool is_native = property.is(modifier::is_virtual) && property.owner->builtin && !property.get_hook;
    return is_native ? &overloads_of(property.owner)->accessors[property.slot] : nullptr;
}

/// The plain properties, and then what `get` gives for each accessor, unless undef: a class's before its parent's.
ArrayRc properties_with_accessors(Object* object, FunctionRef<Owned(const Accessor&)> get);

} // namespace zou
