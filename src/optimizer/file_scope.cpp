#include "optimizer/file_scope.h"

#include "bytecode/body.h"
#include "runtime/builtin_registry.h"
#include "runtime/symbols.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

template <class Map, class Key> auto find_or_null(const Map& map, const Key& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
}

} // namespace

FileScope::FileScope(const Unit& unit) {
    for (const auto& function : unit.functions) functions_.emplace(to_lower(function->name), function.get());
    for (const auto& klass : unit.classes)
        if (klass->binding == ClassDef::Binding::Hoisted && klass->kind != ClassKind::Trait)
            classes_.emplace(to_lower(klass->name), klass.get());
    for_each_function(unit, [&](const FunctionDef& function, const ClassDef* owner) {
        if (owner && owner->kind != ClassKind::Trait) owners_.emplace(&function, owner);
    });
}

const FileScope& FileScope::of(const Unit& unit) {
    [[clang::no_destroy]] static std::unordered_map<const Unit*, const FileScope*> scopes;
    const FileScope*& scope = scopes[&unit];
    if (!scope) scope = new FileScope(unit);
    return *scope;
}

const FunctionDef* FileScope::find_function(std::string_view name) const {
    return functions_.empty() ? nullptr : find_or_null(functions_, to_lower(name));
}

const ClassDef* FileScope::self_of(const FunctionDef& function) const { return find_or_null(owners_, &function); }

const ClassDef* FileScope::find_class(std::string_view name, const ClassDef* self) const {
    if (self && equals_ignoring_case(name, self->name)) return self;
    return classes_.empty() ? nullptr : find_or_null(classes_, to_lower(name));
}

bool FileScope::is_subtype(std::string_view name, std::string_view ancestor, const ClassDef* self) const {
    if (name.empty()) return false;
    if (equals_ignoring_case(name, ancestor)) return true;
    if (const ClassDef* klass = find_class(name, self)) {
        // A hoisted class has no parent and no interface, so only `self` leads further.
        const auto leads_there = [&](std::string_view base) { return is_subtype(base, ancestor, nullptr); };
        return klass == self && (leads_there(klass->parent) || std::ranges::any_of(klass->interfaces, leads_there));
    }
    return find_class_declaration(name) && find_class_declaration(ancestor) &&
           builtin_class(name)->is_a(builtin_class(ancestor));
}

const ClassDef* Scope::class_of(OperandKind kind, uint32_t fetch, std::string_view name) const {
    if (kind == OperandKind::Const) return file.find_class(name, self);
    if (kind != OperandKind::Unused || !self) return nullptr;
    fetch &= class_fetch::kind_mask;
    const bool is_final = self->modifiers & modifier::is_final;
    return fetch == class_fetch::self || (fetch == class_fetch::late_static && is_final) ? self : nullptr;
}

const FunctionDef* find_method(const ClassDef& klass, std::string_view name) {
    for (const auto& method : klass.methods)
        if (equals_ignoring_case(method->name, name)) return method.get();
    return nullptr;
}

const PropertyDef* find_property(const ClassDef& klass, std::string_view name) {
    for (const PropertyDef& property : klass.properties)
        if (property.name.view() == name) return &property;
    return nullptr;
}

} // namespace zou::optimizer
