#include "compiler/types.h"

#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"
#include "runtime/type.h"

#include <algorithm>

namespace zou::compiler {

using namespace syntax;

namespace {

using Intersection = DeclaredType::Intersection;
constexpr TypeMask either_boolean = type_mask::only_false | type_mask::only_true;

TypeMask builtin_type(std::string_view name) {
    static constexpr std::pair<std::string_view, TypeMask> types[] = {
        {"string", type_mask::string},      {"int", type_mask::integer},       {"array", type_mask::array},
        {"bool", type_mask::boolean},       {"void", type_mask::void_type},    {"null", type_mask::null},
        {"float", type_mask::floating},     {"mixed", type_mask::mixed},       {"callable", type_mask::callable},
        {"static", type_mask::late_static}, {"iterable", type_mask::iterable}, {"object", type_mask::object},
        {"false", type_mask::only_false},   {"true", type_mask::only_true},    {"never", type_mask::never}};
    for (const auto& [word, mask] : types)
        if (word.size() == name.size() && equals_ignoring_case(word, name)) return mask;
    return 0;
}

bool contains(const Intersection& classes, std::string_view name) {
    return std::any_of(classes.begin(), classes.end(),
                       [&](std::string_view other) { return equals_ignoring_case(name, other); });
}

bool includes_all(const Intersection& larger, const Intersection& smaller) {
    return std::all_of(smaller.begin(), smaller.end(), [&](std::string_view name) { return contains(larger, name); });
}

std::string to_string(const Intersection& classes) { return DeclaredType{0, {classes}}.to_string(); }

class TypeCompiler {
public:
    explicit TypeCompiler(FunctionCompiler& scope) : scope_(scope), source_(scope.source()) {}

    DeclaredType compile(const Node& node) {
        DeclaredType type = node.is(Kind::UnionType)          ? union_of(node)
                            : node.is(Kind::IntersectionType) ? intersection_of(node)
                            : node.is(Kind::NullableType)     ? nullable(*node.part(0))
                                                              : single(node);
        const auto is_combined = [&](TypeMask part) {
            return type.has(part) && (type.mask != part || !type.classes.empty());
        };
        if (is_combined(type_mask::void_type)) source_.fail("Void can only be used as a standalone type");
        if (is_combined(type_mask::never)) source_.fail("never can only be used as a standalone type");
        return type;
    }

private:
    DeclaredType nullable(const Node& name) {
        DeclaredType type = single(name);
        if (type.mask == type_mask::mixed)
            source_.fail("Type mixed cannot be marked as nullable since mixed already includes null");
        if (type.mask == type_mask::null) source_.fail("null cannot be marked as nullable");
        type.mask |= type_mask::null;
        return type;
    }

    DeclaredType single(const Node& name) {
        const TypeMask mask = builtin_type(name.text);
        if (!mask) return {0, {{class_name(name)}}};
        if (name.token != T_STRING) source_.fail("Type declaration '{}' must be unqualified", to_lower(name.text));
        if (mask == type_mask::late_static) scope_.check_class_fetch(class_fetch::late_static);
        return {mask};
    }

    std::string_view class_name(const Node& name) {
        if (const uint32_t fetch = class_fetch_of(name)) {
            scope_.check_class_fetch(fetch);
            const bool is_anonymous_self =
                fetch == class_fetch::self && source_.klass && source_.klass->is(modifier::anonymous);
            const std::string_view known = is_anonymous_self ? std::string_view() : scope_.known_class_name(fetch);
            return known.empty() ? name.text : known;
        }
        const std::string_view resolved = source_.names.resolve_class(name);
        if (is_reserved_class_name(resolved))
            source_.fail("Cannot use \"{}\" as a type name as it is reserved", resolved);
        if (name.token == T_STRING) warn_if_confusable(name.text, resolved);
        return resolved;
    }

