// Starting calls, sending arguments and making calls. A PHP call is a machine call of the callee's entry.
#include "vm/calls.h"

#include "runtime/closure.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "vm/generator.h"
#include "vm/handlers/handler.h"
#include "vm/member_cache.h"

namespace zou::handlers {

namespace {

using enum Opcode;

ZOU_HANDLER(init_function_call) {
    Function* function = *at->cached<Function*>();
    if (!function) [[unlikely]] {
        if (at->opcode == INIT_NS_FCALL_BY_NAME) function = *at->cached<Function*>() = namespaced_name_at(at).bind();
        if (!function) ZOU_PASS_TO(run_in_full);
    }
    frame_at(frame, at->callee)->function = function;
    ZOU_NEXT();
}

template <Kind a> ZOU_HANDLER(init_method_call) {
    Object* object = load_object<a>(frame, at->op1);
    const MemberCache* cache = member_at_site(frame, at, object);
    if (!cache) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    if (at->op2_kind == Tmp) [[unlikely]]
        release(slot_at(frame, at->op2).as_string());
    Frame* callee = frame_at(frame, at->callee);
    if (at->extended & call_flag::collects_arguments) [[unlikely]]
        callee->slots()[0] = retained(Array::empty());
    callee->holder = a == Unused ? Value::null() : own<a>(object);
    callee->function = cache->method;
    callee->raw_context = object;
    ZOU_NEXT();
}

ZOU_HANDLER(init_static_method_call) {
    const MemberCache& cache = *at->cached<MemberCache>();
    Class* klass = load_class(frame, at->op1_kind, at->op1);
    if (!klass || cache.klass != klass) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    Frame* callee = frame_at(frame, at->callee);
    if (cache.method->is(modifier::is_static)) {
        Class* forwarded = at->op1_kind == Unused ? frame->raw_context.late_static() : nullptr;
        callee->raw_context = forwarded ? forwarded : klass;
    } else {
        Object* self = frame->context().object();
        if (!self || !self->klass->is_a(klass)) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        callee->raw_context = self;
    }
    callee->holder = Value::null();
    callee->function = cache.method;
    ZOU_NEXT();
}

struct InitClosureCall {
    template <Kind b> static ZOU_HANDLER(run) {
        const Value value = load<b>(frame, at->op2);
        if (!value.is_object() || value.as_object()->klass != builtin_class<"Closure">()) ZOU_PASS_TO(run_in_full);
        const Closure& closure = value.as_object()->native<Closure>();
        Frame* callee = frame_at(frame, at->callee);
        callee->holder = own<b>(value);
        callee->function = closure.function;
        callee->raw_context = closure.context;
        ZOU_NEXT();
    }
};

ZOU_HANDLER(new_object) {
    const MemberCache& cache = *at->cached<MemberCache>();
    Class* klass = load_class(frame, at->op1_kind, at->op1);
    if (!klass || cache.klass != klass || klass->handlers || !*klass->is_initialized) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    Object* object = instantiate_plain(klass);
    slot_at(frame, at->result) = object;
    if (cache.method == missing_constructor() && is_call(at[1].opcode)) ZOU_GO_TO(at + 2);
    Frame* callee = frame_at(frame, at->callee);
    callee->function = cache.method;
    callee->raw_context = object;
    ZOU_NEXT();
}

ZOU_INLINE bool sends_reference(Frame* frame, const Instruction* at) {
    const Function* function = frame_at(frame, at->callee)->function;
    return function->reference_mask != 0 && function->takes_reference(at->op2 - 1);
}

template <Kind a> ZOU_HANDLER(send_reference) {
    Value* cell = &slot_at(frame, at->op1);
    if (a == Var && !cell->is_indirect()) ZOU_PASS_TO(run_in_full);
    if (a == Var) cell = cell->as_indirect();
    slot_at(frame, at->result) = retained(cell->is_reference() ? cell->as_reference() : Reference::wrap(*cell));
    ZOU_NEXT();
}

template <Kind a, bool asks_callee> ZOU_HANDLER(send) {
    if (asks_callee && sends_reference(frame, at)) [[unlikely]] {
        if (a == Cv && at->opcode == SEND_VAR_EX) ZOU_PASS_TO(send_reference<Cv>);
        if (a == Var && at->opcode == SEND_FUNC_ARG) ZOU_PASS_TO(send_reference<Var>);
        ZOU_PASS_TO(run_in_full);
    }
    const Value value = load < a == Var ? Tmp : a > (frame, at->op1);
    if ((a == Cv && value.is_undef()) || (a == Var && (value.is_reference() || value.is_indirect()))) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at->result) = own < a == Var ? Tmp : a > (value);
    ZOU_NEXT();
}

template <bool asks_callee> Handler for_send(const Instruction* at) {
    return among<Const, Tmp, Var, Cv>(at->op1_kind, [](auto a) -> Handler { return send<a(), asks_callee>; });
}

ZOU_HANDLER(check_function_argument) {
    frame_at(frame, at->callee)->call_info = sends_reference(frame, at);
    ZOU_NEXT();
}

ZOU_INLINE Value enter(Frame* frame, const Instruction* at, Frame* callee, uint32_t call_info) {
    frame->at = at;
    callee->caller = frame;
    callee->call_info = call_info;
    return callee->function->entry(callee, at);
}

template <bool has_holder, bool in_generator> ZOU_HANDLER(call) {
    Frame* callee = frame_at(frame, at->callee);
    if (callee->function->is(modifier::deprecated | modifier::no_discard | modifier::by_reference)) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    if (in_generator && Generator::owns(frame)) {
        Frame* top = Generator::of(frame).stack_top;
        top->holder = callee->holder;
        top->function = callee->function;
        top->raw_context = callee->raw_context;
        for (uint32_t i = 0; i < (at->op2 & Frame::count_mask); ++i) top->slots()[i] = callee->slots()[i];
        callee = top;
    }
    const Value result = enter(frame, at, callee, at->op2);
    if (has_holder) release_at(frame, at, frame_at(frame, at->callee)->holder);
    if (result.is_undef()) [[unlikely]]
        ZOU_PASS_TO(handle_exception);
    if (at->has_result()) {
        slot_at(frame, at->result) = result;
    } else {
        release_at(frame, at, result);
    }
    ZOU_NEXT_UNLESS_THROWN(1);
}

template <uint32_t count> ZOU_HANDLER(call_frameless) {
    const Kind kinds[] = {at->op1_kind, at->op2_kind, count == 3 ? at->data().op1_kind : Unused};
    const Operand operands[] = {at->op1, at->op2, count == 3 ? at->data().op1 : 0};
    Frame* callee = Generator::owns(frame) ? Generator::of(frame).stack_top : frame_at(frame, at->callee);
    for (uint32_t i = 0; i < count; ++i)
        if ((callee->slots()[i] = load_any(frame, kinds[i], operands[i])).is_undef() || kinds[i] == Var) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
    for (uint32_t i = 0; i < count; ++i)
        if (kinds[i] != Tmp) retain(callee->slots()[i]);
    callee->function = at->cached<Function>();
    const Value result = enter(frame, at, callee, count);
    if (result.is_undef()) [[unlikely]]
        ZOU_PASS_TO(handle_exception);
    slot_at(frame, at->result) = result;
    ZOU_GO_TO(at + (count == 3 ? 2 : 1));
}

ZOU_HANDLER(jump_unless_shadowed) { ZOU_GO_TO(*at->cached<Function*>() ? at + 1 : instruction_at(at->op2)); }

} // namespace

