// ISO-2022-JP (RFC 1468) and its kin. Escape sequences switch between sets, whose characters are those of an EUC.
#include "ext/mbstring/codecs/code_table.h"
#include "ext/mbstring/kana.h"

namespace zou::mbstring {

namespace {

enum class Flavour : uint8_t { Plain, Jis, Cp50220, Cp50221, Cp50222, Microsoft, Kddi, Jis2004 };
using enum Flavour;

enum class Set : uint8_t { Ascii, Roman, Kana, ShiftedKana, X0208, X0212, X0213, X0213Second, UserDefined };

constexpr char escape = '\x1b', shift_out = '\x0e', shift_in = '\x0f';
constexpr char32_t first_kana = 0xff61, last_kana = 0xff9f, first_private = 0xe000;
constexpr unsigned row_size = 94, user_defined_size = 20 * row_size;

constexpr unsigned bit(Flavour flavour) { return 1u << static_cast<unsigned>(flavour); }
constexpr unsigned windows = bit(Cp50220) | bit(Cp50221) | bit(Cp50222), classic = bit(Plain) | bit(Jis) | windows;
constexpr unsigned every = ~0u;

struct Designation {
    std::string_view bytes;
    Set set;
    unsigned flavours; ///< Those that read it.
};

/// The first for each set is the one that is written.
constexpr Designation designations[] = {
    {"(B", Set::Ascii, every},
    {"(H", Set::Ascii, classic},
    {"(J", Set::Roman, ~bit(Jis2004)},
    {"(I", Set::Kana, ~bit(Jis2004)},
    {"$B", Set::X0208, every},
    {"$@", Set::X0208, ~bit(Jis2004)},
    {"$(B", Set::X0208, ~bit(Jis2004)},
    {"$(@", Set::X0208, ~bit(Jis2004)},
    {"$(D", Set::X0212, classic},
    {"$(Q", Set::X0213, bit(Jis2004)},
    {"$(P", Set::X0213Second, bit(Jis2004)},
    {"$(?", Set::UserDefined, bit(Microsoft)},
};

constexpr unsigned index_of(Code pair) { return ((pair >> 8) - 0x21) * row_size + (pair & 0xff) - 0x21; }
constexpr Code pair_at(unsigned index) { return (index / row_size + 0x21) << 8 | (index % row_size + 0x21); }

// KDDI's set is its Shift_JIS, with the rows of emoji moved to where seven bits reach them.
constexpr unsigned first_emoji_row = 0x75 - 0x21, last_emoji_row = 0x7b - 0x21;

Code kddi_code_of(Code pair) {
    unsigned index = index_of(pair);
    const unsigned row = index / row_size;
    if (is_between(row, first_emoji_row, last_emoji_row)) index += (row < first_emoji_row + 4 ? 22 : 12) * row_size;
    const unsigned lead = index / (2 * row_size), trail = index % (2 * row_size);
    return (lead + (lead < 31 ? 0x81 : 0xc1)) << 8 | (trail + (trail < 63 ? 0x40 : 0x41));
}

Code pair_of_kddi_code(Code code) {
    const unsigned lead = code >> 8, trail = code & 0xff;
    unsigned index = (lead - (lead < 0xa0 ? 0x81 : 0xc1)) * 2 * row_size + trail - (trail < 0x80 ? 0x40 : 0x41);
    if (lead >= 0xf0) index -= (lead >= 0xf6 ? 22 : 12) * row_size;
    return index < row_size * row_size && kddi_code_of(pair_at(index)) == code ? pair_at(index) : no_code;
}

CodeTable& table_for(Flavour flavour, Set set = Set::X0213) {
    if (flavour == Kddi) return CodeTable::of(encoding_named<"SJIS-KDDI">());
    if (flavour == Jis2004 && set != Set::X0208) return CodeTable::of(encoding_named<"EUC-JP-2004">());
    const bool is_windows = bit(flavour) & (windows | bit(Microsoft)) && set != Set::X0212;
    return CodeTable::of(is_windows ? encoding_named<"CP51932">() : encoding_named<"EUC-JP">());
}

class Reader {
public:
    Reader(Flavour flavour, std::string_view bytes, Decoding& result)
        : flavour_(flavour), rest_(bytes), result_(result) {}

