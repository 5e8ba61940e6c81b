// Entering the interpreter, choosing handlers, and the ones that others fall back on.
#include "bytecode/temporaries.h"
#include "vm/calls.h"
#include "vm/handlers/handler.h"
#include "vm/operation.h"
#include "vm/optimized_code.h"
#include "vm/profile.h"
#include "vm/stack.h"
#include "vm/tiering.h"

#include <ranges>

namespace zou {

constinit Handler handler_of_all = nullptr;

namespace handlers {

namespace {

constexpr int32_t heat_of_loop_tick = 6;

ZOU_COLD ZOU_HANDLER(start_after_interrupt) {
    if (!poll_interrupts(frame, at)) ZOU_PASS_TO(leave_by_exception);
    ZOU_GO_TO(at);
}

[[gnu::noinline]] ZOU_HANDLER(promote_and_enter) {
    promote(frame->function);
    const Entry entry = frame->function->entry;
    [[clang::musttail]] return (entry == enter_interpreter ? start_interpreting : entry)(frame, at);
}

ZOU_INLINE void clear_locals(Frame* frame, const Code& code) {
    for (uint32_t i = code.fixed_parameter_count; i < code.variable_count; ++i) frame->slots()[i].tag = Tag::Undef;
    frame->slots()[code.variable_count + 1].tag = Tag::Undef; // The table of variables, or else unused as yet.
}

[[gnu::noinline]] ZOU_HANDLER(start_with_odd_arguments) {
    const Code& code = *frame->function->code;
    normalize_arguments(frame);
    clear_locals(frame, code);
    at = code.instructions.data();
    if (needs_attention(frame)) [[unlikely]]
        ZOU_PASS_TO(start_after_interrupt);
    ZOU_GO_TO(at);
}

/// No two of these families take the same opcode, so once one has, the others need not be asked.
Handler from_plain_family(const Instruction* at) {
    static constinit Handler (*families[256])(const Instruction*){};
    auto& known = families[static_cast<size_t>(at->opcode)];
    if (known) return known(at);
    for (auto family :
         {for_variable, for_function, for_member, for_condition, for_element, for_arithmetic, for_string, for_loop})
        if (const Handler handler = family(at)) return known = family, handler;
    return nullptr;
}

} // namespace

ZOU_HANDLER(run_in_full) {
    if (const Code& code = code_at(frame->function, at); code.profile) {
        Feedback& feedback = code.profile->feedback[code.index_of(at)];
        feedback.slow_runs += feedback.slow_runs != UINT8_MAX && feedback.handler != run_in_full;
    }
    const Instruction* next = run_operation(frame, at);
    if (!next) [[unlikely]]
        ZOU_PASS_TO(handle_exception);
    if (next <= at && at->opcode >= Opcode::JMP && at->opcode <= Opcode::JMPNZ && is_time_to_tick(at))
        ZOU_PASS_TO(tick_loop);
    ZOU_GO_TO(next);
}

ZOU_HANDLER(tick_loop) {
    at->countdown = turns_per_loop_tick();
    const Instruction* target = at->jump_target();
    if (interrupts.pending && !poll_interrupts(frame, at)) ZOU_PASS_TO(handle_exception);
    if (!frame->function->code->contains(target)) target = move_to_optimized_code(frame, target);
    if (const Entry code = machine_code_for(frame, target, heat_of_loop_tick)) [[clang::musttail]]
        return code(frame, target);
    ZOU_GO_TO(target);
}

void destroy_at(Frame* frame, const Instruction* at, Counted* dead) noexcept {
    request.frame = frame;
    frame->at = at;
    destroy(dead);
}

} // namespace handlers

ZOU_HANDLER(enter_interpreter) {
    if (--frame->function->code->countdown < 0) [[unlikely]]
        ZOU_PASS_TO(handlers::promote_and_enter);
    ZOU_PASS_TO(start_interpreting);
}

ZOU_HANDLER(start_interpreting) {
    const Code& code = *frame->function->code;
    if ((frame->call_info & ~Frame::is_dynamic_call) != code.fixed_parameter_count)
        ZOU_PASS_TO(handlers::start_with_odd_arguments);
    handlers::clear_locals(frame, code);
    slot_at(frame, code.extra_arguments_slot()).tag = Tag::Undef;
    at = code.instructions.data();
    if (needs_attention(frame)) [[unlikely]]
        ZOU_PASS_TO(handlers::start_after_interrupt);
    ZOU_GO_TO(at);
}

ZOU_HANDLER(drop_result_and_unwind) {
    // The result may be a variable.
    if (is_temporary(at->result_kind))
        handlers::release_at(frame, at, std::exchange(slot_at(frame, at->result), Value::undef()));
    ZOU_PASS_TO(handle_exception);
}

ZOU_HANDLER(continue_at) {
    if (const Entry code = machine_code_for(frame, at, 1)) ZOU_PASS_TO(code);
    ZOU_GO_TO(at);
}

void choose_handlers(const Code& code, const Function* function) {
    using namespace handlers;
    // Such code is replaced before it is profiled, so no instruction of it needs a turn of its own.
    const bool may_skip = code.awaits_optimizer && !handler_of_all;
    for (Instruction& instruction : code.instructions | std::views::reverse) {
        find_exits(instruction, may_skip);
        // A constant expression runs once, and its operations refuse more than ordinary code does.
        Handler handler = function->is(modifier::initializer) && instruction.opcode == Opcode::FETCH_OBJ_R
                              ? run_in_full
                              : for_call(&instruction, function->is(modifier::generator));
        for (auto family : {for_path, for_constant_in_test})
            if (!handler && may_skip) handler = family(&instruction);
        for (auto family : {for_proved_arithmetic, for_proved_comparison})
            if (!handler && !code.body.facts.empty()) handler = family(&instruction, code.facts_of(&instruction));
        if (!handler) handler = from_plain_family(&instruction);
        instruction.handler = handler_of_all ? handler_of_all : handler ? handler : run_in_full;
    }
}

Handler single_step_handler(const Instruction* at, const Function* function) {
    using namespace handlers;
    // Only handlers can leave a frame, and theirs is the call that takes little of the stack.
    const Handler handler = is_call(at->opcode) ? for_call(at, function->is(modifier::generator)) : for_function(at);
    return handler ? handler : run_in_full;
}

} // namespace zou
