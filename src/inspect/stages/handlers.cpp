// What the interpreter runs: the handler that each lowered instruction has been given, and its operands' slots.
#include "inspect/op_text.h"
#include "inspect/stage.h"
#include "inspect/symbols.h"
#include "vm/optimized_code.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

std::string handler_name(const Instruction& instruction) {
    const auto address = reinterpret_cast<uintptr_t>(instruction.handler.get());
    const std::string name = symbol_name(address);
    return name.empty() ? fmt::format("{:#x}", address) : name;
}

/// Such as `op1=Cv[0] op2=Const result=Tmp[3]`, with the numbers of slots in the frame.
std::string operands_text(const Instruction& instruction) {
    std::string text;
    const auto add = [&](std::string_view field, OperandKind kind, Operand operand) {
        if (kind == OperandKind::Unused) return;
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", field, name_of(kind));
        if (kind != OperandKind::Const) text += fmt::format("[{}]", slot_index(operand));
    };
    add("op1", instruction.op1_kind, instruction.op1);
    add("op2", instruction.op2_kind, instruction.op2);
    add("result", instruction.result_kind, instruction.result);
    return text;
}

void add_rows(Section& section, Function* function) {
    const Code& code = optimized_code_of(function);
    section.note = fmt::format("frame of {} slots", slot_index(code.frame_size));
    for (const Instruction& instruction : code.instructions) {
        const uint32_t index = code.index_of(&instruction);
        const std::string handler = instruction.opcode == Opcode::OP_DATA ? "(data)" : handler_name(instruction);
        const std::string operands = operands_text(instruction);
        section.rows.push_back({.line = code.body.ops[index].line,
                                .label = fmt::format("{:04}", index),
                                .text = operands.empty() ? handler : handler + "  " + operands,
                                .note = op_text(code.body, index),
                                .opcode = describe(instruction.opcode).name,
                                .fields = {{"handler", handler}, {"operands", operands}}});
    }
}

} // namespace

Document handler_stage(const Subject& subject) {
    Document document;
    for (const NamedFunction& function : subject.functions)
        add_rows(document.emplace_back(section_for(function)), Function::make(*function.def, nullptr));
    return document;
}

} // namespace zou::inspect
