// The opcode listing that `opcache.opt_debug_level` asks for, in PHP's format.
#pragma once

#include "bytecode/unit.h"

#include <string>

namespace zou::inspect {

/// Every function of the unit: its top-level code, then functions, then methods and hooks.
std::string dump_opcodes(const Unit& unit);

} // namespace zou::inspect
