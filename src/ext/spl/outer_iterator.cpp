// IteratorIterator, and its subclasses that only change how it steps.
#include "ext/spl/outer_iterator.h"

#include "runtime/callables.h"
#include "runtime/conversions.h"

namespace zou::spl {

void throw_not_constructed() {
    throw_error("The object is in an invalid state as the parent constructor was not called");
}

bool attempt(bool swallows, FunctionRef<void()> action) {
    try {
        action();
        return true;
    } catch (const Unwind&) {
        if (!swallows || is_exit_signal(request.exception)) throw;
    }
    release(std::exchange(request.exception, nullptr));
    return false;
}

void Outer::construct(Object* iterator, std::string_view class_name) {
    if (is_constructed)
        throw_as("BadMethodCallException", "{}::getIterator() must be called exactly once per instance", class_name);
    is_constructed = true;
    attach(iterator);
}

void Outer::attach(Object* iterator) {
    steps = iterator ? make_iterator(iterator, false) : nullptr;
    inner = iterator;
}

void Outer::forget() {
    value = Value::undef();
    key = Value::undef();
}

void Outer::rewind() {
    forget();
    position = 0;
    if (steps) steps->rewind();
}

void Outer::advance() {
    forget();
    if (steps) steps->next();
    ++position;
}

void Outer::fetch() {
    forget();
    value = steps->current();
    key = steps->key();
}

bool Outer::fetch_if_valid() {
    forget();
    return inner_is_valid() && (fetch(), true);
}

void Outer::visit(ValueVisitor visitor) const {
    visit_if_set(visitor, inner);
    if (steps) steps->visit_values(visitor);
    visitor(key);
    visitor(value);
}

Rc<Object> iterator_from(Object* traversable, Function* get_iterator) {
    if (!get_iterator) return traversable;
    const Owned iterator = call_method(traversable, get_iterator);
    if (!instance_of(iterator, builtin_class<"Traversable">()))
        throw_as("LogicException", "{}::getIterator() must return an object that implements Traversable",
                 traversable->klass->display_name());
    return iterator.as_object();
}

Owned call_on_inner(Object* self, Object* inner, String* name, Array* arguments) {
    if (!inner || (!inner->klass->find_method(name) && !inner->klass->magic.call))
        throw_error("Call to undefined method {}::{}()", self->klass->display_name(), name->data());
    return call_with_array(bind_method(resolve_method(inner->klass, name, current_scope()), name, inner), arguments);
}

Owned forward_call(Outer& self, String* name, Array* arguments) {
    return call_on_inner(Object::of_native(self), self.inner, name, arguments);
}

bool outer_valid(Outer& self) { return self.checked().has_element(); }
bool inner_has_children(Outer& self) { return to_bool(call_named(self.checked().inner, "haschildren"_s)); }
Owned inner_children(Outer& self) { return call_named(self.checked().inner, "getchildren"_s); }

namespace {

Value or_null(Value value) { return value.is_undef() ? Value() : value.deref(); }

void construct(Outer& self, Object* traversable, String* class_name) {
    const bool downcasts = class_name && !traversable->klass->is_a(builtin_class<"Iterator">());
    Class* klass = downcasts ? find_or_autoload_class(class_name->view()) : traversable->klass.get();
    if (!klass || !traversable->klass->is_a(klass) || !klass->is_a(builtin_class<"Traversable">()))
        throw_as("LogicException",
                 "Class to downcast to not found or not base class of {} or does not implement Traversable",
                 traversable->klass->display_name());
    self.construct(iterator_from(traversable, klass->protocols.get_iterator), "IteratorIterator");
}

Object* get_inner(Outer& self) { return self.checked().inner; }
Value key(Outer& self) { return or_null(self.checked().key); }
Value current(Outer& self) { return or_null(self.checked().value); }

void rewind(Outer& self) {
    self.checked().rewind();
    self.fetch_if_valid();
}

void next(Outer& self) {
    self.checked().advance();
    self.fetch_if_valid();
}

void next_for_ever(Outer& self) {
    self.checked().advance();
    if (!self.fetch_if_valid()) rewind(self);
}

void stay(Outer&) {}
bool direct_valid(Outer& self) { return self.checked().steps->valid(); }
Owned direct_key(Outer& self) { return self.checked().steps->key(); }
/// A `current` written in PHP is asked once for each element.
Owned direct_current(Outer& self) {
    if (self.checked().value.is_undef() || !find_override(self.inner, "current"_s)) self.value = self.steps->current();
    return self.value;
}
void direct_next(Outer& self) { self.checked().value = Value::undef(), self.steps->next(); }

struct Limit {
    int64_t offset = 0, count = -1;
    Outer outer;

