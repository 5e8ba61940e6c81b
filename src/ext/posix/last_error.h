// What `posix_get_last_error` gives.
#pragma once

namespace zou::posix {

/// Gives `has_succeeded`; if that is false, `errno` becomes the last error.
bool succeeded(bool has_succeeded);

} // namespace zou::posix
