#pragma once

#include <string_view>

namespace zou {

/// The last part of a path, as `basename` gives it.
std::string_view base_name(std::string_view path);

} // namespace zou
