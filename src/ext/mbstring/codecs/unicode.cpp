// UTF-8, UTF-16, and the encodings in which a character is just its number.
#include "ext/mbstring/codecs/codec.h"

namespace zou::mbstring {

namespace {

void decode_utf8(const Encoding&, std::string_view bytes, Decoding& result) {
    for (size_t at = 0; at < bytes.size();) result.put(read_utf8(bytes, at));
}

void encode_utf8(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    put_all(decoded, substitution, [&](char32_t c) { return c <= last_codepoint && (append_character(out, c), true); });
}

template <class Unit> Unit in_order(Unit unit, bool is_little_endian) {
    if (is_little_endian || sizeof(Unit) == 1) return unit;
    return sizeof(Unit) == 2 ? __builtin_bswap16(unit) : __builtin_bswap32(unit);
}

template <class Unit> class UnitReader {
public:
    UnitReader(const Encoding& encoding, std::string_view bytes)
        : rest_(bytes), is_little_endian_(encoding.is(Encoding::LittleEndian)) {
        if (!encoding.is(Encoding::ReadsByteOrderMark) || !has_unit()) return;
        const char32_t first = peek();
        is_little_endian_ = first == in_order<Unit>(0xfeff & Unit(-1), false);
        if (is_little_endian_ || first == 0xfeff) next();
    }

    bool has_unit() const { return rest_.size() >= sizeof(Unit); }
    bool is_at_end() const { return rest_.empty(); }
    char32_t peek() const {
        Unit unit = 0;
        std::memcpy(&unit, rest_.data(), sizeof unit);
        return in_order(unit, is_little_endian_);
    }
    char32_t next() {
        const char32_t unit = peek();
        rest_.remove_prefix(sizeof(Unit));
        return unit;
    }

private:
    std::string_view rest_;
    bool is_little_endian_;
};

template <class Unit> ZOU_INLINE void append_unit(StringBuilder& out, char32_t number, bool is_little_endian) {
    const Unit unit = in_order(static_cast<Unit>(number), is_little_endian);
    std::memcpy(out.extend(sizeof unit), &unit, sizeof unit);
}

void decode_utf16(const Encoding& encoding, std::string_view bytes, Decoding& result) {
    UnitReader<uint16_t> units(encoding, bytes);
    while (units.has_unit()) {
        const char32_t unit = units.next();
        const bool is_pair = is_high_surrogate(unit) && units.has_unit() && is_low_surrogate(units.peek());
        result.put(is_pair ? join_surrogates(unit, units.next()) : is_surrogate(unit) ? invalid_codepoint : unit);
    }
    if (!units.is_at_end()) result.put_malformed();
}

void encode_utf16(const Encoding& encoding, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    const bool is_little_endian = encoding.is(Encoding::LittleEndian);
    put_all(decoded, substitution, [&](char32_t c) {
        return put_utf16_units(c, [&](char32_t unit) { append_unit<uint16_t>(out, unit, is_little_endian); });
    });
}

template <class Unit> void decode_units(const Encoding& encoding, std::string_view bytes, Decoding& result) {
    const bool takes_any = encoding.is(Encoding::TakesAnyNumber);
    UnitReader<Unit> units(encoding, bytes);
    while (units.has_unit()) {
        const char32_t unit = units.next();
        result.put(takes_any || is_scalar_value(unit) ? unit : invalid_codepoint);
    }
    if (!units.is_at_end()) result.put_malformed();
}

template <class Unit>
void encode_units(const Encoding& encoding, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    const char32_t most = encoding.is(Encoding::TakesAnyNumber) ? Unit(-1) : last_codepoint;
    const bool is_little_endian = encoding.is(Encoding::LittleEndian);
    put_all(decoded, substitution,
            [&](char32_t c) { return c <= most && (append_unit<Unit>(out, c, is_little_endian), true); });
}

void decode_fixed(const Encoding& encoding, std::string_view bytes, Decoding& result) {
    (encoding.unit == 1   ? decode_units<uint8_t>
     : encoding.unit == 2 ? decode_units<uint16_t>
                          : decode_units<uint32_t>)(encoding, bytes, result);
}

void encode_fixed(const Encoding& encoding, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    (encoding.unit == 1   ? encode_units<uint8_t>
     : encoding.unit == 2 ? encode_units<uint16_t>
                          : encode_units<uint32_t>)(encoding, decoded, out, substitution);
}

void decode_ascii(const Encoding&, std::string_view bytes, Decoding& result) {
    for (const char byte : bytes) result.put(byte & 0x80 ? invalid_codepoint : byte);
}

void encode_ascii(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    put_all(decoded, substitution, [&](char32_t c) { return c < 0x80 && (out += static_cast<char>(c), true); });
}

} // namespace

constexpr Codec utf8_codec{decode_utf8, encode_utf8}, utf16_codec{decode_utf16, encode_utf16};
constexpr Codec fixed_width_codec{decode_fixed, encode_fixed}, ascii_codec{decode_ascii, encode_ascii};

} // namespace zou::mbstring
