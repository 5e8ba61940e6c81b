// Giving a callback that the library has kept back to the program.
#pragma once

#include "runtime/executor.h"

namespace zou {

/// A closure, an object, a name or a pair; null for an empty one.
Owned callable_to_value(const Callable& callable);

} // namespace zou
