// Ghosts and proxies. The slots of a lazy object are undef and marked, so only the full operations meet them.
#pragma once

#include "runtime/class.h"
#include "runtime/executor.h"
#include "runtime/slot_marks.h"

namespace zou {

inline bool is_lazy(const Object* object) { return object->has_flag(Object::lazy); }
inline bool is_uninitialized_lazy(const Object* object) { return object->has_flag(Object::lazy_uninitialized); }
inline bool is_initialized_proxy(const Object* object) { return (object->flags & Object::lazy) == Object::lazy_proxy; }

/// Whether touching the property, which has a slot, initialises the object or goes to its real instance.
inline bool is_lazy_property(Object* object, const Property& property) {
    const Value& slot = object->slots()[property.slot];
    return is_lazy(object) && slot.is_undef() && (slot.spare & slot_mark::lazy);
}

struct LazyOptions {
    Callable initializer;
    Owned initializer_value; ///< As the program gave it.
    bool is_proxy = false;
    bool initializes_on_serialize = true;
};

Rc<Object> make_lazy_object(Class* klass, LazyOptions options);
/// Makes the properties that `klass` has lazy, on an object of it or of a subclass that is not uninitialised.
void reset_as_lazy(Object* object, Class* klass, LazyOptions options, bool runs_destructor);
/// Those of an uninitialised object.
const LazyOptions& lazy_options_of(const Object* object);

/// The real instance of an initialised proxy.
Object* real_instance_of(const Object* proxy);
/// Follows initialised proxies, and initialises nothing.
Object* behind_proxies(Object* object);

Object* initialize_lazy_object(Object* object);
/// The object that holds the properties of this one: itself or a real instance, initialised if need be.
inline Object* realized(Object* object) { return is_lazy(object) ? initialize_lazy_object(object) : object; }

/// Gives lazy properties their defaults, and drops the initializer.
void mark_as_initialized(Object* object);
/// Lets `set` give a property its value with no initialisation. An object with no lazy property left is an ordinary
/// one.
void set_without_initialization(Object* object, const Property& property, FunctionRef<void()> set);

/// A new initialised proxy, for what `clone` makes of the real instance of this one.
Rc<Object> clone_proxy(const Object* proxy, Rc<Object> (*clone)(Object*));

/// The mangled properties that the object, or its real instance, has without being initialised.
ArrayRc properties_as_they_are(Object* object);

/// For the collector and for freeing: the initializer or the real instance.
void visit_lazy_state(const Object* object, ValueVisitor visit);
void drop_lazy_state(Object* object) noexcept;

} // namespace zou
