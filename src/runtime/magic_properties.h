// Calling `__get`, `__set`, `__isset` and `__unset`. Each is off, for one name of one object, while it runs for that.
#pragma once

#include "runtime/class.h"

namespace zou {

/// Whether the class has that magic method, and it is not running for this name of this object.
bool can_use_magic(const Function* method, const Object* object, const String* name);
/// The result is a reference if the method returns one. `value` is for `__set`.
Owned call_magic(Function* method, Object* object, String* name, Value value = Value::undef());
/// Runs `access` while the magic methods that are off for that name of a lazy object are off for `instance` too.
void with_magic_of(const Object* lazy, Object* instance, const String* name, FunctionRef<void()> access);
/// `call_method` that lets a returned reference through.
Owned call_keeping_reference(Object* object, Function* method, std::span<const Value> arguments);

} // namespace zou
