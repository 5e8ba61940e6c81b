// The stacks that PHP code runs on: one for the request, and one for each fiber.
//
// A stack is a large, lazily committed range. From its middle, frames grow up and the machine's own stack grows down,
// so the distance between the two is all that is in use, and one comparison checks it.
#pragma once

#include "runtime/frame.h"
#include "value/interrupt.h"

namespace boost::context::detail {
struct transfer_t;
}

namespace zou {

class Stack {
public:
    /// `body` runs on the new stack from the first `enter` on. It must let no exception out.
    Stack(void (*body)(void* argument), void* argument);
    Stack(const Stack&) = delete;
    Stack& operator=(const Stack&) = delete;
    ~Stack();

    static Stack* current() { return current_; }

    /// Runs on this stack until it calls `leave` or its body returns.
    void enter();
    /// Goes back to where this stack, the current one, was entered from.
    void leave();

    Frame* first_frame() const { return reinterpret_cast<Frame*>(middle_); }
    /// Counts what is in use, up to `top`, against `memory_limit`, and re-arms the check in prologues.
    /// Ends in the memory error if it does not fit.
    void account(const Frame* top);

private:
    static void start(boost::context::detail::transfer_t transfer);
    void switch_to(Stack* stack);

    static inline Stack* current_ = nullptr;

    void (*body_)(void*);
    void* argument_;
    size_t max_size_; ///< The most that it can hold, whatever `memory_limit` allows.
    std::byte* middle_;
    size_t allowance_;
    void* other_context_; ///< Ours while we do not run, and that of `outer_` while we do.
    Stack* outer_ = nullptr;
};

/// Where the next frame can go while `frame`, which may be null, is the innermost.
Frame* stack_top_above(Frame* frame);

/// Whether the stack has outgrown what was accounted for, or an interrupt is pending.
ZOU_INLINE bool needs_attention(const Frame* top) {
    intptr_t machine_stack = 0;
    asm("mov %%rsp, %0" : "=r"(machine_stack));
    return machine_stack - reinterpret_cast<intptr_t>(top) < interrupts.stack_gap;
}

/// Handles that. `request.frame` must be set. It may run destructors, and unwinds on errors.
void attend_to_interrupts();
/// The same with `frame` at `at`, and a status: false if an exception is pending.
bool poll_interrupts(Frame* frame, const Instruction* at) noexcept;

} // namespace zou
