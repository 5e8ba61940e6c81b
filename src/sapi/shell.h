// The interactive shell, `-a`.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// Gives the exit status.
int run_shell(const CommandLine& line);

} // namespace zou::sapi
