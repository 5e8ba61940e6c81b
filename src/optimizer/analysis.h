// All that data flow knows of a function. A pass that changes the function makes it stale.
#pragma once

#include "optimizer/callees.h"
#include "optimizer/inferred.h"
#include "optimizer/optimizer.h"
#include "optimizer/ssa.h"

namespace zou::optimizer {

struct Analysis {
    /// The body must outlive it. Of the level, only the call graph's bit matters.
    Analysis(const Body& body, Level level);

    const Body& body;
    FlowGraph graph;
    Ssa ssa;
    Scope scope;
    Calls calls;
    bool uses_call_graph;
    std::vector<Inferred> inferred; ///< By name.

    // An instruction's operands as they are before it runs, literals too. One that is unused is undef.
    Inferred op1(uint32_t index) const;
    Inferred op2(uint32_t index) const;
    Inferred result(uint32_t index) const;
    Inferred operand(OperandKind kind, uint32_t number, Name name) const;
    /// All that the function returns.
    Inferred returned() const;
};

/// Fills in `inferred`.
void infer_types(Analysis& analysis);

/// The tables of a function with very many instructions and variables could take more time than they save.
bool is_small_enough_for_data_flow(const FunctionDef& def);

} // namespace zou::optimizer
