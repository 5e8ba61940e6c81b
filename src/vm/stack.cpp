#include "vm/stack.h"

#include "base/address_space.h"
#include "base/out_of_memory.h"
#include "base/sanitizers.h"
#include "runtime/attempt.h"
#include "runtime/exchange.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/settings.h"
#include "vm/code.h"
#include "vm/generator.h"

#include <algorithm>
#include <boost/context/detail/fcontext.hpp>
#include <cxxabi.h>
#include <sys/mman.h>
#include <vector>

namespace zou {

namespace fcontext = boost::context::detail;

namespace {

constexpr size_t usual_max_size = size_t{1} << 30;
/// What one frame, or C++ between two checks, may use beyond the allowance.
const size_t slack = std::max(affordable(size_t{64} << 20), size_t{16} << 20);
/// Puts the middle off a page-table boundary, so that both directions share one table.
constexpr size_t middle_offset = size_t{1} << 20;
constexpr size_t first_allowance = 16 << 10;
constexpr size_t largest_step = 256 << 10;
constexpr size_t most_spare_stacks = 64;

struct SpareStack {
    std::byte* middle;
    size_t max_size;
};

[[clang::no_destroy]] constinit std::vector<SpareStack> spare_stacks;

/// The C++ runtime's record of exceptions in flight, as the Itanium ABI lays it out.
struct ExceptionGlobals {
    void* caught = nullptr;
    unsigned uncaught = 0;
};

/// Where addresses are scarce, fibers get small stacks, so that there can be many.
size_t max_size_of_next_stack() {
    const size_t size = affordable(usual_max_size);
    return size < usual_max_size && Stack::current() ? std::min(size, size_t{4} << 20) : size;
}

std::byte* reserve_stack(size_t max_size) {
    for (auto spare = spare_stacks.rbegin(); spare != spare_stacks.rend(); ++spare) {
        if (spare->max_size != max_size) continue;
        std::byte* middle = std::exchange(*spare, spare_stacks.back()).middle;
        spare_stacks.pop_back();
        return middle;
    }
    const size_t half_size = max_size + slack;
    void* range =
        mmap(nullptr, 2 * half_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED && !Stack::current()) die_out_of_memory();
    if (range == MAP_FAILED)
        throw_as("Exception", "Fiber stack allocate failed: mmap failed: {}", std::strerror(errno));
    return static_cast<std::byte*>(range) + half_size + middle_offset;
}

/// PHP runs out of its machine stack, which is an error that can be caught, once some thousands of nested calls are
/// made by the engine or by built-ins. Other recursion ends in its memory error.
void throw_if_deep_in_callbacks(size_t stack_size) {
    // Each destructor of a long chain would add another error, with a trace as deep as the stack.
    if (request.exception) return;
    constexpr uint32_t many = 5000;
    uint32_t count = 0;
    for (const Frame* frame = request.frame; frame && count < many; frame = frame->caller)
        count += !frame->function->code || (frame->at && !is_call(frame->at->opcode));
    if (count == many)
        throw_error(
            "Maximum call stack size of {} bytes (zend.max_allowed_stack_size - zend.reserved_stack_size) reached. "
            "Infinite recursion?",
            stack_size);
}

void arm_check(size_t allowance) {
    interrupts.stack_gap = -static_cast<intptr_t>(allowance);
    if (interrupts.pending) interrupts.stack_gap = INTPTR_MAX;
}

} // namespace

Stack::Stack(void (*body)(void*), void* argument)
    : body_(body), argument_(argument), max_size_(max_size_of_next_stack()), middle_(reserve_stack(max_size_)),
      allowance_(first_allowance), other_context_(fcontext::make_fcontext(middle_, max_size_ + slack, start)) {
    heap::charge(static_cast<ptrdiff_t>(allowance_));
}

Stack::~Stack() {
    // The functions on it never return, so the zones around their variables are still forbidden.
    if constexpr (sanitizers::are_on)
        sanitizers::allow(other_context_, middle_ - static_cast<std::byte*>(other_context_));
    heap::charge(-static_cast<ptrdiff_t>(allowance_));
    if (allowance_ <= largest_step && spare_stacks.size() < most_spare_stacks) {
        spare_stacks.push_back({middle_, max_size_});
    } else {
        munmap(middle_ - max_size_ - slack - middle_offset, 2 * (max_size_ + slack));
    }
}

void Stack::start(fcontext::transfer_t transfer) {
    if constexpr (sanitizers::are_on) sanitizers::finish_stack_switch();
    auto* stack = static_cast<Stack*>(transfer.data);
    stack->other_context_ = transfer.fctx;
    stack->body_(stack->argument_);
    stack->leave();
}

void Stack::switch_to(Stack* stack) {
    auto& globals = *reinterpret_cast<ExceptionGlobals*>(abi::__cxa_get_globals());
    const ExceptionGlobals ours = std::exchange(globals, {});
    current_ = stack;
    if (stack) arm_check(stack->allowance_);
    if constexpr (sanitizers::are_on) {
        const size_t size = stack ? stack->max_size_ + slack : 0;
        sanitizers::start_stack_switch(stack ? stack->middle_ - size : nullptr, size);
    }
    other_context_ = fcontext::jump_fcontext(other_context_, this).fctx;
    if constexpr (sanitizers::are_on) sanitizers::finish_stack_switch();
    globals = ours;
}

void Stack::enter() {
    outer_ = current_;
    switch_to(this);
}

void Stack::leave() { switch_to(outer_); }

void Stack::account(const Frame* top) {
    const auto used = static_cast<size_t>(reinterpret_cast<const std::byte*>(top) -
                                          static_cast<const std::byte*>(__builtin_frame_address(0)));
    // Output handlers still run while a fatal error is reported. One that recurses is ended with no further report.
    if (request.has_failed) {
        arm_check(allowance_ + slack / 2);
        if (used >= allowance_ + slack / 2) exit_script(255);
        return;
    }
    const size_t wanted = std::max(used + std::min(used, largest_step), first_allowance);
    if (used >= allowance_ || wanted < allowance_ / 2) {
        const auto growth = static_cast<ptrdiff_t>(wanted - allowance_);
        const bool fits = growth < 0 || heap::can_allocate(static_cast<size_t>(growth));
        if (!fits || wanted > max_size_) {
            arm_check(allowance_);
            if (used < allowance_ + slack / 2) throw_if_deep_in_callbacks(allowance_);
            arm_check(allowance_ + slack / 2);
            fail_out_of_memory(fits ? max_size_ : heap::limit(), largest_step);
        }
        heap::charge(growth);
        allowance_ = wanted;
    }
    arm_check(allowance_);
}

Frame* stack_top_above(Frame* frame) {
    if (!frame) return Stack::current()->first_frame();
    if (Generator::owns(frame)) return Generator::of(frame).stack_top;
    const Function* function = frame->function;
    if (function->code) return frame_at(frame, function->code->frame_size);
    return frame_at(frame, slot_operand(std::max<uint32_t>(frame->argument_count() + 1, function->parameters.size())));
}

void check_stack() {
    if (!Stack::current()) return;
    // The frame of an attempt is on no stack, so then only the machine's half is known.
    const Frame* top = is_attempting() ? Stack::current()->first_frame() : stack_top_above(request.frame);
    if (!needs_attention(top)) [[likely]]
        return;
    give_up_any_attempt();
    Stack::current()->account(top);
}

void attend_to_interrupts() {
    const uint32_t pending = __atomic_exchange_n(&interrupts.pending, 0, __ATOMIC_RELAXED); // A signal may come.
    const auto is = [pending](Interrupt reason) { return (pending & static_cast<uint32_t>(reason)) != 0; };

    Stack::current()->account(stack_top_above(request.frame));
    if (is(Interrupt::Timeout)) {
        if (web_exchange) web_exchange->has_timed_out = true;
        const int64_t seconds = setting_number("max_execution_time");
        fatal_error("Maximum execution time of {} second{} exceeded", seconds, seconds == 1 ? "" : "s");
    }
    if (is(Interrupt::MemoryLimit) && !heap::can_allocate(0)) {
        // Freed cycles go back to the free lists, so what counts is the memory in use, with some room to go on in.
        const size_t wanted = heap::size_that_passed_limit();
        collect_cycles();
        if (heap::used_bytes() > heap::limit() - heap::limit() / 32) {
            // The heap and the stack share the limit, and either may be the one that passes it.
            if (!request.has_failed) throw_if_deep_in_callbacks(heap::limit());
            fail_out_of_memory(heap::limit(), wanted);
        }
    } else if (is(Interrupt::CollectCycles)) {
        collect_cycles_when_due();
    }
    check_pending_exception();
    if (is(Interrupt::Signal)) interrupts.dispatch_signals();
}

bool poll_interrupts(Frame* frame, const Instruction* at) noexcept {
    request.frame = frame;
    frame->at = at;
    try {
        attend_to_interrupts();
        return true;
    } catch (Unwind) {
        return false;
    }
}

} // namespace zou
