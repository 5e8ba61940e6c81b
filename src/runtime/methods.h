// The steps of method look-up that calls and callbacks share.
#pragma once

#include "runtime/class.h"

namespace zou {

/// The method that `$object->name()` means in `scope`, which may not be visible there; or null.
Function* find_method_from(const Class* klass, const String* name, const Class* scope);
/// What stands in for a method that an object lacks; null if its class has no `__call`.
Function* instance_trampoline(Class* klass);
/// What stands in for a missing `Class::name()`, where `self` is the caller's `$this`; null if nothing does.
Function* static_call_trampoline(Class* klass, Object* self);

} // namespace zou
