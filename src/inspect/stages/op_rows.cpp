#include "inspect/stages/op_rows.h"

#include "bytecode/flow_graph.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

void add_operand(Fields& fields, std::string_view name, const Body& body, OperandKind kind, uint32_t number) {
    constexpr std::string_view kinds[] = {"", "const", "tmp", "var", "cv"};
    if (kind == OperandKind::Unused) return;
    Fields operand = {{"kind", std::string(kinds[static_cast<size_t>(kind)])},
                      {"text", operand_text(body, kind, number)}};
    if (kind == OperandKind::Cv) operand.push_back({"name", std::string(body.def->variables[number].view())});
    if (kind == OperandKind::Const) {
        const Value literal = body.literals[number];
        if (literal.is_int()) operand.push_back({"value", literal.as_int()});
        if (literal.is_bool()) operand.push_back({"value", literal.as_bool()});
        if (literal.is_string()) operand.push_back({"value", std::string(body.text(number))});
    } else {
        operand.push_back({"number", kind == OperandKind::Cv ? number : body.def->variables.size() + number});
    }
    fields.push_back({name, std::move(operand)});
}

} // namespace

Row op_row(const Body& body, uint32_t index, const OpStyle& style) {
    const Op& op = body.ops[index];
    Row row{.line = op.line,
            .label = fmt::format("{:04}", index),
            .text = op_text(body, index, style),
            .opcode = describe(op.opcode).name,
            .fields = {{"index", index}}};
    add_operand(row.fields, "op1", body, op.op1_kind, op.op1);
    add_operand(row.fields, "op2", body, op.op2_kind, op.op2);
    add_operand(row.fields, "result", body, op.result_kind, op.result);
    if (describe(op.opcode).extended != Role::None) row.fields.push_back({"extended", op.extended});
    std::vector<int64_t> targets;
    for_each_jump_target(body, op, [&](uint32_t target) { targets.push_back(target); });
    if (!targets.empty()) row.fields.push_back({"targets", std::move(targets)});
    return row;
}

void add_try_rows(std::vector<Row>& rows, const Body& body) {
    for (const TryRegion& region : body.try_regions) {
        Row& row = rows.emplace_back(Row{.kind = Row::Kind::Comment});
        const auto add = [&](std::string_view part, uint32_t index) {
            row.text += fmt::format("{} {} at {:04}", row.text.empty() ? ";" : ",", part, index);
            row.fields.push_back({part, index});
        };
        add("try", region.try_start);
        if (region.catch_start) add("catch", region.catch_start);
        if (region.finally_start) add("finally", region.finally_start);
    }
}

} // namespace zou::inspect
