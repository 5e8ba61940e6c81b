#pragma once

#include <cstddef>

namespace zou {

/// Large blocks aside, which are only reserved.
size_t permanent_bytes_in_use();

} // namespace zou
