// The section "Determining the character encoding" of the HTML Standard.
#include "base/ascii.h"
#include "ext/dom/html/encodings.h"
#include "ext/dom/html/tokenizer.h"

namespace zou::dom::html {

namespace {

/// Nothing if the element declares none, and null for one that is not known.
std::optional<const Encoding*> declared_by(const Token& meta) {
    if (const std::string* label = meta.attribute("charset")) return find_encoding(*label);
    const std::string *header = meta.attribute("http-equiv"), *content = meta.attribute("content");
    if (!header || !content || !equals_ignoring_case(*header, "content-type")) return {};
    const Encoding* encoding = encoding_in_content_type(*content);
    return encoding ? std::optional(encoding) : std::nullopt;
}

} // namespace

const Encoding* encoding_in_content_type(std::string_view type) {
    const std::string lower = to_lower(type);
    std::string_view rest = lower;
    const auto skip = [&rest](size_t size) {
        for (rest.remove_prefix(size); !rest.empty() && is_blank(rest[0]);) rest.remove_prefix(1);
    };
    do {
        const size_t at = rest.find("charset");
        if (at == rest.npos) return nullptr;
        skip(at + 7);
    } while (!rest.starts_with('='));
    skip(1);
    if (!rest.starts_with('"') && !rest.starts_with('\''))
        return find_encoding(rest.substr(0, rest.find_first_of("; \t\n\f\r")));
    const size_t end = rest.find(rest[0], 1);
    return end == rest.npos ? nullptr : find_encoding(rest.substr(1, end - 1));
}

const Encoding& sniff_encoding(std::string_view& text) {
    constexpr std::pair<std::string_view, const char*> marks[] = {
        {"\xef\xbb\xbf", "UTF-8"}, {"\xfe\xff", "UTF-16BE"}, {"\xff\xfe", "UTF-16LE"}};
    for (const auto& [mark, name] : marks) {
        if (text.starts_with(mark)) return text.remove_prefix(mark.size()), *find_encoding(name);
    }
    // With no tree builder to tell it of scripts and the like, the tokenizer does what the standard's prescan does.
    Tokenizer tokenizer(text.substr(0, 1024), nullptr);
    for (Token token; tokenizer.read(token, false), token.kind != Token::End;) {
        if (const std::optional<const Encoding*> declared = token.opens(Meta) ? declared_by(token) : std::nullopt)
            return *declared ? **declared : utf8_encoding();
    }
    return utf8_encoding();
}

} // namespace zou::dom::html
