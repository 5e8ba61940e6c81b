// The keys that records share. A shape is a permanent map, and there is one for each sequence of keys.
#include "base/low_pointer.h"
#include "value/array_storage.h"

#include <vector>

namespace zou {

namespace {

/// Past these, arrays are maps. Records that grow are often dictionaries, so they may not use up the room.
constexpr size_t most_shapes = 1 << 14, most_grown_shapes = 1 << 12;
constexpr uint32_t largest_shape = 64, largest_grown_shape = 16;

/// Open addressed. Only the pages that are touched cost memory, so it starts in a small part of its room.
constinit std::array<uint32_t, 2 * most_shapes> shapes{};
size_t table_size = 1024, shape_count = 0;

struct Transition {
    LowPointer<const Array> from;
    LowPointer<String> key;
    LowPointer<const Array> to;
};
constinit std::array<Transition, 2048> latest_transitions{};

const Array* shape_at(uint32_t entry) { return reinterpret_cast<const Array*>(uintptr_t{entry}); }

/// The entry of the shape with the keys of `array`, or the empty one where it belongs.
uint32_t& entry_for(const Array* array) {
    size_t hash = 0;
    for (auto [key, value] : *array) hash = hash * 31 + key.as_string()->hash();
    for (;; ++hash) {
        uint32_t& entry = shapes[hash & (table_size - 1)];
        if (!entry) return entry;
        const Array* shape = shape_at(entry);
        Array::Position at = 0;
        bool is_same = shape->size() == array->size();
        for (auto [key, value] : *array) is_same = is_same && key == shape->key_at(at++);
        if (is_same) return entry;
    }
}

void grow_table() {
    std::vector<uint32_t> known;
    for (uint32_t& entry : std::span(shapes).first(table_size))
        if (entry) known.push_back(std::exchange(entry, 0));
    table_size *= 2;
    for (const uint32_t entry : known) entry_for(shape_at(entry)) = entry;
}

const Array* find_or_make_shape(const Array* array, size_t limit) {
    if (const uint32_t known = entry_for(array)) return shape_at(known);
    if (shape_count >= limit) return nullptr;
    if (2 * ++shape_count > table_size) grow_table();
    ArrayRc keys = ArrayRc::map(array->size());
    for (auto [key, value] : *array) keys.add(Key::verbatim(interned(key.as_string())));
    const Array* shape = ArrayStorage::copy_to_permanent(keys);
    entry_for(array) = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(shape));
    return shape;
}

} // namespace

const Array* Array::shape_like(const Array* array) {
    if (array->is_empty() || array->size() > largest_shape) return nullptr;
    for (auto [key, value] : *array)
        if (key.is_int()) return nullptr;
    return find_or_make_shape(array, most_shapes);
}

const Array* ArrayStorage::extended_shape(const Array* shape, String* key) {
    // A key that the program has computed is likely to be one of many.
    if (!key->has_flag(String::interned) || shape->size() >= largest_grown_shape) return nullptr;
    Transition& latest =
        latest_transitions[(reinterpret_cast<uintptr_t>(shape) / 8 + key->hash()) % latest_transitions.size()];
    if (latest.from != shape || latest.key != key) {
        ArrayRc keys = const_cast<Array*>(shape);
        keys.add(Key::verbatim(key));
        latest = {shape, key, find_or_make_shape(keys, most_grown_shapes)};
    }
    return latest.to;
}

} // namespace zou
