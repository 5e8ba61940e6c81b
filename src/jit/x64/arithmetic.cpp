// The nodes that compute, load, store and compare.
#include "jit/x64/code_generator.h"

namespace zou::jit::x64 {

namespace {

Gp narrowed(const Gp& wide, uint8_t width) {
    return width == 1 ? Gp(wide.r8()) : width == 2 ? Gp(wide.r16()) : width == 4 ? Gp(wide.r32()) : wide;
}

} // namespace

void CodeGenerator::emit_binary(Ref ref, Inst::Id instruction, bool is_commutative) {
    Ref left = graph_[ref].inputs[0], right = graph_[ref].inputs[1];
    if (is_commutative && location(right) == location(ref)) std::swap(left, right);
    const Gp target = location(right) == location(ref) && left != right ? Gp(rax) : word_target(ref);
    load_word(target, left);
    a_.emit(instruction, target, word_operand(right, rdx));
    if (graph_[ref].snapshot) a_.jo(failure_label(ref));
    set(ref, target);
}

void CodeGenerator::emit_multiply(Ref ref) {
    const Node& node = graph_[ref];
    if (!is_immediate(node.inputs[1])) return emit_binary(ref, Inst::kIdImul, true);
    a_.imul(word_target(ref), word(node.inputs[0], rax), graph_[node.inputs[1]].imm);
    if (node.snapshot) a_.jo(failure_label(ref));
    set(ref, word_target(ref));
}

void CodeGenerator::emit_shift(Ref ref, Inst::Id instruction) {
    const Node& node = graph_[ref];
    if (node.op == Ir::ShiftLeft && graph_.is_constant(node.inputs[1]) && graph_[node.inputs[1]].imm == 1) {
        const Gp doubled = word(node.inputs[0], rax);
        a_.lea(word_target(ref), ptr(doubled, doubled));
        return set(ref, word_target(ref));
    }
    if (graph_.is_constant(node.inputs[1])) {
        load_word(word_target(ref), node.inputs[0]);
        a_.emit(instruction, word_target(ref), graph_[node.inputs[1]].imm & 63);
        return set(ref, word_target(ref));
    }
    load_word(rax, node.inputs[0]);
    a_.mov(rdx, rcx);
    load_word(rcx, node.inputs[1]);
    a_.emit(instruction, rax, cl);
    a_.mov(rcx, rdx);
    set(ref, rax);
}

/// The operations on rdx and rax together.
void CodeGenerator::emit_wide(Ref ref) {
    const Node& node = graph_[ref];
    if (node.op == Ir::MultiplyHigh) {
        load_word(rax, node.inputs[1]);
        a_.imul(rdx, rax, word(node.inputs[0], rdx));
        return set(ref, rdx);
    }
    load_word(rax, node.inputs[0]);
    a_.cqo(rdx, rax);
    // A divisor that has turned out to be constant is in memory, like a float constant.
    a_.emit(Inst::kIdIdiv, rdx, rax,
            graph_.is_constant(node.inputs[1]) ? float_operand(node.inputs[1]) : word_operand(node.inputs[1], rax));
    set(ref, node.op == Ir::Divide ? rax : rdx);
}

void CodeGenerator::emit_float_binary(Ref ref, Inst::Id instruction, bool is_commutative) {
    Ref left = graph_[ref].inputs[0], right = graph_[ref].inputs[1];
    if (is_commutative && location(right) == location(ref)) std::swap(left, right);
    const Xmm target = location(right) == location(ref) && left != right ? xmm15 : float_target(ref);
    load_float(target, left);
    a_.emit(instruction, target, float_operand(right));
    set(ref, target);
}

void CodeGenerator::emit_conversion(Ref ref) {
    const Ref input = graph_[ref].inputs[0];
    switch (graph_[ref].op) {
    case Ir::FloatSquareRoot:
        load_float(float_target(ref), input);
        a_.sqrtsd(float_target(ref), float_target(ref));
        return set(ref, float_target(ref));
    case Ir::IntToFloat:
        a_.xorps(float_target(ref), float_target(ref)); // The conversion would wait for the register's old value.
        a_.cvtsi2sd(float_target(ref), word(input, rax));
        return set(ref, float_target(ref));
    case Ir::FloatToInt:
        a_.emit(Inst::kIdCvttsd2si, word_target(ref), float_operand(input));
        return set(ref, word_target(ref));
    default: return graph_.is_constant(input) ? set(ref, word(input, rax)) : move(location(ref), location(input));
    }
}

void CodeGenerator::emit_load(Ref ref) {
    const Node& node = graph_[ref];
    if (node.is_folded) return;
    if (is_float(ref)) {
        a_.movsd(float_target(ref), memory(node));
        return set(ref, float_target(ref));
    }
    load_into(word_target(ref), node);
    set(ref, word_target(ref));
}

void CodeGenerator::load_into(const Gp& to, const Node& load) {
    const Mem place = memory(load);
    load.width < 4 ? a_.movzx(to.r32(), place) : a_.mov(narrowed(to, load.width), place);
}

void CodeGenerator::emit_store(const Node& node) {
    const Ref value = node.inputs[2];
    const Mem place = memory(node);
    if (is_immediate(value)) {
        a_.mov(place, graph_[value].imm);
    } else if (is_float(value) && location(value).is_register()) {
        a_.movsd(place, floating(value, xmm15));
    } else {
        a_.mov(place, narrowed(word(value, rdx), node.width));
    }
}

CondCode CodeGenerator::emit_test(const Node& node) {
    using enum CondCode;
    constexpr CondCode codes[] = {kE, kL, kLE, kB, kBE, kNE, kC, kE, kA, kAE};
    const auto number = static_cast<size_t>(node.test);
    const Ref left = node.inputs[0], right = node.inputs[1];
    const bool tests_bits = node.test == Test::AnyBits || node.test == Test::NoBits;

    if (node.test >= Test::FloatEqual) {
        // Reversed, so that NAN makes "less" false.
        a_.emit(Inst::kIdUcomisd, floating(right, xmm15), float_operand(left));
    } else if (node.test >= Test::HasBit) {
        const Gp bits = word(left, rax);
        a_.bt(bits, word(right, rdx));
    } else if (graph_[left].is_folded) {
        a_.emit(tests_bits ? Inst::kIdTest : Inst::kIdCmp, memory(graph_[left]), graph_[right].imm);
    } else if (const Gp first = word(left, rax); tests_bits) {
        a_.emit(Inst::kIdTest, first,
                is_immediate(right) ? word_operand(right, rdx) : asmjit::Operand(word(right, rdx)));
    } else if (graph_.is_constant(right) && graph_[right].imm == 0) {
        a_.test(first, first);
    } else {
        a_.emit(Inst::kIdCmp, first, word_operand(right, rdx));
    }
    return number % 2 ? negateCond(codes[number / 2]) : codes[number / 2];
}

void CodeGenerator::jump_if(const Node& node, bool holds, Label target) {
    const CondCode tested = emit_test(node);
    const CondCode code = holds ? tested : negateCond(tested);
    if (node.test != Test::FloatEqual && node.test != Test::FloatNotEqual) {
        a_.j(code, target);
    } else if (code == CondCode::kNE) {
        a_.jne(target);
        a_.jp(target);
    } else {
        const Label unordered = a_.newLabel();
        a_.short_().jp(unordered);
        a_.je(target);
        a_.bind(unordered);
    }
}

void CodeGenerator::emit_compare(Ref ref) {
    const Node& node = graph_[ref];
    a_.set(emit_test(node), al);
    if (node.test == Test::FloatEqual || node.test == Test::FloatNotEqual) {
        a_.set(node.test == Test::FloatEqual ? CondCode::kNP : CondCode::kP, dl);
        a_.emit(node.test == Test::FloatEqual ? Inst::kIdAnd : Inst::kIdOr, al, dl);
    }
    a_.movzx(word_target(ref).r32(), al);
    set(ref, word_target(ref));
}

void CodeGenerator::emit_select(Ref ref) {
    const Node& node = graph_[ref];
    const CondCode code = emit_test(node);
    const Gp target = location(node.inputs[2]) == location(ref) ? Gp(rax) : word_target(ref);
    const Gp chosen = word(node.inputs[2], rdx);
    load_word(target, node.inputs[3]);
    a_.cmov(code, target, chosen);
    set(ref, target);
}

} // namespace zou::jit::x64
