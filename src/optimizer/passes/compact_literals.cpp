// Drops the literals that nothing uses, and keeps one of each that occurs twice.
#include "optimizer/passes.h"

#include <algorithm>

namespace zou::optimizer {

bool compact_literals(Draft& draft) {
    struct Use {
        Tag tag;
        uint64_t bits; ///< Strings are interned, so these tell them apart too.
        uint32_t* literal;
    };
    std::vector<Use> uses;
    const auto note = [&](uint32_t& literal) {
        const Value value = draft.literals[literal];
        uses.push_back({value.tag, value.is_null() ? 0 : value.bits, &literal});
    };
    for (Op& op : draft.ops) {
        if (op.op1_kind == OperandKind::Const) note(op.op1);
        if (op.op2_kind == OperandKind::Const) note(op.op2);
        if (describe(op.opcode).extended == Role::Builtin) note(op.extended);
    }
    std::ranges::sort(uses, {}, [](const Use& use) { return std::pair(use.tag, use.bits); });

    std::vector<Owned> kept;
    for (const Use& use : uses) {
        if (kept.empty() || kept.back().tag != use.tag || kept.back().bits != use.bits)
            kept.emplace_back(Value(use.tag, use.bits));
        *use.literal = static_cast<uint32_t>(kept.size() - 1);
    }
    const bool has_changed = kept.size() != draft.literals.size();
    draft.literals = std::move(kept);
    draft.refresh();
    return has_changed;
}

} // namespace zou::optimizer
