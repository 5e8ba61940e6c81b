// Writes the machine code of a graph whose registers have been allocated.
#pragma once

#include "jit/probes.h"
#include "jit/x64/machine.h"

namespace zou::jit::x64 {

class CodeGenerator {
public:
    CodeGenerator(const Graph& graph, Compilation& compilation);

    size_t run(std::string_view name);

private:
    using Label = asmjit::Label;

    /// Code that is written after all the blocks.
    struct OutOfLine {
        Label start, back;
        Ref node;
    };
    struct ExitPath {
        Label start;
        Ref guard = 0; ///< The first that takes it.
    };
    struct JumpTable {
        std::span<const std::byte*> entries;
        BlockId block;
    };
    struct Transfer {
        Location to;
        Ref value;
        Location from;
    };

    // operands.cpp
    Location location(Ref ref) const { return allocation_.locations[ref]; }
    bool is_float(Ref ref) const { return graph_[ref].rep == Rep::Float; }
    bool is_immediate(Ref ref) const;
    static Mem stack_slot(uint32_t index) { return qword_ptr(rsp, static_cast<int32_t>(8 * index)); }
    /// The register that holds a node, after loading it into `scratch` if need be.
    Gp word(Ref ref, const Gp& scratch);
    Xmm floating(Ref ref, const Xmm& scratch);
    /// A register, a stack slot or an immediate.
    asmjit::Operand word_operand(Ref ref, const Gp& scratch);
    asmjit::Operand float_operand(Ref ref);
    void load_word(const Gp& to, Ref ref);
    void load_float(const Xmm& to, Ref ref);
    /// The register to compute a node in. `set` then moves it home if that is another place.
    Gp word_target(Ref ref) const { return location(ref).is_register() ? gpq(location(ref).index) : Gp(rax); }
    Xmm float_target(Ref ref) const;
    void set(Ref ref, const Gp& from);
    void set(Ref ref, const Xmm& from);
    /// Uses rax at most, once it is done.
    Mem memory(const Node& node);
    void move(Location to, Location from);
    void move_all(std::vector<Transfer>& transfers);

    // arithmetic.cpp
    void emit_binary(Ref ref, Inst::Id instruction, bool is_commutative);
    void emit_multiply(Ref ref);
    void emit_shift(Ref ref, Inst::Id instruction);
    void emit_wide(Ref ref);
    void emit_float_binary(Ref ref, Inst::Id instruction, bool is_commutative);
    void emit_conversion(Ref ref);
    void emit_load(Ref ref);
    void load_into(const Gp& to, const Node& load);
    void emit_store(const Node& node);
    /// Sets the flags, and returns the code that is true if the node's condition holds, NAN aside.
    CondCode emit_test(const Node& node);
    void jump_if(const Node& node, bool holds, Label target);
    void emit_compare(Ref ref);
    void emit_select(Ref ref);

    // code_generator.cpp
    void lay_out_frame();
    BlockId destination_of(BlockId id) const;
    void emit_block(BlockId id);
    void emit_node(Ref ref);
    void emit_counting(Ref ref);
    void emit_poll(Ref ref);
    void emit_call(Ref ref);
    void emit_terminator(Ref ref);
    void emit_out_of_line(const OutOfLine& code);
    RegisterSet clobbered_by(Ref call) const;
    /// Where a guard goes if it fails.
    Label failure_label(Ref guard);
    Label exit_label(Ref guard);
    void emit_failure_note(Ref guard);
    void mark(Ref ref, Mark::Part part);
    void call_stub(const void* stub, SnapshotId snapshot);
    Exit* make_exit(SnapshotId snapshot);
    Source source_of(Ref ref);
    void jump_to(BlockId target);

    const Graph& graph_;
    Compilation& compilation_;
    Allocation allocation_;
    CodeBuffer buffer_;
    Assembler& a_;
    std::vector<Label> block_labels_, entry_labels_;
    std::vector<ExitPath> exit_paths_; ///< By snapshot.
    std::vector<Exit*> exits_;
    std::vector<OutOfLine> out_of_line_;
    std::vector<JumpTable> jump_tables_;
    std::vector<Transfer> transfers_;
    std::vector<Mark> marks_;
    std::array<uint32_t, 32> save_slots_{}; ///< By register: where it waits during a call.
    BlockId block_ = 0, next_block_ = 0;
};

} // namespace zou::jit::x64
