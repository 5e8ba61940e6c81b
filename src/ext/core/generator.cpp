// The class Generator.
#include "vm/generator.h"

#include "runtime/builtin.h"

namespace zou {

namespace {

bool has_finished(const Generator& generator) { return generator.state == Generator::State::Finished; }

Value value_of(const Generator& leaf) { return has_finished(leaf) ? Value() : leaf.current.deref(); }

void rewind_generator(Generator& self) { self.rewind(); }
bool valid(Generator& self) { return !has_finished(self.started()); }
Value current(Generator& self) { return value_of(self.started()); }
void next(Generator& self) { self.advance(); }
Value send(Generator& self, Value value) { return value_of(self.send(value)); }
Value throw_in(Generator& self, Object* exception) { return value_of(self.throw_in(exception)); }

Value key(Generator& self) {
    const Generator& leaf = self.started();
    return has_finished(leaf) ? Value() : leaf.key;
}

Value get_return(Generator& self) {
    if (!has_finished(self.started()) || self.sent.is_undef())
        throw_as("Exception", "Cannot get return value of a generator that hasn't returned");
    return self.sent;
}

ArrayRc debug_info(Generator& self) {
    ArrayRc info;
    const Function* function = self.frame()->function;
    const bool is_method = function->scope && !function->is(modifier::closure);
    info.set("function"_s,
             is_method ? String::make(fmt::format("{}::{}", function->scope->name->view(), function->name->view()))
                       : Rc<String>(function->name));
    return info;
}

constexpr BuiltinFunction methods[] = {
    method<rewind_generator>("rewind(): void"),
    method<valid>("valid(): bool"),
    method<current>("current(): mixed"),
    method<key>("key(): mixed"),
    method<next>("next(): void"),
    method<send>("send(mixed $value): mixed"),
    method<throw_in>("throw(Throwable $exception): mixed"),
    method<get_return>("getReturn(): mixed"),
    method<debug_info>("__debugInfo(): array"),
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("final class Generator implements Iterator")
        .with(methods)
        .with_state<Generator>(Generator::handlers)
        .with(modifier::forbids_dynamic_properties | modifier::not_serializable | modifier::not_cloneable),
    BuiltinClass("class ClosedGeneratorException extends Exception"),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

} // namespace zou
