#include "ext/standard/utf8.h"

namespace zou {

char32_t read_utf8_slowly(std::string_view text, size_t& at) {
    const unsigned char lead = text[at++];
    if (lead < 0xc2 || lead > 0xf4) return invalid_codepoint;
    int following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    char32_t codepoint = lead & (0x3f >> following);
    // The range of the second byte rules out overlong forms, surrogates, and what lies past U+10FFFF.
    unsigned char low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (; following > 0; --following, ++at, low = 0x80, high = 0xbf) {
        const unsigned char byte = at < text.size() ? text[at] : 0;
        if (byte < low || byte > high) return invalid_codepoint;
        codepoint = codepoint << 6 | (byte & 0x3f);
    }
    return codepoint;
}

char32_t read_utf8_leniently(std::string_view text, size_t& at) {
    const auto starts_character = [](unsigned char byte) { return byte < 0x80 || (byte >= 0xc2 && byte <= 0xf4); };
    const size_t start = at;
    const char32_t codepoint = read_utf8(text, at);
    if (codepoint != invalid_codepoint || !starts_character(text[start])) return codepoint;
    const size_t end = std::min(start + std::countl_one(static_cast<unsigned char>(text[start])), text.size());
    while (at < end && !starts_character(text[at])) ++at;
    return codepoint;
}

void append_utf8(StringBuilder& out, char32_t codepoint) {
    if (codepoint < 0x80) return static_cast<void>(out += static_cast<char>(codepoint));
    const int following = codepoint < 0x800 ? 1 : codepoint < 0x10000 ? 2 : 3;
    char* bytes = out.extend(following + 1);
    for (int i = following; i > 0; --i, codepoint >>= 6) bytes[i] = static_cast<char>(0x80 | (codepoint & 0x3f));
    bytes[0] = static_cast<char>(0xff80 >> following | codepoint);
}

size_t ascii_prefix_size(std::string_view text) {
    size_t size = 0;
    for (uint64_t word; size + 8 <= text.size(); size += 8) {
        std::memcpy(&word, text.data() + size, 8);
        if (word & 0x8080808080808080) break;
    }
    while (size < text.size() && !(text[size] & 0x80)) ++size;
    return size;
}

bool is_valid_utf8(std::string_view text) {
    for (size_t at = 0; at < text.size();) {
        if (!(text[at] & 0x80)) {
            at += ascii_prefix_size(text.substr(at));
        } else if (read_utf8_slowly(text, at) == invalid_codepoint) {
            return false;
        }
    }
    return true;
}

} // namespace zou
