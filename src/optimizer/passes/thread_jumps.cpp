// Sends each jump straight to where it would end up: past other jumps, and past tests of the boolean that it gives.
#include "optimizer/passes.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

using enum Opcode;

/// The interpreter looks for interrupts and hot loops only at these, so no other jump may go backward.
bool may_loop(Opcode opcode) { return is_between(opcode, JMP, JMPNZ); }

class Threader {
public:
    explicit Threader(Draft& draft) : draft_(draft), ops_(draft.ops) {}

    bool run() {
        // From the end, so that a chain of jumps is short by the time its first is looked at.
        for (auto index = static_cast<uint32_t>(ops_.size()); index-- > 0;) {
            const Opcode opcode = ops_[index].opcode;
            if (!jump_field(ops_[index]) || opcode == FAST_CALL || opcode == CATCH) continue;
            skip_jumps(index);
            while (skip_test(index)) {
                has_changed_ = true;
                skip_jumps(index);
            }
            if (opcode == JMP) has_changed_ |= shorten(index);
        }
        for (LoopStart& start : draft_.loop_starts) start.current = end_of_chain(start.current, 0);
        return draft_.settle_if(has_changed_);
    }

private:
    uint32_t end_of_chain(uint32_t target, uint32_t lowest) const {
        constexpr int most_steps = 16; // Jumps may form a circle.
        for (int steps = 0; steps < most_steps; ++steps) {
            const Op& op = ops_[target];
            if (op.opcode != NOP && (op.opcode != JMP || op.op1 < lowest)) break;
            target = op.opcode == NOP ? target + 1 : op.op1;
        }
        return target;
    }

    void skip_jumps(uint32_t index) {
        const uint32_t lowest = may_loop(ops_[index].opcode) ? 0 : index + 1;
        draft_.retarget(ops_[index], [&](uint32_t target) {
            const uint32_t end = end_of_chain(target, lowest);
            has_changed_ |= end != target;
            return end;
        });
    }

    /// When `&&` or `||` cuts short, its result is known.
    bool skip_test(uint32_t index) {
        Op& op = ops_[index];
        if (op.opcode != JMPZ_EX && op.opcode != JMPNZ_EX) return false;
        const Op& test = ops_[op.op2];
        if (!is_temporary(test.op1_kind) || test.op1 != op.result) return false;
        if (test.opcode != BOOL && !is_between(test.opcode, JMPZ, JMPNZ_EX)) return false;
        const bool value = op.opcode == JMPNZ_EX;
        const bool jumps_too = test.opcode != BOOL && value == (test.opcode == JMPNZ || test.opcode == JMPNZ_EX);
        const bool gives_value = test.opcode == BOOL || (jumps_too && test.result_kind != OperandKind::Unused);
        op.op2 = jumps_too ? test.op2 : op.op2 + 1;
        op.result = gives_value ? test.result : 0;
        op.result_kind = gives_value ? test.result_kind : OperandKind::Unused;
        if (!gives_value) op.opcode = value ? JMPNZ : JMPZ;
        return true;
    }

    bool shorten(uint32_t index) {
        const uint32_t target = ops_[index].op1;
        if (target <= index) return false;
        const auto is_nop = [](const Op& op) { return op.opcode == NOP; };
        if (std::all_of(&ops_[index + 1], &ops_[target], is_nop)) return draft_.remove(index), true;
        // Returning an undefined variable can throw, and must not do so in another `try` block.
        const Op& end = ops_[target];
        if (end.opcode != RETURN && end.opcode != GENERATOR_RETURN) return false;
        if (!draft_.try_regions.empty() && end.op1_kind == OperandKind::Cv) return false;
        ops_[index] = end;
        return true;
    }

    Draft& draft_;
    std::vector<Op>& ops_;
    bool has_changed_ = false;
};

} // namespace

bool thread_jumps(Draft& draft) { return Threader(draft).run(); }

} // namespace zou::optimizer
