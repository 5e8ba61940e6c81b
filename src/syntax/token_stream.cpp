#include "syntax/token_stream.h"

#include "base/attributes.h"

#include <fmt/core.h>

namespace zou::syntax {

namespace {

/// Pairs brackets, since an unclosed one says more than the syntax error that it leads to.
class BracketChecker {
public:
    ZOU_INLINE bool accepts(const Token& token) {
        switch (token.kind) {
        case '(': return open({'(', ')', token.line});
        case '[':
        case T_ATTRIBUTE: return open({'[', ']', token.line});
        case '{':
        case T_CURLY_OPEN:
        case T_DOLLAR_OPEN_CURLY_BRACES: return open({'{', '}', token.line});
        case ')':
        case ']':
        case '}':
            if (open_.empty() || open_.back().closer != *token.start) return false;
            open_.pop_back();
            return true;
        case T_END: return open_.empty();
        default: return true;
        }
    }

    /// About a token that it has not accepted.
    std::string complaint(const Token& token) const {
        if (token.kind == T_END) return unclosed(token.line);
        if (open_.empty()) return fmt::format("Unmatched '{}'", *token.start);
        return fmt::format("{} does not match '{}'", unclosed(token.line), *token.start);
    }

private:
    struct Bracket {
        char opener, closer;
        uint32_t line;
    };

    bool open(Bracket bracket) {
        open_.push_back(bracket);
        return true;
    }

    std::string unclosed(uint32_t current_line) const {
        const Bracket& bracket = open_.back();
        if (bracket.line == current_line) return fmt::format("Unclosed '{}'", bracket.opener);
        return fmt::format("Unclosed '{}' on line {}", bracket.opener, bracket.line);
    }

    std::vector<Bracket> open_;
};

bool is_unterminated_comment(std::string_view text) {
    return text.starts_with("/*") && (text.size() < 4 || !text.ends_with("*/"));
}

} // namespace

TokenStream read_tokens(std::string_view source, const SourceOptions& options) {
    TokenStream stream;
    stream.tokens.reserve(source.size() / 6 + 8);
    const auto fail = [&](Token token, std::string message) {
        stream.error = {SourceError::Kind::Parse, token.line, std::move(message)};
        token.kind = T_ERROR;
        stream.tokens.push_back(token);
        return std::move(stream);
    };

    Lexer lexer(source, options);
    BracketChecker brackets;
    HaltWatcher halt;
    while (true) {
        Token token = lexer.next_after_space();
        switch (token.kind) {
        case T_WHITESPACE:
        case T_OPEN_TAG: continue;
        case T_COMMENT:
        case T_DOC_COMMENT:
            if (is_unterminated_comment(token.text()))
                return fail(token, fmt::format("Unterminated comment starting line {}", token.line));
            if (token.kind == T_DOC_COMMENT) stream.tokens.push_back(token);
            continue;
        case T_CLOSE_TAG: token.kind = ';'; break;
        case T_OPEN_TAG_WITH_ECHO: token.kind = T_ECHO; break;
        default:
            if (!brackets.accepts(token)) return fail(token, brackets.complaint(token));
        }
        stream.tokens.push_back(token);
        if (halt.ends_code(token.kind)) {
            const Token end{token.start + token.size, 0, token.line, T_END};
            if (!brackets.accepts(end)) return fail(end, brackets.complaint(end));
            stream.tokens.push_back(end);
        }
        if (stream.tokens.back().kind == T_END) return stream;
    }
}

} // namespace zou::syntax
