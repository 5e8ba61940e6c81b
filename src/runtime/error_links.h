// Messages of built-ins under `html_errors`, which link to the manual at `docref_root`.
#pragma once

#include "runtime/errors.h"

namespace zou {

/// Raises "function(subject): message".
void raise_from(ErrorLevel level, std::string_view function, std::string_view subject, std::string_view message);

} // namespace zou
