#include "runtime/lazy_objects.h"

#include "runtime/conversions.h"
#include "runtime/object_store.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "runtime/type_sources.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace zou {

namespace {

struct LazyState {
    LazyOptions options;
    Rc<Object> instance;
};

/// An object stays here, though without its flags, while its initializer runs.
struct LazyObjects {
    std::unordered_map<const Object*, LazyState> states;
};
constexpr RequestLocal<LazyObjects> lazy_objects;

LazyState& state_of(const Object* object) { return lazy_objects->states.at(object); }

std::span<Value> slots_of(Object* object) { return {object->slots(), object->klass->slot_properties.size()}; }

bool is_marked(const Value& slot) { return slot.is_undef() && (slot.spare & slot_mark::lazy); }

/// Gives a slot another content and mark, and returns what it held.
Owned exchange_slot(Object* object, size_t index, Value content, uint32_t mark) {
    const Property* property = object->klass->slot_properties[index];
    Value& slot = object->slots()[index];
    if (slot.is_reference()) remove_type_source(slot.as_reference(), property);
    if (content.is_reference()) add_type_source(content.as_reference(), property);
    Owned old = Owned::adopt(slot);
    slot = retained(content);
    slot.spare = mark;
    return old;
}

void make_slot_lazy(Object* object, size_t index) { exchange_slot(object, index, Value::undef(), slot_mark::lazy); }

void drop_dynamic_properties(Object* object) { Rc<Array>::adopt(std::exchange(object->dynamic_properties, nullptr)); }

void give_defaults(Object* object) {
    for (size_t i = 0; i < slots_of(object).size(); ++i)
        if (is_marked(object->slots()[i])) exchange_slot(object, i, object->klass->slot_defaults[i], 0);
}

bool has_lazy_slots(Object* object) { return std::ranges::any_of(slots_of(object), is_marked); }

void check_can_be_lazy(const Class* klass) {
    for (const Class* ancestor = klass; ancestor; ancestor = ancestor->parent) {
        if (!ancestor->builtin || ancestor == builtin_class<"stdClass">()) continue;
        throw_error("Cannot make instance of internal class lazy: {} {}", klass->display_name(),
                    ancestor == klass ? "is internal"
                                      : fmt::format("inherits internal class {}", ancestor->display_name()));
    }
}

void become_lazy(Object* object, LazyOptions options) {
    if (!has_lazy_slots(object)) return;
    drop_lazy_state(object); // A destructor may have reset the object meanwhile.
    object->set_flag(options.is_proxy ? Object::lazy : Object::lazy_uninitialized);
    lazy_objects->states[object] = {std::move(options)};
}

void initialize_ghost(Object* object, const Callable& initializer) {
    struct Saved {
        Owned content;
        uint32_t mark;
    };
    std::vector<Saved> saved;
    saved.reserve(slots_of(object).size());
    for (const Value& slot : slots_of(object)) saved.push_back({slot, slot.spare});
    give_defaults(object);
    try {
        if (!call(initializer, object).is_null())
            throw_type_error("Lazy object initializer must return NULL or no value");
    } catch (const Unwind&) {
        for (size_t i = 0; i < saved.size(); ++i)
            saved[i].content = exchange_slot(object, i, saved[i].content, saved[i].mark);
        drop_dynamic_properties(object);
        throw;
    }
}

void check_real_instance(const Object* proxy, Value given) {
    const Class* klass = proxy->klass;
    if (!given.is_object())
        throw_type_error("Lazy proxy factory must return an instance of a class compatible with {}, {} returned",
                         klass->display_name(), value_name(given));
    const Class* real = given.as_object()->klass;
    if (!klass->is_a(real) || klass->slot_properties.size() != real->slot_properties.size() ||
        klass->magic.destructor != real->magic.destructor || klass->magic.clone != real->magic.clone)
        throw_type_error("The real instance class {} is not compatible with the proxy class {}. The proxy must be a "
                         "instance of the same class as the real instance, or a sub-class with no additional "
                         "properties, and no overrides of the __destructor or __clone methods.",
                         real->display_name(), klass->display_name());
    if (given.as_object() == proxy || is_lazy(given.as_object()))
        throw_error("Lazy proxy factory must return a non-lazy object");
}

void attach_instance(Object* proxy, Rc<Object> instance) {
    proxy->set_flag(Object::lazy_proxy);
    std::exchange(lazy_objects->states[proxy], {{}, std::move(instance)});
    drop_dynamic_properties(proxy);
    for (size_t i = 0; i < slots_of(proxy).size(); ++i) make_slot_lazy(proxy, i);
}

void run_initializer(Object* object) {
    const Rc<Object> kept = object;
    const uint16_t flags = object->flags & Object::lazy;
    Owned instance;
    object->clear_flag(Object::lazy);
    try {
        const Callable initializer = state_of(object).options.initializer;
        if (flags & Object::lazy_proxy) {
            instance = call(initializer, object);
            check_real_instance(object, instance);
        } else {
            initialize_ghost(object, initializer);
        }
    } catch (const Unwind&) {
        object->set_flag(flags);
        throw;
    }
    instance.is_object() ? attach_instance(object, instance.as_object()) : drop_lazy_state(object);
    check_pending_exception();
    if (!object->is_shared()) throw_error("Lazy object was released during initialization");
}

} // namespace