    void read() {
        while (!rest_.empty()) {
            const unsigned char byte = take();
            if (byte == escape) {
                read_escape();
            } else if ((byte == shift_out || byte == shift_in) && is(classic)) {
                require(is(~bit(Plain)) && set_ == (byte == shift_out ? Set::Ascii : Set::ShiftedKana));
                set_ = byte == shift_out ? Set::ShiftedKana : Set::Ascii;
            } else if (byte >= 0x80 && !(is(windows) && set_ == Set::X0208 && byte <= 0x97)) {
                require(flavour_ != Plain);
                result_.put(is_between(byte, 0xa1, 0xdf) && flavour_ != Jis2004 ? first_kana + byte - 0xa1
                                                                                : invalid_codepoint);
            } else {
                read_in_set(byte);
            }
        }
        require(set_ == Set::Ascii);
    }

private:
    bool is(unsigned flavours) const { return (bit(flavour_) & flavours) != 0; }
    unsigned char take() { return std::exchange(rest_, rest_.substr(1))[0]; }
    /// For the rules that only `mb_check_encoding` applies, and only to the two standard flavours.
    void require(bool holds) { result_.is_valid &= holds || !is(bit(Plain) | bit(Jis)); }

    void read_escape() {
        require(set_ != Set::ShiftedKana);
        for (const Designation& designation : designations) {
            if (!is(designation.flavours) || !rest_.starts_with(designation.bytes)) continue;
            rest_.remove_prefix(designation.bytes.size());
            set_ = designation.set;
            const bool is_in_rfc = designation.bytes.size() == 2 && set_ != Set::Kana && designation.bytes != "(H";
            return require(flavour_ != Plain || is_in_rfc);
        }
        result_.put_malformed();
        if (is(classic) && rest_.size() >= 2 && rest_ != "$(") return;
        const size_t size = rest_.starts_with("$(") ? 3 : rest_.starts_with('$') || rest_.starts_with('(') ? 2 : 1;
        rest_.remove_prefix(std::min(size, rest_.size()));
    }

    void read_in_set(unsigned char byte) {
        if (set_ == Set::Roman && is(classic) && (byte == '\\' || byte == '~'))
            return result_.put(byte == '\\' ? 0xa5 : 0x203e);
        if (set_ == Set::Kana || set_ == Set::ShiftedKana)
            return result_.put(is_between(byte, 0x21, 0x5f) ? first_kana + byte - 0x21 : byte);
        const bool takes_high_rows = is(windows) || (is(bit(Microsoft) | bit(Kddi)) && byte == 0x7f);
        if (set_ < Set::X0208 || byte < 0x21 || (byte > 0x7e && !takes_high_rows)) return result_.put(byte);
        const unsigned char second = rest_.empty() ? 0 : take();
        if (!is_between(second, 0x21, 0x7e)) return result_.put_malformed();
        const Code pair = byte << 8 | second;
        if (set_ == Set::UserDefined || byte > 0x7e) {
            const unsigned index = index_of(pair) - (set_ == Set::UserDefined ? 0 : row_size * row_size);
            const bool exists = index < user_defined_size && (set_ == Set::UserDefined || is(windows));
            return result_.put(exists ? first_private + index : invalid_codepoint);
        }
        const Code plane = set_ == Set::X0212 || set_ == Set::X0213Second ? 0x8f0000 : 0;
        const bool is_standard = is(windows) && table_for(Jis).character_of(pair | 0x8080) != invalid_codepoint;
        table_for(is_standard ? Jis : flavour_, set_)
            .put(flavour_ == Kddi ? kddi_code_of(pair) : plane | pair | 0x8080, result_);
    }

