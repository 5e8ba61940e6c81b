#include "jit/x64/code_generator.h"

#include "base/permanent.h"
#include "jit/backend.h"
#include "jit/code_memory.h"
#include "value/interrupt.h"

#include <algorithm>

namespace zou::jit {

namespace x64 {

CodeGenerator::CodeGenerator(const Graph& graph, Compilation& compilation)
    : graph_(graph), compilation_(compilation), allocation_(allocate_registers(graph, register_file)),
      a_(buffer_.assembler()), block_labels_(graph.blocks.size()), entry_labels_(graph.blocks.size()),
      exit_paths_(graph.snapshots.size()), exits_(graph.snapshots.size()) {}

size_t CodeGenerator::run(std::string_view name) {
    if (allocation_.stack_slots > UINT16_MAX) return 0;
    lay_out_frame();
    std::vector<BlockId> emitted;
    for (BlockId id : graph_.order) {
        if (destination_of(id) != id) continue;
        emitted.push_back(id);
        block_labels_[id] = a_.newLabel();
        if (graph_.blocks[id].is_entered_from_outside) entry_labels_[id] = a_.newLabel();
    }
    for (BlockId id : graph_.order) block_labels_[id] = block_labels_[destination_of(id)];
    for (size_t i = 0; i < emitted.size(); ++i) {
        next_block_ = i + 1 < emitted.size() ? emitted[i + 1] : UINT32_MAX;
        emit_block(emitted[i]);
    }
    for (const OutOfLine& code : out_of_line_) emit_out_of_line(code);
    for (SnapshotId id = 1; id < exit_paths_.size(); ++id) {
        if (!exit_paths_[id].guard) continue;
        mark(exit_paths_[id].guard, Mark::Part::Exit);
        a_.bind(exit_paths_[id].start);
        call_stub(stubs().exit, id);
    }
    for (const JumpTable& table : jump_tables_)
        for (size_t i = 0; i < table.entries.size(); ++i)
            table.entries[i] = buffer_.address_of(block_labels_[graph_.blocks[table.block].successors[i]]);

    compilation_.entry = reinterpret_cast<Entry>(buffer_.address_of(entry_labels_[graph_.order.front()]));
    const std::span<const std::byte> code = buffer_.install(name);
    if (probes.on_compiled && !code.empty()) probes.on_compiled({compilation_, graph_, code, marks_});
    return code.size();
}

/// Where a jump to the block comes to. One whose moves the allocator has made needless only leads on.
BlockId CodeGenerator::destination_of(BlockId id) const {
    const auto only_leads_on = [this](const Block& block) {
        return graph_[block.first].op == Ir::Jump && !block.is_entered_from_outside &&
               std::ranges::all_of(block.moves,
                                   [this](Move move) { return location(move.phi) == location(move.value); });
    };
    // A jump back may be part of an empty endless loop.
    while (only_leads_on(graph_.blocks[id]) &&
           graph_.blocks[graph_.blocks[id].successors[0]].first > graph_.blocks[id].first)
        id = graph_.blocks[id].successors[0];
    return id;
}

void CodeGenerator::mark(Ref ref, Mark::Part part) {
    if (probes.on_compiled) marks_.push_back({static_cast<uint32_t>(a_.offset()), ref, part});
}

RegisterSet CodeGenerator::clobbered_by(Ref call) const {
    return allocation_.live_across[call] & (graph_[call].op == Ir::CallC ? ~register_file.kept_by_c : ~RegisterSet{0});
}

void CodeGenerator::lay_out_frame() {
    RegisterSet saved = 0;
    for (Ref ref = 0; ref < graph_.nodes.size(); ++ref)
        if (graph_[ref].is_call()) saved |= clobbered_by(ref);
    uint32_t slots = allocation_.stack_slots;
    for (; saved; saved &= saved - 1) save_slots_[static_cast<size_t>(std::countr_zero(saved))] = slots++;
    compilation_.frame_bytes = (slots + 1) / 2 * 16;
}

void CodeGenerator::emit_block(BlockId id) {
    block_ = id;
    if (graph_.blocks[id].is_entered_from_outside) {
        mark(graph_.blocks[id].first, Mark::Part::Entry);
        a_.bind(entry_labels_[id]);
        a_.push(rbp);
        a_.mov(rbp, r12);
        if (compilation_.frame_bytes) a_.sub(rsp, compilation_.frame_bytes);
    }
    a_.bind(block_labels_[id]);
    for (Ref ref = graph_.blocks[id].first; ref; ref = graph_[ref].next) emit_node(ref);
}

void CodeGenerator::emit_node(Ref ref) {
    const Node& node = graph_[ref];
    mark(ref, Mark::Part::Node);
    switch (node.op) {
    case Ir::Add:
    case Ir::CheckedAdd: return emit_binary(ref, Inst::kIdAdd, true);
    case Ir::Subtract:
    case Ir::CheckedSubtract: return emit_binary(ref, Inst::kIdSub, false);
    case Ir::Multiply:
    case Ir::CheckedMultiply: return emit_multiply(ref);
    case Ir::And: return emit_binary(ref, Inst::kIdAnd, true);
    case Ir::Or: return emit_binary(ref, Inst::kIdOr, true);
    case Ir::Xor: return emit_binary(ref, Inst::kIdXor, true);
    case Ir::ShiftLeft: return emit_shift(ref, Inst::kIdShl);
    case Ir::ShiftRight: return emit_shift(ref, Inst::kIdSar);
    case Ir::ShiftRightUnsigned: return emit_shift(ref, Inst::kIdShr);
    case Ir::MultiplyHigh:
    case Ir::Divide:
    case Ir::Remainder: return emit_wide(ref);
    case Ir::FloatAdd: return emit_float_binary(ref, Inst::kIdAddsd, true);
    case Ir::FloatSubtract: return emit_float_binary(ref, Inst::kIdSubsd, false);
    case Ir::FloatMultiply: return emit_float_binary(ref, Inst::kIdMulsd, true);
    case Ir::FloatDivide: return emit_float_binary(ref, Inst::kIdDivsd, false);
    case Ir::FloatSquareRoot:
    case Ir::IntToFloat:
    case Ir::FloatToInt:
    case Ir::BitsToFloat:
    case Ir::FloatToBits: return emit_conversion(ref);
    case Ir::AddressOf: a_.lea(word_target(ref), memory(node)); return set(ref, word_target(ref));
    case Ir::ResumeAddress:
        a_.lea(word_target(ref), ptr(entry_labels_[static_cast<size_t>(node.imm)]));
        return set(ref, word_target(ref));
    case Ir::Load: return emit_load(ref);
    case Ir::Store: return emit_store(node);
    case Ir::Compare: return emit_compare(ref);
    case Ir::Select: return emit_select(ref);
    case Ir::SecondResult: a_.mov(word_target(ref).r32(), edx); return set(ref, word_target(ref));
    case Ir::Guard: return jump_if(node, false, failure_label(ref));
    case Ir::Retain:
    case Ir::Release: return emit_counting(ref);
    case Ir::Poll: return emit_poll(ref);
    case Ir::CallC:
    case Ir::CallEntry: return emit_call(ref);
    default: return emit_terminator(ref);
    }
}

void CodeGenerator::emit_counting(Ref ref) {
    const Node& node = graph_[ref];
    const Label done = node.op == Ir::Release || node.inputs[1] ? a_.newLabel() : Label();
    if (node.inputs[1]) {
        a_.cmp(word(node.inputs[1], rax).r32(), static_cast<int>(Tag::String));
        a_.short_().jb(done);
    }
    const Mem count = dword_ptr(word(node.inputs[0], rax));
    if (node.op == Ir::Retain) {
        a_.inc(count);
    } else {
        a_.dec(count);
        a_.jz(out_of_line_.emplace_back(OutOfLine{a_.newLabel(), done, ref}).start);
    }
    if (done.isValid()) a_.bind(done);
}

void CodeGenerator::emit_poll(Ref ref) {
    const OutOfLine code = out_of_line_.emplace_back(OutOfLine{a_.newLabel(), a_.newLabel(), ref});
    if (const Ref frame = graph_[ref].inputs[0]) {
        a_.mov(rax, rsp);
        a_.sub(rax, word(frame, rdx));
        a_.cmp(rax, qword_ptr(address(&interrupts.stack_gap)));
        a_.jl(code.start);
    } else {
        a_.cmp(dword_ptr(address(&interrupts.pending)), 0);
        a_.jne(code.start);
    }
    a_.bind(code.back);
}

void CodeGenerator::emit_out_of_line(const OutOfLine& code) {
    const Node& node = graph_[code.node];
    mark(code.node, Mark::Part::OutOfLine);
    a_.bind(code.start);
    if (node.op != Ir::Release && node.op != Ir::Poll) return emit_failure_note(code.node);
    if (node.op == Ir::Release) load_word(rax, node.inputs[0]);
    const bool keeps_floats = allocation_.live_across[code.node] & register_file.floats;
    call_stub(node.op == Ir::Release ? stubs().destroy[keeps_floats] : stubs().poll, node.snapshot);
    a_.jmp(code.back);
}

void CodeGenerator::emit_call(Ref ref) {
    const Node& node = graph_[ref];
    const auto for_each_saved = [&](auto visit) {
        for (RegisterSet set = clobbered_by(ref); set; set &= set - 1) {
            const auto number = static_cast<uint16_t>(std::countr_zero(set));
            visit(Location{Location::Kind::Register, number},
                  Location{Location::Kind::Stack, static_cast<uint16_t>(save_slots_[number])});
        }
    };
    for_each_saved([this](Location in_register, Location on_stack) { move(on_stack, in_register); });

    if (node.op == Ir::CallC) {
        constexpr uint16_t argument_registers[] = {Gp::kIdDi, Gp::kIdSi, Gp::kIdDx, Gp::kIdCx};
        for (size_t i = 0; i < node.inputs.size() && node.inputs[i]; ++i)
            transfers_.push_back(
                {{Location::Kind::Register, argument_registers[i]}, node.inputs[i], location(node.inputs[i])});
        move_all(transfers_);
        a_.call(node.imm);
    } else {
        const Ref entry = node.inputs[1];
        graph_[entry].is_folded ? void(a_.mov(rax, memory(graph_[entry]))) : load_word(rax, entry);
        load_word(r12, node.inputs[0]);
        graph_.is_constant(entry) ? a_.call(graph_[entry].imm) : a_.call(rax);
    }

    for_each_saved([this](Location in_register, Location on_stack) { move(in_register, on_stack); });
    set(ref, rax);
}

void CodeGenerator::jump_to(BlockId target) {
    if (destination_of(target) != next_block_) a_.jmp(block_labels_[target]);
}

void CodeGenerator::emit_terminator(Ref ref) {
    const Node& node = graph_[ref];
    const Block& block = graph_.blocks[block_];
    switch (node.op) {
    case Ir::Jump:
        for (const Move& each : block.moves)
            transfers_.push_back({location(each.phi), each.value, location(each.value)});
        move_all(transfers_);
        return jump_to(block.successors[0]);
    case Ir::Branch: {
        const bool falls_into_first = destination_of(block.successors[0]) == next_block_;
        jump_if(node, !falls_into_first, block_labels_[block.successors[falls_into_first]]);
        return jump_to(block.successors[!falls_into_first]);
    }
    case Ir::Switch:
        jump_tables_.push_back({make_permanent_array<const std::byte*>(block.successors.size()), block_});
        a_.jmp(qword_ptr(address(jump_tables_.back().entries.data()), word(node.inputs[0], rax), 3));
        return;
    case Ir::Exit: return call_stub(stubs().exit, node.snapshot);
    default:
        if (node.inputs[0]) load_word(rax, node.inputs[0]);
        if (node.inputs[1]) load_word(rdx, node.inputs[1]);
        if (compilation_.frame_bytes) a_.add(rsp, compilation_.frame_bytes);
        a_.pop(rbp);
        mark(ref, Mark::Part::Return);
        a_.ret();
    }
}

asmjit::Label CodeGenerator::failure_label(Ref guard) {
    if (!graph_.notes.are_kept || !explains_failures() || !graph_.notes.expectation_of(guard)) return exit_label(guard);
    return out_of_line_.emplace_back(OutOfLine{a_.newLabel(), {}, guard}).start;
}

asmjit::Label CodeGenerator::exit_label(Ref guard) {
    ExitPath& path = exit_paths_[graph_[guard].snapshot];
    if (!path.guard) path = {a_.newLabel(), guard};
    return path.start;
}

/// Guards share their exits, so on its way there each says which it is, and what it has found.
void CodeGenerator::emit_failure_note(Ref guard) {
    auto* expectation = make_permanent<Expectation>(*graph_.notes.expectation_of(guard));
    const Node& node = graph_[guard];
    const Ref witness = node.inputs[graph_.is_constant(node.inputs[0])];
    if (graph_.is_constant(witness)) {
        expectation->witness = Expectation::Witness::Nothing;
    } else if (expectation->witness != Expectation::Witness::Nothing) {
        graph_[witness].is_folded ? load_into(rax, graph_[witness]) : load_word(rax, witness);
        a_.mov(qword_ptr(address(&failed_guard.witness)), rax);
    }
    a_.mov(qword_ptr(address(&failed_guard.expectation)), address(expectation));
    a_.jmp(exit_label(guard));
}

void CodeGenerator::call_stub(const void* stub, SnapshotId snapshot) {
    if (snapshot && !exits_[snapshot]) exits_[snapshot] = make_exit(snapshot);
    constexpr uint8_t test_eax = 0xa9;
    a_.call(address(stub));
    a_.db(test_eax);
    a_.dd(static_cast<uint32_t>(address(exits_[snapshot])));
}

Source CodeGenerator::source_of(Ref ref) {
    if (!ref) return {};
    if (is_immediate(ref)) return {Source::Kind::Immediate, static_cast<int32_t>(graph_[ref].imm)};
    if (graph_.is_constant(ref))
        return {Source::Kind::Permanent, static_cast<int32_t>(address(make_permanent<int64_t>(graph_[ref].imm)))};
    return {Source::Kind::Saved, 8 * location(ref).index + (location(ref).is_register() ? 0 : saved_area_size)};
}

Exit* CodeGenerator::make_exit(SnapshotId snapshot) {
    const auto frames = graph_.frames_of(snapshot);
    const auto values = graph_.values_of(snapshot);
    void* memory = allocate_permanent(sizeof(Exit) + frames.size() * sizeof(Exit::Activation) +
                                      values.size() * sizeof(Exit::Restore));
    auto* exit = new (memory) Exit{&compilation_, static_cast<uint16_t>(values.size()),
                                   static_cast<uint8_t>(frames.size()), graph_.snapshots[snapshot].kind, false};
    for (size_t i = 0; i < frames.size(); ++i)
        exit->activations()[i] = {frames[i].at, frames[i].first_slot, frames[i].call_info};
    for (size_t i = 0; i < values.size(); ++i) {
        const Source bits = source_of(values[i].bits), tag = source_of(values[i].tag);
        exit->restores()[i] = {static_cast<uint16_t>(values[i].slot),
                               bits.kind,
                               tag.kind,
                               values[i].needs_retain,
                               bits.number,
                               tag.number};
    }
    return exit;
}

} // namespace x64

size_t generate_code(const Graph& graph, Compilation& compilation, std::string_view name) {
    if (!next_code_address()) return 0;
    x64::stubs();
    return x64::CodeGenerator(graph, compilation).run(name);
}

} // namespace zou::jit
