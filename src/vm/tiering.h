// When a function moves on: from plain interpreting, to interpreting with a profile, to machine code.
// This is also the one interface through which the VM knows of the JIT.
#pragma once

#include "vm/code.h"

namespace zou {

struct JitHooks {
    /// Machine code for the whole function, or if `entry` is set for going on from there with the live `frame`.
    /// Null if there is none to be had.
    Entry (*compile)(Function* function, const Instruction* entry, Frame* frame) = nullptr;
    /// Set while machine code is freeing a value: brings its frames up to date, since a destructor is about to run.
    void (*publish_frames)() = nullptr;
    /// Overrides how many calls a function is profiled for, and profiles from the first call.
    int32_t threshold = 0;
};

extern constinit JitHooks jit_hooks;

int32_t calls_until_warm();
int32_t turns_per_loop_tick();

/// For when the function's countdown of calls has run out. It may change the function's entry.
void promote(Function* function);
/// Counts a visit of `at`, a loop's start or a catch block. Returns machine code to go on with from there, or null.
Entry machine_code_for(Frame* frame, const Instruction* at, int32_t heat);
/// Sends the function back to profiling, because its machine code rests on wrong guesses.
void discard_machine_code(Function* function);

} // namespace zou
