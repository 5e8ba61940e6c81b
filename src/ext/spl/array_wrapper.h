// The state of ArrayObject and ArrayIterator.
#pragma once

#include "ext/spl/containers.h"

namespace zou::spl {

/// It wraps an array, the properties of an object, or another wrapper, whose elements it then shares.
struct ArrayWrapper {
    static constexpr int64_t standard_property_list = 1, array_as_properties = 2, child_arrays_only = 4;

    Owned storage = Array::empty(); ///< Undef if it wraps its own properties.
    int64_t flags = 0;
    Class* iterator_class = nullptr;
    Array::Position own_position = 0; ///< In its own array, or among declared properties.
    ArrayCursor cursor;               ///< In a table that others may change.
    uint32_t running_sorts = 0;

    /// The state of `value`, if it is of one of the two classes; else null.
    static ArrayWrapper* of(Value value);

    Object* object() { return Object::of_native(*this); }
    void visit(ValueVisitor visitor) const { visitor(storage); }
    void copy_from(ArrayWrapper& original);
    void wrap(Value array_or_object);

    /// The object whose properties are the elements, or null.
    Object* wrapped_object();
    /// Private and protected properties are there too, by their mangled names.
    ArrayRc elements();
    void replace_elements(ArrayRc elements);
    /// The array that `wrap` was given, in whichever wrapper holds it; null if an object was wrapped.
    ArrayRc* array();

    /// An element's value, or undef.
    Value find(Value key, Access access);
    /// A new element is null. An undef key appends.
    Value& cell(Value key);
    void remove(Value key);
    Key key_for(Value key, Access access);
    int64_t count();
    void check_not_sorting();

    void rewind();
    bool is_valid();
    void next();
    Owned current_key();
    /// Undef past the end.
    Owned current_value();

private:
    ArrayWrapper& innermost();
    /// Calls `change` with `array()`, and keeps the position of the wrapper that holds it.
    template <class Change> decltype(auto) change_array(Change change);
    /// Calls `use` with the elements and the position, which it first moves past what is hidden.
    template <class Use> auto at_position(Use use);
};

} // namespace zou::spl
