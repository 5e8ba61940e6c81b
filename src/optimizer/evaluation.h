// Running an instruction on constants. The result is undef if it is not known, if anything would be raised or thrown,
// or if it would depend on a setting.
#pragma once

#include "bytecode/body.h"
#include "optimizer/file_scope.h"

#include <optional>

namespace zou {
struct Function;
}

namespace zou::optimizer {

/// An operand that is not known, or unused, is undef.
Owned evaluate_op(const Op& op, Value op1, Value op2);
Owned evaluate_class_constant(const Body& body, const Scope& scope, const Op& op);
Owned evaluate_call(const Function* builtin, std::span<const Value> arguments);
/// Where a conditional jump goes, given its first operand.
std::optional<uint32_t> evaluate_jump(const Body& body, uint32_t index, Value op1);

/// Whether two constants cannot be told apart, as 0.0 and -0.0 can.
bool is_same_constant(Value a, Value b);

} // namespace zou::optimizer
