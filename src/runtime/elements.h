// What `$container[$key]` means for arrays, strings, ArrayAccess objects and all else. Each function may run user
// code. Values passed in are no references, but a container cell may hold one. An undef key stands for `[]`.
#pragma once

#include "bytecode/opcode.h"
#include "runtime/properties.h"

namespace zou {

/// The array key for a value, with PHP's deprecations and errors for that kind of access. It borrows from `key`.
Key to_key(Value key, Access access = Access::Read);
void warn_undefined_key(Key key);

/// Never a reference.
Owned read_element(Value container, Value key, bool quiet);
/// As `[$a] = $container` reads: strings and scalars give null.
Owned read_list_element(Value container, Value key);
/// `isset`, or with `non_empty` the opposite of `empty`.
bool has_element(Value container, Value key, bool non_empty);
bool array_key_exists(Value key, const Array* array);

/// Turns null, undef or false into an empty array, and throws for other scalars. False if an error handler has
/// dropped, changed or shared that array, in which case the write is given up.
bool make_array(Value& container);
/// The result of FETCH_DIM_W and its kin: the address of a cell, or else a value. Null or undef becomes an array.
Owned fetch_element_for_write(Value& container, Value key, Access access, DimPurpose purpose);
/// Returns the value as stored.
Owned write_element(Value& container, Value key, Value value, bool strict);
/// `$container[$key] op= $operand`. Returns the new value.
Owned update_element(Value& container, Value key, Opcode binary_operator, Value operand, bool strict);
void unset_element(Value& container, Value key);

/// `[..., ...$source]`
void spread_into(ArrayRc& array, Value source);
[[noreturn]] void throw_next_index_occupied();

} // namespace zou
