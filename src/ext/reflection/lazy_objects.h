// The methods of ReflectionClass that make and ask about lazy objects.
#pragma once

#include "ext/reflection/reflectors.h"

namespace zou::reflection {

constexpr int64_t skip_initialization_on_serialize = 8;
constexpr int64_t skip_destructor = 16;

Rc<Object> new_lazy_ghost(ClassReflector& self, const Callable& initializer, int64_t options);
Rc<Object> new_lazy_proxy(ClassReflector& self, const Callable& factory, int64_t options);
void reset_as_lazy_ghost(ClassReflector& self, Object* object, const Callable& initializer, int64_t options);
void reset_as_lazy_proxy(ClassReflector& self, Object* object, const Callable& factory, int64_t options);
Object* initialize_lazy(ClassReflector& self, Object* object);
bool is_uninitialized_lazy_object(ClassReflector& self, Object* object);
Object* mark_lazy_as_initialized(ClassReflector& self, Object* object);
Value get_lazy_initializer(ClassReflector& self, Object* object);

/// The first argument, which must be an instance of `klass`.
Object* checked_instance(const Class* klass, Object* object);

} // namespace zou::reflection
