// Statements. An empty one is null.
#include "syntax/parser.h"

#include <algorithm>

namespace zou::syntax {

namespace {

constexpr bool is_statement_keyword(TokenKind token) {
    constexpr TokenKind keywords[] = {
        '{',      ';',      T_IF,   T_WHILE, T_DO,      T_FOR, T_FOREACH, T_SWITCH,    T_BREAK,       T_CONTINUE,
        T_RETURN, T_GLOBAL, T_ECHO, T_UNSET, T_DECLARE, T_TRY, T_GOTO,    T_VOID_CAST, T_INLINE_HTML, T_HALT_COMPILER};
    return std::find(std::begin(keywords), std::end(keywords), token) != std::end(keywords);
}

} // namespace

bool Parser::at_statement() const { return at_expression() || is_statement_keyword(kind()) || at_declaration(); }

Node* Parser::top_statement() {
    switch (kind()) {
    case T_HALT_COMPILER: return halt_compiler();
    case T_NAMESPACE: return namespace_statement();
    case T_USE: return use_statement();
    case T_CONST: return constants(nullptr);
    case T_ATTRIBUTE: {
        Node* attribute_groups = attributes();
        return at(T_CONST) ? constants(attribute_groups) : attributed_statement(attribute_groups);
    }
    default:
        if (!at_statement()) unexpected(depth_ ? "" : "end of file");
        return inner_statement();
    }
}

Node* Parser::inner_statement() {
    if (at(T_ATTRIBUTE)) return attributed_statement(attributes());
    if (at_declaration()) return declaration(nullptr);
    if (!at(T_HALT_COMPILER)) return statement();
    halt_compiler();
    fail(SourceError::Kind::Compile, "__HALT_COMPILER() can only be used from the outermost scope");
}

Node* Parser::attributed_statement(Node* attribute_groups) {
    if (at_declaration()) return declaration(attribute_groups);
    Node* node = operators_after(closure(attribute_groups), Precedence::Lowest);
    expect_silently(';');
    return node;
}

Node* Parser::statement() {
    const Nesting nesting(*this);
    Node* node = nullptr;
    switch (kind()) {
    case '{': return block();
    case ';': advance(); return nullptr;
    case T_IF: return if_statement();
    case T_FOR: return for_statement();
    case T_FOREACH: return foreach_statement();
    case T_SWITCH: return switch_statement();
    case T_TRY: return try_statement();
    case T_UNSET: return unset_statement();
    case T_INLINE_HTML: advance(); return make(Kind::Echo, {make_string(previous_->text(), previous_->line)});
    case T_WHILE: advance(); return make(Kind::While, {parenthesized(), body(T_ENDWHILE)});
    case T_DECLARE:
        advance();
        expect('(');
        node = comma_separated([&] { return constant_binding(expect(T_STRING)); });
        expect(')', R"x("," or ")")x");
        return make(Kind::Declare, {node, body(T_ENDDECLARE)});
    case T_DO:
        advance();
        node = statement();
        expect(T_WHILE);
        node = make(Kind::DoWhile, {node, parenthesized()});
        expect(';');
        return node;
    case T_BREAK:
    case T_CONTINUE:
    case T_RETURN: {
        const TokenKind keyword = advance().kind;
        node = optional_expression();
        expect(';');
        return make(keyword == T_RETURN ? Kind::Return : Kind::Jump, keyword, {node});
    }
    case T_GOTO:
        advance();
        node = make_named(Kind::Goto, expect(T_STRING));
        expect(';');
        return node;
    case T_ECHO: return list_statement([&] { return make(Kind::Echo, {expression()}); });
    case T_GLOBAL: return list_statement([&] { return make(Kind::Global, {simple_variable()}); });
    case T_STATIC:
        if (peek() == T_VARIABLE) return list_statement([&] { return static_variable(); });
        break;
    case T_STRING:
        if (peek() != ':') break;
        node = make_named(Kind::Label, advance());
        advance();
        return node;
    default: break;
    }
    node = at(T_VOID_CAST) ? void_cast() : expression();
    expect_silently(';');
    return node;
}

Node* Parser::list_statement(FunctionRef<Node*()> parse_item) {
    advance();
    Node* list = comma_separated(parse_item, Kind::Block);
    expect_end_of_list();
    return list;
}

