// Moving values between variables, temporaries and constants.
#include "vm/handlers/handler.h"

namespace zou::handlers {

namespace {

using enum Opcode;

struct Assign {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        Value* cell = writable<a>(frame, at->op1);
        const Value value = load<b>(frame, at->op2);
        if (!cell || (b == Cv && value.is_undef())) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        if (!cell->is_counted() && !at->has_result()) {
            *cell = own<b>(value);
            ZOU_NEXT();
        }
        store(frame, at, *cell, own<b>(value));
        ZOU_NEXT_UNLESS_THROWN(1);
    }
};

struct Copy {
    template <Kind a> static ZOU_HANDLER(run) {
        const Value value = load<a>(frame, at->op1);
        if (a == Cv && value.is_undef()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        slot_at(frame, at->result) = own<a>(value);
        ZOU_NEXT();
    }
};

template <Tag left_behind> ZOU_HANDLER(clear) {
    Value& cell = slot_at(frame, at->op1);
    const Value old(std::exchange(cell.tag, left_behind), cell.bits);
    release_at(frame, at, old);
    ZOU_NEXT_UNLESS_THROWN(1);
}

template <Kind b> ZOU_HANDLER(assign_reference) {
    Value* source = &slot_at(frame, at->op2);
    if (b == Var && !source->is_indirect()) ZOU_PASS_TO(run_in_full);
    if (b == Var) source = source->as_indirect();
    store(frame, at, slot_at(frame, at->op1), retained(Reference::wrap(*source)));
    ZOU_NEXT_UNLESS_THROWN(1);
}

ZOU_HANDLER(fetch_constant) {
    const Value& value = *at->cached<Value>();
    if (value.is_undef()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at->result) = retained(Value(value.tag, value.bits));
    ZOU_NEXT();
}

ZOU_HANDLER(fetch_this) {
    Object* self = frame->context().object();
    if (!self) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at->result) = retained(self);
    ZOU_NEXT();
}

ZOU_HANDLER(skip) { ZOU_NEXT(); }

} // namespace

Handler for_variable(const Instruction* at) {
    switch (at->opcode) {
    case ASSIGN: return at->result_kind == Var ? nullptr : specialise_for_place<Assign>(at->op1_kind, at->op2_kind);
    case ASSIGN_REF:
        return at->op1_kind == Cv ? by_place_kind(at->op2_kind, [](auto b) -> Handler { return assign_reference<b()>; })
                                  : nullptr;
    case QM_ASSIGN: return specialise<Copy>(at->op1_kind);
    case FREE: return clear<Tag::Null>;
    case UNSET_CV: return clear<Tag::Undef>;
    case FETCH_CONSTANT: return fetch_constant;
    case FETCH_THIS: return fetch_this;
    case NOP:
    case CHECK_UNDEF_ARGS: return skip;
    default: return nullptr;
    }
}

} // namespace zou::handlers
