// The control-flow graph of a function.
#pragma once

#include "base/digraph.h"
#include "base/function_ref.h"
#include "bytecode/body.h"

namespace zou {

/// Calls `visit` with each instruction that `op` names as a target. There may be repeats.
void for_each_jump_target(const Body& body, const Op& op, FunctionRef<void(uint32_t)> visit);

/// Whether the graph goes on from `op` to the next instruction. A FAST_CALL does, since its `finally` block returns
/// there, and so does what throws inside an expression, which keeps the expression whole.
bool continues_after(const Op& op);

struct FlowGraph {
    struct Block {
        uint32_t first, end;
        uint32_t handler = Digraph::none; ///< The `catch` or `finally` block that an exception goes to.
        bool is_reachable = false;
    };

    explicit FlowGraph(const Body& body);

    std::vector<Block> blocks;      ///< In the order of the instructions.
    std::vector<uint32_t> block_of; ///< By instruction.
    Digraph edges;                  ///< To jump targets, to the next block, and to the handler.
    std::vector<uint32_t> order;    ///< The reachable blocks, in reverse postorder.
};

} // namespace zou
