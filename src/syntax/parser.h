// The recursive-descent parser behind `parse`.
//
// PHP names the tokens that it expected only where its grammar leaves at most four. So `expect` names the token,
// while `expect_silently` is for places, such as after a bare expression, where many others could follow.
#pragma once

#include "syntax/parse.h"
#include "syntax/precedence.h"
#include "syntax/token_stream.h"

namespace zou::syntax {

class Parser {
public:
    /// A NUL must follow `source`, and both must last as long as the tree.
    Parser(std::string_view source, const SourceOptions& options, Tree& tree, std::vector<Diagnostic>& diagnostics);

    ParsedSource parse_source();

private:
    /// An expression, and what the grammar lets follow it.
    struct Operand {
        enum Form : uint8_t {
            Closed,   ///< Only operators.
            Constant, ///< Also `[` and `->`.
            Member,   ///< Also `::`.
            Callable, ///< Also `(`.
            Variable, ///< Also assignment.
        };

        Node* node;
        Form form;
    };

    enum class ModifierTarget : uint8_t { Class, AnonymousClass, Property, Method, Constant, Parameter, Hook };

    /// Counts one level of recursion.
    class Nesting {
    public:
        explicit Nesting(Parser& parser) : depth_(parser.depth_) {
            if (++depth_ > Tree::max_height) fail_too_deep(parser.token_->line);
        }
        ~Nesting() { --depth_; }

    private:
        uint32_t& depth_;
    };

    // parser.cpp: tokens and nodes.
    TokenKind kind() const { return token_->kind; }
    bool at(TokenKind wanted) const { return token_->kind == wanted; }
    TokenKind peek(int distance = 1) const;
    const Token& advance();
    void skip_doc_comments();
    bool accept(TokenKind wanted) { return at(wanted) && (advance(), true); }
    bool accept_ampersand() { return is_ampersand(kind()) && (advance(), true); }
    const Token& expect(TokenKind wanted);
    const Token& expect(TokenKind wanted, std::string_view expectation);
    void expect_silently(TokenKind wanted) { expect(wanted, {}); }
    void expect_end_of_list() { expect(';', R"("," or ";")"); }
    [[noreturn]] void unexpected(std::string_view expectation = {}) const;
    [[noreturn]] void fail(SourceError::Kind error, std::string message) const;
    void deprecate(std::string message);

    /// A node is on the line of its first part, or else of the last token read.
    Node* make(Kind node_kind, std::initializer_list<Node*> parts = {});
    Node* make(Kind node_kind, TokenKind token, std::initializer_list<Node*> parts);
    Node* make_named(Kind node_kind, const Token& name, std::initializer_list<Node*> parts = {});
    Node* make_string(std::string_view text, uint32_t line) {
        return tree_.make_literal(tree_.keep_string(text), line);
    }
    size_t start_list() const { return items_.size(); }
    void add(Node* item) { items_.push_back(item); }
    Node* finish_list(size_t start, Kind node_kind = Kind::List);
    /// One or more items, separated by commas.
    Node* comma_separated(FunctionRef<Node*()> parse_item, Kind node_kind = Kind::List);
    Node* take_doc_comment();
    const Token& identifier();
    Node* name();
    Node* class_name();

    // parse_expressions.cpp
    Node* expression(Precedence lowest = Precedence::Lowest);
    Node* operators_after(Node* left, Precedence lowest);
    bool at_expression() const;
    Node* optional_expression() { return at_expression() ? expression() : nullptr; }
    Node* parenthesized();
    Node* infix(Node* left, Precedence precedence);
    Node* prefix();
    Node* prefix_operator(Kind node_kind, Precedence precedence);
    Node* after_operand(Operand operand);
    Node* cast();
    Node* yield();
    Node* clone();
    bool parentheses_hold_arguments() const;
    Node* isset();
    Node* match();
    Node* call_of_builtin(std::string_view function, uint32_t line, Node* argument_list);

    // parse_operands.cpp
    Operand operand();
    Operand primary();
    Operand named_operand();
    Operand static_member(Node* klass);
    Operand instantiation();
    Node* variable();
    Node* simple_variable();
    Node* variable_named(Node* name_expression);
    Node* static_property(Node* klass, Node* written);
    Node* member_name();
    Node* dim(Node* container);
    Node* class_reference();
    Node* arguments();
    Node* argument();
    Node* array(TokenKind style);
    Node* array_item();
    Node* array_value();

    // parse_strings.cpp
    Node* number();
    Node* quoted_string();
    Node* interpolated(TokenKind closer);
    Node* heredoc();
    Node* finish_interpolation(size_t list);
    Node* embedded_variable();
    Node* embedded_offset();
    Node* dollar_brace_variable();
    Node* unescaped(std::string_view text, char quote, uint32_t line);

    // parse_statements.cpp
    Node* top_statement();
    Node* inner_statement();
    Node* statement();
    bool at_statement() const;
    Node* attributed_statement(Node* attribute_groups);
    Node* list_statement(FunctionRef<Node*()> parse_item);
    Node* statements();
    Node* block();
    Node* body(TokenKind alternative_closer);
    Node* if_statement();
    Node* for_statement();
    Node* for_expressions(bool is_condition);
    Node* foreach_statement();
    Node* foreach_target();
    Node* switch_statement();
    Node* try_statement();
    Node* unset_statement();
    Node* static_variable();
    Node* void_cast();
    Node* halt_compiler();
    Node* namespace_statement();
    Node* use_statement();
    Node* group_use(TokenKind imported);
    Node* constants(Node* attribute_groups);
    TokenKind import_kind();
    Node* import(std::string_view prefix_text, TokenKind imported);

    // parse_declarations.cpp
    bool at_declaration() const;
    Node* declaration(Node* attribute_groups);
    Node* attributes();
    ModifierSet modifiers(ModifierTarget target);
    Node* constant_binding(const Token& constant_name);
    Node* closure(Node* attribute_groups);
    Node* function(Kind node_kind, Node* attribute_groups, ModifierSet keywords);
    Node* function_body(Kind node_kind);
    Node* parameters();
    Node* parameter();
    Node* captures();
    bool at_type(bool allows_static) const;
    Node* type(bool allows_static);
    Node* single_type(bool allows_static);
    Node* intersection(Node* first, bool allows_static);
    Node* class_declaration(Node* attribute_groups);
    Node* class_rest(const Token& keyword, std::string_view declared, ModifierSet keywords, Node* attribute_groups);
    Node* member();
    Node* class_constants(Node* attribute_groups, ModifierSet keywords);
    Node* properties(Node* attribute_groups, ModifierSet keywords);
    Node* hooks();
    Node* trait_use();
    Node* trait_adaptation();

    std::string_view source_;
    Tree& tree_;
    std::vector<Diagnostic>& diagnostics_;
    TokenStream stream_;
    const Token* token_;
    const Token* previous_;
    const Token* doc_comment_ = nullptr;
    std::vector<Node*> items_; ///< Of all the lists being read.
    std::vector<uint32_t> keywords_as_identifiers_;
    uint32_t depth_ = 0;
    bool saw_yield_ = false;
};

} // namespace zou::syntax
