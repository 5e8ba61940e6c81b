// Making arrays from nothing, or from the keys and values of others.
#include "ext/standard/arrays.h"
#include "ext/standard/text.h"
#include "runtime/conversions.h"
#include "runtime/elements.h"
#include "runtime/lazy_objects.h"
#include "runtime/operators.h"
#include "value/numbers.h"
#include "value/upcalls.h"

#include <algorithm>
#include <cmath>

namespace zou {

bool is_fresh_form(const Array* array) {
    if (array->internal_pointer() != array->seek(0)) return false;
    if (array->is_list()) return array->next_index() == array->size();
    if (array->shape()) return true;
    for (const auto entry : *array)
        if (entry.key.is_int()) return false;
    return array->next_index() == 0;
}

ArrayRc elements_at(Array* array, std::span<const Array::Position> positions) {
    if (positions.empty()) return {};
    const auto is_reference_at = [array](Array::Position at) { return array->value_at(at).is_reference(); };
    if (positions.size() == array->size() && is_fresh_form(array) && std::ranges::none_of(positions, is_reference_at))
        return array;
    bool is_list = true;
    for (size_t i = 0; is_list && i < positions.size(); ++i) is_list = array->key_at(positions[i]) == Key(i);
    if (is_list) {
        ListWriter list(positions.size());
        for (const Array::Position at : positions) list.append(decay(array->value_at(at)));
        return list.finish();
    }
    MapWriter map(positions.size());
    for (const Array::Position at : positions) map.add(array->key_at(at), decay(array->value_at(at)));
    return map.finish();
}

namespace {

ArrayRc array_fill(int64_t start, int64_t count, Value value) {
    if (count < 0) throw_argument_error(2, "must be greater than or equal to 0");
    if (count > INT32_MAX) throw_argument_error(2, "is too large");
    if (count >= Array::max_size)
        fatal_error("Possible integer overflow in memory allocation ({} * {} + 0)", count, sizeof(Value));
    if (count > 0 && start > INT64_MAX - count + 1) throw_next_index_occupied();
    if (start == 0) return make_uniform_list(value.tag, checked_list_size(count), [value](size_t) { return value; });
    reserve_memory(count * 2 * sizeof(Value));
    ArrayRc map = ArrayRc::map(count);
    for (int64_t i = 0; i < count; ++i) map.add(start + i) = retained(value);
    return map;
}

/// Keys that come from values are ints, or else are cast to strings.
ZOU_INLINE void set_by_value(auto& array, Value key, Value element) {
    key = key.deref();
    if (key.is_string()) return array.set(key.as_string(), element);
    if (key.is_int()) return array.set(key.as_int(), element);
    array.set(to_string(key), element);
}

/// The array that `fill(target)` makes by setting keys that are the values of `keys`.
ZOU_INLINE ArrayRc with_keys_from(const Array* keys, auto fill) {
    if (keys->is_empty()) return {};
    if (const Value first = (*keys->begin()).value; first.is_int() && first.as_int() == 0) {
        ArrayRc list = ArrayRc::list(keys->size());
        return fill(list), list;
    }
    MapWriter map(keys->size());
    return fill(map), map.finish();
}

ArrayRc array_fill_keys(Array* keys, Value value) {
    return with_keys_from(keys, [&](auto& result) __attribute__((always_inline)) {
        for_each_element(keys,
                         [&](Key, Value key) __attribute__((always_inline)) { set_by_value(result, key, value); });
    });
}

ArrayRc array_combine(Array* keys, Array* values) {
    if (keys->size() != values->size()) {
        throw_argument_error(1, "and argument #2 ($values) must have the same number of elements");
    }
    return with_keys_from(keys, [&](auto& result) __attribute__((always_inline)) {
        Array::Position next = 0;
        for_each_element(keys, [&](Key, Value key) __attribute__((always_inline)) {
            next = values->seek(next);
            set_by_value(result, key, decay(values->value_at(next++)));
        });
    });
}

bool is_key(Value value) { return value.is_int() || value.is_string(); }
Key as_key(Value value) { return value.is_int() ? Key(value.as_int()) : Key(value.as_string()); }

ArrayRc array_flip(Array* array) {
    return with_keys_from(array, [&](auto& result) __attribute__((always_inline)) {
        for_each_element(array, [&](Key key, Value element) __attribute__((always_inline)) {
            if (!is_key(element.deref()))
                return function_warning("Can only flip string and integer values, entry skipped");
            result.set(as_key(element.deref()), key.to_value());
        });
    });
}

ArrayRc array_count_values(Array* array) {
    ArrayRc counts;
    for (const auto [key, element] : *array) {
        if (is_key(element.deref())) {
            Value& count = counts.cell(as_key(element.deref()));
            count = count.is_int() ? count.as_int() + 1 : 1;
        } else {
            function_warning("Can only count string and integer values, entry skipped");
        }
    }
    return counts;
}

ArrayRc array_keys(Array* array, Value wanted, bool strict) {
    if (!wanted.is_undef()) {
        const auto is_wanted = [&](Key, Value value) {
            return (strict ? is_identical : is_equal)(wanted, value.deref());
        };
        return array_keys(select_elements(array, is_wanted), Value::undef(), false);
    }
    ListWriter keys(array->size());
    for_each_element(array, [&](Key key, Value) { keys.append(key.to_value()); });
    return keys.finish();
}

ArrayRc array_values(Array* array) {
    if (array->is_list() && array->next_index() == array->size()) return array;
    ListWriter values(array->size());
    for_each_element(array, [&](Key, Value value) { values.append(decay(value)); });
    return values.finish();
}

/// Undef if the row has no such column.
Owned property_of(Value row, Value column) {
    if (!row.is_object()) return Value::undef();
    Object* object = row.as_object();
    const Rc<String> name = to_string(column);
    if (is_lazy(object) && !has_property(object, name, current_scope(), false)) object = behind_proxies(object);
    const Property* declared = find_direct_property(object->klass, name, current_scope(), false);
    const Array* dynamic = object->dynamic_properties;
    const bool exists = (declared && !object->slots()[declared->slot].is_undef()) ||
                        (dynamic && dynamic->contains(Key::verbatim(name))) ||
                        has_property(object, name, current_scope(), false);
    return exists ? read_property(object, name, current_scope(), false) : Owned(Value::undef());
}

ZOU_INLINE Owned column_of(Value row, Value column) {
    return row.is_array() ? Owned(row.as_array()->get(as_key(column))) : property_of(row, column);
}

ArrayRc array_column(Array* rows, Value column, Value index_column) {
    ArrayRc result = index_column.is_null() ? ArrayRc::list(rows->size()) : ArrayRc::map(rows->size());
    for (const auto entry : *rows) {
        const Owned row = entry.value.deref();
        Owned value = column.is_null() ? row : column_of(row, column);
        if (value.is_undef()) continue;
        const Owned index = index_column.is_null() ? Owned(Value::undef()) : column_of(row, index_column);
        if (index.is_undef()) {
            result.append(std::move(value));
        } else if (is_key(index)) {
            result.set(as_key(index), std::move(value));
        } else {
            result.set(to_key(index, Access::Write), std::move(value));
        }
    }
    return result;
}

ArrayRc array_change_key_case(Array* array, int64_t to_upper_case) {
    ArrayRc result = array_shaped_like(array);
    for (const auto [key, value] : *array) {
        if (key.is_int()) result.set(key, decay(value));
        if (key.is_string()) result.set((to_upper_case ? uppercase : lowercase)(key.as_string()), decay(value));
    }
    return result;
}

void require_finite(double number, uint32_t argument) {
    if (!std::isfinite(number)) {
        throw_argument_error(argument, "must be a finite number, {} provided", std::isnan(number) ? "NAN" : "INF");
    }
}

/// An end of a range. A digit can be either a number or a character.
struct Bound {
    Value number = 0;
    std::optional<unsigned char> character;
    bool is_only_character = false;

