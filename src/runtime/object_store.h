// The table of live objects by id. Machine code takes and returns ids inline, so the layout is public.
#pragma once

#include "runtime/class.h"

namespace zou {

struct ObjectStore {
    /// By id: the object's address, or for a free id the next free one times two, plus one.
    uintptr_t* entries = nullptr;
    uint32_t first_free = 0; ///< Zero if no id is free.
    uint32_t end = 1;        ///< The lowest id that was never given out.
    uint32_t capacity = 0;
    uint32_t collection_threshold = 0; ///< Giving out this id asks for a collection.
    bool retires_ids = false; ///< The last destructors are running, in the order of ids: their objects keep them.
    bool is_closed = false;   ///< The request is ending: native states have been destroyed.

    static constexpr uintptr_t free_entry(uint32_t next_free) { return uintptr_t{next_free} * 2 + 1; }

    ZOU_INLINE uint32_t add(Object* object) {
        uint32_t id = first_free;
        if (id) [[likely]] {
            first_free = static_cast<uint32_t>(entries[id] / 2);
        } else {
            id = take_fresh_id();
        }
        entries[id] = reinterpret_cast<uintptr_t>(object);
        return id;
    }
    /// Hides an object whose parts are about to be released. Its id stays taken until `free_id`.
    ZOU_INLINE void hide(uint32_t id) { entries[id] = free_entry(0); }
    ZOU_INLINE void free_id(uint32_t id) { entries[id] = free_entry(std::exchange(first_free, id)); }

    /// Null if the id is free.
    Object* find(uint32_t id) const { return entries[id] & 1 ? nullptr : reinterpret_cast<Object*>(entries[id]); }

    uint32_t take_fresh_id();
    /// Destroys the native state of every object, at the end of a request.
    void close();
    void reset();
};

extern constinit ObjectStore object_store;

/// The memory, header and id of an object, in a block of `bytes` that starts with its native state.
ZOU_INLINE Object* allocate_object_in(Class* klass, heap::SizeClass size_class, size_t bytes) {
    auto* object =
        reinterpret_cast<Object*>(static_cast<std::byte*>(heap::allocate(size_class, bytes)) + klass->native_size);
    object->start_life(Tag::Object, size_class);
    object->klass = klass;
    object->dynamic_properties = nullptr;
    object->id = object_store.add(object);
    return object;
}

/// The last step of freeing an object that is hidden.
ZOU_INLINE void free_object_memory(Object* object) {
    const uint32_t id = object->id;
    heap::free_in_class(reinterpret_cast<std::byte*>(object) - object->klass->native_size, object->size_class);
    if (!object_store.retires_ids) object_store.free_id(id);
}

/// `clone`, or null if that may do more than to copy the properties. The caller owns the result.
Object* clone_if_plain(Object* original) noexcept;

/// Whether the object has a destructor or a finalizer that is still to run.
bool awaits_destruction(const Object* object);
/// Runs it, on an object of which the caller holds a count. What it throws is parked.
void run_destructor(Object* object) noexcept;
/// Releases the declared and dynamic properties.
void clear_properties(Object* object) noexcept;

/// Set by whoever flags objects as `weakly_referenced`. It is called before such an object is freed.
extern constinit void (*forget_weak_target)(Object*);

} // namespace zou
