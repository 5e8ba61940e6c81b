// Making calls: the parts that opcodes, machine code and the library share.
#pragma once

#include "runtime/executor.h"
#include "vm/code.h"

namespace zou {

/// What `new` calls for a class without a constructor. It only releases the arguments.
Function* missing_constructor();

/// Runs `calls` as if top-level code made them at a line of `unit`. That code has a frame, but no `Code`; the line is
/// in the `extended` field of its instruction.
Owned call_from_line(const Unit& unit, uint32_t line, FunctionRef<Owned()> calls);

/// The position of the fixed parameter with this name, if there is one.
std::optional<uint32_t> parameter_named(const Function* function, const String* name);
/// Throws unless an argument of this name may join those collected so far, which are by position or by name.
void check_named_argument(const Function* function, const Array* collected, String* name);
/// Whether the argument with this key goes by reference.
uint32_t position_of_argument(const Function* function, Key key);
bool takes_reference(const Function* function, Key key);
/// Whether that by-reference parameter is a built-in's that takes values as well.
bool accepts_value_too(const Function* function, Key key);
/// What `call_user_func` and its kin pass for `value`. Where a reference is wanted and it is none, that warns.
Owned argument_for_callback(const Function* function, Key key, Value value);
/// "#2 ($name)", or "#2" where the parameter has no name of its own.
std::string describe_argument(const Function* function, Key key);
/// Puts collected arguments in the slots of `callee`, which is on top of the stack, and returns its `call_info`.
uint32_t place_collected_arguments(Frame* callee, const Array* collected);

/// Brings the arguments of a new frame of PHP code into the shape its code expects: missing ones are undef, and extra
/// ones are in their array.
void normalize_arguments(Frame* frame) noexcept;

/// Whether unpacking it gives its own elements, by position and by value.
bool is_plain_list(const Array* array);
/// For more arguments than this, `place_collected_arguments` checks the stack, and may unwind.
constexpr uint32_t most_unchecked_arguments = 1024;

} // namespace zou
