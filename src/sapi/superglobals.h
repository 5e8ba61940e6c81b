#pragma once

#include <span>
#include <string_view>

namespace zou::sapi {

/// Sets `$argv`, `$_SERVER` and their kin for a command-line request. `script_path` is empty if there is no file.
void set_superglobals(std::string_view script_name, std::string_view script_path, std::span<char* const> arguments);

} // namespace zou::sapi
