// Files whose content can be trusted, because only this user can have written it.
#pragma once

#include "base/descriptor.h"

#include <string>

namespace zou {

/// Opens a file for reading and, if it can, writing. The file, its folder and that one's parent are made if they are
/// missing. None if the file or its folder belongs to someone else, or others may change them.
Descriptor open_private_file(const std::string& folder, const char* name);

} // namespace zou
