// Escaping text for HTML and XML, and reading their entities.
#include "ext/iconv/converter.h"
#include "ext/standard/byte_blocks.h"
#include "ext/standard/html_entities.h"
#include "ext/standard/multibyte_charsets.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/builtin.h"
#include "runtime/settings.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace zou {

namespace {

enum Flag { SingleQuotes = 1, DoubleQuotes = 2, IgnoreInvalid = 4, SubstituteInvalid = 8, Disallowed = 128 };
enum Doctype { Html401 = 0, Xml1 = 16, Xhtml = 32, Html5 = 48 };

using Entity = HtmlEntity;

constexpr Entity entities[] = {
#define ENTITY(...) {__VA_ARGS__},
#include "ext/standard/html_entities.def"
#undef ENTITY
};

using Characters = std::pair<char32_t, char32_t>; ///< The second is usually 0.
using EntityNames = std::map<Characters, const char*>;

const EntityNames& entity_names(bool of_html5) {
    static constinit EntityNames* tables[2] = {};
    if (!tables[of_html5]) {
        EntityNames& names = *(tables[of_html5] = new EntityNames);
        for (const Entity& entity : entities) {
            if (of_html5 && entity.is_preferred) names[{entity.first, entity.second}] = entity.name;
            if (!of_html5 && entity.in_html4) names[{entity.in_html4, 0}] = entity.name;
        }
    }
    return *tables[of_html5];
}

constexpr bool is_special(char32_t c) { return c == '&' || c == '<' || c == '>' || c == '"' || c == '\''; }

/// The length of the start of `text` that is ASCII, and has no special character and no NUL.
ZOU_INLINE size_t plain_size(std::string_view text) {
    for (size_t start = 0;; start += block_size) {
        const __m128i bytes = first_block({text.data() + start, text.size() - start});
        __m128i special = _mm_cmplt_epi8(bytes, _mm_set1_epi8(1));
#pragma unroll
        for (const char byte : {'&', '<', '>', '"', '\''}) special |= _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
        if (const unsigned places = _mm_movemask_epi8(special)) return start + std::countr_zero(places);
    }
}

/// Where Apple's own table for Mac OS Roman differs from iconv's.
constexpr std::pair<char, char32_t> apple_characters[] = {{'\xc6', 0x2206}, {'\xf0', 0xf8ff}};

/// The character set and the flags of one call.
class Dialect {
public:
    Dialect(int64_t flags, String* encoding, bool has_all_names) : flags_(flags), doctype_(flags & Html5) {
        static constinit uint32_t generation_with_utf8 = ~0u;
        if (encoding && encoding->size() > 0) {
            if (encoding->view() != "UTF-8") choose_charset(encoding->view());
        } else if (generation_with_utf8 != settings.generation) {
            const std::string_view internal = setting_text("internal_encoding");
            choose_charset(internal.empty() ? setting_text("default_charset") : internal);
            if (!charset_) generation_with_utf8 = settings.generation;
        }
        has_all_names_ = has_all_names && !is_multibyte() && doctype_ != Xml1;
    }

    void notice_if_partial() const {
        if (is_multibyte())
            function_notice("Only basic entities substitution is supported for multi-byte encodings other than UTF-8; "
                            "functionality is equivalent to htmlspecialchars");
    }

