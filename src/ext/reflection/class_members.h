// The methods of ReflectionClass that are about its members.
#pragma once

#include "ext/reflection/reflectors.h"

namespace zou::reflection {

Rc<Object> get_constructor(ClassReflector& self);
bool has_method(ClassReflector& self, std::string_view name);
Rc<Object> get_method(ClassReflector& self, std::string_view name);
ArrayRc get_methods(ClassReflector& self, std::optional<int64_t> filter);

bool has_property(ClassReflector& self, String* name);
Rc<Object> get_property(ClassReflector& self, String* name);
ArrayRc get_properties(ClassReflector& self, std::optional<int64_t> filter);
ArrayRc get_default_properties(ClassReflector& self);
ArrayRc get_static_properties(ClassReflector& self);
Value get_static_property(ClassReflector& self, String* name, Value fallback);
void set_static_property(ClassReflector& self, String* name, Value value);

bool has_constant(ClassReflector& self, String* name);
Value get_constant(ClassReflector& self, String* name);
ArrayRc get_constants(ClassReflector& self, std::optional<int64_t> filter);
Rc<Object> get_constant_reflector(ClassReflector& self, String* name);
ArrayRc get_constant_reflectors(ClassReflector& self, std::optional<int64_t> filter);

ArrayRc get_trait_aliases(ClassReflector& self);

} // namespace zou::reflection
