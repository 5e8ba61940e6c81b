// `find_function` and its kin for names that a program passes as strings, with or without a leading backslash.
// A literal is remembered by its address, even if it names nothing yet.
#pragma once

#include "runtime/symbols.h"

namespace zou {

Function* function_named(const String* name);
Class* class_named(const String* name, bool autoloads = false);
const Constant* constant_named(const String* name);
/// Whether what `constant_named` finds depends on the file that asks.
bool differs_by_file(const String* constant_name);

} // namespace zou
