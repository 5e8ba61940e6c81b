// Inheriting properties and their hooks, and giving properties their slots.
#include "base/permanent.h"
#include "runtime/linker/linking.h"
#include "runtime/visibility.h"

namespace zou {

namespace {

using Hook = Function* Property::*;

std::string name_of(const Property* property) {
    return fmt::format("{}::${}", property->owner->display_name(), property->name->view());
}

/// Whether the property can be read, or written, with or without a hook.
bool supports(const Property* property, Hook hook) {
    if (property->*hook) return true;
    return !property->is(modifier::is_virtual) && (hook == &Property::get_hook || !property->is(modifier::is_readonly));
}

/// The set visibility, or else the general one, on the scale of the latter.
Modifiers write_visibility(const Property* property) {
    if (property->is(modifier::private_set)) return modifier::is_private;
    return property->is(modifier::protected_set) ? modifier::is_protected : property->modifiers & modifier::visibility;
}

void check_modifiers(const Linking& linking, const Property* own, const Property* inherited) {
    const auto check_same = [&](Modifiers flag, const char* with, const char* without, const char* noun) {
        if (own->is(flag) == inherited->is(flag)) return;
        linking.fail("Cannot redeclare {}{} {} as {} {}::${}", inherited->is(flag) ? with : without, noun,
                     name_of(inherited), own->is(flag) ? with : without, linking.klass->display_name(),
                     own->name->view());
    };
    check_same(modifier::is_static, "static", "non static", "");
    if (!inherited->is(modifier::is_abstract) && !inherited->owner->is_interface()) {
        check_same(modifier::is_readonly, "readonly", "non-readonly", " property");
    }

    const std::string_view origin = inherited->owner->display_name();
    const bool is_writable = !inherited->is(modifier::is_virtual) || inherited->set_hook;
    if (own->is(modifier::set_visibility) && is_writable && write_visibility(own) > write_visibility(inherited)) {
        const bool is_protected = inherited->is(modifier::protected_set);
        linking.fail("Set access level of {}::${} must be {} (as in class {}){}", linking.klass->display_name(),
                     own->name->view(), is_protected ? "protected(set)" : "omitted", origin,
                     is_protected ? " or weaker" : "");
    }
    if ((own->modifiers & modifier::visibility) > (inherited->modifiers & modifier::visibility)) {
        linking.fail("Access level to {}::${} must be {} (as in class {}){}", linking.klass->display_name(),
                     own->name->view(), visibility_name(inherited->modifiers), origin,
                     inherited->is(modifier::is_public) ? "" : " or weaker");
    }
}

void inherit_hook(Linking& linking, Property*& own, const Property* inherited, Hook hook) {
    Function* inherited_hook = inherited->*hook;
    if (Function* own_hook = own->*hook) {
        if (supports(inherited, hook)) linking.overriding.push_back(own_hook);
        if (!inherited_hook || inherited_hook == own_hook) return;
        if (inherited_hook->is(modifier::is_final)) {
            linking.fail("Cannot override final property hook {}()", inherited_hook->qualified_name());
        }
        return check_override(linking, own_hook, inherited_hook, false);
    }
    if (!inherited_hook || (inherited_hook->is(modifier::is_abstract) && supports(own, hook))) return;
    if (own->owner != linking.klass) { // An interface asks more of the parent's property, which must stay as it is.
        own = make_permanent<Property>(*own);
        linking.klass->properties.set(own->name, own);
    }
    own->*hook = inherited_hook;
}

void check_hooks(Linking& linking, const Property* property) {
    const Function *get = property->get_hook, *set = property->set_hook;
    const bool is_virtual = property->is(modifier::is_virtual);
    if (is_virtual && property->def->default_value.is_present()) {
        linking.fail("Cannot specify default value for virtual hooked property {}", name_of(property));
    }
    if (!is_virtual && get && set && get->is(modifier::by_reference)) {
        linking.fail("Get hook of backed property {}::{} with set hook may not return by reference",
                     property->owner->display_name(), property->name->view());
    }
    if (property->is(modifier::is_abstract) && !(get && get->is(modifier::is_abstract)) &&
        !(set && set->is(modifier::is_abstract))) {
        linking.fail("Abstract property {} must specify at least one abstract hook", name_of(property));
    }
    if (is_virtual && property->is(modifier::set_visibility) && !(get && set)) {
        linking.fail("{} virtual property {} must not specify asymmetric visibility", get ? "Read-only" : "Write-only",
                     name_of(property));
    }
    if (set && set->scope == linking.klass) linking.require(SetHookObligation{property, property});
}

} // namespace

void inherit_property(Linking& linking, Property* inherited) {
    Class* klass = linking.klass;
    Property* own = klass->properties.find(inherited->name);
    if (!own) return klass->properties.set(inherited->name, inherited);
    if (own == inherited) return;
    const bool is_from_parent = !inherited->owner->is_interface() && own->owner == klass;
    if (is_from_parent) own->shadows_private = inherited->is(modifier::is_private) || inherited->shadows_private;
    if (inherited->is(modifier::is_final)) linking.fail("Cannot override final property {}", name_of(inherited));
    if (inherited->is(modifier::is_private)) return;

    check_modifiers(linking, own, inherited);
    linking.overriding.push_back(own);
    if (is_from_parent) {
        own->prototype = inherited->prototype;
        if (inherited->has_slot()) own->modifiers &= ~modifier::is_virtual;
    }
    const bool had_set_hook = own->set_hook != nullptr;
    inherit_hook(linking, own, inherited, &Property::get_hook);
    inherit_hook(linking, own, inherited, &Property::set_hook);
    linking.require(PropertyObligation{own, inherited});
    if (inherited->set_hook && !had_set_hook && !own->set_hook) linking.require(SetHookObligation{own, inherited});
}

void lay_out_properties(Linking& linking) {
    Class* klass = linking.klass;
    const Class* parent = klass->parent;
    std::vector<const Property*> slots;
    if (parent) slots.assign(parent->slot_properties.begin(), parent->slot_properties.end());
    klass->has_hooks = parent && parent->has_hooks;
    for (Property* property : klass->properties) {
        if (property->owner != klass) continue;
        if (property->has_hooks()) {
            klass->has_hooks = true;
            if (property->def) check_hooks(linking, property);
        }
        if (!property->has_slot()) continue;
        const Property* inherited = parent ? parent->properties.find(property->name) : nullptr;
        if (inherited && inherited->has_slot() && !inherited->is(modifier::is_private)) {
            slots[property->slot = inherited->slot] = property;
        } else {
            property->slot = static_cast<uint32_t>(slots.size());
            slots.push_back(property);
        }
    }
    klass->slot_properties = copy_to_permanent(slots);
}

} // namespace zou
