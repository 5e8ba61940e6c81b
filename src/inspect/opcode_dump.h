// The listings that `opcache.opt_debug_level` asks for, in PHP's format.
#pragma once

#include "bytecode/unit.h"

#include <string>

namespace zou::inspect {

/// Every function of the unit at each point that a bit of `debug_level` names. It needs a running request.
std::string dump_opcodes(const Unit& unit, uint32_t debug_level);

} // namespace zou::inspect
