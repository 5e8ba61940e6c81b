// Reading and writing properties, with visibility, types, hooks and magic methods. Each function may run user code.
// `scope` is the class of the running code, and `strict` whether that code has strict types.
#pragma once

#include "runtime/class.h"
#include "value/array.h"

#include <memory>

namespace zou {

enum class Access : uint8_t {
    Read,
    Quiet, ///< A read for `isset` or `??`.
    Write,
    Update, ///< A read and then a write, as in `+=`.
    Unset,  ///< On the way to unsetting a part.
};

/// A declared, non-static property that `scope` may read, or write, straight in its slot for every object of `klass`;
/// else null. An undef slot, and the property's type, are still the caller's to handle. Readonly properties are
/// returned for writing if `scope` may initialise them. Runs no user code.
const Property* find_direct_property(Class* klass, String* name, Class* scope, bool for_writing);

/// Never a reference.
Owned read_property(Object* object, String* name, Class* scope, bool quiet);
/// Returns the value as stored.
Owned write_property(Object* object, String* name, Value value, Class* scope, bool strict);
/// `isset`, or with `non_empty` the opposite of `empty`.
bool has_property(Object* object, String* name, Class* scope, bool non_empty);
void unset_property(Object* object, String* name, Class* scope);

/// Where to change a property in place.
struct PropertyPlace {
    Value* cell = nullptr;              ///< Null if the property must be read and written through the functions above.
    const Property* property = nullptr; ///< Set if it has a type.
};

/// For `Write`, `Update` and `Unset`. Creates a missing dynamic property. The cell of a typed one may be undef.
PropertyPlace find_property_place(Object* object, String* name, Class* scope, Access access);

/// The result of FETCH_OBJ_W and its kin, given their `op_flag` bits: the address of a cell, or else a value.
Owned fetch_property_for_write(Object* object, String* name, Class* scope, Access access, uint32_t flags);
/// The checks of those flags on a place, which may turn it into a reference. Static properties need them too.
void prepare_place_for_write(PropertyPlace place, uint32_t flags);
/// `$object->name =& $reference`
void bind_property(Object* object, String* name, Reference* reference, Class* scope, bool strict);
/// Makes a place hold `reference`, keeping track of the types that constrain it.
void bind_place(PropertyPlace place, Reference* reference, bool strict);

/// `Class::$name`, with the class initialised. Null only for `Quiet`; else it throws, also on reading an
/// uninitialised typed property.
const Property* resolve_static_property(Class* klass, String* name, Class* scope, Access access);

/// Makes `value` fit the property's type, or throws.
void coerce_for_property(const Property& property, Value& value, bool strict);
/// Makes `value` fit the types of all the properties that hold `reference`, or throws.
void coerce_for_reference(Reference* reference, Value& value, bool strict);
/// Throws unless a reference that typed properties hold, and that is null or false, may become an array.
void check_array_autovivification(Reference* reference);
/// A typed property that holds `reference` and does not accept floats, or null: for the error when `++` overflows.
const Property* find_source_refusing_float(Reference* reference);

/// `$cell = $value`: through a reference, if the cell is one, and with its types.
inline void assign(Value& cell, Owned value, bool strict = false) {
    if (cell.is_reference() && cell.as_reference()->type_sources) [[unlikely]]
        coerce_for_reference(cell.as_reference(), value, strict);
    replace(cell.deref_cell(), std::move(value));
}

/// `assign` that returns the value as stored.
inline Owned assign_and_keep(Value& cell, Owned value, bool strict) {
    if (cell.is_reference() && cell.as_reference()->type_sources) [[unlikely]]
        coerce_for_reference(cell.as_reference(), value, strict);
    replace(cell.deref_cell(), value);
    return value;
}

/// The declared, non-static property of that name that `scope` may read, or null.
const Property* find_visible_property(Class* klass, String* name, Class* scope);
/// Whether code in `scope` may read the property.
bool can_read(const Property& property, const Class* scope);
/// What a slot holds, which may be a reference or undef. An exception's trace is expanded on the way.
Value slot_content(Object* object, const Property& property);

/// The properties as `(array)` shows them: private and protected names are mangled, but numeric ones stay strings.
ArrayRc mangled_properties(Object* object);
/// The same with the values that get hooks give, virtual properties included, as `var_export` shows them.
ArrayRc properties_through_hooks(Object* object);

/// Steps through the properties that `scope` sees, for `foreach` over a plain object and `get_object_vars`.
class ObjectIterator;
std::unique_ptr<ObjectIterator> iterate_properties(Object* object, Class* scope, bool by_reference);
/// `get_object_vars`, which calls get hooks.
ArrayRc visible_properties(Object* object, Class* scope);

} // namespace zou
