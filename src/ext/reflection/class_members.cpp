#include "ext/reflection/class_members.h"

#include "runtime/lazy_objects.h"

namespace zou::reflection {

namespace {

using Self = ClassReflector;

bool passes(Modifiers modifiers, std::optional<int64_t> filter) {
    return !filter || (modifiers & *filter & (modifier::deprecated - 1));
}

const Array* dynamic_properties_of(const Self& self) {
    const Array* dynamic = self.instance ? realized(self.instance)->dynamic_properties : nullptr;
    return dynamic ? dynamic : Array::empty();
}

const Property* find_member_property(Class* klass, std::string_view name) {
    const Property* property = klass->properties.find(name);
    return property && is_member(*property, klass) ? property : nullptr;
}

const Property* find_static_property(Self& self, String* name) {
    initialize_class(self.klass);
    const Property* property = find_member_property(self.klass, name->view());
    return property && property->is(modifier::is_static) ? property : nullptr;
}

Rc<Object> reflect_own_method(Self& self, Function* listed) {
    Function* method = find_reflected_method(self.klass, listed->name->view(), self.instance);
    return reflect_method(method ? method : listed, self.klass);
}

} // namespace

Rc<Object> get_constructor(Self& self) {
    return self.klass->magic.constructor ? reflect_method(self.klass->magic.constructor, self.klass) : nullptr;
}

bool has_method(Self& self, std::string_view name) { return self.klass->find_method(name); }

Rc<Object> get_method(Self& self, std::string_view name) {
    Function* method = self.klass->find_method(name);
    if (!method) return report_missing_method(self.klass, name), nullptr;
    return reflect_own_method(self, method);
}

ArrayRc get_methods(Self& self, std::optional<int64_t> filter) {
    ArrayRc methods;
    for (Function* method : self.klass->methods)
        if (passes(method->modifiers, filter) && (!method->is(modifier::is_private) || method->scope == self.klass))
            methods.append(reflect_own_method(self, method));
    return methods;
}

bool has_property(Self& self, String* name) {
    return find_member_property(self.klass, name->view()) || dynamic_properties_of(self)->contains(Key::verbatim(name));
}

Rc<Object> get_property(Self& self, String* written) {
    Class* klass = self.klass;
    if (has_property(self, written))
        return reflect_property(klass, find_member_property(klass, written->view()), written);
    std::string_view name = written->view();
    if (const size_t separator = name.find("::"); separator != name.npos) {
        Class* base = class_argument(String::make(name.substr(0, separator)), -1);
        name.remove_prefix(separator + 2);
        if (!klass->is_a(base))
            throw_new("ReflectionException",
                      fmt::format("Fully qualified property name {}::${} does not specify a base class of {}",
                                  base->display_name(), name, klass->display_name()),
                      -1);
        if (const Property* property = find_member_property(klass = base, name))
            return reflect_property(base, property, property->name);
    }
    return report_missing_property(klass, name), nullptr;
}

ArrayRc get_properties(Self& self, std::optional<int64_t> filter) {
    ArrayRc properties;
    for (const Property* property : self.klass->properties)
        if (is_member(*property, self.klass) && passes(property->modifiers, filter))
            properties.append(reflect_property(self.klass, property, property->name));
    for (const auto [name, value] : *dynamic_properties_of(self))
        if (name.is_string() && passes(modifier::is_public, filter))
            properties.append(reflect_property(self.klass, nullptr, name.as_string()));
    return properties;
}

ArrayRc get_default_properties(Self& self) {
    initialize_class(self.klass);
    ArrayRc defaults;
    for (const bool wants_static : {true, false}) {
        for (const Property* property : self.klass->properties) {
            if (!is_member(*property, self.klass) || property->is(modifier::is_static) != wants_static ||
                property->is(modifier::is_virtual))
                continue;
            if (Owned value = default_of_property(*property); !value.is_undef())
                defaults.set(property->name, std::move(value));
        }
    }
    return defaults;
}

ArrayRc get_static_properties(Self& self) {
    ArrayRc values;
    for (const Property* property : self.klass->properties)
        if (find_static_property(self, property->name) && !property->static_cell->is_undef())
            values.set(property->name, property->static_cell->deref());
    return values;
}

Value get_static_property(Self& self, String* name, Value fallback) {
    const Property* property = find_static_property(self, name);
    if (property && !property->static_cell->is_undef()) return property->static_cell->deref();
    if (!fallback.is_undef()) return fallback;
    if (property)
        throw_error("Typed property {}::${} must not be accessed before initialization", self.klass->display_name(),
                    name->data());
    fail("Property {}::${} does not exist", self.klass->display_name(), name->data());
}

void set_static_property(Self& self, String* name, Value given) {
    const Property* property = find_static_property(self, name);
    if (!property) fail("Class {} does not have a property named {}", self.klass->display_name(), name->data());
    Owned value = given;
    if (property->type.is_present()) coerce_for_property(*property, value, false);
    assign(*property->static_cell, std::move(value));
}

bool has_constant(Self& self, String* name) { return self.klass->constants.find(name); }

Value get_constant(Self& self, String* name) {
    for (const ClassConstant* constant : self.klass->constants) value_of_constant(*constant);
    if (const ClassConstant* constant = self.klass->constants.find(name)) return value_of_constant(*constant);
    deprecated("ReflectionClass::getConstant() for a non-existent constant is deprecated, use "
               "ReflectionClass::hasConstant() to check if the constant exists");
    return false;
}

ArrayRc get_constants(Self& self, std::optional<int64_t> filter) {
    ArrayRc values;
    for (const ClassConstant* constant : self.klass->constants)
        if (const Value value = value_of_constant(*constant); passes(constant->modifiers, filter))
            values.set(constant->name, value);
    return values;
}

Rc<Object> get_constant_reflector(Self& self, String* name) {
    const ClassConstant* constant = self.klass->constants.find(name);
    return constant ? reflect_constant(*constant) : nullptr;
}

ArrayRc get_constant_reflectors(Self& self, std::optional<int64_t> filter) {
    ArrayRc reflectors;
    for (const ClassConstant* constant : self.klass->constants)
        if (passes(constant->modifiers, filter)) reflectors.append(reflect_constant(*constant));
    return reflectors;
}

ArrayRc get_trait_aliases(Self& self) {
    ArrayRc aliases;
    if (!self.klass->def) return aliases;
    for (const TraitAliasDef& alias : self.klass->def->trait_aliases) {
        std::string_view trait = alias.trait;
        for (const Class* used : self.klass->traits)
            if (trait.empty() && used->find_method(alias.method)) trait = used->name->view();
        if (!alias.alias.empty())
            aliases.set(String::make(alias.alias), String::make(fmt::format("{}::{}", trait, alias.method.view())));
    }
    return aliases;
}

} // namespace zou::reflection
