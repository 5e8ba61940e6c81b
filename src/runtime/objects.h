// The life of objects, and the hooks through which built-in classes change their behaviour.
#pragma once

#include "runtime/class.h"
#include "value/array.h"

#include <memory>

namespace zou {

// In PHP, iterating a Traversable takes an object id, which the ids of other objects show. Zero is none.
uint32_t take_iterator_id() noexcept;
void give_back_iterator_id(uint32_t id) noexcept;

/// Steps through an object for `foreach`. Each method may throw.
class ObjectIterator {
public:
    virtual ~ObjectIterator() { give_back_iterator_id(id); }
    virtual void rewind() = 0;
    virtual bool valid() = 0;
    /// A reference if the iterator was made for iteration by reference.
    virtual Owned current() = 0;
    virtual Owned key() = 0;
    virtual void next() = 0;
    virtual void visit_values(ValueVisitor visit) = 0;

    uint32_t id = 0;
};

/// For classes of numbers. The first two are asked when either operand is such an object.
struct NumberHandlers {
    /// An opcode from ADD to POW. It may decline with undef.
    Owned (*operate)(Opcode, Value left, Value right);
    /// Neither operand is null or a bool.
    int (*compare)(Value left, Value right);
    /// The object as an int, a float or a string. Null if it is cast as other objects are.
    Owned (*cast)(Object*, Tag) = nullptr;
    /// Null if `~` is refused.
    Owned (*bitwise_not)(Object*) = nullptr;
    bool has_text = true; ///< If not, `cast` gives only numbers.
};

/// Each is optional. A subclass written in PHP inherits them.
struct ObjectHandlers {
    void (*construct_state)(Object*) = nullptr;
    void (*destroy_state)(Object*) = nullptr;
    /// Copies into a freshly constructed state. A class with state but without this cannot be cloned.
    void (*clone_state)(Object* from, Object* to) = nullptr;
    /// Shows the collector each value of which the state owns a count.
    void (*visit_state)(Object*, ValueVisitor) = nullptr;
    /// Releases those values, to break a cycle. The state stays destructible.
    void (*clear_state)(Object*) = nullptr;
    /// Runs in the place of `__destruct`, and so may run PHP code. It parks what is thrown.
    void (*finalize)(Object*) = nullptr;
    /// Orders two objects that have this same handler.
    int (*compare)(Object*, Object*) = nullptr;
    /// What `var_dump`, `print_r` and `(array)` show in the place of the properties.
    ArrayRc (*properties_view)(Object*) = nullptr;
    /// A quicker way than through the methods of Iterator or IteratorAggregate; it may decline with null.
    std::unique_ptr<ObjectIterator> (*iterate)(Object*, bool by_reference) = nullptr;
    /// The message of the error for `new`, if the class cannot be made that way.
    const char* refuses_new = nullptr;
    /// Shows the collector the values that the state owns, but keeps only for as long as their keys live.
    void (*visit_weak_entries)(Object*, FunctionRef<void(Object* key, Value value)>) = nullptr;
    /// The cell for a nested write such as `$object[$key][] = 1`. If it declines with null, `offsetGet` is called.
    Value* (*element_cell)(Object*, Value key) = nullptr;
    /// The existing cell that `$object[$index]` reads or replaces. If it declines with null, the methods are called.
    Value* (*indexed_cell)(Object*, int64_t index) = nullptr;
    /// Answers `isset($object[$key])`, or with `non_empty` the opposite of `empty`, in the place of `offsetExists`.
    bool (*has_element)(Object*, Value key, bool non_empty) = nullptr;
    /// Acts as `__call` without being a method that can be seen.
    const BuiltinFunction* missing_method = nullptr;
    /// Whether `$object->name` means `$object['name']` where there is no such property.
    bool (*properties_are_elements)(Object*) = nullptr;
    /// Like `properties_view`, but only for `var_dump` and `print_r`.
    ArrayRc (*debug_view)(Object*) = nullptr;
    /// Reads the "C:" form of `serialize`, for a class that is not Serializable.
    void (*unserialize)(Object*, std::string_view data) = nullptr;
    const NumberHandlers* number = nullptr;
    /// Freeing the state looks at no frame, or has machine code write its frames itself first.
    bool frees_without_frames = false;
};

/// Null unless the value is an object of a class of numbers.
inline const NumberHandlers* number_handlers_of(Value value) {
    const ObjectHandlers* handlers = value.is_object() ? value.as_object()->klass->handlers : nullptr;
    return handlers ? handlers->number : nullptr;
}
/// Whether the object is cast to a scalar by its `NumberHandlers`.
inline bool casts_itself(Value value) { return number_handlers_of(value) && number_handlers_of(value)->cast; }
inline bool casts_itself_to_text(Value value) { return casts_itself(value) && number_handlers_of(value)->has_text; }

/// Evaluates the constants, defaults and static properties of the class, once in a request.
void initialize_class_slowly(Class* klass);
inline void initialize_class(Class* klass) {
    if (!*klass->is_initialized) [[unlikely]]
        initialize_class_slowly(klass);
}

/// A new object with its default properties; no constructor runs. Throws for abstract classes and their kin.
Rc<Object> instantiate(Class* klass);
/// The same for a class that is instantiable, initialised and has no handlers. The caller owns the result.
Object* instantiate_plain(Class* klass) noexcept;
/// Only the memory, the header and the id: the caller sets the state and the `slot_count` slots.
Object* allocate_object(Class* klass, uint32_t slot_count) noexcept;
/// `clone $object` from `scope`, `__clone` included.
Rc<Object> clone_object(Object* object, Class* scope);
/// Lets `set_up` assign each readonly property of a fresh clone once more.
void with_readonly_resets(Object* clone, FunctionRef<void()> set_up);

inline bool instance_of(Value value, const Class* klass) {
    return value.is_object() && value.as_object()->klass->is_a(klass);
}

/// The iterator of a Traversable, not yet rewound. It follows `getIterator`.
std::unique_ptr<ObjectIterator> make_iterator(Object* traversable, bool by_reference);
/// The object itself if it is an Iterator, or else the first one that `getIterator` leads to.
Rc<Object> innermost_iterator(Object* traversable);
/// What `getIterator` gives.
Rc<Object> iterator_of_aggregate(Object* aggregate);
/// Calls `visit` with each key and value of an array or a Traversable, until it returns false.
void for_each_in_iterable(Value iterable, FunctionRef<bool(Value key, Value value)> visit);

/// The value of `Class::name` as `scope` sees it, evaluated if need be. Throws PHP's errors, and raises deprecations.
const ClassConstant& resolve_class_constant(Class* klass, String* name, Class* scope);

bool can_read(const ClassConstant& constant, const Class* scope);
/// The value of a constant, evaluated if need be, with no check of visibility and no deprecation.
Value value_of_constant(const ClassConstant& constant);
/// The default of a declared property, evaluated if need be; undef if it has none.
Owned default_of_property(const Property& property);

/// Frees the cycles that nothing else reaches, and returns the count that `gc_collect_cycles` gives.
/// What destructors throw is parked.
int64_t collect_cycles() noexcept;
/// What to do on `Interrupt::CollectCycles`: collects if that is enabled, and sets the next threshold.
void collect_cycles_when_due() noexcept;

} // namespace zou
