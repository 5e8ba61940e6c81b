// The texts that reflectors give as strings.
#pragma once

#include "ext/reflection/reflectors.h"

namespace zou::reflection {

std::string describe_value(Value value);
std::string describe_literal(const Literal& literal);
std::string describe_parameter(const Function* function, uint32_t index);
std::string describe_function(const FunctionReflector& reflector, const std::string& indent = {});
std::string describe_property(const Property* property, std::string_view name, const std::string& indent = {});
std::string describe_constant(const ClassConstant& constant, const std::string& indent = {});
std::string describe_class(Class* klass, Object* instance, const std::string& indent = {});
std::string describe_global_constant(const Constant& constant);

} // namespace zou::reflection
