// The `--dump` and `--explore` commands, and the settings that list opcodes.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// Returns the exit status.
int inspect_script(const CommandLine& line);

/// Obeys `opcache.opt_debug_level` and `vld.active` for each file that is compiled from now on.
void show_units_if_configured();

} // namespace zou::sapi
