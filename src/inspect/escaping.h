// Making any bytes safe to show.
#pragma once

#include <string>

namespace zou::inspect {

/// Bytes that are not UTF-8 become `\xNN`.
std::string as_utf8(std::string_view bytes);
/// As `as_utf8`, for one line on a terminal or in a picture: control characters are escaped too, and a tab is spaces.
std::string printable(std::string_view bytes);
/// In double quotes, with the escapes of a PHP string.
std::string quoted(std::string_view bytes);

} // namespace zou::inspect
