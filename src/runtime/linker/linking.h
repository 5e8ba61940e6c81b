// The making of one class. Its own members come first, then those of its traits, its parent and its interfaces.
#pragma once

#include "runtime/class.h"
#include "runtime/errors.h"
#include "runtime/linker/variance.h"

#include <vector>

namespace zou {

/// The classes that a declaration names.
struct Dependencies {
    Class* parent = nullptr;
    std::vector<Class*> traits, interfaces;

    bool operator==(const Dependencies&) const = default;
};

struct Linking {
    Class* klass;
    Dependencies dependencies;
    /// The checks whose outcome depends on other classes or is a deprecation. Each request makes them again.
    std::vector<Obligation> obligations;
    /// The members that have a counterpart in a parent, an interface or a trait, for #[\Override].
    std::vector<const void*> overriding;

    /// Fails if the obligation is broken, and keeps it unless it is met for good.
    void require(const Obligation& obligation);

    template <class... A> [[noreturn]] void fail(fmt::format_string<A...> format, A&&... args) const {
        fail_formatted(nullptr, format, fmt::make_format_args(args...));
    }
    /// The same at the line of a method.
    template <class... A>
    [[noreturn]] void fail_at(const Function* method, fmt::format_string<A...> format, A&&... args) const {
        fail_formatted(method, format, fmt::make_format_args(args...));
    }
    [[noreturn]] void fail_formatted(const Function* method, fmt::string_view format, fmt::format_args args) const;
};

/// The first line of a method written in PHP, or else that of the class.
SourcePosition position_in_class(const Class* klass, const Function* method = nullptr);

/// Raises the deprecation for a class that has Serializable as its only way to be serialised.
void report_old_serialization(const Class* klass);

/// The steps, in order. `klass` starts with its name, kind, modifiers and declaration.
void build_class(Linking& linking);
void enter_hierarchy(Linking& linking);
void add_own_members(Linking& linking);
void use_traits(Linking& linking);
void inherit_from_parent(Linking& linking);
void use_abstract_trait_methods(Linking& linking);
void implement_interfaces(Linking& linking);
void complete_class(Linking& linking);

// Making members for a class, from its own declaration or a trait's.
Property* add_property(Class* klass, const PropertyDef& def);
ClassConstant* add_constant(Class* klass, const ConstantDef& def);
void add_method(Class* klass, Function* method);

/// Checks that `method` may take the place of `inherited`.
void check_override(Linking& linking, Function* method, Function* inherited, bool checks_visibility = true);
/// Gives the class a property of its parent or of an interface, or checks the one that it has against it.
void inherit_property(Linking& linking, Property* inherited);
/// Numbers the slots, and makes the checks that must wait for inherited hooks.
void lay_out_properties(Linking& linking);

} // namespace zou
