// Enum cases, and the members that every enum has.
#pragma once

#include "runtime/builtin_declarations.h"
#include "runtime/class.h"

namespace zou {

/// The slots of a case.
constexpr uint32_t enum_name_slot = 0, enum_value_slot = 1;

/// `cases`, and for a backed enum `from` and `tryFrom`.
std::span<const BuiltinFunction> enum_methods(bool is_backed);
/// The object of a case.
Owned make_enum_case(const ClassConstant& constant);
/// Fills `cases_by_value`, or throws if the values do not fit.
void index_enum_cases(Class* klass);

} // namespace zou
