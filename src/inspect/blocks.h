// The blocks of a control-flow graph, in the words of PHP's dumps.
#pragma once

#include "bytecode/flow_graph.h"
#include "inspect/op_text.h"

namespace zou::inspect {

std::string block_name(uint32_t block);
/// Such as `BB1, BB4`.
std::string block_names(std::span<const uint32_t> blocks);

/// Names the target of a jump by its block.
class BlockStyle : public OpStyle {
public:
    explicit BlockStyle(const FlowGraph& graph) : graph_(graph) {}

    std::string target(uint32_t index) const override { return block_name(graph_.block_of[index]); }

private:
    const FlowGraph& graph_;
};

/// What a block's place in the graph makes it.
struct BlockTraits {
    std::vector<std::string> roles; ///< Such as `start`, `target` and `loop_header`.
    uint32_t dominator = Digraph::none;
    uint32_t level = 0; ///< In the tree of dominators.
    std::vector<uint32_t> dominated;
    std::vector<uint32_t> latches; ///< The blocks that jump back to it, if it heads a loop.
};

std::vector<BlockTraits> traits_of_blocks(const Body& body, const FlowGraph& graph);

} // namespace zou::inspect
