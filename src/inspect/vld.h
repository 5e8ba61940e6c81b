// The tables that the vld extension prints.
#pragma once

#include "bytecode/unit.h"

#include <string>

namespace zou::inspect {

/// A table for each function of the unit, as compiled.
std::string vld_tables(const Unit& unit);

} // namespace zou::inspect
