// The runtime's steps in starting and ending a request. The VM calls them in this order, on its stack.
// None of them lets an exception out: what is thrown is reported.
#pragma once

#include <cstdint>

namespace zou {

class Array;
struct Callable;

void start_runtime_request();
/// Gives the pending exception, if any, to the user's handler, or prints it and fails the request. An exit signal is
/// just cleared.
void report_uncaught_exception();
void run_shutdown_functions();
/// Runs the destructors of all objects that are still alive, oldest first, unless the request has failed.
void run_remaining_destructors();
/// Ends output, closes resources, runs the `at_request_end` clean-ups, clears the request table and drops the heap.
void end_runtime_request();

/// For TICKS.
void run_tick_functions();

void add_shutdown_function(const Callable& callback, const Array* arguments);
void add_tick_function(const Callable& callback, const Array* arguments);
void remove_tick_function(const Callable& callback);
/// Restarts the clock of `max_execution_time`; zero stops it.
void restart_time_limit(int64_t seconds);

} // namespace zou
