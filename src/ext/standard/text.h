// What the string functions share: searching, slicing, sets of bytes.
#pragma once

#include "base/ascii.h"
#include "value/array.h"
#include "value/short_text.h"
#include "value/upcalls.h"

#include <array>
#include <optional>

namespace zou {

constexpr size_t not_found = std::string_view::npos;

class ByteSet {
public:
    constexpr ByteSet() = default;
    constexpr explicit ByteSet(std::string_view bytes) {
        for (const char byte : bytes) add(byte);
    }
    /// As `trim` reads its list, in which "a..z" is a range. Warns of malformed ranges.
    static ByteSet with_ranges(std::string_view list);
    /// The set that an argument lists. That of a literal is made only once. It is valid until the next call.
    static const ByteSet& listed_by(const String* list, bool has_ranges);

    constexpr void add(unsigned char byte) {
        members_[byte] = true;
        columns_[byte / 128][byte % 16] |= 1 << byte / 16 % 8;
    }
    constexpr bool has(unsigned char byte) const { return members_[byte]; }
    /// The length of the start of `text` whose bytes are all in the set, or all outside it.
    size_t span(std::string_view text, bool inside = true) const {
        constexpr size_t by_bytes = 4, block = sizeof columns_[0];
        size_t size = 0;
        if (text.size() >= block) {
#pragma unroll
            for (; size < by_bytes; ++size)
                if (has(text[size]) != inside) return size;
            return span_by_blocks(text, by_bytes, inside);
        }
        while (size < text.size() && has(text[size]) == inside) ++size;
        return size;
    }

private:
    size_t span_by_blocks(std::string_view text, size_t from, bool inside) const;

    std::array<bool, 256> members_{};
    /// The same for vectors: by the top bit and the low half of a byte, a bit for each value of its other three bits.
    char columns_[2][16]{};
};

/// `memcmp` for equality that makes no call for short text.
ZOU_INLINE bool has_bytes_at(const char* place, std::string_view text) {
    if (text.size() > ShortText::longest) return std::memcmp(place, text.data(), text.size()) == 0;
    const ShortText found = ShortText::of({place, text.size()}), wanted = ShortText::of(text);
    return ((found.words[0] ^ wanted.words[0]) | (found.words[1] ^ wanted.words[1])) == 0;
}

/// Takes linear time whatever the input.
size_t find_bytes(std::string_view haystack, std::string_view needle, size_t from = 0);
size_t find_bytes_ignoring_case(std::string_view haystack, std::string_view needle, size_t from = 0);
size_t find_last_bytes(std::string_view haystack, std::string_view needle);

/// Copies `string`, with `escape` writing each byte that is in `set`.
template <class Escape> Rc<String> escape_bytes(String* string, const ByteSet& set, Escape escape) {
    std::string_view rest = string->view();
    size_t plain = set.span(rest, false);
    if (plain == rest.size()) return string;
    StringBuilder out(rest.size() + 16);
    for (; plain < rest.size(); plain = set.span(rest, false)) {
        out += rest.substr(0, plain);
        escape(out, rest[plain]);
        rest.remove_prefix(plain + 1);
    }
    out += rest;
    return out.finish();
}

/// For loops that make a value for each piece of a string: now and then, it looks whether the memory limit is passed.
inline void check_memory_at(size_t piece_number) {
    if (piece_number % 65536 == 65535) reserve_memory(0);
}

/// A key that has been read from data. As a rule the program names it too, and then has it ready, with its hash.
inline Rc<String> key_from_text(std::string_view text) {
    String* const known = find_interned(text);
    return known ? Rc(known) : String::make(text);
}

/// These give the same string if nothing changes.
Rc<String> lowercase(String* string);
Rc<String> uppercase(String* string);
Rc<String> exchange_byte(String* string, char byte, char other);

Rc<String> allocate_long(size_t count, size_t size, size_t extra);
/// `String::allocate` for `count` pieces of `size` bytes and `extra` more, where the program chose those numbers.
ZOU_INLINE Rc<String> allocate_checked(size_t count, size_t size = 1, size_t extra = 0) {
    const bool is_short = (count | size | extra) < heap::largest_small_size && count * size < heap::largest_small_size;
    return is_short ? String::allocate(count * size + extra) : allocate_long(count, size, extra);
}

Rc<String> to_hex(std::string_view bytes);
/// Appends "%2F" and its kin: `prefix` and two upper-case hexadecimal digits.
void append_hex_escape(StringBuilder& out, std::string_view prefix, unsigned char byte);
/// The byte that the two hexadecimal digits at `at` spell, or -1.
int hex_pair_at(std::string_view text, size_t at);

/// The difference of the first bytes that differ; else -1, 0 or 1 by the lengths.
int compare_by_bytes(std::string_view a, std::string_view b);
int compare_ignoring_case(std::string_view a, std::string_view b);
/// The order of `strnatcmp`.
int compare_naturally(std::string_view a, std::string_view b, bool ignores_case);

/// Yields a value for each subject: the same one, or the next element of an array and then undef.
class OneOrMany {
public:
    explicit OneOrMany(Value source) : source_(source) {}

    Value next() {
        if (!source_.is_array()) return source_;
        const Array* array = source_.as_array();
        position_ = array->seek(position_);
        return position_ == array->end_position() ? Value::undef() : array->value_at(position_++).deref();
    }

private:
    Value source_;
    Array::Position position_ = 0;
};

/// The part of `size` items that an offset and a length select, as `substr` and `array_slice` read them.
struct Window {
    size_t start, size;

    Window(size_t total, int64_t offset, std::optional<int64_t> length) {
        const auto all = static_cast<int64_t>(total);
        const int64_t first = within(offset < 0 ? all + offset : offset, all);
        const int64_t rest = all - first, wanted = length.value_or(rest);
        start = first;
        size = within(wanted < 0 ? rest + wanted : wanted, rest);
    }

    std::string_view of(std::string_view text) const { return {text.data() + start, size}; }

private:
    /// `std::clamp` takes references, which can keep the numbers on the stack.
    static int64_t within(int64_t number, int64_t most) { return number < 0 ? 0 : number > most ? most : number; }
};

} // namespace zou
