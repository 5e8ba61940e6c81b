// `zou --fpm`
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi::fpm {

/// Runs the pools until it is stopped, and returns the exit status.
int run_master(const CommandLine& line);

} // namespace zou::sapi::fpm
