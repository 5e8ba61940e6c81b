// From a graph to machine code. Only the folder of the target, `x64`, knows the CPU.
#pragma once

#include "jit/compilation.h"

namespace zou::jit {

/// Sets the compilation's entry and frame size, and returns the size of its code; or 0 if there is no room for it.
size_t generate_code(const Graph& graph, Compilation& compilation, std::string_view name);

} // namespace zou::jit