Handler for_call(const Instruction* at, bool in_generator) {
    const bool is_part_of_call = at->opcode >= INIT_FCALL && at->opcode <= DO_FCALL_BY_NAME;
    if (is_part_of_call && at->opcode != INIT_METHOD_CALL && (at->extended & call_flag::collects_arguments))
        return nullptr;
    if (is_call(at->opcode)) {
        if (at->extended & call_flag::has_holder) return in_generator ? call<true, true> : call<true, false>;
        return in_generator ? call<false, true> : call<false, false>;
    }
    switch (at->opcode) {
    case INIT_FCALL:
    case INIT_FCALL_BY_NAME:
    case INIT_NS_FCALL_BY_NAME: return init_function_call;
    case INIT_METHOD_CALL:
        if (at->op2_kind == Var) return nullptr;
        return by_object_kind(at->op1_kind, [](auto a) -> Handler { return init_method_call<a()>; });
    case INIT_STATIC_METHOD_CALL: return init_static_method_call;
    case INIT_DYNAMIC_CALL:
    case INIT_USER_CALL: return specialise<InitClosureCall>(at->op2_kind);
    case NEW: return new_object;
    case SEND_VAL:
    case SEND_VAR: return for_send<false>(at);
    case SEND_VAL_EX:
    case SEND_VAR_EX:
    case SEND_VAR_NO_REF_EX:
    case SEND_FUNC_ARG:
    case SEND_USER: return for_send<true>(at);
    case SEND_REF: return by_place_kind(at->op1_kind, [](auto a) -> Handler { return send_reference<a()>; });
    case CHECK_FUNC_ARG: return at->op2_kind == Unused ? check_function_argument : nullptr;
    case JMP_FRAMELESS: return jump_unless_shadowed;
    case FRAMELESS_ICALL_1: return at->has_result() ? call_frameless<1> : nullptr;
    case FRAMELESS_ICALL_2: return at->has_result() ? call_frameless<2> : nullptr;
    case FRAMELESS_ICALL_3: return at->has_result() ? call_frameless<3> : nullptr;
    default: return nullptr;
    }
}

} // namespace zou::handlers
