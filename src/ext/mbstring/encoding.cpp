#include "ext/mbstring/encoding.h"

#include "base/ascii.h"
#include "ext/mbstring/codecs/code_table.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::mbstring {

namespace {

#define CHANGES(name, text) constexpr char name##_changes[] = text;
#include "ext/mbstring/codecs/code_table_changes.def"
#undef CHANGES

template <StringLiteral iconv_name> constexpr CharacterSet single_bytes{iconv_name.bytes};
constexpr CharacterSet euc_jp{"EUC-JP", euc_jp_changes, "\x8e\x8f\xa1\xfe", CharacterSet::EucJp};
constexpr CharacterSet sjis{"SJIS", sjis_changes, "\x81\x9f\xe0\xef"};
constexpr CharacterSet euc_jp_win{"EUC-JP-MS", euc_jp_win_changes, "\x8e\x8f\xa1\xfe", CharacterSet::EucJp};
constexpr CharacterSet euc_jp_2004{"EUC-JISX0213", euc_jp_2004_changes, "\x8e\x8f\xa1\xfe", CharacterSet::EucJp};
constexpr CharacterSet sjis_docomo{"CP932", sjis_docomo_changes, "\x81\x9f\xe0\xfc"};
constexpr CharacterSet sjis_kddi{"CP932", sjis_kddi_changes, "\x81\x9f\xe0\xfc"};
constexpr CharacterSet sjis_softbank{"CP932", sjis_softbank_changes, "\x81\x9f\xe0\xfc"};
constexpr CharacterSet sjis_mac{"SJIS", sjis_mac_changes, "\x81\x9f\xe0\xed"};
constexpr CharacterSet sjis_2004{"SHIFT_JISX0213", sjis_2004_changes, "\x81\x9f\xe0\xfc"};
constexpr CharacterSet utf8_docomo{"UTF-8", utf8_docomo_changes, "\xc2\xf4", CharacterSet::Utf8};
constexpr CharacterSet utf8_kddi_a{"UTF-8", utf8_kddi_a_changes, "\xc2\xf4", CharacterSet::Utf8};
constexpr CharacterSet utf8_kddi_b{"UTF-8", utf8_kddi_b_changes, "\xc2\xf4", CharacterSet::Utf8};
constexpr CharacterSet utf8_softbank{"UTF-8", utf8_softbank_changes, "\xc2\xf4", CharacterSet::Utf8};
constexpr CharacterSet cp932{"CP932", cp932_changes, "\x81\x9f\xe0\xfc"};
constexpr CharacterSet sjis_win{"CP932", sjis_win_changes, "\x81\x9f\xe0\xfc"};
constexpr CharacterSet cp51932{"EUC-JP-MS", cp51932_changes, "\x8e\x8e\xa1\xfe"};
constexpr CharacterSet gb18030{"GB18030", gb18030_changes, "\x81\xfe", CharacterSet::Gb18030};
constexpr CharacterSet gb18030_2022{"GB18030", gb18030_2022_changes, "\x81\xfe", CharacterSet::Gb18030};
constexpr CharacterSet windows_1252{"CP1252", windows_1252_changes};
constexpr CharacterSet euc_cn{"EUC-CN", "", "\xa1\xa9\xb0\xf7"};
constexpr CharacterSet cp936{"GBK", cp936_changes, "\x81\xfe"};
constexpr CharacterSet euc_tw{"EUC-TW", euc_tw_changes, "\xa1\xa6\xc2\xc2\xc4\xfd", CharacterSet::EucTw};
constexpr CharacterSet big5{"BIG5", big5_changes, "\xa1\xc7\xc9\xf9"};
constexpr CharacterSet cp950{"BIG5", cp950_changes, "\x81\xfe"};
constexpr CharacterSet euc_kr{"EUC-KR", euc_kr_changes, "\xa1\xac\xb0\xc8\xca\xfd"};
constexpr CharacterSet uhc{"UHC", "", "\x81\xfd"};
constexpr CharacterSet armscii_8{"ARMSCII-8", armscii_8_changes};

using enum Encoding::Trait;

constexpr Encoding encodings[] = {
    {"BASE64", "BASE64", "", &base64_codec, ForTransfer},
    {"UUENCODE", "x-uuencode", "", &uuencode_codec, ForTransfer, 1},
    {"HTML-ENTITIES", "HTML-ENTITIES", "HTML html", &html_codec, ForTransfer},
    {"Quoted-Printable", "Quoted-Printable", "qprint", &quoted_printable_codec, ForTransfer},
    {"7bit", "7bit", "", &ascii_codec, AsciiCompatible, 1},
    {"8bit", "8bit", "binary", &fixed_width_codec, AsciiCompatible | TakesAnyNumber, 1},
    {"UCS-4", "UCS-4", "ISO-10646-UCS-4 UCS4", &fixed_width_codec, TakesAnyNumber | ReadsByteOrderMark, 4},
    {"UCS-4BE", "UCS-4BE", "byte4be", &fixed_width_codec, TakesAnyNumber, 4},
    {"UCS-4LE", "UCS-4LE", "byte4le", &fixed_width_codec, TakesAnyNumber | LittleEndian, 4},
    {"UCS-2", "UCS-2", "ISO-10646-UCS-2 UCS2 UNICODE", &fixed_width_codec, TakesAnyNumber | ReadsByteOrderMark, 2},
    {"UCS-2BE", "UCS-2BE", "byte2be", &fixed_width_codec, TakesAnyNumber, 2},
    {"UCS-2LE", "UCS-2LE", "byte2le", &fixed_width_codec, TakesAnyNumber | LittleEndian, 2},
    {"UTF-32", "UTF-32", "utf32", &fixed_width_codec, ReadsByteOrderMark, 4},
    {"UTF-32BE", "UTF-32BE", "", &fixed_width_codec, 0, 4},
    {"UTF-32LE", "UTF-32LE", "", &fixed_width_codec, LittleEndian, 4},
    {"UTF-16", "UTF-16", "utf16", &utf16_codec, ReadsByteOrderMark},
    {"UTF-16BE", "UTF-16BE", "", &utf16_codec, 0},
    {"UTF-16LE", "UTF-16LE", "", &utf16_codec, LittleEndian},
    {"UTF-8", "UTF-8", "utf8", &utf8_codec, AsciiCompatible},
    {"UTF-7", "UTF-7", "utf7", &utf7_codec, HasShifts},
    {"UTF7-IMAP", "", "mUTF-7", &imap_codec, HasShifts},
    {"ASCII", "US-ASCII",
     "ANSI_X3.4-1968 iso-ir-6 ANSI_X3.4-1986 ISO_646.irv:1991 US-ASCII ISO646-US us IBM367 IBM-367 cp367 csASCII",
     &ascii_codec, AsciiCompatible, 1},
    {"EUC-JP", "EUC-JP", "EUC EUC_JP eucJP x-euc-jp", &table_codec, AsciiCompatible, 0, &euc_jp},
    {"SJIS", "Shift_JIS", "x-sjis SHIFT-JIS", &table_codec, AsciiCompatible, 0, &sjis},
    {"eucJP-win", "EUC-JP", "eucJP-open eucJP-ms", &table_codec, AsciiCompatible, 0, &euc_jp_win},
    {"EUC-JP-2004", "EUC-JP", "EUC_JP-2004", &table_codec, AsciiCompatible, 0, &euc_jp_2004},
    {"SJIS-Mobile#DOCOMO", "Shift_JIS", "SJIS-DOCOMO shift_jis-imode x-sjis-emoji-docomo", &table_codec,
     AsciiCompatible, 0, &sjis_docomo},
    {"SJIS-Mobile#KDDI", "Shift_JIS", "SJIS-KDDI shift_jis-kddi x-sjis-emoji-kddi", &table_codec, AsciiCompatible, 0,
     &sjis_kddi},
    {"SJIS-Mobile#SOFTBANK", "Shift_JIS", "SJIS-SOFTBANK shift_jis-softbank x-sjis-emoji-softbank", &table_codec, 0, 0,
     &sjis_softbank},
    {"SJIS-mac", "Shift_JIS", "MacJapanese x-Mac-Japanese", &table_codec, 0, 0, &sjis_mac},
    {"SJIS-2004", "Shift_JIS", "SJIS2004 Shift_JIS-2004", &table_codec, 0, 0, &sjis_2004},
    {"UTF-8-Mobile#DOCOMO", "UTF-8", "UTF-8-DOCOMO UTF8-DOCOMO", &table_codec, AsciiCompatible, 0, &utf8_docomo},
    {"UTF-8-Mobile#KDDI-A", "UTF-8", "", &table_codec, AsciiCompatible, 0, &utf8_kddi_a},
    {"UTF-8-Mobile#KDDI-B", "UTF-8", "UTF-8-Mobile#KDDI UTF-8-KDDI UTF8-KDDI", &table_codec, AsciiCompatible, 0,
     &utf8_kddi_b},
    {"UTF-8-Mobile#SOFTBANK", "UTF-8", "UTF-8-SOFTBANK UTF8-SOFTBANK", &table_codec, AsciiCompatible, 0,
     &utf8_softbank},
    {"CP932", "Shift_JIS", "MS932 Windows-31J MS_Kanji", &table_codec, AsciiCompatible, 0, &cp932},
    {"SJIS-win", "Shift_JIS", "SJIS-ms SJIS-open", &table_codec, AsciiCompatible, 0, &sjis_win},
    {"CP51932", "CP51932", "cp51932", &table_codec, AsciiCompatible, 0, &cp51932},
    {"JIS", "ISO-2022-JP", "", &jis_codec, HasShifts},
    {"ISO-2022-JP", "ISO-2022-JP", "", &iso2022jp_codec, HasShifts},
    {"ISO-2022-JP-MS", "ISO-2022-JP", "ISO2022JPMS", &iso2022jp_ms_codec, HasShifts},
    {"GB18030", "GB18030", "gb-18030 gb-18030-2000", &table_codec, AsciiCompatible, 0, &gb18030},
    {"GB18030-2022", "GB18030-2022", "", &table_codec, AsciiCompatible, 0, &gb18030_2022},
    {"Windows-1252", "Windows-1252", "cp1252", &table_codec, AsciiCompatible, 1, &windows_1252},
    {"Windows-1254", "Windows-1254", "CP1254 CP-1254 WINDOWS-1254", &table_codec, AsciiCompatible, 1,
     &single_bytes<"WINDOWS-1254">},
    {"ISO-8859-1", "ISO-8859-1", "ISO8859-1 latin1", &fixed_width_codec, AsciiCompatible | TakesAnyNumber, 1},
    {"ISO-8859-2", "ISO-8859-2", "ISO8859-2 latin2", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-2">},
    {"ISO-8859-3", "ISO-8859-3", "ISO8859-3 latin3", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-3">},
    {"ISO-8859-4", "ISO-8859-4", "ISO8859-4 latin4", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-4">},
    {"ISO-8859-5", "ISO-8859-5", "ISO8859-5 cyrillic", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-5">},
    {"ISO-8859-6", "ISO-8859-6", "ISO8859-6 arabic", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-6">},
    {"ISO-8859-7", "ISO-8859-7", "ISO8859-7 greek", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-7">},
    {"ISO-8859-8", "ISO-8859-8", "ISO8859-8 hebrew", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-8">},
    {"ISO-8859-9", "ISO-8859-9", "ISO8859-9 latin5", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-9">},
    {"ISO-8859-10", "ISO-8859-10", "ISO8859-10 latin6", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-10">},
    {"ISO-8859-13", "ISO-8859-13", "ISO8859-13", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-13">},
    {"ISO-8859-14", "ISO-8859-14", "ISO8859-14 latin8", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-14">},
    {"ISO-8859-15", "ISO-8859-15", "ISO8859-15", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-15">},
    {"ISO-8859-16", "ISO-8859-16", "ISO8859-16", &table_codec, AsciiCompatible, 1, &single_bytes<"ISO-8859-16">},
    {"EUC-CN", "CN-GB", "CN-GB EUC_CN eucCN x-euc-cn gb2312", &table_codec, AsciiCompatible, 0, &euc_cn},
    {"CP936", "CP936", "CP-936 GBK", &table_codec, AsciiCompatible, 0, &cp936},
    {"HZ", "HZ-GB-2312", "", &hz_codec, HasShifts},
    {"EUC-TW", "EUC-TW", "EUC_TW eucTW x-euc-tw", &table_codec, AsciiCompatible, 0, &euc_tw},
    {"BIG-5", "BIG5", "CN-BIG5 BIG-FIVE BIGFIVE", &table_codec, AsciiCompatible, 0, &big5},
    {"CP950", "BIG5", "", &table_codec, AsciiCompatible, 0, &cp950},
    {"EUC-KR", "EUC-KR", "EUC_KR eucKR x-euc-kr", &table_codec, AsciiCompatible, 0, &euc_kr},
    {"UHC", "UHC", "CP949", &table_codec, AsciiCompatible, 0, &uhc},
    {"ISO-2022-KR", "ISO-2022-KR", "", &iso2022kr_codec, HasShifts},
    {"Windows-1251", "Windows-1251", "CP1251 CP-1251 WINDOWS-1251", &table_codec, AsciiCompatible, 1,
     &single_bytes<"WINDOWS-1251">},
    {"CP866", "CP866", "CP-866 IBM866 IBM-866", &table_codec, AsciiCompatible, 1, &single_bytes<"CP866">},
    {"KOI8-R", "KOI8-R", "KOI8R", &table_codec, AsciiCompatible, 1, &single_bytes<"KOI8-R">},
    {"KOI8-U", "KOI8-U", "KOI8U", &table_codec, AsciiCompatible, 1, &single_bytes<"KOI8-U">},
    {"ArmSCII-8", "ArmSCII-8", "ArmSCII8 ARMSCII-8 ARMSCII8", &table_codec, 0, 1, &armscii_8},
    {"CP850", "CP850", "CP-850 IBM850 IBM-850", &table_codec, AsciiCompatible, 1, &single_bytes<"CP850">},
    {"ISO-2022-JP-2004", "ISO-2022-JP-2004", "", &iso2022jp_2004_codec, HasShifts},
    {"ISO-2022-JP-MOBILE#KDDI", "ISO-2022-JP", "ISO-2022-JP-KDDI", &iso2022jp_kddi_codec, HasShifts},
    {"CP50220", "ISO-2022-JP", "cp50220raw cp50220-raw JIS-ms", &cp50220_codec, HasShifts},
    {"CP50221", "ISO-2022-JP", "", &cp50221_codec, HasShifts},
    {"CP50222", "ISO-2022-JP", "", &cp50222_codec, HasShifts},
};

bool has_alias(const Encoding& encoding, std::string_view name) {
    for (std::string_view rest = encoding.aliases; !rest.empty();) {
        const std::string_view alias = rest.substr(0, rest.find(' '));
        if (equals_ignoring_case(alias, name)) return true;
        rest.remove_prefix(std::min(alias.size() + 1, rest.size()));
    }
    return false;
}

/// Whether the text is the same decoded and in the encoding.
bool needs_no_conversion(String* text, const Encoding& encoding) {
    if (encoding.is_utf8()) return is_valid_utf8(text);
    return encoding.is(AsciiCompatible) && ascii_prefix_size(text->view()) == text->size();
}

} // namespace

bool Encoding::is_utf8() const { return codec == &utf8_codec; }
bool Encoding::is_utf16() const { return codec == &utf16_codec; }
bool Encoding::has_telling_leads() const {
    return is_utf8() || (characters && characters->shape != CharacterSet::Gb18030);
}

size_t Encoding::size_from_lead(unsigned char lead) const {
    if (characters && characters->shape != CharacterSet::Utf8) return CodeTable::of(*this).size_from_lead(lead);
    return lead < 0xc2 || lead > 0xf7 ? 1 : std::countl_one(lead);
}

std::span<const Encoding> all_encodings() { return encodings; }

const Encoding* find_encoding(std::string_view name) {
    const auto is_name = [name](std::string_view known) {
        return known.size() == name.size() && equals_ignoring_case(known, name);
    };
    static constinit const Encoding* latest = encodings;
    if (latest->name == name) return latest;
    for (const Encoding& encoding : encodings) {
        if (is_name(encoding.name)) return latest = &encoding;
    }
    for (const Encoding& encoding : encodings) {
        if (!name.empty() && is_name(encoding.mime_name)) return &encoding;
    }
    for (const Encoding& encoding : encodings) {
        if (has_alias(encoding, name)) return &encoding;
    }
    return nullptr;
}

void substitute(char32_t c, Substitution& substitution, FunctionRef<bool(char32_t)> put) {
    ++substitution.count;
    if (substitution.mode == Substitution::None) return;
    if (substitution.mode == Substitution::Character || c == invalid_codepoint) {
        if (!put(substitution.character)) put('?');
        return;
    }
    const auto number = static_cast<uint32_t>(c);
    const bool is_long = substitution.mode == Substitution::Long;
    for (const char letter : is_long ? fmt::format("U+{:X}", number) : fmt::format("&#x{:X};", number)) put(letter);
}

Rc<String> decode_slowly(std::string_view text, const Encoding& from, bool* is_valid) {
    Decoding result{StringBuilder(text.size())};
    from.codec->decode(from, text, result);
    if (is_valid) *is_valid = result.is_valid;
    return result.out.finish();
}

Rc<String> decode(String* text, const Encoding& from) {
    return needs_no_conversion(text, from) ? Rc(text) : decode_slowly(text->view(), from);
}

bool is_well_formed(String* text, const Encoding& encoding) {
    bool is_valid = needs_no_conversion(text, encoding);
    if (!is_valid && !encoding.is_utf8()) decode_slowly(text->view(), encoding, &is_valid);
    return is_valid;
}

Rc<String> encode(Rc<String> decoded, const Encoding& to, Substitution& substitution) {
    if (needs_no_conversion(decoded, to)) return decoded;
    StringBuilder out(decoded->size());
    to.codec->encode(to, decoded->view(), out, substitution);
    return out.finish();
}

size_t fitting_size(std::string_view decoded, const Encoding& to, size_t room,
                    FunctionRef<size_t(std::string_view)> measure) {
    // A character takes at least a byte, or half of one where two are joined.
    size_t fitting = 0, most = std::min(decoded.size(), 2 * room);
    while (fitting < most) {
        const size_t count = (fitting + most + 1) / 2;
        Substitution substitution;
        if (measure(encode(String::make(decoded.substr(0, size_of_characters(decoded, count))), to, substitution)
                        ->view()) <= room) {
            fitting = count;
        } else {
            most = count - 1;
        }
    }
    return size_of_characters(decoded, fitting);
}

} // namespace zou::mbstring