    void warn_if_confusable(std::string_view written, std::string_view resolved) {
        const std::string_view meant = written == "boolean"   ? "bool"
                                       : written == "integer" ? "int"
                                       : written == "double"  ? "float"
                                                              : "";
        if ((meant.empty() && written != "resource") || source_.names.has_class_import(written)) return;
        const char* or_import = source_.names.current_namespace().empty() ? "" : " or import the class with \"use\"";
        if (meant.empty())
            source_.warn("\"{}\" is not a supported builtin type and will be interpreted as a class name. "
                         "Write \"\\{}\"{} to suppress this warning",
                         written, resolved, or_import);
        else
            source_.warn("\"{}\" will be interpreted as a class name. Did you mean \"{}\"? "
                         "Write \"\\{}\"{} to suppress this warning",
                         written, meant, resolved, or_import);
    }

    DeclaredType intersection_of(const Node& node) {
        Intersection classes;
        for (const Node* name : node) {
            const DeclaredType member = single(*name);
            if (member.mask || class_fetch_of(member.classes[0][0]))
                source_.fail("Type {} cannot be part of an intersection type",
                             member.mask ? member.to_string() : name->text);
            if (contains(classes, member.classes[0][0]))
                source_.fail("Duplicate type {} is redundant", member.to_string());
            classes.push_back(member.classes[0][0]);
        }
        return {0, {classes}};
    }

    DeclaredType union_of(const Node& node) {
        DeclaredType type;
        bool names_class = false;
        for (const Node* alternative : node) {
            DeclaredType member = alternative->is(Kind::Name) ? single(*alternative) : intersection_of(*alternative);
            names_class = names_class || !member.classes.empty() || member.has(type_mask::late_static);
            if (member.mask == type_mask::iterable) member = {type_mask::array, {{"Traversable"}}};
            add_builtin(type, member.mask);
            if (!member.classes.empty()) add_classes(type, member.classes[0]);
        }
        if (names_class && type.has(type_mask::object))
            source_.fail("Type {} contains both object and a class type, which is redundant", type.to_string());
        return type;
    }

    void add_builtin(DeclaredType& type, TypeMask mask) {
        if (mask == type_mask::mixed) source_.fail("Type mixed can only be used as a standalone type");
        TypeMask overlap = type.mask & mask;
        if ((type.mask | mask) & type_mask::boolean) overlap |= (type.mask | mask) & either_boolean;
        if (overlap) source_.fail("Duplicate type {} is redundant", DeclaredType{overlap}.to_string());
        type.mask |= mask;
        if ((type.mask & either_boolean) == either_boolean)
            source_.fail("Type contains both true and false, bool must be used instead");
    }

    void add_classes(DeclaredType& type, const Intersection& added) {
        for (const Intersection& present : type.classes) {
            const auto& [smaller, larger] =
                std::minmax(added, present, [](const auto& a, const auto& b) { return a.size() < b.size(); });
            if (!includes_all(larger, smaller)) continue;
            if (larger.size() == 1) source_.fail("Duplicate type {} is redundant", added[0]);
            if (larger.size() == smaller.size())
                source_.fail("Type {} is redundant with type {}", to_string(added), to_string(present));
            source_.fail("Type {} is redundant as it is more restrictive than type {}", to_string(larger),
                         to_string(smaller));
        }
        type.classes.push_back(added);
    }

    FunctionCompiler& scope_;
    Source& source_;
};

} // namespace

DeclaredType compile_type(const Node* node, FunctionCompiler& scope) {
    return node ? TypeCompiler(scope).compile(*node) : DeclaredType();
}

bool DeclaredType::admits_default(Value& value) const {
    if (!is_present() || type_mask::accepts(mask, value) || (value.is_array() && has(type_mask::iterable))) return true;
    if (!value.is_int() || !has(type_mask::floating)) return false;
    value = static_cast<double>(value.as_int());
    return true;
}

std::string DeclaredType::to_string() const {
    std::vector<std::vector<ClassName>> names;
    for (const Intersection& intersection : classes) {
        names.emplace_back();
        for (const std::string_view name : intersection) names.back().push_back({intern(name), nullptr});
    }
    const std::vector<Type::Intersection> intersections(names.begin(), names.end());
    return Type{mask, intersections}.to_string();
}

void DeclaredType::write(TypeDef& def, UnitWriter& writer) const {
    def.mask = mask;
    const Intersection* names = classes.data();
    for (TypeDef::Intersection& intersection : writer.resize(def.classes, classes.size()))
        writer.write(intersection, *names++);
}

} // namespace zou::compiler