    Rc<String> escape(String* string, bool double_encode) const {
        const std::string_view text = string->view();
        const bool looks_at_all = (flags_ & Disallowed) || (has_all_names_ && doctype_ == Html5);
        StringBuilder out;
        size_t done = 0;
        for (size_t at = 0; at < text.size();) {
            if (!looks_at_all) at += plain_size(text.substr(at));
            if (at == text.size()) break;
            const size_t start = at;
            const char32_t c = text[at] & 0x80 ? read_character(text, at) : text[at++];
            const auto put = [&](std::string_view replacement) __attribute__((always_inline)) -> StringBuilder& {
                if (done == 0) out.extend(text.size() + text.size() / 4 + 16), out.truncate(0);
                out += text.substr(done, start - done);
                done = at;
                return out += replacement;
            };
            const char* replacement_character = charset_ ? "&#xFFFD;" : "\xef\xbf\xbd";
            if (c == invalid_codepoint) {
                if (!(flags_ & (IgnoreInvalid | SubstituteInvalid))) return String::empty();
                put(flags_ & IgnoreInvalid ? "" : replacement_character);
            } else if (size_t end = start; c == '&' && !double_encode && read_entity(text, end, true)) {
                at = end;
            } else if (c >= 0x80 && !has_all_names_ && !looks_at_all) {
                continue;
            } else if (!has_all_names_ && (c == '<' || c == '>' || c == '&')) {
                c == '&' ? put("&amp;") : put(c == '<' ? "&lt;" : "&gt;");
            } else if (const char* name = name_at(c, text, at)) {
                (put("&") += name) += ';';
            } else if ((flags_ & Disallowed) && !allows(c) && (c != 0x7f || knows_characters())) {
                put(replacement_character);
            }
        }
        return done == 0 ? Rc(string) : (out += text.substr(done)).finish();
    }

    Rc<String> unescape(String* string) const {
        const std::string_view text = string->view();
        StringBuilder out;
        size_t done = 0;
        for (size_t start = 0, end; (end = start = text.find('&', start)) != not_found; ++start) {
            const std::optional<Characters> characters = read_entity(text, end, false);
            if (!characters || is_kept_quote(characters->first)) continue;
            if (const Rc<String> bytes = encode(*characters)) {
                (out += text.substr(done, start - done)) += bytes->view();
                done = end;
            }
        }
        return done == 0 ? Rc(string) : (out += text.substr(done)).finish();
    }

    ArrayRc table() const {
        ArrayRc result;
        const auto add = [&](Characters characters, const char* name) {
            const Rc<String> bytes = name ? encode(characters) : nullptr;
            if (bytes) result.set(bytes, String::make(fmt::format("&{};", name)));
        };
        EntityNames names = has_all_names_ ? entity_names(doctype_ == Html5) : EntityNames();
        for (const char c : std::string_view("\"&'<>")) names[{c, 0}] = special_name(c);
        for (const auto& [characters, name] : names) add(characters, name);
        return result;
    }

private:
    /// Whether bytes are read as characters of Unicode, and not just passed on.
    bool knows_characters() const { return !charset_ || has_all_names_ || charset_ == "ISO-8859-1"; }
    bool is_multibyte() const { return multibyte_ != Multibyte::None; }

    void choose_charset(std::string_view name) {
        if (name.empty() || equals_ignoring_case(name, "UTF-8")) return;
        // The name that iconv knows comes first.
        constexpr const char* charsets[] = {
            " ISO-8859-1 iso-8859-1 iso8859-1 ",    " ISO-8859-5 iso-8859-5 iso8859-5 ",
            " ISO-8859-15 iso-8859-15 iso8859-15 ", " CP1251 cp1251 windows-1251 win-1251 1251 ",
            " CP1252 cp1252 windows-1252 1252 ",    " CP866 cp866 866 ibm866 ",
            " KOI8-R koi8-r koi8-ru koi8r ",        " MACINTOSH macroman ",
        };
        constexpr std::pair<const char*, Multibyte> multibyte_charsets[] = {
            {" big5 950 ", Multibyte::Big5},
            {" big5-hkscs ", Multibyte::Big5Hkscs},
            {" gb2312 936 ", Multibyte::Gb2312},
            {" shift_jis sjis 932 sjis-win cp932 ", Multibyte::ShiftJis},
            {" eucjp euc-jp eucjp-win ", Multibyte::EucJp},
        };
        const std::string word = ' ' + to_lower(name) + ' ';
        for (const char* names : charsets) {
            if (std::strstr(names, word.c_str())) charset_ = std::string(names + 1, std::strchr(names + 1, ' '));
        }
        for (const auto& [names, kind] : multibyte_charsets) {
            if (std::strstr(names, word.c_str())) charset_ = name, multibyte_ = kind;
        }
        if (charset_) return;
        function_warning("Charset \"{}\" is not supported, assuming UTF-8", name);
    }

