// The JIT's graph as text, after simplification.
#include "inspect/machine_code/compiled.h"
#include "value/numbers.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

using jit::Ir;
using jit::Node;
using jit::Ref;

std::string_view name_of(Ir op) {
    switch (op) {
    case Ir::Constant: return "constant";
    case Ir::FramePointer: return "frame";
    case Ir::Phi: return "phi";
    case Ir::Alias: return "alias";
    case Ir::Add: return "add";
    case Ir::Subtract: return "subtract";
    case Ir::Multiply: return "multiply";
    case Ir::And: return "and";
    case Ir::Or: return "or";
    case Ir::Xor: return "xor";
    case Ir::ShiftLeft: return "shift_left";
    case Ir::ShiftRight: return "shift_right";
    case Ir::ShiftRightUnsigned: return "shift_right_unsigned";
    case Ir::MultiplyHigh: return "multiply_high";
    case Ir::Divide: return "divide";
    case Ir::Remainder: return "remainder";
    case Ir::FloatAdd: return "float_add";
    case Ir::FloatSubtract: return "float_subtract";
    case Ir::FloatMultiply: return "float_multiply";
    case Ir::FloatDivide: return "float_divide";
    case Ir::FloatSquareRoot: return "float_square_root";
    case Ir::IntToFloat: return "int_to_float";
    case Ir::FloatToInt: return "float_to_int";
    case Ir::BitsToFloat: return "bits_to_float";
    case Ir::FloatToBits: return "float_to_bits";
    case Ir::AddressOf: return "address_of";
    case Ir::Load: return "load";
    case Ir::Compare: return "compare";
    case Ir::Select: return "select";
    case Ir::ResumeAddress: return "resume_address";
    case Ir::SecondResult: return "second_result";
    case Ir::CheckedAdd: return "checked_add";
    case Ir::CheckedSubtract: return "checked_subtract";
    case Ir::CheckedMultiply: return "checked_multiply";
    case Ir::Store: return "store";
    case Ir::Guard: return "guard";
    case Ir::Retain: return "retain";
    case Ir::Release: return "release";
    case Ir::Poll: return "poll";
    case Ir::CallC: return "call_runtime";
    case Ir::CallEntry: return "call_function";
    case Ir::Jump: return "jump";
    case Ir::Branch: return "branch";
    case Ir::Switch: return "switch";
    case Ir::Return: return "return";
    case Ir::Suspend: return "suspend";
    case Ir::Exit: return "exit";
    }
    return {};
}

std::string_view name_of(jit::Test test) {
    constexpr std::string_view names[] = {"==",  "!=",  "<",  ">=",         "<=",          ">",       "u<",
                                          "u>=", "u<=", "u>", "has_any_of", "has_none_of", "has_bit", "lacks_bit",
                                          "f==", "f!=", "f<", "!f<",        "f<=",         "!f<="};
    static_assert(std::size(names) == static_cast<size_t>(jit::Test::FloatNotLessOrEqual) + 1);
    return names[static_cast<size_t>(test)];
}

void append_item(std::string& list, std::string_view item) { list.append(list.empty() ? "" : ", ").append(item); }

class IrWriter {
public:
    IrWriter(const Compiled& compiled, RowWriter& rows)
        : graph_(compiled.graph), names_(compiled), rows_(rows), numbers_(graph_.nodes.size()) {}

    void write() {
        for (const jit::BlockId id : graph_.order) {
            const jit::Block& block = graph_.blocks[id];
            rows_.add_heading(names_.of_block(id) + ":", block_note(block));
            for (Ref ref = block.first; ref; ref = graph_[ref].next) {
                const Node& node = graph_[ref];
                std::string text = node.rep == jit::Rep::None ? "" : value(ref) + " = ";
                text += name_of(node.op);
                if (node.op == Ir::Load || node.op == Ir::Store) text += std::to_string(8 * node.width);
                if (const std::string rest = operands(node, block); !rest.empty()) text += " " + rest;
                rows_.add(ref, {}, std::move(text), exit_note(graph_, ref));
            }
        }
    }

private:
    std::string number(int64_t bits) const {
        if (std::string name = names_.of_address(static_cast<uint64_t>(bits)); !name.empty()) return name;
        return bits > INT16_MAX * 32 ? fmt::format("{:#x}", bits) : std::to_string(bits);
    }

