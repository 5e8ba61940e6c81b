#include "syntax/printer.h"

namespace zou::syntax {

namespace {

bool needs_semicolon(const Node& node) {
    switch (node.kind) {
    case Kind::Label:
    case Kind::If:
    case Kind::Switch:
    case Kind::While:
    case Kind::Try:
    case Kind::For:
    case Kind::Foreach:
    case Kind::Function:
    case Kind::Method:
    case Kind::Class:
    case Kind::TraitUse:
    case Kind::Declare: return false;
    case Kind::Properties: return !node.part(0)->part(0)->part(2);
    default: return true;
    }
}

} // namespace

static ModifierSet visibility_of(ModifierSet keywords) {
    ModifierSet visibility{};
    for (const TokenKind keyword : {T_PROTECTED, T_PRIVATE})
        if (keywords.has(keyword)) visibility.add(keyword);
    return visibility;
}

void Printer::statements(const Node* node) {
    if (!node) return;
    if (node->is(Kind::Block) || node->is(Kind::List)) {
        for (const Node* inner : *node) statements(inner);
        return;
    }
    indent();
    statement(*node);
    put(needs_semicolon(*node) ? ";\n" : "\n");
}

void Printer::block(const Node* node) {
    put(" {\n");
    ++depth_;
    statements(node);
    --depth_;
    indent();
    put("}");
}

void Printer::statement(const Node& node) {
    switch (node.kind) {
    case Kind::Echo: return put("echo ", node.part(0));
    case Kind::If: return if_statement(node);
    case Kind::Switch: return switch_statement(node);
    case Kind::While: put("while (", node.part(0), ")"); return block(node.part(1));
    case Kind::DoWhile:
        put("do");
        block(node.part(0));
        return put(" while (", node.part(1), ")");
    case Kind::For:
        put("for (", node.part(0), node.part(1) ? "; " : ";", node.part(1), node.part(2) ? "; " : ";", node.part(2),
            ")");
        return block(node.part(3));
    case Kind::Foreach:
        put("foreach (", node.part(0), " as ", node.part(2), node.part(2) ? " => " : "", node.by_reference ? "&" : "",
            node.part(1), ")");
        return block(node.part(3));
    case Kind::Jump:
    case Kind::Return: put(spelling(node.token)); return put_optional(" ", node.part(0));
    case Kind::Goto: return put("goto ", node.text);
    case Kind::Label: return put(node.text, ":");
    case Kind::Global: return put("global ", node.part(0));
    case Kind::Static: put("static $", node.text); return put_optional(" = ", node.part(0));
    case Kind::Unset: return put("unset(", node.part(0), ")");
    case Kind::Try:
        put("try");
        block(node.part(0));
        for (const Node* handler : *node.part(1)) {
            put(" catch (");
            list(handler->part(0), "|");
            put(handler->part(1) ? " " : "", handler->part(1), ")");
            block(handler->part(2));
        }
        if (!node.part(2)) return;
        put(" finally");
        return block(node.part(2));
    case Kind::Declare: put("declare(", node.part(0), ")"); return node.part(1) ? block(node.part(1)) : put(";");
    case Kind::Function:
    case Kind::Method: return function(node);
    case Kind::Class: return class_declaration(node);
    default: return node.is_expression() ? put(&node) : member(node);
    }
}

void Printer::if_statement(const Node& node) {
    std::string_view keyword = "if (";
    for (const Node* branch : node) {
        const auto [condition, body] = branch->parts<2>();
        if (condition) {
            put(std::exchange(keyword, " elseif ("), condition, ")");
        } else if (body && body->is(Kind::If)) {
            put(" else ");
            return if_statement(*body);
        } else {
            put(" else");
        }
        block(body);
    }
}

void Printer::switch_statement(const Node& node) {
    put("switch (", node.part(0), ") {\n");
    for (const Node* branch : *node.part(1)) {
        ++depth_;
        indent();
        put(branch->part(0) ? "case " : "default", branch->part(0), ":\n");
        ++depth_;
        statements(branch->part(1));
        depth_ -= 2;
    }
    indent();
    put("}");
}

void Printer::attributes(const Node* groups, bool on_own_lines) {
    for (const Node* group : items_of(groups)) {
        put("#[", group, on_own_lines ? "]\n" : "] ");
        if (on_own_lines) indent();
    }
}

void Printer::modifiers(ModifierSet keywords, bool public_by_default) {
    if (public_by_default && !keywords.has(T_PROTECTED) && !keywords.has(T_PRIVATE)) keywords.add(T_PUBLIC);
    for (const TokenKind keyword : {T_PUBLIC, T_PROTECTED, T_PRIVATE, T_PUBLIC_SET, T_PROTECTED_SET, T_PRIVATE_SET,
                                    T_STATIC, T_ABSTRACT, T_FINAL, T_READONLY})
        if (keywords.has(keyword)) put(spelling(keyword), " ");
}

void Printer::function(const Node& node) {
    const auto [parameters, captures, body, return_type, attribute_groups] = node.parts<5>();
    const bool is_arrow = node.is(Kind::ArrowFunction), is_named = !node.is_expression();
    attributes(attribute_groups, is_named);
    modifiers(node.modifiers, node.is(Kind::Method));
    put(is_arrow ? "fn" : "function ", node.by_reference ? "&" : "", node.text, "(", parameters, ")");
    std::string_view separator = " use(";
    for (const Node* captured : items_of(captures))
        put(std::exchange(separator, ", "), captured->by_reference ? "&" : "", captured);
    if (captures) put(")");
    put_optional(": ", return_type);
    if (is_arrow) return put(" => ", body);
    if (!body) return put(";\n");
    block(body);
    if (is_named) put("\n");
}

void Printer::parameter(const Node& node) {
    const auto [type, default_value, attribute_groups, doc_comment, hook_list] = node.parts<5>();
    attributes(attribute_groups, false);
    modifiers(node.modifiers, false);
    put(type, type ? " " : "", node.by_reference ? "&" : "", node.variadic ? "..." : "", "$", node.text);
    put_optional(" = ", default_value);
    hooks(hook_list);
}

void Printer::hooks(const Node* hook_list) {
    if (!hook_list) return;
    put(" {\n");
    ++depth_;
    for (const Node* hook : *hook_list) {
        const Node* body = hook->part(2);
        indent();
        modifiers(hook->modifiers, false);
        put(hook->text);
        if (body && body->is(Kind::Block))
            block(body);
        else
            put(body ? " => " : "", body, ";");
        put("\n");
    }
    --depth_;
    indent();
    put("}");
}

void Printer::class_declaration(const Node& node) {
    attributes(node.part(4), true);
    modifiers(node.modifiers, false);
    put(spelling(node.token), " ", node.text);
    put_optional(": ", node.part(3));
    class_body(node);
    put("\n");
}

void Printer::class_body(const Node& node) {
    put_optional(" extends ", node.part(0));
    put_optional(" implements ", node.part(1));
    block(node.part(2));
}

void Printer::member(const Node& node) {
    switch (node.kind) {
    case Kind::Constants:
    case Kind::Properties: {
        const auto [bindings, type, attribute_groups] = node.parts<3>();
        const bool is_constant = node.is(Kind::Constants);
        attributes(attribute_groups, true);
        modifiers(is_constant ? visibility_of(node.modifiers) : node.modifiers, true);
        put(is_constant ? "const " : "", type, type ? " " : "");
        std::string_view separator;
        for (const Node* binding : *bindings) {
            put(std::exchange(separator, ", "), is_constant ? "" : "$", binding);
            hooks(binding->part(2));
        }
        return;
    }
    case Kind::EnumCase:
        attributes(node.part(1), true);
        put("case ", node.text);
        return put_optional(" = ", node.part(0));
    case Kind::TraitUse: put("use ", node.part(0)); return node.part(1) ? block(node.part(1)) : put(";");
    case Kind::TraitPrecedence: return put(node.part(0), "::", node.part(1), " insteadof ", node.part(2));
    default:
        put(node.part(0), node.part(0) ? "::" : "", node.part(1), " as ");
        modifiers(node.modifiers, false);
        if (node.part(2)) return put(node.part(2));
        out_.pop_back();
    }
}

} // namespace zou::syntax
