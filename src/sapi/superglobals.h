#pragma once

#include "value/array.h"

#include <span>
#include <string_view>

namespace zou::sapi {

void set_global(String* name, Owned value);

ArrayRc environment_variables();
/// Now, in whole seconds and exactly.
std::pair<int64_t, double> time_of_request();

struct InputVariables {
    ArrayRc query, form, cookies, files, server, combined;
};
/// Sets the superglobals to these, and `$_ENV`.
void set_input_variables(const InputVariables& input);

/// Sets `$argv`, `$_SERVER` and their kin for a command-line request. `script_path` is empty if there is no file.
void set_superglobals(std::string_view script_name, std::string_view script_path, std::span<char* const> arguments);

} // namespace zou::sapi
