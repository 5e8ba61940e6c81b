// What one instruction does to types and ranges, given those of its operands.
#pragma once

#include "optimizer/analysis.h"

namespace zou::optimizer {

Inferred result_of(const Analysis& analysis, uint32_t index);
// For operands that the instruction writes.
Inferred op1_after(const Analysis& analysis, uint32_t index);
Inferred op2_after(const Analysis& analysis, uint32_t index);

/// Whether the check of a declared type lets every such value through unchanged.
bool passes_check(const Inferred& value, const TypeDef& type, const Scope& scope);

/// The operator that a `++` or `--` applies, with 1.
inline Opcode operator_of_step(Opcode step) {
    return step == Opcode::PRE_INC || step == Opcode::POST_INC ? Opcode::ADD : Opcode::SUB;
}

} // namespace zou::optimizer
