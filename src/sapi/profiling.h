// The `--profile` option.
#pragma once

#include "base/function_ref.h"
#include "sapi/command_line.h"

namespace zou::sapi {

struct RunResult {
    int status;
    bool has_compiled; ///< Whether the script could be read and compiled.
};

/// Runs the script under the profiler, reports, and returns the exit status.
int profile_script(const CommandLine& line, FunctionRef<RunResult()> run);

} // namespace zou::sapi
