// The options that print something about the engine or a file, and run no script. Each gives the exit status.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// `-i`
int show_information(const CommandLine& line);
/// `--ri`
int show_extension(std::string_view name);
/// `--rf`, `--rc`, `--re` and `--rz`
int show_reflection(const CommandLine& line);
/// `-s` and `-w`
int show_source(const CommandLine& line);

} // namespace zou::sapi
