// Arithmetic, bitwise operators and concatenation.
#include "runtime/operators.h"

#include "runtime/conversions.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "value/numbers.h"
#include "value/upcalls.h"

#include <cmath>

namespace zou {

namespace {

const char* symbol_of(Opcode opcode) {
    switch (opcode) {
    case Opcode::ADD: return "+";
    case Opcode::SUB: return "-";
    case Opcode::MUL: return "*";
    case Opcode::DIV: return "/";
    case Opcode::MOD: return "%";
    case Opcode::SL: return "<<";
    case Opcode::SR: return ">>";
    case Opcode::BW_OR: return "|";
    case Opcode::BW_AND: return "&";
    case Opcode::BW_XOR: return "^";
    default: return "**";
    }
}

[[noreturn]] void refuse_operands(Opcode opcode, Value left, Value right) {
    throw_type_error("Unsupported operand types: {} {} {}", type_name(left), symbol_of(opcode), type_name(right));
}

/// An int or a float, or undef if arithmetic refuses the value.
Value number_operand(Value value) {
    if (value.is_number()) return value;
    if (value.is_null_or_undef()) return 0;
    if (value.is_bool()) return value.as_int();
    if (!value.is_string()) return Value::undef();
    const NumericPrefix prefix = parse_numeric_prefix(value.as_string()->view());
    if (!prefix.number.is_undef() && prefix.has_trailing_text) warning("A non-numeric value encountered");
    return prefix.number;
}

/// An int, or undef.
Value int_operand(Value value) {
    const Value number = number_operand(value);
    if (!number.is_float()) return number;
    if (!value.is_string()) return to_int_implicitly(number.as_float());
    const int64_t integer = float_to_int_saturating(number.as_float());
    if (static_cast<double>(integer) != number.as_float()) {
        deprecated("Implicit conversion from float-string \"{}\" to int loses precision", value.as_string()->view());
    }
    return integer;
}

template <Value (*convert)(Value)> std::pair<Value, Value> convert_operands(Opcode opcode, Value left, Value right) {
    if (left.is_int() && right.is_int()) return {left, right};
    const Owned kept_left = left, kept_right = right; // An error handler may overwrite the variables.
    const Value a = convert(left);
    const Value b = a.is_undef() ? a : convert(right);
    if (b.is_undef()) refuse_operands(opcode, left, right);
    return {a, b};
}

double as_double(Value number) { return number.is_int() ? static_cast<double>(number.as_int()) : number.as_float(); }

/// By squaring; what is left when an int overflows is done in floats.
Value integer_power(int64_t base, int64_t exponent) {
    int64_t product = 1;
    while (exponent > 0) {
        int64_t next;
        if (exponent % 2) {
            --exponent;
            if (__builtin_mul_overflow(product, base, &next)) {
                return as_double(product) * as_double(base) * std::pow(as_double(base), as_double(exponent));
            }
            product = next;
        } else {
            exponent /= 2;
            if (__builtin_mul_overflow(base, base, &next)) {
                return as_double(product) * std::pow(as_double(base) * as_double(base), as_double(exponent));
            }
            base = next;
        }
    }
    return product;
}

Value arithmetic(Opcode opcode, Value left, Value right) {
    const auto [a, b] = convert_operands<number_operand>(opcode, left, right);
    const bool ints = a.is_int() && b.is_int();
    const double x = as_double(a), y = as_double(b);
    int64_t exact;
    switch (opcode) {
    case Opcode::ADD: return ints && !__builtin_add_overflow(a.as_int(), b.as_int(), &exact) ? Value(exact) : x + y;
    case Opcode::SUB: return ints && !__builtin_sub_overflow(a.as_int(), b.as_int(), &exact) ? Value(exact) : x - y;
    case Opcode::MUL: return ints && !__builtin_mul_overflow(a.as_int(), b.as_int(), &exact) ? Value(exact) : x * y;
    case Opcode::DIV:
        if (y == 0) throw_new("DivisionByZeroError", "Division by zero");
        if (!ints || (a.as_int() == INT64_MIN && b.as_int() == -1) || a.as_int() % b.as_int() != 0) return x / y;
        return a.as_int() / b.as_int();
    default:
        if (x == 0 && y < 0) deprecated("Power of base 0 and negative exponent is deprecated");
        return ints && y >= 0 ? integer_power(a.as_int(), b.as_int()) : std::pow(x, y);
    }
}

int64_t integer_operation(Opcode opcode, Value left, Value right) {
    const auto operands = convert_operands<int_operand>(opcode, left, right);
    const int64_t a = operands.first.as_int(), b = operands.second.as_int();
    switch (opcode) {
    case Opcode::BW_OR: return a | b;
    case Opcode::BW_AND: return a & b;
    case Opcode::BW_XOR: return a ^ b;
    case Opcode::MOD:
        if (b == 0) throw_new("DivisionByZeroError", "Modulo by zero");
        return b == -1 ? 0 : a % b;
    default:
        if (b < 0) throw_new("ArithmeticError", "Bit shift by negative number");
        if (opcode == Opcode::SR) return a >> std::min<int64_t>(b, 63);
        return b < 64 ? a << b : 0;
    }
}

Rc<String> combine_bytes(Opcode opcode, std::string_view longer, std::string_view shorter) {
    if (longer.size() < shorter.size()) std::swap(longer, shorter);
    Rc<String> result = String::allocate(opcode == Opcode::BW_OR ? longer.size() : shorter.size());
    char* out = result->mutable_data();
    std::memcpy(out, longer.data(), result->size());
    for (const char byte : shorter) {
        *out = static_cast<char>(opcode == Opcode::BW_OR    ? *out | byte
                                 : opcode == Opcode::BW_AND ? *out & byte
                                                            : *out ^ byte);
        ++out;
    }
    return result;
}

void add_missing(ArrayRc& array, const Array* other) {
    if (array.get() == other) return;
    for (const auto [key, value] : *other) {
        if (!array->contains(key)) array.set(key, decay(value));
    }
}

Rc<String> concatenate(Value left, Value right) {
    const Owned kept_right = right;
    Rc<String> head = to_string(left), tail = to_string(right);
    if (head->size() == 0) return tail;
    return tail->size() == 0 ? head : String::concat(head->view(), tail->view());
}

/// Undef unless the class of an operand defines the operator.
Owned overloaded_operation(Opcode opcode, Value left, Value right) {
    const Owned kept_left = left, kept_right = right;
    const NumberHandlers* handlers = number_handlers_of(left) ? number_handlers_of(left) : number_handlers_of(right);
    return handlers ? handlers->operate(opcode, left, right) : Owned(Value::undef());
}

bool is_bitwise(Opcode opcode) { return opcode >= Opcode::BW_OR && opcode <= Opcode::BW_XOR; }
bool is_nan(Value value) { return value.is_float() && std::isnan(value.as_float()); }

/// The number that `value` gives with no diagnostic, or undef.
Value silent_number(Value value, bool must_be_integral) {
    if (value.is_string() && !parse_numeric_prefix(value.as_string()->view()).is_numeric()) return Value::undef();
    const Value number = number_operand(value);
    const bool is_lossy =
        number.is_float() && (!float_fits_int(number.as_float()) || std::trunc(number.as_float()) != number.as_float());
    return must_be_integral && is_lossy ? Value::undef() : number;
}

} // namespace

Owned binary_operation(Opcode opcode, Value left, Value right) {
    if ((left.is_object() || right.is_object()) && opcode <= Opcode::POW && opcode != Opcode::CONCAT) [[unlikely]] {
        if (Owned result = overloaded_operation(opcode, left, right); !result.is_undef()) return result;
    }
    switch (opcode) {
    case Opcode::ADD:
        if (left.is_array() && right.is_array()) {
            ArrayRc sum = left.as_array();
            add_missing(sum, right.as_array());
            return sum;
        }
        [[fallthrough]];
    case Opcode::SUB:
    case Opcode::MUL:
    case Opcode::DIV:
    case Opcode::POW: return arithmetic(opcode, left, right);
    case Opcode::CONCAT: return concatenate(left, right);
    case Opcode::BOOL_XOR: {
        const bool first = to_bool(left);
        return first != to_bool(right);
    }
    case Opcode::IS_IDENTICAL: return is_identical(left, right);
    case Opcode::IS_NOT_IDENTICAL: return !is_identical(left, right);
    case Opcode::IS_EQUAL: return is_equal(left, right);
    case Opcode::IS_NOT_EQUAL: return !is_equal(left, right);
    case Opcode::IS_SMALLER: return compare(left, right) < 0;
    case Opcode::IS_SMALLER_OR_EQUAL: return compare(left, right) <= 0;
    case Opcode::SPACESHIP: return compare(left, right);
    default:
        if (is_bitwise(opcode) && left.is_string() && right.is_string()) {
            return combine_bytes(opcode, left.as_string()->view(), right.as_string()->view());
        }
        return integer_operation(opcode, left, right);
    }
}

bool is_silent_operation(Opcode opcode, Value left, Value right) {
    if (left.tag > Tag::Array || right.tag > Tag::Array) return false;
    if (opcode >= Opcode::IS_IDENTICAL) return true;
    if (opcode == Opcode::BOOL_XOR) return !is_nan(left) && !is_nan(right);
    if (left.is_array() || right.is_array()) return opcode == Opcode::ADD && left.tag == right.tag;
    if (opcode == Opcode::CONCAT) return !is_nan(left) && !is_nan(right);
    if (is_bitwise(opcode) && left.is_string() && right.is_string()) return true;

    const bool is_shift = opcode == Opcode::SL || opcode == Opcode::SR;
    const bool takes_ints = is_shift || is_bitwise(opcode) || opcode == Opcode::MOD;
    const Value a = silent_number(left, takes_ints), b = silent_number(right, takes_ints);
    if (a.is_undef() || b.is_undef()) return false;
    if (opcode == Opcode::DIV || opcode == Opcode::MOD) return as_double(b) != 0;
    return as_double(b) >= 0 || !(is_shift || (opcode == Opcode::POW && as_double(a) == 0));
}

Owned bitwise_not(Value operand) {
    if (operand.is_number()) return ~int_operand(operand).as_int();
    if (const NumberHandlers* handlers = number_handlers_of(operand); handlers && handlers->bitwise_not)
        return handlers->bitwise_not(operand.as_object());
    if (!operand.is_string()) throw_type_error("Cannot perform bitwise not on {}", value_name(operand));
    Rc<String> result = String::allocate(operand.as_string()->size());
    char* out = result->mutable_data();
    for (const char byte : operand.as_string()->view()) *out++ = static_cast<char>(~byte);
    return result;
}

void update_place(PropertyPlace place, Opcode binary_operator, Value operand, bool strict) {
    const Owned kept_reference = place.cell->is_reference() ? *place.cell : Value();
    Value& cell = place.cell->deref_cell();
    if (binary_operator == Opcode::CONCAT && cell.is_string() && operand.tag <= Tag::String && !is_nan(operand)) {
        // The extra count keeps the tail alive, should it be the very string that grows.
        return String::append(reinterpret_cast<String*&>(cell.bits), to_string(operand)->view());
    }
    if (binary_operator == Opcode::ADD && cell.is_array() && operand.is_array()) {
        return add_missing(ArrayRc::in(cell), operand.as_array());
    }
    Owned result = binary_operation(binary_operator, cell, operand);
    if (kept_reference.is_reference()) {
        if (kept_reference.as_reference()->type_sources)
            coerce_for_reference(kept_reference.as_reference(), result, strict);
    } else if (place.property) {
        coerce_for_property(*place.property, result, strict);
    }
    replace(cell, std::move(result));
}

int64_t count_value(Value value, std::string_view function_name) {
    if (value.is_array()) return value.as_array()->size();
    if (!instance_of(value, builtin_class<"Countable">())) {
        throw_type_error("{}(): Argument #1 ($value) must be of type Countable|array, {} given", function_name,
                         value_name(value));
    }
    const Rc<Object> object = value.as_object();
    return to_int(call_method(object, object->klass->methods.find("count"_s)));
}

} // namespace zou
