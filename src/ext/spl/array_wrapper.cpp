#include "ext/spl/array_wrapper.h"

#include "base/scope_exit.h"
#include "runtime/conversions.h"
#include "runtime/elements.h"
#include "runtime/lazy_objects.h"
#include "runtime/property_lookup.h"

namespace zou::spl {

namespace {

bool is_hidden(Key key) { return key.is_string() && key.as_string()->view().starts_with('\0'); }

Value* declared_slot(Object* object, Key key) {
    for (const Property* property : object->klass->slot_properties) {
        if (!property || !property->mangled_name->equals(key.as_string())) continue;
        slot_content(object, *property); // An exception's trace must be expanded before its slot is used.
        return &object->slots()[property->slot];
    }
    return nullptr;
}

/// Properties have names, never int keys.
Rc<String> property_name(Key key) { return to_string(key.to_value()); }

} // namespace

ArrayWrapper* ArrayWrapper::of(Value value) {
    const bool is_wrapper =
        instance_of(value, builtin_class<"ArrayObject">()) || instance_of(value, builtin_class<"ArrayIterator">());
    return is_wrapper ? &value.as_object()->native<ArrayWrapper>() : nullptr;
}

ArrayWrapper& ArrayWrapper::innermost() {
    ArrayWrapper* wrapper = this;
    while (ArrayWrapper* inner = wrapper->storage.is_object() ? of(wrapper->storage) : nullptr) wrapper = inner;
    return *wrapper;
}

void ArrayWrapper::copy_from(ArrayWrapper& original) {
    flags = original.flags;
    iterator_class = original.iterator_class;
    if (original.storage.is_undef())
        storage = Value::undef();
    else if (object()->klass->protocols.get_iterator)
        storage = original.elements();
    else
        storage = original.object();
}

void ArrayWrapper::wrap(Value wrapped) {
    if (wrapped.is_object()) {
        const Class* klass = wrapped.as_object()->klass;
        function_deprecated("Using an object as a backing array for {} is deprecated, as it allows violating class "
                            "constraints and invariants",
                            object()->klass->protocols.get_iterator ? "ArrayObject" : "ArrayIterator");
        if (klass->kind == ClassKind::Enum)
            throw_as("InvalidArgumentException", "Enums are not compatible with {}", object()->klass->display_name());
        if (!of(wrapped) && klass->handlers && klass->handlers->properties_view)
            throw_as("InvalidArgumentException", "Overloaded object of type {} is not compatible with {}",
                     klass->display_name(), object()->klass->display_name());
    }
    // A chain of wrappers that led back here would have no elements at all.
    ArrayWrapper* inner = of(wrapped);
    while (inner && inner != this) inner = of(inner->storage);
    storage = inner ? Value::undef() : wrapped;
    rewind();
}

Object* ArrayWrapper::wrapped_object() {
    ArrayWrapper& holder = innermost();
    return holder.storage.is_array()   ? nullptr
           : holder.storage.is_undef() ? holder.object()
                                       : realized(holder.storage.as_object());
}

ArrayRc* ArrayWrapper::array() {
    Value& held = innermost().storage;
    return held.is_array() ? &ArrayRc::in(held) : nullptr;
}

ArrayRc ArrayWrapper::elements() { return array() ? *array() : mangled_properties(wrapped_object()); }

void ArrayWrapper::replace_elements(ArrayRc elements) {
    if (array()) {
        *array() = std::move(elements);
    } else if (wrapped_object()->klass->slot_properties.empty()) {
        dynamic_properties_of(wrapped_object()) = std::move(elements);
    }
}

Key ArrayWrapper::key_for(Value key, Access access) {
    if (key.is_array() || key.is_object())
        throw_type_error("Cannot {} offset of type {} {}", access == Access::Unset ? "unset" : "access", type_name(key),
                         access == Access::Quiet ? "in isset or empty" : "on ArrayObject");
    return to_key(key, access);
}

void ArrayWrapper::check_not_sorting() {
    if (running_sorts) throw_error("Modification of ArrayObject during sorting is prohibited");
}

Value ArrayWrapper::find(Value given, Access access) {
    const Key key = key_for(given, access);
    Value value = Value::undef();
    if (const ArrayRc* held = array()) {
        value = (*held)->get(key);
    } else {
        const Rc<String> name = property_name(key);
        const Value* slot = declared_slot(wrapped_object(), Key::verbatim(name));
        value = slot ? slot->deref() : dynamic_properties_of(wrapped_object())->get(Key::verbatim(name));
    }
    if (value.is_undef() && access != Access::Quiet) warn_undefined_key(key);
    return value;
}

template <class Change> decltype(auto) ArrayWrapper::change_array(Change change) {
    ArrayWrapper& holder = innermost();
    ArrayRc& held = ArrayRc::in(holder.storage);
    if (holder.own_position == 0) return change(held);
    ArrayCursor follower;
    follower.position_in(held) = holder.own_position;
    const ScopeExit update([&] {
        if (holder.storage.is_array()) holder.own_position = follower.position_in(held);
    });
    return change(held);
}

Value& ArrayWrapper::cell(Value given) {
    check_not_sorting();
    if (given.is_undef()) {
        if (!array()) throw_error("Cannot append properties to objects, use ArrayObject::offsetSet() instead");
        Value* added = change_array([](ArrayRc& held) { return held.append_cell(); });
        if (!added) throw_next_index_occupied();
        return *added;
    }
    const Key key = key_for(given, Access::Write);
    if (array()) return change_array([&](ArrayRc& held) -> Value& { return held.cell(key); });
    const Rc<String> name = property_name(key);
    Value* slot = declared_slot(wrapped_object(), Key::verbatim(name));
    if (slot && slot->is_undef()) *slot = Value::null();
    return slot ? *slot : dynamic_properties_of(wrapped_object()).cell(Key::verbatim(name));
}

void ArrayWrapper::remove(Value given) {
    check_not_sorting();
    const Key key = key_for(given, Access::Unset);
    if (const ArrayRc* own = array()) {
        const Owned removed = (*own)->find(key); // Its destructor waits until the array is in order.
        return change_array([&](ArrayRc& held) { held.remove(key); });
    }
    const Rc<String> name = property_name(key);
    if (Value* slot = declared_slot(wrapped_object(), Key::verbatim(name)); slot && !slot->is_reference())
        replace(*slot, Value::undef());
    else if (slot && !is_hidden(Key::verbatim(name)))
        unset_property(wrapped_object(), name, nullptr);
    else
        dynamic_properties_of(wrapped_object()).remove(Key::verbatim(name));
}

int64_t ArrayWrapper::count() {
    if (const ArrayRc* held = array()) return (*held)->size();
    int64_t visible = 0;
    for (const ArrayRc all = elements(); const auto [key, value] : *all) visible += !is_hidden(key);
    return visible;
}

template <class Use> auto ArrayWrapper::at_position(Use use) {
    if (storage.is_array()) {
        const Array& own = *storage.as_array();
        own_position = own.seek(own_position);
        return use(own, own_position, own_position != own.end_position());
    }
    Object* owner = wrapped_object();
    const bool has_table = !owner || owner->klass->slot_properties.empty();
    ArrayRc snapshot = has_table ? ArrayRc() : mangled_properties(owner);
    ArrayRc& table = !has_table ? snapshot : owner ? dynamic_properties_of(owner) : *array();
    Array::Position& position = has_table ? cursor.position_in(table) : own_position;
    position = table->seek(position);
    while (owner && position != table->end_position() && is_hidden(table->key_at(position)))
        position = table->seek(position + 1);
    return use(*table, position, position != table->end_position());
}

void ArrayWrapper::rewind() {
    at_position([](const Array&, Array::Position& position, bool) { position = 0; });
}

bool ArrayWrapper::is_valid() {
    return at_position([](const Array&, Array::Position, bool is_within) { return is_within; });
}

void ArrayWrapper::next() {
    at_position([](const Array&, Array::Position& position, bool is_within) { position += is_within; });
}

Owned ArrayWrapper::current_key() {
    return at_position([](const Array& table, Array::Position position, bool is_within) {
        return Owned(is_within ? table.key_at(position).to_value() : Value());
    });
}

Owned ArrayWrapper::current_value() {
    return at_position([](const Array& table, Array::Position position, bool is_within) {
        return Owned(is_within ? table.value_at(position).deref() : Value::undef());
    });
}

} // namespace zou::spl
