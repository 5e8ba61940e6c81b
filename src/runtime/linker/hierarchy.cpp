// A class's place among its ancestors and interfaces, and the order of the steps that build it.
#include "base/permanent.h"
#include "runtime/builtin_registry.h"
#include "runtime/linker/linker.h"
#include "runtime/linker/linking.h"
#include "runtime/symbols.h"

#include <algorithm>

namespace zou {

namespace {

uint32_t interface_count = 0;

void check_parent(const Linking& linking, const Class* parent) {
    const Class* klass = linking.klass;
    if (parent->kind != ClassKind::Class || parent->is(modifier::is_final)) {
        linking.fail("Class {} cannot extend {} {}", klass->display_name(),
                     parent->kind == ClassKind::Class ? "final class" : parent->kind_name(), parent->display_name());
    }
    if (klass->is(modifier::is_readonly) != parent->is(modifier::is_readonly)) {
        linking.fail("{} class {} cannot extend {} class {}",
                     klass->is(modifier::is_readonly) ? "Readonly" : "Non-readonly", klass->display_name(),
                     parent->is(modifier::is_readonly) ? "readonly" : "non-readonly", parent->display_name());
    }
}

bool declares_to_string(const Linking& linking) {
    const auto is_to_string = [](std::string_view name) { return equals_ignoring_case(name, "__toString"); };
    const Class* klass = linking.klass;
    if (klass->kind == ClassKind::Trait || klass->name->view() == "Stringable") return false;
    if (klass->builtin) {
        const auto methods = klass->builtin->methods;
        return std::any_of(methods.begin(), methods.end(), [&](auto& method) { return is_to_string(method.name()); });
    }
    const ClassDef& def = *klass->def;
    const std::vector<Class*>& traits = linking.dependencies.traits;
    return std::any_of(def.methods.begin(), def.methods.end(),
                       [&](auto& method) { return is_to_string(method->name); }) ||
           std::any_of(def.trait_aliases.begin(), def.trait_aliases.end(),
                       [&](auto& rule) { return is_to_string(rule.alias); }) ||
           std::any_of(traits.begin(), traits.end(), [](Class* trait) { return trait->magic.to_string; });
}

/// Adds the interfaces that the language implies to those that are written.
void add_implied_interfaces(Linking& linking) {
    const Class* klass = linking.klass;
    std::vector<Class*>& declared = linking.dependencies.interfaces;
    if (declares_to_string(linking)) {
        Class* stringable = builtin_class<"Stringable">();
        const bool is_written = std::find(declared.begin(), declared.end(), stringable) != declared.end();
        if (!is_written) declared.insert(klass->builtin ? declared.begin() : declared.end(), stringable);
    }
    if (klass->kind == ClassKind::Enum) declared.push_back(builtin_class<"UnitEnum">());
    if (klass->enum_backing_type)
        declared.insert(declared.end() - (klass->builtin != nullptr), builtin_class<"BackedEnum">());
}

/// In the order that Reflection and `class_implements` show.
std::vector<Class*> all_interfaces(const Linking& linking) {
    const Class* klass = linking.klass;
    const std::vector<Class*>& declared = linking.dependencies.interfaces;
    std::vector<Class*> all;
    const auto add = [&all](Class* interface) {
        if (std::find(all.begin(), all.end(), interface) == all.end()) all.push_back(interface);
    };
    const auto add_those_of = [&add](const Class* other) {
        std::for_each(other->interfaces.rbegin(), other->interfaces.rend(), add);
    };
    if (klass->parent && (declared.empty() || klass->builtin)) {
        add_those_of(klass->parent);
    } else if (klass->parent) {
        all.assign(klass->parent->interfaces.begin(), klass->parent->interfaces.end());
    }
    for (auto next = declared.begin(); next != declared.end(); ++next) {
        Class* interface = *next;
        if (!interface->is_interface()) {
            linking.fail("{} cannot implement {} - it is not an interface", klass->display_name(),
                         interface->display_name());
        }
        if (std::find(declared.begin(), next, interface) != next &&
            !(klass->parent && klass->parent->is_a(interface))) {
            linking.fail("{} {} cannot implement previously implemented interface {}", klass->kind_name(true),
                         klass->display_name(), interface->display_name());
        }
        add(interface);
        if (klass->builtin) add_those_of(interface);
    }
    std::for_each(declared.begin(), declared.end(), add_those_of);
    return all;
}

void set_interface_bits(Class* klass) {
    std::vector<uint64_t> words;
    const auto set = [&words](const Class* interface) {
        words.resize(std::max<size_t>(words.size(), interface->interface_number / 64 + 1));
        words[interface->interface_number / 64] |= uint64_t{1} << interface->interface_number % 64;
    };
    std::for_each(klass->interfaces.begin(), klass->interfaces.end(), set);
    if (klass->is_interface()) {
        klass->interface_number = interface_count++;
        set(klass);
    }
    klass->interface_bits = copy_to_permanent(words);
}

} // namespace

SourcePosition position_in_class(const Class* klass, const Function* method) {
    if (method && method->def) return {method->def->unit->path, method->def->line_start};
    if (!klass->def) return {"Unknown", 0};
    return {klass->def->unit->path, method ? 0 : klass->def->line_start};
}

void Linking::fail_formatted(const Function* method, fmt::string_view format, fmt::format_args args) const {
    fatal_error_at(E_COMPILE_ERROR, position_in_class(klass, method), fmt::vformat(format, args));
}

void enter_hierarchy(Linking& linking) {
    Class* klass = linking.klass;
    if (klass->kind == ClassKind::Enum) {
        klass->modifiers |= (klass->builtin ? 0 : modifier::is_final) | modifier::not_cloneable;
    }
    if (klass->kind == ClassKind::Enum || klass->is(modifier::is_readonly)) {
        klass->modifiers |= modifier::forbids_dynamic_properties;
    }
    if (klass->is(modifier::anonymous)) klass->modifiers |= modifier::not_serializable;

    Class* parent = klass->parent = linking.dependencies.parent;
    klass->depth = parent ? parent->depth + 1 : 0;
    klass->ancestors = make_permanent_array<Class*>(klass->depth + 1).data();
    klass->ancestors[klass->depth] = klass;
    if (parent) {
        check_parent(linking, parent);
        std::copy_n(parent->ancestors, klass->depth, klass->ancestors);
        klass->modifiers |= parent->modifiers & (modifier::allows_dynamic_properties | modifier::not_serializable |
                                                 modifier::not_cloneable);
        if (!klass->handlers) klass->handlers = parent->handlers;
        klass->native_size = std::max(klass->native_size, parent->native_size);
    }
    klass->traits = copy_to_permanent(linking.dependencies.traits);
    add_implied_interfaces(linking);
    klass->interfaces = copy_to_permanent(all_interfaces(linking));
    set_interface_bits(klass);
}

void build_class(Linking& linking) {
    enter_hierarchy(linking);
    add_own_members(linking);
    use_traits(linking);
    inherit_from_parent(linking);
    use_abstract_trait_methods(linking);
    implement_interfaces(linking);
    complete_class(linking);
}

Class* link_builtin_class(const BuiltinClass& declaration) {
    const BuiltinClassHeader header = parse_class_header(declaration);
    auto* klass = make_permanent<Class>(intern(declaration.name()));
    klass->kind = header.kind;
    klass->modifiers = header.modifiers;
    klass->builtin = &declaration;
    klass->enum_backing_type = header.enum_backing_type;
    klass->handlers = declaration.handlers;
    klass->native_size = declaration.native_size;

    Linking linking{klass};
    if (!header.parent.empty()) linking.dependencies.parent = builtin_class(header.parent);
    for (const std::string_view name : header.interfaces)
        linking.dependencies.interfaces.push_back(builtin_class(name));
    build_class(linking);
    return klass;
}

} // namespace zou
