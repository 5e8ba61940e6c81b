#pragma once

#include <optional>
#include <string>

namespace zou {

/// The headers that the script has set, even where `headers_list` shows none.
/// The media type of the first Content-Type that the script has set, without its parameters.
std::optional<std::string> declared_media_type();

} // namespace zou
