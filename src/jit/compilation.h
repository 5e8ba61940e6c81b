// One piece of machine code, and what is needed to leave it.
#pragma once

#include "jit/ir.h"
#include "vm/code.h"

namespace zou::jit {

struct Compilation {
    Function* function;
    const Instruction* start; ///< Null for the function's own entry.
    Entry entry = nullptr;
    uint32_t generation;    ///< The function's count of discards when this was made.
    uint32_t surprises = 0; ///< Likewise.
    bool has_guessed_wrong = false;
    /// In a generator: the first slot that is not in its frame but on the stack, where inlined calls are.
    uint32_t first_stack_slot = UINT32_MAX;
    uint32_t frame_bytes = 0; ///< Of the machine's stack.
    uint32_t failures = 0;
};

/// Where a word is when machine code exits.
struct Source {
    enum class Kind : uint8_t { None, Saved, Immediate, Permanent };

    Kind kind = Kind::None;
    /// An offset from the saved registers, which the stack slots follow; a constant; or the address of a large one.
    int32_t number = 0;
};

struct Exit {
    struct Restore {
        uint16_t slot;
        Source::Kind bits_kind : 4, tag_kind : 4;
        bool needs_retain;
        int32_t bits, tag;
    };
    struct Activation {
        LowPointer<const Instruction> at;
        uint32_t first_slot;
        uint32_t call_info;
    };

    LowPointer<Compilation> compilation;
    uint16_t restore_count;
    uint8_t frame_count;
    ExitKind kind : 7;
    bool has_been_taken : 1;

    // The activations, outermost first, and then the restores follow.
    std::span<Activation> activations() { return {reinterpret_cast<Activation*>(this + 1), frame_count}; }
    std::span<Restore> restores() {
        return {reinterpret_cast<Restore*>(activations().data() + frame_count), restore_count};
    }
};

/// While failures are explained, a guard that fails says so here.
struct FailedGuard {
    const Expectation* expectation;
    uint64_t witness;
};
extern FailedGuard failed_guard;
bool explains_failures();

/// Counts down in stressed code; at zero a guard fails.
extern int32_t stress_countdown;

// What the stubs of machine code call. `saved` is the saved registers.

/// Makes the frames the interpreter's again. Returns the size of the machine frame to pop.
uint64_t rebuild_frames(Frame* root, Exit* exit, const std::byte* saved) noexcept;
/// Runs on after that. `exit` stands in the place of an instruction.
ZOU_VM_CALL Value continue_after_exit(Frame* root, const Instruction* exit);
/// `exit` is null if no destructor can run.
void destroy_from_machine_code(Frame* root, Exit* exit, const std::byte* saved, Counted* dead) noexcept;
/// False if an exception is pending.
bool poll_from_machine_code(Frame* root, Exit* exit, const std::byte* saved) noexcept;

/// Prints a line about the JIT's work if `zou.jit_log` is on.
void log_event(const Function* function, const Instruction* at, std::string_view what);
bool is_logging();

} // namespace zou::jit
