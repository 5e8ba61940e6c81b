// Interpolated strings, and the calls of `sprintf` that amount to one.
#include "compiler/function_compiler.h"

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

/// Turns the NOP at `reserved_op` into the instruction that adds `part`.
void FunctionCompiler::add_to_rope(Rope& rope, const Operand& part, uint32_t reserved_op) {
    const uint32_t line = ops_[reserved_op].line;
    ops_[reserved_op] = make_op(ROPE_ADD, {}, part, {}, static_cast<uint32_t>(rope.size()));
    ops_[reserved_op].line = line;
    rope.push_back(reserved_op);
}

Operand FunctionCompiler::finish_rope(const Rope& rope) {
    const Operand result = new_tmp();
    const auto count = static_cast<uint32_t>(rope.size());
    Op &first = ops_[rope.front()], &last = ops_[rope.back()];
    if (count <= 2) {
        const Op shorter{count == 1 ? CAST : FAST_CONCAT,
                         first.op2_kind,
                         count == 1 ? OperandKind::Unused : last.op2_kind,
                         OperandKind::Tmp,
                         first.op2,
                         count == 1 ? 0 : last.op2,
                         result.number,
                         count == 1 ? static_cast<uint32_t>(Tag::String) : 0,
                         last.line};
        first = {.line = first.line};
        last = shorter;
        return result;
    }

    // The parts are kept as pointers, two to a temporary.
    const uint32_t storage = temporary_count_;
    temporary_count_ += (count + 1) / 2;
    for (const uint32_t part : rope) {
        Op& op = ops_[part];
        op.op1_kind = op.result_kind = OperandKind::Tmp;
        op.op1 = op.result = storage;
    }
    first = {ROPE_INIT, OperandKind::Unused, first.op2_kind, OperandKind::Tmp, 0, first.op2, storage,
             count,     first.line};
    last.opcode = ROPE_END;
    last.result = result.number;
    return result;
}

void FunctionCompiler::warn_about_dollar_braces(const Node& node) {
    if (node.token != T_STRING_VARNAME && node.token != T_DOLLAR_OPEN_CURLY_BRACES) return;
    if (node.token == T_STRING_VARNAME)
        source_.deprecate("Using ${{var}} in strings is deprecated, use {{$var}} instead");
    else
        source_.deprecate("Using ${{expr}} (variable variables) in strings is deprecated, use {{${{expr}}}} instead");
}

Operand FunctionCompiler::interpolation(const Node& node) {
    Rope rope;
    const Node* text = nullptr;
    uint32_t text_op = 0;
    for (Node* part : node) {
        if (part->is_string()) {
            source_.line = part->line;
            if (part->string().empty()) continue;
            text = part;
            text_op = emit_jump(NOP);
            continue;
        }
        warn_about_dollar_braces(*part);
        const Operand value = expression(*part);
        if (text) add_to_rope(rope, Operand::constant(std::exchange(text, nullptr)->value), text_op);
        add_to_rope(rope, value);
    }
    if (text) add_to_rope(rope, Operand::constant(text->value), text_op);
    return finish_rope(rope);
}

/// For a literal format with only `%s`, `%d` and `%%`, and as many arguments as it takes; else gives an unused operand.
Operand FunctionCompiler::formatted_rope(const Node& arguments) {
    constexpr size_t longest_format = 255;
    fold(*arguments.part(0));
    if (!arguments.part(0)->is_string() || arguments.part(0)->string().size() > longest_format) return {};
    const std::string_view format = arguments.part(0)->string();
    uint32_t wanted = 0;
    for (size_t at = format.find('%'); at != format.npos; at = format.find('%', at + 2)) {
        const char specifier = format.data()[at + 1];
        if (specifier != 's' && specifier != 'd' && specifier != '%') return {};
        wanted += specifier != '%';
    }
    if (wanted != arguments.size - 1) return {};

    std::vector<Operand> values;
    for (Node* argument : items_of(&arguments).subspan(1)) values.push_back(expression(*argument));
    Rope rope;
    const Operand* value = values.data();
    for (size_t at = 0; at < format.size();) {
        if (format[at] != '%' || format[at + 1] == '%') {
            const size_t start = at + (format[at] == '%');
            at = std::min(format.find('%', start + 1), format.size());
            add_to_rope(rope, string(format.substr(start, at - start)));
            continue;
        }
        add_to_rope(rope, format[at + 1] == 's' ? as_string(*value)
                                                : emit_tmp(CAST, *value, {}, static_cast<uint32_t>(Tag::Int)));
        ++value;
        at += 2;
    }
    if (rope.empty()) return string({});
    if (rope.size() > 1 || ops_.back().op2_kind != OperandKind::Const) return finish_rope(rope);
    const Value whole = literals_[ops_.back().op2].value;
    ops_.back() = {.line = ops_.back().line};
    return Operand::constant(whole);
}

} // namespace zou::compiler
