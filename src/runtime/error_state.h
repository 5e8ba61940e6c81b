// The user's error and exception handlers, and the last error.
#pragma once

#include "runtime/executor.h"

#include <vector>

namespace zou {

struct UserHandler {
    Owned value; ///< As it was given; null if there is no handler.
    Callable callable;
    int64_t levels = E_ALL;
};

struct HandlerStack {
    UserHandler current;
    std::vector<UserHandler> earlier;

    void push(UserHandler handler) { earlier.push_back(std::exchange(current, std::move(handler))); }
    void pop() {
        const UserHandler dropped = std::exchange(current, earlier.empty() ? UserHandler() : std::move(earlier.back()));
        if (!earlier.empty()) earlier.pop_back();
    }
};

struct LastError {
    int level = 0; ///< Zero if there has been none.
    std::string message, file;
    uint32_t line = 0;
    Owned trace; ///< Of a fatal error, if `fatal_error_backtraces` is on; else null.
};

struct ErrorState {
    HandlerStack error_handlers, exception_handlers;
    LastError last;
    /// While set, warnings are not raised, and the first one is kept here.
    std::optional<std::string>* captured_warning = nullptr;
    /// While set, nothing at all is raised, and this notes that something would have been.
    bool* withheld_diagnostic = nullptr;
    /// While set, errors that are not fatal wait here.
    std::optional<std::vector<LastError>> postponed;
};

inline constexpr RequestLocal<ErrorState> error_state;

/// Both end the postponing. The second is for when no user handler may run any more.
void raise_postponed_errors();
void report_postponed_errors();

/// Records, logs and displays an error as the settings say, with no user handler, and without unwinding.
void report_error(ErrorLevel level, SourcePosition position, std::string_view message, Owned trace = {});
/// Appends a line to the `error_log` file, or else to standard error.
void write_to_error_log(std::string_view message);
/// Standard error, or where the web server keeps messages.
void write_to_server_log(std::string_view message);
/// False, with `errno` set, if the file cannot be opened.
bool append_to_file(const char* path, std::string_view text);

} // namespace zou
