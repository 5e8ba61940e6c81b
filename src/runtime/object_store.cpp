// Allocating and freeing objects.
#include "runtime/object_store.h"

#include "base/out_of_memory.h"
#include "runtime/callables.h"
#include "runtime/lazy_objects.h"
#include "runtime/objects.h"
#include "runtime/pending_frames.h"
#include "runtime/symbols.h"
#include "runtime/type_sources.h"
#include "runtime/visibility.h"
#include "value/fresh_freeing.h"
#include "value/interrupt.h"

#include <cstdlib>

namespace zou {

constinit ObjectStore object_store;
constinit void (*write_pending_frames)() = nullptr;
constinit void (*forget_weak_target)(Object*) = nullptr;

namespace {

/// Each slot is emptied before its content goes, so that the object can be looked at, or cleared again, meanwhile.
ZOU_INLINE void release_properties(Object* object, const Class* klass) {
    if (object->dynamic_properties) [[unlikely]]
        release(std::exchange(object->dynamic_properties, nullptr));
    Value* const slots = object->slots();
    for (Value *slot = slots, *end = slots + klass->slot_properties.size(); slot != end; ++slot) {
        if (!slot->is_counted()) continue;
        if (slot->is_reference()) [[unlikely]]
            remove_type_source(slot->as_reference(), klass->slot_properties[static_cast<size_t>(slot - slots)]);
        slot->tag = Tag::Undef;
        release(slot->as_counted());
    }
}

/// Throws, or warns if no script is running, unless the running code may call the destructor.
bool may_call_destructor(Object* object) {
    const Function* destructor = object->klass->magic.destructor;
    if (destructor->is(modifier::is_public)) return true;
    const Class* scope = current_scope();
    if (destructor->is(modifier::is_private) ? scope == object->klass : can_call(destructor, scope)) return true;
    const std::string attempt =
        fmt::format("Call to {} {}::__destruct() from {}", visibility_name(destructor->modifiers),
                    object->klass->display_name(), describe_scope(scope));
    if (request.frame) throw_new("Error", attempt);
    warning("{} during shutdown ignored", attempt);
    return false;
}

[[gnu::noinline]] void destroy_unusual_object(Object* object) {
    if (object_store.is_closed) return;
    const Class* klass = object->klass;
    if (!klass->handlers || !klass->handlers->frees_without_frames) publish_frames();
    if (awaits_destruction(object)) {
        object->refcount = 1;
        run_destructor(object);
        if (--object->refcount != 0) return;
    }
    object_store.hide(object->id);
    if (object->has_flag(Object::weakly_referenced)) forget_weak_target(object);
    if (is_lazy(object)) drop_lazy_state(object);
    release_properties(object, klass);
    if (klass->handlers && klass->handlers->destroy_state) klass->handlers->destroy_state(object);
    free_object_memory(object);
}

} // namespace

[[gnu::noinline]] uint32_t ObjectStore::take_fresh_id() {
    if (end >= capacity) {
        const uint32_t added = capacity ? capacity : 1024;
        capacity += added;
        entries = static_cast<uintptr_t*>(std::realloc(entries, capacity * sizeof(uintptr_t)));
        if (!entries) die_out_of_memory();
        heap::charge(static_cast<ptrdiff_t>(added * sizeof(uintptr_t)));
    }
    if (end == collection_threshold) interrupts.raise(Interrupt::CollectCycles);
    return end++;
}

void ObjectStore::close() {
    is_closed = true;
    for (uint32_t id = 1; id < end; ++id) {
        Object* object = find(id);
        const ObjectHandlers* handlers = object ? object->klass->handlers : nullptr;
        if (handlers && handlers->destroy_state) handlers->destroy_state(object);
    }
}

void ObjectStore::reset() {
    std::free(entries);
    *this = {};
}

Object* allocate_object(Class* klass, uint32_t slot_count) noexcept {
    const size_t bytes = klass->native_size + sizeof(Object) + slot_count * sizeof(Value);
    return allocate_object_in(klass, heap::size_class_for(bytes), bytes);
}

uint32_t take_iterator_id() noexcept {
    const uint32_t id = object_store.add(nullptr);
    object_store.hide(id);
    return id;
}

void give_back_iterator_id(uint32_t id) noexcept {
    if (id && id < object_store.end && !object_store.is_closed) object_store.free_id(id);
}

bool awaits_destruction(const Object* object) {
    const Class* klass = object->klass;
    return (klass->magic.destructor || (klass->handlers && klass->handlers->finalize)) &&
           !object->has_flag(Object::destructor_ran | Object::lazy) && !request.has_failed;
}

void run_destructor(Object* object) noexcept {
    object->set_flag(Object::destructor_ran);
    if (!object->klass->magic.destructor) return object->klass->handlers->finalize(object);
    const FreshFreeing fresh;
    try {
        check_stack();
        if (may_call_destructor(object)) call_destructor(object);
    } catch (const Unwind&) {
        // The exception stays parked.
    }
}

void clear_properties(Object* object) noexcept {
    if (is_lazy(object)) {
        object->set_flag(Object::destructor_ran);
        drop_lazy_state(object);
    }
    release_properties(object, object->klass);
}

void destroy_object(Object* object) noexcept {
    const Class* klass = object->klass;
    if (!klass->has_plain_objects || object->has_flag(Object::weakly_referenced | Object::lazy)) [[unlikely]]
        return destroy_unusual_object(object);
    const uint32_t id = object->id;
    object_store.hide(id);
    release_properties(object, klass);
    heap::free_in_class(object, object->size_class);
    object_store.free_id(id);
}

} // namespace zou
