#include "syntax/print.h"
#include "syntax/printer.h"
#include "value/array.h"
#include "value/numbers.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::syntax {

namespace {

Precedence precedence_of(const Node& node) {
    switch (node.kind) {
    case Kind::Binary: return infix_precedence(node.token);
    case Kind::And: return Precedence::And;
    case Kind::Or: return Precedence::Or;
    case Kind::Coalesce: return Precedence::Coalesce;
    case Kind::Pipe: return Precedence::Pipe;
    case Kind::Conditional: return Precedence::Conditional;
    case Kind::Assign:
    case Kind::AssignRef:
    case Kind::AssignOp:
    case Kind::AssignCoalesce: return Precedence::Assignment;
    case Kind::Unary:
    case Kind::Silence:
    case Kind::Cast:
    case Kind::PreStep:
    case Kind::PostStep: return Precedence::Unary;
    case Kind::Print: return Precedence::Print;
    case Kind::Throw: return Precedence::Throw;
    case Kind::Yield: return Precedence::Yield;
    case Kind::YieldFrom: return Precedence::YieldFrom;
    default: return Precedence::Primary;
    }
}

bool is_label(std::string_view text) {
    return !text.empty() && starts_label(text[0]) && std::all_of(text.begin(), text.end(), continues_label);
}

bool is_any_variable(const Node* node) { return node->is(Kind::Variable) || node->is(Kind::VariableVariable); }

} // namespace

std::string print(const Node& expression) {
    Printer printer;
    printer.expression(&expression);
    return printer.take();
}

std::string print(const Node& expression, NameSpeller spell) {
    Printer printer(&spell);
    printer.expression(&expression);
    return printer.take();
}

// The first part of `node`: a class, a callee or a constant.
void Printer::subject(const Node& node) {
    const Node* first = node.part(0);
    return spell_ && first->is(Kind::Name) ? put((*spell_)(node, *first)) : put(first);
}

void Printer::list(const Node* items, std::string_view separator) {
    std::string_view before;
    for (const Node* item : items_of(items)) put(std::exchange(before, separator), item);
}

void Printer::expression(const Node* node, Precedence context) {
    if (!node) return;
    if (!node->is_expression()) return fragment(*node);
    const Precedence precedence = precedence_of(*node);
    const bool needs_parentheses = precedence < context || (node->is(Kind::ArrowFunction) && node->parenthesized);
    if (needs_parentheses) put("(");
    if (precedence == Precedence::Primary)
        primary(*node);
    else
        operation(*node, precedence);
    if (needs_parentheses) put(")");
}

void Printer::operation(const Node& node, Precedence precedence) {
    const auto infix = [&](std::string_view symbol, std::string_view suffix = {}) {
        const bool leans_right = is_right_associative(precedence) || precedence == Precedence::Assignment;
        expression(node.part(0), leans_right || is_non_associative(precedence) ? tighter(precedence) : precedence);
        put(" ", symbol, suffix, " ");
        expression(node.part(1), leans_right ? precedence : tighter(precedence));
    };
    const auto prefix = [&](std::string_view symbol) {
        put(symbol);
        expression(node.part(0), tighter(precedence));
    };
    switch (node.kind) {
    case Kind::And: return infix("&&");
    case Kind::Or: return infix("||");
    case Kind::Assign: return infix("=");
    case Kind::AssignRef: return infix("=&");
    case Kind::AssignOp: return infix(spelling(node.token), "=");
    case Kind::AssignCoalesce: return infix("??", "=");
    case Kind::Cast: return prefix(node.token == T_DOUBLE_CAST ? "(double)" : spelling(node.token));
    case Kind::Unary:
    case Kind::Silence:
    case Kind::PreStep: return prefix(spelling(node.token));
    case Kind::PostStep: return put(node.part(0), spelling(node.token));
    case Kind::Print: return prefix("print ");
    case Kind::Throw: return put("throw ", node.part(0));
    case Kind::YieldFrom: return prefix("yield from ");
    case Kind::Yield:
        put("yield ");
        expression(node.part(1), precedence);
        if (node.part(1)) put(" => ");
        return expression(node.part(0), precedence);
    case Kind::Conditional:
        expression(node.part(0), precedence);
        put(node.part(1) ? " ? " : " ?");
        expression(node.part(1), tighter(precedence));
        put(node.part(1) ? " : " : ": ");
        return expression(node.part(2), tighter(precedence));
    default: return infix(spelling(node.token));
    }
}

void Printer::primary(const Node& node) {
    switch (node.kind) {
    case Kind::Literal: return value(node.value);
    case Kind::Variable: return is_label(node.text) ? put("$", node.text) : put("${", node.text, "}");
    case Kind::VariableVariable: return variable_name(node.part(0));
    case Kind::Dim: expression(node.part(0), Precedence::Primary); return put("[", node.part(1), "]");
    case Kind::Property:
    case Kind::NullsafeProperty:
    case Kind::MethodCall:
    case Kind::NullsafeMethodCall:
        put(node.part(0), node.is(Kind::Property) || node.is(Kind::MethodCall) ? "->" : "?->");
        member_name(node.part(1));
        if (node.is_call()) put("(", node.part(2), ")");
        return;
    case Kind::StaticProperty: put(node.part(0), "::"); return variable_name(node.part(1));
    case Kind::StaticCall:
    case Kind::ClassConstant:
        subject(node);
        put("::");
        member_name(node.part(1));
        if (node.is_call()) put("(", node.part(2), ")");
        return;
    case Kind::Call:
        node.part(0)->is(Kind::Closure) ? put("(", node.part(0), ")") : subject(node);
        return put("(", node.part(1), ")");
    case Kind::Constant: return subject(node);
    case Kind::MagicConstant: return put(spelling(node.token));
    case Kind::ClassName: return put(node.part(0), "::class");
    case Kind::Array:
        put("[");
        list(&node);
        return put("]");
    case Kind::Interpolation: return interpolation(node, '"');
    case Kind::ShellExec: return interpolation(*node.part(0), '`');
    case Kind::New: return instantiation(node);
    case Kind::Instanceof: return put(node.part(0), " instanceof ", node.part(1));
    case Kind::Match: return match(node);
    case Kind::Isset: return put("isset(", node.part(0), ")");
    case Kind::Empty: return put("empty(", node.part(0), ")");
    case Kind::Include: return put(spelling(node.token), "(", node.part(0), ")");
    case Kind::Piped: return;
    default: return function(node);
    }
}

