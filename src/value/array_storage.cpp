#include "value/array_storage.h"

#include "base/permanent.h"

#include <algorithm>

namespace zou {

namespace {

/// A larger map has a sparser index: it is more likely to be searched for keys that it lacks.
size_t index_size_for(size_t capacity) { return std::bit_ceil((capacity < 32 ? 2 : 4) * capacity); }

/// Counts for the elements that have no count. Those of one array are a mix that no branch would foresee.
class StandIn {
public:
    ZOU_INLINE Counted* or_counted(Value value) {
        return __builtin_unpredictable(value.is_counted()) ? value.as_counted() : &counted_;
    }

private:
    Counted counted_{UINT32_MAX};
};

/// The copy of an element of `source`. A reference to the array itself stays one, or the copy would be endless.
ZOU_INLINE void retain_element(Value& cell, const Array* source, StandIn& stand_in) {
    if (cell.is_reference()) [[unlikely]] {
        const Value inner = decay(cell);
        if (!inner.is_array() || inner.as_array() != source) cell = inner;
    }
    retain(stand_in.or_counted(cell));
}

size_t grown_record_capacity(size_t capacity) { return capacity + 2 + capacity / 4; }
size_t grown_map_capacity(size_t size) {
    return std::max(std::bit_ceil(size + size / 4 + 1), ArrayStorage::smallest_grown_map);
}

} // namespace

size_t ArrayStorage::map_bytes(size_t capacity) {
    return sizeof(Array) + sizeof(Array::MapHeader) + capacity * sizeof(Bucket) +
           index_size_for(capacity) * sizeof(uint32_t);
}

size_t ArrayStorage::bytes_of(const Array* array) {
    return (array->is_map() ? map_bytes : array->is_packed() ? packed_bytes : list_bytes)(array->capacity_);
}

/// Small lists gain little, and code that meets only one layout is quicker. That holds longer for counted values,
/// which are often written through their cells.
bool ArrayStorage::is_worth_packing(Tag tag, size_t count) {
    if (tag >= Tag::Bool && tag <= Tag::Float) return count >= smallest_packed_list;
    return tag >= Tag::String && tag <= Tag::Object && count >= 32'768;
}

ZOU_INLINE Array* ArrayStorage::allocate(size_t bytes, size_t capacity) {
    const heap::SizeClass size_class = heap::size_class_for(bytes);
    auto* array = static_cast<Array*>(heap::allocate(size_class, bytes));
    array->start_life(Tag::Array, size_class);
    array->size_ = 0;
    array->capacity_ = static_cast<uint32_t>(capacity);
    array->internal_pointer_ = 0;
    array->detail_ = 0;
    return array;
}

Array* ArrayStorage::make_list(size_t capacity) { return allocate(list_bytes(capacity), capacity); }

Array* ArrayStorage::make_packed(Tag tag, size_t capacity) {
    Array* packed = allocate(packed_bytes(capacity), capacity);
    packed->flags = static_cast<uint8_t>(tag);
    return packed;
}

Array* ArrayStorage::make_record(const Array* shape, size_t capacity) {
    Array* record = make_list(capacity);
    record->flags = Array::record_layout;
    record->detail_ = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(shape));
    return record;
}

Array* ArrayStorage::make_map(size_t capacity) {
    capacity = std::max<size_t>(capacity, 1);
    Array* map = allocate(map_bytes(capacity), capacity);
    map->flags = Array::map_layout;
    map->buckets()->index = 0; // Look-ups read it even while there is no bucket.
    const size_t index_size = index_size_for(capacity);
    map->map() = {0, static_cast<uint32_t>(index_size - 1), no_index_yet};
    // A fixed size makes no call.
    capacity == smallest_grown_map ? std::memset(index_of(map), 0, 2 * smallest_grown_map * sizeof(uint32_t))
                                   : std::memset(index_of(map), 0, index_size * sizeof(uint32_t));
    return map;
}

