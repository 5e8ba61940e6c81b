// Operators, by precedence climbing.
#include "syntax/parser.h"

#include <fmt/core.h>

namespace zou::syntax {

namespace {

constexpr bool is_cast(TokenKind token) { return token >= T_INT_CAST && token <= T_UNSET_CAST; }

/// The binary operator of a compound assignment, or T_END.
TokenKind operator_of_assignment(TokenKind token) {
    switch (token) {
    case T_PLUS_EQUAL: return '+';
    case T_MINUS_EQUAL: return '-';
    case T_MUL_EQUAL: return '*';
    case T_DIV_EQUAL: return '/';
    case T_CONCAT_EQUAL: return '.';
    case T_MOD_EQUAL: return '%';
    case T_AND_EQUAL: return '&';
    case T_OR_EQUAL: return '|';
    case T_XOR_EQUAL: return '^';
    case T_SL_EQUAL: return T_SL;
    case T_SR_EQUAL: return T_SR;
    case T_POW_EQUAL: return T_POW;
    default: return T_END;
    }
}

Kind kind_of_infix(TokenKind token) {
    switch (token) {
    case T_BOOLEAN_AND:
    case T_LOGICAL_AND: return Kind::And;
    case T_BOOLEAN_OR:
    case T_LOGICAL_OR: return Kind::Or;
    case T_COALESCE: return Kind::Coalesce;
    case T_PIPE: return Kind::Pipe;
    default: return Kind::Binary;
    }
}

} // namespace

bool Parser::at_expression() const {
    static constexpr TokenKind starters[] = {'(',
                                             '[',
                                             '$',
                                             '"',
                                             '`',
                                             '!',
                                             '~',
                                             '+',
                                             '-',
                                             '@',
                                             T_INC,
                                             T_DEC,
                                             T_NEW,
                                             T_CLONE,
                                             T_STATIC,
                                             T_ARRAY,
                                             T_LIST,
                                             T_ISSET,
                                             T_EMPTY,
                                             T_EXIT,
                                             T_PRINT,
                                             T_FUNCTION,
                                             T_FN,
                                             T_MATCH,
                                             T_ATTRIBUTE,
                                             T_YIELD,
                                             T_YIELD_FROM,
                                             T_THROW,
                                             T_READONLY,
                                             T_START_HEREDOC,
                                             T_CONSTANT_ENCAPSED_STRING};
    static constexpr auto starts_expression = [] {
        std::array<bool, T_BAD_CHARACTER + 1> table{};
        for (TokenKind token = 0; token < table.size(); ++token)
            table[token] = (token >= T_LNUMBER && token <= T_VARIABLE) ||
                           (token >= T_INCLUDE && token <= T_REQUIRE_ONCE) || (token >= T_LINE && token <= T_NS_C) ||
                           is_cast(token);
        for (const TokenKind token : starters) table[token] = true;
        return table;
    }();
    return starts_expression[kind()];
}

Node* Parser::expression(Precedence lowest) {
    const Nesting nesting(*this);
    return operators_after(prefix(), lowest);
}

Node* Parser::operators_after(Node* left, Precedence lowest) {
    while (true) {
        const Precedence precedence = infix_precedence(kind());
        if (precedence == Precedence::Lowest || precedence < lowest) return left;
        left = infix(left, precedence);
    }
}

Node* Parser::parenthesized() {
    expect('(');
    Node* inner = expression();
    expect_silently(')');
    return inner;
}

Node* Parser::infix(Node* left, Precedence precedence) {
    const TokenKind token = advance().kind;
    if (token == T_INSTANCEOF) return make(Kind::Instanceof, {left, class_reference()});
    if (token == '?') {
        Node* then = at(':') ? nullptr : expression();
        expect_silently(':');
        return make(Kind::Conditional, {left, then, expression(tighter(precedence))});
    }
    Node* right = expression(is_right_associative(precedence) ? precedence : tighter(precedence));
    if (is_non_associative(precedence) && infix_precedence(kind()) == precedence) unexpected();
    return make(kind_of_infix(token), is_ampersand(token) ? TokenKind{'&'} : token, {left, right});
}

Node* Parser::prefix_operator(Kind node_kind, Precedence precedence) {
    const TokenKind token = advance().kind;
    return make(node_kind, token, {expression(precedence)});
}

Node* Parser::prefix() {
    switch (kind()) {
    case '!': return prefix_operator(Kind::Unary, Precedence::Not);
    case '~':
    case '+':
    case '-': return prefix_operator(Kind::Unary, Precedence::Unary);
    case '@': return prefix_operator(Kind::Silence, Precedence::Unary);
    case T_PRINT: return prefix_operator(Kind::Print, Precedence::Print);
    case T_THROW: return prefix_operator(Kind::Throw, Precedence::Throw);
    case T_INCLUDE:
    case T_INCLUDE_ONCE:
    case T_REQUIRE:
    case T_REQUIRE_ONCE: return prefix_operator(Kind::Include, Precedence::Include);
    case T_YIELD_FROM: saw_yield_ = true; return prefix_operator(Kind::YieldFrom, Precedence::YieldFrom);
    case T_YIELD: return yield();
    case T_CLONE: return clone();
    case T_ISSET: return isset();
    case T_MATCH: return match();
    case T_EVAL: advance(); return make(Kind::Include, T_EVAL, {parenthesized()});
    case T_EMPTY: advance(); return make(Kind::Empty, {parenthesized()});
    case T_EXIT: {
        advance();
        Node* argument_list = at('(') ? arguments() : make(Kind::List);
        return call_of_builtin("exit", previous_->line, argument_list);
    }
    case T_INC:
    case T_DEC: {
        const TokenKind token = advance().kind;
        return make(Kind::PreStep, token, {variable()});
    }
    case T_LIST: {
        Node* target = array(T_LIST);
        expect('=');
        return make(Kind::Assign, {target, expression(Precedence::Assignment)});
    }
    case T_ATTRIBUTE: return closure(attributes());
    case T_FUNCTION:
    case T_FN: return closure(nullptr);
    case T_STATIC:
        if (peek() == T_FUNCTION || peek() == T_FN) return closure(nullptr);
        break;
    default:
        if (is_cast(kind())) return cast();
    }
    return after_operand(operand());
}

// Assignments and steps bind to the variable before them, whatever operator precedes that.
Node* Parser::after_operand(Operand operand) {
    Node* target = operand.node;
    if (target->is(Kind::Array) && target->token == '[' && !target->parenthesized && accept('='))
        return make(Kind::Assign, {target, expression(Precedence::Assignment)});
    if (operand.form != Operand::Variable) return target;

    if (accept('=')) {
        if (accept_ampersand()) return make(Kind::AssignRef, {target, variable()});
        return make(Kind::Assign, {target, expression(Precedence::Assignment)});
    }
    if (accept(T_COALESCE_EQUAL)) return make(Kind::AssignCoalesce, {target, expression(Precedence::Assignment)});
    if (at(T_INC) || at(T_DEC)) return make(Kind::PostStep, advance().kind, {target});
    const TokenKind binary_operator = operator_of_assignment(kind());
    if (binary_operator == T_END) return target;
    advance();
    return make(Kind::AssignOp, binary_operator, {target, expression(Precedence::Assignment)});
}

Node* Parser::cast() {
    const Token& token = advance();
    std::string written = to_lower(token.text());
    std::erase_if(written, is_blank);
    if (written == "(real)") fail(SourceError::Kind::Parse, "The (real) cast has been removed, use (float) instead");
    if (written != spelling(token.kind))
        deprecate(
            fmt::format("Non-canonical cast {} is deprecated, use the {} cast instead", written, spelling(token.kind)));
    return make(Kind::Cast, token.kind, {expression(Precedence::Unary)});
}

Node* Parser::yield() {
    advance();
    saw_yield_ = true;
    if (!at_expression()) return make(Kind::Yield, {nullptr, nullptr});
    Node* first = expression(Precedence::Yield);
    if (!accept(T_DOUBLE_ARROW)) return make(Kind::Yield, {first, nullptr});
    return make(Kind::Yield, {expression(Precedence::Yield), first});
}

Node* Parser::call_of_builtin(std::string_view function, uint32_t line, Node* argument_list) {
    Node* callee = tree_.make(Kind::Name, line);
    callee->text = function;
    callee->token = T_NAME_FULLY_QUALIFIED;
    return make(Kind::Call, {callee, argument_list});
}

// `clone ($a)->b` clones an expression, while `clone($a, $b)` and its kin are calls.
Node* Parser::clone() {
    advance();
    Node* argument_list =
        at('(') && parentheses_hold_arguments() ? arguments() : make(Kind::List, {expression(Precedence::Clone)});
    return call_of_builtin("clone", previous_->line, argument_list);
}

bool Parser::parentheses_hold_arguments() const {
    if (peek() == ')' || peek() == T_ELLIPSIS || (is_identifier(peek()) && peek(2) == ':')) return true;
    int depth = 0;
    for (const Token* token = token_; token != &stream_.tokens.back(); ++token) {
        switch (token->kind) {
        case '(':
        case '[':
        case '{':
        case T_ATTRIBUTE:
        case T_CURLY_OPEN:
        case T_DOLLAR_OPEN_CURLY_BRACES: ++depth; break;
        case ')':
        case ']':
        case '}':
            if (--depth == 0) return false;
            break;
        case ',':
            if (depth == 1) return true;
            break;
        default: break;
        }
    }
    return false;
}

Node* Parser::isset() {
    advance();
    expect('(');
    Node* all = make(Kind::Isset, {expression()});
    while (accept(',') && at_expression()) all = make(Kind::And, {all, make(Kind::Isset, {expression()})});
    expect(')');
    return all;
}

Node* Parser::match() {
    advance();
    Node* subject = parenthesized();
    expect('{');
    const size_t arms = start_list();
    while (at(T_DEFAULT) || at_expression()) {
        Node* conditions = nullptr;
        if (accept(T_DEFAULT)) {
            accept(',');
        } else {
            const size_t list = start_list();
            do add(expression());
            while (accept(',') && at_expression());
            conditions = finish_list(list);
        }
        expect(T_DOUBLE_ARROW);
        add(make(Kind::Arm, {conditions, expression()}));
        if (!accept(',')) break;
    }
    expect('}');
    return make(Kind::Match, {subject, finish_list(arms)});
}

} // namespace zou::syntax
