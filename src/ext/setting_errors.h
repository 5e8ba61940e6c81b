// Diagnostics about a setting, which may come from `ini_set` or from the configuration.
#pragma once

#include "runtime/builtin_errors.h"

namespace zou {

template <class... A> void raise_for_setting(ErrorLevel level, fmt::format_string<A...> format, A&&... args) {
    if (request.frame) return detail::raise_for_function(level, format, fmt::make_format_args(args...));
    raise(level, "PHP Startup: " + fmt::vformat(format, fmt::make_format_args(args...)));
}

} // namespace zou
