// Reading and running the script that the command line names.
#pragma once

#include "base/function_ref.h"
#include "bytecode/unit.h"
#include "sapi/command_line.h"

namespace zou::sapi {

constexpr std::string_view standard_input_name = "Standard input code", command_line_name = "Command line code";

/// Standard input if there is no file. Says so if it cannot be read.
std::optional<std::string> read_script(std::optional<std::string_view> file);

/// The path that a script has while it runs.
std::string running_path(std::optional<std::string_view> file);

/// Runs its top-level code, unless `vld.execute` forbids it.
void run_compiled(const Unit& unit);

/// Runs the file that `auto_prepend_file` or `auto_append_file` names, if any.
void include_configured_file(std::string_view setting);

/// Runs a request for the script that `compile` gives, and returns the exit status.
int run_script(const CommandLine& line, FunctionRef<const Unit&()> compile);

} // namespace zou::sapi
