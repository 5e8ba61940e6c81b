// Instructions as PHP's dumps show them.
#pragma once

#include "bytecode/body.h"

#include <string>

namespace zou::inspect {

enum class OpField : uint8_t { Op1, Op2, Result };

/// How variables and jump targets are named.
struct OpStyle {
    /// `plain` is the `operand_text` of that field of the instruction `index`.
    virtual std::string variable(uint32_t index, OpField field, std::string plain) const;
    virtual std::string target(uint32_t index) const;
};

/// Such as `T5 = ADD CV0($a) int(1)`.
std::string op_text(const Body& body, uint32_t index, const OpStyle& style = {});

/// Such as `T5`, `CV0($a)` or `int(1)`.
std::string operand_text(const Body& body, OperandKind kind, uint32_t number);

} // namespace zou::inspect
