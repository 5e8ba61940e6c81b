// ISO-2022-KR (RFC 1557) and HZ (RFC 1843): ASCII, and after a shift the pairs of an EUC in seven bits.
#include "ext/mbstring/codecs/code_table.h"

namespace zou::mbstring {

namespace {

constexpr std::string_view korean_header = "\x1b$)C";

CodeTable& korean_table() { return CodeTable::of(encoding_named<"EUC-KR">()); }
CodeTable& chinese_table() { return CodeTable::of(encoding_named<"EUC-CN">()); }

/// Reads the pair that starts at `at`, which moves past it.
void read_pair(CodeTable& table, std::string_view bytes, size_t& at, Decoding& result) {
    const Code first = bytes[at++], second = at < bytes.size() ? static_cast<unsigned char>(bytes[at++]) : 0;
    table.put(is_between(second, 0x21, 0x7e) ? (first << 8 | second | 0x8080) : no_code, result);
}

void decode_korean(const Encoding&, std::string_view bytes, Decoding& result) {
    bool is_shifted = false;
    for (size_t at = 0; at < bytes.size();) {
        const unsigned char byte = bytes[at];
        if (byte == korean_header[0]) {
            size_t size = 1;
            while (size < korean_header.size() && bytes.substr(at).starts_with(korean_header.substr(0, size + 1)))
                ++size;
            if (size < korean_header.size()) result.put_malformed();
            is_shifted &= size < korean_header.size();
            at += std::min(size + 1, korean_header.size());
        } else if (byte == '\x0e' || byte == '\x0f') {
            is_shifted = bytes[at++] == '\x0e';
        } else if (is_shifted && is_between(byte, 0x21, 0x7e)) {
            read_pair(korean_table(), bytes, at, result);
        } else {
            result.put(bytes[at++] & 0x80 ? invalid_codepoint : byte);
        }
    }
}

void decode_hz(const Encoding&, std::string_view bytes, Decoding& result) {
    bool is_shifted = false;
    for (size_t at = 0; at < bytes.size();) {
        const unsigned char byte = bytes[at];
        if (byte == '~') {
            const char command = at + 1 < bytes.size() ? bytes[at + 1] : '\n';
            at += 2;
            if (command == (is_shifted ? '}' : '{')) {
                is_shifted = !is_shifted;
            } else if (command != '\n') {
                result.put(command == '~' && !is_shifted ? '~' : invalid_codepoint);
            }
        } else if (is_shifted && (is_between(byte, 0x21, 0x29) || is_between(byte, 0x30, 0x77))) {
            read_pair(chinese_table(), bytes, at, result);
        } else {
            result.put(bytes[at++] & 0x80 || is_shifted ? invalid_codepoint : byte);
        }
    }
}

struct Shifts {
    std::string_view header, out, in;
    bool doubles_tilde;
};

void write_shifted(CodeTable& table, Shifts shifts, std::string_view decoded, StringBuilder& out,
                   Substitution& substitution) {
    bool is_shifted = false;
    if (!decoded.empty()) out += shifts.header;
    table.put_codes(decoded, substitution, [&](Code code, char32_t) {
        if (code == no_code) return false;
        if (const bool is_pair = code > 0xff; std::exchange(is_shifted, is_pair) != is_pair)
            out += is_pair ? shifts.out : shifts.in;
        if (is_shifted) out += static_cast<char>(code >> 8 & 0x7f);
        if (code == '~' && shifts.doubles_tilde) out += '~';
        out += static_cast<char>(code & 0x7f);
        return true;
    });
    if (is_shifted) out += shifts.in;
}

void encode_korean(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    write_shifted(korean_table(), {korean_header, "\x0e", "\x0f", false}, decoded, out, substitution);
}

void encode_hz(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    write_shifted(chinese_table(), {"", "~{", "~}", true}, decoded, out, substitution);
}

} // namespace

constexpr Codec iso2022kr_codec{decode_korean, encode_korean}, hz_codec{decode_hz, encode_hz};

} // namespace zou::mbstring
