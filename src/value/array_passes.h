// Reading or filling a whole array in one pass, which looks at its layout only once.
#pragma once

#include "value/array_storage.h"
#include "value/short_text.h"

namespace zou {

/// Calls `visit(key, element)` in order. The caller holds a count of the array, so it cannot change meanwhile.
template <class Visit> ZOU_INLINE void for_each_element(const Array* array, Visit visit) {
    if (const Array* shape = array->shape()) {
        const Value* cell = &ArrayStorage::cell_at(array, 0);
        for (const ArrayStorage::Bucket& bucket : ArrayStorage::map_buckets(shape).first(array->size()))
            visit(Key::verbatim(bucket.string), Value(cell->tag, cell->bits)), ++cell;
        return;
    }
    int64_t index = 0;
    if (array->is_packed()) {
        const Tag tag = ArrayStorage::packed_tag_of(array);
        for (const uint64_t payload : ArrayStorage::packed_payloads(array)) visit(Key(index++), Value(tag, payload));
        return;
    }
    for (const Value& element : ArrayStorage::list_elements(array))
        visit(Key(index++), Value(element.tag, element.bits));
    for (const ArrayStorage::Bucket& bucket : ArrayStorage::map_buckets(array)) {
        if (!bucket.value.is_undef()) visit(bucket.key(), Value(bucket.value.tag, bucket.value.bits));
    }
}

/// Fills a new list that gets at most `capacity` elements.
class ListWriter {
public:
    explicit ListWriter(size_t capacity)
        : list_(ArrayStorage::make_list(capacity)), end_(ArrayStorage::list_elements(list_).data()) {}
    ListWriter(const ListWriter&) = delete;
    ListWriter& operator=(const ListWriter&) = delete;
    ZOU_INLINE ~ListWriter() {
        if (list_) finish();
    }

    ZOU_INLINE void append(Owned value) { *end_++ = value.leak(); }
    ZOU_INLINE ArrayRc finish() {
        ArrayStorage::end_list_at(list_, end_);
        return Rc<Array>::adopt(std::exchange(list_, nullptr));
    }

private:
    Array* list_;
    Value* end_;
};

/// Fills a new map that gets at most `capacity` keys. Its counts stay in registers until it is finished.
class MapWriter {
public:
    explicit MapWriter(size_t capacity)
        : map_(ArrayStorage::make_map(capacity)), buckets_(ArrayStorage::map_buckets(map_).data()),
          index_(ArrayStorage::index_of(map_)), mask_(ArrayStorage::index_mask_of(map_)) {}
    MapWriter(const MapWriter&) = delete;
    MapWriter& operator=(const MapWriter&) = delete;
    ZOU_INLINE ~MapWriter() {
        if (map_) finish();
    }

    /// For a key that it lacks.
    ZOU_INLINE void add(Key key, Owned value) {
        const uint32_t hash = ArrayStorage::hash_of(key);
        uint32_t probe = hash;
        while (index_[probe & mask_]) ++probe;
        fill(probe, key, hash, value.leak());
    }
    ZOU_INLINE void set(Key key, Owned value) {
        const uint32_t hash = ArrayStorage::hash_of(key);
        uint32_t probe = hash;
        for (; index_[probe & mask_]; ++probe) {
            ArrayStorage::Bucket& bucket = buckets_[index_[probe & mask_] - 1];
            if (bucket.value.spare != hash) continue;
            if (key.is_int() ? bucket.index == key.as_int() : have_same_text(key.as_string(), bucket.string))
                return replace(bucket.value, std::move(value));
        }
        fill(probe, key, hash, value.leak());
    }
    /// The key that appending would use, while no key is negative or the largest int.
    int64_t next_index() const { return std::max<int64_t>(next_index_, 0); }

    ZOU_INLINE ArrayRc finish() {
        ArrayStorage::end_map_at(map_, size_, next_index_);
        return Rc<Array>::adopt(std::exchange(map_, nullptr));
    }

private:
    ZOU_INLINE void fill(uint32_t probe, Key key, uint32_t hash, Value owned) {
        ArrayStorage::Bucket& bucket = buckets_[size_++];
        index_[probe & mask_] = size_;
        if (key.is_string()) {
            retain(bucket.string = key.as_string());
        } else {
            bucket.index = key.as_int();
            next_index_ = std::max(next_index_, key.as_int() + (key.as_int() != INT64_MAX));
        }
        bucket.value = owned;
        bucket.value.spare = hash;
    }

    Array* map_;
    ArrayStorage::Bucket* buckets_;
    uint32_t* index_;
    uint32_t mask_, size_ = 0;
    int64_t next_index_ = ArrayStorage::no_index_yet;
};

/// The list of `make(0)` to `make(count - 1)`, which all have this tag.
template <class Make> ZOU_INLINE ArrayRc make_uniform_list(Tag tag, size_t count, Make make) {
    size_t index = 0;
    if (ArrayStorage::is_worth_packing(tag, count)) {
        Array* packed = ArrayStorage::make_packed(tag, count);
        for (uint64_t& payload : ArrayStorage::fill_packed(packed)) payload = Owned(make(index++)).leak().bits;
        return Rc<Array>::adopt(packed);
    }
    ListWriter list(count);
    while (index < count) list.append(make(index++));
    return list.finish();
}

} // namespace zou
