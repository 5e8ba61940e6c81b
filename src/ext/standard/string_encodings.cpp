// Bytes as printable text: hexadecimal, Base64, quoted-printable and uuencode; and Latin-1 as UTF-8.
#include "ext/standard/base64_blocks.h"
#include "ext/standard/encodings.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/builtin.h"

namespace zou {

namespace {

Rc<String> hex2bin(std::string_view text) {
    if (text.size() % 2) return function_warning("Hexadecimal input string must have an even length"), nullptr;
    Rc<String> bytes = String::allocate(text.size() / 2);
    for (size_t i = 0; i < bytes->size(); ++i) {
        const int byte = hex_pair_at(text, 2 * i);
        if (byte < 0) return function_warning("Input string must be hexadecimal string"), nullptr;
        bytes->mutable_data()[i] = static_cast<char>(byte);
    }
    return bytes;
}

constexpr char uuencode_digits[] = "`!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_";

/// Writes four digits for every three bytes or fewer.
void write_sextets(char* out, std::string_view bytes, const char* digits, char padding) {
    const auto* in = reinterpret_cast<const unsigned char*>(bytes.data());
    const auto write = [&](uint32_t group) {
        for (const int shift : {18, 12, 6, 0}) *out++ = digits[group >> shift & 63];
    };
    size_t left = bytes.size();
    for (; left >= 3; left -= 3, in += 3) write(in[0] << 16 | in[1] << 8 | in[2]);
    if (left == 0) return;
    write(in[0] << 16 | (left == 2 ? in[1] << 8 : 0));
    std::memset(out - (3 - left), padding, 3 - left);
}

} // namespace

Rc<String> base64_encode(std::string_view bytes) {
    Rc<String> text = allocate_checked((bytes.size() + 2) / 3, 4);
    const size_t done = encode_base64_blocks(text->mutable_data(), bytes);
    write_sextets(text->mutable_data() + done / 3 * 4, bytes.substr(done), base64_digits, '=');
    return text;
}

Rc<String> base64_decode(std::string_view text, bool strict) {
    Rc<String> bytes = String::allocate(text.size() / 4 * 3 + 3);
    char* out = bytes->mutable_data();
    size_t count = 0, padding = 0;
    uint32_t group = 0;
    for (size_t at = 0; at < text.size();) {
        if (count % 4 == 0 && !padding && at + 24 <= text.size()) {
            const size_t done = decode_base64_blocks(out, text.substr(at));
            at += done;
            out += done / 4 * 3;
        }
        const int32_t value = base64_values[static_cast<unsigned char>(text[at])];
        const char c = text[at++];
        padding += c == '=';
        const bool is_ignorable = c == '=' || c == ' ' || c == '\t' || c == '\r' || c == '\n';
        if (strict && (value < 0 ? !is_ignorable : padding > 0)) return nullptr;
        if (value < 0) continue;
        group = group << 6 | value;
        if (const size_t place = count++ % 4) *out++ = static_cast<char>(group >> (6 - 2 * place));
    }
    if (strict && (count % 4 == 1 || (padding && (padding > 2 || (count + padding) % 4)))) return nullptr;
    bytes->truncate(out - bytes->data());
    return bytes;
}

namespace {

Rc<String> convert_uuencode(std::string_view bytes) {
    StringBuilder out;
    for (size_t at = 0; at < bytes.size(); at += 45) {
        const std::string_view line = bytes.substr(at, 45);
        write_sextets((out += uuencode_digits[line.size()]).extend((line.size() + 2) / 3 * 4), line, uuencode_digits,
                      '`');
        out += '\n';
    }
    return (out += "`\n").finish();
}

Rc<String> convert_uudecode(std::string_view text) {
    const auto refuse = [] { return function_warning("Argument #1 ($data) is not a valid uuencoded string"), nullptr; };
    if (text.empty()) return refuse();
    const auto value_at = [&](size_t at) { return (text[at] - ' ') & 63; };
    StringBuilder out;
    for (size_t at = 0, size = 45; size >= 45 && at < text.size(); at += (size + 2) / 3 * 4 + 1) {
        size = value_at(at++);
        if (at + (size + 2) / 3 * 4 > text.size()) return refuse();
        for (size_t i = 0; i < size; ++i) {
            const size_t first = at + i / 3 * 4 + i % 3;
            out += static_cast<char>((value_at(first) << 6 | value_at(first + 1)) >> (4 - 2 * (i % 3)));
        }
    }
    return out.finish();
}

Rc<String> quoted_printable_encode(std::string_view bytes) {
    constexpr size_t longest_line = 75;
    StringBuilder out;
    for (size_t at = 0, column = 0; at < bytes.size(); ++at) {
        const unsigned char byte = bytes[at];
        if (bytes.substr(at).starts_with("\r\n")) {
            out += bytes.substr(at++, 2);
            column = 0;
            continue;
        }
        const bool is_escaped =
            byte < ' ' || byte >= 0x7f || byte == '=' || (byte == ' ' && bytes.data()[at + 1] == '\r');
        // A line keeps room for the rest of a UTF-8 character.
        const size_t width = is_escaped ? 3 : 1, reserve = byte < 0x80 ? 0 : byte <= 0xdf ? 3 : byte <= 0xef ? 6 : 9;
        if (byte <= 0xf4 && column + width + reserve > longest_line) {
            out += "=\r\n";
            column = 0;
        }
        column += width;
        if (is_escaped) append_hex_escape(out, "=", byte);
        if (!is_escaped) out += static_cast<char>(byte);
    }
    return out.finish();
}

Rc<String> quoted_printable_decode(String* string) {
    const std::string_view text = string->data();
    StringBuilder out;
    for (size_t at = 0; at < text.size(); ++at) {
        const size_t after = text[at] == '=' ? std::min(text.find_first_not_of(" \t", at + 1), text.size()) : at;
        if (const int byte = text[at] == '=' ? hex_pair_at(text, at + 1) : -1; byte >= 0) {
            out += static_cast<char>(byte);
            at += 2;
        } else if (text[at] == '=' && (after == text.size() || text[after] == '\r' || text[after] == '\n')) {
            at = after + text.substr(after).starts_with("\r\n");
        } else {
            out += text[at];
        }
    }
    return out.finish();
}

Rc<String> utf8_encode(std::string_view latin1) {
    StringBuilder out(latin1.size());
    for (const unsigned char byte : latin1) append_utf8(out, byte);
    return out.finish();
}

Rc<String> utf8_decode(std::string_view text) {
    StringBuilder out(text.size());
    for (size_t at = 0; at < text.size();) {
        const char32_t codepoint = read_utf8_leniently(text, at);
        out += codepoint > 0xff ? '?' : static_cast<char>(codepoint);
    }
    return out.finish();
}

constexpr BuiltinFunction functions[] = {
    function<to_hex>("bin2hex(string $string): string").pure(),
    function<hex2bin>("hex2bin(string $string): string|false").pure(),
    function<base64_encode>("base64_encode(string $string): string").pure(),
    function<base64_decode>("base64_decode(string $string, bool $strict = false): string|false").pure(),
    function<convert_uuencode>("convert_uuencode(string $string): string").pure(),
    function<convert_uudecode>("convert_uudecode(string $string): string|false"),
    function<quoted_printable_encode>("quoted_printable_encode(string $string): string").pure(),
    function<quoted_printable_decode>("quoted_printable_decode(string $string): string").pure(),
    function<utf8_encode>("utf8_encode(string $string): string")
        .deprecated("8.2", "visit the php.net documentation for various alternatives"),
    function<utf8_decode>("utf8_decode(string $string): string")
        .deprecated("8.2", "visit the php.net documentation for various alternatives"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
