#include "vm/fiber.h"

#include "runtime/settings.h"
#include "vm/stack.h"
#include "vm/tiering.h"
#include "vm/unwind.h"

namespace zou {

namespace {

Fiber* running = nullptr;

Fiber& fiber_of(Object* object) { return object->native<Fiber>(); }

/// The bottom frame of a fiber's stack, which links it to whoever is running it. Backtraces leave it out.
constinit Function bottom_function{.modifiers = modifier::initializer};

} // namespace

const ObjectHandlers Fiber::handlers{
    .construct_state = [](Object* object) { new (&fiber_of(object)) Fiber(); },
    .destroy_state =
        [](Object* object) {
            delete fiber_of(object).stack;
            fiber_of(object).~Fiber();
        },
    .visit_state =
        [](Object* object, ValueVisitor visit) {
            visit(fiber_of(object).callable.holder);
            visit(fiber_of(object).transfer);
        },
    .clear_state =
        [](Object* object) {
            fiber_of(object).callable = {};
            fiber_of(object).transfer = {};
        },
    .finalize = [](Object* object) { fiber_of(object).close(); },
};

Fiber* Fiber::current() { return running; }

void Fiber::run(void* argument) {
    Fiber& fiber = *static_cast<Fiber*>(argument);
    request.frame = fiber.stack->first_frame();
    try {
        const Owned arguments = std::move(fiber.transfer);
        fiber.transfer = call_with_array(fiber.callable, arguments.as_array());
        fiber.state = State::Returned;
    } catch (Unwind) {
        fiber.state = request.has_failed ? State::Failed : State::Threw;
    }
    request.frame = fiber.stack->first_frame();
    fiber.callable = {};
}

Owned Fiber::switch_in() {
    if (jit_hooks.publish_frames) jit_hooks.publish_frames();
    const Rc<Object> held = Object::of_native(*this);
    Frame* caller = request.frame;
    *stack->first_frame() = {Value(), &bottom_function, caller, {}, nullptr, 0};
    previous = std::exchange(running, this);
    state = State::Running;
    std::swap(request.error_reporting, error_reporting);
    request.frame = innermost_frame;

    stack->enter();

    innermost_frame = std::exchange(request.frame, caller);
    std::swap(request.error_reporting, error_reporting);
    running = std::exchange(previous, nullptr);
    if (state != State::Suspended) delete std::exchange(stack, nullptr);
    check_pending_exception();
    return state == State::Suspended ? std::move(transfer) : Owned();
}

Owned Fiber::start(const Array* arguments) {
    if (state != State::Fresh) throw_as("FiberError", "Cannot start a fiber that has already been started");
    stack = new Stack(run, this);
    transfer = const_cast<Array*>(arguments);
    // A `@` around the start does not silence the fiber.
    error_reporting = setting_text("error_reporting").empty() ? E_ALL : setting_number("error_reporting");
    return switch_in();
}

Owned Fiber::resume(Value value) {
    if (state != State::Suspended) throw_as("FiberError", "Cannot resume a fiber that is not suspended");
    transfer = value;
    return switch_in();
}

Owned Fiber::throw_in(Object* exception) {
    if (state != State::Suspended) throw_as("FiberError", "Cannot resume a fiber that is not suspended");
    set_pending_exception(exception);
    return switch_in();
}

Owned Fiber::suspend(Value value) {
    Fiber* fiber = running;
    if (!fiber) throw_as("FiberError", "Cannot suspend outside of a fiber");
    if (fiber->is_being_closed) throw_as("FiberError", "Cannot suspend in a force-closed fiber");
    fiber->transfer = value;
    fiber->state = State::Suspended;
    fiber->stack->leave();
    check_pending_exception();
    return std::move(fiber->transfer);
}

void Fiber::close() noexcept {
    if (state != State::Suspended) return;
    Object* interrupted = std::exchange(request.exception, quiet_exit_signal());
    is_being_closed = true;
    try {
        switch_in();
    } catch (Unwind) {
        if (request.exception == quiet_exit_signal()) request.exception = nullptr;
    }
    restore_interrupted_exception(interrupted);
}

} // namespace zou
