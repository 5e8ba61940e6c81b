// What streams need to know of Phar.
#pragma once

#include <optional>
#include <string>

namespace zou {

class StreamWrapper;

StreamWrapper& phar_wrapper();

/// Whether this request has called `Phar::interceptFileFuncs`.
extern constinit bool phar_intercepts;
/// The URL inside the running archive that a relative path then stands for in the running built-in, if any.
std::optional<std::string> intercepted_by_phar(std::string_view path);

} // namespace zou
