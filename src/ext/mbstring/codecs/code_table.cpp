#include "ext/mbstring/codecs/code_table.h"

#include "base/ascii.h"
#include "base/permanent.h"
#include "ext/iconv/converter.h"
#include "runtime/errors.h"

#include <algorithm>

namespace zou::mbstring {

namespace {

ZOU_INLINE void append_code(StringBuilder& out, Code code) {
    if (code > 0xffff) [[unlikely]] {
        if (code > 0xffffff) out += static_cast<char>(code >> 24);
        out += static_cast<char>(code >> 16);
    }
    if (code > 0xff) out += static_cast<char>(code >> 8);
    out += static_cast<char>(code);
}

/// Null unless all of it converts.
Rc<String> ask_c_library(std::string_view input, const char* from, const char* to) {
    StringBuilder out;
    const Conversion result = convert_charset(out, input, from, to);
    if (result == Conversion::Unsupported) throw_error("The C library cannot convert from {} to {}", from, to);
    return result == Conversion::Complete && out.size() > 0 ? out.finish() : nullptr;
}

/// How many bytes the code takes, or else the malformed start of one, for the shapes in which each byte must fit.
size_t size_of_long_code(CharacterSet::Shape shape, std::string_view bytes, size_t size_from_lead) {
    const auto fits = [&](size_t at, char32_t first, char32_t last) {
        return at < bytes.size() && is_between(static_cast<unsigned char>(bytes[at]), first, last);
    };
    size_t size = 0;
    switch (shape) {
    case CharacterSet::Gb18030:
        if (!fits(1, '0', '9') || !(fits(0, 0x81, 0x84) || fits(0, 0x90, 0xe3))) return 2;
        return fits(2, 0x81, 0xfe) ? 4 : 3;
    case CharacterSet::EucTw: return size_from_lead < 4 || !fits(1, 0xa1, 0xb0) ? 2 : fits(2, 0xa1, 0xfe) ? 4 : 3;
    case CharacterSet::Utf8: return read_utf8(bytes, size), size;
    default: return size_from_lead;
    }
}

void decode_by_table(const Encoding& encoding, std::string_view bytes, Decoding& result) {
    CodeTable& table = CodeTable::of(encoding);
    const CharacterSet::Shape shape = encoding.characters->shape;
    const bool keeps_ascii = encoding.is(Encoding::AsciiCompatible);
    for (size_t at = 0; at < bytes.size();) {
        Code code = static_cast<unsigned char>(bytes[at]);
        if (code < 0x80 && keeps_ascii) {
            result.out += bytes[at++];
            continue;
        }
        size_t size = table.size_from_lead(code);
        if (size > 1 && shape > CharacterSet::EucJp) size = size_of_long_code(shape, bytes.substr(at), size);
        if (size > bytes.size() - at) return result.put_malformed();
        for (++at; --size; ++at) code = code << 8 | static_cast<unsigned char>(bytes[at]);
        table.put(code, result);
    }
}

void encode_by_table(const Encoding& encoding, std::string_view decoded, StringBuilder& out,
                     Substitution& substitution) {
    CodeTable::of(encoding).put_codes(
        decoded, substitution, [&](Code code, char32_t) { return code != no_code && (append_code(out, code), true); });
}

} // namespace

constexpr Codec table_codec{decode_by_table, encode_by_table};

CodeTable& CodeTable::of(const Encoding& encoding) {
    static const std::span<CodeTable*> tables = make_permanent_array<CodeTable*>(all_encodings().size());
    CodeTable*& table = tables[&encoding - all_encodings().data()];
    if (!table) table = new CodeTable(*encoding.characters);
    return *table;
}

CodeTable::CodeTable(const CharacterSet& set)
    : set_(set), characters_(static_cast<char32_t*>(allocate_permanent(cached * sizeof(char32_t)))),
      codes_(static_cast<Code*>(allocate_permanent(cached * sizeof(Code)))) {
    std::fill_n(sizes_, std::size(sizes_), 1);
    for (size_t i = 0; i < set.leads.size(); i += 2)
        std::fill(sizes_ + static_cast<uint8_t>(set.leads[i]), sizes_ + static_cast<uint8_t>(set.leads[i + 1]) + 1, 2);
    if (set.shape == CharacterSet::EucJp) sizes_[0x8f] = 3;
    if (set.shape == CharacterSet::EucTw) sizes_[0x8e] = 4;
    apply_changes();
}

void CodeTable::apply_changes() {
    char direction = '=';
    Code next_code = 0;
    for (const char* at = set_.changes; *at; at += *at == ' ') {
        const auto number = [&at] {
            uint32_t value = 0;
            for (; digit_value(*at) < 16; ++at) value = value * 16 + digit_value(*at);
            return value;
        };
        const auto take = [&at](char symbol) { return *at == symbol && ++at; };
        Code last = next_code;
        if (const char after = at[std::strcspn(at, "<=> ")]; after && after != ' ') {
            next_code = number();
            last = take('-') ? number() : next_code;
            direction = *at++;
        }
        char32_t c = digit_value(*at) < 16 ? number() : invalid_codepoint;
        if (*at == '+') {
            StringBuilder sequence;
            for (append_character(sequence, c); take('+');) append_character(sequence, number());
            sequence_codes_.emplace(sequences_.emplace_back(sequence.view()), next_code);
            c = last_codepoint + sequences_.size();
        }
        for (; next_code <= last; c += c != invalid_codepoint) change(direction, next_code++, c);
    }
}

void CodeTable::change(char direction, Code code, char32_t c) {
    if (direction != '<') (code < cached ? characters_[code] : changed_characters_[code]) = c;
    if (direction != '>' && c <= last_codepoint) (c < cached ? codes_[c] : changed_codes_[c]) = code;
}

char32_t CodeTable::look_up_character(Code code) {
    if (code == 0) return 0;
    if (const auto found = changed_characters_.find(code); found != changed_characters_.end()) return found->second;
    StringBuilder bytes;
    append_code(bytes, code);
    const Rc<String> text = ask_c_library(bytes.view(), set_.iconv_name, "UTF-8");
    size_t size = 0;
    char32_t c = text ? read_utf8(text->view(), size) : invalid_codepoint;
    if (text && size < text->size()) c = invalid_codepoint;
    return code < cached ? characters_[code] = c : c;
}

Code CodeTable::look_up_code(char32_t c) {
    if (c == 0) return 0;
    if (const auto found = changed_codes_.find(c); found != changed_codes_.end()) return found->second;
    StringBuilder text;
    append_character(text, c);
    Code code = no_code;
    if (const Rc<String> bytes = is_scalar_value(c) ? ask_c_library(text.view(), "UTF-8", set_.iconv_name) : nullptr) {
        Code given = 0;
        for (const unsigned char byte : bytes->view()) given = given << 8 | byte;
        // The C library writes some characters as others that look alike.
        const size_t size = size_from_lead(bytes->data()[0]);
        const bool is_one_code = size == bytes->size() || (size > 1 && set_.shape > CharacterSet::EucJp);
        if (is_one_code && (character_of(given) == c || set_.shape == CharacterSet::Utf8)) code = given;
    }
    return c < cached ? codes_[c] = code : code;
}

std::pair<size_t, Code> CodeTable::sequence_at(std::string_view decoded) const {
    const std::string_view start = decoded.substr(0, size_of_characters(decoded, 2));
    std::pair<size_t, Code> longest;
    for (auto at = sequence_codes_.lower_bound(start); at != sequence_codes_.end() && at->first.starts_with(start);
         ++at) {
        const size_t common =
            std::mismatch(decoded.begin(), decoded.end(), at->first.begin(), at->first.end()).first - decoded.begin();
        const bool is_whole = common == at->first.size(), is_announced = decoded.starts_with("\xef\xa1");
        if (is_whole || (is_announced && common > longest.first && !is_continuation_byte(at->first[common])))
            longest = {common, is_whole ? at->second : no_code};
    }
    return longest;
}

} // namespace zou::mbstring
