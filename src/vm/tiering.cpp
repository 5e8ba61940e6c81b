#include "vm/tiering.h"

#include "runtime/settings.h"
#include "vm/handlers.h"
#include "vm/optimized_code.h"
#include "vm/profile.h"

#include <algorithm>

namespace zou {

constinit JitHooks jit_hooks;

namespace {

// In calls, as `zou.warm_threshold` is. A tick of a loop counts as several.

constexpr int32_t profiled_heat = 60;
constexpr int32_t never = INT32_MAX;

constexpr int64_t ops_that_double_the_wait = 200;
/// What a server has run often, it is sure to run again.
constexpr int64_t haste_of_servers = 10;

/// One that is called more often than this in the rest of the request does not wait for its end.
constexpr int32_t calls_worth_postponing = 2000;

[[clang::no_destroy]] constinit std::vector<Function*> postponed;

/// The first use of the optimizer and the JIT costs a millisecond, which is about this many waits of a function for
/// each thousand of `zou.warm_threshold`.
constexpr int64_t waits_before_first_use = 25;
constinit int64_t waits_ended = 0;

bool is_too_early() {
    return !jit_hooks.threshold &&
           waits_ended++ < setting_number("zou.warm_threshold") / (1000 / waits_before_first_use);
}

int32_t calls_until_hot() { return jit_hooks.threshold ? jit_hooks.threshold : profiled_heat; }

} // namespace

// Optimising and compiling cost in proportion to a function's size, while a call of a large one runs only a part of it.
int32_t calls_until_warm(size_t op_count) {
    if (jit_hooks.threshold) return 0;
    const int64_t calls = std::clamp<int64_t>(setting_number("zou.warm_threshold"), 0, never);
    const int64_t wait = calls + calls / ops_that_double_the_wait * static_cast<int64_t>(op_count);
    return static_cast<int32_t>(std::min<int64_t>(jit_hooks.outlives_request ? wait / haste_of_servers : wait, never));
}

int32_t turns_per_loop_tick() { return jit_hooks.threshold ? 1 : 32; }

void promote(Function* function) {
    if (Code& cold = *function->code; cold.awaits_optimizer && is_too_early()) {
        cold.countdown = calls_until_warm(cold.instructions.size());
        return;
    }
    Code& code = optimized_code_of(function);
    code.countdown = never;
    if (!jit_hooks.compile) return;
    if (!code.profile) {
        start_profiling(code);
        if (calls_until_hot() > 1) {
            code.countdown = calls_until_hot() - 2;
            return;
        }
    }
    if (function->entry != enter_interpreter) return;
    if (code.profile->feedback[0].count == 0 && calls_until_hot() > 1) {
        // Its loops have made it hot, but its start has not been seen yet.
        code.countdown = 0;
        return;
    }
    if (jit_hooks.outlives_request && !jit_hooks.threshold && !std::exchange(code.profile->is_postponed, true)) {
        code.countdown = calls_worth_postponing;
        return postponed.push_back(function);
    }
    if (Entry entry = jit_hooks.compile(function, nullptr)) function->entry = entry;
}

void compile_postponed_functions() {
    for (Function* function : std::exchange(postponed, {})) {
        promote(function);
        function->code->profile->is_postponed = false;
    }
}

Entry machine_code_for(Frame* frame, const Instruction* at, int32_t heat) {
    Code& code = *frame->function->code;
    if (!code.contains(at)) return nullptr;
    // Turns of a loop make the whole function hotter too, so that its next call starts in machine code.
    code.countdown = std::max(code.countdown - heat, 0);
    if (!code.profile) {
        if (code.countdown != 0) return nullptr;
        waits_ended += waits_before_first_use; // A wait of a loop takes far longer than one of calls.
        promote(frame->function);
        return nullptr;
    }

    std::vector<Profile::SideEntry>& entries = code.profile->side_entries;
    auto entry = std::find_if(entries.begin(), entries.end(), [at](auto& known) { return known.at == at; });
    if (entry == entries.end()) entry = entries.insert(entry, {at, 0, nullptr});
    if (!entry->code && (entry->heat += heat) >= calls_until_hot()) {
        entry->heat = -never;
        entry->code = jit_hooks.compile(frame->function, at);
    }
    return entry->code;
}

void discard_machine_code(Function* function) {
    Code& code = *function->code;
    function->entry = enter_interpreter;
    code.profile->side_entries.clear();
    // The longer the function has kept surprising, the longer it is watched.
    code.countdown = calls_until_hot() / 2 * static_cast<int32_t>(++code.profile->discards);
}

} // namespace zou