    bool is_within() const { return count == -1 || outer.position - offset < count; }
    void visit(ValueVisitor visitor) const { outer.visit(visitor); }
};

void construct_limit(Limit& self, Object* iterator, int64_t offset, int64_t count) {
    if (offset < 0) throw_argument_error(2, "must be greater than or equal to 0");
    if (count < -1) throw_argument_error(3, "must be greater than or equal to -1");
    self.outer.construct(iterator, "LimitIterator");
    self.offset = offset;
    self.count = count;
}

int64_t limit_seek(Limit& self, int64_t position) {
    Outer& outer = self.outer.checked();
    outer.forget();
    if (position < self.offset)
        throw_as("OutOfBoundsException", "Cannot seek to {} which is below the offset {}", position, self.offset);
    if (self.count != -1 && position - self.offset >= self.count)
        throw_as("OutOfBoundsException", "Cannot seek to {} which is behind offset {} plus count {}", position,
                 self.offset, self.count);
    if (position != outer.position && outer.inner->klass->is_a(builtin_class<"SeekableIterator">())) {
        call_named(outer.inner, "seek"_s, position);
        outer.position = position;
        outer.fetch_if_valid();
        return position;
    }
    if (position < outer.position) outer.rewind();
    while (outer.position < position && outer.inner_is_valid()) outer.advance();
    if (outer.inner_is_valid()) outer.fetch_if_valid();
    return outer.position;
}

void limit_rewind(Limit& self) {
    self.outer.checked().rewind();
    limit_seek(self, self.offset);
}

bool limit_valid(Limit& self) { return outer_valid(self.outer) && self.is_within(); }
int64_t get_position(Outer& self) { return self.checked().position; }

void limit_next(Limit& self) {
    self.outer.checked().advance();
    if (self.is_within()) self.outer.fetch_if_valid();
}

struct Append {
    Outer list; ///< Over an ArrayIterator of the iterators.
    Outer outer;

    void visit(ValueVisitor visitor) const {
        list.visit(visitor);
        outer.visit(visitor);
    }

    /// Starts on the iterator that the list is at, if any.
    bool enter() {
        outer.forget();
        outer.attach(nullptr);
        if (!list.inner_is_valid()) return false;
        const Owned iterator = list.steps->current();
        if (!instance_of(iterator, builtin_class<"Iterator">()))
            throw_type_error("AppendIterator can only iterate over objects of type Iterator");
        outer.attach(iterator.as_object());
        outer.rewind();
        return true;
    }

    void fetch() {
        while (!outer.inner_is_valid()) {
            list.steps->next();
            if (!enter()) return;
        }
        outer.fetch();
    }
};

void construct_append(Append& self) {
    self.outer.construct(nullptr, "AppendIterator");
    self.list.attach(instantiate(builtin_class<"ArrayIterator">()));
}

void append(Append& self, Object* iterator) {
    const bool is_exhausted = !self.outer.checked().inner_is_valid();
    const bool skips_one = is_exhausted && self.list.inner_is_valid();
    call_named(self.list.inner, "append"_s, iterator);
    if (skips_one) self.list.steps->next();
    if (!self.outer.inner_is_valid() && self.enter()) self.fetch();
}

void append_rewind(Append& self) {
    self.outer.checked();
    self.list.rewind();
    if (self.enter()) self.fetch();
}

Value append_current(Outer& self) {
    self.checked().fetch_if_valid();
    return current(self);
}

void append_next(Append& self) {
    if (self.outer.checked().inner_is_valid()) self.outer.advance();
    self.fetch();
}

Object* get_list(Append& self) { return self.outer.checked(), self.list.inner; }
Owned get_index(Append& self) { return call_named(get_list(self), "key"_s); }

constexpr BuiltinFunction iterator_methods[] = {
    method<construct>("__construct(Traversable $iterator, ?string $class = null)"),
    method<get_inner>("getInnerIterator(): tentative ?Iterator"),
    method<rewind>("rewind(): tentative void"),
    method<outer_valid>("valid(): tentative bool"),
    method<key>("key(): tentative mixed"),
    method<current>("current(): tentative mixed"),
    method<next>("next(): tentative void"),
};
constexpr BuiltinFunction limit_methods[] = {
    method<construct_limit>("__construct(Iterator $iterator, int $offset = 0, int $limit = -1)"),
    method<limit_rewind>("rewind(): tentative void"),
    method<limit_valid>("valid(): tentative bool"),
    method<limit_next>("next(): tentative void"),
    method<limit_seek>("seek(int $offset): tentative int"),
    method<get_position>("getPosition(): tentative int"),
};
constexpr BuiltinFunction no_rewind_methods[] = {
    method<construct_as<"NoRewindIterator">>("__construct(Iterator $iterator)"),
    method<stay>("rewind(): tentative void"),
    method<direct_valid>("valid(): tentative bool"),
    method<direct_key>("key(): tentative mixed"),
    method<direct_current>("current(): tentative mixed"),
    method<direct_next>("next(): tentative void"),
};
constexpr BuiltinFunction append_methods[] = {
    method<construct_append>("__construct()"),
    method<append>("append(Iterator $iterator): tentative void"),
    method<append_rewind>("rewind(): tentative void"),
    method<outer_valid>("valid(): tentative bool"),
    method<append_current>("current(): tentative mixed"),
    method<append_next>("next(): tentative void"),
    method<get_index>("getIteratorIndex(): tentative ?int"),
    method<get_list>("getArrayIterator(): tentative ArrayIterator"),
};
constexpr BuiltinFunction infinite_methods[] = {
    method<construct_as<"InfiniteIterator">>("__construct(Iterator $iterator)"),
    method<next_for_ever>("next(): tentative void"),
};
constexpr BuiltinClass classes[] = {
    class_with_state<Outer>("class IteratorIterator implements OuterIterator", outer_handlers<Outer>)
        .with(iterator_methods),
    class_with_state<Limit>("class LimitIterator extends IteratorIterator", outer_handlers<Limit>).with(limit_methods),
    BuiltinClass("class NoRewindIterator extends IteratorIterator").with(no_rewind_methods),
    class_with_state<Append>("class AppendIterator extends IteratorIterator", outer_handlers<Append>)
        .with(append_methods),
    BuiltinClass("class InfiniteIterator extends IteratorIterator").with(infinite_methods),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
