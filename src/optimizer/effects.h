// Which instructions are harmless, given the types of their operands.
#pragma once

#include "optimizer/analysis.h"

namespace zou::optimizer {

/// Whether the instruction does nothing but set its result and its variable, and release its temporaries: it neither
/// raises, throws, jumps nor runs user code.
bool is_silent(const Analysis& analysis, uint32_t index);

} // namespace zou::optimizer