Node* Parser::void_cast() {
    advance();
    return make(Kind::Cast, T_VOID_CAST, {expression()});
}

Node* Parser::static_variable() {
    const Token& declared = expect(T_VARIABLE);
    return make_named(Kind::Static, declared, {accept('=') ? expression() : nullptr});
}

Node* Parser::statements() {
    const uint32_t line = previous_->line;
    const size_t list = start_list();
    while (at_statement()) add(inner_statement());
    Node* node = finish_list(list, Kind::Block);
    node->line = line;
    return node;
}

Node* Parser::block() {
    const Nesting nesting(*this);
    expect('{');
    Node* node = statements();
    expect_silently('}');
    return node;
}

Node* Parser::body(TokenKind alternative_closer) {
    if (!accept(':')) return statement();
    Node* node = statements();
    expect_silently(alternative_closer);
    expect(';');
    return node;
}

Node* Parser::if_statement() {
    advance();
    const size_t branches = start_list();
    Node* condition = parenthesized();
    if (!accept(':')) {
        add(make(Kind::Branch, {condition, statement()}));
        while (accept(T_ELSEIF)) add(make(Kind::Branch, {parenthesized(), statement()}));
        if (accept(T_ELSE)) add(make(Kind::Branch, {nullptr, statement()}));
        return finish_list(branches, Kind::If);
    }
    add(make(Kind::Branch, {condition, statements()}));
    while (condition && !at(T_ENDIF)) {
        if (!at(T_ELSEIF) && !at(T_ELSE)) unexpected(R"("elseif" or "else" or "endif")");
        condition = advance().kind == T_ELSEIF ? parenthesized() : nullptr;
        expect(':');
        add(make(Kind::Branch, {condition, statements()}));
    }
    expect_silently(T_ENDIF);
    expect(';');
    return finish_list(branches, Kind::If);
}

Node* Parser::for_expressions(bool is_condition) {
    if (!at_expression() && !at(T_VOID_CAST)) return nullptr;
    Node* list = comma_separated([&] { return at(T_VOID_CAST) ? void_cast() : expression(); });
    const Node* last = list->part(list->size - 1);
    if (is_condition && last->is(Kind::Cast) && last->token == T_VOID_CAST) unexpected(R"(",")");
    return list;
}

Node* Parser::for_statement() {
    advance();
    expect('(');
    Node* start = for_expressions(false);
    expect(';');
    Node* condition = for_expressions(true);
    expect(';');
    Node* step = for_expressions(false);
    expect(')');
    return make(Kind::For, {start, condition, step, body(T_ENDFOR)});
}

Node* Parser::foreach_target() {
    if (at(T_LIST)) return array(T_LIST);
    if (!at('[')) return variable();
    return operand().node;
}

Node* Parser::foreach_statement() {
    advance();
    expect('(');
    Node* subject = expression();
    expect_silently(T_AS);
    bool by_reference = accept_ampersand();
    Node* value = by_reference ? variable() : foreach_target();
    Node* key = nullptr;
    if (accept(T_DOUBLE_ARROW)) {
        key = value;
        key->by_reference = by_reference;
        by_reference = accept_ampersand();
        value = by_reference ? variable() : foreach_target();
    }
    expect(')', key || value->is(Kind::Array) ? R"x(")")x" : R"("->" or "?->" or "[")");
    Node* node = make(Kind::Foreach, {subject, value, key, body(T_ENDFOREACH)});
    node->by_reference = by_reference;
    return node;
}

Node* Parser::switch_statement() {
    advance();
    Node* subject = parenthesized();
    const bool is_braced = !accept(':');
    if (is_braced) expect('{', R"(":" or "{")");
    accept(';');
    const size_t cases = start_list();
    while (at(T_CASE) || at(T_DEFAULT)) {
        Node* value = advance().kind == T_CASE ? expression() : nullptr;
        const bool has_semicolon = accept(';');
        if (!has_semicolon) expect(':', value ? "" : R"(":" or ";")");
        add(make(Kind::Branch, has_semicolon ? ';' : ':', {value, statements()}));
    }
    if (is_braced) {
        expect('}', R"("case" or "default" or "}")");
    } else {
        expect(T_ENDSWITCH, R"("endswitch" or "case" or "default")");
        expect(';');
    }
    return make(Kind::Switch, {subject, finish_list(cases)});
}

