// Passing a built-in's variadic arguments on to a callback.
#pragma once

#include "runtime/builtin_thunk.h"

namespace zou {

/// The positional arguments, then the named ones by their names.
ArrayRc to_argument_array(ArgumentsWithNames arguments);
Owned call_forwarding(const Callable& callable, ArgumentsWithNames arguments);

} // namespace zou
