// The section "Tokenization" of the HTML Standard.
//
// The whole input is at hand, so a function reads each construct from start to end, in the place of the standard's
// states. Like PHP, it reports no error that the end of the input causes.
#pragma once

#include "ext/dom/html/token.h"

#include <unordered_map>

namespace zou::dom::html {

class Tokenizer {
public:
    enum class Content : uint8_t { Markup, TextWithReferences, RawText, Script, PlainText };

    /// The input is UTF-8, and its lines end in a line feed alone. `problems` may be null.
    Tokenizer(std::string_view input, std::vector<Problem>* problems) : input_(input), problems_(problems) {}

    /// Adjacent characters make one token. Only foreign content has CDATA sections.
    void read(Token& token, bool allows_cdata);
    /// For what follows, up to the end tag of that name. No tag ends it if the name is empty.
    void expect(Content content, std::string_view element) { content_ = content, element_ = element; }

private:
    bool is_at_end() const { return at_ >= input_.size(); }
    char peek(size_t ahead = 0) const { return at_ + ahead < input_.size() ? input_[at_ + ahead] : '\0'; }
    bool take(char c) { return peek() == c && (++at_, true); }
    /// Without regard to case.
    bool is_at(std::string_view word, size_t ahead = 0) const;
    bool take(std::string_view word) { return is_at(word) && (at_ += word.size(), true); }
    bool skip_blanks();
    /// Appends the input before the first byte that `stops`.
    void copy_until(std::string& out, auto stops);
    /// Appends one byte, or U+FFFD for NUL.
    void copy_one(std::string& out, bool folds = false);
    void complain(const char* name) { complain(name, at_); }
    void complain(const char* name, size_t at);

    bool is_at_markup() const;
    void read_characters(Token& token);
    /// Whether that name, and something that ends a name, stand so far ahead.
    bool is_at_name(std::string_view name, size_t ahead) const;
    bool is_at_closing_tag() const;
    void read_text(Token& token);
    void read_script(Token& token);
    /// False if it makes no token.
    bool read_markup(Token& token, bool allows_cdata);
    bool read_tag(Token& token);
    void read_attribute(Attribute& attribute);
    void read_value(std::string& value);
    void read_comment(Token& token);
    void read_bogus_comment(Token& token);
    void read_doctype(Token& token);
    bool read_identifiers(Token& token);
    bool read_identifier(std::optional<std::string>& identifier, bool is_public);

    void read_reference(std::string& out, bool is_in_attribute);
    void read_numeric_reference(std::string& out);

    std::string_view input_;
    size_t at_ = 0;
    std::vector<Problem>* problems_;
    Content content_ = Content::Markup;
    std::string element_;
    std::unordered_map<std::string, TagId> other_tags_;
};

} // namespace zou::dom::html
