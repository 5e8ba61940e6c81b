#include "runtime/property_lookup.h"

#include "runtime/exceptions.h"
#include "runtime/executor.h"
#include "runtime/incomplete_class.h"
#include "runtime/lazy_objects.h"
#include "runtime/overloads.h"
#include "runtime/slot_marks.h"
#include "runtime/visibility.h"

namespace zou {

namespace {

using Kind = PropertyLookup::Kind;

/// The trace of an exception is expanded on its first read, so nobody may go straight to its slot.
bool is_exception_trace(const Property& property) {
    const ObjectHandlers* handlers = property.owner->handlers;
    return handlers && handlers->construct_state == record_origin &&
           property.slot == static_cast<uint32_t>(ExceptionSlot::Trace);
}

} // namespace

bool can_read(const Property& property, const Class* scope) {
    return property.is(modifier::is_public) || property.owner == scope ||
           (property.is(modifier::is_protected) && is_related(property.prototype->owner, scope));
}

bool can_write(const Property& property, const Class* scope) {
    return !property.is(modifier::protected_set | modifier::private_set) || property.owner == scope ||
           (property.is(modifier::protected_set) && is_related(property.prototype->owner, scope));
}

void refuse_write(const Property& property, const Class* scope, std::string_view action) {
    const char* visibility = property.is(modifier::private_set)   ? "private(set)"
                             : property.is(modifier::is_readonly) ? "protected(set) readonly"
                                                                  : "protected(set)";
    throw_error("Cannot {} {} property {}::${} from {}", action, visibility, property.owner->display_name(),
                property.name->view(), describe_scope(scope));
}

PropertyLookup look_up_property(const Class* klass, const String* name, const Class* scope) {
    const Property* property = klass->properties.size() ? klass->properties.find(name) : nullptr;
    if (!property) return {name->view().starts_with('\0') ? Kind::Hidden : Kind::Dynamic};
    if (property->shadows_private && scope && scope != property->owner && klass->is_a(scope)) [[unlikely]] {
        const Property* own = scope->properties.find(name);
        if (own && own->is(modifier::is_private) && own->owner == scope &&
            (!own->is(modifier::is_static) || property->is(modifier::is_static))) {
            property = own;
        }
    }
    if (can_read(*property, scope))
        return {property->is(modifier::is_static) ? Kind::Static : Kind::Declared, property};
    if (property->is(modifier::is_private) && property->owner != klass) return {Kind::Dynamic};
    return {Kind::Hidden, property};
}

void report_lookup(PropertyLookup found, const Class* klass, const String* name) {
    if (found.kind == Kind::Static) {
        notice("Accessing static property {}::${} as non static", klass->display_name(), name->view());
    }
    if (!found.is_hidden()) return;
    if (!found.property) throw_error("Cannot access property starting with \"\\0\"");
    throw_error("Cannot access {} property {}::${}", visibility_name(found.property->modifiers), klass->display_name(),
                name->view());
}

const Property* find_visible_property(Class* klass, String* name, Class* scope) {
    const PropertyLookup found = look_up_property(klass, name, scope);
    return found.is_declared() ? found.property : nullptr;
}

const Property* find_direct_property(Class* klass, String* name, Class* scope, bool for_writing) {
    const Property* property = find_visible_property(klass, name, scope);
    if (!property || !property->has_slot() || property->get_hook || is_exception_trace(*property)) return nullptr;
    if (overloaded_properties_of(klass)) return nullptr;
    return for_writing && (property->set_hook || property->is(modifier::fixed) || !can_write(*property, scope))
               ? nullptr
               : property;
}

std::optional<Value> peek_at_property(Object* object, String* name, const Class* scope) {
    const Class* klass = object->klass;
    const PropertyLookup found = look_up_property(klass, name, scope);
    if (found.is_declared()) {
        if (found.property->has_hooks() || !found.property->has_slot()) return std::nullopt;
        const Value& slot = object->slots()[found.property->slot];
        if (slot.spare) return std::nullopt;
        if (!slot.is_undef()) return slot.deref();
    } else if (found.kind == Kind::Static || is_incomplete(object)) {
        return std::nullopt;
    } else if (found.is_dynamic() && object->dynamic_properties) {
        if (const Value value = object->dynamic_properties->get(Key::verbatim(name)); !value.is_undef()) return value;
    }
    if (klass->magic.get || klass->magic.isset || klass->handlers || is_lazy(object)) return std::nullopt;
    return Value::undef();
}

bool uses_hooks(Object* object, const Property& property) {
    if (!property.has_hooks()) [[likely]]
        return false;
    const Frame* frame = request.frame;
    const Property* hooked = frame ? frame->function->hooked_property : nullptr;
    if (!hooked || hooked->prototype != property.prototype) return true;
    const Object* running = frame->raw_context.object();
    while (running && running != object && is_initialized_proxy(running)) running = real_instance_of(running);
    return running != object;
}

Value slot_content(Object* object, const Property& property) {
    const Value& slot = object->slots()[property.slot];
    if (slot.spare & slot_mark::compact_trace) [[unlikely]]
        trace_of(object);
    return {slot.tag, slot.bits};
}

ArrayRc& dynamic_properties_of(Object* object) {
    if (!object->dynamic_properties) object->dynamic_properties = ArrayRc::map(4).leak();
    return reinterpret_cast<ArrayRc&>(object->dynamic_properties);
}

} // namespace zou
