// Identity, equality and order.
#include "runtime/conversions.h"
#include "runtime/exceptions.h"
#include "runtime/executor.h"
#include "runtime/lazy_objects.h"
#include "runtime/objects.h"
#include "runtime/operators.h"
#include "runtime/settings.h"
#include "runtime/slot_marks.h"
#include "runtime/symbols.h"
#include "runtime/visiting.h"
#include "value/numbers.h"

#include <cmath>

namespace zou {

namespace {

constexpr int unordered = 1;

template <class T> int order(T a, T b) { return a == b ? 0 : a < b ? -1 : 1; }

int compare_numbers(Value a, Value b) {
    if (a.is_int() && b.is_int()) return order(a.as_int(), b.as_int());
    return order(a.is_int() ? static_cast<double>(a.as_int()) : a.as_float(),
                 b.is_int() ? static_cast<double>(b.as_int()) : b.as_float());
}

int compare_bytes(std::string_view a, std::string_view b) { return order(a.compare(b), 0); }

bool is_nan(Value value) { return value.is_float() && std::isnan(value.as_float()); }

int compare_number_with_string(Value number, const String* string) {
    const NumericPrefix prefix = parse_numeric_prefix(string->view());
    if (prefix.is_numeric()) return compare_numbers(number, prefix.number);
    return compare_bytes(to_string(number)->view(), string->view());
}

/// Marks the left operand while its parts are compared.
class Descent : Visit {
public:
    explicit Descent(Counted* container) : Visit(container) {
        if (is_repeated()) throw_error("Nesting level too deep - recursive dependency?");
    }
};

int compare_arrays(Array* left, const Array* right) {
    if (left == right) return 0;
    const Rc<Array> kept_right = const_cast<Array*>(right);
    const Descent descent(left);
    if (left->size() != right->size()) return order(left->size(), right->size());
    for (const auto [key, value] : *left) {
        const Value other = right->get(key);
        if (other.is_undef()) return unordered;
        if (const int result = compare(value.deref(), other)) return result;
    }
    return 0;
}

bool are_identical_arrays(Array* left, const Array* right) {
    if (left == right) return true;
    const Descent descent(left);
    if (left->size() != right->size()) return false;
    Array::Iterator other = right->begin();
    for (const auto [key, value] : *left) {
        if (key != (*other).key || !is_identical(value.deref(), (*other).value.deref())) return false;
        ++other;
    }
    return true;
}

auto compare_handler_of(const Object* object) {
    return object->klass->handlers ? object->klass->handlers->compare : nullptr;
}

int compare_objects(Object* left, Object* right) {
    if (left == right) return 0;
    for (Object* operand : {left, right}) {
        if (const NumberHandlers* number = number_handlers_of(operand)) return number->compare(left, right);
    }
    const auto handler = compare_handler_of(left);
    if (handler && handler == compare_handler_of(right)) return handler(left, right);
    if (left->klass != right->klass.get() || left->klass->kind == ClassKind::Enum) return unordered;
    return compare_properties(left, right);
}

/// `other` is no object, null or bool. The result is that of `object <=> other`, or the reverse.
int compare_object_with(Object* object, Value other, bool is_reversed) {
    if (object->klass->kind == ClassKind::Enum) return unordered;
    const Owned kept = other;
    if (const NumberHandlers* number = number_handlers_of(object)) {
        const Rc<Object> kept_object = object;
        return is_reversed ? number->compare(other, object) : number->compare(object, other);
    }
    Owned converted;
    if (other.is_number()) {
        notice("Object of class {} could not be converted to {}", type_name(object), type_name(other));
        converted = 1;
    } else if (other.is_string() && object->klass->magic.to_string) {
        converted = to_string(object);
    } else {
        return is_reversed ? -1 : 1;
    }
    return is_reversed ? compare(other, converted) : compare(converted, other);
}

/// A resource, or what it is compared with.
Value as_number(Value value) {
    if (!value.is_string()) return value.is_resource() ? value.as_resource()->id : value;
    const Value number = parse_numeric_prefix(value.as_string()->view()).number;
    return number.is_undef() ? 0 : number;
}

} // namespace

int compare_properties(Object* left, Object* right) {
    const Rc<Object> kept_right = right;
    const Descent descent(left);
    if (left->dynamic_properties || right->dynamic_properties || is_lazy(left) || is_lazy(right)) {
        const ArrayRc left_properties = mangled_properties(left);
        return compare_arrays(left_properties, mangled_properties(right));
    }
    for (size_t i = 0; i < left->klass->slot_properties.size(); ++i) {
        if ((left->slots()[i].spare | right->slots()[i].spare) & slot_mark::compact_trace) [[unlikely]]
            trace_of(left), trace_of(right);
        const Value a = left->slots()[i].deref(), b = right->slots()[i].deref();
        if (a.is_undef() != b.is_undef()) return unordered;
        if (const int result = compare(a, b)) return result;
    }
    return 0;
}

bool is_identical(Value left, Value right) {
    if (left.is_null_or_undef()) return right.is_null_or_undef();
    if (left.tag != right.tag) return false;
    switch (left.tag) {
    case Tag::Float: return left.as_float() == right.as_float();
    case Tag::String: return left.as_string()->equals(right.as_string());
    case Tag::Array: return are_identical_arrays(left.as_array(), right.as_array());
    default: return left.bits == right.bits;
    }
}

bool is_equal(Value left, Value right) {
    if (left.is_string() && right.is_string()) return strings_loosely_equal(left.as_string(), right.as_string());
    // A `switch` over both kinds asks this often. No text that equals an int starts with a letter.
    const auto is_word = [](Value value) { return value.is_string() && value.as_string()->data()[0] > '9'; };
    if ((left.is_int() && is_word(right)) || (right.is_int() && is_word(left))) return false;
    return compare(left, right) == 0;
}

int compare(Value left, Value right) {
    if (left.is_number() && right.is_number()) return compare_numbers(left, right);
    if (left.tag == right.tag) {
        if (left.is_string()) return compare_strings_loosely(left.as_string(), right.as_string());
        if (left.is_array()) return compare_arrays(left.as_array(), right.as_array());
        if (left.is_object()) return compare_objects(left.as_object(), right.as_object());
    }
    if (left.is_null_or_undef() && right.is_string()) return -(right.as_string()->size() > 0);
    if (left.is_string() && right.is_null_or_undef()) return left.as_string()->size() > 0;
    if (left.is_object() && right.is_null_or_undef()) return 1;
    if (left.is_null_or_undef() && right.is_object()) return -1;
    if (left.tag <= Tag::Bool || right.tag <= Tag::Bool) {
        return order(is_nan(left) || to_bool(left), is_nan(right) || to_bool(right));
    }
    if (left.is_object()) return compare_object_with(left.as_object(), right, false);
    if (right.is_object()) return compare_object_with(right.as_object(), left, true);
    if (left.is_array() || right.is_array()) return left.is_array() ? 1 : -1;
    if (left.is_resource() || right.is_resource()) return compare_numbers(as_number(left), as_number(right));
    if (is_nan(left) || is_nan(right)) return unordered;
    return left.is_string() ? -compare_number_with_string(right, left.as_string())
                            : compare_number_with_string(left, right.as_string());
}

bool strings_loosely_equal(const String* left, const String* right) noexcept {
    if (left == right || left->data()[0] > '9' || right->data()[0] > '9') return left->equals(right);
    return compare_strings_loosely(left, right) == 0;
}

int compare_strings_loosely(const String* left, const String* right) noexcept {
    if (left->data()[0] > '9' || right->data()[0] > '9') return compare_bytes(left->view(), right->view());
    const NumericPrefix a = parse_numeric_prefix(left->view());
    const NumericPrefix b = a.is_numeric() ? parse_numeric_prefix(right->view()) : NumericPrefix();
    if (!b.is_numeric()) return compare_bytes(left->view(), right->view());
    if (a.number.is_int() && b.overflowed) return b.number.as_float() > 0 ? -1 : 1;
    if (b.number.is_int() && a.overflowed) return a.number.as_float() > 0 ? 1 : -1;
    const int result = compare_numbers(a.number, b.number);
    // Numbers too large to tell apart are compared as text.
    const bool is_inexact = (a.overflowed && b.overflowed) || (a.number.is_float() && std::isinf(a.number.as_float()));
    return result == 0 && is_inexact ? compare_bytes(left->view(), right->view()) : result;
}

} // namespace zou
