// Variables, calls, `new`, arrays and the other things that operators work on.
#include "syntax/parser.h"

namespace zou::syntax {

Parser::Operand Parser::operand() {
    Operand current = primary();
    while (current.form != Operand::Closed) {
        Node* base = current.node;
        if (at('[')) {
            current = {dim(base), Operand::Variable};
        } else if (at(T_OBJECT_OPERATOR) || at(T_NULLSAFE_OBJECT_OPERATOR)) {
            const bool nullsafe = advance().kind == T_NULLSAFE_OBJECT_OPERATOR;
            Node* member = member_name();
            current = {at('(')
                           ? make(nullsafe ? Kind::NullsafeMethodCall : Kind::MethodCall, {base, member, arguments()})
                           : make(nullsafe ? Kind::NullsafeProperty : Kind::Property, {base, member}),
                       Operand::Variable};
        } else if (at(T_PAAMAYIM_NEKUDOTAYIM) && current.form >= Operand::Member) {
            current = static_member(base);
        } else if (at('(') && current.form >= Operand::Callable) {
            const uint32_t line = token_->line;
            current = {make(Kind::Call, {base, arguments()}), Operand::Variable};
            current.node->line = line;
        } else {
            break;
        }
    }
    return current;
}

Parser::Operand Parser::primary() {
    switch (kind()) {
    case T_VARIABLE:
    case '$': return {simple_variable(), Operand::Variable};
    case T_LNUMBER:
    case T_DNUMBER: return {number(), Operand::Closed};
    case T_CONSTANT_ENCAPSED_STRING: return {quoted_string(), Operand::Callable};
    case '"': return {interpolated('"'), Operand::Callable};
    case '`': return {make(Kind::ShellExec, {interpolated('`')}), Operand::Closed};
    case T_START_HEREDOC: return {heredoc(), Operand::Closed};
    case '[':
    case T_ARRAY: return {array(kind()), Operand::Callable};
    case T_NEW: return instantiation();
    case '(': {
        Node* inner = parenthesized();
        inner->parenthesized = true;
        return {inner, Operand::Callable};
    }
    default:
        if (kind() >= T_LINE && kind() <= T_NS_C)
            return {make(Kind::MagicConstant, advance().kind, {}), Operand::Constant};
        return named_operand();
    }
}

Parser::Operand Parser::named_operand() {
    const TokenKind token = kind();
    if (!is_name(token) && token != T_STATIC && token != T_READONLY) unexpected();
    Node* written = name();
    if (token == T_STATIC) return static_member(written);
    if (at('(') || token == T_READONLY) return {make(Kind::Call, {written, arguments()}), Operand::Variable};
    if (at(T_PAAMAYIM_NEKUDOTAYIM)) return static_member(written);
    return {make(Kind::Constant, {written}), Operand::Constant};
}

Parser::Operand Parser::static_member(Node* klass) {
    expect(T_PAAMAYIM_NEKUDOTAYIM);
    if (at(T_VARIABLE) || at('$')) {
        Node* member = simple_variable();
        if (at('(')) return {make(Kind::StaticCall, {klass, member, arguments()}), Operand::Variable};
        return {static_property(klass, member), Operand::Variable};
    }
    Node* member = nullptr;
    if (accept('{')) {
        member = expression();
        expect_silently('}');
    } else {
        if (!is_identifier(kind())) unexpected();
        const Token& written = identifier();
        if (written.kind == T_CLASS && !at('(')) return {make(Kind::ClassName, {klass}), Operand::Member};
        member = make_string(written.text(), written.line);
    }
    if (at('(')) return {make(Kind::StaticCall, {klass, member, arguments()}), Operand::Variable};
    return {make(Kind::ClassConstant, {klass, member}), Operand::Member};
}

Node* Parser::static_property(Node* klass, Node* written) {
    Node* member = written->is(Kind::Variable) ? make_string(written->text, written->line) : written->part(0);
    return make(Kind::StaticProperty, {klass, member});
}

Parser::Operand Parser::instantiation() {
    advance();
    if (at(T_CLASS) || at(T_ATTRIBUTE) || at(T_READONLY) || at(T_ABSTRACT) || at(T_FINAL)) {
        Node* attribute_groups = attributes();
        const ModifierSet keywords = modifiers(ModifierTarget::AnonymousClass);
        const Token& keyword = expect(T_CLASS, R"("abstract" or "final" or "readonly" or "class")");
        Node* argument_list = at('(') ? arguments() : make(Kind::List);
        return {make(Kind::New, {class_rest(keyword, {}, keywords, attribute_groups), argument_list}),
                Operand::Callable};
    }
    Node* klass = class_reference();
    if (at('(')) return {make(Kind::New, {klass, arguments()}), Operand::Callable};
    return {make(Kind::New, {klass, make(Kind::List)}), Operand::Closed};
}

// What may follow `new` or `instanceof`: a name, or a variable with no calls in it.
Node* Parser::class_reference() {
    if (at('(')) return parenthesized();
    const bool is_named = is_name(kind()) || at(T_STATIC);
    if (!is_named && !at(T_VARIABLE) && !at('$')) unexpected();
    Node* reference = is_named ? name() : simple_variable();
    while (true) {
        if (accept(T_PAAMAYIM_NEKUDOTAYIM))
            reference = static_property(reference, simple_variable());
        else if (reference->is(Kind::Name))
            return reference;
        else if (at('['))
            reference = dim(reference);
        else if (accept(T_OBJECT_OPERATOR))
            reference = make(Kind::Property, {reference, member_name()});
        else if (accept(T_NULLSAFE_OBJECT_OPERATOR))
            reference = make(Kind::NullsafeProperty, {reference, member_name()});
        else
            return reference;
    }
}

Node* Parser::variable() {
    const Nesting nesting(*this);
    if (at(T_LNUMBER) || at(T_DNUMBER) || at(T_START_HEREDOC) || at('`')) unexpected();
    const Operand found = operand();
    if (found.form == Operand::Closed) unexpected(R"("(")");
    if (found.form != Operand::Variable) unexpected(R"("->" or "?->" or "[")");
    return found.node;
}

Node* Parser::simple_variable() {
    if (at(T_VARIABLE)) return make_named(Kind::Variable, advance());
    const Nesting nesting(*this);
    expect('$', R"(variable or "$")");
    if (at(T_VARIABLE) || at('$')) return variable_named(simple_variable());
    expect('{', R"(variable or "{" or "$")");
    Node* name_expression = expression();
    expect_silently('}');
    return variable_named(name_expression);
}

Node* Parser::variable_named(Node* name_expression) {
    if (!name_expression->is_string()) return make(Kind::VariableVariable, {name_expression});
    Node* node = tree_.make(Kind::Variable, name_expression->line);
    node->text = name_expression->string();
    return node;
}

Node* Parser::member_name() {
    if (accept(T_STRING)) return make_string(previous_->text(), previous_->line);
    if (at(T_VARIABLE) || at('$')) return simple_variable();
    expect('{', R"(identifier or variable or "{" or "$")");
    Node* computed = expression();
    expect_silently('}');
    return computed;
}

Node* Parser::dim(Node* container) {
    advance();
    Node* key = optional_expression();
    expect(']');
    return make(Kind::Dim, {container, key});
}

Node* Parser::arguments() {
    expect('(');
    if (at(T_ELLIPSIS) && peek() == ')') {
        advance();
        advance();
        return make(Kind::CallableMarker);
    }
    const size_t list = start_list();
    if (!at(')')) {
        do add(argument());
        while (accept(',') && (at_expression() || at(T_ELLIPSIS) || is_identifier(kind())));
    }
    expect(')');
    return finish_list(list);
}

Node* Parser::argument() {
    if (accept(T_ELLIPSIS)) return make(Kind::Unpack, {expression()});
    if (!is_identifier(kind()) || (peek() != ':' && at_expression())) return expression();
    const Token& label = identifier();
    expect(':');
    return make_named(Kind::NamedArgument, label, {expression()});
}

Node* Parser::array(TokenKind style) {
    advance();
    if (style != '[') expect('(');
    const size_t list = start_list();
    do add(array_item());
    while (accept(','));
    if (!items_.back()) items_.pop_back();
    expect(style == '[' ? ']' : ')');
    Node* node = finish_list(list, Kind::Array);
    node->token = style;
    return node;
}

Node* Parser::array_item() {
    if (accept(T_ELLIPSIS)) return make(Kind::Unpack, {expression()});
    if (!at_expression() && !is_ampersand(kind())) return nullptr;
    Node* key = nullptr;
    bool by_reference = accept_ampersand();
    Node* value = by_reference ? variable() : array_value();
    if (!by_reference && accept(T_DOUBLE_ARROW)) {
        key = value;
        by_reference = accept_ampersand();
        value = by_reference ? variable() : array_value();
    }
    Node* item = make(Kind::ArrayItem, {value, key});
    item->by_reference = by_reference;
    return item;
}

// Inside an array, `list()` may stand without an assignment.
Node* Parser::array_value() {
    if (!at(T_LIST)) return expression();
    const Nesting nesting(*this);
    Node* target = array(T_LIST);
    return accept('=') ? make(Kind::Assign, {target, expression()}) : target;
}

} // namespace zou::syntax
