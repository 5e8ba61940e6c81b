// Applying filters to values, and to the input of the request.
#pragma once

#include "value/array.h"

namespace zou::filter {

/// The values of INPUT_*.
enum class Source : uint8_t { Post, Get, Cookie, Environment = 4, Server };

/// Keeps the input as it arrived, whatever the script does to its superglobals.
void remember_input(Source source, Array* variables);

} // namespace zou::filter
