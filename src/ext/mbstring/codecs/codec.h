// What the readers and writers of all encodings share.
#pragma once

#include "ext/mbstring/encoding.h"

namespace zou::mbstring {

struct Decoding {
    StringBuilder out;
    bool is_valid = true;

    ZOU_INLINE void put(char32_t c) {
        is_valid &= c != invalid_codepoint;
        append_character(out, c);
    }
    void put_malformed() { put(invalid_codepoint); }
};

struct Codec {
    void (*decode)(const Encoding&, std::string_view bytes, Decoding&);
    void (*encode)(const Encoding&, std::string_view decoded, StringBuilder&, Substitution&);
};

extern const Codec utf8_codec, utf16_codec, fixed_width_codec, ascii_codec, utf7_codec, imap_codec, table_codec;
extern const Codec jis_codec, iso2022jp_codec, iso2022jp_ms_codec, iso2022jp_2004_codec, iso2022jp_kddi_codec;
extern const Codec cp50220_codec, cp50221_codec, cp50222_codec, iso2022kr_codec, hz_codec;
extern const Codec base64_codec, uuencode_codec, quoted_printable_codec, html_codec;

/// Writes what stands for `c` with `put`, which returns false for a character that it cannot write.
void substitute(char32_t c, Substitution& substitution, FunctionRef<bool(char32_t)> put);

/// Writes each character, or what stands for it.
template <class Put> ZOU_INLINE void put_all(std::string_view decoded, Substitution& substitution, const Put& put) {
    for (size_t at = 0; at < decoded.size();) {
        const char32_t c = read_character(decoded, at);
        if (c == invalid_codepoint || !put(c)) [[unlikely]]
            substitute(c, substitution, put);
    }
}

constexpr bool is_between(char32_t c, char32_t first, char32_t last) { return c - first <= last - first; }

/// The value of a digit of Base64, or -1.
constexpr int base64_value(char digit, char last_digit = '/') {
    return is_between(digit, 'A', 'Z')   ? digit - 'A'
           : is_between(digit, 'a', 'z') ? digit - 'a' + 26
           : is_between(digit, '0', '9') ? digit - '0' + 52
           : digit == '+'                ? 62
           : digit == last_digit         ? 63
                                         : -1;
}

// UTF-16
constexpr bool is_high_surrogate(char32_t unit) { return is_between(unit, 0xd800, 0xdbff); }
constexpr bool is_low_surrogate(char32_t unit) { return is_between(unit, 0xdc00, 0xdfff); }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}
/// False if there are no units for `c`.
template <class Put> ZOU_INLINE bool put_utf16_units(char32_t c, const Put& put_unit) {
    if (c > last_codepoint) return false;
    if (c > 0xffff) put_unit(0xd7c0 + (c >> 10));
    put_unit(c > 0xffff ? 0xdc00 | (c & 0x3ff) : c);
    return true;
}

} // namespace zou::mbstring
