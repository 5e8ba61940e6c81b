#pragma once

#include "value/array.h"

#include <sys/stat.h>

namespace zou {

/// The array that `stat` gives, and the way back.
ArrayRc status_to_array(const struct stat& about);
struct stat status_from_array(const Array* array);

} // namespace zou
