// Adding, removing, slicing and merging elements.
#include "ext/standard/arrays.h"
#include "ext/standard/text.h"
#include "runtime/conversions.h"
#include "runtime/elements.h"
#include "runtime/visiting.h"

namespace zou {

namespace {

int64_t array_push(ByReference array, Arguments values) {
    for (const Value value : values) {
        if (!array.array().append(value)) throw_next_index_occupied();
    }
    return array.array()->size();
}

template <Owned (ArrayRc::*take)()> Owned take_end(ByReference array) {
    if (array.array()->is_empty()) return {};
    Owned element = (array.array().*take)();
    array.array().set_internal_pointer(0);
    return element.is_reference() ? Owned(element.deref()) : std::move(element);
}

/// Whether each position is its element's key.
bool is_dense_list(const Array* array) { return array->end_position() == array->size() && array->is_list(); }

ZOU_INLINE void append_range(ListWriter& list, const Array* dense, size_t start, size_t end) {
    for (auto at = static_cast<Array::Position>(start); at != end; ++at) list.append(decay(dense->value_at(at)));
}

/// Rebuilds the array with `inserted` in the place of the elements in `cut`, and gives those.
ArrayRc splice(ArrayRc& array, Window cut, Arguments inserted) {
    const size_t size = array->size(), new_size = size - cut.size + inserted.size(), cut_end = cut.start + cut.size;
    ArrayRc result, removed;
    if (is_dense_list(array)) {
        ListWriter list(new_size);
        append_range(list, array, 0, cut.start);
        for (const Value value : inserted) list.append(value);
        append_range(list, array, cut_end, size);
        result = list.finish();
        if (cut.size) removed = ArrayRc::list(cut.size);
        for (size_t at = cut.start; at < cut_end; ++at) removed.fill(decay(array->value_at(at)));
    } else {
        result = ArrayRc::list(new_size);
        const auto insert = [&] {
            for (const Value value : inserted) result.append(value);
        };
        size_t rank = 0;
        for_each_element(array, [&](Key key, Value value) {
            if (rank == cut.start) insert();
            add_distinct(rank++ - cut.start < cut.size ? removed : result, key, value);
        });
        if (rank == cut.start) insert();
    }
    ArrayCursor::transfer(array, result, [&](Array::Position position) {
        size_t before = 0;
        for (Array::Position at = array->seek(0); at < position && before < size; at = array->seek(at + 1)) ++before;
        const size_t moved = std::max(before, cut_end) - cut.size + inserted.size();
        return static_cast<Array::Position>(before < cut.start ? before : moved);
    });
    array = std::move(result);
    return removed;
}

int64_t array_unshift(ByReference array, Arguments values) {
    const size_t size = array.array()->size();
    splice(array.array(), Window(size, 0, 0), values);
    return size + values.size();
}

ArrayRc array_splice(ByReference array, int64_t offset, std::optional<int64_t> length, Value replacement) {
    ArrayRc inserted = to_array(replacement);
    if (!inserted->has_list_layout()) {
        ListWriter list(inserted->size());
        for_each_element(inserted, [&](Key, Value value) { list.append(value); });
        inserted = list.finish();
    }
    const Window cut(array_argument(array.value(), 1)->size(), offset, length);
    return splice(array.array(), cut, ArrayStorage::list_elements(inserted));
}

/// The `count` elements from `position` on, going up or down. Unless it `keeps_ints`, int keys count up from zero.
template <int step>
ZOU_INLINE ArrayRc copy_run(const Array* array, Array::Position position, size_t count, bool keeps_ints) {
    const auto visit_all = [&](auto visit) __attribute__((always_inline)) {
        const ArrayStorage::Bucket* const buckets = array->is_map() ? ArrayStorage::map_buckets(array).data() : nullptr;
        Array::Position at = position;
        for (size_t left = count; left > 0; at += step) {
            const Value element = buckets ? Value(buckets[at].value.tag, buckets[at].value.bits) : array->value_at(at);
            if (!element.is_undef()) --left, visit(buckets ? buckets[at].key() : array->key_at(at), decay(element));
        }
    };
    // A run that starts like a list mostly stays one.
    if (const Key first = array->key_at(position); first.is_int() && (!keeps_ints || first.as_int() == 0)) {
        ArrayRc list = ArrayRc::list(count);
        visit_all([&](Key key, Value element) {
            keeps_ints || key.is_string() ? list.set(key, element) : void(list.append(element));
        });
        return list;
    }
    MapWriter map(count);
    visit_all([&](Key key, Value element) __attribute__((always_inline)) {
        map.add(keeps_ints || key.is_string() ? key : Key(map.next_index()), element);
    });
    return map.finish();
}

ArrayRc array_slice(Array* array, int64_t offset, std::optional<int64_t> length, bool preserves_keys) {
    const Window part(array->size(), offset, length);
    if (part.size == 0) return {};
    if (!preserves_keys && is_dense_list(array)) {
        ListWriter list(part.size);
        append_range(list, array, part.start, part.start + part.size);
        return list.finish();
    }
    auto position = static_cast<Array::Position>(part.start);
    if (array->end_position() != array->size()) {
        position = array->seek(0);
        for (size_t i = 0; i < part.start; ++i) position = array->seek(position + 1);
    }
    return copy_run<1>(array, position, part.size, preserves_keys);
}

ArrayRc array_reverse(Array* array, bool preserves_keys) {
    if (!preserves_keys && is_dense_list(array)) {
        ListWriter list(array->size());
        for (Array::Position at = array->size(); at-- > 0;) list.append(decay(array->value_at(at)));
        return list.finish();
    }
    if (array->is_empty()) return {};
    return copy_run<-1>(array, array->seek_before(array->end_position()), array->size(), preserves_keys);
}

ArrayRc array_pad(Array* array, int64_t length, Value value) {
    if (length < -int64_t{Array::max_size} || length > Array::max_size) {
        throw_argument_error(2, "must not exceed the maximum allowed array size");
    }
    const int64_t missing = std::abs(length) - array->size();
    if (missing <= 0) return array;
    ArrayRc result = ArrayRc::list(checked_list_size(std::abs(length)));
    for (int64_t i = 0; length < 0 && i < missing; ++i) result.append(value);
    for (const auto [key, element] : *array) add_renumbered(result, key, element);
    for (int64_t i = 0; length > 0 && i < missing; ++i) result.append(value);
    return result;
}

ArrayRc array_chunk(Array* array, int64_t length, bool preserves_keys) {
    if (length < 1) throw_argument_error(2, "must be greater than 0");
    length = std::min<int64_t>(length, array->size());
    ArrayRc chunks, chunk;
    for (const auto [key, value] : *array) {
        if (chunk->is_empty()) chunk = preserves_keys ? ArrayRc::map(length) : ArrayRc::list(length);
        chunk.set(preserves_keys ? key : Key(chunk->size()), decay(value));
        if (chunk->size() == length) chunks.append(std::exchange(chunk, {}));
    }
    if (!chunk->is_empty()) chunks.append(std::move(chunk));
    return chunks;
}

ArrayRc array_merge(Arguments arrays) {
    size_t total = 0;
    bool are_lists = true;
    for (const Value array : arrays) {
        total += array.as_array()->size();
        are_lists = are_lists && array.as_array()->is_list();
    }
    if (total == 0) return {};
    for (const Value array : arrays) {
        if (array.as_array()->size() == total && is_fresh_form(array.as_array())) return array.as_array();
    }
    if (are_lists) {
        ListWriter list(checked_list_size(total));
        for (const Value array : arrays)
            for_each_element(array.as_array(), [&](Key, Value value) { list.append(decay(value)); });
        return list.finish();
    }
    // Copying the first is cheaper than entering its keys again.
    if (Array* first = arrays[0].as_array(); first->size() > total / 2 && is_fresh_form(first)) {
        ArrayRc result = first;
        for (const Value array : arrays.subspan(1))
            for_each_element(array.as_array(), [&](Key key, Value value) { add_renumbered(result, key, value); });
        return result;
    }
    MapWriter map(total);
    for (const Value array : arrays) {
        for_each_element(array.as_array(), [&](Key key, Value value) __attribute__((always_inline)) {
            key.is_string() ? map.set(key, decay(value)) : map.add(map.next_index(), decay(value));
        });
    }
    return map.finish();
}

/// Guards a descent into an element, which can lead back only if it is a reference.
class Descent {
public:
    explicit Descent(Value element) {
        check_stack();
        if (element.is_reference() && visit_.emplace(element.as_counted()).is_repeated())
            throw_error("Recursion detected");
    }

private:
    std::optional<Visit> visit_;
};

void merge_recursively(ArrayRc& into, const Array* from) {
    for (const auto [key, value] : *from) {
        const Value present = key.is_string() ? into->find(key) : Value::undef();
        if (key.is_int()) {
            if (!into.append(decay(value))) throw_next_index_occupied();
        } else if (present.is_undef()) {
            into.set(key, decay(value));
        } else {
            const Descent descent(present);
            ArrayRc merged = present.deref().is_null() ? to_array_of_one({}) : to_array(present);
            into.set(key, {}); // Leaves `merged` unshared, so that it grows in place.
            if (value.deref().is_array() || value.deref().is_object()) {
                merge_recursively(merged, to_array(value));
            } else if (!merged.append(value.deref())) {
                throw_next_index_occupied();
            }
            into.set(key, std::move(merged));
        }
    }
}

ArrayRc array_merge_recursive(Arguments arrays) {
    ArrayRc result;
    for (const Value array : arrays) merge_recursively(result, array.as_array());
    return result;
}

void replace_elements(ArrayRc& into, const Array* from, bool is_recursive);

/// Layers of settings often repeat each other, and an array to which nothing new comes need not be copied.
/// False if that is not known of this element.
ZOU_INLINE bool replace_if_different(ArrayRc& into, Key key, Value present, Value value) {
    if (present.tag != value.tag || value.is_reference()) return false;
    if (!value.is_array()) return value.is_null() || present.bits == value.bits;
    check_stack();
    ArrayRc inner = present.as_array();
    replace_elements(inner, value.as_array(), true);
    if (inner.get() != present.as_array()) into.set(key, std::move(inner));
    return true;
}

void replace_elements(ArrayRc& into, const Array* from, bool is_recursive) {
    // Records with the same keys, such as defaults and options, need no look-up.
    const bool has_same_keys = from->shape() && from->shape() == into->shape();
    Array::Position next_position = 0;
    for_each_element(from, [&](Key key, Value value) __attribute__((always_inline)) {
        const Array::Position position = next_position++;
        if (is_recursive && into->is_shared() &&
            replace_if_different(into, key, from == into.get() ? value : into->find(key), value))
            return;
        const bool descends = is_recursive && value.deref().is_array();
        if (!descends && !has_same_keys) return into.set(key, decay(value));
        Value& cell = has_same_keys ? into.cell_at(position) : into.cell(key);
        if (!descends || !cell.deref().is_array()) return replace(cell, decay(value));
        const Descent descent(value);
        ArrayRc inner = cell.deref().as_array();
        replace(cell, {}); // Leaves `inner` unshared, if it can be.
        replace_elements(inner, value.deref().as_array(), true);
        replace(cell, std::move(inner));
    });
}

template <bool is_recursive> ArrayRc array_replace(Array* array, Arguments replacements) {
    ArrayRc result = array;
    for (const Value replacement : replacements) replace_elements(result, replacement.as_array(), is_recursive);
    return result;
}

constexpr BuiltinFunction functions[] = {
    function<array_push>("array_push(array &$array, mixed ...$values): int"),
    function<take_end<&ArrayRc::pop>>("array_pop(array &$array): mixed"),
    function<take_end<&ArrayRc::shift>>("array_shift(array &$array): mixed"),
    function<array_unshift>("array_unshift(array &$array, mixed ...$values): int"),
    function<array_splice>(
        "array_splice(array &$array, int $offset, ?int $length = null, mixed $replacement = []): array"),
    function<array_slice>(
        "array_slice(array $array, int $offset, ?int $length = null, bool $preserve_keys = false): array")
        .pure(),
    function<array_reverse>("array_reverse(array $array, bool $preserve_keys = false): array").pure(),
    function<array_pad>("array_pad(array $array, int $length, mixed $value): array").repeatable(),
    function<array_chunk>("array_chunk(array $array, int $length, bool $preserve_keys = false): array").pure(),
    function<array_merge>("array_merge(array ...$arrays): array").pure(),
    function<array_merge_recursive>("array_merge_recursive(array ...$arrays): array").repeatable(),
    function<array_replace<false>>("array_replace(array $array, array ...$replacements): array").pure(),
    function<array_replace<true>>("array_replace_recursive(array $array, array ...$replacements): array").repeatable(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
