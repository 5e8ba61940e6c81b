// Literals: numbers, quoted strings and heredocs, with their escapes and embedded variables.
#include "syntax/number_literal.h"
#include "syntax/parser.h"
#include "value/array.h"

#include <fmt/core.h>

namespace zou::syntax {

namespace {

[[noreturn]] void fail_at(uint32_t line, std::string message) {
    throw SourceError{SourceError::Kind::Parse, line, std::move(message)};
}

void append_utf8(std::string& out, uint32_t code_point) {
    if (code_point < 0x80) return out.push_back(static_cast<char>(code_point));
    const int continuations = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    out += static_cast<char>(0xff80 >> continuations | code_point >> 6 * continuations);
    for (int i = continuations; i-- > 0;) out += static_cast<char>(0x80 | (code_point >> 6 * i & 0x3f));
}

/// Decodes the escapes of double-quoted strings, heredocs and backquotes.
class Unescaper {
public:
    Unescaper(std::string_view text, char quote, uint32_t line, std::vector<Diagnostic>& diagnostics)
        : text_(text), quote_(quote), first_line_(line), diagnostics_(diagnostics) {}

    std::string run() {
        while (at_ < text_.size()) {
            const char c = text_[at_++];
            if (c == '\\' && at_ < text_.size())
                escape();
            else
                out_ += c;
        }
        return std::move(out_);
    }

private:
    uint32_t line() const { return first_line_ + count_lines(text_.substr(0, at_)); }
    bool at_digit(int base, size_t ahead = 0) const {
        return at_ + ahead < text_.size() && digit_value(text_[at_ + ahead]) < base;
    }

    uint32_t read_digits(int base, int most) {
        uint32_t number = 0;
        for (; most > 0 && at_digit(base); --most) number = number * base + digit_value(text_[at_++]);
        return number;
    }

    void escape() {
        constexpr std::string_view letters = "nrtfve\\$", meanings = "\n\r\t\f\v\x1b\\$";
        const char c = text_[at_];
        if (const size_t index = letters.find(c); index != letters.npos || (quote_ && c == quote_)) {
            out_ += index == letters.npos ? c : meanings[index];
            ++at_;
        } else if ((c == 'x' || c == 'X') && at_digit(16, 1)) {
            ++at_;
            out_ += static_cast<char>(read_digits(16, 2));
        } else if (text_.substr(at_).starts_with("u{")) {
            code_point();
        } else if (at_digit(8)) {
            const uint32_t byte = read_digits(8, 3);
            if (byte > 0xff)
                diagnostics_.push_back(
                    {Diagnostic::Level::CompileWarning, line(),
                     fmt::format("Octal escape sequence overflow \\{:o} is greater than \\377", byte)});
            out_ += static_cast<char>(byte);
        } else {
            out_ += '\\';
        }
    }

    void code_point() {
        constexpr uint32_t too_large = 0x110000;
        at_ += 2;
        const size_t start = at_;
        uint32_t number = 0;
        while (at_digit(16)) number = std::min(too_large, number * 16 + digit_value(text_[at_++]));
        if (at_ == start || at_ == text_.size() || text_[at_] != '}')
            fail_at(line(), "Invalid UTF-8 codepoint escape sequence");
        if (number == too_large) fail_at(line(), "Invalid UTF-8 codepoint escape sequence: Codepoint too large");
        ++at_;
        append_utf8(out_, number);
    }

    std::string_view text_;
    char quote_;
    uint32_t first_line_;
    std::vector<Diagnostic>& diagnostics_;
    size_t at_ = 0;
    std::string out_;
};

std::string unescape_single_quoted(std::string_view text) {
    std::string out;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\\' && i + 1 < text.size() && (text[i + 1] == '\\' || text[i + 1] == '\'')) ++i;
        out += text[i];
    }
    return out;
}

constexpr const char* mixed_indentation = "Invalid indentation - tabs and spaces cannot be mixed";

[[noreturn]] void fail_indentation(uint32_t line, std::string_view indentation) {
    fail_at(line, fmt::format("Invalid body indentation level (expecting an indentation level of at least {})",
                              indentation.size()));
}

/// Takes the closing label's indentation off each line that starts in this piece of a heredoc.
std::string strip_indentation(std::string_view text, std::string_view indentation, uint32_t line, bool starts_line,
                              bool ends_heredoc) {
    std::string out;
    size_t at = 0;
    while (true) {
        for (size_t column = 0; starts_line && column < indentation.size(); ++column, ++at) {
            if (at == text.size() ? ends_heredoc : is_newline(text[at])) break;
            if (at == text.size() || !is_blank(text[at])) fail_indentation(line, indentation);
            if (text[at] != indentation[0]) fail_at(line, mixed_indentation);
        }
        size_t end = text.find_first_of("\r\n", at);
        if (end == text.npos) return out.append(text.substr(at));
        end += text.substr(end).starts_with("\r\n") ? 2 : 1;
        out += text.substr(at, end - at);
        at = end;
        starts_line = true;
        ++line;
    }
}

std::string_view without_last_newline(std::string_view text) {
    return text.substr(0, text.size() - (text.ends_with("\r\n") ? 2 : 1));
}

