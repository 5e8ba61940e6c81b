#include "ext/core/internal_iterator.h"

#include "runtime/builtin.h"

namespace zou {

namespace {

struct InternalIterator {
    std::unique_ptr<ObjectIterator> iterator;
    bool has_started = false;

    ObjectIterator& inner() const {
        if (!iterator) throw_error("The InternalIterator object has not been properly initialized");
        return *iterator;
    }
    ObjectIterator& started() {
        if (!std::exchange(has_started, true)) inner().rewind();
        return inner();
    }
};

InternalIterator& state_of(Object* object) { return object->native<InternalIterator>(); }

void refuse_construction(Object*) { throw_error("Cannot manually construct InternalIterator"); }
Owned current(InternalIterator& self) { return self.started().current().deref(); }
Owned key(InternalIterator& self) { return self.started().key(); }
void next(InternalIterator& self) { self.started().next(); }
bool valid(InternalIterator& self) { return self.started().valid(); }

void rewind_iterator(InternalIterator& self) {
    self.has_started = true;
    self.inner().rewind();
}

constexpr BuiltinFunction methods[] = {
    method<refuse_construction>("private __construct()"),
    method<current>("current(): mixed"),
    method<key>("key(): mixed"),
    method<next>("next(): void"),
    method<valid>("valid(): bool"),
    method<rewind_iterator>("rewind(): void"),
};

constexpr ObjectHandlers handlers{
    .construct_state = [](Object* object) { new (&state_of(object)) InternalIterator; },
    .destroy_state = [](Object* object) { state_of(object).iterator.reset(); },
    .visit_state =
        [](Object* object, ValueVisitor visit) {
            if (state_of(object).iterator) state_of(object).iterator->visit_values(visit);
        },
    .clear_state = [](Object* object) { state_of(object).iterator.reset(); },
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("final class InternalIterator implements Iterator")
        .with(methods)
        .with_state<InternalIterator>(handlers)
        .with(modifier::forbids_dynamic_properties | modifier::not_serializable),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

Rc<Object> make_internal_iterator(std::unique_ptr<ObjectIterator> iterator) {
    Rc<Object> object = instantiate(builtin_class<"InternalIterator">());
    state_of(object).iterator = std::move(iterator);
    return object;
}

} // namespace zou
