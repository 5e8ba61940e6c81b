// The attributes that the engine itself acts on.
#pragma once

#include "runtime/builtin_declarations.h"
#include "runtime/class.h"

namespace zou {

using Attributes = RelativeList<AttributeDef>;

const AttributeDef* find_attribute(const Attributes& attributes, std::string_view name);

/// Raises "`subject` is deprecated", with the details that #[\Deprecated] gives.
void report_deprecation(std::string_view subject, const Attributes& attributes, Class* scope);
void report_deprecation(std::string_view subject, const BuiltinDeprecation& details);
/// The message of #[\NoDiscard] on a built-in. Only methods that return a changed copy have it.
std::string reason_not_to_discard(const Function* builtin);

} // namespace zou
