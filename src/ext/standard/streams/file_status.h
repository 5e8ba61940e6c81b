// What `stat` and its kin tell of a file.
#pragma once

#include "runtime/include_path.h"
#include "value/array.h"

#include <sys/stat.h>

namespace zou {

/// The array that `stat` gives, and the way back.
ArrayRc status_to_array(const struct stat& about);
struct stat status_from_array(const Array* array);

/// Empties the stat cache of answers that depend on the working directory.
void forget_relative_file_status();
/// Empties the stat cache and the realpath cache, after a name has gone.
void forget_file_names();

} // namespace zou
