// The set of the texts of some values, for `array_unique`, `array_diff` and their kin.
#pragma once

#include "runtime/conversions.h"
#include "value/hashing.h"
#include "value/short_text.h"

#include <vector>

namespace zou {

/// Unlike an array, it keeps no order and takes no counts. An int stands for its text, as it does as a key.
class TextSet {
public:
    explicit TextSet(size_t capacity) : mask_(std::bit_ceil((capacity < 65536 ? 4 : 2) * capacity | least_size) - 1) {
        const size_t size = mask_ + 1;
        members_ = static_cast<uint64_t*>(heap::allocate(bytes()));
        hashes_ = reinterpret_cast<uint32_t*>(members_ + size);
        std::memset(hashes_, 0, size * sizeof *hashes_);
    }
    TextSet(const TextSet&) = delete;
    TextSet& operator=(const TextSet&) = delete;
    ~TextSet() { heap::free(members_, bytes()); }

    /// Whether it was new. `element` is that of an array which outlives the set.
    ZOU_INLINE bool add(Value element) {
        const Key key = element.is_string() ? Key(element.as_string())
                        : element.is_int()  ? Key(element.as_int())
                                            : Key(made_.emplace_back(to_string(element)));
        const size_t place = place_of(key);
        if (hashes_[place]) return false;
        hashes_[place] = hash_of(key);
        members_[place] = key.to_value().bits;
        return true;
    }

    ZOU_INLINE bool has(Value element) const {
        if (element.is_string()) return hashes_[place_of(element.as_string())];
        return element.is_int() ? hashes_[place_of(element.as_int())] : has(to_string(element));
    }

private:
    static constexpr size_t least_size = 16;

    size_t bytes() const { return (mask_ + 1) * (sizeof *members_ + sizeof *hashes_); }
    [[gnu::noinline]] bool has(const Rc<String>& text) const { return hashes_[place_of(text)]; }

    /// Never zero. Only that of a string has the top bit.
    ZOU_INLINE static uint32_t hash_of(Key key) {
        if (key.is_string()) return key.as_string()->hash();
        return hash_int(key.as_int()) | 1u << 30;
    }

    /// Where it is, or else the free place where it belongs.
    ZOU_INLINE size_t place_of(Key key) const {
        const uint32_t hash = hash_of(key);
        size_t place = hash & mask_;
        for (; hashes_[place]; place = (place + 1) & mask_) {
            if (hashes_[place] != hash) continue;
            if (key.is_int() ? members_[place] == key.to_value().bits
                             : have_same_text(reinterpret_cast<const String*>(members_[place]), key.as_string()))
                break;
        }
        return place;
    }

    size_t mask_;
    uint64_t* members_;
    uint32_t* hashes_;
    std::vector<Rc<String>> made_; ///< The texts of elements that are not strings themselves.
};

} // namespace zou