Node* Parser::try_statement() {
    advance();
    Node* guarded = block();
    const size_t catches = start_list();
    while (accept(T_CATCH)) {
        expect('(');
        const size_t classes = start_list();
        do add(class_name());
        while (accept('|'));
        Node* class_list = finish_list(classes);
        Node* caught = at(T_VARIABLE) ? make_named(Kind::Variable, advance()) : nullptr;
        expect(')');
        add(make(Kind::Catch, {class_list, caught, block()}));
    }
    return make(Kind::Try, {guarded, finish_list(catches), accept(T_FINALLY) ? block() : nullptr});
}

Node* Parser::unset_statement() {
    advance();
    expect('(');
    const size_t list = start_list();
    do add(make(Kind::Unset, {variable()}));
    while (accept(',') && at_expression());
    expect(')', previous_->kind == ',' ? R"x(")")x" : R"("->" or "?->" or "[")");
    expect(';');
    return finish_list(list, Kind::Block);
}

Node* Parser::halt_compiler() {
    advance();
    expect('(');
    expect(')');
    const Token& last = expect(';');
    Node* node = tree_.make_literal(last.start + last.size - source_.data(), last.line);
    node->kind = Kind::HaltCompiler;
    return node;
}

Node* Parser::constants(Node* attribute_groups) {
    advance();
    Node* bindings = comma_separated([&] { return constant_binding(expect(T_STRING)); });
    expect_end_of_list();
    return make(Kind::Constants, {bindings, nullptr, attribute_groups});
}

Node* Parser::namespace_statement() {
    const Nesting nesting(*this);
    advance();
    const Token* declared = at(T_NAME_QUALIFIED) ? &advance() : is_identifier(kind()) ? &identifier() : nullptr;
    doc_comment_ = nullptr;
    if (declared && accept(';')) return make_named(Kind::Namespace, *declared, {nullptr});
    const uint32_t line = expect('{').line;
    const size_t list = start_list();
    while (!accept('}')) add(top_statement());
    Node* content = finish_list(list, Kind::Block);
    content->line = line;
    return declared ? make_named(Kind::Namespace, *declared, {content}) : make(Kind::Namespace, {content});
}

TokenKind Parser::import_kind() { return at(T_FUNCTION) || at(T_CONST) ? advance().kind : TokenKind{T_CLASS}; }

Node* Parser::import(std::string_view prefix_text, TokenKind imported) {
    const Token& path = advance();
    Node* node =
        make_named(Kind::Import, path, {accept(T_AS) ? make_named(Kind::Identifier, expect(T_STRING)) : nullptr});
    if (!prefix_text.empty()) node->text = tree_.join({prefix_text, "\\", node->text});
    if (node->text.starts_with('\\')) node->text.remove_prefix(1);
    node->token = imported;
    return node;
}

Node* Parser::use_statement() {
    advance();
    const TokenKind imported = import_kind();
    const auto check_path = [&] {
        if (!is_name(kind()) || at(T_NAME_RELATIVE))
            unexpected(previous_->kind == T_USE ? "" : "identifier or fully qualified name or namespaced name");
    };
    check_path();
    if (peek() == T_NS_SEPARATOR) return group_use(imported);
    Node* imports = comma_separated([&] { return check_path(), import({}, imported); }, Kind::Use);
    expect_end_of_list();
    return imports;
}

Node* Parser::group_use(TokenKind imported) {
    const std::string_view prefix_text = advance().text();
    advance();
    expect('{');
    const bool is_mixed = imported == T_CLASS;
    const auto at_path = [&] { return at(T_STRING) || at(T_NAME_QUALIFIED); };
    const size_t list = start_list();
    do {
        const TokenKind own_kind = is_mixed ? import_kind() : imported;
        if (!at_path())
            unexpected(own_kind == T_CLASS ? R"(identifier or namespaced name or "function" or "const")"
                                           : "identifier or namespaced name");
        add(import(prefix_text, own_kind));
    } while (accept(',') && (at_path() || (is_mixed && (at(T_FUNCTION) || at(T_CONST)))));
    expect('}');
    expect(';');
    return finish_list(list, Kind::Use);
}

} // namespace zou::syntax
