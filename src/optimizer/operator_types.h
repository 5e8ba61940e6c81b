// The types and ranges that PHP's operators give. Operands are as they are read: never undef or a reference.
#pragma once

#include "optimizer/inferred.h"

namespace zou::optimizer {

/// ADD to POW, and SPACESHIP.
Inferred arithmetic_result(Opcode opcode, const Inferred& left, const Inferred& right);
/// IS_IDENTICAL to IS_SMALLER_OR_EQUAL.
Inferred comparison_result(Opcode opcode, const Inferred& left, const Inferred& right);
/// Whether ADD, SUB or MUL stays among the ints, when both operands are ints.
bool cannot_overflow(Opcode opcode, Range left, Range right);
/// Whether a binary operator or comparison neither raises, throws nor runs user code.
bool is_silent(Opcode opcode, const Inferred& left, const Inferred& right);

inline Inferred boolean(std::optional<bool> outcome = std::nullopt) {
    return {!outcome ? may::boolean : *outcome ? may::be_true : may::be_false};
}

} // namespace zou::optimizer
