// `new` and `clone`.
#include "runtime/objects.h"

#include "base/scope_exit.h"
#include "runtime/callables.h"
#include "runtime/closure.h"
#include "runtime/lazy_objects.h"
#include "runtime/object_store.h"
#include "runtime/slot_marks.h"
#include "runtime/symbols.h"
#include "runtime/type_sources.h"
#include "runtime/visibility.h"

namespace zou {

namespace {

[[noreturn]] ZOU_COLD void refuse_instantiation(const Class* klass) {
    throw_error("Cannot instantiate {} {}", klass->kind == ClassKind::Class ? "abstract class" : klass->kind_name(),
                klass->display_name());
}

void check_cloneable(const Class* klass, const Class* scope) {
    const bool lacks_handler = klass->native_size && !klass->handlers->clone_state;
    if (klass->is(modifier::not_cloneable) || lacks_handler) {
        throw_error("Trying to clone an uncloneable object of class {}", klass->display_name());
    }
    const Function* method = klass->magic.clone;
    if (method && !can_call(method, scope)) {
        throw_error("Call to {} method {}::__clone() from {}", visibility_name(method->modifiers),
                    method->scope->display_name(), describe_scope(scope));
    }
}

Rc<Object> copy_object(Object* original) {
    Class* klass = original->klass;
    const auto count = static_cast<uint32_t>(klass->slot_properties.size());
    Rc<Object> copy = Rc<Object>::adopt(allocate_object(klass, count));
    for (uint32_t i = 0; i < count; ++i) {
        const Value& source = original->slots()[i];
        Value& slot = *new (copy->slots() + i) Value(retained(decay(source)));
        slot.spare = source.spare & ~slot_mark::may_reset;
        if (slot.is_reference()) add_type_source(slot.as_reference(), klass->slot_properties[i]);
    }
    if (original->dynamic_properties) copy->dynamic_properties = Rc(original->dynamic_properties).leak();
    if (const ObjectHandlers* handlers = klass->handlers) {
        if (handlers->construct_state) handlers->construct_state(copy);
        if (handlers->clone_state) handlers->clone_state(original, copy);
    }
    return copy;
}

Rc<Object> clone_unchecked(Object* object) {
    if (is_lazy(object)) [[unlikely]] {
        initialize_lazy_object(object);
        if (is_initialized_proxy(object)) return clone_proxy(object, clone_unchecked);
    }
    Rc<Object> copy = copy_object(object);
    if (Function* method = object->klass->magic.clone) with_readonly_resets(copy, [&] { call_method(copy, method); });
    return copy;
}

} // namespace

Object* instantiate_plain(Class* klass) noexcept {
    const size_t count = klass->slot_properties.size();
    Object* object = allocate_object_in(klass, klass->object_size_class,
                                        klass->native_size + sizeof(Object) + count * sizeof(Value));
    Value* slot = object->slots();
    for (const Value& initial : std::span(klass->slot_defaults, count)) {
        new (slot++) Value(initial);
        retain(initial);
    }
    return object;
}

Rc<Object> instantiate(Class* klass) {
    if (!klass->is_instantiable) [[unlikely]]
        refuse_instantiation(klass);
    initialize_class(klass);
    Rc<Object> object = Rc<Object>::adopt(instantiate_plain(klass));
    if (klass->handlers && klass->handlers->construct_state) klass->handlers->construct_state(object);
    return object;
}

void with_readonly_resets(Object* clone, FunctionRef<void()> set_up) {
    const Rc<Object> kept = clone = behind_proxies(clone);
    const std::span<Value> slots(clone->slots(), clone->klass->slot_properties.size());
    for (Value& slot : slots) slot.spare |= slot.is_undef() ? 0 : slot_mark::may_reset;
    const ScopeExit lock([slots] {
        for (Value& slot : slots) slot.spare &= ~slot_mark::may_reset;
    });
    set_up();
}

Object* clone_if_plain(Object* original) noexcept {
    const Class* klass = original->klass;
    if (klass->handlers || klass->magic.clone || klass->is(modifier::not_cloneable) || is_lazy(original))
        return nullptr;
    return copy_object(original).leak();
}

Rc<Object> clone_object(Object* object, Class* scope) {
    Class* klass = object->klass;
    if (klass == builtin_class<"Closure">()) return copy_closure(object);
    check_cloneable(klass, scope);
    return clone_unchecked(object);
}

} // namespace zou
