// What the array functions share.
#pragma once

#include "runtime/builtin.h"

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

/// An empty list with room for a number of elements that the program chose.
ArrayRc list_with_room(size_t capacity);

/// The array that argument `number` must be.
inline Array* array_argument(Value value, size_t number) {
    if (!value.is_array()) throw_argument_type_error(static_cast<uint32_t>(number), "array", value);
    return value.as_array();
}

} // namespace zou
