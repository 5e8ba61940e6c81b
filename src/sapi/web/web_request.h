// Running a script for a web request, under either server.
#pragma once

#include "base/function_ref.h"
#include "runtime/exchange.h"

namespace zou::sapi {

/// Runs `script` with the exchange as the current one. `configure` comes before any input is read.
void serve(Exchange& exchange, FunctionRef<void()> configure, FunctionRef<void()> script);

/// Runs a file as the request's main script, in its own folder. False if it cannot be read.
bool run_web_script(const std::string& path);

/// Whether so much code has piled up, from `eval` and from files since replaced, that a new process should go on.
bool is_worn_out();

} // namespace zou::sapi
