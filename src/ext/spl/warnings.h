#pragma once

#include "base/function_ref.h"

namespace zou::spl {

/// Runs `action`. A warning that it raises is thrown as that class instead, in the name of the running method.
void with_warnings_as(const char* exception_class, FunctionRef<void()> action);

} // namespace zou::spl
