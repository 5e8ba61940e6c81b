// Arithmetic, compound assignment of variables, `++` and `--`.
#include "vm/handlers/handler.h"
#include "vm/handlers/numbers.h"
#include "vm/strings.h"

namespace zou::handlers {

namespace {

using enum Opcode;

template <Opcode opcode> struct Arithmetic {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        const Value result = calculate<opcode>(load<a>(frame, at->op1), load<b>(frame, at->op2));
        if (result.is_undef()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        slot_at(frame, at->result) = result;
        ZOU_NEXT();
    }
};

template <Opcode opcode> struct UpdateVariable {
    template <Kind b> static ZOU_HANDLER(run) {
        Value* cell = writable<Cv>(frame, at->op1);
        if (!cell) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        const Value result = calculate<opcode>(*cell, load<b>(frame, at->op2));
        if (result.is_undef()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        *cell = result;
        if (at->has_result()) [[unlikely]]
            slot_at(frame, at->result) = result;
        ZOU_NEXT();
    }
};

struct AppendToVariable {
    template <Kind b> static ZOU_HANDLER(run) {
        Value* cell = writable<Cv>(frame, at->op1);
        const Value tail = load<b>(frame, at->op2);
        if (!cell || !try_append(*cell, tail)) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        drop<b>(frame, at, tail);
        if (at->has_result()) [[unlikely]]
            slot_at(frame, at->result) = retained(*cell);
        ZOU_NEXT();
    }
};

template <Kind kind, int64_t change, bool gives_old_value> ZOU_HANDLER(step) {
    Value* cell = writable<kind>(frame, at->op1);
    int64_t stepped = 0;
    if (!cell || !cell->is_int() || __builtin_add_overflow(cell->as_int(), change, &stepped)) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    if (gives_old_value || at->has_result()) slot_at(frame, at->result) = gives_old_value ? cell->as_int() : stepped;
    cell->bits = static_cast<uint64_t>(stepped);
    ZOU_NEXT();
}

template <int64_t change, bool gives_old_value> Handler for_step(const Instruction* at) {
    if (gives_old_value && !at->has_result()) return for_step<change, false>(at);
    return by_place_kind(at->op1_kind, [](auto k) -> Handler { return step<k(), change, gives_old_value>; });
}

} // namespace

bool try_update(Value& cell, Opcode binary_operator, Value operand) noexcept {
    if (binary_operator == CONCAT) return try_append(cell, operand);
    const Value result =
        with_operator<Value>(binary_operator, [&](auto known) { return calculate<known()>(cell, operand); });
    if (result.is_null_or_undef()) return false;
    cell = result;
    return true;
}

Handler for_arithmetic(const Instruction* at) {
    switch (at->opcode) {
    case PRE_INC: return for_step<1, false>(at);
    case PRE_DEC: return for_step<-1, false>(at);
    case POST_INC: return for_step<1, true>(at);
    case POST_DEC: return for_step<-1, true>(at);
    case ASSIGN_OP:
        if (at->op1_kind != Cv) return nullptr;
        if (static_cast<Opcode>(at->extended) == CONCAT) return specialise<AppendToVariable>(at->op2_kind);
        return with_operator<Handler>(static_cast<Opcode>(at->extended),
                                      [at](auto known) { return specialise<UpdateVariable<known()>>(at->op2_kind); });
    default:
        return with_operator<Handler>(
            at->opcode, [at](auto known) { return specialise<Arithmetic<known()>>(at->op1_kind, at->op2_kind); });
    }
}

} // namespace zou::handlers
