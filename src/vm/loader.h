// Finding, compiling and running files and `eval` code.
#pragma once

#include "vm/variable_table.h"

#include "bytecode/opcode.h"

namespace zou {

/// What top-level code shares with the code that includes it.
struct Surroundings {
    VariableTable& variables;
    Class* scope = nullptr;
    Context context;
};

Owned run_file(String* name, Inclusion inclusion, const Surroundings& surroundings);
Owned run_eval(String* code, const Surroundings& surroundings);

} // namespace zou
