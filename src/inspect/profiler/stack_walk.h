// Finds out, from a signal's context, which PHP code is running.
#pragma once

#include "inspect/profiler/call_tree.h"
#include "inspect/profiler/code_map.h"

#include <ucontext.h>

namespace zou::inspect {

/// Call it from the handler of the signal.
void take_sample(ucontext_t& context, const CodeMap& code_map, Sample& sample);

} // namespace zou::inspect
