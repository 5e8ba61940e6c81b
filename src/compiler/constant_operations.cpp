#include "compiler/constant_operations.h"

#include "runtime/conversions.h"
#include "runtime/operators.h"
#include "value/numbers.h"

#include <cmath>

namespace zou::compiler {

Owned constant_binary(Opcode opcode, Value left, Value right) {
    if (left.is_undef() || right.is_undef() || !is_silent_operation(opcode, left, right)) return Value::undef();
    return binary_operation(opcode, left, right);
}

Owned constant_bitwise_not(Value operand) {
    // It converts a float as `|` does.
    const bool is_silent =
        operand.is_string() || (operand.is_number() && is_silent_operation(Opcode::BW_OR, operand, 0));
    return is_silent ? bitwise_not(operand) : Owned(Value::undef());
}

Owned constant_cast(Tag target, Value operand) {
    if (operand.is_undef() || (operand.is_float() && std::isnan(operand.as_float()))) return Value::undef();
    switch (target) {
    case Tag::Bool: return to_bool(operand);
    case Tag::Float: return to_float(operand);
    case Tag::Array: return to_array(operand);
    case Tag::String: return operand.is_array() || operand.is_float() ? Owned(Value::undef()) : to_string(operand);
    case Tag::Int: {
        const Value number = operand.is_string() ? parse_numeric_prefix(operand.as_string()->view()).number : operand;
        return number.is_float() && !float_fits_int(number.as_float()) ? Value::undef() : Value(to_int(operand));
    }
    default: return Value::undef();
    }
}

Value constant_element(Value container, Value key) {
    if (container.is_array() && (key.is_int() || key.is_string() || key.is_bool()))
        return container.as_array()->get(key.is_string() ? Key(key.as_string()) : Key(key.as_int()));
    if (container.is_string() && key.is_int() && key.bits < container.as_string()->size())
        return String::of_byte(static_cast<unsigned char>(container.as_string()->data()[key.bits]));
    return Value::undef();
}

Owned constant_haystack(const Array* haystack, bool is_strict) {
    ArrayRc set;
    for (const auto [key, value] : *haystack) {
        if (value.is_string() && (is_strict || !parse_numeric_prefix(value.as_string()->view()).is_numeric()))
            set.set(Key::verbatim(value.as_string()), true);
        else if (value.is_int() && is_strict)
            set.set(value.as_int(), true);
        else
            return Value::undef();
    }
    return set;
}

} // namespace zou::compiler
