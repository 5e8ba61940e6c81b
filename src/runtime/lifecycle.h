// The runtime's steps in starting and ending a request. The VM calls them in this order, on its stack.
// None of them lets an exception out: what is thrown is reported.
#pragma once

#include <cstdint>

namespace zou {

class Array;
struct Callable;

void start_runtime_request();
/// Gives the pending exception, if any, to the user's handler, or prints it. An exit signal is just cleared. Returns
/// whether the step that threw may go on, as it may if the handler took the exception.
bool report_uncaught_exception();
/// The same for the interactive shell, which goes on: no handler is asked, and an exception is only a warning.
void warn_of_uncaught_exception();
/// No object that is alive now will have its destructor run.
void abandon_destructors();
void run_shutdown_functions();
/// Runs the destructors of all objects that are still alive, oldest first, until one throws or exits.
void run_remaining_destructors();
/// Ends output, closes resources and completes the response.
void close_runtime_request();
/// Runs the `at_request_end` clean-ups, clears the request table and drops the heap.
void end_runtime_request();

/// Runs once at the end of this request, after the output buffers have ended. It may run PHP code.
extern constinit void (*before_closing_resources)();

/// For TICKS.
void run_tick_functions();

void add_shutdown_function(const Callable& callback, const Array* arguments);
void add_tick_function(const Callable& callback, const Array* arguments);
void remove_tick_function(const Callable& callback);
/// Restarts the clock of `max_execution_time`; zero stops it.
void restart_time_limit(int64_t seconds);

} // namespace zou
