// The syntax of INI files.
#pragma once

#include "value/array.h"

#include <string>

namespace zou {

/// The values of INI_SCANNER_*.
enum class IniMode { Normal, Raw, Typed };

/// The entries, or false after a warning that names `path`. It looks up constants, so it needs a request.
Owned parse_ini(std::string_view text, std::string_view path, bool keeps_sections, IniMode mode);

/// What `PHP_INI_SCAN_DIR` names, and the files that were read there, as PHP lists them. Each is empty for none.
struct ScannedIni {
    std::string folders, files;
};
extern ScannedIni scanned_ini;

} // namespace zou
