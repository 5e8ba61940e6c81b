// Raising diagnostics and throwing from C++.
//
// To throw, C++ puts the exception in `request.exception` and unwinds with `Unwind` as far as the nearest boundary
// with PHP code, where that becomes a status again. PHP's own `throw` never uses C++ exceptions.
#pragma once

#include "runtime/request.h"

#include <fmt/core.h>

namespace zou {

struct Unwind {};

enum ErrorLevel : int {
    E_ERROR = 1,
    E_WARNING = 2,
    E_PARSE = 4,
    E_NOTICE = 8,
    E_CORE_ERROR = 16,
    E_CORE_WARNING = 32,
    E_COMPILE_ERROR = 64,
    E_COMPILE_WARNING = 128,
    E_USER_ERROR = 256,
    E_USER_WARNING = 512,
    E_USER_NOTICE = 1024,
    E_RECOVERABLE_ERROR = 4096,
    E_DEPRECATED = 8192,
    E_USER_DEPRECATED = 16384,
    E_ALL = 30719,
};
/// The levels that `@` leaves on.
constexpr int fatal_levels = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR | E_RECOVERABLE_ERROR;

struct SourcePosition {
    std::string_view file;
    uint32_t line = 0;
};

/// Reports at the current line. It may run the user's error handler, and unwinds if that throws or the level is fatal.
void raise(ErrorLevel level, std::string_view message);
void raise_at(ErrorLevel level, SourcePosition position, std::string_view message);
[[noreturn]] void fatal_error_at(ErrorLevel level, SourcePosition position, std::string_view message);
/// PHP's memory error, for an allocation of `wanted` bytes. The handlers of output buffers are all the user code that
/// it runs.
[[noreturn]] void fail_out_of_memory(size_t limit, size_t wanted);
/// Unwinds to the top as `exit` does.
[[noreturn]] void exit_script(int status);
/// Whether `exception` stands for `exit` or a fatal error.
bool is_exit_signal(const Object* exception);

/// A new exception that knows the current line and backtrace. No constructor runs.
Rc<Object> make_exception(Class* klass, std::string_view message, int64_t code = 0);
/// Makes `exception` the pending one. One that was pending already becomes its previous; an exit signal stays.
void set_pending_exception(Rc<Object> exception) noexcept;
/// Puts `previous` at the end of the chain of `exception`, unless that would make a cycle.
void chain_exception(Object* exception, Rc<Object> previous) noexcept;
[[noreturn]] void throw_object(Rc<Object> exception);
[[noreturn]] void throw_new(std::string_view builtin_class_name, std::string_view message, int64_t code = 0);

/// Unwinds if a destructor has parked an exception.
inline void check_pending_exception() {
    if (request.exception) [[unlikely]]
        throw Unwind{};
}

namespace detail {
ZOU_COLD void raise_formatted(ErrorLevel level, fmt::string_view format, fmt::format_args args);
[[noreturn]] ZOU_COLD void fatal_formatted(fmt::string_view format, fmt::format_args args);
[[noreturn]] ZOU_COLD void throw_formatted(const char* class_name, fmt::string_view format, fmt::format_args args);
} // namespace detail

template <class... A> void warning(fmt::format_string<A...> format, A&&... args) {
    detail::raise_formatted(E_WARNING, format, fmt::make_format_args(args...));
}
template <class... A> void notice(fmt::format_string<A...> format, A&&... args) {
    detail::raise_formatted(E_NOTICE, format, fmt::make_format_args(args...));
}
template <class... A> void deprecated(fmt::format_string<A...> format, A&&... args) {
    detail::raise_formatted(E_DEPRECATED, format, fmt::make_format_args(args...));
}
template <class... A> [[noreturn]] void fatal_error(fmt::format_string<A...> format, A&&... args) {
    detail::fatal_formatted(format, fmt::make_format_args(args...));
}
template <class... A> [[noreturn]] void throw_as(const char* class_name, fmt::format_string<A...> format, A&&... args) {
    detail::throw_formatted(class_name, format, fmt::make_format_args(args...));
}
template <class... A> [[noreturn]] void throw_error(fmt::format_string<A...> format, A&&... args) {
    detail::throw_formatted("Error", format, fmt::make_format_args(args...));
}
template <class... A> [[noreturn]] void throw_type_error(fmt::format_string<A...> format, A&&... args) {
    detail::throw_formatted("TypeError", format, fmt::make_format_args(args...));
}
template <class... A> [[noreturn]] void throw_value_error(fmt::format_string<A...> format, A&&... args) {
    detail::throw_formatted("ValueError", format, fmt::make_format_args(args...));
}

} // namespace zou
