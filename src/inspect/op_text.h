#pragma once

#include "bytecode/body.h"

#include <string>

namespace zou::inspect {

/// One instruction as PHP's dump shows it, such as `T5 = ADD CV0($a) int(1)`.
std::string op_text(const Body& body, uint32_t index);

} // namespace zou::inspect
