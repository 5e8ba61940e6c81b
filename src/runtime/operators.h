// PHP's operators. Operands are no references, and undef counts as null. Each function may run user code.
#pragma once

#include "bytecode/opcode.h"
#include "runtime/properties.h"

namespace zou {

/// Any opcode from ADD to POW, BOOL_XOR, and the comparisons from IS_IDENTICAL to SPACESHIP.
Owned binary_operation(Opcode opcode, Value left, Value right);
/// Whether that operation raises or throws nothing, so that a compiler may fold it.
bool is_silent_operation(Opcode opcode, Value left, Value right);
Owned bitwise_not(Value operand);

bool is_identical(Value left, Value right);
bool is_equal(Value left, Value right);
/// `<=>`. What cannot be ordered gives 1.
int compare(Value left, Value right);
/// `<=>` of two objects of one class, by their properties alone.
int compare_properties(Object* left, Object* right);
/// `==` and `<=>` of two strings, which are numeric if both are. They run no user code.
bool strings_loosely_equal(const String* left, const String* right) noexcept;
int compare_strings_loosely(const String* left, const String* right) noexcept;

/// Counts up in letters and digits: "Az" becomes "Ba". The text is not empty.
Rc<String> increment_text(std::string_view text);
/// `++` or `--` on a value that is no reference.
void step(Value& value, bool up);
/// `++` or `--` on a place, which may hold a reference, with the types that constrain it.
void step_place(PropertyPlace place, bool up, bool strict);
/// `$place op= $operand`, likewise. `.=` appends in place.
void update_place(PropertyPlace place, Opcode binary_operator, Value operand, bool strict);

/// `count($value)` on behalf of the function with that name.
int64_t count_value(Value value, std::string_view function_name);

} // namespace zou
