// What the opcode table says, in words.
#pragma once

#include <string>
#include <vector>

namespace zou::inspect {

struct OpcodeExplanation {
    std::string_view name, summary;
    std::string_view op1, op2, extended; ///< Empty if unused.
    std::string effects;
};

std::vector<OpcodeExplanation> explain_opcodes();

/// In Markdown.
std::string opcode_reference();

} // namespace zou::inspect
