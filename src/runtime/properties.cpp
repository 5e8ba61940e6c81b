// Reading, writing, testing and unsetting the properties of objects.
#include "runtime/properties.h"

#include "runtime/conversions.h"
#include "runtime/elements.h"
#include "runtime/executor.h"
#include "runtime/incomplete_class.h"
#include "runtime/lazy_objects.h"
#include "runtime/magic_properties.h"
#include "runtime/objects.h"
#include "runtime/overloads.h"
#include "runtime/property_lookup.h"
#include "runtime/slot_marks.h"
#include "runtime/type_sources.h"

namespace zou {

namespace {

Value& slot_for(Object* object, const Property& property) { return object->slots()[property.slot]; }

/// A property that has never had a value is left to no magic method.
bool was_never_set(Object* object, const Property& property) {
    const Value& slot = slot_for(object, property);
    return slot.is_undef() && !(slot.spare & slot_mark::was_unset);
}

Value find_dynamic(const Object* object, String* name) {
    return object->dynamic_properties ? object->dynamic_properties->find(Key::verbatim(name)) : Value::undef();
}

bool has_dynamic(const Object* object, String* name) { return !find_dynamic(object, name).is_undef(); }

bool is_element(Object* object, String* name, PropertyLookup found) {
    const ObjectHandlers* handlers = object->klass->handlers;
    return handlers && handlers->properties_are_elements && handlers->properties_are_elements(object) &&
           (found.is_declared() ? found.property->has_slot() && slot_for(object, *found.property).is_undef()
                                : !has_dynamic(object, name));
}

/// Does to the object that holds the properties of a lazy one what `access` does.
template <class Access> auto on_real_instance(Object* lazy, String* name, Access access) {
    const Rc<String> kept_name = name;
    Object* instance = initialize_lazy_object(lazy);
    const Rc<Object> kept[] = {lazy, instance};
    decltype(access(instance)) result{};
    with_magic_of(lazy, instance, name, [&] { result = access(instance); });
    return result;
}

/// Whether a property that the object lacks, and that no magic method has seen to, is one for its real instance.
bool is_left_to_instance(Object* object, PropertyLookup found) {
    if (!is_lazy(object)) [[likely]]
        return false;
    if (!found.is_declared()) return true;
    return is_lazy_property(object, *found.property) || !was_never_set(object, *found.property);
}

/// "Class::$name"
std::string name_in(const Class* klass, const String* name) {
    return fmt::format("{}::${}", klass->display_name(), name->data());
}
std::string name_of(const Property& property) { return name_in(property.owner, property.name); }

void report_missing(const Object* object, const String* name, PropertyLookup found) {
    if (found.is_declared() && found.property->type.is_present()) {
        throw_error("Typed property {} must not be accessed before initialization", name_of(*found.property));
    }
    warning("Undefined property: {}", name_in(object->klass, name));
}

void check_has_slot(const Object* object, const Property& property, const char* action) {
    if (property.has_slot()) [[likely]]
        return;
    throw_error("Must not {} virtual property {}", action, name_in(object->klass, property.name));
}

Value& add_dynamic(Object* object, String* name) {
    const Class* klass = object->klass;
    if (!klass->is(modifier::allows_dynamic_properties)) {
        Rc<Object> kept = object;
        const bool is_forbidden = klass->is(modifier::forbids_dynamic_properties);
        if (!is_forbidden) deprecated("Creation of dynamic property {} is deprecated", name_in(klass, name));
        const bool was_dropped = !is_forbidden && !object->is_shared();
        if (is_forbidden || was_dropped) throw_error("Cannot create dynamic property {}", name_in(klass, name));
    }
    return dynamic_properties_of(object).cell(Key::verbatim(name));
}

void check_is_complete(const Object* object) {
    if (is_incomplete(object)) [[unlikely]]
        refuse_incomplete(object, "modify a property");
}

bool is_write(Access access) { return access >= Access::Write; }

/// The result is a reference if the hook returns one.
Owned read_through_hook(Object* object, const Property& property) {
    if (property.get_hook) return call_keeping_reference(object, property.get_hook, {});
    if (!property.has_slot()) throw_error("Property {} is write-only", name_in(object->klass, property.name));
    return slot_for(object, property).deref();
}

Owned read_through_accessor(Rc<Object> object, const Property& property, bool quiet) {
    const Accessor& accessor = *accessor_of(property);
    if (quiet && accessor.is_available && !accessor.is_available(object)) return {};
    if (accessor.is_deprecated) deprecated("Property {} is deprecated", name_of(property));
    return accessor.get(object);
}

Owned read_through_magic(Object* object, String* name, PropertyLookup found, Access access) {
    const Class* klass = object->klass;
    Owned result = call_magic(klass->magic.get, object, name);
    if (is_write(access) && !result.is_reference() && !result.is_object()) {
        notice("Indirect modification of overloaded property {} has no effect", name_in(klass, name));
    }
    if (!found.is_declared() || !found.property->type.is_present()) return result;
    const Property& property = *found.property;
    const bool strict = klass->magic.get->is(modifier::strict_types);
    if (result.is_reference() && result.as_reference()->type_sources) {
        coerce_reference_for_property(result.as_reference(), property, strict);
    } else if (!property.type.coerce(result.deref_cell(), strict)) {
        throw_type_error(
            "Value of type {} returned from {}::__get() must be compatible with unset property {} of type {}",
            type_name(result), klass->display_name(), name_of(property), property.type.to_string(false));
    }
    return result;
}

/// A property that shows the state of a built-in object, and cannot be written although it is not declared readonly.
bool is_native_view(const Property& property) {
    return property.get_hook && property.owner->builtin && !property.is(modifier::is_readonly);
}

/// An object can be changed through a property that cannot.
void check_indirect_write(const Property& property, Value value, const Class* scope) {
    if (value.is_object()) return;
    if (property.is(modifier::is_readonly))
        throw_error("Cannot indirectly modify readonly property {}", name_of(property));
    if (!can_write(property, scope)) refuse_write(property, scope, "indirectly modify");
}

/// The value of a property, which may be a reference. For a write, this is the way when it has no place.
Owned read(Object* object, String* name, Class* scope, Access access) {
    const Class* klass = object->klass;
    if (const MemberOverloads* overloads = overloaded_properties_of(klass))
        return overloads->read(object, name, access);
    const PropertyLookup found = look_up_property(klass, name, scope);
    const bool quiet = access == Access::Quiet;
    if (is_element(object, name, found)) return read_element(object, name, quiet);
    bool may_use_magic = true;
    if (found.is_declared()) {
        const Property& property = *found.property;
        if (accessor_of(property)) return read_through_accessor(object, property, quiet);
        if (uses_hooks(object, property)) {
            if (is_write(access) && is_native_view(property))
                throw_error("Cannot modify readonly property {}", name_of(property));
            Owned value = read_through_hook(object, property);
            if (is_write(access) && !value.is_reference() && !value.is_object()) {
                throw_error("Indirect modification of {} is not allowed", name_in(klass, name));
            }
            if (!value.is_undef()) return value;
        }
        check_has_slot(object, property, "read from");
        const Value value = slot_content(object, property).deref();
        if (is_write(access) && !is_lazy_property(object, property) &&
            (!value.is_undef() || (access != Access::Unset && was_never_set(object, property)) ||
             (access != Access::Unset && property.is(modifier::is_readonly)))) {
            check_indirect_write(property, value, scope);
        }
        if (!value.is_undef()) return value;
        may_use_magic = !was_never_set(object, property);
    } else {
        if (is_incomplete(object)) return warn_of_incomplete_read(object), Owned();
        if (!quiet && !klass->magic.get) report_lookup(found, klass, name);
        const Value value = found.is_dynamic() ? find_dynamic(object, name) : Value::undef();
        if (!value.is_undef()) return value;
    }

    if (may_use_magic) {
        const Rc<Object> kept = object;
        const bool asks_first = quiet && can_use_magic(klass->magic.isset, object, name);
        if (asks_first && !to_bool(call_magic(klass->magic.isset, object, name))) return {};
        if (can_use_magic(klass->magic.get, object, name)) return read_through_magic(object, name, found, access);
        if (asks_first && !object->is_shared()) return {};
    }
    if (is_left_to_instance(object, found) && (quiet || !found.is_hidden()))
        return on_real_instance(object, name, [&](Object* real) { return read(real, name, scope, access); });
    if (quiet || access == Access::Unset) return {};
    if (found.is_hidden()) report_lookup(found, klass, name);
    report_missing(object, name, found);
    return {};
}

Owned write_slot(Object* object, const Property& property, Owned value, const Class* scope, bool strict) {
    Value& slot = slot_for(object, property);
    if (property.is(modifier::is_readonly) && !slot.is_undef() && !(slot.spare & slot_mark::may_reset)) {
        throw_error("Cannot modify readonly property {}", name_of(property));
    }
    if (!can_write(property, scope)) refuse_write(property, scope, "modify");
    const Rc<Object> kept = object;
    if (property.type.is_present() && !property.type.accepts(value)) {
        coerce_for_property(property, value, strict);
        if (!object->is_shared()) throw_error("Object was released while assigning to property {}", name_of(property));
    }
    slot.spare = 0;
    return assign_and_keep(slot, std::move(value), strict);
}

void write_through_accessor(Rc<Object> object, const Property& property, Owned value, bool strict) {
    const auto set = accessor_of(property)->set;
    if (!set) throw_error("Cannot modify readonly property {}", name_in(object->klass, property.name));
    if (!property.type.accepts(value)) coerce_for_property(property, value, strict);
    set(object, value);
}

PropertyPlace find_place_in_instance(Object* lazy, String* name, Class* scope, Access access) {
    return on_real_instance(lazy, name, [&](Object* real) { return find_property_place(real, name, scope, access); });
}

PropertyPlace find_declared_place(Object* object, PropertyLookup found, Class* scope, Access access) {
    const Property& property = *found.property;
    if (uses_hooks(object, property) || !property.has_slot()) return {};
    Value& slot = slot_for(object, property);
    const bool is_typed = property.type.is_present();
    if (slot_content(object, property).is_undef()) {
        const bool uses_magic = can_use_magic(object->klass->magic.get, object, property.name);
        if (uses_magic && !was_never_set(object, property)) return {};
        if (is_lazy_property(object, property)) return find_place_in_instance(object, property.name, scope, access);
        if (access == Access::Update) report_missing(object, property.name, found);
        if (!is_typed && slot.is_undef()) slot = Value::null();
    }
    if (property.is(modifier::is_readonly) || !can_write(property, scope)) return {};
    return {&slot, is_typed ? &property : nullptr};
}

void unset_slot(Object* object, const Property& property, const Class* scope) {
    Value& slot = slot_for(object, property);
    if (property.is(modifier::is_readonly) && !slot.is_undef() && !(slot.spare & slot_mark::may_reset)) {
        throw_error("Cannot unset readonly property {}", name_of(property));
    }
    if (!can_write(property, scope)) refuse_write(property, scope, "unset");
    if (slot.is_reference()) remove_type_source(slot.as_reference(), &property);
    slot.spare = slot_mark::was_unset;
    replace(slot, Value::undef());
}

/// Whether an assignment or `unset` goes to the slot rather than to the magic method or a real instance.
bool reaches_slot(Object* object, const Property& property, const Function* magic) {
    if (!slot_for(object, property).is_undef()) return true;
    if (was_never_set(object, property)) return !is_lazy_property(object, property);
    return !can_use_magic(magic, object, property.name) && !is_lazy(object);
}

/// A lazy property is left to no magic method.
bool goes_to_magic(const Function* magic, Object* object, const String* name, PropertyLookup found) {
    return can_use_magic(magic, object, name) && !(found.is_declared() && is_lazy_property(object, *found.property));
}

} // namespace

Owned read_property(Object* object, String* name, Class* scope, bool quiet) {
    Owned value = read(object, name, scope, quiet ? Access::Quiet : Access::Read);
    if (value.is_reference()) [[unlikely]]
        return value.deref();
    return value;
}

Owned write_property(Object* object, String* name, Value value, Class* scope, bool strict) {
    const Class* klass = object->klass;
    Owned stored = value.deref();
    if (const MemberOverloads* overloads = overloaded_properties_of(klass))
        return overloads->write(Rc(object), name, stored), stored;
    const PropertyLookup found = look_up_property(klass, name, scope);
    if (Value container = object; is_element(object, name, found))
        return write_element(container, name, stored, strict);
    if (found.is_declared()) {
        const Property& property = *found.property;
        if (accessor_of(property)) return write_through_accessor(object, property, stored, strict), stored;
        if (uses_hooks(object, property)) {
            if (property.set_hook) {
                if (!can_write(property, scope)) refuse_write(property, scope, "modify");
                call_method(object, property.set_hook, stored);
                return stored;
            }
            if (property.is(modifier::is_readonly) || is_native_view(property))
                throw_error("Cannot modify readonly property {}", name_of(property));
            if (!property.has_slot()) throw_error("Property {} is read-only", name_in(klass, name));
        }
        check_has_slot(object, property, "write to");
        if (property.is(modifier::fixed))
            throw_as("ReflectionException", "Cannot set read-only property {}", name_in(klass, name));
        if (reaches_slot(object, property, klass->magic.set)) {
            return write_slot(object, property, std::move(stored), scope, strict);
        }
    } else {
        check_is_complete(object);
        if (!klass->magic.set) report_lookup(found, klass, name);
        if (found.is_dynamic() && object->dynamic_properties) {
            Value* cell = dynamic_properties_of(object).existing_cell(Key::verbatim(name));
            if (cell) return assign_and_keep(*cell, std::move(stored), strict);
        }
    }
    if (goes_to_magic(klass->magic.set, object, name, found)) {
        call_magic(klass->magic.set, object, name, stored);
        return stored;
    }
    if (found.is_hidden()) report_lookup(found, klass, name);
    if (is_lazy(object))
        return on_real_instance(object, name,
                                [&](Object* real) { return write_property(real, name, stored, scope, strict); });
    return assign_and_keep(add_dynamic(object, name), std::move(stored), strict);
}

bool has_property(Object* object, String* name, Class* scope, bool non_empty) {
    const auto passes = [non_empty](Value value) {
        return non_empty ? to_bool(value) : !value.deref().is_null_or_undef();
    };
    if (const MemberOverloads* overloads = overloaded_properties_of(object->klass))
        return overloads->has(object, name, non_empty);
    const MagicMethods& magic = object->klass->magic;
    const PropertyLookup found = look_up_property(object->klass, name, scope);
    if (is_element(object, name, found)) return has_element(object, name, non_empty);
    if (found.is_declared()) {
        const Property& property = *found.property;
        if (accessor_of(property)) return passes(read_through_accessor(object, property, true));
        if (uses_hooks(object, property) && (property.get_hook || !property.has_slot()))
            return passes(read_through_hook(object, property));
        check_has_slot(object, property, "read from");
        if (reaches_slot(object, property, magic.isset)) return passes(slot_content(object, property));
    } else if (is_incomplete(object)) {
        return warn_of_incomplete_read(object), false;
    } else if (found.is_dynamic() && has_dynamic(object, name)) {
        return passes(find_dynamic(object, name));
    }
    if (!goes_to_magic(magic.isset, object, name, found))
        return is_lazy(object) &&
               on_real_instance(object, name, [&](Object* real) { return has_property(real, name, scope, non_empty); });
    const Rc<Object> kept = object;
    if (!to_bool(call_magic(magic.isset, object, name))) return false;
    return !non_empty || (can_use_magic(magic.get, object, name) && to_bool(call_magic(magic.get, object, name)));
}

void unset_property(Object* object, String* name, Class* scope) {
    const Class* klass = object->klass;
    if (const MemberOverloads* overloads = overloaded_properties_of(klass)) return overloads->unset(object, name);
    const PropertyLookup found = look_up_property(klass, name, scope);
    if (Value container = object; is_element(object, name, found)) return unset_element(container, name);
    if (found.is_declared()) {
        const Property& property = *found.property;
        if (is_native_view(property) || accessor_of(property)) throw_error("Cannot unset {}", name_in(klass, name));
        if (property.has_hooks()) {
            throw_error("Cannot unset {} property {}", property.is(modifier::is_readonly) ? "readonly" : "hooked",
                        name_in(klass, name));
        }
        if (reaches_slot(object, property, klass->magic.unset)) return unset_slot(object, property, scope);
    } else {
        check_is_complete(object);
        if (!klass->magic.unset) report_lookup(found, klass, name);
        if (found.is_dynamic() && has_dynamic(object, name)) {
            dynamic_properties_of(object).remove(Key::verbatim(name));
            return;
        }
    }
    if (goes_to_magic(klass->magic.unset, object, name, found)) {
        call_magic(klass->magic.unset, object, name);
    } else if (found.is_hidden()) {
        report_lookup(found, klass, name);
    } else if (is_lazy(object)) {
        on_real_instance(object, name, [&](Object* real) { return unset_property(real, name, scope), true; });
    }
}

PropertyPlace find_property_place(Object* object, String* name, Class* scope, Access access) {
    const Class* klass = object->klass;
    if (overloaded_properties_of(klass)) return {};
    const PropertyLookup found = look_up_property(klass, name, scope);
    if (found.is_declared()) return find_declared_place(object, found, scope, access);
    if (is_element(object, name, found)) return {klass->handlers->element_cell(object, name)};
    check_is_complete(object);
    if (!klass->magic.get) report_lookup(found, klass, name);
    if (found.is_hidden()) return {};
    if (!has_dynamic(object, name)) {
        if (can_use_magic(klass->magic.get, object, name)) return {};
        if (is_lazy(object)) return find_place_in_instance(object, name, scope, access);
        add_dynamic(object, name);
        if (access == Access::Update) report_missing(object, name, found);
    }
    return {&dynamic_properties_of(object).cell(Key::verbatim(name))};
}

Owned fetch_property_for_write(Object* object, String* name, Class* scope, Access access, uint32_t flags) {
    const PropertyPlace place = find_property_place(object, name, scope, access);
    if (!place.cell) return decay(read(object, name, scope, access));
    if (access == Access::Unset && place.cell->is_undef()) return {};
    prepare_place_for_write(place, flags);
    return Value::indirect(place.cell);
}

void bind_property(Object* object, String* name, Reference* reference, Class* scope, bool strict) {
    const Rc<Object> kept = object;
    const PropertyPlace place = find_property_place(object, name, scope, Access::Write);
    if (place.cell) return bind_place(place, reference, strict);
    const Property* property = find_visible_property(object->klass, name, scope);
    const bool is_hooked_by_value =
        property && property->has_hooks() && !(property->get_hook && property->get_hook->is(modifier::by_reference));
    if (!is_hooked_by_value) read(object, name, scope, Access::Write);
    throw_error("Cannot assign by reference to overloaded object");
}

} // namespace zou
