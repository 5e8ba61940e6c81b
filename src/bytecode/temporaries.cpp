#include "bytecode/temporaries.h"

#include <algorithm>
#include <utility>

namespace zou {

namespace {

using enum Opcode;

/// Whether the first operand of `op` should get a call's result as the reference it may be.
bool wants_reference(const FunctionDef& def, const Op& op) {
    switch (op.opcode) {
    case SEND_VAR_NO_REF:
    case SEND_VAR_NO_REF_EX:
    case COPY_TMP: return true;
    case VERIFY_RETURN_TYPE: return def.modifiers & modifier::by_reference;
    default: return may_write_op1(def, op);
    }
}

struct Lifetime {
    uint32_t last_use = 0;
    uint32_t width = 1;
    bool is_placed = false;
    bool is_call_result = false;
};

/// Gives the lowest slots that are free.
class SlotPool {
public:
    SlotPool() { taken_.reserve(64); }

    uint32_t take(uint32_t width) {
        uint32_t start = first_free_;
        for (uint32_t slot = start; slot < start + width && slot < size(); ++slot)
            if (taken_[slot]) start = slot + 1;
        if (start + width > size()) taken_.resize(start + width);
        mark(start, width, true);
        if (start == first_free_) first_free_ += width;
        return start;
    }
    void give_back(uint32_t start, uint32_t width) {
        mark(start, width, false);
        first_free_ = std::min(first_free_, start);
    }
    uint32_t size() const { return static_cast<uint32_t>(taken_.size()); }

private:
    void mark(uint32_t start, uint32_t width, bool is_taken) {
        if (width == 1) [[likely]]
            taken_[start] = is_taken;
        else
            std::fill_n(taken_.begin() + start, width, is_taken);
    }

    std::vector<uint8_t> taken_;
    uint32_t first_free_ = 0; ///< All below it are taken.
};

template <class Visit> void for_each_temporary(const Op& op, Visit visit) {
    if (is_temporary(op.op1_kind)) visit(op.op1);
    if (is_temporary(op.op2_kind)) visit(op.op2);
    if (is_temporary(op.result_kind)) visit(op.result);
}

} // namespace

TemporaryLayout lay_out_temporaries(const Body& body) {
    TemporaryLayout layout{std::vector<Temporary>(body.temporary_count)};
    std::vector<Lifetime> lifetimes(body.temporary_count);
    const uint32_t for_ever = body.ops.size();

    for (uint32_t index = 0; index < body.ops.size(); ++index) {
        const Op& op = body.ops[index];
        for_each_temporary(
            op, [&](uint32_t number) { lifetimes[number].last_use = std::max(lifetimes[number].last_use, index); });
        if (op.op1_kind == OperandKind::Var && lifetimes[op.op1].is_call_result && wants_reference(*body.def, op))
            layout.temporaries[op.op1].may_be_reference = true;
        if (op.op2_kind == OperandKind::Var && (op.opcode == ASSIGN_REF || op.opcode == FE_FETCH_RW))
            layout.temporaries[op.op2].may_be_reference = true;
        // A pending return value waits while a finally block, which comes later, runs.
        if (op.opcode == FAST_CALL && is_temporary(op.op2_kind)) lifetimes[op.op2].last_use = for_ever;
        if (!is_temporary(op.result_kind)) continue;

        Lifetime& result = lifetimes[op.result];
        result.is_call_result = is_call(op.opcode);
        if (gives_place(op.opcode) || (op.opcode == COPY_TMP && layout.temporaries[op.op1].may_be_reference))
            layout.temporaries[op.result].may_be_reference = true;
        if (op.opcode == ROPE_INIT) result.width = op.extended;
        if (op.opcode == FE_RESET_R || op.opcode == FE_RESET_RW) result.width = 2;
    }

    // A temporary lives from its first mention to its last, since no expression spans a backward jump.
    SlotPool pool;
    const auto place = [&](uint32_t number) {
        if (std::exchange(lifetimes[number].is_placed, true)) return;
        layout.temporaries[number].slot = pool.take(lifetimes[number].width);
        layout.temporaries[number].is_wide = lifetimes[number].width > 1;
    };
    // An exception sets the state of a `finally` block, with no mention of it.
    for (const TryRegion& region : body.try_regions) {
        if (!region.finally_start) continue;
        lifetimes[body.ops[region.finally_end].op1].width = 2;
        place(body.ops[region.finally_end].op1);
    }
    for (uint32_t index = 0; index < body.ops.size(); ++index) {
        for_each_temporary(body.ops[index], place);
        for_each_temporary(body.ops[index], [&](uint32_t number) {
            if (lifetimes[number].last_use == index)
                pool.give_back(layout.temporaries[number].slot, lifetimes[number].width);
        });
    }
    layout.slot_count = pool.size();
    return layout;
}

} // namespace zou
