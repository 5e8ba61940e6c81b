// Leaving machine code: rebuilding the interpreter's frames from a snapshot, and learning from the failed guess.
#include "jit/probes.h"
#include "runtime/pending_frames.h"
#include "runtime/request.h"
#include "vm/generator.h"
#include "vm/handlers.h"
#include "vm/profile.h"
#include "vm/stack.h"
#include "vm/tiering.h"
#include "vm/unwind.h"

#include <algorithm>

namespace zou::jit {

int32_t stress_countdown = 3;
FailedGuard failed_guard;

namespace {

/// Code is thrown away after this many failed guesses, and twice as many each further time.
constexpr uint32_t first_failure_limit = 6;

Value* slot_address(Frame* root, const Compilation& compilation, uint32_t slot) {
    if (slot < compilation.first_stack_slot) return &root->holder + slot;
    return &Generator::of(root).stack_top->holder + (slot - compilation.first_stack_slot);
}

Frame* frame_of(Frame* root, const Exit& exit, const Exit::Activation& activation) {
    return reinterpret_cast<Frame*>(slot_address(root, *exit.compilation, activation.first_slot));
}

uint64_t read(Source::Kind kind, int32_t number, const std::byte* saved) {
    if (kind == Source::Kind::Immediate) return static_cast<uint64_t>(int64_t{number});
    return *reinterpret_cast<const uint64_t*>(
        kind == Source::Kind::Saved ? saved + number : reinterpret_cast<std::byte*>(intptr_t{number}));
}

/// Writes the values and headers to memory, but takes no counts.
void publish(Frame* root, Exit& exit, const std::byte* saved) {
    for (const Exit::Restore& restore : exit.restores()) {
        Value* slot = slot_address(root, *exit.compilation, restore.slot);
        if (restore.bits_kind != Source::Kind::None) slot->bits = read(restore.bits_kind, restore.bits, saved);
        if (restore.tag_kind != Source::Kind::None)
            slot->tag = static_cast<Tag>(read(restore.tag_kind, restore.tag, saved));
    }
    Frame* caller = nullptr;
    for (const Exit::Activation& activation : exit.activations()) {
        Frame* frame = frame_of(root, exit, activation);
        frame->at = activation.at;
        if (caller) {
            frame->caller = caller;
            frame->call_info = activation.call_info;
        }
        caller = frame;
    }
    request.frame = caller;
}

/// The machine code that is freeing a value, if its frames have not been published yet.
struct Unpublished {
    Frame* root;
    Exit* exit;
    const std::byte* saved;
};
Unpublished unpublished;

void publish_pending() {
    write_pending_frames = nullptr;
    publish(unpublished.root, *unpublished.exit, unpublished.saved);
}

std::string reason_for(ExitKind kind, FailedGuard guard) {
    if (kind == ExitKind::Unprofiled) return "reached code that had not run before it was compiled";
    if (!guard.expectation) return "a guess was wrong";
    const std::string met = guard.expectation->text_of_witness(guard.witness);
    return "expected " + guard.expectation->text() + (met.empty() ? "" : ", met " + met);
}

void learn_from(Exit& exit, Frame* innermost) {
    const FailedGuard guard = std::exchange(failed_guard, {});
    if (stress_countdown <= 0) {
        static uint32_t seed = 2463534242;
        seed = seed * 1664525 + 1013904223;
        stress_countdown = static_cast<int32_t>(1 + (seed >> 16) % (seed >> 31 ? 16 : 512));
        return;
    }
    if (exit.kind == ExitKind::Expected || exit.kind > ExitKind::WrongArguments) return;
    if (probes.on_failure) probes.on_failure({innermost->function, innermost->at, reason_for(exit.kind, guard)});
    if (!exit.has_been_taken) {
        exit.has_been_taken = true;
        const Code& code = *innermost->function->code;
        Feedback& feedback = code.profile->feedback[code.index_of(innermost->at)];
        uint8_t& failures = exit.kind == ExitKind::WrongType ? feedback.type_failures : feedback.failures;
        failures += exit.kind != ExitKind::Unprofiled && failures != UINT8_MAX;
        if (is_logging()) log_event(innermost->function, innermost->at, "exit: " + reason_for(exit.kind, guard));
    }
    Compilation& compilation = *exit.compilation;
    compilation.has_guessed_wrong |= exit.kind != ExitKind::Unprofiled;
    if (++compilation.failures >= first_failure_limit << std::min(compilation.generation, 6u) &&
        compilation.generation == compilation.function->code->profile->discards) {
        if (probes.on_discarded) probes.on_discarded(compilation);
        compilation.function->code->profile->surprises += compilation.has_guessed_wrong;
        discard_machine_code(compilation.function);
    }
}

Entry way_on(const Exit& exit, const Instruction* at) {
    switch (exit.kind) {
    case ExitKind::WrongArguments: return start_interpreting;
    case ExitKind::Throw: return handle_exception;
    case ExitKind::ThrowAfter: return drop_result_and_unwind;
    default: return at->handler;
    }
}

/// Does what is left of the call `frame->at`, whose inlined callee has ended in the interpreter.
Entry complete_call(Frame* frame, const Instruction*& at, Value holder, Value result) {
    request.frame = frame;
    if (at->extended & call_flag::has_holder) release(holder);
    if (at->has_result() && !request.exception) {
        slot_at(frame, at->result) = result;
    } else {
        release(result);
    }
    return request.exception ? handle_exception : (++at)->handler.get();
}

} // namespace

uint64_t rebuild_frames(Frame* root, Exit* exit, const std::byte* saved) noexcept {
    publish(root, *exit, saved);
    for (const Exit::Restore& restore : exit->restores())
        if (restore.needs_retain) retain(*slot_address(root, *exit->compilation, restore.slot));
    learn_from(*exit, request.frame);
    return exit->compilation->frame_bytes;
}

ZOU_VM_CALL Value continue_after_exit(Frame* root, const Instruction* exit_address) {
    Exit& exit = *reinterpret_cast<Exit*>(const_cast<Instruction*>(exit_address));
    Frame* frame = frame_of(root, exit, exit.activations().back());
    const Instruction* at = frame->at;
    Entry entry = way_on(exit, at);
    while (frame != root) {
        const Value result = entry(frame, at);
        const Value holder = frame->holder;
        frame = frame->caller;
        at = frame->at;
        entry = complete_call(frame, at, holder, result);
    }
    [[clang::musttail]] return entry(frame, at);
}

void destroy_from_machine_code(Frame* root, Exit* exit, const std::byte* saved, Counted* dead) noexcept {
    unpublished = {root, exit, saved};
    write_pending_frames = publish_pending;
    destroy(dead);
    write_pending_frames = nullptr;
}

bool poll_from_machine_code(Frame* root, Exit* exit, const std::byte* saved) noexcept {
    publish(root, *exit, saved);
    return poll_interrupts(request.frame, request.frame->at);
}

} // namespace zou::jit
