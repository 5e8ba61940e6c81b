// UTF-7 (RFC 2152), and its variant for the names of IMAP mailboxes (RFC 3501).
#include "base/ascii.h"
#include "ext/mbstring/codecs/codec.h"

namespace zou::mbstring {

namespace {

constexpr bool is_printable(char32_t c) { return is_between(c, ' ', '~'); }

bool is_written_directly(char32_t c) {
    return c < 0x80 && (is_alnum(static_cast<char>(c)) || std::strchr("'(),-./:? \t\r\n", static_cast<char>(c)));
}

template <bool is_imap> struct Utf7 {
    static constexpr char shift = is_imap ? '&' : '+', last_digit = is_imap ? ',' : '/';

    static bool may_stand_directly(unsigned char byte) {
        return is_imap ? is_printable(byte) : is_written_directly(byte) || (is_between(byte, '!', '}') && byte != '\\');
    }

    /// Reads the Base64 that follows a shift, and the dash after it.
    static void decode_section(std::string_view bytes, size_t& at, Decoding& result) {
        const size_t start = at;
        uint32_t bits = 0;
        int bit_count = 0;
        char32_t high = 0;
        for (int digit = 0; at < bytes.size() && (digit = base64_value(bytes[at], last_digit)) >= 0; ++at) {
            bits = bits << 6 | digit;
            if ((bit_count += 6) < 16) continue;
            const char32_t unit = bits >> (bit_count -= 16) & 0xffff, before = std::exchange(high, 0);
            if (before && !is_low_surrogate(unit)) result.put_malformed();
            if (is_high_surrogate(unit)) {
                high = unit;
            } else if (is_low_surrogate(unit)) {
                result.put(before ? join_surrogates(before, unit) : invalid_codepoint);
            } else {
                result.put(is_imap && is_printable(unit) && unit != '&' ? invalid_codepoint : unit);
            }
        }
        const bool has_rest = bit_count >= 6 || (bits & ((1 << bit_count) - 1)), is_at_end = at == bytes.size();
        const bool has_dash = !is_at_end && bytes[at] == '-';
        if (is_imap && !has_dash) {
            if (is_at_end && high && (bit_count || has_rest)) result.put_malformed();
            result.put_malformed();
        } else if (high || has_rest) {
            result.put_malformed();
        }
        if (at == start && !has_dash && !is_at_end) result.is_valid = false;
        at += is_imap ? !is_at_end : has_dash;
    }

    static void decode(const Encoding&, std::string_view bytes, Decoding& result) {
        for (size_t at = 0; at < bytes.size();) {
            const unsigned char byte = bytes[at++];
            if (byte != shift) {
                result.is_valid &= may_stand_directly(byte);
                result.put((is_imap ? is_printable(byte) : byte < 0x80) ? byte : invalid_codepoint);
            } else if (bytes.substr(at).starts_with('-')) {
                result.put(shift);
                ++at;
            } else {
                decode_section(bytes, at, result);
            }
        }
    }

    static void encode(const Encoding&, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
        uint32_t bits = 0;
        int bit_count = 0;
        bool is_shifted = false;
        const auto put_digit = [&](uint32_t value) {
            value &= 63;
            out += value == 63 ? last_digit : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+"[value];
        };
        const auto unshift = [&](bool needs_dash) {
            if (!std::exchange(is_shifted, false)) return;
            if (bit_count) put_digit(bits << (6 - std::exchange(bit_count, 0)));
            if (needs_dash) out += '-';
        };
        put_all(decoded, substitution, [&](char32_t c) {
            if (is_imap ? is_printable(c) : is_written_directly(c)) {
                const char byte = static_cast<char>(c);
                unshift(is_imap || base64_value(byte) >= 0 || byte == '-' || byte == '\0');
                out += byte;
                if (byte == shift) out += '-';
                return true;
            }
            return put_utf16_units(c, [&](char32_t unit) {
                if (!std::exchange(is_shifted, true)) out += shift;
                bits = bits << 16 | unit;
                for (bit_count += 16; bit_count >= 6;) put_digit(bits >> (bit_count -= 6));
            });
        });
        unshift(true);
    }
};

} // namespace

constexpr Codec utf7_codec{Utf7<false>::decode, Utf7<false>::encode},
    imap_codec{Utf7<true>::decode, Utf7<true>::encode};

} // namespace zou::mbstring
