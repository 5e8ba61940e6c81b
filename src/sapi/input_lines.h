// Running code for each line of standard input: `-B`, `-R`, `-F` and `-E`.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// Gives the exit status.
int process_input_lines(const CommandLine& line);

} // namespace zou::sapi
