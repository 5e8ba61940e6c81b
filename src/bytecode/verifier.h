#pragma once

#include "bytecode/body.h"

#include <optional>
#include <string>

namespace zou {

/// The first thing that the VM relies on and `body` breaks, in words.
std::optional<std::string> find_fault(const Body& body);

} // namespace zou
