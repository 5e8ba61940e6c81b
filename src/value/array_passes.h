// Reading or filling a whole array in one pass, which looks at its layout only once.
#pragma once

#include "value/array_storage.h"

namespace zou {

/// Calls `visit(key, element)` in order. The caller holds a count of the array, so it cannot change meanwhile.
template <class Visit> ZOU_INLINE void for_each_element(const Array* array, Visit visit) {
    if (!array->has_list_layout() && !array->is_map()) {
        for (Array::Position at = 0; at < array->size(); ++at) visit(array->key_at(at), array->value_at(at));
        return;
    }
    int64_t index = 0;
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
