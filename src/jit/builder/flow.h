// The blocks of a function's instructions, in the order to translate them.
#pragma once

#include "vm/code.h"

#include <vector>

namespace zou::jit {

struct Flow {
    static constexpr uint32_t no_block = UINT32_MAX;

    struct Block {
        uint32_t first, end;
        uint32_t loop_depth = 0;
        /// Whether a block that comes later in the order jumps here.
        bool is_loop_header = false;
        uint32_t loop_first = 0, loop_end = 0; ///< Of a header: the instructions of its loop, roughly.
    };

    /// Those that `entry` leads to, each after all that jump to it except by a loop.
    Flow(const Code& code, uint32_t entry);

    std::vector<Block> blocks;
    std::vector<uint32_t> order;
    std::vector<uint32_t> block_at; ///< By instruction: the block that it starts.
};

/// Where an instruction may go other than to the next, without repeats.
std::vector<const Instruction*> jump_targets(const Code& code, const Instruction* at);
bool falls_through(const Instruction* at);
inline const Instruction* next_of(const Instruction* at) { return at + 1 + describe(at->opcode).has(effect::has_data); }

} // namespace zou::jit
