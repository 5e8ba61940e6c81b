// The state of IteratorIterator, which the iterators that wrap one other build on.
#pragma once

#include "ext/native_state.h"

namespace zou::spl {

[[noreturn]] void throw_not_constructed();

/// Runs `action`, and tells whether it ended well. An exception is dropped if `swallows`, and goes on otherwise.
bool attempt(bool swallows, FunctionRef<void()> action);

/// It keeps a copy of the inner iterator's current element.
struct Outer {
    Rc<Object> inner;
    std::unique_ptr<ObjectIterator> steps;
    Owned key = Value::undef(), value = Value::undef();
    int64_t position = 0;
    bool is_constructed = false;

    /// For constructors. `iterator` may be null.
    void construct(Object* iterator, std::string_view class_name);
    void attach(Object* iterator);
    /// Throws unless a constructor has run.
    Outer& checked() {
        if (!is_constructed) throw_not_constructed();
        return *this;
    }

    bool has_element() const { return !value.is_undef(); }
    bool inner_is_valid() const { return steps && steps->valid(); }
    void forget();
    void rewind();
    void advance();
    /// Copies the element that the inner iterator is at.
    void fetch();
    bool fetch_if_valid();

    void visit(ValueVisitor visitor) const;
};

/// What `get_iterator` gives, or `traversable` itself if that is null.
Rc<Object> iterator_from(Object* traversable, Function* get_iterator);

/// A method that the class lacks is looked for in the inner iterator, which may be null.
Owned call_on_inner(Object* self, Object* inner, String* name, Array* arguments);
Owned forward_call(Outer& self, String* name, Array* arguments);
inline constexpr BuiltinFunction forwarding_method = method<forward_call>("__call(string $name, array $arguments)");
template <class State>
constexpr ObjectHandlers outer_handlers = handlers_for<State>({.missing_method = &forwarding_method});

/// Methods that several of these classes declare.
template <StringLiteral name> void construct_as(Outer& self, Object* iterator) { self.construct(iterator, name.bytes); }
bool outer_valid(Outer& self);
bool inner_has_children(Outer& self);
Owned inner_children(Outer& self);

} // namespace zou::spl
