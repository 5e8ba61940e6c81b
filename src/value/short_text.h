// Short strings as two words. Names and keys vary in length, and code that branches on it is mostly mispredicted.
#pragma once

#include "value/string.h"

namespace zou {

/// The bytes, padded with zeros.
struct ShortText {
    static constexpr size_t longest = 15;

    uint64_t words[2];

    /// It relies on a string's memory being whole words.
    ZOU_INLINE static ShortText of(const String* string) {
        const size_t size = string->size();
        const uint64_t is_long = -uint64_t{size >= 8}, partial = (uint64_t{1} << size % 8 * 8) - 1;
        ShortText text;
        std::memcpy(&text.words[0], string->data(), 8);
        std::memcpy(&text.words[1], string->data() + (size & 8), 8);
        text.words[0] &= partial | is_long;
        text.words[1] &= partial & is_long;
        return text;
    }
    /// Reads nothing past the end. Copying the bytes to memory would stall the loads that follow.
    ZOU_INLINE static ShortText of(std::string_view text) {
        const size_t size = text.size();
        const auto load = [&](size_t at, size_t count) {
            uint64_t bits = 0;
            std::memcpy(&bits, text.data() + at, count);
            return bits;
        };
        if (size >= 8) return {{load(0, 8), load(size - 8, 8) >> 8 >> 8 * (longest - size)}};
        if (size >= 4) return {{load(0, 4) | load(size - 4, 4) << 8 * (size - 4), 0}};
        if (size == 0) return {};
        return {{load(0, 1) | load(size / 2, 1) << 8 * (size / 2) | load(size - 1, 1) << 8 * (size - 1), 0}};
    }
    ZOU_INLINE void store(char* to) const {
        std::memcpy(to, &words[0], 8);
        std::memcpy(to + 8, &words[1], 8);
    }
};

/// `String::append` for a whole string, on a head that the caller owns. Returns the head.
String* append_text(String* head, const String* tail);

/// A copy of a part of `whole`, or the same string if it is all of it.
Rc<String> slice(String* whole, std::string_view part);

ZOU_INLINE bool have_same_text(const String* a, const String* b) {
    if (a->size() != b->size() || a->size() > ShortText::longest) return a->equals(b);
    const ShortText x = ShortText::of(a), y = ShortText::of(b);
    return ((x.words[0] ^ y.words[0]) | (x.words[1] ^ y.words[1])) == 0;
}

} // namespace zou
