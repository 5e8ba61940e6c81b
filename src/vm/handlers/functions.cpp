// Receiving arguments, binding variables, returning and yielding.
#include "vm/generator.h"
#include "vm/handlers/handler.h"
#include "vm/member_cache.h"
#include "vm/operation.h"

namespace zou::handlers {

namespace {

using enum Opcode;

/// Whether the type of a RECV or VERIFY_RETURN_TYPE is known to accept `value`.
ZOU_INLINE bool is_accepted(const Instruction* at, Value value) {
    return (at->extended & type_mask::of(value.tag)) ||
           (value.is_object() && at->cache && at->cached<MemberCache>()->klass == value.as_object()->klass);
}

ZOU_HANDLER(receive) {
    const Value value = load<Cv>(frame, at->result);
    if (is_accepted(at, value)) [[likely]]
        ZOU_NEXT();
    if (value.is_undef() && at->opcode == RECV_INIT && !literal_at(at->op2).is_indirect()) {
        slot_at(frame, at->result) = retained(literal_at(at->op2));
        ZOU_NEXT();
    }
    if (!value.is_object() || !accepts_object(frame->function->parameters[at->op1 - 1].type, value.as_object()))
        ZOU_PASS_TO(run_in_full);
    if (at->cache) at->cached<MemberCache>()->klass = value.as_object()->klass;
    ZOU_NEXT();
}

ZOU_HANDLER(verify_return_type) {
    const Value value = load<Cv>(frame, at->op1);
    if (!is_accepted(at, value) &&
        !(value.is_object() && accepts_object(frame->function->return_type, value.as_object())))
        ZOU_PASS_TO(run_in_full);
    ZOU_NEXT();
}

ZOU_HANDLER(bind_static) {
    const Function* function = frame->function;
    Value* cells = function->is(modifier::closure) ? frame->holder.as_object()->slots() : function->code->statics;
    const Value cell = cells[at->extended >> op_flag::index_shift];
    Value& variable = slot_at(frame, at->op1);
    const bool is_ready =
        at->extended & op_flag::by_reference || at->opcode != BIND_STATIC ? cell.is_reference() : !cell.is_undef();
    if (!is_ready || variable.is_counted()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    variable = retained(cell);
    ZOU_GO_TO(at->opcode == BIND_STATIC ? at + 1 : instruction_at(at->op2));
}

ZOU_INLINE Value leave(Frame* frame, Value result) {
    const Function* function = frame->function;
    if (has_variable_table(function)) [[unlikely]] {
        request.frame = frame;
        frame->at = &leaving_frame;
        release_variables(frame);
    } else {
        for (Value& variable : std::span(frame->slots(), function->code->variable_count + 1))
            release_at(frame, &leaving_frame, variable);
    }
    if (!request.exception) [[likely]]
        return result;
    release_at(frame, &leaving_frame, result);
    return Value::undef();
}

ZOU_HANDLER(return_in_full) {
    const Value result = run_return_operation(frame, at);
    if (result.is_undef()) ZOU_PASS_TO(handle_exception);
    if (!Generator::owns(frame)) return leave(frame, result);
    Generator::of(frame).finish(result);
    return Value::null();
}

struct Return {
    template <Kind a> static ZOU_HANDLER(run) {
        const Value value = load<a>(frame, at->op1);
        if (a == Cv && value.is_undef()) [[unlikely]]
            ZOU_PASS_TO(return_in_full);
        return leave(frame, own<a>(value));
    }
};

ZOU_HANDLER(create_generator) {
    frame->at = at;
    return Generator::create(frame, resume_in_interpreter);
}

ZOU_INLINE Value suspend(Frame* frame, const Instruction* at) {
    Generator& generator = Generator::of(frame);
    frame->at = at;
    generator.resume = resume_in_interpreter;
    if (at->opcode == YIELD) generator.state = Generator::State::Suspended;
    return Value::null();
}

ZOU_HANDLER(yield_in_full) {
    if (!run_operation(frame, at)) ZOU_PASS_TO(handle_exception);
    return suspend(frame, at);
}

template <Kind a, Kind b> ZOU_HANDLER(yield) {
    Generator& generator = Generator::of(frame);
    const Value value = load<a>(frame, at->op1);
    const Value key = b == Unused ? Value(generator.largest_int_key + 1) : load<b>(frame, at->op2);
    if (value.is_undef() || key.is_undef() || generator.is_being_closed || generator.yields_references()) [[unlikely]]
        ZOU_PASS_TO(yield_in_full);
    if (key.is_int() && key.as_int() > generator.largest_int_key) generator.largest_int_key = key.as_int();
    const Value old_value = generator.current, old_key = generator.key;
    generator.current = own<a>(value);
    generator.key = own<b>(key);
    release_at(frame, at, old_value);
    release_at(frame, at, old_key);
    if (request.exception) [[unlikely]]
        ZOU_PASS_TO(handle_exception);
    return suspend(frame, at);
}

Handler or_else(Handler handler, Handler fallback) { return handler ? handler : fallback; }

} // namespace

Handler for_function(const Instruction* at) {
    switch (at->opcode) {
    case RECV:
    case RECV_INIT: return receive;
    case VERIFY_RETURN_TYPE: return at->op1_kind == Cv ? verify_return_type : nullptr;
    case BIND_STATIC: return at->op2_kind == Unused ? bind_static : nullptr;
    case BIND_INIT_STATIC_OR_JMP: return bind_static;
    case RETURN: return or_else(specialise<Return>(at->op1_kind), return_in_full);
    case RETURN_BY_REF:
    case GENERATOR_RETURN: return return_in_full;
    case GENERATOR_CREATE: return create_generator;
    case YIELD_FROM: return yield_in_full;
    case YIELD:
        return or_else(by_value_kind(at->op1_kind,
                                     [at](auto a) {
                                         return among<Unused, Const, Tmp, Cv>(at->op2_kind, [](auto b) -> Handler {
                                             return yield<decltype(a)::value, b()>;
                                         });
                                     }),
                       yield_in_full);
    default: return nullptr;
    }
}

} // namespace zou::handlers
