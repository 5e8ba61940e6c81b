#include "ext/dom/html/encodings.h"

#include "base/ascii.h"
#include "ext/dom/html/token.h"
#include "ext/iconv/converter.h"
#include "ext/standard/utf8.h"

#include <algorithm>
#include <array>
#include <map>

namespace zou::dom::html {

namespace {

using enum Encoding::Kind;

// The names and labels are those of the Encoding Standard (WHATWG, CC BY 4.0) that PHP knows.
constexpr Encoding encodings[] = {
    {"UTF-8", Utf8, "unicode-1-1-utf-8 utf8"},
    {"IBM866", SingleByte, "866 cp866 csibm866"},
    {"ISO-8859-2", SingleByte, "csisolatin2 iso-ir-101 iso8859-2 iso88592 iso_8859-2 iso_8859-2:1987 l2 latin2"},
    {"ISO-8859-3", SingleByte, "csisolatin3 iso-ir-109 iso8859-3 iso88593 iso_8859-3 iso_8859-3:1988 l3 latin3"},
    {"ISO-8859-4", SingleByte, "csisolatin4 iso-ir-110 iso8859-4 iso88594 iso_8859-4 iso_8859-4:1988 l4 latin4"},
    {"ISO-8859-5", SingleByte, "csisolatincyrillic cyrillic iso-ir-144 iso8859-5 iso88595 iso_8859-5 iso_8859-5:1988"},
    {"ISO-8859-6", SingleByte,
     "arabic asmo-708 csiso88596e csiso88596i csisolatinarabic ecma-114 iso-8859-6-e iso-8859-6-i iso-ir-127 "
     "iso8859-6 iso88596 iso_8859-6 iso_8859-6:1987"},
    {"ISO-8859-7", SingleByte,
     "csisolatingreek ecma-118 elot_928 greek greek8 iso-ir-126 iso8859-7 iso88597 iso_8859-7 iso_8859-7:1987 "
     "sun_eu_greek"},
    {"ISO-8859-8", SingleByte,
     "csiso88598e csisolatinhebrew hebrew iso-8859-8-e iso-ir-138 iso8859-8 iso88598 iso_8859-8 iso_8859-8:1988 "
     "visual"},
    {"ISO-8859-8-I", SingleByte, "csiso88598i logical", "ISO-8859-8"},
    {"ISO-8859-10", SingleByte, "csisolatin6 iso-ir-157 iso8859-10 iso885910 l6 latin6"},
    {"ISO-8859-13", SingleByte, "iso8859-13 iso885913"},
    {"ISO-8859-14", SingleByte, "iso8859-14 iso885914"},
    {"ISO-8859-15", SingleByte, "csisolatin9 iso8859-15 iso885915 iso_8859-15 l9"},
    {"ISO-8859-16", SingleByte, ""},
    {"KOI8-R", SingleByte, "cskoi8r koi koi8 koi8_r"},
    {"KOI8-U", SingleByte, "koi8-ru"},
    {"macintosh", SingleByte, "csmacintosh mac x-mac-roman"},
    {"windows-874", SingleByte, "dos-874 iso-8859-11 iso8859-11 iso885911 tis-620"},
    {"windows-1250", SingleByte, "cp1250 x-cp1250"},
    {"windows-1251", SingleByte, "cp1251 x-cp1251"},
    {"windows-1252", SingleByte,
     "ansi_x3.4-1968 ascii cp1252 cp819 csisolatin1 ibm819 iso-8859-1 iso-ir-100 iso8859-1 iso88591 iso_8859-1 "
     "iso_8859-1:1987 l1 latin1 us-ascii x-cp1252"},
    {"windows-1253", SingleByte, "cp1253 x-cp1253"},
    {"windows-1254", SingleByte,
     "cp1254 csisolatin5 iso-8859-9 iso-ir-148 iso8859-9 iso88599 iso_8859-9 iso_8859-9:1989 l5 latin5 x-cp1254"},
    {"windows-1255", SingleByte, "cp1255 x-cp1255"},
    {"windows-1256", SingleByte, "cp1256 x-cp1256"},
    {"windows-1257", SingleByte, "cp1257 x-cp1257"},
    {"windows-1258", SingleByte, "cp1258 x-cp1258"},
    {"x-mac-cyrillic", SingleByte, "x-mac-ukrainian", "MAC-CYRILLIC"},
    {"GBK", MultiByte, "chinese csgb2312 csiso58gb231280 gb2312 gb_2312 gb_2312-80 iso-ir-58 x-gbk"},
    {"gb18030", MultiByte, ""},
    {"Big5", MultiByte, "big5-hkscs cn-big5 csbig5 x-x-big5"},
    {"EUC-JP", MultiByte, "cseucpkdfmtjapanese x-euc-jp", "EUC-JP-MS"},
    {"ISO-2022-JP", MultiByte, "csiso2022jp"},
    {"Shift_JIS", MultiByte, "csshiftjis ms932 ms_kanji shift-jis sjis windows-31j x-sjis", "CP932"},
    {"EUC-KR", MultiByte,
     "cseuckr csksc56011987 iso-ir-149 korean ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 windows-949", "CP949"},
    {"replacement", Replacement, "csiso2022kr hz-gb-2312 iso-2022-cn iso-2022-cn-ext iso-2022-kr"},
    {"UTF-16BE", MultiByte, ""},
    {"UTF-16LE", MultiByte, "utf-16"},
    {"x-user-defined", UserDefined, ""},
};

constexpr char32_t replacement = 0xfffd;

/// Where the standard's tables are not the C library's.
constexpr struct {
    std::string_view encoding;
    uint8_t byte;
    char32_t character;
} corrections[] = {{"KOI8-U", 0xae, 0x45e},     {"KOI8-U", 0xbe, 0x40e},       {"macintosh", 0xc6, 0x2206},
                   {"macintosh", 0xf0, 0xf8ff}, {"windows-1255", 0xca, 0x5ba}, {"x-mac-cyrillic", 0xff, 0x20ac}};

/// The characters of the bytes from 128 on.
using UpperHalf = std::array<char32_t, 128>;

/// Each byte is converted alone, since iconv would join letters and their accents.
const UpperHalf& upper_half(const Encoding& encoding) {
    [[clang::no_destroy]] static std::map<const Encoding*, UpperHalf> tables;
    if (const auto found = tables.find(&encoding); found != tables.end()) return found->second;
    UpperHalf table;
    for (char32_t byte = 128; byte < 256; ++byte) {
        const char c = static_cast<char>(byte);
        const Rc<String> text = convert_charset({&c, 1}, encoding.converter, "UTF-8");
        size_t at = 0;
        table[byte - 128] = encoding.kind == UserDefined ? 0xf700 + byte
                            : text && text->size()       ? read_utf8(text->view(), at)
                            : byte < 0xa0                ? byte
                                                         : replacement;
    }
    for (const auto& [name, byte, character] : corrections) {
        if (name == encoding.name) table[byte - 128] = character;
    }
    return tables[&encoding] = table;
}

Rc<String> mend_utf8(std::string_view text) {
    if (is_valid_utf8(text)) return String::make(text);
    StringBuilder out;
    for (size_t at = 0; at < text.size();) {
        const char32_t character = read_utf8(text, at);
        append_utf8(out, character == invalid_codepoint ? replacement : character);
    }
    return out.finish();
}

Rc<String> decode_multibyte(std::string_view text, const Encoding& from) {
    const std::string_view name = from.name;
    const char* converter = name == "GBK" ? "GB18030" : from.converter;
    const bool is_wide = name.starts_with("UTF-16");
    StringBuilder out;
    for (Conversion result; (result = convert_charset(out, text, converter, "UTF-8")) != Conversion::Complete;) {
        // A pair that is no character counts as one fault, unless its second byte is ASCII.
        const size_t size = result != Conversion::Illegal                      ? text.size()
                            : is_wide || (text.size() > 1 && (text[1] & 0x80)) ? 2
                                                                               : 1;
        const Rc<String> extension =
            name == "Big5" ? convert_charset(text.substr(0, 2), "BIG5-HKSCS", "UTF-8") : nullptr;
        out += extension ? extension->view() : replacement_character;
        text.remove_prefix(std::min(extension ? 2 : size, text.size()));
        if (text.empty()) break;
    }
    return out.finish();
}

} // namespace

const Encoding& utf8_encoding() { return encodings[0]; }

const Encoding* find_encoding(std::string_view label) {
    while (!label.empty() && is_blank(label.front())) label.remove_prefix(1);
    while (!label.empty() && is_blank(label.back())) label.remove_suffix(1);
    for (const Encoding& encoding : encodings) {
        if (equals_ignoring_case(label, encoding.name)) return &encoding;
        for (std::string_view rest = encoding.other_labels; !rest.empty();) {
            const std::string_view other = rest.substr(0, rest.find(' '));
            if (equals_ignoring_case(label, other)) return &encoding;
            rest.remove_prefix(std::min(other.size() + 1, rest.size()));
        }
    }
    return nullptr;
}

char32_t windows_1252_character(uint8_t byte) {
    static const Encoding* const encoding = find_encoding("windows-1252");
    return byte < 128 ? byte : upper_half(*encoding)[byte - 128];
}

Rc<String> decode(std::string_view text, const Encoding& from) {
    if (from.kind == Utf8) return mend_utf8(text);
    if (from.kind == MultiByte) return decode_multibyte(text, from);
    if (from.kind == Replacement) return String::empty();
    const UpperHalf& table = upper_half(from);
    StringBuilder out;
    for (const char c : text) c & 0x80 ? append_utf8(out, table[c & 0x7f]) : void(out += c);
    return out.finish();
}

Rc<String> encode(std::string_view text, const Encoding& to) {
    if (to.kind == Replacement) return String::empty();
    const Rc<String> valid = mend_utf8(text);
    if (to.kind == Utf8) return valid;
    text = valid->view();
    StringBuilder out;
    if (to.kind == MultiByte) {
        while (convert_charset(out, text, "UTF-8", to.converter) != Conversion::Complete && !text.empty()) {
            size_t size = 0;
            read_utf8(text, size);
            text.remove_prefix(size);
            out += '?';
        }
        return out.finish();
    }
    const UpperHalf& table = upper_half(to);
    for (size_t at = 0; at < text.size();) {
        const char32_t character = read_utf8(text, at);
        const ptrdiff_t index = character < 128 ? 0 : std::ranges::find(table, character) - table.begin();
        out += static_cast<char>(character < 128                            ? character
                                 : index == 128 || character == replacement ? '?'
                                                                            : 128 + index);
    }
    return out.finish();
}

} // namespace zou::dom::html
