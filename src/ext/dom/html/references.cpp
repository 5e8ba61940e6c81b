// The tokenizer's reading of character references.
#include "base/ascii.h"
#include "ext/dom/html/encodings.h"
#include "ext/dom/html/tokenizer.h"
#include "ext/standard/html_entities.h"
#include "ext/standard/utf8.h"

namespace zou::dom::html {

namespace {

void append(std::string& out, char32_t character) {
    StringBuilder bytes;
    append_utf8(bytes, character);
    out += bytes.view();
}

/// Those of Latin-1 need none, nor do six of them in capitals.
bool needs_semicolon(const HtmlEntity& entity) {
    const std::string_view name = entity.name;
    return !(entity.in_html4 && entity.in_html4 <= 0xff && name != "apos") && name != "AMP" && name != "COPY" &&
           name != "GT" && name != "LT" && name != "QUOT" && name != "REG";
}

const char* objection_to(char32_t code) {
    if (code == 0) return "null-character-reference";
    if (code > 0x10ffff) return "character-reference-outside-unicode-range";
    if (is_surrogate(code)) return "surrogate-character-reference";
    if ((code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe) return "noncharacter-character-reference";
    const bool is_control = code < ' ' ? code != '\t' && code != '\n' && code != '\f' : code >= 0x7f && code < 0xa0;
    return is_control ? "control-character-reference" : nullptr;
}

} // namespace

void Tokenizer::read_reference(std::string& out, bool is_in_attribute) {
    ++at_;
    if (peek() == '#') return read_numeric_reference(out);
    size_t whole = 0;
    while (is_alnum(peek(whole))) ++whole;
    const bool is_closed = whole && peek(whole) == ';';
    const HtmlEntity* entity = is_closed ? find_html_entity(input_.substr(at_, whole)) : nullptr;
    if (entity) at_ += whole + 1;
    constexpr size_t longest_without_semicolon = 6;
    for (size_t size = std::min(whole, longest_without_semicolon); !entity && size >= 2; --size) {
        const HtmlEntity* found = find_html_entity(input_.substr(at_, size));
        if (!found || needs_semicolon(*found)) continue;
        if (is_in_attribute && (size < whole || peek(size) == '=')) return void(out += '&');
        entity = found;
        at_ += size;
        complain("missing-semicolon-after-character-reference");
    }
    if (!entity) {
        if (is_closed) complain("unknown-named-character-reference", at_ + whole);
        return void(out += '&');
    }
    append(out, entity->first);
    if (entity->second) append(out, entity->second);
}

void Tokenizer::read_numeric_reference(std::string& out) {
    const size_t start = at_++;
    const int base = take("x") ? 16 : 10;
    if (digit_value(peek()) >= base) {
        complain("absence-of-digits-in-numeric-character-reference");
        out += input_.substr(start - 1, at_ - start + 1);
        return;
    }
    char32_t code = 0;
    for (; digit_value(peek()) < base; ++at_) code = std::min<char32_t>(code * base + digit_value(peek()), 0x110000);
    if (!take(';')) complain("missing-semicolon-after-character-reference");
    if (const char* objection = problems_ ? objection_to(code) : nullptr)
        problems_->push_back({objection, start, start, false});
    if (code >= 0x80 && code < 0xa0) code = windows_1252_character(static_cast<uint8_t>(code));
    append(out, code == 0 || code > 0x10ffff || is_surrogate(code) ? 0xfffd : code);
}

} // namespace zou::dom::html
