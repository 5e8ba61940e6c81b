#pragma once

#include "vm/code.h"

namespace zou {

/// Turns a version of the function's opcodes into instructions. It shares the static variables of the function's
/// present code, if there is any. They have no handlers yet.
Code* lower(Function* function, const Body& body);

} // namespace zou
