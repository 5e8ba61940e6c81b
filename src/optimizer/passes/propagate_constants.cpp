// Puts the constants that `Constants` finds in the place of variables, instructions, calls and jumps.
#include "optimizer/constants.h"
#include "optimizer/effects.h"
#include "optimizer/passes.h"
#include "optimizer/substitution.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

class Propagation {
public:
    Propagation(Draft& draft, const Analysis& analysis)
        : draft_(draft), analysis_(analysis), ssa_(analysis.ssa), constants_(analysis), substitution_(draft) {}

    bool run() {
        for (uint32_t index = 0; index < draft_.ops.size(); ++index) {
            if (!constants_.is_reached(analysis_.graph.block_of[index])) continue;
            replace_variables(index);
            if (describe(draft_.ops[index].opcode).has(effect::has_data)) replace_variables(index + 1);
            if (jump_field(draft_.ops[index])) {
                has_changed_ |= substitution_.decide_jump(index);
            } else {
                has_changed_ |= replace_update(index) || replace_result(index);
            }
        }
        if (has_changed_) remove_unreachable_blocks(draft_);
        return draft_.settle_if(has_changed_);
    }

private:
    void replace_variables(uint32_t index) {
        const Op& op = draft_.ops[index];
        if (const Value value = constants_.value_of(ssa_.uses[index].op1);
            op.op1_kind == OperandKind::Cv && !value.is_undef())
            has_changed_ |= substitution_.replace_operand(index, Position::Op1, value);
        if (const Value value = constants_.value_of(ssa_.uses[index].op2);
            op.op2_kind == OperandKind::Cv && !value.is_undef())
            has_changed_ |= substitution_.replace_operand(index, Position::Op2, value);
    }

    /// `$a[1] = 2` or `$a += 2` with a known outcome needs no earlier value.
    bool replace_update(uint32_t index) {
        const Op op = draft_.ops[index];
        const Value value = constants_.value_of(ssa_.definitions[index].op1);
        const bool is_update =
            op.opcode == ASSIGN_OP || (op.opcode == ASSIGN_DIM && !is_temporary(draft_.ops[index + 1].op1_kind));
        if (!is_update || value.is_undef() || !constants_.is_evaluated(index) || is_temporary(op.op2_kind) ||
            op.result_kind != OperandKind::Unused)
            return false;
        draft_.reduce_to(index, ASSIGN);
        draft_.set_literal(draft_.ops[index], Position::Op2, value);
        return true;
    }

    bool replace_result(uint32_t index) {
        const Op& op = draft_.ops[index];
        const Name result = ssa_.definitions[index].result;
        const Value value = constants_.value_of(result);
        if (value.is_undef() || ssa_.definitions[index].op1 || op.opcode == NOP || is_continued(result)) return false;
        if (!constants_.is_evaluated(index) && !is_silent(analysis_, index)) return false;
        if (is_call(op.opcode)) return remove_start_of_call(index) && substitution_.replace_instruction(index, value);
        if (adds_to_result(op.opcode) || op.opcode == ROPE_END) return replace_series(index, value);
        return substitution_.replace_instruction(index, value);
    }

    /// Whether it is an array literal or an interpolated string that is not whole yet.
    bool is_continued(Name name) const {
        for (const auto [kind, index] : ssa_.users_of(name)) {
            const Opcode user = kind == Ssa::Version::Source::Op ? draft_.ops[index].opcode : NOP;
            if (kind == Ssa::Version::Source::Op &&
                (ssa_.uses[index].result == name ||
                 ((user == ROPE_ADD || user == ROPE_END) && ssa_.uses[index].op1 == name)))
                return true;
        }
        return false;
    }

    bool remove_start_of_call(uint32_t end) {
        const uint32_t start = analysis_.calls.around(end).start;
        for (uint32_t index = start + 1; index < end; ++index) {
            const Op& op = draft_.ops[index];
            if (op.opcode != NOP && (op.opcode != SEND_VAL || op.op1_kind != OperandKind::Const)) return false;
        }
        for (uint32_t index = start; index < end; ++index) draft_.remove(index);
        return true;
    }

    bool replace_series(uint32_t last, Value value) {
        const bool is_rope = draft_.ops[last].opcode == ROPE_END;
        std::vector<uint32_t> parts;
        for (uint32_t index = last;;) {
            const Op& op = draft_.ops[index];
            if (is_temporary(op.op2_kind) || (!is_rope && is_temporary(op.op1_kind))) return false;
            const Name before = is_rope ? ssa_.uses[index].op1 : ssa_.uses[index].result;
            if (!before) break;
            if (ssa_.versions[before].source != Ssa::Version::Source::Op) return false;
            parts.push_back(index = ssa_.versions[before].index);
        }
        for (const uint32_t part : parts) draft_.remove(part);
        draft_.ops[last].op1_kind = OperandKind::Unused;
        return substitution_.replace_instruction(last, value);
    }

    Draft& draft_;
    const Analysis& analysis_;
    const Ssa& ssa_;
    Constants constants_;
    Substitution substitution_;
    bool has_changed_ = false;
};

} // namespace

bool propagate_constants(Draft& draft, const Analysis& analysis) { return Propagation(draft, analysis).run(); }

} // namespace zou::optimizer
