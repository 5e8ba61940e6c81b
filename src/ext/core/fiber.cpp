// The classes Fiber and FiberError.
#include "vm/fiber.h"

#include "runtime/builtin.h"

namespace zou {

namespace {

using State = Fiber::State;

void construct(Fiber& self, const Callable& callback) {
    if (self.state != State::Fresh || self.callable) throw_as("FiberError", "Cannot call constructor twice");
    self.callable = callback;
    self.callable_value = request.frame->slots()[0];
}

Owned start(Fiber& self, ArgumentsWithNames arguments) {
    ArrayRc all;
    for (Value argument : arguments.positional) all.append(argument);
    if (arguments.named)
        for (auto [name, argument] : *arguments.named) all.set(name, argument);
    return self.start(all);
}

Owned resume(Fiber& self, Value value) { return self.resume(value); }
Owned throw_in(Fiber& self, Object* exception) { return self.throw_in(exception); }
bool is_started(Fiber& self) { return self.state != State::Fresh; }
bool is_suspended(Fiber& self) { return self.state == State::Suspended; }
bool is_running(Fiber& self) { return self.state == State::Running; }
bool is_terminated(Fiber& self) { return self.state >= State::Returned; }
Value get_current() { return Fiber::current() ? Value(Object::of_native(*Fiber::current())) : Value(); }

Value get_return(Fiber& self) {
    if (self.state == State::Returned) return self.transfer;
    throw_as("FiberError", "Cannot get fiber return value: The fiber {}",
             self.state == State::Fresh    ? "has not been started"
             : self.state == State::Threw  ? "threw an exception"
             : self.state == State::Failed ? "exited with a fatal error"
                                           : "has not returned");
}

void refuse_construction(Object*) {
    throw_error("The \"FiberError\" class is reserved for internal use and cannot be manually instantiated");
}

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(callable $callback)"),
    method<start>("start(mixed ...$args): mixed"),
    method<resume>("resume(mixed $value = null): mixed"),
    method<get_return>("getReturn(): mixed"),
    method<throw_in>("throw(Throwable $exception): mixed"),
    method<is_started>("isStarted(): bool"),
    method<is_suspended>("isSuspended(): bool"),
    method<is_running>("isRunning(): bool"),
    method<is_terminated>("isTerminated(): bool"),
    function<get_current>("static getCurrent(): ?Fiber"),
    function<Fiber::suspend>("static suspend(mixed $value = null): mixed"),
};

constexpr BuiltinFunction error_methods[] = {method<refuse_construction>("__construct()")};

constexpr BuiltinClass classes[] = {
    BuiltinClass("final class Fiber")
        .with(methods)
        .with_state<Fiber>(Fiber::handlers)
        .with(modifier::forbids_dynamic_properties | modifier::not_serializable | modifier::not_cloneable),
    BuiltinClass("final class FiberError extends Error").with(error_methods),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

} // namespace zou
