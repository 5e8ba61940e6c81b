// Arithmetic on operands whose types the optimizer has proved: no test of a tag, and often none for overflow.
#include "vm/handlers/handler.h"
#include "vm/handlers/numbers.h"

namespace zou::handlers {

namespace {

using enum Opcode;

// Where the outcome goes. They are types, since a handler's symbol then names them for `--dump=handlers`.
struct ToResult {
    static Value& cell(Frame* frame, const Instruction* at) { return slot_at(frame, at->result); }
};
struct InPlace {
    static Value& cell(Frame* frame, const Instruction* at) { return slot_at(frame, at->op1); }
};

template <Opcode opcode, class Number, Kind b, class Destination> ZOU_HANDLER(calculate_proved) {
    const Value result =
        calculate<opcode>(load_proved<Number, Cv>(frame, at->op1), load_proved<Number, b>(frame, at->op2));
    if (result.is_undef()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    Destination::cell(frame, at) = result;
    ZOU_NEXT();
}

template <Opcode opcode, Kind b, class Destination> ZOU_HANDLER(calculate_without_overflow) {
    const auto left = load_proved<int64_t, Cv>(frame, at->op1), right = load_proved<int64_t, b>(frame, at->op2);
    Destination::cell(frame, at) = opcode == ADD ? left + right : opcode == SUB ? left - right : left * right;
    ZOU_NEXT();
}

template <int64_t change> ZOU_HANDLER(step_without_overflow) {
    slot_at(frame, at->op1).bits += static_cast<uint64_t>(change);
    ZOU_NEXT();
}

template <class Destination> Handler for_operator(Opcode opcode, const Instruction* at, OpFacts facts) {
    return with_operator<Handler>(opcode, [&](auto known) {
        return by_proved_numbers(at, facts, [&](auto number, auto b) -> Handler {
            constexpr Opcode chosen = decltype(known)::value;
            using Number = decltype(number);
            if constexpr (std::is_integral_v<Number> && chosen <= MUL)
                if (facts.cannot_overflow) return calculate_without_overflow<chosen, b(), Destination>;
            if constexpr (std::is_integral_v<Number> || chosen <= DIV)
                return calculate_proved<chosen, Number, b(), Destination>;
            return nullptr;
        });
    });
}

} // namespace

Handler for_proved_arithmetic(const Instruction* at, OpFacts facts) {
    if (at->has_result()) return for_operator<ToResult>(at->opcode, at, facts);
    if (at->opcode == ASSIGN_OP) return for_operator<InPlace>(static_cast<Opcode>(at->extended), at, facts);
    if (!facts.cannot_overflow) return nullptr;
    return at->opcode == PRE_INC   ? step_without_overflow<1>
           : at->opcode == PRE_DEC ? step_without_overflow<-1>
                                   : nullptr;
}

} // namespace zou::handlers
