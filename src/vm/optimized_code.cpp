#include "vm/optimized_code.h"

#include "optimizer/optimizer.h"
#include "runtime/settings.h"
#include "vm/handlers.h"
#include "vm/lowering.h"
#include "vm/tiering.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

optimizer::Level level() { return {static_cast<uint32_t>(setting_number("opcache.optimization_level"))}; }

/// Whether a frame in any of its loops can move to other code. A generator's frame has the size of its code, and a
/// `finally` block keeps the number of an instruction in the frame.
bool can_change_code(const FunctionDef& def) {
    for (const TryRegion& region : def.try_regions)
        for (uint32_t index = region.finally_start; index < region.finally_end; ++index)
            if (const JumpField field = jump_field(def.ops[index]); field && def.ops[index].*field <= index)
                return false;
    return !(def.modifiers & modifier::generator);
}

/// Between statements, only the subjects of loops and switches are held.
std::vector<Cleanup> held_at(const Code& code, uint32_t index) {
    std::vector<Cleanup> held;
    for (const Cleanup& cleanup : code.cleanups)
        if (cleanup.start <= index && index < cleanup.end) held.push_back(cleanup);
    return held;
}

} // namespace

Code& code_of(Function* function) {
    if (function->code) return *function->code;
    const Body compiled = Body::of(*function->def);
    const int32_t countdown = calls_until_warm(compiled.ops.size());
    const bool is_optimizable = level().bits != 0 && !function->is(modifier::initializer);
    const bool starts_optimized = is_optimizable && (!can_change_code(*function->def) || countdown == 0);
    Code& code =
        *(function->code = lower(function, starts_optimized ? optimizer::optimize(compiled, level()) : compiled));
    code.awaits_optimizer = is_optimizable && !starts_optimized;
    code.countdown = countdown;
    choose_handlers(code, function);
    return code;
}

Code& optimized_code_of(Function* function) {
    Code& cold = code_of(function);
    if (!std::exchange(cold.awaits_optimizer, false)) return cold;
    Code& code = *lower(function, optimizer::optimize(cold.body, level()));
    code.cold = &cold;
    code.frame_size = std::max(code.frame_size, cold.frame_size);
    code.countdown = cold.countdown;
    code.has_seen_extra_arguments = cold.has_seen_extra_arguments;
    choose_handlers(code, function);
    return *(function->code = &code);
}

const Instruction* move_to_optimized_code(Frame* frame, const Instruction* start) {
    const Code& code = *frame->function->code;
    const uint32_t index = code.cold->index_of(start);
    const auto moved = std::ranges::find(code.body.loop_starts, index, &LoopStart::compiled);
    if (moved == code.body.loop_starts.end()) return start;
    const std::vector<Cleanup> before = held_at(*code.cold, index), after = held_at(code, moved->current);
    if (!std::ranges::equal(before, after, {}, &Cleanup::kind, &Cleanup::kind)) return start;

    // The slots may overlap. A loop's second slot uses its spare field, which copying keeps and assigning does not.
    const auto width = [](const Cleanup& held) { return held.kind == Cleanup::Kind::Loop ? 2 : 1; };
    std::vector<Value> saved;
    for (const Cleanup& held : before) std::copy_n(&slot_at(frame, held.slot), width(held), std::back_inserter(saved));
    const Value* next = saved.data();
    for (const Cleanup& held : after) {
        std::uninitialized_copy_n(next, width(held), &slot_at(frame, held.slot));
        next += width(held);
    }
    return frame->at = &code.instructions[moved->current];
}

} // namespace zou
