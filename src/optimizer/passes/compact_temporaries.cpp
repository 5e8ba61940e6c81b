// Numbers the temporaries anew, without gaps. Plain ones whose lives do not overlap share a number.
#include "bytecode/temporaries.h"
#include "optimizer/passes.h"

namespace zou::optimizer {

bool compact_temporaries(Draft& draft) {
    constexpr uint32_t none = UINT32_MAX;
    const TemporaryLayout layout = lay_out_temporaries(draft.body());
    std::vector<uint32_t> own_numbers(draft.temporary_count, none), shared_numbers(layout.slot_count, none);
    uint32_t count = 0;
    bool has_changed = false;
    const auto renumber = [&](uint32_t& temporary) {
        const Temporary& placed = layout.temporaries[temporary];
        uint32_t& number =
            placed.may_be_reference || placed.is_wide ? own_numbers[temporary] : shared_numbers[placed.slot];
        if (number == none) number = count++;
        has_changed |= std::exchange(temporary, number) != number;
    };
    for (Op& op : draft.ops) {
        if (is_temporary(op.op1_kind)) renumber(op.op1);
        if (is_temporary(op.op2_kind)) renumber(op.op2);
        if (is_temporary(op.result_kind)) renumber(op.result);
    }
    for (LiveRange& range : draft.live_ranges) renumber(range.temporary);
    has_changed |= std::exchange(draft.temporary_count, count) != count;
    draft.refresh();
    return has_changed;
}

} // namespace zou::optimizer