    Flavour flavour_;
    std::string_view rest_;
    Decoding& result_;
    Set set_ = Set::Ascii;
};

class Writer {
public:
    Writer(Flavour flavour, StringBuilder& out) : flavour_(flavour), out_(out) {}

    /// `code` is that of `table_for` the flavour.
    bool put(Code code, char32_t c) {
        const bool is_windows = bit(flavour_) & windows, is_2004 = flavour_ == Jis2004;
        if (c < 0x80) return write(Set::Ascii, c);
        if (c == 0xa5 && bit(flavour_) & classic) return write(Set::Roman, '\\');
        if (c == 0x203e && (flavour_ == Jis || is_windows)) return write(Set::Roman, '~');
        if (is_between(c, first_kana, last_kana)) {
            const Set set = flavour_ == Cp50222 ? Set::ShiftedKana : Set::Kana;
            return flavour_ != Plain && !is_2004 && write(set, c - first_kana + 0x21);
        }
        if (const unsigned index = c - first_private; index < user_defined_size) {
            if (is_windows) return write(Set::X0208, pair_at(row_size * row_size + index));
            if (flavour_ == Microsoft) return write(Set::UserDefined, pair_at(index));
        }
        if (code != no_code && flavour_ == Kddi) code = code > 0xff ? pair_of_kddi_code(code) : no_code;
        if (code == no_code) return false;
        if (code < 0x80) return write(Set::Ascii, code);
        if (code <= 0xffff) return write(is_2004 ? Set::X0213 : Set::X0208, code & 0x7f7f);
        return flavour_ != Plain && write(is_2004 ? Set::X0213Second : Set::X0212, code & 0x7f7f);
    }

    void switch_to(Set set) {
        if (set == set_) return;
        if (set_ == Set::ShiftedKana) {
            out_ += shift_in;
            set_ = Set::Ascii;
        }
        if (std::exchange(set_, set) == set) return;
        if (set == Set::ShiftedKana) return static_cast<void>(out_ += shift_out);
        const Designation* designation = designations;
        while (designation->set != set) ++designation;
        (out_ += escape) += designation->bytes;
    }

private:
    bool write(Set set, Code code) {
        switch_to(set);
        if (code > 0xff) out_ += static_cast<char>(code >> 8);
        out_ += static_cast<char>(code);
        return true;
    }

    Flavour flavour_;
    StringBuilder& out_;
    Set set_ = Set::Ascii;
};

void write_all(Flavour flavour, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
    const Rc<String> widened = flavour == Cp50220 ? convert_kana(decoded, KanaOptions("KV")) : nullptr;
    Writer writer(flavour, out);
    table_for(flavour).put_codes(widened ? widened->view() : decoded, substitution,
                                 [&](Code code, char32_t c) { return writer.put(code, c); });
    writer.switch_to(Set::Ascii);
}

template <Flavour flavour>
constexpr Codec codec_for{
    [](const Encoding&, std::string_view bytes, Decoding& result) { Reader(flavour, bytes, result).read(); },
    [](const Encoding&, std::string_view decoded, StringBuilder& out, Substitution& substitution) {
        write_all(flavour, decoded, out, substitution);
    },
};

} // namespace

constexpr Codec jis_codec = codec_for<Jis>, iso2022jp_codec = codec_for<Plain>;
constexpr Codec iso2022jp_ms_codec = codec_for<Microsoft>, iso2022jp_2004_codec = codec_for<Jis2004>;
constexpr Codec iso2022jp_kddi_codec = codec_for<Kddi>;
constexpr Codec cp50220_codec = codec_for<Cp50220>, cp50221_codec = codec_for<Cp50221>;
constexpr Codec cp50222_codec = codec_for<Cp50222>;

} // namespace zou::mbstring
