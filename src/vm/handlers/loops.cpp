// `foreach` by value over arrays and generators.
#include "vm/generator.h"
#include "vm/handlers/handler.h"

namespace zou::handlers {

namespace {

using enum Opcode;

struct Reset {
    template <Kind a> static ZOU_HANDLER(run) {
        const Value subject = load<a>(frame, at->op1);
        if (!subject.is_array()) ZOU_PASS_TO(run_in_full);
        Value* loop = &slot_at(frame, at->result);
        loop[0] = own<a>(subject);
        loop[1] = 0;
        ZOU_NEXT();
    }
};

template <Kind b> ZOU_INLINE Value* target_of(Frame* frame, const Instruction* at) {
    return b == Cv ? writable<Cv>(frame, at->op2) : &slot_at(frame, at->op2);
}

template <Kind b> ZOU_INLINE void deliver(Frame* frame, const Instruction* at, Value& target, Value value, Value key) {
    const Value old(target.tag, target.bits);
    target = retained(value.deref());
    if (at->has_result()) slot_at(frame, at->result) = retained(key);
    if (b == Cv) release_at(frame, at, old);
}

template <Kind b> ZOU_HANDLER(fetch_from_generator) {
    Value* loop = &slot_at(frame, at->op1);
    if (!loop[0].is_object() || !loop[1].is_int()) ZOU_PASS_TO(run_in_full);
    frame->at = at;
    const Generator* leaf = Generator::of(loop[0].as_object()).try_step(frame, std::exchange(loop[1].bits, 1) != 0);
    if (!leaf) ZOU_PASS_TO(handle_exception);
    if (leaf->state == Generator::State::Finished) ZOU_GO_TO(instruction_at(at->extended));
    Value* target = target_of<b>(frame, at);
    if (!target) [[unlikely]] {
        loop[1] = 0; // The full operation then takes the value that is current.
        ZOU_PASS_TO(run_in_full);
    }
    deliver<b>(frame, at, *target, leaf->current, leaf->key);
    ZOU_NEXT_UNLESS_THROWN(1);
}

template <Kind b> ZOU_HANDLER(fetch) {
    Value* loop = &slot_at(frame, at->op1);
    if (!loop[0].is_array()) ZOU_PASS_TO(fetch_from_generator<b>);
    Value* target = target_of<b>(frame, at);
    if (!target) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    const Array* array = loop[0].as_array();
    const Array::Position position = array->seek(static_cast<Array::Position>(loop[1].bits));
    if (position == array->end_position()) ZOU_GO_TO(instruction_at(at->extended));
    loop[1].bits = position + 1;
    deliver<b>(frame, at, *target, array->value_at(position),
               at->has_result() ? array->key_at(position).to_value() : Value());
    ZOU_NEXT_UNLESS_THROWN(1);
}

ZOU_HANDLER(end) {
    Value* loop = &slot_at(frame, at->op1);
    if (!loop[0].is_array()) ZOU_PASS_TO(run_in_full);
    release_at(frame, at, Value(std::exchange(loop[0].tag, Tag::Null), loop[0].bits));
    ZOU_NEXT_UNLESS_THROWN(1);
}

} // namespace

Handler for_loop(const Instruction* at) {
    switch (at->opcode) {
    case FE_RESET_R: return specialise<Reset>(at->op1_kind);
    case FE_FETCH_R: return at->op2_kind == Cv ? fetch<Cv> : fetch<Tmp>;
    case FE_FREE: return end;
    default: return nullptr;
    }
}

} // namespace zou::handlers
