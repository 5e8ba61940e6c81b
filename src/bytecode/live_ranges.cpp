// The compiler's code is structured: a temporary lives from the last instruction that sets it to the last that reads
// it, in the order of the text. One pass forward finds both.
#include "bytecode/live_ranges.h"

#include "bytecode/body.h"

#include <algorithm>

namespace zou {

namespace {

using enum Opcode;

/// Whether the result needs no cleaning up.
bool holds_nothing(Opcode opcode) {
    return opcode == JMPZ_EX || opcode == JMPNZ_EX || opcode == BOOL || opcode == BOOL_NOT || opcode == FETCH_CLASS ||
           opcode == DECLARE_ANON_CLASS || opcode == FAST_CALL;
}

class RangeFinder {
public:
    RangeFinder(std::span<const Op> ops, uint32_t temporary_count) : ops_(ops), lives_(temporary_count) {}

    std::vector<LiveRange> run() {
        for (uint32_t at = 0; at < ops_.size(); ++at) {
            const Op& op = ops_[at];
            if (op.opcode == SEPARATE) continue; // It works in place.
            const uint32_t reader = op.opcode == OP_DATA ? at - 1 : at;
            if (is_temporary(op.op1_kind)) read(op.op1, reader);
            if (is_temporary(op.op2_kind)) fetches_next(op.opcode) ? set(op.op2, at) : read(op.op2, reader);
            if (is_temporary(op.result_kind) && !adds_to_result(op.opcode) && op.opcode != ROPE_ADD) set(op.result, at);
            // Other paths, with values of their own, may still come to a later return of it.
            if ((op.opcode == RETURN || op.opcode == GENERATOR_RETURN) && is_temporary(op.op1_kind)) set(op.op1, never);
        }
        for (uint32_t temporary = 0; temporary < lives_.size(); ++temporary) close(temporary);
        std::sort(ranges_.begin(), ranges_.end(), [](const LiveRange& a, const LiveRange& b) {
            return a.start != b.start ? a.start < b.start : a.temporary < b.temporary;
        });
        return std::move(ranges_);
    }

private:
    static constexpr uint32_t never = UINT32_MAX - 1;

    struct Life {
        uint32_t set_at = never, first_read = 0, last_read = 0; ///< Reads are 0 until there is one.
        bool has_other_value = false;                           ///< Another branch sets it too, and not to a boolean.
    };

    void read(uint32_t temporary, uint32_t at) {
        Life& life = lives_[temporary];
        if (!life.first_read) life.first_read = at;
        life.last_read = at;
    }

    void set(uint32_t temporary, uint32_t at) {
        close(temporary);
        const Life& old = lives_[temporary];
        const bool is_alternative = old.set_at != never && !old.first_read;
        lives_[temporary] = {at, 0, 0,
                             is_alternative && (old.has_other_value || !holds_nothing(ops_[old.set_at].opcode))};
    }

    void add(uint32_t temporary, LiveRange::Kind kind, uint32_t start, uint32_t end) {
        if (start < end) ranges_.push_back({temporary, kind, start, end});
    }

    uint32_t end_of_call(uint32_t start) const {
        uint32_t at = start;
        for (int depth = 1; depth > 0;) {
            const Opcode opcode = ops_[++at].opcode;
            depth += starts_call(opcode) - ends_call(opcode);
        }
        return at + 1;
    }

    void close(uint32_t temporary) {
        using enum LiveRange::Kind;
        const auto [set_at, first_read, end, has_other_value] = lives_[temporary];
        if (end <= set_at + 1 || (holds_nothing(ops_[set_at].opcode) && !has_other_value)) return;
        switch (ops_[set_at].opcode) {
        case BEGIN_SILENCE: return add(temporary, Silence, set_at + 1, end);
        case FE_RESET_R:
        case FE_RESET_RW: return add(temporary, Loop, set_at + 1, end);
        case ROPE_INIT: return add(temporary, Rope, set_at, end);
        case NEW: {
            const uint32_t constructed = end_of_call(set_at);
            add(temporary, New, set_at + 1, constructed);
            return add(temporary, Value, constructed, end);
        }
        case COPY_TMP: {
            // `??=` uses the copy if it assigns, and otherwise jumps to a run of FREEs.
            uint32_t frees = end;
            while (ops_[frees - 1].opcode == FREE) --frees;
            add(temporary, Value, set_at + 1, first_read);
            if (first_read != end) add(temporary, Value, frees, end);
            return;
        }
        default:
            return add(temporary, Value, gives_only_on_jump(ops_[set_at].opcode) ? ops_[set_at].op2 : set_at + 1, end);
        }
    }

    std::span<const Op> ops_;
    std::vector<Life> lives_;
    std::vector<LiveRange> ranges_;
};

} // namespace

std::vector<LiveRange> find_live_ranges(std::span<const Op> ops, uint32_t temporary_count) {
    return RangeFinder(ops, temporary_count).run();
}

} // namespace zou
