// The form in which mbstring works on text: UTF-8 that may hold any 32-bit number, so that valid UTF-8 needs no
// conversion. `invalid_codepoint`, which stands for malformed input, is the byte 0xff.
#pragma once

#include "ext/standard/utf8.h"

namespace zou::mbstring {

constexpr char malformed_mark = '\xff';
constexpr char32_t last_codepoint = 0x10ffff;

constexpr bool is_scalar_value(char32_t c) { return c <= last_codepoint && !is_surrogate(c); }

/// The character at `at`, which moves past it.
ZOU_INLINE char32_t read_character(std::string_view decoded, size_t& at) {
    const unsigned char lead = decoded[at++];
    if (lead < 0x80) return lead;
    if (lead < 0xe0) return (lead & 0x1f) << 6 | (decoded[at++] & 0x3f);
    if (lead == 0xff) return invalid_codepoint;
    int size = std::countl_one(lead);
    char32_t c = lead & (0x7f >> size);
    while (--size) c = c << 6 | (decoded[at++] & 0x3f);
    return c;
}

/// The character before `at`, which moves to its start.
inline char32_t read_character_before(std::string_view decoded, size_t& at) {
    while (is_continuation_byte(decoded[--at])) {
    }
    size_t next = at;
    return read_character(decoded, next);
}

ZOU_INLINE void append_character(StringBuilder& out, char32_t c) {
    if (c < 0x80 || c == invalid_codepoint) return static_cast<void>(out += static_cast<char>(c));
    const int size = c < 0x800 ? 2 : c < 0x10000 ? 3 : static_cast<int>(std::bit_width(uint32_t{c}) + 3) / 5;
    char* bytes = out.extend(size);
    for (int i = size - 1; i > 0; --i, c >>= 6) bytes[i] = static_cast<char>(0x80 | (c & 0x3f));
    bytes[0] = static_cast<char>(0xff00 >> size | c);
}

uint32_t count_characters(std::string_view decoded);
/// The bytes that the first `count` characters take.
size_t size_of_characters(std::string_view decoded, size_t count);

} // namespace zou::mbstring
