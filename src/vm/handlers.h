// The interpreter: small functions, one for each instruction, chained by tail calls.
#pragma once

#include "vm/code.h"

#define ZOU_GO_TO(target)                                                                                              \
    do {                                                                                                               \
        const Instruction* next_instruction = (target);                                                                \
        [[clang::musttail]] return next_instruction->handler.get()(frame, next_instruction);                           \
    } while (false)

/// Marks a function that takes a frame and its instruction. They lie together, so that a profiler can tell them.
#define ZOU_INTERPRETS ZOU_VM_CALL __attribute__((section("zou_handlers")))

namespace zou {

/// The `Entry` of a function that has been lowered but has no machine code.
ZOU_VM_CALL Value enter_interpreter(Frame* frame, const Instruction*);
/// The same, but it does not count the call.
ZOU_VM_CALL Value start_interpreting(Frame* frame, const Instruction*);
/// Goes on at `at`, in machine code if that place is hot.
ZOU_VM_CALL Value continue_at(Frame* frame, const Instruction* at);

/// For an instruction that has given its result, but has run a destructor that threw.
ZOU_VM_CALL Value drop_result_and_unwind(Frame* frame, const Instruction* at);

void choose_handlers(const Code& code, const Function* function);
/// If set before anything is lowered, this is the handler of every instruction.
extern constinit Handler handler_of_all;
/// A handler for it to pass on to, which runs `at` and no other instruction with it.
Handler single_step_handler(const Instruction* at, const Function* function);

} // namespace zou
