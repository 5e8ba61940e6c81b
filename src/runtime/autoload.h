// The queue of autoloaders.
#pragma once

#include "runtime/executor.h"

#include <vector>

namespace zou {

/// In the order they are tried.
std::vector<Callable>& autoloaders();
/// Tries the autoloaders until the class exists. Null if it still does not.
Class* run_autoloaders(String* name);
/// The same, unless that name is being autoloaded already.
Class* autoload_class(std::string_view name);

} // namespace zou
