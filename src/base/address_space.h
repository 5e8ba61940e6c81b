// zou reserves large ranges of addresses and touches little of them. Some hosts limit those, as `ulimit -v` does.
#pragma once

#include <cstddef>

namespace zou {

/// The size for a range that usually has `bytes`: all of them, or under such a limit a share, in whole MiB.
size_t affordable(size_t bytes);

} // namespace zou
