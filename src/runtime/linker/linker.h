// What the table of symbols and the linker need of each other.
#pragma once

#include "runtime/class.h"

namespace zou {

Class* link_builtin_class(const BuiltinClass& declaration);
/// Whether the declaration of a class of this name has begun and not ended.
bool is_being_linked(std::string_view name);
/// Binds the name of a class that has been linked.
void bind_class(Class* klass, Class** slot);
/// How many names of classes this request has bound, aliases too.
size_t bound_class_count();

} // namespace zou
