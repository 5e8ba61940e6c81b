#include "inspect/blocks.h"

#include <algorithm>

namespace zou::inspect {

namespace {

void find_dominators(std::vector<BlockTraits>& traits, const FlowGraph& graph) {
    const std::vector<uint32_t> dominators = graph.edges.dominators(graph.order);
    for (const uint32_t block : graph.order)
        if (dominators[block] != Digraph::none) traits[block].level = traits[dominators[block]].level + 1;
    for (uint32_t block = 0; block < traits.size(); ++block) {
        traits[block].dominator = dominators[block];
        if (dominators[block] != Digraph::none) traits[dominators[block]].dominated.push_back(block);
    }
}

/// Only an edge that closes a cycle leads backwards in reverse postorder.
void find_latches(std::vector<BlockTraits>& traits, const FlowGraph& graph) {
    std::vector<bool> is_seen(traits.size());
    for (const uint32_t block : graph.order) {
        is_seen[block] = true;
        for (const uint32_t successor : graph.edges.successors(block))
            if (is_seen[successor]) traits[successor].latches.push_back(block);
    }
}

} // namespace

std::string block_name(uint32_t block) { return "BB" + std::to_string(block); }

std::string block_names(std::span<const uint32_t> blocks) {
    std::string list;
    for (const uint32_t block : blocks) list.append(list.empty() ? "" : ", ").append(block_name(block));
    return list;
}

std::vector<BlockTraits> traits_of_blocks(const Body& body, const FlowGraph& graph) {
    std::vector<BlockTraits> traits(graph.blocks.size());
    find_dominators(traits, graph);
    find_latches(traits, graph);

    const auto add_role = [&](uint32_t block, const char* role) {
        std::vector<std::string>& roles = traits[block].roles;
        if (std::find(roles.begin(), roles.end(), role) == roles.end()) roles.emplace_back(role);
    };
    const auto last_op = [&](uint32_t block) -> const Op& { return body.ops[graph.blocks[block].end - 1]; };
    add_role(0, "start");
    for (const uint32_t block : graph.order)
        if (continues_after(last_op(block)) && block + 1 < traits.size()) add_role(block + 1, "follow");
    for (const uint32_t block : graph.order)
        for_each_jump_target(body, last_op(block),
                             [&](uint32_t target) { add_role(graph.block_of[target], "target"); });
    for (const uint32_t block : graph.order)
        if (!continues_after(last_op(block)) && !jump_field(last_op(block))) add_role(block, "exit");
    for (const TryRegion& region : body.try_regions) {
        add_role(graph.block_of[region.try_start], "try");
        if (region.catch_start) add_role(graph.block_of[region.catch_start], "catch");
        if (region.finally_start) add_role(graph.block_of[region.finally_start], "finally");
        if (region.finally_end) add_role(graph.block_of[region.finally_end], "finally_end");
    }
    for (uint32_t block = 0; block < traits.size(); ++block) {
        if (!graph.blocks[block].is_reachable) add_role(block, "unreachable");
        if (!traits[block].latches.empty()) add_role(block, "loop_header");
    }
    return traits;
}

} // namespace zou::inspect
