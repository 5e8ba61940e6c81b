// Settings from php.ini and from `-d`.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

/// The php.ini to use: it is looked for through `-c`, then PHPRC, then in `etc/zou` of the installation.
std::optional<std::string> find_ini_file(const CommandLine& line);

/// Call it once, before the first request.
void configure(const CommandLine& line);

} // namespace zou::sapi
