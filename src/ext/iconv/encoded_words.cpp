#include "ext/iconv/encoded_words.h"

#include "base/ascii.h"
#include "ext/standard/encodings.h"
#include "ext/standard/text.h"

namespace zou {

std::optional<EncodedWord> EncodedWord::at_start_of(std::string_view header) {
    constexpr size_t longest_charset = 80;
    const size_t mark = header.starts_with("=?") ? header.substr(0, longest_charset).find('?', 2) : not_found;
    if (mark == not_found || mark + 2 >= header.size() || header[mark + 2] != '?') return {};
    const char letter = to_upper(header[mark + 1]);
    if (letter != 'B' && letter != 'Q') return {};
    const size_t start = mark + 3, end = header.find("?=", start);
    EncodedWord word{header.substr(2, mark - 2), header.substr(start, end - start), letter == 'B', end != not_found};
    word.size = word.is_closed ? end + 2 : header.size();
    if (!word.is_closed && word.text.ends_with('?')) word.text.remove_suffix(1);
    return word;
}

Rc<String> EncodedWord::bytes() const {
    if (is_base64) return base64_decode(text, false);
    StringBuilder out(text.size());
    for (size_t at = 0; at < text.size(); ++at) {
        const int escaped = text[at] == '=' ? hex_pair_at(text, at + 1) : -1;
        out += escaped >= 0 ? static_cast<char>(escaped) : text[at] == '_' ? ' ' : text[at];
        if (escaped >= 0) at += 2;
    }
    return out.finish();
}

Rc<String> encode_word_text(std::string_view bytes, bool is_base64, bool (*is_kept)(char)) {
    if (is_base64) return base64_encode(bytes);
    StringBuilder text;
    for (const char byte : bytes) is_kept(byte) ? void(text += byte) : append_hex_escape(text, "=", byte);
    return text.finish();
}

} // namespace zou
