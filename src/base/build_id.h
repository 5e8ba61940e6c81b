#pragma once

#include <string_view>

namespace zou {

/// The bytes of the linker's hash of this executable.
std::string_view build_id();

} // namespace zou
