// What the array functions share.
#pragma once

#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/array_passes.h"
#include "value/upcalls.h"

namespace zou {

/// An empty array with room for the keys of `model`.
inline ArrayRc array_shaped_like(const Array* model) {
    return model->is_list() ? ArrayRc::list(model->size()) : ArrayRc::map(model->size());
}

/// Adds an element of another array: under its key if that is a string, else at the end.
ZOU_INLINE void add_renumbered(ArrayRc& array, Key key, Value element) {
    if (key.is_string()) return array.set(key, decay(element));
    array.append(decay(element));
}

/// The same, for a key that the array cannot have yet.
ZOU_INLINE void add_distinct(ArrayRc& array, Key key, Value element) {
    if (key.is_string()) return void(array.add(key) = retained(decay(element)));
    array.append(decay(element));
}

/// The cell whose key is the value cast to a string.
ZOU_INLINE Value& cell_for_text(ArrayRc& array, Value value) {
    if (value.is_string()) return array.cell(value.as_string());
    return value.is_int() ? array.cell(value.as_int()) : array.cell(to_string(value));
}

/// Gives `count` once it is known that a list of so many elements, which the program chose, fits in memory.
inline size_t checked_list_size(size_t count) {
    if (count > 1024) reserve_memory(count * sizeof(Value));
    return count;
}

/// The elements that `keeps` accepts, under their keys. The verdicts come first, so the result is made in its final
/// size and layout.
ArrayRc select_elements(const Array* array, FunctionRef<bool(Key, Value)> keeps);

/// The array that argument `number` must be.
inline Array* array_argument(Value value, size_t number) {
    if (!value.is_array()) throw_argument_type_error(static_cast<uint32_t>(number), "array", value);
    return value.as_array();
}

} // namespace zou
