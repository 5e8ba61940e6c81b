#include "inspect/vld.h"

#include "base/ascii.h"
#include "bytecode/flow_graph.h"
#include "inspect/functions.h"
#include "inspect/places.h"
#include "value/array.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

using enum Opcode;

/// As `urlencode` does it, in quotes.
std::string string_text(std::string_view bytes) {
    std::string out = "'";
    for (const char c : bytes) {
        if (is_alnum(c) || c == '-' || c == '.' || c == '_')
            out += c;
        else
            out += c == ' ' ? "+" : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return out + "'";
}

std::string literal_text(Value literal) {
    switch (literal.tag) {
    case Tag::Bool: return literal.as_bool() ? "<true>" : "<false>";
    case Tag::Int: return std::to_string(literal.as_int());
    case Tag::Float: return fmt::format("{:g}", literal.as_float());
    case Tag::String: return string_text(literal.as_string()->view());
    case Tag::Array: return "<array>";
    case Tag::Indirect: return "<const ast>";
    default: return "null";
    }
}

class Table {
public:
    explicit Table(const FunctionDef& function)
        : body_(Body::of(function)), graph_(body_), is_branch_start_(body_.ops.size() + 1) {
        for (uint32_t index = 0; index < body_.ops.size(); ++index) {
            if (is_dead(index)) continue;
            const Op& op = body_.ops[index];
            for_each_jump_target(body_, op, [&](uint32_t target) { is_branch_start_[target] = true; });
            if (jump_field(op) && continues_after(op)) is_branch_start_[index + 1] = true;
        }
    }

    std::string text(std::string_view file_name) const {
        const FunctionDef& function = *body_.def;
        std::string variables;
        for (uint32_t i = 0; i < function.variables.size(); ++i)
            variables += fmt::format("{}!{} = ${}", i ? ", " : "", i, function.variables[i].view());
        std::string out = fmt::format(
            "filename:       {}\nfunction name:  {}\nnumber of ops:  {}\ncompiled vars:  {}\n"
            "line     #* E I O op                           fetch          ext  return  operands\n{:-<85}\n",
            file_name, function.name.empty() ? "(null)" : function.name.view(), body_.ops.size(),
            variables.empty() ? "none" : variables, "");
        for (uint32_t index = 0; index < body_.ops.size(); ++index) {
            const std::string line = row(index);
            out.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
        }
        return out;
    }

private:
    bool is_dead(uint32_t index) const { return !graph_.blocks[graph_.block_of[index]].is_reachable; }

    std::string row(uint32_t index) const {
        const Op& op = body_.ops[index];
        const bool starts_line = index == 0 || op.line != body_.ops[index - 1].line;
        const bool is_entry = index == 0 || (op.opcode == CATCH && !is_dead(index));
        const bool ends_branch = index + 1 == body_.ops.size() ||
                                 (!is_dead(index) && (jump_field(op) || describe(op.opcode).has(effect::ends_block)));
        return fmt::format("{:>4}{:6}{} {} {} {} {:28} {:14} {:>3}  {:7} {}",
                           starts_line ? std::to_string(op.line) : "", index, is_dead(index) ? '*' : ' ',
                           is_entry ? 'E' : ' ', is_entry || is_branch_start_[index] ? '>' : ' ',
                           ends_branch ? '>' : ' ', describe(op.opcode).name, fetch_text(op), extended_text(op),
                           value_text(op.result_kind, op.result), operands_text(op));
    }

    std::string_view fetch_text(const Op& op) const {
        const Role role = describe(op.opcode).extended;
        if (role == Role::Operator) return describe(static_cast<Opcode>(op.extended)).name;
        if (role == Role::Builtin) return body_.text(op.extended);
        if (!is_between(op.opcode, FETCH_R, FETCH_UNSET)) return "";
        return op.extended & op_flag::keep_name ? "global lock" : op.extended & op_flag::global ? "global" : "local";
    }

    static std::string extended_text(const Op& op) {
        return describe(op.opcode).extended == Role::Number ? std::to_string(op.extended) : "";
    }

    std::string value_text(OperandKind kind, uint32_t number) const {
        if (kind == OperandKind::Unused) return "";
        if (kind == OperandKind::Const) return literal_text(body_.literals[number]);
        if (kind == OperandKind::Cv) return fmt::format("!{}", number);
        return fmt::format("{}{}", kind == OperandKind::Tmp ? '~' : '$', body_.def->variables.size() + number);
    }

    std::string jump_table_text(uint32_t literal) const {
        std::string text = "[ ";
        for (auto [label, target] : *body_.literals[literal].as_array())
            text += fmt::format("{}:->{}, ", literal_text(label.to_value()), target.as_int());
        return text + "]";
    }

    std::string operands_text(const Op& op) const {
        const OpcodeInfo& info = describe(op.opcode);
        std::string text;
        const auto add = [&](std::string_view operand) {
            if (!operand.empty()) text.append(text.empty() ? "" : ", ").append(operand);
        };
        add(value_text(op.op1_kind, op.op1));
        add(info.op2 == Role::Table ? jump_table_text(op.op2) : value_text(op.op2_kind, op.op2));
        if (const JumpField field = jump_field(op)) add(fmt::format("->{}", op.*field));
        if (info.extended == Role::Inclusion) {
            constexpr std::string_view names[] = {"EVAL", "INCLUDE", "INCLUDE_ONCE", "REQUIRE", "REQUIRE_ONCE"};
            add(names[op.extended]);
        }
        return text;
    }

    Body body_;
    FlowGraph graph_;
    std::vector<bool> is_branch_start_;
};

} // namespace

std::string vld_tables(const Unit& unit) {
    std::string out;
    for (const NamedFunction& function : functions_of(unit)) {
        const std::string table = Table(*function.def).text(display_path(unit));
        out += out.empty() ? table : fmt::format("\nFunction {0}:\n{1}\nEnd of function {0}\n", function.name, table);
    }
    return out;
}

} // namespace zou::inspect
