// Merges neighbours inside a block, where one makes a temporary only for the next to read.
//
// The merged instruction has the line of the one that could raise something.
#include "optimizer/evaluation.h"
#include "optimizer/passes.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

bool gives_boolean(Opcode opcode) {
    return is_between(opcode, BOOL_NOT, BOOL) || is_between(opcode, IS_IDENTICAL, IS_SMALLER_OR_EQUAL) ||
           is_between(opcode, CASE, INSTANCEOF) || is_between(opcode, ISSET_ISEMPTY_CV, ISSET_ISEMPTY_THIS) ||
           is_between(opcode, DEFINED, ARRAY_KEY_EXISTS);
}

bool negate(Op& test) {
    constexpr std::pair<Opcode, Opcode> opposites[] = {
        {IS_IDENTICAL, IS_NOT_IDENTICAL}, {IS_EQUAL, IS_NOT_EQUAL}, {BOOL, BOOL_NOT}, {JMPZ, JMPNZ}};
    for (const auto& [one, other] : opposites) {
        if (test.opcode != one && test.opcode != other) continue;
        test.opcode = test.opcode == one ? other : one;
        return true;
    }
    // Without this, the opposite test would treat closed resources differently.
    constexpr TypeMask special = type_mask::resource | type_mask::only_false | type_mask::only_true;
    const TypeMask others = type_mask::mixed & ~test.extended;
    if (test.opcode != TYPE_CHECK || (test.extended & special) || others == type_mask::resource) return false;
    test.extended = others;
    return true;
}

void take_result(Op& op, const Op& from) {
    op.result_kind = from.result_kind;
    op.result = from.result;
}

void take_operand_and_line(Op& op, const Op& from) {
    op.op1_kind = from.op1_kind;
    op.op1 = from.op1;
    op.line = from.line;
}

class Merger {
public:
    explicit Merger(Draft& draft) : draft_(draft), is_target_(draft.find_targets()) {}

    bool run() {
        bool has_changed = false;
        for (uint32_t index = 0; index < draft_.ops.size(); ++index) {
            if (is_target_[index]) block_.clear();
            if (draft_.ops[index].opcode == OP_DATA) continue;
            for (; !block_.empty() && merge(block_.back(), index); has_changed = true)
                if (draft_.ops[block_.back()].opcode == NOP) block_.pop_back();
            if (draft_.ops[index].opcode != NOP) block_.push_back(index);
        }
        return draft_.settle_if(has_changed);
    }

private:
    bool drop(uint32_t index) { return draft_.remove(index), true; }

    bool merge(uint32_t first, uint32_t second) {
        Op &setter = draft_.ops[first], &reader = draft_.ops[second];
        if (reader.opcode == JMP && (setter.opcode == JMPZ || setter.opcode == JMPNZ) && setter.op2 == second + 1) {
            setter.op2 = reader.op1;
            return negate(setter) && drop(second);
        }
        if (!is_temporary(setter.result_kind) || !is_temporary(reader.op1_kind) || reader.op1 != setter.result)
            return false;
        switch (reader.opcode) {
        case JMPZ:
        case JMPNZ:
            if (setter.opcode == BOOL_NOT) return negate(reader), take_operand_and_line(reader, setter), drop(first);
            [[fallthrough]];
        case JMPZ_EX:
        case JMPNZ_EX:
            if (setter.opcode != BOOL && setter.opcode != QM_ASSIGN) return false;
            return take_operand_and_line(reader, setter), drop(first);
        case BOOL: return gives_boolean(setter.opcode) && (take_result(setter, reader), drop(second));
        case BOOL_NOT: return negate(setter) && (take_result(setter, reader), drop(second));
        case QM_ASSIGN: return gives_plain_result(setter) && (take_result(setter, reader), drop(second));
        case RETURN:
        case GENERATOR_RETURN:
            return setter.opcode == QM_ASSIGN && (take_operand_and_line(reader, setter), drop(first));
        case CONCAT:
        case FAST_CONCAT: return join_literals(setter, reader) && drop(second);
        default: return false;
        }
    }

    /// `$x . "a" . "b"`
    bool join_literals(Op& setter, const Op& reader) {
        if (setter.opcode != CONCAT && setter.opcode != FAST_CONCAT) return false;
        const Owned joined =
            evaluate_op(reader, draft_.literal(setter, Position::Op2), draft_.literal(reader, Position::Op2));
        if (joined.is_undef()) return false;
        draft_.set_literal(setter, Position::Op2, joined);
        take_result(setter, reader);
        return true;
    }

    Draft& draft_;
    std::vector<bool> is_target_;
    std::vector<uint32_t> block_; ///< The instructions that remain since the last target.
};

} // namespace

bool gives_plain_result(const Op& op) {
    const Opcode opcode = op.opcode;
    if (gives_place(opcode) || jump_field(op) || describe(opcode).has(effect::suspends)) return false;
    return is_between(opcode, ADD, FAST_CONCAT) || is_between(opcode, FETCH_R, FETCH_CONSTANT) ||
           is_between(opcode, FETCH_CLASS_NAME, INIT_ARRAY) || is_between(opcode, STRLEN, FUNC_GET_ARGS) ||
           is_between(opcode, PRE_INC, POST_DEC_STATIC_PROP) || is_call(opcode) || is_frameless_call(opcode) ||
           opcode == ROPE_END || opcode == QM_ASSIGN || opcode == CLONE || opcode == DECLARE_LAMBDA_FUNCTION;
}

bool simplify_blocks(Draft& draft) { return Merger(draft).run(); }

} // namespace zou::optimizer
