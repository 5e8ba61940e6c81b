// The names of zou's own functions and variables, from the symbol table of the executable.
#pragma once

#include "bytecode/opcode.h"

#include <string>

namespace zou::inspect {

/// The C++ name of what lies at the address, without zou's namespaces and without parameters, such as `interrupts+8`.
/// Empty if there is none, as in a stripped executable.
std::string symbol_name(uintptr_t address);

/// That short form of a demangled name. Operand kinds and opcodes among template arguments get their names.
std::string shorten_symbol(std::string name);

std::string_view name_of(OperandKind kind);

} // namespace zou::inspect
