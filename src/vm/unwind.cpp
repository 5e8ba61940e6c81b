#include "vm/unwind.h"

#include "runtime/errors.h"
#include "runtime/symbols.h"
#include "vm/generator.h"
#include "vm/handlers.h"
#include "vm/loops.h"
#include "vm/variable_table.h"

namespace zou {

namespace {

bool covers(const Cleanup& cleanup, uint32_t index) { return cleanup.start <= index && index < cleanup.end; }

const Code& running(const Frame* frame) { return code_at(frame->function, frame->at); }
uint32_t current_index(const Frame* frame) { return running(frame).index_of(frame->at); }

/// Releases what is alive at instruction `from`, but not at `to` where the code goes on.
void clean_up(Frame* frame, uint32_t from, uint32_t to) {
    for (const Cleanup& cleanup : running(frame).cleanups) {
        if (cleanup.start > from) break;
        if (!covers(cleanup, from) || covers(cleanup, to)) continue;
        Value& slot = slot_at(frame, cleanup.slot);
        switch (cleanup.kind) {
        case Cleanup::Kind::Loop: end_loop(&slot); break;
        case Cleanup::Kind::Silence: end_silence(slot.as_int()); break;
        case Cleanup::Kind::New: slot.as_object()->set_flag(Object::destructor_ran); [[fallthrough]];
        case Cleanup::Kind::Value: release(slot);
        }
    }
}

constexpr uint32_t out_of_function = UINT32_MAX;

Value* finally_slots(Frame* frame, const TryRegion& region) {
    return &slot_at(frame, running(frame).instructions[region.finally_end].op1);
}

bool is_in_finally_block(const TryRegion& region, uint32_t index) {
    return region.finally_start != 0 && region.finally_start <= index && index < region.finally_end;
}

/// What the early end of a loop throws, on the way out by `break` or `return`, counts as thrown after the loop.
uint32_t leave_ended_loop(Frame* frame, uint32_t index) {
    const Op& op = running(frame).body.ops[index];
    if ((op.opcode != Opcode::FREE && op.opcode != Opcode::FE_FREE) || !(op.extended & op_flag::free_on_return))
        return index;
    for (const Cleanup& cleanup : running(frame).cleanups) {
        if (!covers(cleanup, index) || cleanup.slot != frame->at->op1) continue;
        clean_up(frame, index, cleanup.end);
        return cleanup.end;
    }
    return index;
}

/// Whether a generator that is being closed has come to the end of a `finally` block.
bool has_closed_generator(Frame* frame) {
    return frame->at->opcode == Opcode::FAST_RET && Generator::owns(frame) && Generator::of(frame).is_being_closed;
}

/// Where the code goes on after an exception at `index`, or null if it leaves the function.
const Instruction* find_handler(Frame* frame, uint32_t index) {
    const Code& code = running(frame);
    const auto regions = code.body.try_regions;
    for (auto region = regions.rbegin(); region != regions.rend(); ++region) {
        if (index < region->try_start) continue;
        const bool is_exit = is_exit_signal(request.exception);
        if (index < region->catch_start && !is_exit && request.exception != quiet_exit_signal()) {
            clean_up(frame, index, region->catch_start);
            return &code.instructions[region->catch_start];
        }
        if (index < region->finally_start && !is_exit) {
            clean_up(frame, index, region->finally_start);
            Value* slots = finally_slots(frame, *region);
            slots[0] = std::exchange(request.exception, nullptr);
            slots[1] = entered_by_exception;
            return &code.instructions[region->finally_start];
        }
        if (is_in_finally_block(*region, index)) {
            Rc<Object> interrupted = take_interrupted(frame, finally_slots(frame, *region));
            if (interrupted && request.exception == quiet_exit_signal() && has_closed_generator(frame))
                request.exception = interrupted.leak();
            if (interrupted && !is_exit && request.exception != quiet_exit_signal())
                restore_interrupted_exception(interrupted.leak());
        }
    }
    clean_up(frame, index, out_of_function);
    return nullptr;
}

} // namespace

Rc<Object> take_interrupted(Frame* frame, Value* finally_slots) {
    const int64_t origin = std::exchange(finally_slots[1], entered_by_exception).as_int();
    if (origin != entered_by_exception) {
        const Op& call = running(frame).body.ops[static_cast<size_t>(origin)];
        if (is_temporary(call.op2_kind))
            release(slot_at(frame, running(frame).instructions[static_cast<size_t>(origin)].op2));
    }
    const Value exception = std::exchange(finally_slots[0], Value::null());
    return Rc<Object>::adopt(exception.is_object() ? exception.as_object() : nullptr);
}

ZOU_VM_CALL Value handle_exception(Frame* frame, const Instruction* at) {
    request.frame = frame;
    frame->at = at;
    if (const Instruction* handler = find_handler(frame, leave_ended_loop(frame, current_index(frame)))) {
        [[clang::musttail]] return continue_at(frame, handler);
    }
    [[clang::musttail]] return leave_by_exception(frame, at);
}

ZOU_VM_CALL Value leave_by_exception(Frame* frame, const Instruction*) {
    request.frame = frame;
    if (Generator::owns(frame)) {
        Generator::of(frame).finish(Value::undef());
    } else {
        frame->at = &leaving_frame;
        release_variables(frame);
    }
    return Value::undef();
}

void release_variables(Frame* frame) noexcept {
    const Function* function = frame->function;
    if (function->is(modifier::top_level)) return;
    for (Value& variable : std::span(frame->slots(), function->code->variable_count + 1)) release(variable);
    if (function->is(modifier::dynamic_scope)) delete existing_variable_table(frame);
}

void abandon_temporaries(Frame* frame) noexcept {
    const uint32_t index = current_index(frame);
    for (const TryRegion& region : running(frame).body.try_regions)
        if (is_in_finally_block(region, index)) take_interrupted(frame, finally_slots(frame, region));
    clean_up(frame, index, out_of_function);
}

void visit_suspended_frame(Frame* frame, ValueVisitor visit) {
    const Code& code = running(frame);

    for (Value& variable : std::span(frame->slots(), code.variable_count + 1)) visit(variable);
    if (VariableTable* table = existing_variable_table(frame)) table->visit_own_values(visit);

    const uint32_t index = current_index(frame);
    for (const Cleanup& cleanup : code.cleanups) {
        if (!covers(cleanup, index)) continue;
        Value& slot = slot_at(frame, cleanup.slot);
        cleanup.kind == Cleanup::Kind::Loop ? visit_loop(&slot, visit) : visit(slot);
    }
    for (const TryRegion& region : running(frame).body.try_regions) {
        if (!is_in_finally_block(region, index)) continue;
        const Value interrupted = finally_slots(frame, region)[0];
        if (interrupted.is_object() && !interrupted.as_object()->is_permanent()) visit(interrupted);
    }
}

bool is_inside_try_with_finally(const Frame* frame) {
    const uint32_t index = current_index(frame);
    for (const TryRegion& region : running(frame).body.try_regions)
        if (region.try_start <= index && index < region.finally_start) return true;
    return false;
}

Object* quiet_exit_signal() {
    static Object signal = [] {
        Object object{};
        object.start_life(Tag::Object, heap::permanent_class);
        object.klass = builtin_class("stdClass");
        return object;
    }();
    return &signal;
}

void restore_interrupted_exception(Object* interrupted) noexcept {
    if (!interrupted) return;
    if (!request.exception) {
        request.exception = interrupted;
    } else if (interrupted != quiet_exit_signal()) {
        set_pending_exception(Rc<Object>::adopt(std::exchange(request.exception, interrupted)));
    }
}

} // namespace zou
