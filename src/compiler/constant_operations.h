// Operations on constants, for the compiler and the optimizer. Each gives undef where the operation would raise or
// throw anything, or where an operand is undef.
#pragma once

#include "bytecode/opcode.h"
#include "value/value.h"

namespace zou::compiler {

/// An opcode that `binary_operation` takes.
Owned constant_binary(Opcode opcode, Value left, Value right);
Owned constant_bitwise_not(Value operand);
Owned constant_cast(Tag target, Value operand);
/// `$container[$key]`
Value constant_element(Value container, Value key);
/// The second operand of an IN_ARRAY that gives the same answers as comparing with each element of `haystack`.
Owned constant_haystack(const Array* haystack, bool is_strict);

} // namespace zou::compiler
