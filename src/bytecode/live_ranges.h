#pragma once

#include "bytecode/unit.h"

#include <vector>

namespace zou {

/// Where each temporary holds something that an exception must clean up.
std::vector<LiveRange> find_live_ranges(std::span<const Op> ops, uint32_t temporary_count);

} // namespace zou
