#include "vm/fiber.h"

#include "base/scope_exit.h"
#include "runtime/collector.h"
#include "runtime/fiber_lock.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "value/fresh_freeing.h"
#include "vm/generator.h"
#include "vm/stack.h"
#include "vm/tiering.h"
#include "vm/unwind.h"

namespace zou {

namespace {

Fiber* running = nullptr;

Fiber& fiber_of(Object* object) { return object->native<Fiber>(); }

/// The bottom frame of a fiber's stack, which links it to whoever is running it. Backtraces leave it out.
constinit Function bottom_function{.modifiers = modifier::initializer};

/// Whether machine code below this frame may have left its own frames out of date.
bool interrupts_its_caller(Frame* frame) {
    const Function* function = frame->function;
    return (function->scope && function == function->scope->magic.destructor) ||
           (Generator::owns(frame) && Generator::of(frame).is_being_closed);
}

/// Shows the collector what the frames of a suspended fiber are sure to hold. Showing less only keeps a cycle alive.
void visit_frames(Frame* frame, ValueVisitor visit) {
    for (; frame->function != &bottom_function && !interrupts_its_caller(frame); frame = frame->caller) {
        const Code* code = frame->function->code;
        if (!code) {
            for (Value& argument : std::span(frame->slots(), frame->function->builtin ? frame->argument_count() : 0))
                visit(argument);
        } else if (!code->has_opaque_frames && frame->at != &leaving_frame &&
                   !frame->function->is(modifier::top_level) &&
                   (!Generator::owns(frame) || Generator::of(frame).state == Generator::State::Running)) {
            visit_suspended_frame(frame, visit);
        }
        const Frame* caller = frame->caller;
        const bool is_held_by_caller = !Generator::owns(frame) && caller->function->code &&
                                       !caller->function->code->has_opaque_frames && is_call(caller->at->opcode) &&
                                       (caller->at->extended & call_flag::has_holder);
        if (is_held_by_caller && frame == frame_at(frame->caller, caller->at->callee)) visit(frame->holder);
    }
}

/// The fiber that the collector is waiting for. One that a destructor has suspended only finishes that destructor.
Fiber* destructing = nullptr;

ZOU_VM_CALL Value enter_destructor_fiber(Frame* frame, const Instruction*) {
    request.frame = frame;
    while (destructing == running && run_next_due_destructor()) {
    }
    return request.exception ? Value::undef() : Value::null();
}

void check_may_switch() {
    if (FiberLock::is_held()) throw_as("FiberError", "Cannot switch fibers in current execution context");
}

/// The setting is only checked: a stack grows as `memory_limit` allows.
void check_stack_size() {
    constexpr int64_t least = 8192;
    if (find_setting("fiber.stack_size")->value && setting_number("fiber.stack_size") < least)
        throw_as("Exception", "Fiber stack size is too small, it needs to be at least {} bytes", least);
}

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
            visit(fiber_of(object).callable_value);
            visit(fiber_of(object).transfer);
            if (fiber_of(object).state == State::Suspended) visit_frames(fiber_of(object).innermost_frame, visit);
        },
    .clear_state =
        [](Object* object) {
            fiber_of(object).callable = {};
            fiber_of(object).callable_value = {};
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
    fiber.callable_value = {};
}

Owned Fiber::switch_in() {
    const Rc<Object> held = Object::of_native(*this);
    Frame* caller = request.frame;
    Stack::current()->account(stack_top_above(caller)); // What it no longer uses is free for the fiber.
    *stack->first_frame() = {Value(), &bottom_function, caller, {}, nullptr, 0};
    previous = std::exchange(running, this);
    run_due_destructors_apart = run_due_destructors;
    state = State::Running;
    std::swap(request.error_reporting, error_reporting);
    request.frame = innermost_frame;

    stack->enter();

    innermost_frame = std::exchange(request.frame, caller);
    std::swap(request.error_reporting, error_reporting);
    running = std::exchange(previous, nullptr);
    if (!running) run_due_destructors_apart = nullptr;
    stack->first_frame()->caller = nullptr;
    if (state != State::Suspended) delete std::exchange(stack, nullptr);
    check_pending_exception();
    return state == State::Suspended ? std::move(transfer) : Owned();
}

Owned Fiber::start(const Array* arguments) {
    check_may_switch();
    if (state != State::Fresh) throw_as("FiberError", "Cannot start a fiber that has already been started");
    check_stack_size();
    return begin(arguments);
}

void Fiber::run_due_destructors() {
    static Function function{.entry = enter_destructor_fiber, .name = "gc_destructor_fiber"_s};
    while (has_due_destructors() && !request.has_failed && !FiberLock::is_held()) {
        Object* interrupted = std::exchange(request.exception, nullptr);
        bool has_started = false;
        try {
            const Rc<Object> object = instantiate(builtin_class<"Fiber">());
            destructing = &fiber_of(object);
            const ScopeExit done([&] { has_started = std::exchange(destructing, nullptr)->state != State::Fresh; });
            destructing->callable = {&function};
            destructing->begin(Array::empty());
        } catch (Unwind) {
            // The exception stays parked.
        }
        restore_interrupted_exception(interrupted);
        if (!has_started) return;
    }
}

Owned Fiber::begin(const Array* arguments) {
    jit_hooks.frames_must_be_whole = true;
    stack = new Stack(run, this);
    transfer = const_cast<Array*>(arguments);
    // A `@` around the start does not silence the fiber.
    error_reporting = setting_text("error_reporting").empty() ? E_ALL : setting_number("error_reporting");
    return switch_in();
}

Owned Fiber::resume(Value value) {
    check_may_switch();
    if (state != State::Suspended) throw_as("FiberError", "Cannot resume a fiber that is not suspended");
    transfer = value;
    return switch_in();
}

Owned Fiber::throw_in(Object* exception) {
    check_may_switch();
    if (state != State::Suspended) throw_as("FiberError", "Cannot resume a fiber that is not suspended");
    set_pending_exception(exception);
    return switch_in();
}

Owned Fiber::suspend(Value value) {
    Fiber* fiber = running;
    if (!fiber) throw_as("FiberError", "Cannot suspend outside of a fiber");
    if (fiber->is_being_closed) throw_as("FiberError", "Cannot suspend in a force-closed fiber");
    check_may_switch();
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
        const FreshFreeing fresh;
        switch_in();
    } catch (Unwind) {
        if (request.exception == quiet_exit_signal()) request.exception = nullptr;
    }
    restore_interrupted_exception(interrupted);
}

} // namespace zou
