// ReflectionGenerator and ReflectionFiber.
#include "base/scope_exit.h"
#include "ext/reflection/reflectors.h"
#include "vm/fiber.h"
#include "vm/generator.h"

#include <vector>

namespace zou::reflection {

namespace {

struct Self {
    Rc<Object> subject;

    Object* checked() const { return subject ? subject.get() : (fail_uninitialized(), nullptr); }
    void visit(ValueVisitor visitor) const { visit_if_set(visitor, subject); }
};

void construct(Self& self, Object* subject) { self.subject = subject; }

ArrayRc backtrace_from(Frame* innermost, int64_t options) {
    Frame* running = std::exchange(request.frame, innermost);
    const ScopeExit restore([&] { request.frame = running; });
    return build_backtrace({.with_objects = (options & 1) != 0, .with_arguments = !(options & 2)});
}

bool is_closed(Self& self) { return Generator::of(self.checked()).state == Generator::State::Finished; }

Generator& live_generator(Self& self) {
    if (is_closed(self)) fail("Cannot fetch information from a closed Generator");
    return Generator::of(self.subject);
}

/// The generator, and those that it delegates to in turn.
std::vector<Generator*> delegation_of(Self& self) {
    std::vector<Generator*> chain{&live_generator(self)};
    while (instance_of(chain.back()->delegate, Generator::klass())) {
        Generator& inner = Generator::of(chain.back()->delegate.as_object());
        if (inner.state == Generator::State::Finished) break;
        chain.push_back(&inner);
    }
    return chain;
}

int64_t generator_line(Self& self) {
    Generator& generator = live_generator(self);
    if (generator.state != Generator::State::Fresh) return position_of(generator.frame()).line;
    const Op* op = generator.frame()->function->def->ops.begin();
    while (op->opcode != Opcode::GENERATOR_CREATE) ++op;
    return op->line;
}

Rc<String> generator_file(Self& self) { return String::make(live_generator(self).frame()->function->def->unit->path); }
Object* generator_this(Self& self) { return live_generator(self).frame()->context().object(); }
Object* executing_generator(Self& self) { return delegation_of(self).back()->object(); }

Rc<Object> generator_function(Self& self) {
    const Frame* frame = Generator::of(self.checked()).frame();
    const bool has_closure = frame->function->is(modifier::closure) && !is_closed(self);
    return reflect_declaration({frame->function, nullptr, has_closure ? frame->holder.as_object() : nullptr});
}

ArrayRc generator_trace(Self& self, int64_t options) {
    const std::vector<Generator*> chain = delegation_of(self);
    std::vector<Frame*> callers;
    Frame* outer = nullptr;
    for (Generator* generator : chain)
        callers.push_back(std::exchange(generator->frame()->caller, std::exchange(outer, generator->frame())));
    const ScopeExit unlink([&] {
        for (size_t i = 0; i < chain.size(); ++i) chain[i]->frame()->caller = callers[i];
    });
    return backtrace_from(outer, options);
}

Object* get_fiber(Self& self) { return self.checked(); }

/// The call of `start`, `resume` or `throw` that the fiber runs under, or null if it is not running.
Frame* resumer_of(Fiber& fiber) {
    for (Frame* frame = request.frame; frame; frame = frame->caller) {
        const Object* receiver =
            frame->function->scope == builtin_class<"Fiber">() ? frame->context().object() : nullptr;
        if (receiver == Object::of_native(fiber)) return frame;
    }
    return nullptr;
}

Frame* innermost_frame(Self& self) {
    const Fiber& fiber = self.checked()->native<Fiber>();
    if (fiber.state == Fiber::State::Fresh || fiber.state > Fiber::State::Suspended)
        throw_error("Cannot fetch information from a fiber that has not been started or is terminated");
    if (fiber.state == Fiber::State::Suspended) return fiber.innermost_frame;
    Frame* frame = request.frame;
    for (Fiber* inner = Fiber::current(); inner && inner != &fiber; inner = inner->previous) frame = resumer_of(*inner);
    return frame;
}

std::optional<SourcePosition> fiber_position(Self& self) {
    const Frame* frame = innermost_frame(self);
    while (frame && !frame->function->def) frame = frame->caller;
    return frame ? std::optional(position_of(frame)) : std::nullopt;
}

Rc<String> fiber_file(Self& self) { return text_or_false(fiber_position(self).value_or(SourcePosition()).file); }

std::optional<int64_t> fiber_line(Self& self) {
    const std::optional<SourcePosition> position = fiber_position(self);
    return position ? std::optional<int64_t>(position->line) : std::nullopt;
}

Value fiber_callable(Self& self) {
    const Fiber& fiber = self.checked()->native<Fiber>();
    if (fiber.state > Fiber::State::Suspended || !fiber.callable)
        throw_error("Cannot fetch the callable from a fiber that has terminated");
    return fiber.callable_value;
}

// A running fiber's frames lead on to those of its caller, which are no part of its trace.
ArrayRc fiber_trace(Self& self, int64_t options) {
    Frame* innermost = innermost_frame(self);
    Frame* outermost = innermost;
    const Frame* resumer = resumer_of(self.subject->native<Fiber>());
    while (outermost->caller && outermost->caller != resumer) outermost = outermost->caller;
    Frame* caller = std::exchange(outermost->caller, nullptr);
    const ScopeExit relink([&] { outermost->caller = caller; });
    return backtrace_from(innermost, options);
}

constexpr BuiltinFunction generator_methods[] = {
    method<construct>("__construct(Generator $generator)"),
    method<generator_line>("getExecutingLine(): int"),
    method<generator_file>("getExecutingFile(): string"),
    method<generator_trace>("getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT): array"),
    method<generator_function>("getFunction(): ReflectionFunctionAbstract"),
    method<generator_this>("getThis(): ?object"),
    method<executing_generator>("getExecutingGenerator(): Generator"),
    method<is_closed>("isClosed(): bool"),
};
constexpr BuiltinFunction fiber_methods[] = {
    method<construct>("__construct(Fiber $fiber)"),
    method<get_fiber>("getFiber(): Fiber"),
    method<fiber_file>("getExecutingFile(): ?string"),
    method<fiber_line>("getExecutingLine(): ?int"),
    method<fiber_callable>("getCallable(): callable"),
    method<fiber_trace>("getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT): array"),
};
constexpr BuiltinClass classes[] = {
    reflector_class<Self>("final class ReflectionGenerator")
        .with(generator_methods)
        .with(modifier::forbids_dynamic_properties),
    reflector_class<Self>("final class ReflectionFiber").with(fiber_methods).with(modifier::forbids_dynamic_properties),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

} // namespace zou::reflection
