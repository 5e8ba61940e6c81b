// The passes, each in a file of its own under `passes/`. Each says whether it has changed the draft.
#pragma once

#include "optimizer/draft.h"

namespace zou::optimizer {

struct Analysis;

bool fold_constants(Draft& draft);
bool thread_jumps(Draft& draft);
bool resolve_calls(Draft& draft);
bool simplify_blocks(Draft& draft);
bool remove_unreachable_blocks(Draft& draft);

// The analysis is of the draft as it is on entry.
bool propagate_constants(Draft& draft, const Analysis& analysis);
bool remove_dead_code(Draft& draft, const Analysis& analysis);
bool simplify_by_types(Draft& draft, const Analysis& analysis);
/// Writes results straight to variables, and records the facts. Only compaction may follow.
bool specialize(Draft& draft, const Analysis& analysis);

bool compact_temporaries(Draft& draft);
bool compact_literals(Draft& draft);

/// Whether `op` may put its result in any plain temporary or variable: it sets that once, as the last thing it does.
bool gives_plain_result(const Op& op);
/// The instruction that runs before the one at `index`, if control falls through: not an OP_DATA.
inline uint32_t previous_of(const Draft& draft, uint32_t index) {
    return index - 1 - (draft.ops[index - 1].opcode == Opcode::OP_DATA);
}

} // namespace zou::optimizer
