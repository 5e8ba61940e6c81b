// Asking about an array: its size, members, extremes and sums, and its internal pointer.
#include "ext/standard/arrays.h"
#include "runtime/conversions.h"
#include "runtime/elements.h"
#include "runtime/lazy_objects.h"
#include "runtime/operators.h"
#include "runtime/property_lookup.h"
#include "runtime/visiting.h"
#include "value/numbers.h"

#include <map>

#include <cmath>

namespace zou {

namespace {

/// Only a reference can lead back to an array, so without one no guard is needed. Negative if one is met.
int64_t count_plain_tree(const Array* array, int levels_left) {
    constexpr int64_t given_up = INT64_MIN / 2;
    int64_t total = array->size();
    for_each_element(array, [&](Key, Value element) __attribute__((always_inline)) {
        if (element.tag < Tag::Array || total < 0) return;
        if (element.is_reference() || levels_left == 0) total = given_up;
        if (total < 0 || !element.is_array()) return;
        total += count_plain_tree(element.as_array(), levels_left - 1);
    });
    return total;
}

int64_t count_recursively(Array* array) {
    const Visit visit(array);
    if (visit.is_repeated()) {
        function_warning("Recursion detected");
        return 0;
    }
    int64_t total = array->size();
    for_each_element(array, [&](Key, Value value) {
        if (value.deref().is_array()) total += count_recursively(value.deref().as_array());
    });
    return total;
}

int64_t count(Value value, int64_t is_recursive) {
    if (is_recursive & ~1) throw_argument_error(2, "must be either COUNT_NORMAL or COUNT_RECURSIVE");
    if (!is_recursive || !value.is_array()) return count_value(value, "count");
    const int64_t total = count_plain_tree(value.as_array(), 32);
    return total >= 0 ? total : count_recursively(value.as_array());
}

bool array_is_list(Array* array) { return array->is_list(); }
bool has_key(Value key, Array* array) {
    if (key.is_array() || key.is_object()) throw_argument_as("TypeError", 1, "must be a valid array offset type");
    return array_key_exists(key, array);
}

ZOU_INLINE Value find_key_where(const Array* array, auto matches) {
    if (!array->has_list_layout() && !array->is_map()) {
        for (Array::Position at = 0; at < array->size(); ++at)
            if (matches(array->value_at(at).deref())) return array->key_at(at).to_value();
        return false;
    }
    const std::span<Value> elements = ArrayStorage::list_elements(array);
    for (const Value& element : elements)
        if (matches(element.deref())) return &element - elements.data();
    for (const ArrayStorage::Bucket& bucket : ArrayStorage::map_buckets(array))
        if (!bucket.value.is_undef() && matches(bucket.value.deref())) return bucket.key().to_value();
    return false;
}

Value array_search(Value needle, Array* haystack, bool strict) {
    if (needle.is_int() && haystack->is_packed() && !haystack->is_empty() && haystack->value_at(0).is_int()) {
#pragma unroll 4
        for (size_t at = 0; at < haystack->size(); ++at)
            if (haystack->value_at(at).bits == needle.bits) return at;
        return false;
    }
    if (needle.is_int()) {
        return find_key_where(haystack, [=](Value value) {
            return value.is_int() ? value.bits == needle.bits : !strict && is_equal(needle, value);
        });
    }
    if (needle.is_string()) {
        const String* text = needle.as_string();
        const bool is_by_bytes = strict || text->data()[0] > '9' || !parse_numeric_prefix(text->view()).is_numeric();
        // Sizes often agree by chance. Tested together with the first byte, they make a branch that is predictable.
        const auto is_same = [text, size = text->size(), first = text->data()[0]](const String* other) {
            return ((other->size() ^ size) | static_cast<uint8_t>(other->data()[0] ^ first)) == 0 &&
                   text->equals(other);
        };
        return find_key_where(haystack, [=](Value value) {
            return value.is_string() && is_by_bytes ? is_same(value.as_string()) : !strict && is_equal(needle, value);
        });
    }
    return find_key_where(haystack, [=](Value value) { return (strict ? is_identical : is_equal)(needle, value); });
}

bool in_array(Value needle, Array* haystack, bool strict) { return !array_search(needle, haystack, strict).is_false(); }

// Which of two values wins if they are equal, or have no order, depends in PHP on the form of the call.

/// As `compare`, but between numbers NAN is neither above nor below anything: that gives `unordered`.
ZOU_INLINE int compare_arguments(Value a, Value b, int unordered) {
    if (a.is_int() && b.is_int()) return (a.as_int() > b.as_int()) - (a.as_int() < b.as_int());
    if (!a.is_number() || !b.is_number()) return compare(a, b);
    const auto as_float = [](Value number) {
        return number.is_int() ? static_cast<double>(number.as_int()) : number.as_float();
    };
    return as_float(a) < as_float(b) ? -1 : as_float(a) > as_float(b) ? 1 : as_float(a) == as_float(b) ? 0 : unordered;
}

template <bool wants_greatest> [[gnu::noinline]] Owned extreme_element(const Array* array) {
    if (array->is_empty()) throw_argument_error(1, "must contain at least one element");
    int64_t extreme_int = wants_greatest ? INT64_MIN : INT64_MAX;
    bool are_ints = (*array->begin()).value.is_int();
    if (are_ints) {
        for_each_element(array, [&](Key, Value element) {
            are_ints &= element.is_int();
            extreme_int =
                wants_greatest ? std::max(extreme_int, element.as_int()) : std::min(extreme_int, element.as_int());
        });
    }
    if (are_ints) return extreme_int;
    Owned kept = (*array->begin()).value.deref();
    bool is_first = true;
    for_each_element(array, [&](Key, Value element) {
        const int order = std::exchange(is_first, false) ? 0 : compare_arguments(kept, element.deref(), 1);
        if (wants_greatest ? order < 0 : order > 0) kept = element.deref();
    });
    return kept;
}

template <bool wants_greatest> Owned extreme(Value best, Arguments others) {
    if (others.empty()) return extreme_element<wants_greatest>(array_argument(best, 1));
    if (others.size() == 1) {
        const bool is_less = compare_arguments(best, others[0], wants_greatest ? -1 : 1) < 0;
        return is_less == wants_greatest ? others[0] : best;
    }
    for (const Value other : others) {
        const int order = compare_arguments(other, best, 0);
        if (wants_greatest ? order > 0 : order < 0) best = other;
    }
    return best;
}

template <Opcode opcode> Value fold(Array* array) {
    constexpr bool adds = opcode == Opcode::ADD;
    Value total = adds ? 0 : 1;
    for (const auto entry : *array) {
        Value term = entry.value.deref();
        if (int64_t sum;
            adds && total.is_int() && term.is_int() && !__builtin_add_overflow(total.as_int(), term.as_int(), &sum)) {
            total = sum;
            continue;
        }
        if (adds && total.is_float() && term.is_float()) {
            total = total.as_float() + term.as_float();
            continue;
        }
        if (casts_itself(term)) {
            const Value number = to_float(term);
            const bool is_whole =
                float_fits_int(number.as_float()) && std::trunc(number.as_float()) == number.as_float();
            term = is_whole ? Value(to_int(term)) : number;
        } else if (term.tag > Tag::String ||
                   (term.is_string() && parse_numeric_prefix(term.as_string()->view()).number.is_undef())) {
            const Owned refused = term;
            function_warning("{} is not supported on type {}", adds ? "Addition" : "Multiplication",
                             type_name(refused));
            if (refused.is_array() || refused.is_object()) continue;
            term = to_int(refused);
        }
        total = binary_operation(opcode, total, term);
    }
    return total;
}

Array::Position first_position(const Array* array) { return array->seek(0); }
Array::Position last_position(const Array* array) { return array->seek_before(array->end_position()); }
Array::Position same_position(const Array* array) { return array->internal_pointer(); }
Array::Position next_position(const Array* array) { return array->seek(array->internal_pointer() + 1); }
Array::Position previous_position(const Array* array) {
    const Array::Position position = array->internal_pointer();
    return position == array->end_position() ? position : array->seek_before(position);
}

using Locator = Array::Position (*)(const Array*);

template <Locator locate> Value key_at(Array* array) {
    const Array::Position position = locate(array);
    return position == array->end_position() ? Value::null() : array->key_at(position).to_value();
}

template <Locator locate, bool gives_false = false> Value value_at(Array* array) {
    const Array::Position position = locate(array);
    if (position != array->end_position()) return array->value_at(position).deref();
    return gives_false ? Value(false) : Value::null();
}

/// The internal pointers of objects that were walked like arrays.
struct ObjectPointers {
    std::map<std::pair<Object*, uint32_t>, Array::Position> positions;
};
constexpr RequestLocal<ObjectPointers> object_pointers;

/// The public properties of `object`, with the internal pointer moved as asked.
ZOU_COLD ArrayRc walk_object(Object* object, Locator locate) {
    function_deprecated("Calling {}() on an object is deprecated", request.frame->function->name->view());
    if (object->dynamic_properties && object->klass == builtin_class<"stdClass">() && !is_lazy(object)) {
        ArrayRc& table = dynamic_properties_of(object);
        table.set_internal_pointer(locate(table));
        return table;
    }
    ArrayRc properties;
    const ArrayRc all = to_array(realized(object));
    for (const auto [key, value] : *all) {
        if (key.is_int() || !key.as_string()->view().starts_with('\0')) properties.set(key, value);
    }
    Array::Position& position = object_pointers->positions[{object, object->id}];
    properties.set_internal_pointer(position);
    properties.set_internal_pointer(position = locate(properties));
    return properties;
}

Owned key(Value array) {
    if (array.is_array()) return key_at<same_position>(array.as_array());
    return key_at<same_position>(walk_object(array.as_object(), same_position));
}

Owned current(Value array) {
    if (array.is_array()) return value_at<same_position, true>(array.as_array());
    return value_at<same_position, true>(walk_object(array.as_object(), same_position));
}

template <Locator locate> Owned move_pointer(ByReference variable) {
    if (variable.value().is_object()) return current(walk_object(Rc(variable.value().as_object()), locate));
    ArrayRc& array = variable.array();
    const Array::Position position = locate(array);
    if (position != array->internal_pointer()) array.set_internal_pointer(position);
    return current(array);
}

constexpr BuiltinFunction functions[] = {
    function<count>("count(Countable|array $value, int $mode = COUNT_NORMAL): int").pure(),
    alias("sizeof", "count"),
    function<array_is_list>("array_is_list(array $array): bool").pure(),
    function<has_key>("array_key_exists($key, array $array): bool").pure(),
    alias("key_exists", "array_key_exists"),
    function<in_array>("in_array(mixed $needle, array $haystack, bool $strict = false): bool").pure(),
    function<array_search>("array_search(mixed $needle, array $haystack, bool $strict = false): string|int|false")
        .pure(),
    function<extreme<false>>("min(mixed $value, mixed ...$values): mixed").pure(),
    function<extreme<true>>("max(mixed $value, mixed ...$values): mixed").pure(),
    function<fold<Opcode::ADD>>("array_sum(array $array): int|float").pure(),
    function<fold<Opcode::MUL>>("array_product(array $array): int|float").pure(),
    function<key_at<first_position>>("array_key_first(array $array): string|int|null").pure(),
    function<key_at<last_position>>("array_key_last(array $array): string|int|null").pure(),
    function<value_at<first_position>>("array_first(array $array): mixed").pure(),
    function<value_at<last_position>>("array_last(array $array): mixed").pure(),
    function<key>("key(object|array $array): string|int|null").repeatable(),
    function<current>("current(object|array $array): mixed").repeatable(),
    alias("pos", "current"),
    function<move_pointer<first_position>>("reset(object|array &$array): mixed"),
    function<move_pointer<last_position>>("end(object|array &$array): mixed"),
    function<move_pointer<next_position>>("next(object|array &$array): mixed"),
    function<move_pointer<previous_position>>("prev(object|array &$array): mixed"),
};
constexpr BuiltinConstant constants[] = {
    constant("COUNT_NORMAL", 0),
    constant("COUNT_RECURSIVE", 1),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
