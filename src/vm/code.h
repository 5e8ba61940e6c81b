// A function's opcodes, lowered for running. It lasts for the process.
//
// A frame is its header, the variables, the extra arguments, the table of variables if the scope is dynamic, the
// temporaries, and the frames of calls that are being set up.
#pragma once

#include "bytecode/body.h"
#include "vm/instruction.h"

namespace zou {

struct Profile;

/// What instructions from `start` up to `end` must undo if they throw.
struct Cleanup {
    enum class Kind : uint8_t {
        Value,
        Loop,    ///< Two slots: the subject, and a position or a `LoopState`.
        Silence, ///< The error level to restore.
        New,     ///< An object whose constructor has not finished.
    };

    uint32_t start, end;
    Operand slot;
    Kind kind;
};

struct Code {
    std::span<Instruction> instructions;
    std::span<const Cleanup> cleanups;
    uint32_t frame_size;
    uint32_t fixed_parameter_count;
    uint32_t variable_count;
    /// Calls until the function is next considered for optimising, profiling or compiling.
    int32_t countdown = 0;
    bool awaits_optimizer = false;
    bool has_seen_extra_arguments = false;
    bool has_opaque_frames = false; ///< Machine code may have frames of it whose memory is not whole during calls.
    Profile* profile = nullptr;
    Value* statics = nullptr; ///< Request slots; closures have their own.
    Body body;                ///< What it was lowered from, an op for each instruction.
    /// The code that ran before the function was optimised. Frames that started in it may still be there.
    Code* cold = nullptr;

    /// The arguments beyond the fixed parameters: undef, an array of them, or the only one if `has_one_extra_argument`.
    Operand extra_arguments_slot() const { return slot_operand(variable_count); }
    /// Undef, or the address of the `VariableTable`.
    Operand variable_table_slot() const { return slot_operand(variable_count + 1); }
    uint32_t index_of(const Instruction* instruction) const {
        return static_cast<uint32_t>(instruction - instructions.data());
    }
    bool contains(const Instruction* instruction) const {
        return address_operand(instruction) - address_operand(instructions.data()) < instructions.size_bytes();
    }
    const Op& op_of(const Instruction* instruction) const { return body.ops[index_of(instruction)]; }
    OpFacts facts_of(const Instruction* instruction) const {
        OpFacts facts = body.facts.empty() ? OpFacts() : body.facts[index_of(instruction)];
        // The optimizer speaks of the value, which such a temporary may hold in a reference.
        if (instruction->op1_kind == OperandKind::Var) facts.op1 = 0;
        if (instruction->op2_kind == OperandKind::Var) facts.op2 = 0;
        return facts;
    }
};

/// The code of `function` that an instruction belongs to.
inline Code& code_at(const Function* function, const Instruction* at) {
    return function->code->contains(at) ? *function->code : *function->code->cold;
}

/// Callbacks are often given one argument more than they take, which is not worth an array.
inline bool has_one_extra_argument(const Function* function, uint32_t call_info) {
    return (call_info & ~Frame::is_dynamic_call) == function->parameters.size() + 1 &&
           !function->is(modifier::variadic);
}

inline bool has_variable_table(const Function* function) {
    return function->is(modifier::dynamic_scope | modifier::top_level);
}

/// Lowers the function the first time.
Code& code_of(Function* function);

/// A `finally` block keeps two slots: the exception it interrupted or null, and the number of the FAST_CALL that
/// entered it or this.
constexpr int64_t entered_by_exception = -1;

} // namespace zou