    char32_t read_character(std::string_view text, size_t& at) const {
        if (!charset_ || !(text[at] & 0x80)) return read_utf8_leniently(text, at);
        constexpr char32_t nameless = 0xfffd;
        if (is_multibyte()) return skip_character(multibyte_, text, at) ? nameless : invalid_codepoint;
        const std::string_view byte = text.substr(at++, 1);
        for (const auto& [own, c] : apple_characters) {
            if (charset_ == "MACINTOSH" && byte[0] == own) return c;
        }
        const Rc<String> utf8 = has_all_names_ ? convert_charset(byte, charset_->c_str(), "UTF-8") : nullptr;
        size_t first = 0;
        return utf8 ? read_utf8(utf8->view(), first) : nameless;
    }

    /// Null if the character set lacks them.
    Rc<String> encode(Characters characters) const {
        for (const auto& [byte, c] : apple_characters) {
            if (characters.first == c && charset_ == "MACINTOSH") return String::make({&byte, 1});
        }
        StringBuilder utf8;
        append_utf8(utf8, characters.first);
        if (characters.second) append_utf8(utf8, characters.second);
        if (!charset_ || (characters.first < 0x80 && !characters.second)) return utf8.finish();
        return is_multibyte() ? nullptr : convert_charset(utf8.view(), "UTF-8", charset_->c_str());
    }

    bool is_kept_quote(char32_t c) const {
        return (c == '"' && !(flags_ & DoubleQuotes)) || (c == '\'' && !(flags_ & SingleQuotes));
    }

    const char* special_name(char32_t c) const {
        if (is_kept_quote(c)) return nullptr;
        if (c == '\'') return doctype_ == Html401 || (doctype_ == Xhtml && has_all_names_) ? "#039" : "apos";
        return c == '&' ? "amp" : c == '<' ? "lt" : c == '>' ? "gt" : "quot";
    }

    /// The name of `c`, or of it and the character at `at`, which is then passed.
    const char* name_at(char32_t c, std::string_view text, size_t& at) const {
        if (has_all_names_ && c != '&') {
            const EntityNames& names = entity_names(doctype_ == Html5);
            size_t after = at;
            const char32_t second = doctype_ == Html5 && at < text.size() ? read_character(text, after) : 0;
            if (const auto pair = names.find({c, second}); second && pair != names.end())
                return at = after, pair->second;
            if (const auto single = names.find({c, 0}); !is_special(c) && single != names.end()) return single->second;
        }
        return is_special(c) ? special_name(c) : nullptr;
    }

    bool allows(char32_t c) const {
        if (c < ' ') return c == '\t' || c == '\n' || c == '\r' || (c == '\f' && doctype_ == Html5);
        if (is_surrogate(c) || c > 0x10ffff) return false;
        if (doctype_ == Xml1 || doctype_ == Xhtml) return c != 0xfffe && c != 0xffff;
        if (c >= 0x7f && c < 0xa0) return false;
        return doctype_ == Html401 || ((c & 0xffff) < 0xfffe && (c < 0xfdd0 || c > 0xfdef));
    }

    std::optional<Characters> read_numeric_entity(std::string_view body, bool only_checks) const {
        const bool is_hex = body.size() > 1 && to_lower(body[0]) == 'x';
        uint32_t c = 0;
        const auto [end, error] = std::from_chars(body.begin() + is_hex, body.end(), c, is_hex ? 16 : 10);
        if (error != std::errc() || end != body.end() || c > 0x10ffff) return {};
        const bool is_writable = allows(c) && !(doctype_ == Html5 && c == '\r');
        const bool is_valid = only_checks ? !(flags_ & Disallowed) || doctype_ == Html401 || is_writable ||
                                                (doctype_ == Html5 && is_surrogate(c))
                                          : is_writable && (is_special(c) || has_all_names_ || doctype_ == Xml1);
        return is_valid ? std::optional(Characters(c, 0)) : std::nullopt;
    }

