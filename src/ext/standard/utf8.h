// Reading and writing UTF-8.
#pragma once

#include "value/string.h"

namespace zou {

constexpr char32_t invalid_codepoint = 0xffffffff;

constexpr bool is_continuation_byte(char byte) { return (byte & 0xc0) == 0x80; }
constexpr bool is_surrogate(char32_t codepoint) { return codepoint >= 0xd800 && codepoint <= 0xdfff; }

char32_t read_utf8_slowly(std::string_view text, size_t& at);
/// The character at `at`, which moves past it. Of a malformed one it skips the longest start of a valid one.
inline char32_t read_utf8(std::string_view text, size_t& at) {
    return text[at] & 0x80 ? read_utf8_slowly(text, at) : text[at++];
}
/// The same, but as HTML and JSON are encoded: a malformed character takes all bytes up to its announced length
/// that cannot start another.
char32_t read_utf8_leniently(std::string_view text, size_t& at);
void append_utf8(StringBuilder& out, char32_t codepoint);

size_t ascii_prefix_size(std::string_view text);
bool is_valid_utf8(std::string_view text);
/// Remembers a yes in the string.
inline bool is_valid_utf8(String* string) {
    if (!string->has_flag(String::known_utf8) && is_valid_utf8(string->view())) string->set_flag(String::known_utf8);
    return string->has_flag(String::known_utf8);
}

} // namespace zou
