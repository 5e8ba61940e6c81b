// The members that a class itself declares.
#include "base/permanent.h"
#include "runtime/builtin_registry.h"
#include "runtime/enums.h"
#include "runtime/linker/linking.h"
#include "runtime/lower_name.h"
#include "value/interning.h"

namespace zou {

namespace {

Modifiers with_visibility(Modifiers modifiers) {
    return modifiers & modifier::visibility ? modifiers : modifiers | modifier::is_public;
}

String* mangled_name(const Property& property) {
    const std::string_view owner = property.is(modifier::is_private) ? property.owner->name->view() : "*";
    [[clang::no_destroy]] static std::string text;
    return intern(text.assign(1, '\0').append(owner).append(1, '\0').append(property.name->view()));
}

void enter_property(Class* klass, Property* property) {
    // The compiler has added what a declaration in the source implies.
    if (!property->def && property->is(modifier::is_readonly) && property->is(modifier::is_public))
        property->modifiers |= modifier::protected_set;
    property->mangled_name = property->is(modifier::is_public) ? property->name : mangled_name(*property);
    property->prototype = property;
    if (property->is(modifier::is_static)) property->static_cell = allocate_request_slots<Value>();
    klass->properties.set(property->name, property);
}

Function* make_hook(const FunctionDef* def, Property* property) {
    if (!def) return nullptr;
    Function* hook = Function::make(*def, property->owner);
    hook->hooked_property = property;
    return hook;
}

/// An int where only a float fits becomes one.
Value literal_for(const Literal& literal, const Type& type) {
    const Value value = literal.to_value();
    const bool widens = value.is_int() && (type.mask & type_mask::floating) && !(type.mask & type_mask::integer);
    return widens ? Value(static_cast<double>(value.as_int())) : value;
}

void add_enum_properties(Class* klass) {
    const auto add = [klass](String* name, TypeMask type) {
        auto* property = make_permanent<Property>(name, klass, modifier::is_public | modifier::is_readonly);
        property->type.mask = type;
        enter_property(klass, property);
    };
    add("name"_s, type_mask::string);
    if (klass->enum_backing_type) add("value"_s, klass->enum_backing_type);
}

void add_enum_methods(const Linking& linking) {
    Class* klass = linking.klass;
    for (const BuiltinFunction& method : enum_methods(klass->enum_backing_type != 0)) {
        if (klass->find_method(method.name())) {
            linking.fail("Cannot redeclare {}::{}()", klass->display_name(), to_lower(method.name()));
        }
        add_method(klass, make_builtin_function(method, klass));
    }
}

void add_builtin_members(Class* klass) {
    const BuiltinMembers members = make_builtin_members(klass);
    for (Function* method : members.methods) add_method(klass, method);
    for (const auto& [property, default_value] : members.properties) {
        property->default_value = default_value;
        enter_property(klass, property);
    }
    for (const auto& [constant, declaration] : members.constants) {
        constant->builtin = declaration;
        if (!constant->cell) constant->cell = allocate_request_slots<Value>();
        klass->constants.set(constant->name, constant);
    }
}

} // namespace

Property* add_property(Class* klass, const PropertyDef& def) {
    auto* property = make_permanent<Property>(intern(def.name), klass, with_visibility(def.modifiers));
    property->def = &def;
    property->type = Type::from_def(def.type, klass);
    property->get_hook = make_hook(def.get_hook.get(), property);
    property->set_hook = make_hook(def.set_hook.get(), property);
    if (def.default_value.is_present()) {
        property->default_value = literal_for(def.default_value, property->type);
    } else if (!property->type.is_present()) {
        property->default_value = Value::null();
    }
    enter_property(klass, property);
    return property;
}

ClassConstant* add_constant(Class* klass, const ConstantDef& def) {
    auto* constant = make_permanent<ClassConstant>(intern(def.name), klass, with_visibility(def.modifiers));
    constant->def = &def;
    constant->type = Type::from_def(def.type, klass);
    constant->cell = constant->is(modifier::enum_case) || def.value.is_deferred()
                         ? allocate_request_slots<Value>()
                         : make_permanent<Value>(literal_for(def.value, constant->type));
    klass->constants.set(constant->name, constant);
    return constant;
}

void add_method(Class* klass, Function* method) {
    method->modifiers = with_visibility(method->modifiers) | (klass->is_interface() ? modifier::is_abstract : 0);
    klass->methods.set(intern(LowerName(method->name->view())), method);
}

void add_own_members(Linking& linking) {
    Class* klass = linking.klass;
    if (klass->kind == ClassKind::Enum) add_enum_properties(klass);
    if (const ClassDef* def = klass->def) {
        for (const PropertyDef& property : def->properties) prepare_to_intern(interning_hash(property.name));
        for (const Relative<FunctionDef>& method : def->methods) prepare_to_intern(interning_hash(method->name));
        const Class* parent = linking.dependencies.parent;
        klass->methods.reserve(def->methods.size() + (parent ? parent->methods.size() : 0));
        klass->properties.reserve(def->properties.size() + (parent ? parent->properties.size() : 0));
        for (const ConstantDef& constant : def->constants) add_constant(klass, constant);
        for (const PropertyDef& property : def->properties) add_property(klass, property);
        for (const Relative<FunctionDef>& method : def->methods) add_method(klass, Function::make(*method, klass));
    } else {
        add_builtin_members(klass);
    }
    if (klass->kind == ClassKind::Enum) add_enum_methods(linking);
}

} // namespace zou
