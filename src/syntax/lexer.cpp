#include "syntax/lexer.h"

#include "base/attributes.h"
#include "syntax/number_literal.h"
#include "syntax/patterns.h"

#include <cstring>
#include <utility>

namespace zou::syntax {

namespace {

const char* skip_label(const char* at) {
    while (continues_label(*at)) ++at;
    return at;
}

const char* skip_blanks(const char* at) {
    while (is_blank(*at)) ++at;
    return at;
}

const char* skip_newline(const char* at) { return at + (at[0] == '\r' && at[1] == '\n' ? 2 : is_newline(*at)); }

bool starts_interpolation(const char* at) {
    return (at[0] == '$' && (starts_label(at[1]) || at[1] == '{')) || (at[0] == '{' && at[1] == '$');
}

bool starts_comment(const char* at) {
    return (at[0] == '#' && at[1] != '[') || (at[0] == '/' && (at[1] == '/' || at[1] == '*'));
}

size_t arrow_size(const char* at) {
    if (at[0] == '-' && at[1] == '>') return 2;
    return at[0] == '?' && at[1] == '-' && at[2] == '>' ? 3 : 0;
}

bool may_span_lines(TokenKind kind) {
    switch (kind) {
    case T_WHITESPACE:
    case T_COMMENT:
    case T_DOC_COMMENT:
    case T_CONSTANT_ENCAPSED_STRING:
    case T_ENCAPSED_AND_WHITESPACE:
    case T_INLINE_HTML:
    case T_OPEN_TAG:
    case T_CLOSE_TAG:
    case T_START_HEREDOC:
    case T_YIELD_FROM: return true;
    default: return false;
    }
}

} // namespace

Lexer::Lexer(std::string_view source, const SourceOptions& options)
    : cursor_(source.data()), end_(source.data() + source.size()), short_open_tag_(options.short_open_tag),
      mode_(options.starts_in_code ? Mode::Code : Mode::Html) {
    if (const size_t newline = options.skips_shebang && source.starts_with("#!") ? source.find('\n') : source.npos;
        newline != source.npos) {
        cursor_ += newline + 1;
        ++line_;
    }
}

Token Lexer::next() {
    const char* start = cursor_;
    if (start >= end_) return {end_, 0, line_, T_END};
    const TokenKind kind = mode_ == Mode::Code ? scan_code() : scan();
    const Token token{start, static_cast<uint32_t>(cursor_ - start), line_, kind};
    if (may_span_lines(kind) && (token.size > 1 || *start != ' ')) line_ += count_lines(token.text());
    return token;
}

Token Lexer::next_after_space() {
    if (mode_ == Mode::Code) {
        const char* at = cursor_;
        for (; *at == ' ' || *at == '\n' || *at == '\t'; ++at) line_ += *at == '\n';
        cursor_ = at;
    }
    [[clang::always_inline]] return next();
}

Token Lexer::take_rest() {
    const char* start = std::exchange(cursor_, end_);
    return {start, static_cast<uint32_t>(end_ - start), line_, T_INLINE_HTML};
}

void Lexer::enter(Mode mode) { outer_modes_.push_back(std::exchange(mode_, mode)); }

void Lexer::leave() {
    if (outer_modes_.empty()) return;
    mode_ = outer_modes_.back();
    outer_modes_.pop_back();
}

TokenKind Lexer::scan() {
    switch (mode_) {
    case Mode::Code: return scan_code();
    case Mode::Html: return scan_html();
    case Mode::PropertyName: return scan_property_name();
    case Mode::DoubleQuotes: return scan_quoted('"');
    case Mode::Backquotes: return scan_quoted('`');
    case Mode::Heredoc:
    case Mode::Nowdoc: return scan_heredoc();
    case Mode::VariableName: return scan_variable_name();
    case Mode::Offset: return scan_offset();
    case Mode::HeredocEnd: break;
    }
    cursor_ = skip_blanks(cursor_) + heredoc_labels_.back().size();
    heredoc_labels_.pop_back();
    mode_ = Mode::Code;
    return T_END_HEREDOC;
}

bool Lexer::has_word(const char* at, std::string_view word) const {
    return static_cast<size_t>(end_ - at) >= word.size() && equals_ignoring_case({at, word.size()}, word);
}

size_t Lexer::open_tag_size(const char* at) const {
    if (at[0] != '<' || at[1] != '?') return 0;
    if (at[2] == '=') return 3;
    if (has_word(at + 2, "php")) {
        const char* after = at + 5;
        if (is_blank(*after)) return 6;
        if (after == end_ || is_newline(*after)) return static_cast<size_t>(skip_newline(after) - at);
    }
    return short_open_tag_ ? 2 : 0;
}

TokenKind Lexer::scan_html() {
    if (const size_t size = open_tag_size(cursor_)) {
        cursor_ += size;
        mode_ = Mode::Code;
        return cursor_[-1] == '=' ? T_OPEN_TAG_WITH_ECHO : T_OPEN_TAG;
    }
    do {
        ++cursor_;
        cursor_ = static_cast<const char*>(std::memchr(cursor_, '<', static_cast<size_t>(end_ - cursor_)));
    } while (cursor_ && !open_tag_size(cursor_));
    if (!cursor_) cursor_ = end_;
    return T_INLINE_HTML;
}

ZOU_INLINE TokenKind Lexer::scan_code() {
    constexpr ptrdiff_t shortest_overflowing_number = 18;
    const char* start = cursor_;
    const TokenKind kind = match_code_token(cursor_);
    switch (kind) {
    case T_COMMENT: return finish_comment(start);
    case T_CONSTANT_ENCAPSED_STRING: return finish_string();
    case T_START_HEREDOC: return finish_heredoc_start(start);
    case T_YIELD: return finish_yield();
    case T_ENUM: return classify_enum();
    case T_LNUMBER:
        if (cursor_ - start >= shortest_overflowing_number && number_literal_value({start, cursor_}).is_float())
            return T_DNUMBER;
        break;
    case T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG:
        if (const char* next = skip_trivia(cursor_); *next == '$' || has_word(next, "..."))
            return T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG;
        break;
    case T_OBJECT_OPERATOR:
    case T_NULLSAFE_OBJECT_OPERATOR: enter(Mode::PropertyName); break;
    case '{': enter(Mode::Code); break;
    case '}': leave(); break;
    case '`': mode_ = Mode::Backquotes; break;
    case T_CLOSE_TAG: mode_ = Mode::Html; break;
    default: break;
    }
    return kind;
}

const char* Lexer::end_of_comment(const char* start) const {
    if (start[0] == '/' && start[1] == '*') {
        const std::string_view rest(start + 2, end_);
        for (size_t slash = rest.find('/', 1); slash != rest.npos; slash = rest.find('/', slash + 1))
            if (rest[slash - 1] == '*') return rest.data() + slash + 1;
        return end_;
    }
    while (start < end_ && !is_newline(*start) && !(start[0] == '?' && start[1] == '>')) ++start;
    return start;
}

const char* Lexer::skip_trivia(const char* at) const {
    while (true) {
        while (is_blank(*at) || is_newline(*at)) ++at;
        if (!starts_comment(at)) return at;
        at = end_of_comment(at);
    }
}

TokenKind Lexer::finish_comment(const char* start) {
    cursor_ = end_of_comment(start);
    const bool is_doc =
        start[0] == '/' && start[1] == '*' && start[2] == '*' && (is_blank(start[3]) || is_newline(start[3]));
    return is_doc ? T_DOC_COMMENT : T_COMMENT;
}

TokenKind Lexer::finish_yield() {
    const char* next = skip_trivia(cursor_);
    if (next == cursor_ || !has_word(next, "from") || continues_label(next[4])) return T_YIELD;
    cursor_ = next + 4;
    return T_YIELD_FROM;
}

// `enum` is a keyword only before the name that it declares.
TokenKind Lexer::classify_enum() const {
    const char* next = skip_trivia(cursor_);
    const bool declares = starts_label(*next) && !has_word(next, "extends") && !has_word(next, "implements");
    return declares ? T_ENUM : T_STRING;
}

const char* Lexer::end_of_quoted_text(const char* at, char quote) const {
    for (; at < end_ && *at != quote; ++at) {
        if (*at == '\\' && at + 1 < end_)
            ++at;
        else if (quote != '\'' && starts_interpolation(at))
            break;
    }
    return at;
}

TokenKind Lexer::finish_string() {
    const char quote = cursor_[-1];
    const char* stop = end_of_quoted_text(cursor_, quote);
    if (*stop == quote) {
        cursor_ = stop + 1;
        return T_CONSTANT_ENCAPSED_STRING;
    }
    if (quote == '\'') {
        cursor_ = end_;
        return T_ENCAPSED_AND_WHITESPACE;
    }
    mode_ = Mode::DoubleQuotes;
    return '"';
}

TokenKind Lexer::finish_heredoc_start(const char* start) {
    const char* label = skip_blanks(start + (*start == '<' ? 3 : 4));
    mode_ = *label == '\'' ? Mode::Nowdoc : Mode::Heredoc;
    if (!starts_label(*label)) ++label;
    heredoc_labels_.emplace_back(label, skip_label(label));
    if (closes_heredoc(cursor_)) mode_ = Mode::HeredocEnd;
    return T_START_HEREDOC;
}

bool Lexer::closes_heredoc(const char* line_start) const {
    const std::string_view rest(skip_blanks(line_start), end_), label = heredoc_labels_.back();
    return rest.size() > label.size() && rest.starts_with(label) && !continues_label(rest[label.size()]);
}

TokenKind Lexer::scan_heredoc() {
    const bool interpolates = mode_ == Mode::Heredoc;
    if (interpolates && starts_interpolation(cursor_)) return scan_interpolation();
    while (cursor_ < end_ && !(interpolates && starts_interpolation(cursor_))) {
        if (is_newline(*cursor_)) {
            cursor_ = skip_newline(cursor_);
            if (!closes_heredoc(cursor_)) continue;
            mode_ = Mode::HeredocEnd;
            break;
        }
        const bool escapes = interpolates && *cursor_ == '\\' && cursor_ + 1 < end_ && !is_newline(cursor_[1]);
        cursor_ += escapes ? 2 : 1;
    }
    return T_ENCAPSED_AND_WHITESPACE;
}

TokenKind Lexer::scan_quoted(char quote) {
    if (starts_interpolation(cursor_)) return scan_interpolation();
    if (*cursor_ == quote) {
        ++cursor_;
        mode_ = Mode::Code;
        return static_cast<TokenKind>(quote);
    }
    cursor_ = end_of_quoted_text(cursor_, quote);
    return T_ENCAPSED_AND_WHITESPACE;
}

TokenKind Lexer::scan_interpolation() {
    if (*cursor_++ == '{') {
        enter(Mode::Code);
        return T_CURLY_OPEN;
    }
    if (*cursor_ == '{') {
        ++cursor_;
        enter(Mode::VariableName);
        return T_DOLLAR_OPEN_CURLY_BRACES;
    }
    cursor_ = skip_label(cursor_);
    if (*cursor_ == '[')
        enter(Mode::Offset);
    else if (const size_t arrow = arrow_size(cursor_); arrow && starts_label(cursor_[arrow]))
        enter(Mode::PropertyName);
    return T_VARIABLE;
}

TokenKind Lexer::scan_property_name() {
    if (starts_label(*cursor_)) {
        cursor_ = skip_label(cursor_);
        leave();
        return T_STRING;
    }
    if (const size_t arrow = arrow_size(cursor_)) {
        cursor_ += arrow;
        return arrow == 2 ? T_OBJECT_OPERATOR : T_NULLSAFE_OBJECT_OPERATOR;
    }
    if (is_blank(*cursor_) || is_newline(*cursor_) || starts_comment(cursor_)) return scan_code();
    leave();
    return scan();
}

TokenKind Lexer::scan_variable_name() {
    mode_ = Mode::Code;
    const char* after = skip_label(cursor_);
    if (!starts_label(*cursor_) || (*after != '[' && *after != '}')) return scan_code();
    cursor_ = after;
    return T_STRING_VARNAME;
}

TokenKind Lexer::scan_offset() {
    const char first = *cursor_;
    if (is_digit(first)) {
        match_offset_number(cursor_);
        return T_NUM_STRING;
    }
    if (starts_label(first) || (first == '$' && starts_label(cursor_[1]))) {
        cursor_ = skip_label(cursor_ + 1);
        return first == '$' ? T_VARIABLE : T_STRING;
    }
    if (std::string_view(" \n\r\t\\'#").find(first) != std::string_view::npos) {
        leave();
        return T_ENCAPSED_AND_WHITESPACE; // Empty, and so a syntax error.
    }
    ++cursor_;
    if (first == ']') leave();
    return first > ' ' && first <= '~' ? static_cast<TokenKind>(first) : TokenKind{T_BAD_CHARACTER};
}

} // namespace zou::syntax
