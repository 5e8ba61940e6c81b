// Diagnostics, fatal errors and `exit`.
#include "runtime/errors.h"

#include "base/scope_exit.h"
#include "runtime/attempt.h"
#include "runtime/error_state.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "runtime/unwinding.h"
#include "value/upcalls.h"

#include <algorithm>

namespace zou {

namespace {

constinit Object exit_signal{};

[[noreturn]] void unwind_to_top() {
    exit_signal.start_life(Tag::Object, heap::permanent_class);
    exit_signal.klass = builtin_class<"stdClass">();
    throw_object(&exit_signal);
}

/// Whether the user's handler has dealt with the error.
bool give_to_user_handler(ErrorLevel level, SourcePosition position, std::string_view message) {
    constexpr int engine_levels =
        E_ERROR | E_PARSE | E_CORE_ERROR | E_CORE_WARNING | E_COMPILE_ERROR | E_COMPILE_WARNING;
    UserHandler& current = error_state->error_handlers.current;
    if (!current.callable || !(current.levels & level & ~engine_levels)) return false;
    check_pending_exception();

    // The handler is off while it runs, and comes back unless it has installed another.
    UserHandler running = std::exchange(current, {});
    const ScopeExit restore([&] {
        if (!current.callable) current = std::move(running);
    });
    return !call(running.callable, int64_t{level}, String::make(message), String::make(position.file), position.line)
                .is_false();
}

std::vector<LastError> take_postponed() {
    return std::exchange(error_state->postponed, {}).value_or(std::vector<LastError>());
}

} // namespace

void raise(ErrorLevel level, std::string_view message) { raise_at(level, current_position(), message); }

void raise_at(ErrorLevel level, SourcePosition position, std::string_view message) {
    give_up_any_attempt();
    if (bool* withheld = error_state->withheld_diagnostic; withheld && !(level & fatal_levels)) {
        *withheld = true;
        return;
    }
    if (std::optional<std::string>* captured = error_state->captured_warning; captured && level == E_WARNING) {
        if (!*captured) *captured = message;
        return;
    }
    if (error_state->postponed && !(level & fatal_levels))
        return error_state->postponed->push_back(
            {level, std::string(message), std::string(position.file), position.line});
    if (give_to_user_handler(level, position, message)) return;
    if (level & fatal_levels) fatal_error_at(level, position, message);
    report_error(level, position, message);
}

void raise_postponed_errors() {
    for (const LastError& error : take_postponed())
        raise_at(static_cast<ErrorLevel>(error.level), {error.file, error.line}, error.message);
}

void report_postponed_errors() {
    for (const LastError& error : take_postponed())
        report_error(static_cast<ErrorLevel>(error.level), {error.file, error.line}, error.message);
}

void fatal_error_at(ErrorLevel level, SourcePosition position, std::string_view message) {
    give_up_any_attempt();
    report_postponed_errors();
    request.has_failed = true;
    request.exit_status = 255;
    Owned trace;
    if (setting_flag("fatal_error_backtraces")) {
        trace = build_backtrace({.with_arguments = !settings.exception_ignore_args});
    }
    report_error(level, position, message, std::move(trace));
    unwind_to_top();
}

void fail_out_of_memory(size_t limit, size_t wanted) {
    give_up_any_attempt();
    // Reporting the error and shutting down need some more.
    constexpr size_t allowance = size_t{64} << 20;
    const size_t room = std::max(limit, allowance);
    const auto allow_more = [is_limited = heap::limit() != SIZE_MAX](size_t bytes) {
        if (is_limited) heap::set_limit(heap::reserved_bytes() + bytes);
    };
    const ScopeExit limit_again([&] { allow_more(room); });
    request.has_failed = true;
    allow_more(4 * room); // A buffer may be as large as the limit, and its handler copies it.
    discard_output_buffers();
    heap::set_limit(SIZE_MAX);
    fatal_error("Allowed memory size of {} bytes exhausted (tried to allocate {} bytes)", limit, wanted);
}

void reserve_memory(size_t bytes) {
    // No block can be this large, whatever the limit.
    constexpr size_t impossible_size = size_t{1} << 40;
    if (heap::can_allocate(bytes) && bytes < impossible_size) [[likely]]
        return;
    // What lies in the free lists is not in use.
    if (bytes < impossible_size && bytes <= heap::limit() && heap::used_bytes() <= heap::limit() - bytes) return;
    if (heap::limit() < impossible_size) fail_out_of_memory(heap::limit(), bytes);
    fatal_error("Out of memory (allocated {} bytes) (tried to allocate {} bytes)", heap::reserved_bytes(), bytes);
}

void exit_script(int status) {
    request.exit_status = status;
    unwind_to_top();
}

bool is_exit_signal(const Object* exception) { return exception == &exit_signal; }

void detail::raise_formatted(ErrorLevel level, fmt::string_view format, fmt::format_args args) {
    raise(level, fmt::vformat(format, args));
}

void detail::fatal_formatted(fmt::string_view format, fmt::format_args args) {
    fatal_error_at(E_ERROR, current_position(), fmt::vformat(format, args));
}

void detail::throw_formatted(const char* class_name, fmt::string_view format, fmt::format_args args) {
    throw_after([&] { set_pending_exception(make_exception(builtin_class(class_name), fmt::vformat(format, args))); });
}

} // namespace zou
