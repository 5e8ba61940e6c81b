// What machine code calls for work that is too long to inline. Unless one says otherwise, it runs no PHP code and needs
// no frame. Truth values are whole words.
#pragma once

#include "runtime/closure.h"
#include "vm/generator.h"

namespace zou::jit::helpers {

/// Stands for a missing element. It is undef, and must not be written to.
extern Value missing;

// The cell that these give for a packed list is a copy, which lasts until the next call.
Value* find_by_int(const Array* array, int64_t index) noexcept;
Value* find_by_string(const Array* array, String* key) noexcept;
/// For a key that is known not to be numeric.
Value* find_by_name(const Array* array, String* key) noexcept;
int64_t seek(const Array* array, int64_t position) noexcept;

// These take the cell that holds an array, and separate that. The first two add a missing element.
Value* cell_by_int(Value* container, int64_t index) noexcept;
Value* cell_by_string(Value* container, String* key) noexcept;
Value* existing_by_int(Value* container, int64_t index) noexcept;
Value* existing_by_string(Value* container, String* key) noexcept;
int64_t remove_by_int(Value* container, int64_t index) noexcept;
int64_t remove_by_string(Value* container, String* key) noexcept;
Value* append(Value* container) noexcept;
// These store a value without taking a count of it, and keep a packed list packed. They give what the element held,
// or refuse with undef if there is no next index, or it holds a reference or for the last one anything counted.
Value append_value(Value* container, uint64_t bits, Tag tag) noexcept;
Value replace_any(Value* container, uint64_t bits, Tag tag, int64_t index) noexcept;
Value replace_uncounted(Value* container, uint64_t bits, Tag tag, int64_t index) noexcept;
/// For a key that the array is known to lack.
Value* add_by_string(Value* container, String* key) noexcept;

Array* new_list(int64_t capacity) noexcept;
Array* new_map(int64_t capacity) noexcept;
Array* new_record(const Array* shape) noexcept;

int64_t is_plain_list(const Array* array) noexcept;
/// Puts the elements of the list in the first slot in its place, and returns their number.
int64_t spread_arguments(Frame* callee) noexcept;
/// `$left + $right`.
Array* unite(Array* left, Array* right) noexcept;
/// An indirect value stands for a property that needs the full operation.
Value peek_at_property(Object* object, String* name, const Class* scope) noexcept;
/// Null unless it names a function.
Function* function_by_name(const String* name) noexcept;
int64_t is_constant_defined(const String* name) noexcept;
Reference* make_reference(Value* cell) noexcept;
/// Makes a global a reference, and leaves its `VariableTable::location_of` in `found`.
Reference* global_reference(String* name, Value*** found) noexcept;
Object* new_closure(Function* function, Context context) noexcept;
/// The int that a numeric string is, or else the least int.
int64_t int_in_string(const String* text) noexcept;
int64_t is_numeric_string(const String* text) noexcept;
String* int_to_string(int64_t number) noexcept;
String* join_parts(Value* parts, int64_t count, Frame* frame) noexcept;

int64_t strings_equal(const String* a, const String* b) noexcept;
int64_t strings_equal_loosely(const String* a, const String* b) noexcept;
int64_t order_strings(const String* a, const String* b) noexcept;
/// For a value that is no float.
int64_t is_true(uint64_t bits, Tag tag) noexcept;
int64_t is_instance(const Object* object, const Class* klass) noexcept;
int64_t type_accepts(const Type* type, const Object* object) noexcept;
/// The number of the instruction that a jump table gives for a string, or -1.
int64_t look_up_case(const Array* table, String* subject) noexcept;

// These run PHP code on behalf of `frame`. They give the generator with the current value, or null after an exception.
Generator* step_generator(Generator* generator, Frame* frame, int64_t advances) noexcept;
Generator* send_to_generator(Generator* generator, Frame* frame) noexcept;
Generator* settle_generator(Generator* generator, Frame* frame) noexcept;
void finish_generator(Frame* frame, uint64_t bits, Tag tag) noexcept;
/// For a function with a table of variables.
void leave_frame(Frame* frame) noexcept;

} // namespace zou::jit::helpers