    Bound(Value value, uint32_t argument) {
        if (!value.is_string()) {
            number = value;
        } else if (const std::string_view text = value.as_string()->view(); text.empty()) {
            warning("{} must not be empty, casted to 0", describe_argument(argument));
        } else if (const NumericPrefix prefix = parse_numeric_prefix(text); prefix.is_numeric()) {
            number = prefix.number;
            if (text.size() == 1) character = text[0];
        } else {
            if (text.size() > 1)
                warning("{} must be a single byte, subsequent bytes are ignored", describe_argument(argument));
            character = text[0];
            is_only_character = true;
        }
        require_finite(to_float(number), argument);
    }
};

template <class T> void check_step(T span, T step, bool goes_against_step) {
    if (goes_against_step) throw_argument_error(3, "must be greater than 0 for increasing ranges");
    if (span != 0 && span < step) {
        throw_argument_error(3, "must be less than the range spanned by argument #1 ($start) and argument #2 ($end)");
    }
}

ArrayRc int_range(int64_t start, int64_t end, int64_t signed_step, bool of_characters) {
    const int64_t low = std::min(start, end), high = std::max(start, end);
    const uint64_t span = static_cast<uint64_t>(high) - low, step = std::abs(signed_step), steps = span / step;
    check_step(span, step, start < end && signed_step < 0);
    if (steps >= Array::max_size - 1) {
        throw_value_error(
            "The supplied range exceeds the maximum array size by {} elements: start={}, end={}, step={}. "
            "Calculated size: {}. Maximum size: {}.",
            steps - (Array::max_size - 1), low, high, step, steps, Array::max_size);
    }
    const uint64_t stride = start < end ? step : 0 - step;
    return make_uniform_list(of_characters ? Tag::String : Tag::Int, checked_list_size(steps + 1), [=](uint64_t i) {
        const uint64_t item = start + i * stride;
        return of_characters ? Value(String::of_byte(item)) : Value(item);
    });
}

ArrayRc float_range(double start, double end, double signed_step) {
    const double low = std::min(start, end), high = std::max(start, end), step = std::fabs(signed_step);
    check_step(high - low, step, start < end && signed_step < 0);
    const double size = (high - low) / step + 1;
    if (size >= Array::max_size) {
        throw_value_error("The supplied range exceeds the maximum array size by {:.1f} elements: start={:.1f}, "
                          "end={:.1f}, step={:.1f}. Max size: {}",
                          size - Array::max_size, low, high, step, Array::max_size);
    }
    const auto count = static_cast<uint32_t>(std::round(size));
    ListWriter list(checked_list_size(count));
    for (uint32_t i = 0; i < count; ++i) {
        const double item = start < end ? start + i * step : start - i * step;
        if (item >= low && item <= high) list.append(item);
    }
    return list.finish();
}

ArrayRc range(Value start, Value end, Value step) {
    const double float_step = to_float(step);
    require_finite(float_step, 3);
    if (step.is_float() && float_fits_int(std::fabs(float_step)) && float_step == std::trunc(float_step))
        step = to_int(step);
    if (step.is_int() && step.as_int() == INT64_MIN) throw_argument_error(3, "must be greater than {}", INT64_MIN);
    if (float_step == 0) throw_argument_error(3, "cannot be 0");

    const Bound first(start, 1), last(end, 2);
    if (first.character && last.character) {
        if (step.is_int()) return int_range(*first.character, *last.character, step.as_int(), true);
        if (first.is_only_character || last.is_only_character) {
            warning("{} must be of type int when generating an array of characters, inputs converted to 0",
                    describe_argument(3));
        }
    } else if (first.is_only_character || last.is_only_character) {
        const char* converted = first.is_only_character ? "argument #1 ($start)" : "argument #2 ($end)";
        warning("{} must be a single byte string if {} is a single byte string, {} converted to 0",
                describe_argument(first.is_only_character ? 2 : 1), converted, converted);
    }
    if (first.number.is_int() && last.number.is_int() && step.is_int()) {
        return int_range(first.number.as_int(), last.number.as_int(), step.as_int(), false);
    }
    return float_range(to_float(first.number), to_float(last.number), float_step);
}

constexpr BuiltinFunction functions[] = {
    function<array_fill>("array_fill(int $start_index, int $count, mixed $value): array").repeatable(),
    function<array_fill_keys>("array_fill_keys(array $keys, mixed $value): array").repeatable(),
    function<array_combine>("array_combine(array $keys, array $values): array").repeatable(),
    function<array_flip>("array_flip(array $array): array").pure(),
    function<array_count_values>("array_count_values(array $array): array").pure(),
    function<array_keys>("array_keys(array $array, mixed $filter_value = UNKNOWN, bool $strict = false): array").pure(),
    function<array_values>("array_values(array $array): array").pure(),
    function<array_column>(
        "array_column(array $array, string|int|null $column_key, string|int|null $index_key = null): array")
        .repeatable(),
    function<array_change_key_case>("array_change_key_case(array $array, int $case = CASE_LOWER): array").pure(),
    function<range>("range(string|int|float $start, string|int|float $end, int|float $step = 1): array").repeatable(),
};
constexpr BuiltinConstant constants[] = {
    constant("CASE_LOWER", 0),
    constant("CASE_UPPER", 1),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
