// `$string[$offset]`. Each function may run user code.
#pragma once

#include "bytecode/opcode.h"
#include "value/string.h"

namespace zou {

Owned read_string_offset(String* string, Value key, bool quiet);
bool has_string_offset(String* string, Value key, bool non_empty);
/// `container` holds a string, perhaps in a reference. Returns the byte as stored, or null.
Owned write_string_offset(Value& container, Value key, Value value);
/// Checks the offset, and throws the error for any other way to change a string through one.
[[noreturn]] void refuse_string_offset(Value key, std::string_view message);
[[noreturn]] void refuse_string_offset(Value key, DimPurpose purpose);

} // namespace zou
