// Splits source text into all of its tokens, white space and comments too. It never fails.
#pragma once

#include "syntax/token.h"

#include <vector>

namespace zou::syntax {

struct SourceOptions {
    bool starts_in_code = false;
    bool skips_shebang = false;
    bool short_open_tag = true;
};

class Lexer {
public:
    /// A NUL must follow `source`.
    Lexer(std::string_view source, const SourceOptions& options);

    /// T_END from the end on.
    Token next();
    /// The same, but it may pass over white space.
    Token next_after_space();
    /// The line that the next token starts on.
    uint32_t line() const { return line_; }
    /// Gives all that is left as one T_INLINE_HTML, for what follows `__halt_compiler();`.
    Token take_rest();

private:
    enum class Mode : uint8_t {
        Html,
        Code,
        PropertyName, ///< After `->`, where keywords are plain names.
        DoubleQuotes,
        Backquotes,
        Heredoc,
        Nowdoc,
        HeredocEnd,
        VariableName, ///< After `${` in a string.
        Offset,       ///< In the brackets of "$array[key]".
    };

    TokenKind scan();
    TokenKind scan_html();
    TokenKind scan_code();
    TokenKind scan_property_name();
    TokenKind scan_quoted(char quote);
    TokenKind scan_heredoc();
    TokenKind scan_interpolation();
    TokenKind scan_variable_name();
    TokenKind scan_offset();

    TokenKind finish_comment(const char* start);
    TokenKind finish_string();
    TokenKind finish_heredoc_start(const char* start);
    TokenKind finish_yield();
    TokenKind classify_enum() const;

    size_t open_tag_size(const char* at) const;
    const char* end_of_comment(const char* start) const;
    const char* skip_trivia(const char* at) const;
    const char* end_of_quoted_text(const char* at, char quote) const;
    bool closes_heredoc(const char* line_start) const;
    bool has_word(const char* at, std::string_view word) const;

    void enter(Mode mode);
    void leave();

    const char* cursor_;
    const char* end_;
    uint32_t line_ = 1;
    bool short_open_tag_;
    Mode mode_;
    std::vector<Mode> outer_modes_;
    std::vector<std::string_view> heredoc_labels_;
};

} // namespace zou::syntax
