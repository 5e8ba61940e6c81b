// Removes what control cannot reach, but for the instructions that mark where something reachable ends.
#include "bytecode/flow_graph.h"
#include "optimizer/passes.h"

namespace zou::optimizer {

bool remove_unreachable_blocks(Draft& draft) {
    const FlowGraph graph(draft.body());
    if (graph.order.size() == graph.blocks.size()) return false;
    const auto is_reachable = [&](uint32_t index) { return graph.blocks[graph.block_of[index]].is_reachable; };
    std::erase_if(draft.loop_starts, [&](const LoopStart& start) { return !is_reachable(start.current); });
    // A `goto` can lead to a `finally` block past a `catch` that nothing reaches.
    for (TryRegion& region : draft.try_regions)
        if (!is_reachable(region.catch_start)) region.catch_start = 0;
    std::erase_if(draft.try_regions, [&](const TryRegion& region) {
        return !region.catch_start && !(region.finally_start && is_reachable(region.finally_start));
    });

    std::vector<bool> is_kept(draft.ops.size()), is_set(draft.temporary_count);
    for (const TryRegion& region : draft.try_regions) is_kept[region.finally_end] = true;
    bool has_changed = false;
    for (uint32_t index = 0; index < draft.ops.size(); ++index) {
        const Op& op = draft.ops[index];
        if (is_reachable(index)) {
            if (is_temporary(op.result_kind)) is_set[op.result] = true;
            continue;
        }
        // The live range of a loop's or a switch's subject goes as far as its last release.
        const bool ends_range =
            (op.opcode == Opcode::FREE || op.opcode == Opcode::FE_FREE) && !op.extended && is_set[op.op1];
        if (ends_range || is_kept[index]) continue;
        has_changed = true;
        draft.remove(index);
    }
    draft.refresh();
    return draft.settle_if(has_changed);
}

} // namespace zou::optimizer
