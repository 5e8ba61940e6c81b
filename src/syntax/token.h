// Tokens, with the numbers and names that PHP gives them.
#pragma once

#include "base/ascii.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace zou::syntax {

/// A one-character token is that character.
using TokenKind = uint16_t;

enum : TokenKind {
    T_END = 0,
    T_ERROR = 259, ///< Stands where the source stops making sense as tokens.
#define TOKEN(name, description) name,
#define SPELLED TOKEN
#include "syntax/tokens.def"
#undef SPELLED
#undef TOKEN
};

struct Token {
    const char* start;
    uint32_t size;
    uint32_t line;
    TokenKind kind;

    std::string_view text() const { return {start, size}; }
};

constexpr bool starts_label(char c) { return is_alpha(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80; }
constexpr bool continues_label(char c) { return starts_label(c) || is_digit(c); }
constexpr bool is_newline(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr bool is_ampersand(TokenKind kind) {
    return kind == T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG || kind == T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG;
}
constexpr bool is_name(TokenKind kind) { return kind >= T_STRING && kind <= T_NAME_QUALIFIED; }
constexpr bool is_modifier(TokenKind kind) { return kind >= T_STATIC && kind <= T_READONLY; }
constexpr bool is_set_visibility(TokenKind kind) { return kind >= T_PRIVATE_SET && kind <= T_PUBLIC_SET; }
/// What may name a member: a plain identifier, or nearly any keyword.
constexpr bool is_identifier(TokenKind kind) {
    return kind == T_STRING || (kind >= T_INCLUDE && kind <= T_NS_C && kind != T_YIELD_FROM &&
                                kind != T_HALT_COMPILER && !is_set_visibility(kind));
}

/// Line ends in `text`: "\n", "\r\n" or a lone "\r".
uint32_t count_lines(std::string_view text);

/// "T_ECHO", or nothing for a number that has no name.
std::string_view token_name(int64_t kind);
/// The canonical text of a keyword or an operator.
std::string_view spelling(TokenKind kind);
/// The token as a syntax error names it, such as `identifier "x"`.
std::string describe_unexpected(const Token& token);

} // namespace zou::syntax
