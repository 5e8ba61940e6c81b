// Settings from php.ini and from `-d`.
#pragma once

#include "sapi/command_line.h"

namespace zou::sapi {

using IniEntries = std::vector<std::pair<std::string, std::string>>;

std::string default_ini_folder();

/// Only within a request.
IniEntries entries_of_ini(const std::string& text, std::string_view path);

/// What `--ini` prints.
std::string describe_ini_files(const CommandLine& line);
/// What `--ini=diff` prints.
std::string describe_changed_settings();

/// Call it once, before the first request.
void configure(const CommandLine& line);

} // namespace zou::sapi
