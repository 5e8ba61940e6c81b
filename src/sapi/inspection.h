// The `--dump` and `--explore` commands.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// Returns the exit status.
int inspect_script(const CommandLine& line);

} // namespace zou::sapi
