// Diagnostics that name the running built-in, which is that of `request.frame`. Arguments are numbered from 1.
#pragma once

#include "runtime/errors.h"

#include <string>

namespace zou {

/// "f(): Argument #2 ($x)"
std::string describe_argument(uint32_t number);

namespace detail {
[[noreturn]] ZOU_COLD void throw_for_argument(const char* class_name, uint32_t number, fmt::string_view format,
                                              fmt::format_args args);
ZOU_COLD void raise_for_function(ErrorLevel level, fmt::string_view format, fmt::format_args args);
} // namespace detail

/// Throws the ValueError "f(): Argument #2 ($x) ...".
template <class... A>
[[noreturn]] void throw_argument_error(uint32_t number, fmt::format_string<A...> format, A&&... args) {
    detail::throw_for_argument("ValueError", number, format, fmt::make_format_args(args...));
}
template <class... A>
[[noreturn]] void throw_argument_as(const char* class_name, uint32_t number, fmt::format_string<A...> format,
                                    A&&... args) {
    detail::throw_for_argument(class_name, number, format, fmt::make_format_args(args...));
}
/// Throws the TypeError "f(): Argument #2 ($x) must be of type `expected`, int given".
[[noreturn]] ZOU_COLD void throw_argument_type_error(uint32_t number, std::string_view expected, Value given);

// These raise "f(): ...".
template <class... A> void function_warning(fmt::format_string<A...> format, A&&... args) {
    detail::raise_for_function(E_WARNING, format, fmt::make_format_args(args...));
}
template <class... A> void function_notice(fmt::format_string<A...> format, A&&... args) {
    detail::raise_for_function(E_NOTICE, format, fmt::make_format_args(args...));
}
template <class... A> void function_deprecated(fmt::format_string<A...> format, A&&... args) {
    detail::raise_for_function(E_DEPRECATED, format, fmt::make_format_args(args...));
}

/// How many positional arguments the running built-in was given.
uint32_t passed_argument_count();
/// Whether the code that called the running built-in has strict types.
bool has_strict_caller();
/// Throws PHP's error if the running built-in was chosen at run time.
void refuse_dynamic_call();

} // namespace zou
