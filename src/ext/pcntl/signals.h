// Signals that the script handles. They wait in a queue until it asks, a tick comes, or an interrupt is polled.
#pragma once

#include "value/array.h"

#include <csignal>

namespace zou {

/// Under `pcntl_async_signals`, runs the handlers of the signals that have come. For built-ins that send or wait.
void attend_to_signals();

namespace pcntl {

/// Gives `has_succeeded`; if that is false, `errno` becomes what `pcntl_get_last_error` gives.
bool succeeded(bool has_succeeded);
ArrayRc describe_signal(const siginfo_t& details);
/// For a child, which is not to handle what was sent to its parent.
void forget_queued_signals();

} // namespace pcntl

} // namespace zou
