// Compiles one class, interface, trait or enum. What needs other classes is left to the linker.
#pragma once

#include "compiler/types.h"

namespace zou::compiler {

class FunctionCompiler;

inline bool is_promoted(const Node& parameter) { return !parameter.modifiers.empty() || parameter.part(4); }

class ClassCompiler {
public:
    /// `scope` is the code that declares the class.
    ClassCompiler(const Node& node, FunctionCompiler& scope);
    ClassDef& compile();

    std::string_view name() const { return def_.name; }
    std::string_view parent_name() const { return def_.parent; }
    ClassKind kind() const { return def_.kind; }
    /// "class", "enum" and so on.
    std::string_view kind_name() const { return syntax::spelling(node_.token); }
    bool is(Modifiers modifier) const { return (def_.modifiers & modifier) != 0; }
    bool is_declared_in(const FunctionCompiler& code) const { return &scope_ == &code; }
    /// Whether PHP declares such a class before the code around it runs.
    bool may_bind_early() const;
    /// The property whose default value or attributes are being compiled.
    std::string_view current_property() const { return current_property_; }

    /// Of those met so far: a constant's value or undef, and a method or null.
    Value known_constant(std::string_view constant) const;
    const FunctionDef* find_method(std::string_view method) const;

    void promoted_property(const Node& parameter, const DeclaredType& type);
    void check_magic_method(const FunctionDef& method, const DeclaredType& return_type) const;

private:
    /// What a property has in common with a promoted parameter.
    struct PropertySyntax {
        std::string_view name;
        Modifiers modifiers;
        const DeclaredType& type;
        Node* default_value;
        const Node *doc_comment, *hooks, *attribute_groups;
    };

    template <class... A> [[noreturn]] void fail(fmt::format_string<A...> format, A&&... args) const {
        source_.fail_formatted(format, fmt::make_format_args(args...));
    }
    std::string_view shown_name() const { return shown(name()); }

    // classes.cpp
    std::string_view declared_name();
    std::string_view anonymous_name();
    void header();
    void make_room_for_members();
    void constants(const Node& group);
    void enum_case(const Node& node);
    ConstantDef& add_constant(std::string_view constant, const Node* doc_comment, const Node* attribute_groups,
                              Modifiers modifiers);
    void method(const Node& node);
    Modifiers method_modifiers(const Node& node);
    void trait_use(const Node& node);
    void trait_adaptations();

    // properties.cpp
    void properties(const Node& group);
    void property(PropertySyntax property);
    void check_property_declaration(const PropertySyntax& property) const;
    Modifiers complete_property_modifiers(const PropertySyntax& property) const;
    ConstantValue property_default(const PropertySyntax& property);
    void hook(const Node& node, const PropertySyntax& property, PropertyDef& def);
    void check_hook_parameters(const Node& node, const PropertySyntax& property) const;

    const Node& node_;
    FunctionCompiler& scope_;
    Source& source_;
    ClassDef& def_;

    ConstantDef* next_constant_ = nullptr;
    PropertyDef* next_property_ = nullptr;
    std::vector<const FunctionDef*> methods_;
    std::vector<std::string_view> traits_;
    std::vector<const Node*> aliases_, precedences_;

    std::unordered_map<std::string_view, Value> constant_values_;
    std::unordered_map<std::string_view, const FunctionDef*> methods_by_key_;
    std::unordered_set<std::string_view> property_names_;
    std::string_view current_property_;
    bool has_typed_set_hook_ = false;
};

} // namespace zou::compiler
