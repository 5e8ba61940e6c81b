// Reaching nodes wherever they are, and moving them about.
#include "base/permanent.h"
#include "jit/x64/code_generator.h"

#include <algorithm>

namespace zou::jit::x64 {

namespace {

Xmm float_register(Location location) { return xmm(location.index - first_float_register); }
bool is_float_register(Location location) { return location.is_register() && location.index >= first_float_register; }

} // namespace

bool CodeGenerator::is_immediate(Ref ref) const {
    return graph_.is_constant(ref) && graph_[ref].imm == static_cast<int32_t>(graph_[ref].imm);
}

Gp CodeGenerator::word(Ref ref, const Gp& scratch) {
    if (graph_[ref].op == Ir::FramePointer) return rbp;
    if (location(ref).is_register() && !is_float(ref)) return gpq(location(ref).index);
    load_word(scratch, ref);
    return scratch;
}

Xmm CodeGenerator::floating(Ref ref, const Xmm& scratch) {
    if (location(ref).is_register()) return float_register(location(ref));
    load_float(scratch, ref);
    return scratch;
}

asmjit::Operand CodeGenerator::word_operand(Ref ref, const Gp& scratch) {
    if (is_immediate(ref)) return asmjit::Imm(graph_[ref].imm);
    if (location(ref).kind == Location::Kind::Stack) return stack_slot(location(ref).index);
    return word(ref, scratch);
}

asmjit::Operand CodeGenerator::float_operand(Ref ref) {
    if (graph_.is_constant(ref)) return qword_ptr(address(make_permanent<int64_t>(graph_[ref].imm)));
    if (location(ref).is_register()) return float_register(location(ref));
    return stack_slot(location(ref).index);
}

/// Leaves the flags alone.
void CodeGenerator::load_word(const Gp& to, Ref ref) {
    const Node& node = graph_[ref];
    if (node.op == Ir::Constant) {
        node.imm == static_cast<uint32_t>(node.imm) ? a_.mov(to.r32(), node.imm) : a_.mov(to, node.imm);
    } else if (node.op == Ir::FramePointer) {
        a_.mov(to, rbp);
    } else {
        move({Location::Kind::Register, static_cast<uint16_t>(to.id())}, location(ref));
    }
}

void CodeGenerator::load_float(const Xmm& to, Ref ref) {
    if (graph_.is_constant(ref)) {
        a_.emit(Inst::kIdMovsd, to, float_operand(ref));
    } else {
        move({Location::Kind::Register, static_cast<uint16_t>(to.id() + first_float_register)}, location(ref));
    }
}

Xmm CodeGenerator::float_target(Ref ref) const {
    return location(ref).is_register() ? float_register(location(ref)) : xmm15;
}

void CodeGenerator::set(Ref ref, const Gp& from) {
    move(location(ref), {Location::Kind::Register, static_cast<uint16_t>(from.id())});
}

void CodeGenerator::set(Ref ref, const Xmm& from) {
    move(location(ref), {Location::Kind::Register, static_cast<uint16_t>(from.id() + first_float_register)});
}

Mem CodeGenerator::memory(const Node& node) {
    const auto offset = static_cast<int32_t>(node.imm);
    const Ref base = node.inputs[0], index = node.inputs[1];
    if (!index)
        return base ? ptr(word(base, rax), offset, node.width) : ptr(static_cast<uint64_t>(node.imm), node.width);
    if (!base) return ptr(static_cast<uint64_t>(node.imm), word(index, rax), node.shift, node.width);
    const Gp base_register = word(base, rax);
    if (base_register != rax || location(index).is_register())
        return ptr(base_register, word(index, rax), node.shift, offset, node.width);
    a_.lea(rax, ptr(rax, word(index, rdx), node.shift));
    return ptr(rax, offset, node.width);
}

void CodeGenerator::move(Location to, Location from) {
    if (to == from || to.kind == Location::Kind::None) return;
    if (!to.is_register() && !from.is_register()) {
        a_.movsd(xmm14, stack_slot(from.index));
        a_.movsd(stack_slot(to.index), xmm14);
    } else if (!to.is_register()) {
        is_float_register(from) ? a_.movsd(stack_slot(to.index), float_register(from))
                                : a_.mov(stack_slot(to.index), gpq(from.index));
    } else if (!from.is_register()) {
        is_float_register(to) ? a_.movsd(float_register(to), stack_slot(from.index))
                              : a_.mov(gpq(to.index), stack_slot(from.index));
    } else if (is_float_register(to)) {
        is_float_register(from) ? a_.movaps(float_register(to), float_register(from))
                                : a_.movq(float_register(to), gpq(from.index));
    } else {
        is_float_register(from) ? a_.movq(gpq(to.index), float_register(from)) : a_.mov(gpq(to.index), gpq(from.index));
    }
}

/// Makes all the transfers as if at once.
void CodeGenerator::move_all(std::vector<Transfer>& transfers) {
    constexpr Location spare{Location::Kind::Register, Gp::kIdAx};
    std::erase_if(transfers, [](const Transfer& transfer) { return transfer.to == transfer.from; });
    const auto constants = std::partition(transfers.begin(), transfers.end(), [](const Transfer& transfer) {
        return transfer.from.kind != Location::Kind::None;
    });
    for (auto first = transfers.begin(); first != constants;) {
        const auto ready = std::find_if(first, constants, [&](const Transfer& transfer) {
            return std::none_of(first, constants, [&](const Transfer& other) { return other.from == transfer.to; });
        });
        if (ready != constants) {
            move(ready->to, ready->from);
            std::iter_swap(first++, ready);
            continue;
        }
        // Only cycles are left.
        const Location opened = first->from;
        move(spare, opened);
        for (auto transfer = first; transfer != constants; ++transfer)
            if (transfer->from == opened) transfer->from = spare;
    }
    for (auto transfer = constants; transfer != transfers.end(); ++transfer) {
        if (is_float_register(transfer->to)) {
            load_float(float_register(transfer->to), transfer->value);
        } else if (transfer->to.is_register()) {
            load_word(gpq(transfer->to.index), transfer->value);
        } else {
            a_.emit(Inst::kIdMov, stack_slot(transfer->to.index), word_operand(transfer->value, rax));
        }
    }
    transfers.clear();
}

} // namespace zou::jit::x64
