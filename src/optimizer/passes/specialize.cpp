// The last use of the inferred types: they become facts for the interpreter and the JIT, and they let an instruction
// put its result straight into a variable whose old value needs no release.
#include "optimizer/effects.h"
#include "optimizer/op_types.h"
#include "optimizer/operator_types.h"
#include "optimizer/passes.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

uint16_t fact_of(OperandKind kind, const Inferred& value) {
    const bool is_plain_slot = kind == OperandKind::Cv || is_temporary(kind);
    return is_plain_slot && !value.may_be(may::reference) ? static_cast<uint16_t>(may::to_tags(value.types)) : 0;
}

/// Only of values that the instruction reads. A frame that comes over from the unoptimised code may hold something
/// else in a variable that is only overwritten.
OpFacts facts_of(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const OpcodeInfo& info = describe(op.opcode);
    const Inferred first = analysis.op1(index), second = analysis.op2(index);
    const bool is_step = is_between(op.opcode, PRE_INC, POST_DEC);
    const bool updates = is_step || op.opcode == ASSIGN_OP || op.opcode == ASSIGN_DIM;
    const bool reads_first = (info.op1 == Role::Read || info.op1 == Role::This) && op.opcode != FREE &&
                             op.opcode != ROPE_END && op.opcode != FE_FREE;

    OpFacts facts;
    if (reads_first || updates) facts.op1 = fact_of(op.op1_kind, first);
    if (info.op2 == Role::Read || info.op2 == Role::Key) facts.op2 = fact_of(op.op2_kind, second);
    const Opcode arithmetic = is_step                  ? operator_of_step(op.opcode)
                              : op.opcode == ASSIGN_OP ? static_cast<Opcode>(op.extended)
                                                       : op.opcode;
    const Inferred amount = is_step ? Inferred::between(1, 1) : second;
    facts.cannot_overflow = is_between(arithmetic, ADD, MUL) && first.types == may::integer &&
                            amount.types == may::integer && cannot_overflow(arithmetic, first.range, amount.range);
    return facts;
}

class Specializer {
public:
    Specializer(Draft& draft, const Analysis& analysis) : draft_(draft), analysis_(analysis) {}

    bool run() {
        draft_.facts.reserve(draft_.ops.size());
        for (uint32_t index = 0; index < draft_.ops.size(); ++index) draft_.facts.push_back(facts_of(analysis_, index));
        bool has_changed = false;
        for (uint32_t index = 1; index < draft_.ops.size(); ++index) has_changed |= merge_assignment(index);
        draft_.refresh();
        return draft_.settle_if(has_changed);
    }

private:
    bool merge_assignment(uint32_t index) {
        const Op& assignment = draft_.ops[index];
        if (assignment.opcode != ASSIGN || assignment.op1_kind != OperandKind::Cv ||
            !is_temporary(assignment.op2_kind) || assignment.result_kind != OperandKind::Unused ||
            analysis_.graph.block_of[index] != analysis_.graph.block_of[index - 1])
            return false;
        const uint32_t previous = previous_of(draft_, index);
        Op& op = draft_.ops[previous];
        if (!is_temporary(op.result_kind) || op.result != assignment.op2 || !gives_plain_result(op)) return false;

        const uint32_t variable = assignment.op1;
        const Inferred old = analysis_.op1(index);
        const bool is_first = op.op1_kind == OperandKind::Cv && op.op1 == variable;
        const bool is_operand = is_first || (op.op2_kind == OperandKind::Cv && op.op2 == variable) ||
                                (previous + 1 < index && draft_.ops[previous + 1].op1_kind == OperandKind::Cv &&
                                 draft_.ops[previous + 1].op1 == variable);
        const bool is_operator = is_between(op.opcode, ADD, POW);
        if (is_first && is_operator && old.is_inert() && !old.may_be(may::undef) &&
            (op.opcode != CONCAT || old.is(may::string)) && is_silent(analysis_, previous)) {
            op.extended = static_cast<uint32_t>(std::exchange(op.opcode, ASSIGN_OP));
            op.result_kind = OperandKind::Unused;
        } else {
            // A destructor that runs as the instruction ends could see a parameter change too early.
            const bool is_seen = variable < draft_.def().parameters.size() &&
                                 (is_temporary(op.op1_kind) || is_temporary(op.op2_kind) || !is_operator);
            if (!old.is(may::uncounted) || (is_operand && !is_operator) || is_seen) return false;
            op.result_kind = OperandKind::Cv;
            op.result = variable;
        }
        draft_.remove(index);
        return true;
    }

    Draft& draft_;
    const Analysis& analysis_;
};

} // namespace

bool specialize(Draft& draft, const Analysis& analysis) { return Specializer(draft, analysis).run(); }

} // namespace zou::optimizer