    /// Values are numbered as they first appear.
    std::string value(Ref ref) {
        const Node& node = graph_[ref];
        if (node.op == Ir::FramePointer) return "frame";
        if (node.op == Ir::Constant)
            return node.rep == jit::Rep::Float ? format_float(std::bit_cast<double>(node.imm), -1) + "f"
                                               : number(node.imm);
        if (!numbers_[ref]) numbers_[ref] = ++last_number_;
        return fmt::format("{}{}", node.rep == jit::Rep::Float ? 'f' : 'v', numbers_[ref]);
    }

    std::string values(std::span<const Ref> inputs) {
        std::string list;
        for (const Ref input : inputs)
            if (input) append_item(list, value(input));
        return list;
    }

    std::string address(const Node& node) {
        std::string text = node.inputs[0] ? value(node.inputs[0]) : "";
        if (node.inputs[1])
            text += fmt::format("{}{}*{}", text.empty() ? "" : " + ", value(node.inputs[1]), 1 << node.shift);
        if (node.imm < 0) text += " - " + number(-node.imm);
        if (node.imm > 0 || text.empty()) text += (text.empty() ? "" : " + ") + number(node.imm);
        return "[" + text + "]";
    }

    std::string condition(const Node& node) {
        const std::string left = value(node.inputs[0]);
        return fmt::format("{} {} {}", left, name_of(node.test), value(node.inputs[1]));
    }

    std::string successors(const jit::Block& block) const {
        std::string list;
        for (const jit::BlockId id : block.successors) append_item(list, names_.of_block(id));
        return list;
    }

    std::string jump(const jit::Block& block) {
        std::string moves;
        for (const jit::Move& move : block.moves) {
            append_item(moves, value(move.phi));
            moves += " = " + value(move.value);
        }
        return successors(block) + (moves.empty() ? "" : " with " + moves);
    }

    std::string operands(const Node& node, const jit::Block& block) {
        const std::span<const Ref> inputs = node.inputs;
        switch (node.op) {
        case Ir::AddressOf:
        case Ir::Load: return address(node);
        case Ir::Store: return address(node).append(", ").append(value(inputs[2]));
        case Ir::Compare:
        case Ir::Guard: return condition(node);
        case Ir::Select:
            return condition(node).append(" then ").append(value(inputs[2])).append(" else ").append(value(inputs[3]));
        case Ir::ResumeAddress: return names_.of_block(static_cast<jit::BlockId>(node.imm));
        case Ir::CallC: return fmt::format("{}({})", number(node.imm), values(inputs));
        case Ir::CallEntry: return value(inputs[1]).append("(").append(value(inputs[0])).append(")");
        case Ir::Jump: return jump(block);
        case Ir::Branch:
            return fmt::format("{} then {} else {}", condition(node), names_.of_block(block.successors[0]),
                               names_.of_block(block.successors[1]));
        case Ir::Switch: return values(inputs) + " to " + successors(block);
        case Ir::Suspend: return values(inputs) + (inputs[0] ? " " : "") + "until " + successors(block);
        default: return values(inputs);
        }
    }

    const jit::Graph& graph_;
    Names names_;
    RowWriter& rows_;
    std::vector<uint32_t> numbers_;
    uint32_t last_number_ = 0;
};

} // namespace

void write_ir(const Compiled& compiled, RowWriter& rows) { IrWriter(compiled, rows).write(); }

} // namespace zou::inspect
