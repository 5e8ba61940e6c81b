#include "runtime/type.h"

#include "base/ascii.h"
#include "base/permanent.h"
#include "runtime/callables.h"
#include "runtime/class.h"
#include "runtime/conversions.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "value/numbers.h"

namespace zou {

namespace {

bool is_relative(std::string_view name) {
    return equals_ignoring_case(name, "self") || equals_ignoring_case(name, "parent");
}

ClassName class_name_in(std::string_view name, Class* scope) {
    if (!is_relative(name)) return {intern(name), class_slot(name)};
    return {intern(name), make_permanent<Class*>(scope && name.size() != 4 ? scope->parent : scope)};
}

bool is_instance(const Class* klass, Type::Intersection parts) {
    for (const ClassName& part : parts) {
        // The slot of a built-in class is empty until the request first looks it up.
        const Class* wanted = *part.slot ? *part.slot : find_class(part.name->view());
        if (!wanted || !klass->is_a(wanted)) return false;
    }
    return true;
}

/// The int for a scalar, or undef.
Value as_weak_int(Value value, Value number) {
    if (!number.is_float()) return number;
    if (!float_fits_int(number.as_float())) return Value::undef();
    if (value.is_float()) return to_int_implicitly(value.as_float());
    const auto integer = static_cast<int64_t>(number.as_float());
    if (static_cast<double>(integer) != number.as_float()) {
        deprecated("Implicit conversion from float-string \"{}\" to int loses precision", value.as_string()->view());
    }
    return integer;
}

/// The number that a scalar stands for, or undef.
Value as_weak_number(Value value) {
    if (value.is_bool()) return value.as_int();
    if (!value.is_string()) return value;
    const NumericPrefix prefix = parse_numeric_prefix(value.as_string()->view());
    return prefix.is_numeric() ? prefix.number : Value::undef();
}

/// Tries int, float, string and bool in turn. Undef if none takes the value.
Owned convert_weakly(Value value, TypeMask mask) {
    if (value.is_object()) {
        const bool converts =
            (mask & type_mask::string) && (value.as_object()->klass->magic.to_string || casts_itself_to_text(value));
        return converts ? Owned(to_string(value)) : Owned(Value::undef());
    }
    if (value.is_null_or_undef() || value.tag > Tag::String) return Value::undef();
    const Value number = mask & (type_mask::integer | type_mask::floating) ? as_weak_number(value) : Value::undef();
    if (!number.is_undef()) {
        if ((mask & type_mask::integer) && !(number.is_float() && (mask & type_mask::floating))) {
            if (const Value integer = as_weak_int(value, number); !integer.is_undef()) return integer;
        }
        if (mask & type_mask::floating) return to_float(number);
    }
    if (mask & type_mask::string) return to_string(value);
    return mask & type_mask::boolean ? Value(to_bool(value)) : Value::undef();
}

std::string_view resolved_name(const ClassName& part) {
    const Class* relative = part.relative_class();
    return relative && relative->kind != ClassKind::Trait ? relative->display_name() : part.name->data();
}

} // namespace

Class* ClassName::relative_class() const { return is_relative(name->view()) ? *slot : nullptr; }

Type Type::from_def(const TypeDef& def, Class* scope) {
    if (def.classes.empty()) return {def.mask};
    const std::span<Intersection> classes = make_permanent_array<Intersection>(def.classes.size());
    for (size_t i = 0; i < classes.size(); ++i) {
        const std::span<ClassName> parts = make_permanent_array<ClassName>(def.classes[i].size());
        for (size_t j = 0; j < parts.size(); ++j) parts[j] = class_name_in(def.classes[i][j], scope);
        classes[i] = parts;
    }
    return {def.mask, classes};
}

bool Type::accepts(Value value, Class* late_static) const {
    if (type_mask::accepts(mask, value)) [[likely]]
        return true;
    if (value.is_object()) {
        const Class* klass = value.as_object()->klass;
        for (const Intersection parts : classes) {
            if (is_instance(klass, parts)) return true;
        }
        return ((mask & type_mask::late_static) && late_static && klass->is_a(late_static)) ||
               ((mask & type_mask::iterable) && klass->is_a(builtin_class<"Traversable">())) ||
               ((mask & type_mask::callable) && klass->magic.invoke);
    }
    return ((mask & type_mask::iterable) && value.is_array()) ||
           ((mask & type_mask::callable) && resolve_callback(value));
}

bool Type::coerce(Value& value, bool strict, Class* late_static) const {
    if (accepts(value, late_static)) return true;
    if (value.is_int() && (mask & type_mask::floating)) {
        value = static_cast<double>(value.as_int());
        return true;
    }
    if (strict) return false;
    Owned converted = convert_weakly(Owned(value), mask);
    if (converted.is_undef()) return false;
    replace(value, std::move(converted));
    return true;
}

std::string Type::to_string(bool resolves_self) const {
    if (mask == type_mask::mixed) return "mixed";
    std::string text;
    const auto add = [&text](std::string_view part) { text.append(text.empty() ? "" : "|").append(part); };
    for (const Intersection parts : classes) {
        std::string joined;
        for (const ClassName& part : parts)
            joined.append(joined.empty() ? "" : "&").append(resolves_self ? resolved_name(part) : part.name->data());
        add(parts.size() > 1 && (mask || classes.size() > 1) ? '(' + joined + ')' : joined);
    }
    using namespace type_mask;
    constexpr std::pair<TypeMask, std::string_view> words[] = {
        {iterable, "Traversable"}, {late_static, "static"},     {callable, "callable"},
        {object, "object"},        {array | iterable, "array"}, {string, "string"},
        {integer, "int"},          {floating, "float"},         {boolean, "bool"},
        {only_false, "false"},     {only_true, "true"},         {void_type, "void"},
        {never, "never"},
    };
    for (const auto& [bits, word] : words) {
        if (mask & bits) add(word);
    }
    if (!allows_null()) return text;
    if (!text.empty() && text.find_first_of("|&") == std::string::npos) return '?' + text;
    add("null");
    return text;
}

} // namespace zou
