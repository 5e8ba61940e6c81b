// Inheriting methods and constants from the parent and from interfaces.
#include "runtime/linker/linking.h"
#include "runtime/visibility.h"

namespace zou {

namespace {

bool is_constructor(const Function* method) { return method == method->scope->magic.constructor; }

bool is_narrower(Modifiers modifiers, Modifiers inherited) {
    return (modifiers & modifier::visibility) > (inherited & modifier::visibility);
}

void inherit_methods(Linking& linking, const Class* from) {
    NameTable<Function>& methods = linking.klass->methods;
    const std::span<String* const> keys = from->methods.names();
    for (size_t i = 0; i < keys.size(); ++i) {
        Function* inherited = from->methods.begin()[i];
        Function* own = methods.find(keys[i]);
        if (!own) {
            methods.set(keys[i], inherited);
        } else if (own != inherited) {
            check_override(linking, own, inherited);
        }
    }
}

void check_constant(Linking& linking, const ClassConstant* own, const ClassConstant* inherited) {
    const Class* klass = linking.klass;
    const std::string_view name = own->name->view(), origin = inherited->owner->display_name();
    if (inherited->is(modifier::is_final)) {
        linking.fail("{}::{} cannot override final constant {}::{}", own->owner->display_name(), name, origin, name);
    }
    if (own->owner != klass) {
        linking.fail("{} {} inherits both {}::{} and {}::{}, which is ambiguous", klass->kind_name(true),
                     klass->display_name(), own->owner->display_name(), name, origin, name);
    }
    if (is_narrower(own->modifiers, inherited->modifiers)) {
        linking.fail("Access level to {}::{} must be {} (as in {} {}){}", klass->display_name(), name,
                     visibility_name(inherited->modifiers), inherited->owner->kind_name(), origin,
                     inherited->is(modifier::is_public) ? "" : " or weaker");
    }
    if (inherited->type.is_present()) linking.require(ConstantObligation{own, inherited});
}

void list_inherited_properties_first(Class* klass) {
    NameTable<Property> ordered;
    for (const Class* source : {klass->parent, klass})
        for (const Property* property : source->properties)
            ordered.set(property->name, klass->properties.find(property->name));
    klass->properties = ordered;
}

void inherit_members(Linking& linking, const Class* from) {
    Class* klass = linking.klass;
    for (Property* property : from->properties) inherit_property(linking, property);
    if (from == klass->parent && klass->builtin) list_inherited_properties_first(klass);
    if (from == klass->parent) lay_out_properties(linking);
    for (ClassConstant* inherited : from->constants) {
        if (inherited->is(modifier::is_private)) continue;
        const ClassConstant* own = klass->constants.find(inherited->name);
        if (!own) {
            klass->constants.set(inherited->name, inherited);
        } else if (own != inherited) {
            check_constant(linking, own, inherited);
        }
    }
    inherit_methods(linking, from);
}

} // namespace

void check_override(Linking& linking, Function* method, Function* inherited, bool checks_visibility) {
    const bool is_own = method->scope == linking.klass;
    if (is_own && (inherited->is(modifier::is_private) || inherited->shadows_private)) method->shadows_private = true;
    if (inherited->is(modifier::is_private) && !inherited->is(modifier::is_abstract) && !is_constructor(inherited))
        return;

    const std::string_view class_name = method->scope->display_name();
    if (inherited->is(modifier::is_final)) {
        linking.fail_at(method, "Cannot override final method {}()", inherited->qualified_name());
    }
    if (method->is(modifier::is_static) != inherited->is(modifier::is_static)) {
        const auto kind_of = [](const Function* f) { return f->is(modifier::is_static) ? "static" : "non static"; };
        linking.fail_at(method, "Cannot make {} method {}::{}() {} in class {}", kind_of(inherited),
                        inherited->scope->display_name(), method->name->view(), kind_of(method), class_name);
    }
    if (method->is(modifier::is_abstract) && !inherited->is(modifier::is_abstract)) {
        linking.fail_at(method, "Cannot make non abstract method {}() abstract in class {}",
                        inherited->qualified_name(), class_name);
    }

    Function* prototype = inherited->prototype ? inherited->prototype : inherited;
    if (is_constructor(inherited)) {
        if (!prototype->is(modifier::is_abstract)) return; // Only an abstract constructor binds others.
        if (!inherited->is(modifier::is_abstract)) inherited = prototype;
    }
    if (is_own && checks_visibility && !linking.klass->is_interface()) method->prototype = prototype;
    if (checks_visibility && is_narrower(method->modifiers, inherited->modifiers)) {
        linking.fail_at(method, "Access level to {}() must be {} (as in class {}){}", method->qualified_name(),
                        visibility_name(inherited->modifiers), inherited->scope->display_name(),
                        inherited->is(modifier::is_public) ? "" : " or weaker");
    }
    if (method->is(modifier::overrides)) linking.overriding.push_back(method);
    linking.require(MethodObligation{method, inherited});
}

void inherit_from_parent(Linking& linking) {
    linking.klass->parent ? inherit_members(linking, linking.klass->parent) : lay_out_properties(linking);
}

void implement_interfaces(Linking& linking) {
    const Class* parent = linking.klass->parent;
    for (const Class* interface : linking.dependencies.interfaces) {
        if (!parent || !parent->is_a(interface)) inherit_members(linking, interface);
    }
}

} // namespace zou
