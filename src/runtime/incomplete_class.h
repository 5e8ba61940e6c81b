// Objects of `__PHP_Incomplete_Class`, which `unserialize` makes for a class that it cannot find. They refuse all use.
#pragma once

#include "runtime/symbols.h"

namespace zou {

inline bool is_incomplete(const Object* object) { return object->klass == builtin_class<"__PHP_Incomplete_Class">(); }

/// The property that keeps the name of the missing class.
inline String* incomplete_class_property() { return "__PHP_Incomplete_Class_Name"_s; }

void warn_of_incomplete_read(const Object* object);
/// `action` is such as "call a method".
[[noreturn]] void refuse_incomplete(const Object* object, std::string_view action);

} // namespace zou
