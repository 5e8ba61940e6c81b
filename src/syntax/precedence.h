// How tightly operators bind, for the parser and the printer.
#pragma once

#include "syntax/token.h"

namespace zou::syntax {

/// From the loosest to the tightest.
enum class Precedence : uint8_t {
    Lowest,
    Throw,
    Include,
    LogicalOr,
    LogicalXor,
    LogicalAnd,
    Print,
    Yield,
    YieldFrom,
    Assignment,
    Conditional,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Pipe,
    Concat,
    Shift,
    Sum,
    Product,
    Not,
    Instanceof,
    Unary,
    Power,
    Clone,
    Primary,
};

constexpr Precedence tighter(Precedence precedence) {
    return Precedence{static_cast<uint8_t>(static_cast<int>(precedence) + 1)};
}
constexpr bool is_right_associative(Precedence p) { return p == Precedence::Coalesce || p == Precedence::Power; }
constexpr bool is_non_associative(Precedence p) { return p == Precedence::Equality || p == Precedence::Comparison; }

/// `Lowest` for a token that is no infix operator.
constexpr Precedence infix_precedence(TokenKind token) {
    switch (token) {
    case T_LOGICAL_OR: return Precedence::LogicalOr;
    case T_LOGICAL_XOR: return Precedence::LogicalXor;
    case T_LOGICAL_AND: return Precedence::LogicalAnd;
    case '?': return Precedence::Conditional;
    case T_COALESCE: return Precedence::Coalesce;
    case T_BOOLEAN_OR: return Precedence::Or;
    case T_BOOLEAN_AND: return Precedence::And;
    case '|': return Precedence::BitOr;
    case '^': return Precedence::BitXor;
    case '&':
    case T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG:
    case T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG: return Precedence::BitAnd;
    case T_IS_EQUAL:
    case T_IS_NOT_EQUAL:
    case T_IS_IDENTICAL:
    case T_IS_NOT_IDENTICAL:
    case T_SPACESHIP: return Precedence::Equality;
    case '<':
    case '>':
    case T_IS_SMALLER_OR_EQUAL:
    case T_IS_GREATER_OR_EQUAL: return Precedence::Comparison;
    case T_PIPE: return Precedence::Pipe;
    case '.': return Precedence::Concat;
    case T_SL:
    case T_SR: return Precedence::Shift;
    case '+':
    case '-': return Precedence::Sum;
    case '*':
    case '/':
    case '%': return Precedence::Product;
    case T_INSTANCEOF: return Precedence::Instanceof;
    case T_POW: return Precedence::Power;
    default: return Precedence::Lowest;
    }
}

} // namespace zou::syntax