Rc<Object> make_lazy_object(Class* klass, LazyOptions options) {
    check_can_be_lazy(klass);
    Rc<Object> object = instantiate(klass);
    for (size_t i = 0; i < slots_of(object).size(); ++i) make_slot_lazy(object, i);
    become_lazy(object, std::move(options));
    return object;
}

void reset_as_lazy(Object* object, Class* klass, LazyOptions options, bool runs_destructor) {
    check_can_be_lazy(object->klass);
    if (is_lazy(object)) {
        drop_lazy_state(object);
    } else if (lazy_objects->states.contains(object)) {
        throw_error("Can not reset an object while it is being initialized");
    } else if (runs_destructor && awaits_destruction(object)) {
        run_destructor(object);
    }
    check_pending_exception();
    object->clear_flag(Object::destructor_ran);
    drop_dynamic_properties(object);
    for (size_t i = 0; i < klass->slot_properties.size(); ++i) {
        const Property* property = object->klass->slot_properties[i];
        const Value& slot = object->slots()[i];
        const bool is_fixed = property->is(modifier::is_readonly) && !slot.is_undef() &&
                              !(slot.spare & slot_mark::may_reset) &&
                              (property->is(modifier::is_final) || object->klass->is(modifier::is_final));
        if (!is_fixed) make_slot_lazy(object, i);
    }
    become_lazy(object, std::move(options));
}

const LazyOptions& lazy_options_of(const Object* object) { return state_of(object).options; }

Object* real_instance_of(const Object* proxy) { return state_of(proxy).instance; }

Object* behind_proxies(Object* object) {
    while (is_initialized_proxy(object)) object = real_instance_of(object);
    return object;
}

Object* initialize_lazy_object(Object* object) {
    object = behind_proxies(object);
    if (!is_lazy(object)) return object;
    run_initializer(object);
    return behind_proxies(object);
}

void mark_as_initialized(Object* object) {
    if (!is_uninitialized_lazy(object)) return;
    give_defaults(object);
    drop_lazy_state(object);
}

void set_without_initialization(Object* object, const Property& property, FunctionRef<void()> set) {
    Value& slot = object->slots()[property.slot];
    const uint32_t mark = slot.spare & slot_mark::lazy;
    slot.spare &= ~mark;
    try {
        set();
    } catch (const Unwind&) {
        if (slot.is_undef() && is_uninitialized_lazy(object)) slot.spare |= mark;
        throw;
    }
    if (is_uninitialized_lazy(object) && !has_lazy_slots(object)) drop_lazy_state(object);
}

Rc<Object> clone_proxy(const Object* proxy, Rc<Object> (*clone)(Object*)) {
    Rc<Object> copy = instantiate(proxy->klass);
    copy->set_flag(Object::destructor_ran); // It is no proxy yet if `clone` throws.
    attach_instance(copy, clone(Rc(real_instance_of(proxy))));
    return copy;
}

void visit_lazy_state(const Object* object, ValueVisitor visit) {
    const LazyState& state = state_of(object);
    visit(state.options.initializer.holder);
    visit(state.options.initializer_value);
    if (state.instance) visit(state.instance);
}

void drop_lazy_state(Object* object) noexcept {
    object->clear_flag(Object::lazy);
    lazy_objects->states.extract(object); // Destructors run only once it is out of the table.
}

} // namespace zou
