// Bytes as printable text: hexadecimal, Base64, quoted-printable and uuencode; and Latin-1 as UTF-8.
#include "ext/standard/encodings.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/builtin.h"

#include <tmmintrin.h>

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

constexpr char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr char uuencode_digits[] = "`!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_";

__m128i bytes_of(char byte) { return _mm_set1_epi8(byte); }
__m128i words_of(uint32_t word) { return _mm_set1_epi32(static_cast<int>(word)); }

/// Writes sixteen Base64 digits for twelve bytes, but reads sixteen.
void encode_block(char* out, const char* in) {
    const __m128i groups = _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(in)),
                                            _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
    // Multiplying shifts each six bits into a byte of its own.
    const __m128i values = _mm_mulhi_epu16(groups & words_of(0x0fc0fc00), words_of(0x04000040)) |
                           _mm_mullo_epi16(groups & words_of(0x003f03f0), words_of(0x01000010));
    const __m128i range = _mm_sub_epi8(_mm_subs_epu8(values, bytes_of(51)), _mm_cmpgt_epi8(values, bytes_of(25)));
    const __m128i offsets =
        _mm_setr_epi8('A', 'a' - 26, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, '+' - 62, '/' - 63, 0, 0);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_add_epi8(values, _mm_shuffle_epi8(offsets, range)));
}

/// The reverse, which writes sixteen bytes for twelve. False unless all are digits.
bool decode_block(char* out, const char* in) {
    const __m128i text = _mm_loadu_si128(reinterpret_cast<const __m128i*>(in));
    const auto offset_in = [&](char first, char last, int value) {
        return _mm_cmpgt_epi8(text, bytes_of(static_cast<char>(first - 1))) &
               _mm_cmplt_epi8(text, bytes_of(static_cast<char>(last + 1))) & bytes_of(static_cast<char>(value - first));
    };
    const __m128i offsets = offset_in('A', 'Z', 0) | offset_in('a', 'z', 26) | offset_in('0', '9', 52) |
                            offset_in('+', '+', 62) | offset_in('/', '/', 63);
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(offsets, bytes_of(0)))) return false;
    const __m128i groups =
        _mm_madd_epi16(_mm_maddubs_epi16(_mm_add_epi8(text, offsets), words_of(0x01400140)), words_of(0x00011000));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out),
                     _mm_shuffle_epi8(groups, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0)));
    return true;
}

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
    char* out = text->mutable_data();
    for (; bytes.size() >= 16; bytes.remove_prefix(12), out += 16) encode_block(out, bytes.data());
    write_sextets(out, bytes, base64_digits, '=');
    return text;
}

Rc<String> base64_decode(std::string_view text, bool strict) {
    static constexpr auto values = [] {
        std::array<int8_t, 256> table;
        table.fill(-1);
        for (int8_t i = 0; i < 64; ++i) table[base64_digits[i]] = i;
        return table;
    }();
    Rc<String> bytes = String::allocate(text.size() / 4 * 3 + 3);
    char* out = bytes->mutable_data();
    size_t count = 0, padding = 0;
    uint32_t group = 0;
    for (size_t at = 0; at < text.size();) {
        for (; count % 4 == 0 && !padding && at + 24 <= text.size() && decode_block(out, text.data() + at); at += 16)
            out += 12;
        const int32_t value = values[static_cast<unsigned char>(text[at])];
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
