// The iterators that wrap another: IteratorIterator, and the filters and limits built on it.
#include "ext/spl/spl.h"

namespace zou::spl {

namespace {

struct Outer {
    Owned inner;
    std::unique_ptr<ObjectIterator> iterator;
    Owned current = Owned::adopt(Value::undef()); ///< Undef past the end.
    Owned key;
    int64_t position = 0;
    Callable callback;              ///< Of a callback filter.
    int64_t offset = 0, limit = -1; ///< Of a limit.

    ObjectIterator& steps() const {
        if (!iterator) throw_unconstructed();
        return *iterator;
    }
    void forget() {
        current = Owned::adopt(Value::undef());
        key = {};
    }
    bool fetch() {
        forget();
        if (!steps().valid()) return false;
        current = iterator->current();
        key = iterator->key();
        return true;
    }
    void go_to_start() {
        forget();
        position = 0;
        steps().rewind();
    }
    void go_on() {
        forget();
        steps().next();
        ++position;
    }
    void visit(ValueVisitor visit) const {
        for (Value value : {Value(inner), Value(current), Value(key), Value(callback.holder)}) visit(value);
        if (iterator) iterator->visit_values(visit);
    }
};

Class* class_of(Outer& self) { return Object::of_native(self)->klass; }

void wrap(Outer& self, Object* iterator) {
    if (self.iterator)
        throw_as("BadMethodCallException", "{}::getIterator() must be called exactly once per instance",
                 request.frame->function->scope->name->view());
    const Rc<Object> inner = innermost_iterator(iterator);
    self.iterator = make_iterator(inner, false);
    self.inner = inner;
}

void wrap_as(Outer& self, Object* iterator, String* class_name) {
    if (class_name && !iterator->klass->is_a(builtin_class<"Iterator">())) {
        const Class* klass = find_or_autoload_class(class_name->view());
        if (!klass || !iterator->klass->is_a(klass) || !klass->is_a(builtin_class<"Traversable">()))
            throw_as("LogicException",
                     "Class to downcast to not found or not base class of or does not implement Traversable");
    }
    wrap(self, iterator);
}

Value inner(Outer& self) { return self.steps(), self.inner; }
bool valid(Outer& self) { return self.steps(), !self.current.is_undef(); }
Value key(Outer& self) { return self.steps(), self.key; }
Value current(Outer& self) { return valid(self) ? Value(self.current) : Value(); }
void rewind_outer(Outer& self) { self.go_to_start(), self.fetch(); }
void next(Outer& self) { self.go_on(), self.fetch(); }

void skip_refused(Outer& self) {
    while (self.fetch() && !to_bool(invoke(Object::of_native(self), "accept"))) self.iterator->next();
}
void rewind_filter(Outer& self) { self.go_to_start(), skip_refused(self); }
void next_accepted(Outer& self) { self.go_on(), skip_refused(self); }

void wrap_with_callback(Outer& self, Object* iterator, const Callable& callback) {
    wrap(self, iterator);
    self.callback = callback;
}
Owned ask_callback(Outer& self) {
    return valid(self) ? call(self.callback, self.current, self.key, self.inner) : Owned(false);
}

Owned has_children(Outer& self) { return invoke(inner(self).as_object(), "haschildren"); }
Rc<Object> filtered_children(Outer& self) {
    return construct_object(class_of(self), invoke(inner(self).as_object(), "getchildren"));
}

void wrap_with_limit(Outer& self, Object* iterator, int64_t offset, int64_t limit) {
    if (offset < 0) throw_argument_error(2, "must be greater than or equal to 0");
    if (limit < -1) throw_argument_error(3, "must be greater than or equal to -1");
    wrap(self, iterator);
    self.offset = offset;
    self.limit = limit;
}

bool is_within_limit(const Outer& self, int64_t position) {
    return self.limit == -1 || position - self.offset < self.limit;
}

int64_t seek(Outer& self, int64_t position) {
    self.forget();
    if (position < self.offset)
        throw_as("OutOfBoundsException", "Cannot seek to {} which is below the offset {}", position, self.offset);
    if (!is_within_limit(self, position))
        throw_as("OutOfBoundsException", "Cannot seek to {} which is behind offset {} plus count {}", position,
                 self.offset, self.limit);
    if (position != self.position && instance_of(inner(self), builtin_class<"SeekableIterator">())) {
        invoke(self.inner.as_object(), "seek", position);
        self.position = position;
    } else {
        if (position < self.position) self.go_to_start();
        while (self.position < position && self.steps().valid()) self.go_on();
    }
    self.fetch();
    return self.position;
}

void rewind_limit(Outer& self) { self.go_to_start(), seek(self, self.offset); }
bool valid_within_limit(Outer& self) { return valid(self) && is_within_limit(self, self.position); }
int64_t position(Outer& self) { return self.steps(), self.position; }

void next_within_limit(Outer& self) {
    self.go_on();
    if (is_within_limit(self, self.position)) self.fetch();
}

void next_or_rewind(Outer& self) {
    self.go_on();
    if (!self.fetch()) rewind_outer(self);
}

void keep_place(Outer&) {}
bool inner_valid(Outer& self) { return self.steps().valid(); }
Owned inner_key(Outer& self) { return self.steps().key(); }
Owned inner_current(Outer& self) { return self.steps().current(); }
void inner_next(Outer& self) { self.steps().next(); }

constexpr BuiltinFunction outer_methods[] = {
    method<wrap_as>("__construct(Traversable $iterator, ?string $class = null)"),
    method<inner>("getInnerIterator(): tentative ?Iterator"),
    method<rewind_outer>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<key>("key(): tentative mixed"),
    method<current>("current(): tentative mixed"),
    method<next>("next(): tentative void"),
};
constexpr BuiltinFunction filter_methods[] = {
    abstract_method("abstract accept(): tentative bool"),
    method<wrap>("__construct(Iterator $iterator)"),
    method<rewind_filter>("rewind(): tentative void"),
    method<next_accepted>("next(): tentative void"),
};
constexpr BuiltinFunction callback_methods[] = {
    method<wrap_with_callback>("__construct(Iterator $iterator, callable $callback)"),
    method<ask_callback>("accept(): tentative bool"),
};
constexpr BuiltinFunction recursive_filter_methods[] = {
    method<wrap>("__construct(RecursiveIterator $iterator)"),
    method<has_children>("hasChildren(): tentative bool"),
    method<filtered_children>("getChildren(): tentative ?RecursiveFilterIterator"),
};
constexpr BuiltinFunction parent_methods[] = {
    method<wrap>("__construct(RecursiveIterator $iterator)"),
    method<has_children>("accept(): tentative bool"),
};
constexpr BuiltinFunction limit_methods[] = {
    method<wrap_with_limit>("__construct(Iterator $iterator, int $offset = 0, int $limit = -1)"),
    method<rewind_limit>("rewind(): tentative void"),
    method<valid_within_limit>("valid(): tentative bool"),
    method<next_within_limit>("next(): tentative void"),
    method<seek>("seek(int $offset): tentative int"),
    method<position>("getPosition(): tentative int"),
};
constexpr BuiltinFunction infinite_methods[] = {
    method<wrap>("__construct(Iterator $iterator)"),
    method<next_or_rewind>("next(): tentative void"),
};
constexpr BuiltinFunction no_rewind_methods[] = {
    method<wrap>("__construct(Iterator $iterator)"),     method<keep_place>("rewind(): tentative void"),
    method<inner_valid>("valid(): tentative bool"),      method<inner_key>("key(): tentative mixed"),
    method<inner_current>("current(): tentative mixed"), method<inner_next>("next(): tentative void"),
};

constexpr ObjectHandlers handlers = handlers_for<Outer>();

constexpr BuiltinClass classes[] = {
    BuiltinClass("class IteratorIterator implements OuterIterator").with(outer_methods).with_state<Outer>(handlers),
    BuiltinClass("abstract class FilterIterator extends IteratorIterator").with(filter_methods),
    BuiltinClass("class CallbackFilterIterator extends FilterIterator").with(callback_methods),
    BuiltinClass("abstract class RecursiveFilterIterator extends FilterIterator implements RecursiveIterator")
        .with(recursive_filter_methods),
    BuiltinClass("class ParentIterator extends RecursiveFilterIterator").with(parent_methods),
    BuiltinClass("class LimitIterator extends IteratorIterator").with(limit_methods),
    BuiltinClass("class InfiniteIterator extends IteratorIterator").with(infinite_methods),
    BuiltinClass("class NoRewindIterator extends IteratorIterator").with(no_rewind_methods),
};

ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
