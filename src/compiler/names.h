// Resolving names against the current namespace and its imports.
#pragma once

#include "bytecode/opcode.h"
#include "syntax/ast.h"

#include <unordered_map>
#include <unordered_set>

namespace zou::compiler {

using syntax::Kind;
using syntax::Node;
using syntax::TokenKind;

struct Source;

/// A function or constant name.
struct ResolvedName {
    std::string_view text;
    bool may_be_global; ///< It is unqualified in a namespace, so run time decides.
};

/// What follows the last backslash.
constexpr std::string_view last_name(std::string_view name) { return name.substr(name.rfind('\\') + 1); }

/// The `class_fetch` kind of a name: self, parent, static or none of these.
uint32_t class_fetch_of(std::string_view name);
uint32_t class_fetch_of(const Node& name);
std::string_view class_fetch_keyword(uint32_t fetch);
/// Whether the last name of `name` is a type or one of the above.
bool is_reserved_class_name(std::string_view name);
bool is_superglobal(std::string_view variable);

class Names {
public:
    explicit Names(Source& source) : source_(source) {}

    std::string_view current_namespace() const { return namespace_; }
    void enter_namespace(std::string_view name);
    void import(const Node& import);
    bool has_class_import(std::string_view alias) const;

    /// The full name of a new class, function or constant, as `kind` says: T_CLASS, T_FUNCTION or T_CONST.
    std::string_view declare(TokenKind kind, std::string_view name);

    /// For a Name, or a literal string. `self` and its kin stay as they are.
    std::string_view resolve_class(const Node& name);
    /// For a place where those three make no sense; `role` is such as "trait name".
    std::string_view resolve_plain_class(const Node& name, std::string_view role);
    ResolvedName resolve_function_or_constant(TokenKind kind, const Node& name);

private:
    struct Table {
        std::unordered_map<std::string_view, std::string_view> imports;
        std::unordered_set<std::string_view> declared;
    };

    Table& table(TokenKind kind) { return tables_[kind == syntax::T_CLASS ? 0 : kind == syntax::T_FUNCTION ? 1 : 2]; }
    std::string_view key(TokenKind kind, std::string_view name) const;
    std::string_view find_import(TokenKind kind, std::string_view alias);
    std::string_view in_namespace(std::string_view name) const;
    std::string_view resolve_qualified(const Node& name);

    Source& source_;
    std::string_view namespace_;
    Table tables_[3];
};

} // namespace zou::compiler
