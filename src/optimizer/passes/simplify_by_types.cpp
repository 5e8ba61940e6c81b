// Drops the checks, conversions and branches that the inferred types make needless.
#include "compiler/constant_operations.h"
#include "optimizer/op_types.h"
#include "optimizer/passes.h"
#include "optimizer/substitution.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

bool become_copy(Op& op) {
    op.opcode = QM_ASSIGN;
    op.extended = 0;
    return true;
}

bool drop_return_check(Draft& draft, uint32_t index, const Inferred& value, const Scope& scope) {
    Op& op = draft.ops[index];
    if (value.may_be(may::undef) || (draft.def().modifiers & modifier::by_reference) ||
        !passes_check(value, draft.def().return_type, scope))
        return false;
    return op.result_kind != OperandKind::Unused ? become_copy(op) : (draft.remove(index), true);
}

bool decide_coalesce(Draft& draft, Substitution& substitution, uint32_t index, const Inferred& value) {
    const Op& op = draft.ops[index];
    if (value.is(may::undef | may::null)) {
        is_temporary(op.op1_kind) ? draft.reduce_to(index, FREE) : draft.remove(index);
        return true;
    }
    return !value.may_be(may::undef | may::null) && substitution.give_and_jump(index);
}

/// In a namespace the compiler cannot know that a call is of `in_array`, and so leaves its haystack a list.
bool look_up_in_set(Draft& draft, uint32_t index) {
    const Op call = draft.ops[index];
    const Value haystack = draft.literal(call, Position::Op2);
    if (!haystack.is_array() || draft.body().text(call.extended) != "in_array") return false;
    const Value is_strict =
        call.opcode == FRAMELESS_ICALL_3 ? draft.literal(draft.ops[index + 1], Position::Op1) : false;
    if (!is_strict.is_bool()) return false;
    const Owned set = compiler::constant_haystack(haystack.as_array(), is_strict.as_bool());
    if (set.is_undef()) return false;
    draft.remove(index);
    Op& op = draft.ops[index] = call;
    op.opcode = IN_ARRAY;
    op.extended = is_strict.as_bool();
    draft.set_literal(op, Position::Op2, set);
    return true;
}

/// After `if ($x = f())`, the test is of the variable, and so tells something about it.
bool read_variable_instead(Draft& draft, const Analysis& analysis, uint32_t index) {
    Op &assignment = draft.ops[index], &reader = draft.ops[index + 1];
    const bool is_test = is_between(reader.opcode, IS_IDENTICAL, IS_NOT_IDENTICAL) ||
                         is_between(reader.opcode, JMPZ, JMPNZ) || reader.opcode == TYPE_CHECK ||
                         reader.opcode == INSTANCEOF;
    const Name result = analysis.ssa.definitions[index].result;
    if (!result || !is_test || analysis.ssa.uses[index + 1].op1 != result || analysis.op1(index).may_be(may::reference))
        return false;
    reader.op1_kind = OperandKind::Cv;
    reader.op1 = assignment.op1;
    assignment.result_kind = OperandKind::Unused;
    return true;
}

bool simplify(Draft& draft, Substitution& substitution, const Analysis& analysis, uint32_t index) {
    Op& op = draft.ops[index];
    const auto first = [&] { return analysis.op1(index); };
    switch (op.opcode) {
    case VERIFY_RETURN_TYPE: return drop_return_check(draft, index, first(), analysis.scope);
    case ASSIGN: return read_variable_instead(draft, analysis, index);
    case BOOL: return first().is(may::boolean) && become_copy(op);
    case CAST: return first().is(may::from_mask(type_mask::of(static_cast<Tag>(op.extended)))) && become_copy(op);
    case COALESCE: return decide_coalesce(draft, substitution, index, first());
    case JMP_NULL: return !first().may_be(may::undef | may::null) && (draft.remove(index), true);
    case SWITCH_LONG:
    case SWITCH_STRING:
        // The comparisons that follow are only for other types.
        if (!first().is(op.opcode == SWITCH_LONG ? may::integer : may::string)) return false;
        op.opcode = MATCH;
        return true;
    case FRAMELESS_ICALL_2:
    case FRAMELESS_ICALL_3: return look_up_in_set(draft, index);
    default: return false;
    }
}

} // namespace

bool simplify_by_types(Draft& draft, const Analysis& analysis) {
    Substitution substitution(draft);
    bool has_changed = false, has_changed_jump = false;
    for (uint32_t index = 0; index < draft.ops.size(); ++index) {
        const bool is_jump = jump_field(draft.ops[index]) != nullptr;
        if (!simplify(draft, substitution, analysis, index)) continue;
        has_changed = true;
        has_changed_jump |= is_jump;
    }
    if (has_changed_jump) remove_unreachable_blocks(draft);
    return draft.settle_if(has_changed);
}

} // namespace zou::optimizer
