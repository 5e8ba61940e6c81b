// The state of `foreach` and of `@`, which unwinding must undo too.
//
// A loop has two slots. The first is the subject. The second is an int for an array by value (the next position) and
// for a generator by value (whether it has begun, with the iterator's id in the spare field), and otherwise the address
// of a `LoopState`.
#pragma once

#include "runtime/objects.h"

namespace zou {

struct LoopState {
    std::unique_ptr<ObjectIterator> iterator; ///< Null for an array by reference.
    ArrayCursor cursor;
    bool has_begun = false;
};

inline LoopState* loop_state(const Value* loop) {
    return loop[1].is_indirect() ? reinterpret_cast<LoopState*>(loop[1].bits) : nullptr;
}

/// Leaves the slots empty, so that ending a loop twice does no harm.
void end_loop(Value* loop) noexcept;
void visit_loop(Value* loop, ValueVisitor visit);

void end_silence(int64_t previous_level) noexcept;

} // namespace zou
