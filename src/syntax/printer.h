// The printer behind `print`.
#pragma once

#include "syntax/precedence.h"
#include "syntax/print.h"

namespace zou::syntax {

class Printer {
public:
    explicit Printer(const NameSpeller* spell = nullptr) : spell_(spell) {}

    std::string take() { return std::move(out_); }

    /// In parentheses if it binds less tightly than `context`. Null prints nothing.
    void expression(const Node* node, Precedence context = Precedence::Lowest);

private:
    void put(std::string_view text) { out_ += text; }
    void put(const Node* node) { expression(node); }
    template <class... Pieces>
        requires(sizeof...(Pieces) > 1)
    void put(const Pieces&... pieces) {
        (put(pieces), ...);
    }
    /// Both, unless the node is absent.
    void put_optional(std::string_view before, const Node* node) {
        if (node) put(before, node);
    }
    void list(const Node* items, std::string_view separator = ", ");

    // print_expressions.cpp
    void operation(const Node& node, Precedence precedence);
    void primary(const Node& node);
    void subject(const Node& node);
    void fragment(const Node& node);
    void value(Value constant);
    void member_name(const Node* name);
    void variable_name(const Node* name);
    void interpolation(const Node& parts, char quote);
    void escaped(std::string_view text, char quote);
    void instantiation(const Node& node);
    void match(const Node& node);

    // print_statements.cpp
    void indent() { out_.append(4 * depth_, ' '); }
    void statements(const Node* node);
    void block(const Node* node);
    void statement(const Node& node);
    void if_statement(const Node& node);
    void switch_statement(const Node& node);
    void attributes(const Node* groups, bool on_own_lines);
    void modifiers(ModifierSet keywords, bool public_by_default);
    void function(const Node& node);
    void parameter(const Node& node);
    void hooks(const Node* hook_list);
    void class_declaration(const Node& node);
    void class_body(const Node& node);
    void member(const Node& node);

    const NameSpeller* spell_;
    std::string out_;
    size_t depth_ = 0;
};

} // namespace zou::syntax
