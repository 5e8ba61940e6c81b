// A diagnostic may run a handler that changes the container, so each is raised before a cell is taken.
#include "runtime/elements.h"

#include "runtime/conversions.h"
#include "runtime/errors.h"
#include "runtime/executor.h"
#include "runtime/magic_properties.h"
#include "runtime/objects.h"
#include "runtime/operators.h"
#include "runtime/overloads.h"
#include "runtime/string_offsets.h"
#include "runtime/symbols.h"

namespace zou {

namespace {

ZOU_COLD Key convert_key(Value key, Access access) {
    switch (key.tag) {
    case Tag::Undef:
    case Tag::Null:
        if (access != Access::Unset)
            deprecated("Using null as an array offset is deprecated, use an empty string instead");
        return String::empty();
    case Tag::Bool: return key.as_int();
    case Tag::Float: return to_int_implicitly(key.as_float());
    case Tag::Resource: {
        const int64_t id = key.as_resource()->id;
        warning("Resource ID#{} used as offset, casting to integer ({})", id, id);
        return id;
    }
    default:
        throw_type_error("Cannot {} offset of type {} {}", access == Access::Unset ? "unset" : "access", type_name(key),
                         access == Access::Quiet ? "in isset or empty" : "on array");
    }
}

ZOU_INLINE bool is_plain_key(Value key) { return key.is_int() || key.is_string(); }
ZOU_INLINE Key plain_key(Value key) { return key.is_int() ? Key(key.as_int()) : Key(key.as_string()); }

ZOU_INLINE Owned read_from_array(Array* array, Key key, bool quiet) {
    const Value value = array->get(key);
    if (!value.is_undef()) [[likely]]
        return value;
    if (!quiet) warn_undefined_key(key);
    return {};
}

const ProtocolMethods& array_access_of(Object* object) {
    const Class* klass = object->klass;
    if (!klass->protocols.offset_get) throw_error("Cannot use object of type {} as array", klass->display_name());
    return klass->protocols;
}

/// ArrayAccess sees `[]` as null.
Owned as_offset(Value key) { return key.is_undef() ? Value() : key; }

Value* indexed_cell_of(Object* object, Value key) {
    const ObjectHandlers* handlers = object->klass->handlers;
    return handlers && handlers->indexed_cell && key.is_int() ? handlers->indexed_cell(object, key.as_int()) : nullptr;
}

/// One of the class's `Overloads` for elements, or null.
template <class Hook> Hook overload_of(const Object* object, Hook MemberOverloads::* hook) {
    const Overloads* overloads = overloads_of(object->klass);
    return overloads ? overloads->elements.*hook : nullptr;
}

Owned read_from_object(Rc<Object> object, const Owned& key, bool quiet) {
    if (const auto read = overload_of(object, &MemberOverloads::read))
        return read(object, key, quiet ? Access::Quiet : Access::Read);
    if (const Value* cell = indexed_cell_of(object, key)) return cell->deref();
    const ProtocolMethods& methods = array_access_of(object);
    if (quiet && !to_bool(call_method(object, methods.offset_exists, key))) return {};
    return call_method(object, methods.offset_get, key);
}

void write_to_object(Rc<Object> object, Value key, Value value) {
    if (const auto write = overload_of(object, &MemberOverloads::write)) return write(object, key, value);
    call_method(object, array_access_of(object).offset_set, as_offset(key), value);
}

Owned fetch_from_object(Rc<Object> object, Value key, Access access) {
    const Class* klass = object->klass;
    const auto notice_no_effect = [klass] {
        notice("Indirect modification of overloaded element of {} has no effect", klass->display_name());
    };
    if (const auto read = overload_of(object, &MemberOverloads::read)) {
        Owned value = read(object, key, access);
        if (!value.is_object()) notice_no_effect();
        return value;
    }
    if (klass->handlers && klass->handlers->element_cell) {
        if (key.is_undef() && !klass->protocols.offset_get->def) return notice_no_effect(), Owned();
        if (Value* cell = klass->handlers->element_cell(object, key)) return Value::indirect(cell);
    }
    const Owned offset = as_offset(key);
    const Owned value =
        call_keeping_reference(object, array_access_of(object).offset_get, {static_cast<const Value*>(&offset), 1});
    if (!value.is_reference() && !value.is_object()) notice_no_effect();
    return decay(value);
}

void report_false_as_array() { deprecated("Automatic conversion of false to array is deprecated"); }

/// Raises a diagnostic about the array in `container`. False if a handler has dropped, changed or shared that array,
/// in which case the write is given up.
ZOU_COLD bool survives(Value& container, FunctionRef<void()> diagnostic) {
    ArrayRc& array = ArrayRc::in(container.deref_cell());
    array.separate();
    const Rc<Array> held = array.get();
    diagnostic();
    return held->refcount == 2 && container.deref().is_array() && container.deref().as_array() == held;
}

/// The cell to write or update in a container that is no string or object. Null if the write is given up.
ZOU_INLINE Value* cell_in_array(Value& container, Value key, Access access) {
    if (!container.deref().is_array() && !make_array(container)) [[unlikely]]
        return nullptr;
    if (key.is_undef()) {
        Value* cell = ArrayRc::in(container.deref_cell()).append_cell();
        if (!cell) throw_next_index_occupied();
        return cell;
    }
    Key index = is_plain_key(key) ? plain_key(key) : Key(0);
    if (!is_plain_key(key) && !survives(container, [&] { index = convert_key(key, access); })) return nullptr;
    ArrayRc& array = ArrayRc::in(container.deref_cell());
    if (access == Access::Write) return &array.cell(index);
    if (Value* cell = array.existing_cell(index)) return cell;
    const Owned kept_key = key;
    if (!survives(container, [index] { warn_undefined_key(index); })) return nullptr;
    return &ArrayRc::in(container.deref_cell()).add(index);
}

/// `unset` of a part of something that has no parts.
void unset_in_scalar(Value container) {
    if (container.is_false()) return report_false_as_array();
    if (!container.is_null_or_undef()) throw_error("Cannot unset offset in a non-array variable");
}

Owned fetch_for_unset(Value& container, Value key) {
    if (!container.deref().is_array()) return unset_in_scalar(container.deref()), Owned();
    const Key index = to_key(key, Access::Write);
    Value* cell = container.deref().is_array() ? ArrayRc::in(container.deref_cell()).existing_cell(index) : nullptr;
    return cell ? Value::indirect(cell) : Value();
}

} // namespace

bool make_array(Value& container) {
    const Value old = container.deref();
    if (!old.is_null_or_undef() && !old.is_false()) throw_error("Cannot use a scalar value as an array");
    if (container.is_reference()) check_array_autovivification(container.as_reference());
    container.deref_cell() = retained(Array::empty());
    return !old.is_false() || survives(container, [] { report_false_as_array(); });
}

Key to_key(Value key, Access access) { return is_plain_key(key) ? plain_key(key) : convert_key(key, access); }

void warn_undefined_key(Key key) {
    if (key.is_int()) return warning("Undefined array key {}", key.as_int());
    warning("Undefined array key \"{}\"", key.as_string()->data());
}

void throw_next_index_occupied() {
    throw_error("Cannot add element to the array as the next element is already occupied");
}

Owned read_element(Value container, Value key, bool quiet) {
    if (container.is_array()) [[likely]] {
        if (is_plain_key(key)) return read_from_array(container.as_array(), plain_key(key), quiet);
        const Owned kept = container;
        return read_from_array(container.as_array(), convert_key(key, Access::Read), quiet);
    }
    if (container.is_string()) return read_string_offset(container.as_string(), key, quiet);
    if (container.is_object()) return read_from_object(container.as_object(), as_offset(key), quiet);
    if (!quiet) warning("Trying to access array offset on {}", value_name(container));
    return {};
}

Owned read_list_element(Value container, Value key) {
    if (container.is_array() || container.is_object()) return read_element(container, key, false);
    if (!container.is_null_or_undef()) warning("Cannot use {} as array", type_name(container));
    return {};
}

bool has_element(Value container, Value key, bool non_empty) {
    if (container.is_string()) return has_string_offset(container.as_string(), key, non_empty);
    const Owned kept = container;
    if (container.is_array()) {
        const Value value = container.as_array()->get(to_key(key, Access::Quiet));
        return non_empty ? to_bool(value) : !value.is_null_or_undef();
    }
    if (!container.is_object()) return false;
    Object* object = container.as_object();
    const Owned offset = as_offset(key);
    if (const ObjectHandlers* handlers = object->klass->handlers; handlers && handlers->has_element)
        return handlers->has_element(object, offset, non_empty);
    return to_bool(call_method(object, array_access_of(object).offset_exists, offset)) &&
           (!non_empty || to_bool(read_from_object(object, offset, false)));
}

bool array_key_exists(Value key, const Array* array) {
    if (is_plain_key(key)) [[likely]]
        return array->contains(plain_key(key));
    const Owned kept = const_cast<Array*>(array);
    if (!key.is_null_or_undef()) return array->contains(convert_key(key, Access::Read));
    deprecated("Using null as the key parameter for array_key_exists() is deprecated, use an empty string instead");
    return array->contains(String::empty());
}

Owned fetch_element_for_write(Value& container, Value key, Access access, DimPurpose purpose) {
    const Value target = container.deref();
    if (target.is_object()) return fetch_from_object(target.as_object(), key, access);
    if (target.is_string()) refuse_string_offset(key, purpose);
    if (access == Access::Unset) return fetch_for_unset(container, key);
    Value* cell = cell_in_array(container, key, access);
    return cell ? Value::indirect(cell) : Value();
}

Owned write_element(Value& container, Value key, Value value, bool strict) {
    Owned stored = value;
    const Value target = container.deref();
    if (target.is_string()) return write_string_offset(container, key, stored);
    if (target.is_object()) {
        if (key.is_undef() && target.as_object()->klass == builtin_class<"WeakMap">())
            throw_error("Cannot append to WeakMap");
        if (Value* cell = indexed_cell_of(target.as_object(), key)) return replace(*cell, stored), stored;
        write_to_object(target.as_object(), key, stored);
        return stored;
    }
    if (target.is_array() && target.as_array()->is_packed() && (key.is_undef() || key.is_int())) {
        ArrayRc& list = ArrayRc::in(container.deref_cell());
        key.is_int() ? list.set(key.as_int(), stored) : void(list.append(stored));
        return stored;
    }
    Value* cell = cell_in_array(container, key, Access::Write);
    if (!cell) return {};
    return assign_and_keep(*cell, std::move(stored), strict);
}

Owned update_element(Value& container, Value key, Opcode binary_operator, Value operand, bool strict) {
    const Owned kept_operand = operand;
    const Value target = container.deref();
    if (target.is_string()) refuse_string_offset(key, "Cannot use assign-op operators with string offsets");
    if (target.is_object()) {
        const Rc<Object> object = target.as_object();
        const Owned offset = as_offset(key);
        Owned result = binary_operation(binary_operator, read_from_object(object, offset, false), operand);
        write_to_object(object, offset, result);
        return result;
    }
    Value* cell = cell_in_array(container, key, Access::Update);
    if (!cell) return {};
    // While this holds the array, a handler that writes to the variable gets a copy, and the cell stays where it is.
    const Owned kept_array = container.deref();
    update_place({cell}, binary_operator, operand, strict);
    return cell->deref();
}

void unset_element(Value& container, Value key) {
    const Value target = container.deref();
    if (target.is_array()) {
        const Key index = to_key(key, Access::Unset);
        if (container.deref().is_array()) ArrayRc::in(container.deref_cell()).remove(index);
    } else if (target.is_object()) {
        if (const auto unset = overload_of(target.as_object(), &MemberOverloads::unset))
            return unset(Rc(target.as_object()), key);
        call_method(target.as_object(), array_access_of(target.as_object()).offset_unset, as_offset(key));
    } else if (target.is_string()) {
        throw_error("Cannot unset string offsets");
    } else {
        unset_in_scalar(target);
    }
}

void spread_into(ArrayRc& array, Value source) {
    const auto add = [&array](Key key, Value value) {
        if (key.is_string()) return array.set(key, value);
        if (!array.append(value)) throw_next_index_occupied();
    };
    if (source.is_array()) {
        for (const auto [key, value] : *source.as_array()) add(key, decay(value));
        return;
    }
    if (request.frame->function->is(modifier::initializer))
        throw_error("Only arrays can be unpacked in constant expression");
    if (!instance_of(source, builtin_class<"Traversable">())) {
        throw_as(source.is_object() ? "TypeError" : "Error", "Only arrays and Traversables can be unpacked, {} given",
                 value_name(source));
    }
    for_each_in_iterable(source, [&add](Value key, Value value) {
        if (!is_plain_key(key)) throw_error("Keys must be of type int|string during array unpacking");
        add(plain_key(key), value);
        return true;
    });
}

} // namespace zou