ZOU_INLINE Array* ArrayStorage::copy_of_map(const Array* map, bool grows) {
    if (!grows) {
        const size_t bytes = bytes_of(map);
        Array* copy = allocate(bytes, map->capacity_);
        copy->flags = Array::map_layout;
        std::memcpy(&copy->map(), &map->map(), bytes - sizeof(Array));
        return copy;
    }
    Array* copy = make_map(grown_map_capacity(map->size_));
    std::memcpy(static_cast<void*>(copy->buckets()), map->buckets(), map->size_ * sizeof(Bucket));
    end_map_at(copy, map->size_, map->map().next_index);
    rebuild_index(copy);
    return copy;
}

Array* ArrayStorage::copy(Array* array, bool needs_room) {
    const bool grows = needs_room && array->size_ == array->capacity_;
    StandIn stand_in;
    Array* copy = nullptr;
    if (array->is_map()) {
        copy = copy_of_map(array, grows);
        for (Bucket& bucket : std::span(copy->buckets(), copy->map().used)) {
            if (bucket.has_string_key()) retain(bucket.string);
            retain_element(bucket.value, array, stand_in);
        }
    } else if (array->is_packed()) {
        copy = make_packed(array->packed_tag(), array->size_ + 1);
        std::memcpy(copy->payloads(), array->payloads(), array->size_ * sizeof(uint64_t));
        if (array->packed_tag() >= Tag::String)
            for (const uint64_t payload : std::span(array->payloads(), array->size_))
                retain(reinterpret_cast<Counted*>(payload));
    } else {
        copy = make_list(!array->is_record() ? std::max<size_t>(array->size_ + 1, smallest_grown_list)
                         : grows             ? grown_record_capacity(array->capacity_)
                                             : array->capacity_);
        copy->flags = array->layout();
        for (uint32_t i = 0, size = array->size_; i < size; ++i)
            retain_element(copy->elements()[i] = array->elements()[i], array, stand_in);
    }
    copy->size_ = array->size_;
    copy->internal_pointer_ = array->internal_pointer_;
    copy->detail_ = array->detail_;
    if (array->has_flag(Array::has_cursors)) [[unlikely]]
        note_copy_for_cursors(array, copy);
    return copy;
}

Array* ArrayStorage::copy_to_permanent(const Array* array) {
    const size_t bytes = bytes_of(array);
    auto* permanent = static_cast<Array*>(std::memcpy(allocate_permanent(bytes), array, bytes));
    permanent->refcount = Counted::permanent_count;
    permanent->size_class = heap::permanent_class;
    return permanent;
}

