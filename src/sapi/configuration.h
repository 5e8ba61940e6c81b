// Settings from php.ini and from `-d`.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// What `--ini` prints.
std::string describe_ini_files(const CommandLine& line);
/// What `--ini=diff` prints.
std::string describe_changed_settings();

/// Call it once, before the first request.
void configure(const CommandLine& line);

} // namespace zou::sapi
