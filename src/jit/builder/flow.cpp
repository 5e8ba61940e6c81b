#include "jit/builder/flow.h"

#include "value/array.h"

#include <algorithm>

namespace zou::jit {

std::vector<const Instruction*> jump_targets(const Code& code, const Instruction* at) {
    std::vector<const Instruction*> targets;
    if (at->opcode == Opcode::FAST_RET) {
        for (const Instruction& call : code.instructions)
            if (call.opcode == Opcode::FAST_CALL && call.op1 == at->cache) targets.push_back(&call + 1);
        return targets;
    }
    const Instruction* target = at->jump_target();
    if (!target || (at->opcode == Opcode::CATCH && (at->extended & op_flag::last_catch))) return targets;
    targets.push_back(target);
    if (describe(at->opcode).op2 != Role::Table) return targets;
    for (auto [label, number] : *literal_at(at->op2).as_array())
        targets.push_back(&code.instructions[static_cast<size_t>(number.as_int())]);
    std::sort(targets.begin(), targets.end());
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    return targets;
}

bool falls_through(const Instruction* at) {
    return !describe(at->opcode).has(effect::ends_block) && at->opcode != Opcode::FAST_CALL;
}

Flow::Flow(const Code& code, uint32_t entry) : block_at(code.instructions.size() + 1, no_block) {
    struct Loop {
        uint32_t first, end;
    };
    std::vector<Loop> loops;
    block_at[0] = block_at[entry] = 0;
    for (const Instruction& instruction : code.instructions) {
        const uint32_t index = code.index_of(&instruction);
        if (instruction.jump_target() || !falls_through(&instruction)) block_at[index + 1] = 0;
        for (const Instruction* target : jump_targets(code, &instruction)) {
            block_at[code.index_of(target)] = 0;
            if (target <= &instruction && instruction.opcode != Opcode::FAST_RET)
                loops.push_back({code.index_of(target), index + 1});
        }
    }
    // Several jumps back to one place make one loop, which the last of them ends.
    std::sort(loops.begin(), loops.end(),
              [](Loop a, Loop b) { return std::pair(a.first, b.end) < std::pair(b.first, a.end); });
    loops.erase(std::unique(loops.begin(), loops.end(), [](Loop a, Loop b) { return a.first == b.first; }),
                loops.end());

    for (uint32_t index = 0; index < code.instructions.size(); ++index) {
        if (block_at[index] != no_block) {
            block_at[index] = static_cast<uint32_t>(blocks.size());
            Block& block = blocks.emplace_back(Block{index, index});
            for (const Loop& loop : loops) {
                if (index < loop.first || index >= loop.end) continue;
                ++block.loop_depth;
                block.loop_first = loop.first;
                block.loop_end = loop.end;
            }
        }
        ++blocks.back().end;
    }

    // Depth first, later successors first, so that the reversed order follows the source where it can.
    enum class Mark : uint8_t { New, Open, Done };
    struct Visit {
        uint32_t block;
        std::vector<const Instruction*> successors;
    };
    std::vector<Mark> marks(blocks.size());
    std::vector<Visit> path;
    const auto open = [&](uint32_t block) {
        const Instruction* last = &code.instructions[blocks[block].end - 1];
        std::vector<const Instruction*> successors = jump_targets(code, last);
        if (falls_through(last) && blocks[block].end < code.instructions.size()) successors.push_back(last + 1);
        std::sort(successors.begin(), successors.end());
        marks[block] = Mark::Open;
        path.push_back({block, std::move(successors)});
    };
    for (open(block_at[entry]); !path.empty();) {
        Visit& visit = path.back();
        if (visit.successors.empty()) {
            marks[visit.block] = Mark::Done;
            order.push_back(visit.block);
            path.pop_back();
            continue;
        }
        const uint32_t successor = block_at[code.index_of(visit.successors.back())];
        visit.successors.pop_back();
        if (marks[successor] == Mark::Open) blocks[successor].is_loop_header = true;
        if (marks[successor] == Mark::New) open(successor);
    }
    std::reverse(order.begin(), order.end());
}

} // namespace zou::jit
