// Functions, classes and their members, types, modifiers and attributes.
#include "syntax/parser.h"

#include <fmt/core.h>

namespace zou::syntax {

namespace {

constexpr bool is_visibility(TokenKind token) { return token >= T_PRIVATE && token <= T_PUBLIC; }
constexpr bool is_class_modifier(TokenKind token) {
    return token == T_ABSTRACT || token == T_FINAL || token == T_READONLY;
}

bool has_any(ModifierSet keywords, TokenKind first, TokenKind last) {
    for (TokenKind keyword = first; keyword <= last; ++keyword)
        if (keywords.has(keyword)) return true;
    return false;
}

} // namespace

bool Parser::at_declaration() const {
    switch (kind()) {
    case T_FUNCTION: {
        const TokenKind after = peek(is_ampersand(peek()) ? 2 : 1);
        return after == T_STRING || after == T_READONLY;
    }
    case T_READONLY: return peek() != '(';
    case T_ABSTRACT:
    case T_FINAL:
    case T_CLASS:
    case T_TRAIT:
    case T_INTERFACE:
    case T_ENUM: return true;
    default: return false;
    }
}

Node* Parser::declaration(Node* attribute_groups) {
    return at(T_FUNCTION) ? function(Kind::Function, attribute_groups, {}) : class_declaration(attribute_groups);
}

Node* Parser::attributes() {
    if (!at(T_ATTRIBUTE)) return nullptr;
    const Token* outer_doc_comment = std::exchange(doc_comment_, nullptr); // It is not for closures in the arguments.
    const size_t groups = start_list();
    while (accept(T_ATTRIBUTE)) {
        const size_t group = start_list();
        do {
            Node* attribute = class_name();
            add(make(Kind::Attribute, {attribute, at('(') ? arguments() : nullptr}));
        } while (accept(',') && (is_name(kind()) || at(T_STATIC)));
        expect(']');
        add(finish_list(group));
    }
    if (!doc_comment_) doc_comment_ = outer_doc_comment;
    return finish_list(groups);
}

ModifierSet Parser::modifiers(ModifierTarget target) {
    using enum ModifierTarget;
    const auto allows = [&](TokenKind keyword) {
        if (keyword == T_FINAL) return target != AnonymousClass;
        if (keyword == T_ABSTRACT) return target == Class || target == Method || target == Property;
        if (keyword == T_STATIC) return target == Method || target == Property;
        if (is_visibility(keyword)) return target != Hook;
        return target != Method && target != Constant && target != Hook;
    };
    static constexpr std::string_view nouns[] = {"a class",          "an anonymous class", "a property",     "a method",
                                                 "a class constant", "a parameter",        "a property hook"};
    const std::string_view noun = nouns[static_cast<size_t>(target)];
    const auto refuse = [&](std::string message) { fail(SourceError::Kind::Compile, std::move(message)); };

    ModifierSet keywords;
    while (target <= AnonymousClass ? is_class_modifier(kind()) : is_modifier(kind())) {
        const TokenKind keyword = advance().kind;
        if (!allows(keyword)) refuse(fmt::format("Cannot use the {} modifier on {}", spelling(keyword), noun));
        if ((is_visibility(keyword) && has_any(keywords, T_PRIVATE, T_PUBLIC)) ||
            (is_set_visibility(keyword) && has_any(keywords, T_PRIVATE_SET, T_PUBLIC_SET)))
            refuse("Multiple access type modifiers are not allowed");
        if (keywords.has(keyword)) refuse(fmt::format("Multiple {} modifiers are not allowed", spelling(keyword)));
        keywords.add(keyword);
        if (keywords.has(T_ABSTRACT) && keywords.has(T_FINAL))
            refuse(fmt::format("Cannot use the final modifier on an abstract {}", noun.substr(2)));
    }
    return keywords;
}

Node* Parser::constant_binding(const Token& constant_name) {
    expect('=');
    return make_named(Kind::Binding, constant_name, {expression(), take_doc_comment(), nullptr});
}

Node* Parser::closure(Node* attribute_groups) {
    ModifierSet keywords;
    if (accept(T_STATIC)) keywords.add(T_STATIC);
    if (!at(T_FUNCTION) && !at(T_FN))
        unexpected(keywords.empty() ? R"("function" or "fn" or "static" or "#[")" : R"("function" or "fn")");
    return function(at(T_FN) ? Kind::ArrowFunction : Kind::Closure, attribute_groups, keywords);
}

Node* Parser::function(Kind node_kind, Node* attribute_groups, ModifierSet keywords) {
    uint32_t line = node_kind == Kind::Hook ? 0 : advance().line;
    const bool by_reference = accept_ampersand();
    std::string_view declared;
    if (node_kind == Kind::Function) declared = advance().text();
    if (node_kind == Kind::Method) declared = identifier().text();
    if (node_kind == Kind::Hook) {
        declared = expect(T_STRING).text();
        line = previous_->line;
    }
    Node* doc_comment = take_doc_comment();
    Node* parameter_list = node_kind != Kind::Hook || at('(') ? parameters() : nullptr;
    Node* captured = node_kind == Kind::Closure && accept(T_USE) ? captures() : nullptr;
    Node* return_type = node_kind != Kind::Hook && accept(':') ? type(true) : nullptr;

    const bool outer_saw_yield = std::exchange(saw_yield_, false);
    Node* code = function_body(node_kind);
    Node* node = make(node_kind, {parameter_list, captured, code, return_type, attribute_groups, doc_comment});
    node->yields = std::exchange(saw_yield_, outer_saw_yield);
    node->text = declared;
    node->modifiers = keywords;
    node->by_reference = by_reference;
    node->line = line;
    node->end_line = node_kind == Kind::ArrowFunction ? token_->line : previous_->line;
    return node;
}

Node* Parser::function_body(Kind node_kind) {
    if (node_kind == Kind::ArrowFunction) {
        expect(T_DOUBLE_ARROW);
        return expression();
    }
    if (node_kind == Kind::Hook && accept(T_DOUBLE_ARROW)) {
        Node* value = expression();
        expect_silently(';');
        return value;
    }
    if (node_kind == Kind::Method || node_kind == Kind::Hook) {
        if (accept(';')) return nullptr;
        if (!at('{')) unexpected(node_kind == Kind::Hook ? R"("=>" or ";" or "{")" : R"(";" or "{")");
    }
    return block();
}

Node* Parser::parameters() {
    expect('(');
    const size_t list = start_list();
    while (!at(')')) {
        add(parameter());
        if (!accept(',')) break;
    }
    expect(')');
    return finish_list(list);
}

Node* Parser::parameter() {
    Node* attribute_groups = attributes();
    const ModifierSet keywords = modifiers(ModifierTarget::Parameter);
    Node* declared_type = at_type(false) ? type(false) : nullptr;
    const bool by_reference = accept(T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG);
    const bool variadic = accept(T_ELLIPSIS);
    const Token& declared = expect(T_VARIABLE);
    Node* doc_comment = take_doc_comment();
    Node* default_value = accept('=') ? expression() : nullptr;
    Node* node = make_named(Kind::Parameter, declared,
                            {declared_type, default_value, attribute_groups, doc_comment, at('{') ? hooks() : nullptr});
    if (declared_type) node->line = declared_type->line;
    node->modifiers = keywords;
    node->by_reference = by_reference;
    node->variadic = variadic;
    return node;
}

Node* Parser::captures() {
    expect('(');
    const size_t list = start_list();
    do {
        const bool by_reference = accept_ampersand();
        Node* captured = make_named(Kind::Variable,
                                    expect(T_VARIABLE, by_reference ? "variable" : R"(variable or "&" or token "&")"));
        captured->by_reference = by_reference;
        add(captured);
    } while (accept(',') && (at(T_VARIABLE) || is_ampersand(kind())));
    expect(')');
    return finish_list(list);
}

bool Parser::at_type(bool allows_static) const {
    return is_name(kind()) || at('?') || at('(') || at(T_ARRAY) || at(T_CALLABLE) || (allows_static && at(T_STATIC));
}

Node* Parser::single_type(bool allows_static) {
    if (!at_type(allows_static) || at('?') || at('(')) unexpected();
    return name();
}

Node* Parser::intersection(Node* first, bool allows_static) {
    const size_t list = start_list();
    add(first);
    if (!at(T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG)) unexpected(R"(token "&")");
    while (accept(T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG)) add(single_type(allows_static));
    return finish_list(list, Kind::IntersectionType);
}

Node* Parser::type(bool allows_static) {
    if (accept('?')) return make(Kind::NullableType, {single_type(allows_static)});
    const auto alternative = [&] {
        if (!accept('(')) return single_type(allows_static);
        Node* inner = intersection(single_type(allows_static), allows_static);
        expect(')', R"x(token "&" or ")")x");
        return inner;
    };
    Node* first = alternative();
    if (first->is(Kind::Name) && at(T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG))
        return intersection(first, allows_static);
    if (first->is(Kind::Name) && !at('|')) return first;
    const size_t list = start_list();
    add(first);
    expect('|');
    do add(alternative());
    while (accept('|'));
    return finish_list(list, Kind::UnionType);
}

Node* Parser::class_declaration(Node* attribute_groups) {
    const ModifierSet keywords = modifiers(ModifierTarget::Class);
    if (!keywords.empty() && !at(T_CLASS)) unexpected(R"("abstract" or "final" or "readonly" or "class")");
    const Token& keyword = advance();
    return class_rest(keyword, expect(T_STRING).text(), keywords, attribute_groups);
}

Node* Parser::class_rest(const Token& keyword, std::string_view declared, ModifierSet keywords,
                         Node* attribute_groups) {
    const Nesting nesting(*this);
    Node* backing_type = keyword.kind == T_ENUM && accept(':') ? type(true) : nullptr;
    Node* parent = keyword.kind == T_CLASS && accept(T_EXTENDS) ? class_name() : nullptr;
    Node* interfaces = nullptr;
    if (keyword.kind != T_TRAIT && accept(keyword.kind == T_INTERFACE ? T_EXTENDS : T_IMPLEMENTS))
        interfaces = comma_separated([&] { return class_name(); });
    Node* doc_comment = take_doc_comment();
    expect('{');
    const size_t members = start_list();
    while (!accept('}')) add(member());

    Node* node = make(Kind::Class, keyword.kind,
                      {parent, interfaces, finish_list(members), backing_type, attribute_groups, doc_comment});
    node->text = declared;
    node->modifiers = keywords;
    node->line = keyword.line;
    node->end_line = previous_->line;
    return node;
}

Node* Parser::member() {
    if (at(T_USE)) return trait_use();
    Node* attribute_groups = attributes();
    if (accept(T_CASE)) {
        Node* doc_comment = take_doc_comment();
        const Token& declared = identifier();
        Node* value = accept('=') ? expression() : nullptr;
        expect(';');
        return make_named(Kind::EnumCase, declared, {value, attribute_groups, doc_comment});
    }
    if (accept(T_VAR)) return properties(attribute_groups, {});

    int modifier_count = 0;
    while (is_modifier(peek(modifier_count))) ++modifier_count;
    switch (peek(modifier_count)) {
    case T_FUNCTION: return function(Kind::Method, attribute_groups, modifiers(ModifierTarget::Method));
    case T_CONST: return class_constants(attribute_groups, modifiers(ModifierTarget::Constant));
    default:
        if (modifier_count == 0) unexpected(R"("function")");
        return properties(attribute_groups, modifiers(ModifierTarget::Property));
    }
}

Node* Parser::class_constants(Node* attribute_groups, ModifierSet keywords) {
    advance();
    Node* declared_type = at_type(true) && peek() != '=' ? type(true) : nullptr;
    Node* bindings = comma_separated([&] { return constant_binding(identifier()); });
    expect_end_of_list();
    Node* node = make(Kind::Constants, {bindings, declared_type, attribute_groups});
    node->modifiers = keywords;
    return node;
}

Node* Parser::properties(Node* attribute_groups, ModifierSet keywords) {
    Node* declared_type = at_type(false) ? type(false) : nullptr;
    const size_t list = start_list();
    Node* hook_list = nullptr;
    do {
        const Token& declared = expect(T_VARIABLE);
        Node* default_value = accept('=') ? expression() : nullptr;
        Node* doc_comment = take_doc_comment();
        if (items_.size() == list && at('{')) hook_list = hooks();
        add(make_named(Kind::Binding, declared, {default_value, doc_comment, hook_list}));
    } while (!hook_list && accept(','));
    if (!hook_list) expect_end_of_list();
    Node* node = make(Kind::Properties, {finish_list(list), declared_type, attribute_groups});
    if (declared_type) node->line = declared_type->line;
    node->modifiers = keywords;
    return node;
}

Node* Parser::hooks() {
    const Nesting nesting(*this);
    advance();
    const size_t list = start_list();
    while (!accept('}')) {
        Node* attribute_groups = attributes();
        add(function(Kind::Hook, attribute_groups, modifiers(ModifierTarget::Hook)));
    }
    return finish_list(list);
}

Node* Parser::trait_use() {
    advance();
    Node* traits = comma_separated([&] { return class_name(); });
    if (accept(';')) return make(Kind::TraitUse, {traits, nullptr});
    expect('{', R"("," or ";" or "{")");
    const size_t list = start_list();
    while (!accept('}')) {
        add(trait_adaptation());
        items_.back()->line = traits->line;
        expect(';');
    }
    return make(Kind::TraitUse, {traits, items_.size() > list ? finish_list(list) : nullptr});
}

Node* Parser::trait_adaptation() {
    Node* trait = nullptr;
    if (!is_identifier(kind()) || peek() == T_PAAMAYIM_NEKUDOTAYIM || (at(T_STRING) && peek() != T_AS)) {
        trait = class_name();
        expect(T_PAAMAYIM_NEKUDOTAYIM);
    }
    Node* method = make_named(Kind::Identifier, identifier());
    if (trait && accept(T_INSTEADOF))
        return make(Kind::TraitPrecedence, {trait, method, comma_separated([&] { return class_name(); })});
    expect(T_AS);
    ModifierSet keywords;
    if (is_modifier(kind())) {
        const TokenKind keyword = advance().kind;
        if (keyword == T_READONLY || is_set_visibility(keyword))
            fail(SourceError::Kind::Compile, fmt::format("Cannot use the {} modifier on a method", spelling(keyword)));
        keywords.add(keyword);
    }
    Node* alias = keywords.empty() || is_identifier(kind()) ? make_named(Kind::Identifier, identifier()) : nullptr;
    Node* node = make(Kind::TraitAlias, {trait, method, alias});
    node->modifiers = keywords;
    return node;
}

} // namespace zou::syntax
