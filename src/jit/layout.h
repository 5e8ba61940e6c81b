// Where machine code finds the private fields of strings and arrays.
#pragma once

#include "value/array.h"

namespace zou {

struct Layout {
    static constexpr size_t string_size = offsetof(String, size_);
    static constexpr size_t string_hash = offsetof(String, hash_);
    static constexpr size_t string_bytes = sizeof(String);

    static constexpr int64_t map_flag = Array::map_layout;
    static constexpr size_t array_size = offsetof(Array, size_);
    static constexpr size_t array_capacity = offsetof(Array, capacity_);
    static constexpr size_t list_next_index = offsetof(Array, list_next_index_);
    static constexpr size_t list_elements = sizeof(Array);
    static constexpr size_t map_used = sizeof(Array) + offsetof(Array::MapHeader, used);
    static constexpr size_t map_index_mask = sizeof(Array) + offsetof(Array::MapHeader, index_mask);
    static constexpr size_t map_buckets = sizeof(Array) + sizeof(Array::MapHeader);
    static constexpr size_t bucket_size = sizeof(Array::Bucket);
    static constexpr size_t bucket_key = offsetof(Array::Bucket, index);

    static Value* find_cell(const Array* array, Key key) { return array->find_cell(key); }
};

} // namespace zou
