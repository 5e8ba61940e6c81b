// The properties of an object as dumps and encoders see them.
#pragma once

#include "value/array.h"
#include "value/object.h"

namespace zou {

/// A key of `mangled_properties` taken apart.
struct PropertyName {
    std::string_view name;
    std::string_view owner; ///< Empty if public, "*" if protected, else the class that it is private to.

    explicit PropertyName(std::string_view mangled);
};

/// What `var_export`, `json_encode` and `serialize` see. Names are mangled.
ArrayRc exported_properties(Object* object);
/// What `__debugInfo` or a built-in class shows in the place of the properties, if anything.
std::optional<ArrayRc> debug_view(Object* object);

bool is_enum_case(const Object* object);
String* enum_case_name(Object* object);
/// Undef unless the enum is backed.
Value enum_case_value(Object* object);

} // namespace zou
