// Operators, casts, interpolation, and the built-in functions that have opcodes of their own.
#include "runtime/conversions.h"
#include "runtime/elements.h"
#include "runtime/executor.h"
#include "runtime/name_lookup.h"
#include "runtime/operators.h"
#include "runtime/output.h"
#include "runtime/symbols.h"
#include "vm/operation.h"
#include "vm/strings.h"

namespace zou {

namespace {

using enum Opcode;

template <Opcode opcode = NOP> Owned binary(Operation& op) {
    const Value left = op.op1();
    return binary_operation(opcode == NOP ? op.at->opcode : opcode, left, op.op2());
}

Owned cast(Operation& op) {
    const Value value = op.op1();
    switch (static_cast<Tag>(op.at->extended)) {
    case Tag::Bool: return to_bool(value);
    case Tag::Int: return to_int(value);
    case Tag::Float: return to_float(value);
    case Tag::String: return to_string(value);
    case Tag::Array: return to_array(value);
    default: return to_object(value);
    }
}

Owned type_check(Operation& op) {
    const Value value = op.op1();
    if (value.is_resource() && op.at->extended == type_mask::resource) return value.as_resource()->data != nullptr;
    return type_mask::accepts(op.at->extended, value);
}

Owned rope_part(Operation& op) {
    const Value part = op.op2();
    return part.is_int() ? Owned(part) : Owned(to_string(part));
}

Owned rope_end(Operation& op) {
    Value* parts = &op.slot(op.at->op1);
    const uint32_t last = op.at->extended;
    try {
        parts[last] = rope_part(op).leak();
    } catch (Unwind) {
        for (uint32_t i = 1; i < last; ++i) release(parts[i]);
        throw;
    }
    const Value joined = join_rope(parts, last + 1);
    parts[0] = Value::null();
    return Owned::adopt(joined);
}

Owned string_length(Operation& op) {
    Owned value = op.op1();
    if (value.is_null() && !op.is_strict()) {
        deprecated("strlen(): Passing null to parameter #1 ($string) of type string is deprecated");
        return 0;
    }
    if (!value.is_string() && !Type{type_mask::string}.coerce(value, op.is_strict()))
        throw_type_error("strlen(): Argument #1 ($string) must be of type string, {} given", value_name(value));
    return value.as_string()->size();
}

Owned in_array(Operation& op) {
    const Value needle = op.op1();
    const Array* keys = op.op2().as_array();
    if (needle.is_string()) return keys->contains(Key::verbatim(needle.as_string()));
    if (op.at->extended) return needle.is_int() && keys->contains(needle.as_int());
    for (auto [key, unused] : *keys)
        if (is_equal(needle, key.to_value())) return true;
    return false;
}

Owned key_exists(Operation& op) {
    const Value key = op.op1();
    const Value array = op.op2();
    if (!array.is_array())
        throw_type_error("array_key_exists(): Argument #2 ($array) must be of type array, {} given", value_name(array));
    return array_key_exists(key, array.as_array());
}

Owned get_class(Operation& op) {
    const Value value = op.op1();
    if (value.is_object()) return value.as_object()->klass->name;
    if (!value.is_undef())
        throw_type_error("get_class(): Argument #1 ($object) must be of type object, {} given", value_name(value));
    if (!op.scope()) throw_error("get_class() without arguments must be called from within a class");
    deprecated("Calling get_class() without arguments is deprecated");
    return op.scope()->name;
}

Owned get_called_class(Operation& op) {
    Class* late_static = op.frame->context().late_static();
    if (!late_static) throw_error("get_called_class() must be called from within a class");
    return late_static->name;
}

Owned get_arguments(Operation& op) {
    const Value skipped = op.op1();
    ArrayRc arguments = arguments_of(op.frame), list;
    if (!skipped.is_int() && arguments->has_list_layout()) return arguments;
    for (auto [key, value] : *arguments)
        if (key.is_int() && key.as_int() >= (skipped.is_int() ? skipped.as_int() : 0)) list.append(value);
    return list;
}

Owned echo(Operation& op) {
    write_output(to_string(op.op1())->view());
    return {};
}

} // namespace

Operation::Body value_operation(Opcode opcode) {
    if ((opcode >= ADD && opcode <= POW) || (opcode >= IS_IDENTICAL && opcode <= SPACESHIP)) return binary;
    switch (opcode) {
    case BOOL_XOR: return binary;
    case CASE: return binary<IS_EQUAL>;
    case CASE_STRICT: return binary<IS_IDENTICAL>;
    case FAST_CONCAT: return binary<CONCAT>;
    case BW_NOT: return [](Operation& op) { return bitwise_not(op.op1()); };
    case BOOL_NOT: return [](Operation& op) -> Owned { return !to_bool(op.op1()); };
    case BOOL: return [](Operation& op) -> Owned { return to_bool(op.op1()); };
    case CAST: return cast;
    case TYPE_CHECK: return type_check;
    case ROPE_INIT:
    case ROPE_ADD: return rope_part;
    case ROPE_END: return rope_end;
    case ECHO: return echo;
    case STRLEN: return string_length;
    case COUNT:
        return [](Operation& op) -> Owned { return count_value(op.op1(), op.at->extended ? "sizeof" : "count"); };
    case DEFINED: return [](Operation& op) -> Owned { return constant_named(op.op1().as_string()) != nullptr; };
    case IN_ARRAY: return in_array;
    case ARRAY_KEY_EXISTS: return key_exists;
    case GET_CLASS: return get_class;
    case GET_CALLED_CLASS: return get_called_class;
    case GET_TYPE: return [](Operation& op) -> Owned { return legacy_type_name(op.op1()); };
    case FUNC_NUM_ARGS: return [](Operation& op) -> Owned { return op.frame->argument_count(); };
    case FUNC_GET_ARGS: return get_arguments;
    default: return nullptr;
    }
}

} // namespace zou