/// The indentation of the label that closes the heredoc whose content starts at `token`.
std::string_view closing_indentation(const Token* token) {
    for (int depth = 1; token->kind != T_END && token->kind != T_ERROR; ++token) {
        depth += (token->kind == T_START_HEREDOC) - (token->kind == T_END_HEREDOC);
        if (depth > 0) continue;
        const std::string_view indentation = token->text().substr(0, token->text().find_first_not_of(" \t"));
        if (indentation.find(' ') != indentation.npos && indentation.find('\t') != indentation.npos)
            fail_at(token[-1].kind == T_ENCAPSED_AND_WHITESPACE ? token[-1].line : token->line, mixed_indentation);
        return indentation;
    }
    return {};
}

constexpr bool starts_embedded_variable(TokenKind token) {
    return token == T_VARIABLE || token == T_CURLY_OPEN || token == T_DOLLAR_OPEN_CURLY_BRACES;
}

} // namespace

Node* Parser::number() {
    const Token& token = advance();
    const Value value = number_literal_value(token.text());
    if (value.is_undef()) fail(SourceError::Kind::Parse, "Invalid numeric literal");
    return tree_.make_literal(value, token.line);
}

Node* Parser::unescaped(std::string_view text, char quote, uint32_t line) {
    if (text.find('\\') == text.npos) return make_string(text, line);
    return make_string(quote == '\'' ? unescape_single_quoted(text) : Unescaper(text, quote, line, diagnostics_).run(),
                       line);
}

Node* Parser::quoted_string() {
    const Token& token = advance();
    const std::string_view quoted = token.text().substr(is_alpha(*token.start));
    return unescaped(quoted.substr(1, quoted.size() - 2), quoted[0], token.line);
}

Node* Parser::interpolated(TokenKind closer) {
    advance();
    const size_t list = start_list();
    while (at(T_ENCAPSED_AND_WHITESPACE) || starts_embedded_variable(kind()))
        add(accept(T_ENCAPSED_AND_WHITESPACE) ? unescaped(previous_->text(), static_cast<char>(closer), previous_->line)
                                              : embedded_variable());
    const bool is_plain = items_.size() == list + 1 && items_.back()->is_string();
    if (!at(closer)) unexpected(closer == '`' ? R"("`")" : is_plain ? R"(variable or "${" or "{$")" : "");
    advance();
    return finish_interpolation(list);
}

Node* Parser::heredoc() {
    const bool is_nowdoc = advance().text().find('\'') != std::string_view::npos;
    const std::string_view indentation = closing_indentation(token_);
    if (!indentation.empty() && starts_embedded_variable(kind())) fail_indentation(token_->line, indentation);

    const size_t list = start_list();
    while (at(T_ENCAPSED_AND_WHITESPACE) || starts_embedded_variable(kind())) {
        if (!accept(T_ENCAPSED_AND_WHITESPACE)) {
            add(embedded_variable());
            continue;
        }
        const uint32_t line = previous_->line;
        const bool is_last = at(T_END_HEREDOC);
        const std::string text =
            strip_indentation(is_last ? without_last_newline(previous_->text()) : previous_->text(), indentation, line,
                              items_.size() == list, is_last);
        add(is_nowdoc ? make_string(text, line) : unescaped(text, '\0', line));
    }
    const bool is_plain = items_.size() == list + 1 && items_.back()->is_string();
    expect(T_END_HEREDOC, is_plain ? R"(variable or heredoc end or "${" or "{$")" : "");
    return finish_interpolation(list);
}

Node* Parser::finish_interpolation(size_t list) {
    Node* parts = finish_list(list, Kind::Interpolation);
    if (parts->size == 0) return make_string({}, parts->line);
    return parts->size == 1 && parts->part(0)->is_string() ? parts->part(0) : parts;
}

Node* Parser::embedded_variable() {
    if (at(T_DOLLAR_OPEN_CURLY_BRACES)) return dollar_brace_variable();
    if (accept(T_CURLY_OPEN)) {
        Node* inner = variable();
        expect('}', R"("->" or "?->" or "[")");
        return inner;
    }
    Node* base = make_named(Kind::Variable, advance());
    if (accept('[')) {
        Node* key = embedded_offset();
        expect(']');
        return make(Kind::Dim, {base, key});
    }
    if (!at(T_OBJECT_OPERATOR) && !at(T_NULLSAFE_OBJECT_OPERATOR)) return base;
    const Kind access = advance().kind == T_OBJECT_OPERATOR ? Kind::Property : Kind::NullsafeProperty;
    return make(access, {base, member_name()});
}

Node* Parser::embedded_offset() {
    if (at(T_VARIABLE)) return make_named(Kind::Variable, advance());
    if (accept(T_STRING)) return make_string(previous_->text(), previous_->line);
    const bool is_negative = accept('-');
    const Token& digits = expect(T_NUM_STRING, is_negative ? "number" : R"("-" or identifier or variable or number)");
    const std::string_view text(digits.start - is_negative, digits.size + is_negative);
    const std::optional<int64_t> index = parse_canonical_int(text);
    return index ? tree_.make_literal(*index, digits.line) : make_string(text, digits.line);
}

Node* Parser::dollar_brace_variable() {
    advance();
    Node* node = nullptr;
    const bool is_plain = at(T_STRING_VARNAME);
    if (is_plain) {
        node = make_named(Kind::Variable, advance());
        if (accept('[')) {
            node = make(Kind::Dim, {node, expression()});
            expect_silently(']');
        }
        expect('}');
    } else {
        node = variable_named(expression());
        expect_silently('}');
    }
    node->token = is_plain ? T_STRING_VARNAME : T_DOLLAR_OPEN_CURLY_BRACES;
    return node;
}

} // namespace zou::syntax
