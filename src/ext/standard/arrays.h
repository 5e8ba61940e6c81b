// What the array functions share.
#pragma once

#include "base/scope_exit.h"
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

/// Gives `count` once it is known that a list of so many elements, which the program chose, fits in memory.
inline size_t checked_list_size(size_t count) {
    if (count > 1024) reserve_memory(count * sizeof(Value));
    return count;
}

/// Whether a new array with the same elements would differ in nothing, even if it renumbered the int keys.
bool is_fresh_form(const Array* array);

/// The elements at these rising positions, under their keys.
ArrayRc elements_at(Array* array, std::span<const Array::Position> positions);

/// The elements that `keeps(key, element)` accepts, under their keys. The verdicts come first, so the result is made in
/// its final size and layout.
template <class Keeps> ZOU_INLINE ArrayRc select_elements(Array* array, Keeps keeps) {
    const size_t room = (size_t{array->size()} + 1) * sizeof(Array::Position);
    auto* const kept = static_cast<Array::Position*>(heap::allocate(room));
    const ScopeExit done([=] { heap::free(kept, room); });
    uint32_t count = 0;
    if (array->end_position() == array->size()) {
        Array::Position position = 0;
        for_each_element(array, [&](Key key, Value element) __attribute__((always_inline)) {
            kept[count] = position++;
            count += keeps(key, element);
        });
    } else {
        for (auto at = array->seek(0); at != array->end_position(); at = array->seek(at + 1))
            if (keeps(array->key_at(at), array->value_at(at))) kept[count++] = at;
    }
    return elements_at(array, {kept, count});
}

/// The array that argument `number` must be.
inline Array* array_argument(Value value, size_t number) {
    if (!value.is_array()) throw_argument_type_error(static_cast<uint32_t>(number), "array", value);
    return value.as_array();
}

} // namespace zou
