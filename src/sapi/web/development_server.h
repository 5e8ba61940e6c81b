// `zou -S`
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// Serves until it is stopped, and returns the exit status.
int run_development_server(const CommandLine& line);

} // namespace zou::sapi
