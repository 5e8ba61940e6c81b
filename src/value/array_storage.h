// The memory behind arrays: allocating, growing, indexing and freeing each layout. Private to this folder.
#pragma once

#include "value/array.h"
#include "value/hashing.h"

namespace zou {

struct ArrayStorage {
    using Bucket = Array::Bucket;

    /// Index entries are a bucket's number plus one.
    static constexpr uint32_t no_bucket = 0;
    /// `next_index` of a map that never had an int key.
    static constexpr int64_t no_index_yet = INT64_MIN;

    static constexpr size_t smallest_grown_list = 4, smallest_grown_map = 8, smallest_packed_list = 128;

    static uint32_t hash_of(Key key) { return key.is_int() ? hash_int(key.as_int()) : key.as_string()->hash(); }
    static uint32_t* index_of(const Array* map) { return reinterpret_cast<uint32_t*>(map->buckets() + map->capacity_); }

    static uint32_t& index_entry(const Array* map, uint32_t probe) {
        return index_of(map)[probe & map->map().index_mask];
    }
    /// Whether the map is not full, and has no removed buckets.
    static bool has_room(const Array* map) { return map->map().used == map->size_ && map->size_ < map->capacity_; }
    static bool is_full_map(const Array* array) { return array->is_map() && array->size_ == array->capacity_; }
    /// Whether it is a map that can take a key as it is.
    static bool is_open_map(const Array* array) { return array->is_map() && !array->is_shared() && has_room(array); }
    /// Of any layout but a packed list.
    static Value& cell_at(const Array* array, Array::Position position) {
        return array->is_map() ? array->buckets()[position].value : array->elements()[position];
    }

    // Each is empty for the other layouts.
    static std::span<Value> list_elements(const Array* array) {
        return {array->elements(), array->has_list_layout() ? array->size_ : 0};
    }
    static std::span<Bucket> map_buckets(const Array* array) {
        return {array->buckets(), array->is_map() ? array->map().used : 0};
    }
    static Tag packed_tag_of(const Array* packed) { return packed->packed_tag(); }
    static std::span<uint64_t> packed_payloads(const Array* packed) { return {packed->payloads(), packed->size_}; }
    /// Gives a new packed list its size, and returns the payloads to fill in.
    static std::span<uint64_t> fill_packed(Array* packed) {
        return {packed->payloads(), packed->size_ = packed->capacity_};
    }
    static void end_list_at(Array* list, const Value* end) {
        list->size_ = static_cast<uint32_t>(end - list->elements());
    }
    static uint32_t index_mask_of(const Array* map) { return map->map().index_mask; }
    static void end_map_at(Array* map, uint32_t size, int64_t next_index) {
        map->size_ = map->map().used = size;
        map->map().next_index = next_index;
    }

    static size_t list_bytes(size_t capacity) { return sizeof(Array) + capacity * sizeof(Value); }
    /// Machine code may read a whole `Value` at the last payload.
    static size_t packed_bytes(size_t capacity) { return sizeof(Array) + (capacity + 1) * sizeof(uint64_t); }
    static size_t map_bytes(size_t capacity);
    static size_t bytes_of(const Array* array);

    static Array* make_list(size_t capacity);
    static Array* make_packed(Tag tag, size_t capacity);
    static Array* make_record(const Array* shape, size_t capacity);
    static Array* make_map(size_t capacity);
    /// A copy with the same positions. If it `needs_room` for another key, that of a full array is larger.
    static Array* copy(Array* array, bool needs_room = false);
    static void destroy(Array* array);

    // These take an array that is not shared, and return it at its new address.
    /// Doubles a list or a packed list. If `next` and all the elements have one tag, a large list becomes packed.
    static Array* grow_list(Array* list, Tag next);
    static Array* unpack(Array* packed);
    static Array* grow_record(Array* record);
    static Array* to_map(Array* array);
    /// Makes room for another bucket, dropping the removed ones.
    static Array* grow_map(Array* map);

    /// Adds a null element with a key that the map lacks. There must be room.
    static Value& add_to_map(Array* map, Key key, uint32_t hash);
    /// The same, given the entry of the index that is to name the bucket.
    ZOU_INLINE static Value& add_bucket(Array* map, uint32_t& entry, Key key, uint32_t hash) {
        Array::MapHeader& header = map->map();
        Bucket& bucket = map->buckets()[header.used++];
        entry = header.used;
        ++map->size_;

        if (key.is_string()) {
            retain(bucket.string = key.as_string());
        } else {
            bucket.index = key.as_int();
            if (bucket.index >= header.next_index) header.next_index = bucket.index + (bucket.index != INT64_MAX);
        }
        bucket.value.spare = hash;
        return bucket.value = Value::null();
    }
    /// `ArrayRc::add` for any array.
    static Value& add_slowly(ArrayRc& handle, Key key);
    /// Adds to a list or a packed list that is not shared, with the key of its size.
    static void push(ArrayRc& handle, Value owned);
    /// Whether so many values with this tag are worth packing.
    static bool is_worth_packing(Tag tag, size_t count);
    /// The shape with one more key, or null if the record should become a map.
    static const Array* extended_shape(const Array* shape, String* key);
    /// A copy in permanent memory, which takes no counts.
    static Array* copy_to_permanent(const Array* array);
    static void rebuild_index(Array* map);

    /// Tells the cursors of `from` that it has moved to `to`, or is gone if that is null.
    static void move_cursors(Array* from, Array* to);
    static void note_copy_for_cursors(Array* original, Array* copy);

private:
    static Array* allocate(size_t bytes, size_t capacity);
    static Array* copy_of_map(const Array* map, bool grows);
    static Array* replace(Array* old, Array* successor);
};

} // namespace zou