void ArrayStorage::destroy(Array* array) {
    if (array->has_flag(Array::has_cursors)) [[unlikely]]
        move_cursors(array, nullptr);
    StandIn stand_in;
    if (array->is_map()) {
        for (Bucket& bucket : std::span(array->buckets(), array->map().used)) {
            release(stand_in.or_counted(bucket.value));
            if (bucket.has_string_key()) release(bucket.string);
        }
    } else if (array->is_record()) {
        for (Value& element : std::span(array->elements(), array->size_)) release(stand_in.or_counted(element));
    } else if (!array->is_packed()) [[likely]] {
        // A list has runs of one type, in which each change to the stand-in would wait for the last.
        for (Value& element : std::span(array->elements(), array->size_)) release(element);
    } else if (array->packed_tag() >= Tag::String) {
        for (const uint64_t payload : std::span(array->payloads(), array->size_))
            release(reinterpret_cast<Counted*>(payload));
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

Array* ArrayStorage::grow_list(Array* list, Tag next) {
    const size_t capacity = std::max<size_t>(2 * size_t{list->capacity_}, smallest_grown_list);
    const std::span<Value> elements = list_elements(list);
    if (is_worth_packing(next, elements.size()) &&
        std::ranges::all_of(elements, [next](const Value& element) { return element.tag == next; })) {
        // The payloads of twice as many elements fit where the values were.
        for (size_t i = 0; i < elements.size(); ++i) list->payloads()[i] = elements[i].bits;
        list->flags |= static_cast<uint8_t>(next);
        list->capacity_ = static_cast<uint32_t>(capacity - 1);
        return list;
    }
    const size_t bytes = (list->is_packed() ? packed_bytes : list_bytes)(capacity);
    if (list->size_class == heap::large_class && !list->has_flag(Array::has_cursors)) {
        list = static_cast<Array*>(heap::resize_large(list, bytes));
        list->capacity_ = static_cast<uint32_t>(capacity);
        return list;
    }
    Array* grown = allocate(bytes, capacity);
    grown->flags = list->layout();
    grown->detail_ = list->detail_;
    std::memcpy(grown->payloads(), list->payloads(),
                list->size_ * (list->is_packed() ? sizeof(uint64_t) : sizeof(Value)));
    return replace(list, grown);
}

Array* ArrayStorage::unpack(Array* packed) {
    Array* list = make_list(packed->capacity_);
    const Tag tag = packed->packed_tag();
    for (uint32_t i = 0, size = packed->size_; i < size; ++i) list->elements()[i] = Value(tag, packed->payloads()[i]);
    list->detail_ = packed->detail_;
    return replace(packed, list);
}

Array* ArrayStorage::grow_record(Array* record) {
    Array* grown = make_record(record->shape(), grown_record_capacity(record->capacity_));
    std::memcpy(static_cast<void*>(grown->elements()), record->elements(), record->size_ * sizeof(Value));
    return replace(record, grown);
}

Array* ArrayStorage::to_map(Array* array) {
    Array* map =
        make_map(std::max({std::bit_ceil(size_t{array->size_} + 1), size_t{array->capacity_}, smallest_grown_map}));
    for (uint32_t i = 0; i < array->size_; ++i) {
        const Key key = array->key_at(i);
        add_to_map(map, key, hash_of(key)) = array->value_at(i);
    }
    if (const int64_t next = array->next_index(); next > array->size_) map->map().next_index = next;
    return replace(array, map);
}

Array* ArrayStorage::grow_map(Array* map) {
    const uint32_t used = map->map().used;
    const bool has_holes = used != map->size_;
    Array* grown = make_map(grown_map_capacity(map->size_));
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

void ArrayStorage::push(ArrayRc& handle, Value owned) {
    Array*& list = handle.pointer_;
    if (list->is_packed() && list->packed_tag() != owned.tag) list = unpack(list);
    if (list->size_ == list->capacity_) list = grow_list(list, owned.tag);
    if (list->is_packed()) {
        list->payloads()[list->size_] = owned.bits;
    } else {
        list->elements()[list->size_] = owned;
    }
    if (++list->size_ >= list->detail_ / 2) list->detail_ = 0;
}

Value& ArrayStorage::add_slowly(ArrayRc& handle, Key key) {
    Array*& array = handle.pointer_;
    if (!array->has_keys() && key.is_int() && key.as_int() == array->size_) {
        handle.separate();
        push(handle, Value::null());
        return array->elements()[array->size_ - 1];
    }
    if (array == Array::empty()) handle = ArrayRc::map(smallest_grown_map);
    if (array->is_shared()) --std::exchange(array, copy(array, true))->refcount;
    if (array->is_record() && key.is_string()) {
        if (const Array* extended = extended_shape(array->shape(), key.as_string())) {
            if (array->size_ == array->capacity_) array = grow_record(array);
            array->detail_ = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(extended));
            return array->elements()[array->size_++] = Value::null();
        }
    }
    if (!array->is_map()) array = to_map(array);
    if (array->map().used == array->capacity_) array = grow_map(array);
    return add_to_map(array, key, hash_of(key));
}

} // namespace zou
