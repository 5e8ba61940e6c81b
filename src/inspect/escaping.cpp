#include "inspect/escaping.h"

#include "ext/standard/utf8.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

/// Terminals obey the first two ranges, and XML forbids the last two characters.
bool is_control(char32_t c) { return c < ' ' || (c >= 0x7F && c < 0xA0) || c == 0xFFFE || c == 0xFFFF; }

std::string escape_bytes(std::string_view bytes, bool escapes_controls) {
    std::string out;
    for (size_t at = 0; at < bytes.size();) {
        const size_t start = at;
        const char32_t c = read_utf8(bytes, at);
        const std::string_view character = bytes.substr(start, at - start);
        if (c != invalid_codepoint && !(escapes_controls && is_control(c)))
            out += character;
        else if (c == '\t')
            out += "    ";
        else
            for (const unsigned char byte : character) out += fmt::format("\\x{:02X}", byte);
    }
    return out;
}

} // namespace

std::string as_utf8(std::string_view bytes) { return escape_bytes(bytes, false); }

std::string printable(std::string_view bytes) { return escape_bytes(bytes, true); }

std::string quoted(std::string_view bytes) {
    constexpr std::string_view special = "\n\r\t\f\v\x1b\\\"", letters = "nrtfve\\\"";
    std::string out = "\"";
    for (const char c : bytes) {
        const size_t index = special.find(c);
        if (index != special.npos) out += '\\';
        out += index == special.npos ? c : letters[index];
    }
    return printable(out + '"');
}

} // namespace zou::inspect
