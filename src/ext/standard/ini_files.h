// The syntax of INI files.
#pragma once

#include "value/array.h"

namespace zou {

/// The values of INI_SCANNER_*.
enum class IniMode { Normal, Raw, Typed };

/// The entries, or false after a warning that names `path`. It looks up constants, so it needs a request.
Owned parse_ini(std::string_view text, std::string_view path, bool keeps_sections, IniMode mode);

} // namespace zou
