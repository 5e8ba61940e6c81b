#pragma once

#include <span>
#include <string>

namespace zou {

/// The headers that the script has set, even where `headers_list` shows none.
std::span<const std::string> response_headers();

} // namespace zou