    /// Reads the entity that starts at `at`, and moves past it.
    std::optional<Characters> read_entity(std::string_view text, size_t& at, bool only_checks) const {
        const size_t start = ++at;
        at += at < text.size() && text[at] == '#';
        while (at < text.size() && is_alnum(text[at])) ++at;
        const std::string_view body = text.substr(start, at - start);
        if (at == text.size() || text[at++] != ';') return {};
        if (body.starts_with('#')) return read_numeric_entity(body.substr(1), only_checks);

        const Entity* entity = find_html_entity(body);
        if (!entity) return {};
        if (body == "apos") return doctype_ == Html401 ? std::nullopt : std::optional(Characters('\'', 0));
        if (is_special(entity->in_html4)) return Characters(entity->first, 0);
        if (doctype_ == Xml1 || !(has_all_names_ || only_checks)) return {};
        if (doctype_ == Html5) return Characters(entity->first, entity->second);
        return entity->in_html4 ? std::optional(Characters(entity->in_html4, 0)) : std::nullopt;
    }

    int64_t flags_, doctype_;
    std::optional<std::string> charset_; ///< Nothing for UTF-8.
    Multibyte multibyte_ = Multibyte::None;
    bool has_all_names_ = false;
};

template <bool has_all_names>
Rc<String> escape_html(String* string, int64_t flags, String* encoding, bool double_encode) {
    const Dialect dialect(flags, encoding, has_all_names);
    if (has_all_names) dialect.notice_if_partial();
    return dialect.escape(string, double_encode);
}

Rc<String> htmlspecialchars_decode(String* string, int64_t flags) {
    return Dialect((flags & Html5) == Xml1 ? flags | Html5 : flags, "UTF-8"_s, false).unescape(string);
}
Rc<String> html_entity_decode(String* string, int64_t flags, String* encoding) {
    return string->view().find('&') == not_found ? Rc(string) : Dialect(flags, encoding, true).unescape(string);
}
ArrayRc get_html_translation_table(int64_t table, int64_t flags, String* encoding) {
    return Dialect(flags, passed_argument_count() < 3 ? nullptr : encoding, table != 0).table();
}

constexpr BuiltinFunction functions[] = {
    function<escape_html<false>>("htmlspecialchars(string $string, int $flags = ENT_QUOTES | ENT_SUBSTITUTE | "
                                 "ENT_HTML401, ?string $encoding = null, bool $double_encode = true): string")
        .repeatable(),
    function<escape_html<true>>("htmlentities(string $string, int $flags = ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401, "
                                "?string $encoding = null, bool $double_encode = true): string")
        .repeatable(),
    function<htmlspecialchars_decode>(
        "htmlspecialchars_decode(string $string, int $flags = ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401): string")
        .pure(),
    function<html_entity_decode>("html_entity_decode(string $string, int $flags = ENT_QUOTES | ENT_SUBSTITUTE | "
                                 "ENT_HTML401, ?string $encoding = null): string")
        .repeatable(),
    function<get_html_translation_table>(
        "get_html_translation_table(int $table = HTML_SPECIALCHARS, int $flags = ENT_QUOTES | ENT_SUBSTITUTE | "
        "ENT_HTML401, string $encoding = \"UTF-8\"): array"),
};
constexpr BuiltinConstant constants[] = {
    constant("HTML_SPECIALCHARS", 0), constant("HTML_ENTITIES", 1),    constant("ENT_COMPAT", 2),
    constant("ENT_QUOTES", 3),        constant("ENT_NOQUOTES", 0),     constant("ENT_IGNORE", 4),
    constant("ENT_SUBSTITUTE", 8),    constant("ENT_DISALLOWED", 128), constant("ENT_HTML401", 0),
    constant("ENT_XML1", 16),         constant("ENT_XHTML", 32),       constant("ENT_HTML5", 48),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

const HtmlEntity* find_html_entity(std::string_view name) {
    const Entity* entity = std::lower_bound(std::begin(entities), std::end(entities), name,
                                            [](const Entity& e, std::string_view name) { return e.name < name; });
    return entity != std::end(entities) && entity->name == name ? entity : nullptr;
}

} // namespace zou
