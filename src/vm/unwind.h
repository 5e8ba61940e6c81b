// Leaving code by an exception: finding `catch` and `finally`, and releasing what was alive.
#pragma once

#include "vm/code.h"

namespace zou {

/// Goes on with a frame whose instruction `at` has thrown: in a `catch` or `finally` block, or by leaving it.
ZOU_VM_CALL Value handle_exception(Frame* frame, const Instruction* at);
/// Leaves a frame that has no live temporaries.
ZOU_VM_CALL Value leave_by_exception(Frame* frame, const Instruction*);

/// Releases the variables of a frame that is ending. Those of top-level code belong to their table.
void release_variables(Frame* frame) noexcept;
/// Releases what a suspended frame holds apart from its variables, without running its `finally` blocks.
void abandon_temporaries(Frame* frame) noexcept;
/// Shows the collector all that a suspended frame holds.
void visit_suspended_frame(Frame* frame, ValueVisitor visit);
bool is_inside_try_with_finally(const Frame* frame);
/// Drops what the `finally` block with these slots has interrupted: a return value, and an exception, which it gives.
Rc<Object> take_interrupted(Frame* frame, Value* finally_slots);

/// Thrown into a generator or a fiber that is being destroyed. No `catch` matches it, but `finally` blocks run.
Object* quiet_exit_signal();
/// Makes an exception that was set aside pending again, or the previous of one that has been thrown since.
void restore_interrupted_exception(Object* interrupted) noexcept;

} // namespace zou
