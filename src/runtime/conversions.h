// PHP's casts, with their diagnostics. References are followed, and undef counts as null.
#pragma once

#include "value/array.h"
#include "value/object.h"

#include <string_view>

namespace zou {

bool to_bool_slowly(Value value);
ZOU_INLINE bool to_bool(Value value) {
    return value.is_bool() || value.is_int() ? value.bits != 0 : to_bool_slowly(value);
}
int64_t to_int(Value value);
double to_float(Value value);
Rc<String> to_string(Value value);
ArrayRc to_array(Value value);
Rc<Object> to_object(Value value);
ArrayRc to_array_of_one(Value value);
/// A table of properties as an array: the name "12" becomes the key 12.
ArrayRc with_canonical_keys(ArrayRc properties);

/// A float where an int is needed: raises the deprecation if it loses precision.
int64_t to_int_implicitly(double number);

/// The type as error messages name it: "int", "bool", "null", or a class name.
std::string_view type_name(Value value);
/// The same, but "true" or "false" for booleans, as in "..., true given".
std::string_view value_name(Value value);
/// What `gettype` gives.
String* legacy_type_name(Value value);

} // namespace zou
