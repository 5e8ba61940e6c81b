#include "ext/dom/html/tokenizer.h"

#include "base/ascii.h"

#include <algorithm>
#include <set>

namespace zou::dom::html {

namespace {

bool ends_name(char c) { return is_blank(c) || c == '/' || c == '>'; }
bool is_quote(char c) { return c == '"' || c == '\''; }

/// The first of each name stays.
void drop_repeated(std::vector<Attribute>& attributes) {
    if (attributes.size() < 2) return;
    const auto has_twin = [&](const Attribute& attribute) {
        return std::ranges::count(attributes, attribute.name, &Attribute::name) > 1;
    };
    if (attributes.size() < 16 && std::ranges::none_of(attributes, has_twin)) return;
    std::set<std::string> seen;
    std::erase_if(attributes, [&](const Attribute& attribute) { return !seen.insert(attribute.name).second; });
}

} // namespace

bool Tokenizer::is_at(std::string_view word, size_t ahead) const {
    return at_ + ahead <= input_.size() && equals_ignoring_case(input_.substr(at_ + ahead, word.size()), word);
}

bool Tokenizer::skip_blanks() {
    const size_t start = at_;
    while (is_blank(peek())) ++at_;
    return at_ != start;
}

void Tokenizer::copy_until(std::string& out, auto stops) {
    const std::string_view rest = input_.substr(at_);
    const size_t size = std::ranges::find_if(rest, stops) - rest.begin();
    out += rest.substr(0, size);
    at_ += size;
}

void Tokenizer::copy_one(std::string& out, bool folds) {
    if (const char c = peek()) {
        out += folds ? to_lower(c) : c;
    } else {
        complain("unexpected-null-character");
        out += replacement_character;
    }
    ++at_;
}

void Tokenizer::complain(const char* name, size_t at) {
    if (problems_ && !is_at_end()) problems_->push_back({name, at, at, false});
}

void Tokenizer::read(Token& token, bool allows_cdata) {
    for (;;) {
        token.kind = is_at_end() ? Token::End : Token::Characters;
        token.data.clear();
        token.attributes.clear();
        token.closes_itself = false;
        token.start = token.end = at_;
        if (is_at_end()) return;
        if (content_ == Content::Markup && is_at_markup()) {
            if (read_markup(token, allows_cdata)) return;
            continue;
        }
        content_ == Content::Markup ? read_characters(token) : read_text(token);
        token.end = at_;
        if (!token.data.empty()) return;
    }
}

bool Tokenizer::is_at_markup() const {
    const char next = peek(1);
    return peek() == '<' && (is_alpha(next) || next == '!' || next == '?' || (next == '/' && at_ + 2 < input_.size()));
}

void Tokenizer::read_characters(Token& token) {
    for (;;) {
        copy_until(token.data, [](char c) { return c == '<' || c == '&' || c == '\0'; });
        if (is_at_end() || is_at_markup()) return;
        if (peek() == '&') {
            read_reference(token.data, false);
            continue;
        }
        if (!peek()) complain("unexpected-null-character");
        token.data += input_[at_++];
        if (token.data.back() == '<' && peek() != '/') complain("invalid-first-character-of-tag-name");
    }
}

bool Tokenizer::is_at_name(std::string_view name, size_t ahead) const {
    return !name.empty() && is_at(name, ahead) && ends_name(peek(ahead + name.size()));
}

bool Tokenizer::is_at_closing_tag() const { return peek() == '<' && peek(1) == '/' && is_at_name(element_, 2); }

void Tokenizer::read_text(Token& token) {
    if (content_ == Content::Script) read_script(token);
    for (;;) {
        copy_until(token.data, [](char c) { return c == '<' || c == '&' || c == '\0'; });
        if (is_at_end() || (content_ != Content::PlainText && is_at_closing_tag())) break;
        peek() == '&' && content_ == Content::TextWithReferences ? read_reference(token.data, false)
                                                                 : copy_one(token.data);
    }
    content_ = Content::Markup;
}

/// Between `<!--` and `-->`, a `<script>` hides the next `</script>`.
void Tokenizer::read_script(Token& token) {
    bool is_escaped = false, is_hiding = false;
    for (;; copy_one(token.data)) {
        copy_until(token.data, [](char c) { return c == '<' || c == '-' || c == '\0'; });
        if (is_at_end() || (!is_hiding && is_at_closing_tag())) return;
        if (peek() == '-' && is_at("-->")) is_escaped = is_hiding = false;
        if (peek() != '<') continue;
        if (is_at("<!--")) is_escaped = true;
        if (is_escaped && is_at_name("script", 1)) is_hiding = true;
        if (is_at_name("/script", 1)) is_hiding = false;
    }
}

bool Tokenizer::read_markup(Token& token, bool allows_cdata) {
    ++at_;
    const bool is_closing = take('/');
    if (is_alpha(peek())) {
        token.kind = is_closing ? Token::EndTag : Token::StartTag;
        return read_tag(token);
    }
    if (is_closing) {
        complain(peek() == '>' ? "missing-end-tag-name" : "invalid-first-character-of-tag-name");
        if (take('>')) return false;
    } else if (!take('!')) {
        complain("unexpected-question-mark-instead-of-tag-name");
    } else if (take("--")) {
        return read_comment(token), true;
    } else if (is_at("doctype")) {
        return read_doctype(token), true;
    } else if (!input_.substr(at_).starts_with("[CDATA[")) {
        complain("incorrectly-opened-comment");
    } else if (!allows_cdata) {
        complain("cdata-in-html-content");
    } else {
        token.start = at_ + 7;
        token.end = std::min(input_.find("]]>", token.start), input_.size());
        token.data = input_.substr(token.start, token.end - token.start);
        at_ = std::min(token.end + 3, input_.size());
        return !token.data.empty();
    }
    return read_bogus_comment(token), true;
}

bool Tokenizer::read_tag(Token& token) {
    token.start = at_;
    while (!is_at_end() && !ends_name(peek())) copy_one(token.data, true);
    token.end = at_;
    size_t first_attribute = 0;
    for (skip_blanks(); peek() != '>'; skip_blanks()) {
        if (is_at_end()) return false;
        if (!take('/')) {
            if (token.attributes.empty()) first_attribute = at_;
            read_attribute(token.attributes.emplace_back());
        } else if (!(token.closes_itself = peek() == '>')) {
            complain("unexpected-solidus-in-tag");
        }
    }
    if (token.kind == Token::EndTag) {
        if (!token.attributes.empty()) complain("end-tag-with-attributes", first_attribute);
        if (token.closes_itself) complain("end-tag-with-trailing-solidus");
    }
    ++at_;
    drop_repeated(token.attributes);
    token.tag = known_tag(token.data);
    if (token.tag == Other)
        token.tag = other_tags_.try_emplace(token.data, TagId(Other + 1 + other_tags_.size())).first->second;
    return true;
}

void Tokenizer::read_attribute(Attribute& attribute) {
    if (peek() == '=') complain("unexpected-equals-sign-before-attribute-name");
    do {
        if (is_quote(peek()) || peek() == '<') complain("unexpected-character-in-attribute-name");
        copy_one(attribute.name, true);
    } while (!is_at_end() && !ends_name(peek()) && peek() != '=');
    skip_blanks();
    if (!take('=')) return;
    skip_blanks();
    read_value(attribute.value);
}

void Tokenizer::read_value(std::string& value) {
    if (const char quote = peek(); is_quote(quote)) {
        for (++at_;; peek() == '&' ? read_reference(value, true) : copy_one(value)) {
            copy_until(value, [quote](char c) { return c == quote || c == '&' || c == '\0'; });
            if (is_at_end() || take(quote)) break;
        }
        if (!ends_name(peek())) complain("missing-whitespace-between-attributes");
        return;
    }
    if (peek() == '>') complain("missing-attribute-value");
    while (!is_at_end() && !is_blank(peek()) && peek() != '>') {
        if (is_quote(peek()) || peek() == '<' || peek() == '=' || peek() == '`')
            complain("unexpected-character-in-unquoted-attribute-value");
        peek() == '&' ? read_reference(value, true) : copy_one(value);
    }
}

void Tokenizer::read_comment(Token& token) {
    token.kind = Token::Comment;
    token.start = token.end = at_;
    if (is_at(">") || is_at("->")) {
        take('-');
        complain("abrupt-closing-of-empty-comment");
        ++at_;
        return;
    }
    for (;; copy_one(token.data)) {
        copy_until(token.data, [](char c) { return c == '-' || c == '<' || c == '\0'; });
        token.end = at_;
        if (is_at("<!--") && peek(4) != '>' && at_ + 4 < input_.size()) complain("nested-comment", at_ + 4);
        if (is_at("--!>")) complain("incorrectly-closed-comment", at_ + 3);
        if (take("-->") || take("--!>")) return;
        if (std::string_view("--!").starts_with(input_.substr(at_))) return void(at_ = input_.size());
    }
}

void Tokenizer::read_bogus_comment(Token& token) {
    token.kind = Token::Comment;
    token.start = at_;
    while (!is_at_end() && peek() != '>') copy_one(token.data);
    token.end = at_;
    take('>');
}

void Tokenizer::read_doctype(Token& token) {
    token = {.kind = Token::Doctype, .start = at_, .end = at_ + 7};
    at_ = token.end;
    if (!skip_blanks() && peek() != '>') complain("missing-whitespace-before-doctype-name");
    if (peek() == '>') complain("missing-doctype-name");
    while (!is_at_end() && !is_blank(peek()) && peek() != '>') copy_one(token.data, true);
    skip_blanks();
    token.forces_quirks = token.data.empty() || (peek() != '>' && !read_identifiers(token)) || is_at_end();
    if (!token.forces_quirks && peek() != '>') complain("unexpected-character-after-doctype-system-identifier");
    for (std::string ignored; !is_at_end() && !take('>');) copy_one(ignored);
}

/// False if they are malformed.
bool Tokenizer::read_identifiers(Token& token) {
    const bool is_public = take("public");
    if (!is_public && !take("system")) return complain("invalid-character-sequence-after-doctype-name"), false;
    if (!skip_blanks() && is_quote(peek()))
        complain(is_public ? "missing-whitespace-after-doctype-public-keyword"
                           : "missing-whitespace-after-doctype-system-keyword");
    if (is_public) {
        if (!read_identifier(token.public_id, true)) return false;
        if (!skip_blanks() && is_quote(peek()))
            complain("missing-whitespace-between-doctype-public-and-system-identifiers");
        if (peek() == '>') return true;
    }
    return read_identifier(token.system_id, false) && (skip_blanks(), true);
}

bool Tokenizer::read_identifier(std::optional<std::string>& identifier, bool is_public) {
    const char quote = peek();
    if (quote == '>') {
        complain(is_public ? "missing-doctype-public-identifier" : "missing-doctype-system-identifier");
    } else if (!is_quote(quote)) {
        complain(is_public ? "missing-quote-before-doctype-public-identifier"
                           : "missing-quote-before-doctype-system-identifier");
    } else {
        identifier.emplace();
        for (++at_; !is_at_end() && peek() != quote && peek() != '>';) copy_one(*identifier);
        if (take(quote)) return true;
        complain(is_public ? "abrupt-doctype-public-identifier" : "abrupt-doctype-system-identifier");
    }
    return false;
}

} // namespace zou::dom::html
