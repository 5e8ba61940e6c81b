// Where machine code finds the private fields of strings and arrays.
#pragma once

#include "value/array.h"

namespace zou {

struct Layout {
    static constexpr size_t string_size = offsetof(String, size_);
    static constexpr size_t string_hash = offsetof(String, hash_);
    static constexpr size_t string_bytes = sizeof(String);

    /// The byte that is one of the next three, or the tag of the elements of a packed list.
    static constexpr size_t array_layout = offsetof(Counted, flags);
    static constexpr uint8_t list = Array::list_layout, record = Array::record_layout, map = Array::map_layout;
    static constexpr size_t array_size = offsetof(Array, size_);
    static constexpr size_t array_capacity = offsetof(Array, capacity_);
    static constexpr size_t array_detail = offsetof(Array, detail_);
    static constexpr size_t internal_pointer = offsetof(Array, internal_pointer_);
    static constexpr size_t list_elements = sizeof(Array);
    static constexpr size_t map_used = sizeof(Array) + offsetof(Array::MapHeader, used);
    static constexpr size_t map_index_mask = sizeof(Array) + offsetof(Array::MapHeader, index_mask);
    static constexpr size_t map_buckets = sizeof(Array) + sizeof(Array::MapHeader);
    static constexpr size_t bucket_size = sizeof(Array::Bucket);
    static constexpr size_t bucket_key = offsetof(Array::Bucket, index);

    static Value* find_cell(const Array* array, Key key) { return array->find_cell(key); }
    /// Where a record with this shape has the key, or -1.
    static int64_t position_in(const Array* shape, const String* name) {
        const auto* bucket = reinterpret_cast<const Array::Bucket*>(shape->find_name(name));
        return bucket ? bucket - shape->buckets() : -1;
    }
};

} // namespace zou
