// Fibers: PHP code on a stack of its own, which can be suspended anywhere.
#pragma once

#include "runtime/executor.h"
#include "runtime/objects.h"

namespace zou {

class Stack;

struct Fiber {
    enum class State : uint8_t { Fresh, Running, Suspended, Returned, Threw, Failed };

    Callable callable;
    Owned callable_value; ///< As the program gave it.
    /// What passes in either direction at a switch, and in the end what the function returned.
    Owned transfer;
    Stack* stack = nullptr;
    Frame* innermost_frame = nullptr; ///< While suspended.
    Fiber* previous = nullptr;
    int64_t error_reporting = 0;
    State state = State::Fresh;
    bool is_being_closed = false;

    static const ObjectHandlers handlers;
    /// The one that is running, or null.
    static Fiber* current();
    /// Gives control back to whoever started or resumed the current fiber, and returns what resumes it.
    static Owned suspend(Value value);

    // These return the value of the next suspension, or null at the end, and pass on what the fiber throws.
    Owned start(const Array* arguments);
    Owned resume(Value value);
    Owned throw_in(Object* exception);

private:
    static void run(void* fiber);
    static void run_due_destructors();
    Owned begin(const Array* arguments);
    Owned switch_in();
    void close() noexcept;
};

} // namespace zou
