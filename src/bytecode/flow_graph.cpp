#include "bytecode/flow_graph.h"

#include "value/array.h"

namespace zou {

namespace {

/// 1 for each instruction that starts a block.
std::vector<uint32_t> mark_starts(const Body& body) {
    std::vector<uint32_t> starts(body.ops.size() + 1);
    starts[0] = 1;
    for (uint32_t index = 0; index < body.ops.size(); ++index) {
        const Op& op = body.ops[index];
        if (describe(op.opcode).has(effect::ends_block)) starts[index + 1] = 1;
        if (jump_field(op))
            for_each_jump_target(body, op, [&](uint32_t target) { starts[target] = starts[index + 1] = 1; });
    }
    for (const TryRegion& region : body.try_regions)
        starts[region.try_start] = starts[region.catch_start] = starts[region.finally_start] = 1;
    starts.pop_back();
    return starts;
}

} // namespace

void for_each_jump_target(const Body& body, const Op& op, FunctionRef<void(uint32_t)> visit) {
    if (const JumpField field = jump_field(op)) visit(op.*field);
    if (describe(op.opcode).op2 != Role::Table) return;
    for (auto [label, target] : *body.literals[op.op2].as_array()) visit(static_cast<uint32_t>(target.as_int()));
}

bool continues_after(const Op& op) {
    return !describe(op.opcode).has(effect::ends_block) || op.opcode == Opcode::MATCH_ERROR ||
           (op.opcode == Opcode::THROW && (op.extended & op_flag::in_expression));
}

FlowGraph::FlowGraph(const Body& body) : block_of(mark_starts(body)) {
    for (uint32_t index = 0; index < block_of.size(); ++index) {
        if (block_of[index]) blocks.push_back({index, index});
        block_of[index] = static_cast<uint32_t>(blocks.size() - 1);
        ++blocks.back().end;
    }
    // Inner regions come later, and so win.
    for (const TryRegion& region : body.try_regions)
        for (const uint32_t handler : {region.finally_start, region.catch_start})
            for (uint32_t block = block_of[region.try_start]; block < block_of[handler]; ++block)
                blocks[block].handler = block_of[handler];

    const auto size = static_cast<uint32_t>(blocks.size());
    std::vector<Digraph::Edge> list;
    list.reserve(2 * blocks.size());
    for (uint32_t block = 0; block < size; ++block) {
        const Op& last = body.ops[blocks[block].end - 1];
        if (continues_after(last) && block + 1 < size) list.push_back({block, block + 1});
        for_each_jump_target(body, last, [&](uint32_t target) { list.push_back({block, block_of[target]}); });
        if (blocks[block].handler != Digraph::none) list.push_back({block, blocks[block].handler});
    }
    edges = Digraph(size, std::move(list));
    order = edges.reverse_postorder(0);
    for (const uint32_t block : order) blocks[block].is_reachable = true;
}

} // namespace zou
