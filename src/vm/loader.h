// Finding, compiling and running files and `eval` code.
#pragma once

#include "vm/variable_table.h"

#include "bytecode/opcode.h"

namespace zou {

struct Unit;

/// What top-level code shares with the code that includes it.
struct Surroundings {
    VariableTable* variables; ///< Null for those of the running code, whose table is made only if it is needed.
    Class* scope = nullptr;
    Context context;
};

/// Declares the functions and classes that exist before the first statement of the unit runs.
void declare_hoisted(const Unit& unit);
Owned run_file(String* name, Inclusion inclusion, const Surroundings& surroundings);
Owned run_eval(String* code, const Surroundings& surroundings);

} // namespace zou
