#include "ext/mbstring/kana.h"

#include "base/ascii.h"
#include "ext/mbstring/codecs/codec.h"
#include "ext/mbstring/state.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

namespace zou::mbstring {

namespace {

constexpr char32_t first_narrow = 0xff61, voiced_mark = 0xff9e, semi_voiced_mark = 0xff9f;
constexpr char32_t to_wide_ascii = 0xfee0, to_katakana = 0x60;

/// The full-width form of each character from `first_narrow` on.
constexpr std::u32string_view wide_forms =
    U"。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセソタチツテトナニヌネノ"
    U"ハヒフヘホマミムメモヤユヨラリルレロワン゛゜";
constexpr std::u32string_view takes_voiced_mark = U"カキクケコサシスセソタチツテトハヒフヘホ";
constexpr std::u32string_view takes_semi_voiced_mark = takes_voiced_mark.substr(15);
constexpr std::u32string_view old_katakana = U"ヮヰヱ", modern_katakana = U"ワイエ";
constexpr std::u32string_view narrow_symbols = U"\\¥~‾'\"", wide_symbols = U"￥￥￣￣’”";
constexpr std::u32string_view symbols_to_narrow = U"￥＼￣‾‘’“”", narrowed_symbols = U"\\\\~~''\"\"";

bool is_katakana(char32_t c) { return is_between(c, U'ァ', U'ヴ'); }
bool is_hiragana(char32_t c) { return is_between(c, U'ぁ', U'ん'); }
char32_t narrow_form(char32_t wide) { return first_narrow + wide_forms.find(wide); }

/// The character of `to` that is where `c` is in `from`, or else `c`.
char32_t translate(char32_t c, std::u32string_view from, std::u32string_view to) {
    const size_t at = from.find(c);
    return at == not_found ? c : to[at];
}

/// Whether the options change the width of an ASCII character: `letters` are those for all, letters and digits.
bool selects(KanaOptions options, const char* letters, char32_t c) {
    if (!is_between(c, '!', '}')) return false;
    const char byte = static_cast<char>(c);
    return (options.has(letters[0]) && !std::strchr("\"'\\", byte)) || (options.has(letters[1]) && is_alpha(byte)) ||
           (options.has(letters[2]) && is_digit(byte));
}

/// `at` moves past a mark that is joined to the character.
char32_t widen_kana(char32_t c, std::string_view text, size_t& at, KanaOptions options) {
    char32_t wide = wide_forms[c - first_narrow];
    if (size_t after = at; options.has('V') && at < text.size()) {
        const char32_t mark = read_character(text, after), plain = wide;
        if (mark == voiced_mark && takes_voiced_mark.find(plain) != not_found) wide += 1;
        if (mark == voiced_mark && plain == U'ウ' && options.has('K')) wide = U'ヴ';
        if (mark == semi_voiced_mark && takes_semi_voiced_mark.find(plain) != not_found) wide += 2;
        if (wide != plain) at = after;
    }
    return options.has('H') && is_katakana(wide) ? wide - to_katakana : wide;
}

void append_narrow_kana(StringBuilder& out, char32_t katakana) {
    katakana = translate(katakana, old_katakana, modern_katakana);
    if (wide_forms.find(katakana) != not_found) return append_character(out, narrow_form(katakana));
    const bool is_semi_voiced = takes_semi_voiced_mark.find(katakana - 2) != not_found;
    append_character(out, narrow_form(katakana == U'ヴ' ? U'ウ' : katakana - 1 - is_semi_voiced));
    append_character(out, is_semi_voiced ? semi_voiced_mark : voiced_mark);
}

char32_t convert_other(char32_t c, KanaOptions options) {
    if (selects(options, "ARN", c)) return c + to_wide_ascii;
    if (selects(options, "arn", c - to_wide_ascii)) return c - to_wide_ascii;
    if (options.has('a') && c == U'−') return '-';
    if (options.has('S') && c == ' ') return U'　';
    if (options.has('s') && c == U'　') return ' ';
    if (options.has('M')) c = translate(c, narrow_symbols, wide_symbols);
    if (options.has('m')) c = translate(c, symbols_to_narrow, narrowed_symbols);
    if ((options.has('k') || options.has('h')) && !is_katakana(c) && wide_forms.find(c) != not_found)
        return narrow_form(c);
    if (options.has('C') && (is_hiragana(c) || c == U'ゝ' || c == U'ゞ')) return c + to_katakana;
    if (options.has('c') && (is_hiragana(c - to_katakana) || c == U'ヽ' || c == U'ヾ')) return c - to_katakana;
    return c;
}

Rc<String> mb_convert_kana(String* string, std::string_view mode, String* name) {
    for (const char letter : mode) {
        if (!letter || !std::strchr("ARNSKHMCarnskhmcV", letter))
            throw_argument_error(2, "contains invalid flag: '{}'", letter);
    }
    const KanaOptions options(mode);
    for (const std::string_view pair :
         {"Aa", "Rr", "Ra", "Ar", "Nn", "Na", "An", "Ss", "Kk", "Hh", "Mm", "Cc", "HK", "hC", "hc", "kC", "kc"}) {
        if (options.has(pair[0]) && options.has(pair[1]))
            throw_argument_error(2, "must not combine '{}' and '{}' flags", pair[0], pair[1]);
    }
    const Encoding& encoding = encoding_argument(name, 3);
    return encode(convert_kana(decode(string, encoding)->view(), options), encoding);
}

constexpr BuiltinFunction functions[] = {
    function<mb_convert_kana>(
        "mb_convert_kana(string $string, string $mode = \"KV\", ?string $encoding = null): string"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

} // namespace

Rc<String> convert_kana(std::string_view decoded, KanaOptions options) {
    StringBuilder out(decoded.size());
    for (size_t at = 0; at < decoded.size();) {
        const char32_t c = read_character(decoded, at);
        if ((options.has('K') || options.has('H')) && is_between(c, first_narrow, semi_voiced_mark)) {
            append_character(out, widen_kana(c, decoded, at, options));
        } else if ((options.has('k') && is_katakana(c)) || (options.has('h') && is_hiragana(c))) {
            append_narrow_kana(out, is_hiragana(c) ? c + to_katakana : c);
        } else {
            append_character(out, convert_other(c, options));
        }
    }
    return out.finish();
}

} // namespace zou::mbstring
