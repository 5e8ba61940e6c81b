// What the Tab key offers in the interactive shell.
#pragma once

#include <string>
#include <vector>

namespace zou::sapi {

/// The variables, settings (after `#`), class members (after `::`), or functions, classes and constants that start so.
std::vector<std::string> completions_of(std::string_view word);

} // namespace zou::sapi