// The parts of expressions and declarations that fit on a line.
void Printer::fragment(const Node& node) {
    switch (node.kind) {
    case Kind::List: return list(&node);
    case Kind::Name:
        return put(node.token == T_NAME_FULLY_QUALIFIED ? "\\"
                   : node.token == T_NAME_RELATIVE      ? "namespace\\"
                                                        : "",
                   node.text);
    case Kind::NamedArgument: return put(node.text, ": ", node.part(0));
    case Kind::Unpack: return put("...", node.part(0));
    case Kind::CallableMarker: return put("...");
    case Kind::ArrayItem:
        if (node.part(1)) put(node.part(1), " => ");
        return put(node.by_reference ? "&" : "", node.part(0));
    case Kind::Binding: put(node.text); return put_optional(" = ", node.part(0));
    case Kind::Parameter: return parameter(node);
    case Kind::Attribute: return node.part(1) ? put(node.part(0), "(", node.part(1), ")") : put(node.part(0));
    case Kind::NullableType: return put("?", node.part(0));
    case Kind::UnionType: return list(&node, "|");
    case Kind::IntersectionType: return list(&node, "&");
    default: return put(node.text);
    }
}

void Printer::value(Value constant) {
    switch (constant.tag) {
    case Tag::Bool: return put(constant.as_bool() ? "true" : "false");
    case Tag::Int: return put(fmt::format("{}", constant.as_int()));
    case Tag::Float: {
        const std::string digits = format_float(constant.as_float(), 14);
        return put(digits, digits.find_first_not_of("-0123456789") == digits.npos ? ".0" : "");
    }
    case Tag::String:
        if (std::ranges::any_of(constant.as_string()->view(), [](unsigned char c) { return c < ' '; })) {
            put("\"");
            escaped(constant.as_string()->view(), '"');
            return put("\"");
        }
        put("'");
        for (const char c : constant.as_string()->view()) {
            if (c == '\'' || c == '\\') put("\\");
            out_ += c;
        }
        return put("'");
    case Tag::Array: {
        const bool is_list = constant.as_array()->is_list();
        std::string_view separator;
        put("[");
        for (const auto [key, element] : *constant.as_array()) {
            put(std::exchange(separator, ", "));
            if (!is_list) {
                value(key.to_value());
                put(" => ");
            }
            value(element);
        }
        return put("]");
    }
    default: return put("null");
    }
}

void Printer::member_name(const Node* name) {
    if (name->is_string()) return is_label(name->string()) ? put(name->string()) : put("{", name->string(), "}");
    return is_any_variable(name) ? put(name) : put("{", name, "}");
}

void Printer::variable_name(const Node* name) {
    put("$");
    member_name(name);
}

void Printer::escaped(std::string_view text, char quote) {
    constexpr std::string_view controls = "\n\r\t\f\v\x1b", letters = "nrtfve";
    for (const char c : text) {
        if (const size_t index = controls.find(c); index != controls.npos)
            put("\\", letters.substr(index, 1));
        else if (static_cast<unsigned char>(c) < ' ')
            put(fmt::format("\\{:03o}", int{c}));
        else
            put(c == quote || c == '$' || c == '\\' ? "\\" : "", std::string_view(&c, 1));
    }
}

void Printer::interpolation(const Node& parts, char quote) {
    out_ += quote;
    if (parts.is_string()) escaped(parts.string(), quote);
    for (uint32_t i = 0; i < parts.size; ++i) {
        const Node* part = parts.part(i);
        const Node* next = i + 1 < parts.size ? parts.part(i + 1) : nullptr;
        const char following = next && next->is_string() ? *next->string().data() : ' ';
        if (part->is_string())
            escaped(part->string(), quote);
        else if (part->is(Kind::Variable) && !continues_label(following) && following != '[')
            put(part);
        else
            put("{", part, "}");
    }
    out_ += quote;
}

void Printer::instantiation(const Node& node) {
    const auto [klass, arguments] = node.parts<2>();
    put("new ");
    if (!klass->is(Kind::Class)) {
        subject(node);
        return put("(", arguments, ")");
    }
    attributes(klass->part(4), false);
    put("class");
    if (arguments->size || arguments->is(Kind::CallableMarker)) put("(", arguments, ")");
    class_body(*klass);
}

void Printer::match(const Node& node) {
    put("match (", node.part(0), ") {\n");
    ++depth_;
    for (const Node* arm : *node.part(1)) {
        indent();
        put(arm->part(0) ? "" : "default", arm->part(0), " => ", arm->part(1), ",\n");
    }
    --depth_;
    indent();
    put("}");
}

} // namespace zou::syntax
