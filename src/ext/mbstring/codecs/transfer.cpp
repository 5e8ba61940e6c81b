// The deprecated encodings that are no character sets: Base64, uuencode, quoted-printable and HTML entities.
#include "base/ascii.h"
#include "ext/mbstring/codecs/codec.h"
#include "ext/standard/encodings.h"
#include "ext/standard/text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace zou::mbstring {

namespace {

/// The low byte of each character.
Rc<String> bytes_of(std::string_view decoded) {
    StringBuilder bytes(decoded.size());
    for (size_t at = 0; at < decoded.size();) bytes += static_cast<char>(read_character(decoded, at));
    return bytes.finish();
}

void decode_base64(const Encoding&, std::string_view text, Decoding& result) {
    uint32_t bits = 0;
    int bit_count = 0;
    const auto flush = [&] {
        while (bit_count >= 8) result.put(bits >> (bit_count -= 8) & 0xff);
    };
    for (const char digit : text) {
        if (base64_value(digit) >= 0) {
            bits = bits << 6 | base64_value(digit);
            if ((bit_count += 6) == 24) flush();
        } else if (!digit || !std::strchr("\r\n \t=", digit)) {
            result.put_malformed();
        }
    }
    flush();
}

void encode_base64(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution&) {
    const Rc<String> text = base64_encode(bytes_of(decoded)->view());
    for (size_t at = 0; at < text->size(); at += 76) (out += at ? "\r\n" : "") += text->view().substr(at, 76);
}

void decode_uuencode(const Encoding&, std::string_view text, Decoding& result) {
    const auto value_of = [](char digit) { return (digit - ' ') & 63; };
    size_t start = text.starts_with("begin ") ? 0 : text.find("\nbegin ");
    while (start != not_found && (start = text.find('\n', start + 1)) < text.size() - 1) {
        size_t at = start + 1;
        for (int left = value_of(text[at++]); left > 0 && at + 4 <= text.size();) {
            uint32_t bits = 0;
            for (int i = 0; i < 4; ++i) bits = bits << 6 | value_of(text[at++]);
            for (int shift = 16; shift >= 0 && left > 0; shift -= 8, --left) result.put(bits >> shift & 0xff);
        }
    }
}

void encode_uuencode(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution&) {
    const Rc<String> bytes = bytes_of(decoded);
    if (!decoded.empty()) out += "begin 0644 filename\n";
    for (size_t start = 0; start < bytes->size(); start += 45) {
        const std::string_view line = bytes->view().substr(start, 45);
        out += static_cast<char>(' ' + line.size());
        for (size_t at = 0; at < line.size(); at += 3) {
            uint32_t bits = 0;
            for (size_t i = at; i < at + 3; ++i) bits = bits << 8 | (i < line.size() ? line[i] & 0xff : 0);
            for (int shift = 18; shift >= 0; shift -= 6) out += static_cast<char>(' ' + (bits >> shift & 63));
        }
        out += '\n';
    }
}

void decode_quoted_printable(const Encoding&, std::string_view text, Decoding& result) {
    for (size_t at = 0; at < text.size();) {
        const unsigned char byte = text[at++];
        const std::string_view rest = text.substr(at);
        if (byte == '=' && hex_pair_at(text, at) >= 0) {
            result.put(hex_pair_at(text, std::exchange(at, at + 2)));
        } else if (byte == '=' && (rest.starts_with('\r') || rest.starts_with('\n'))) {
            at += 1 + rest.starts_with("\r\n");
        } else {
            result.put(byte);
        }
    }
}

void encode_quoted_printable(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution&) {
    const Rc<String> bytes = bytes_of(decoded);
    size_t line_start = 0;
    for (const char byte : bytes->view()) {
        if (byte == '\r') continue;
        if (byte == '\n' || byte == '\0') {
            line_start = (byte ? out += "\r\n" : out += byte).size();
            continue;
        }
        if (out.size() - line_start >= 72) line_start = (out += "=\r\n").size();
        if (byte & 0x80 || byte == '=') {
            append_hex_escape(out, "=", byte);
        } else {
            out += byte;
        }
    }
}

struct Entity {
    std::string_view name;
    char32_t in_html4;
};

/// Sorted by name.
constexpr Entity entities[] = {
#define ENTITY(name, first, second, in_html4, is_preferred) {name, in_html4},
#include "ext/standard/html_entities.def"
#undef ENTITY
};

/// What the text between "&" and ";" means, or `invalid_codepoint`.
char32_t entity_value(std::string_view name) {
    if (name.starts_with('#')) {
        const bool is_hex = name.size() > 1 && to_lower(name[1]) == 'x';
        uint32_t number = 0;
        const auto [end, error] = std::from_chars(name.begin() + 1 + is_hex, name.end(), number, is_hex ? 16 : 10);
        return error == std::errc() && end == name.end() && number <= last_codepoint ? number : invalid_codepoint;
    }
    const Entity* found =
        std::lower_bound(std::begin(entities), std::end(entities), name,
                         [](const Entity& entity, std::string_view key) { return entity.name < key; });
    return found != std::end(entities) && found->name == name && found->in_html4 ? found->in_html4 : invalid_codepoint;
}

void decode_html(const Encoding&, std::string_view text, Decoding& result) {
    for (size_t at = 0; at < text.size();) {
        const unsigned char byte = text[at++];
        size_t end = at;
        while (byte == '&' && end < text.size() && (is_alnum(text[end]) || text[end] == '#')) ++end;
        const bool is_closed = end > at && end < text.size() && text[end] == ';';
        const char32_t c = is_closed ? entity_value(text.substr(at, end - at)) : invalid_codepoint;
        result.put(c == invalid_codepoint ? byte : c);
        if (c != invalid_codepoint) at = end + 1;
    }
}

void encode_html(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    static const auto& names = *[] {
        auto* found = new std::map<char32_t, std::string_view>;
        for (const Entity& entity : entities) found->emplace(entity.in_html4, entity.name);
        return found;
    }();
    put_all(decoded, substitution, [&](char32_t c) {
        if (c < 0x80) return out += static_cast<char>(c), true;
        out += '&';
        if (const auto name = names.find(c); name != names.end()) {
            out += name->second;
        } else {
            (out += '#').append_int(c);
        }
        return out += ';', true;
    });
}

} // namespace

constexpr Codec base64_codec{decode_base64, encode_base64}, uuencode_codec{decode_uuencode, encode_uuencode};
constexpr Codec quoted_printable_codec{decode_quoted_printable, encode_quoted_printable};
constexpr Codec html_codec{decode_html, encode_html};

} // namespace zou::mbstring
