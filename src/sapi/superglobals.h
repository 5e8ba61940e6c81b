#pragma once

#include "value/string.h"

#include <span>
#include <string_view>

namespace zou::sapi {

void set_global(String* name, Owned value);

/// Sets `$argv`, `$_SERVER` and their kin for a command-line request. `script_path` is empty if there is no file.
void set_superglobals(std::string_view script_name, std::string_view script_path, std::span<char* const> arguments);

} // namespace zou::sapi
