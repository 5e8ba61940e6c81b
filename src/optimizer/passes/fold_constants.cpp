// Evaluates the instructions whose operands are literals, and hands each result to the instruction that reads it.
#include "optimizer/evaluation.h"
#include "optimizer/passes.h"
#include "optimizer/substitution.h"

namespace zou::optimizer {

bool fold_constants(Draft& draft) {
    const Scope scope(draft.def());
    Substitution substitution(draft);
    bool has_changed = false, has_decided_jump = false;
    for (uint32_t index = 0; index < draft.ops.size(); ++index) {
        const Op& op = draft.ops[index];
        const bool is_class_constant = op.opcode == Opcode::FETCH_CLASS_CONSTANT;
        if (op.op1_kind != OperandKind::Const && !is_class_constant) continue;
        has_decided_jump |= substitution.decide_jump(index);
        const Owned value = is_class_constant
                                ? evaluate_class_constant(draft.body(), scope, op)
                                : evaluate_op(op, draft.literal(op, Position::Op1), draft.literal(op, Position::Op2));
        if (!value.is_undef()) has_changed |= substitution.replace_instruction(index, value);
    }
    if (has_decided_jump) remove_unreachable_blocks(draft);
    return draft.settle_if(has_changed || has_decided_jump);
}

} // namespace zou::optimizer
