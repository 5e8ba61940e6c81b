#include "value/array_storage.h"

#include <algorithm>

namespace zou {

namespace {

/// A larger map has a sparser index: it is more likely to be searched for keys that it lacks.
size_t index_size_for(size_t capacity) {
    return std::bit_ceil((capacity < 32 ? 2 : 4) * std::max<size_t>(capacity, 1));
}

/// The copy of an element of `source`. A reference to the array itself stays one, or the copy would be endless.
ZOU_INLINE void retain_element(Value& cell, const Array* source) {
    if (!cell.is_counted()) return;
    if (cell.is_reference()) [[unlikely]] {
        const Value inner = decay(cell);
        if (!inner.is_array() || inner.as_array() != source) cell = inner;
        return retain(cell);
    }
    retain(cell.as_counted());
}

} // namespace

size_t ArrayStorage::map_bytes(size_t capacity) {
    return sizeof(Array) + sizeof(Array::MapHeader) + capacity * sizeof(Bucket) +
           index_size_for(capacity) * sizeof(uint32_t);
}

size_t ArrayStorage::bytes_of(const Array* array) {
    return array->is_map() ? map_bytes(array->capacity_) : list_bytes(array->capacity_);
}

ZOU_INLINE Array* ArrayStorage::allocate(size_t bytes, size_t capacity) {
    const heap::SizeClass size_class = heap::size_class_for(bytes);
    auto* array = static_cast<Array*>(heap::allocate(size_class, bytes));
    array->start_life(Tag::Array, size_class);
    array->size_ = 0;
    array->capacity_ = static_cast<uint32_t>(capacity);
    array->internal_pointer_ = 0;
    array->list_next_index_ = 0;
    return array;
}

Array* ArrayStorage::make_list(size_t capacity) { return allocate(list_bytes(capacity), capacity); }

Array* ArrayStorage::make_map(size_t capacity) {
    Array* map = allocate(map_bytes(capacity), capacity);
    map->flags = Array::map_layout;
    const size_t index_size = index_size_for(capacity);
    map->map() = {0, static_cast<uint32_t>(index_size - 1), no_index_yet};
    // A fixed size makes no call.
    capacity == smallest_grown_map ? std::memset(index_of(map), 0, 2 * smallest_grown_map * sizeof(uint32_t))
                                   : std::memset(index_of(map), 0, index_size * sizeof(uint32_t));
    return map;
}

Array* ArrayStorage::copy(Array* array) {
    Array* copy = nullptr;
    if (array->is_map()) {
        const size_t bytes = bytes_of(array);
        copy = allocate(bytes, array->capacity_);
        copy->flags = Array::map_layout;
        std::memcpy(&copy->map(), &array->map(), bytes - sizeof(Array));
        for (Bucket& bucket : std::span(copy->buckets(), copy->map().used)) {
            if (bucket.has_string_key()) retain(bucket.string);
            retain_element(bucket.value, array);
        }
    } else {
        copy = make_list(std::max<size_t>(array->size_ + 1, smallest_grown_list));
        for (uint32_t i = 0; i < array->size_; ++i) retain_element(copy->elements()[i] = array->elements()[i], array);
    }
    copy->size_ = array->size_;
    copy->internal_pointer_ = array->internal_pointer_;
    copy->list_next_index_ = array->list_next_index_;
    if (array->has_flag(Array::has_cursors)) [[unlikely]]
        note_copy_for_cursors(array, copy);
    return copy;
}

void ArrayStorage::destroy(Array* array) {
    if (array->has_flag(Array::has_cursors)) [[unlikely]]
        move_cursors(array, nullptr);
    if (array->is_map()) {
        for (Bucket& bucket : std::span(array->buckets(), array->map().used)) {
            release(bucket.value);
            if (bucket.has_string_key()) release(bucket.string);
        }
    } else {
        for (Value& element : std::span(array->elements(), array->size_)) release(element);
    }
    heap::free_in_class(array, array->size_class);
}

/// Frees the memory of `old`, whose elements have moved to `successor`.
Array* ArrayStorage::replace(Array* old, Array* successor) {
    successor->size_ = old->size_;
    successor->internal_pointer_ = old->internal_pointer_;
    if (old->has_flag(Array::has_cursors)) [[unlikely]]
        move_cursors(old, successor);
    heap::free_in_class(old, old->size_class);
    return successor;
}

Array* ArrayStorage::grow_list(Array* list) {
    const size_t capacity = std::max<size_t>(2 * size_t{list->capacity_}, smallest_grown_list);
    if (list->size_class == heap::large_class && !list->has_flag(Array::has_cursors)) {
        list = static_cast<Array*>(heap::resize_large(list, list_bytes(capacity)));
        list->capacity_ = static_cast<uint32_t>(capacity);
        return list;
    }
    Array* grown = make_list(capacity);
    std::memcpy(static_cast<void*>(grown->elements()), list->elements(), list->size_ * sizeof(Value));
    grown->list_next_index_ = list->list_next_index_;
    return replace(list, grown);
}

Array* ArrayStorage::list_to_map(Array* list) {
    Array* map =
        make_map(std::max({std::bit_ceil(size_t{list->size_} + 1), size_t{list->capacity_}, smallest_grown_map}));
    for (uint32_t i = 0; i < list->size_; ++i) add_to_map(map, i, hash_of(int64_t{i})) = list->elements()[i];
    if (list->list_next_index_ > list->size_) map->map().next_index = list->list_next_index_;
    return replace(list, map);
}

Array* ArrayStorage::grow_map(Array* map) {
    const uint32_t used = map->map().used;
    const bool has_holes = used != map->size_;
    Array* grown = make_map(std::max(std::bit_ceil(size_t{map->size_} + map->size_ / 4 + 1), smallest_grown_map));
    Bucket* end = grown->buckets();
    for (const Bucket& bucket : std::span(map->buckets(), used))
        if (!bucket.value.is_undef()) std::memcpy(static_cast<void*>(end++), &bucket, sizeof(Bucket));
    grown->map().used = map->size_;
    grown->map().next_index = map->map().next_index;
    rebuild_index(grown);

    if (has_holes) {
        const auto without_holes = [map, used](Array::Position position) {
            return static_cast<Array::Position>(
                std::count_if(map->buckets(), map->buckets() + std::min(position, used),
                              [](const Bucket& bucket) { return !bucket.value.is_undef(); }));
        };
        map->internal_pointer_ = without_holes(map->internal_pointer_);
        ArrayCursor::transfer(map, map, without_holes);
    }
    return replace(map, grown);
}

void ArrayStorage::rebuild_index(Array* map) {
    uint32_t* index = index_of(map);
    const uint32_t mask = map->map().index_mask;
    for (uint32_t number = 0; number < map->map().used; ++number) {
        uint32_t probe = map->buckets()[number].value.spare & mask;
        while (index[probe] != no_bucket) probe = (probe + 1) & mask;
        index[probe] = number + 1;
    }
}

Value& ArrayStorage::add_to_map(Array* map, Key key, uint32_t hash) {
    Array::MapHeader& header = map->map();
    uint32_t* index = index_of(map);
    uint32_t probe = hash & header.index_mask;
    // Taking over the entry of a removed bucket keeps probes short when one key comes and goes.
    const bool has_holes = header.used != map->size_;
    while (index[probe] != no_bucket && !(has_holes && map->buckets()[index[probe] - 1].value.is_undef()))
        probe = (probe + 1) & header.index_mask;
    return add_bucket(map, index[probe], key, hash);
}

Value& ArrayStorage::add_slowly(ArrayRc& handle, Key key) {
    const auto move_to = [&](Array* moved) {
        static_cast<void>(handle.leak());
        handle = Rc<Array>::adopt(moved);
    };
    if (!handle->is_map() && key.is_int() && key.as_int() == handle->size_) {
        handle.separate();
        if (handle->size_ == handle->capacity_) move_to(grow_list(handle));
        return handle->elements()[handle->size_++] = Value::null();
    }
    if (handle.get() == Array::empty()) handle = ArrayRc::map(smallest_grown_map);
    handle.separate();
    if (!handle->is_map()) move_to(list_to_map(handle));
    if (handle->map().used == handle->capacity_) move_to(grow_map(handle));
    return add_to_map(handle, key, hash_of(key));
}

} // namespace zou
