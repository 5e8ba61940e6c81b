// When a function moves on: from plain interpreting, to interpreting with a profile, to machine code.
// This is also the one interface through which the VM knows of the JIT.
#pragma once

#include "vm/code.h"

namespace zou {

struct JitHooks {
    /// Machine code for the whole function, or if `entry` is set for going on from there.
    /// Null if there is none to be had.
    Entry (*compile)(Function* function, const Instruction* entry) = nullptr;
    /// If set, functions are profiled from their first call, and compiled at the call with this number.
    int32_t threshold = 0;
    /// Set once a fiber has started, since the collector looks at the frames of suspended ones.
    bool frames_must_be_whole = false;
    /// Whether machine code will meet later requests, in which names are unbound again or mean something else.
    bool outlives_request = false;
};

extern constinit JitHooks jit_hooks;

int32_t calls_until_warm(size_t op_count);
int32_t turns_per_loop_tick();

/// For when the function's countdown of calls has run out. It may change the function's entry.
void promote(Function* function);
/// A server compiles when the client has its answer, and all the names that the request has used are still bound.
void compile_postponed_functions();
/// Counts a visit of `at`, a loop's start or a catch block. Returns machine code to go on with from there, or null.
Entry machine_code_for(Frame* frame, const Instruction* at, int32_t heat);
/// Sends the function back to profiling, because its machine code rests on wrong guesses.
void discard_machine_code(Function* function);

} // namespace zou
