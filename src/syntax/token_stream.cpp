#include "syntax/token_stream.h"

#include <fmt/core.h>

namespace zou::syntax {

namespace {

/// Pairs brackets, since an unclosed one says more than the syntax error that it leads to.
class BracketChecker {
public:
    /// The complaint about this token, or nothing.
    std::string check(const Token& token) {
        switch (token.kind) {
        case '(': open_.push_back({'(', ')', token.line}); break;
        case '[':
        case T_ATTRIBUTE: open_.push_back({'[', ']', token.line}); break;
        case '{':
        case T_CURLY_OPEN:
        case T_DOLLAR_OPEN_CURLY_BRACES: open_.push_back({'{', '}', token.line}); break;
        case ')':
        case ']':
        case '}':
            if (open_.empty()) return fmt::format("Unmatched '{}'", *token.start);
            if (open_.back().closer != *token.start)
                return fmt::format("{} does not match '{}'", unclosed(token.line), *token.start);
            open_.pop_back();
            break;
        case T_END: return open_.empty() ? "" : unclosed(token.line);
        default: break;
        }
        return {};
    }

private:
    struct Bracket {
        char opener, closer;
        uint32_t line;
    };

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
        Token token = lexer.next();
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
            if (std::string complaint = brackets.check(token); !complaint.empty())
                return fail(token, std::move(complaint));
        }
        stream.tokens.push_back(token);
        if (halt.ends_code(token.kind)) {
            const Token end{token.start + token.size, 0, token.line, T_END};
            if (std::string complaint = brackets.check(end); !complaint.empty()) return fail(end, std::move(complaint));
            stream.tokens.push_back(end);
        }
        if (stream.tokens.back().kind == T_END) return stream;
    }
}

} // namespace zou::syntax
