// What the test that ends a block shows of variables, on each edge out of it.
#pragma once

#include "optimizer/ssa.h"

namespace zou::optimizer {

struct EdgeConstraint {
    /// The operand of an instruction whose name is the constraint's bound; none if that is a literal.
    struct Bound {
        uint32_t index = 0;
        Name Ssa::Operands::* operand = nullptr;
    };

    uint32_t variable; ///< A named one.
    uint32_t to;
    Ssa::Constraint constraint;
    Bound bound;
};

/// There is at most one for each variable and edge.
void for_each_constraint(const Body& body, const FlowGraph& graph, uint32_t block,
                         FunctionRef<void(const EdgeConstraint&)> visit);

} // namespace zou::optimizer
