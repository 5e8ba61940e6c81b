#include "bytecode/opcode.h"

namespace zou {

namespace {

// The combinations of effects that the table uses.
constexpr uint8_t Pure = 0;
constexpr uint8_t Ends = effect::ends_block;
constexpr uint8_t Throws = effect::throws;
constexpr uint8_t Calls = effect::throws | effect::runs_user_code;
constexpr uint8_t CallsEnds = Calls | Ends;
constexpr uint8_t CallsData = Calls | effect::has_data;
constexpr uint8_t Suspends = Calls | effect::suspends;

constexpr OpcodeInfo table[] = {
#define OPCODE(name, op1, op2, extended, effects, summary)                                                             \
    {#name, Role::op1, Role::op2, Role::extended, effects, summary},
#include "bytecode/opcodes.def"
#undef OPCODE
};

} // namespace

const OpcodeInfo& describe(Opcode opcode) { return table[static_cast<size_t>(opcode)]; }

bool gives_place(Opcode opcode) {
    using enum Opcode;
    if (is_between(opcode, FETCH_R, FETCH_STATIC_PROP_UNSET)) {
        // Each family of fetches has the same six forms.
        const auto form =
            static_cast<Opcode>(static_cast<int>(FETCH_R) + (static_cast<int>(opcode) - static_cast<int>(FETCH_R)) % 6);
        return form != FETCH_R && form != FETCH_IS;
    }
    return opcode == FETCH_LIST_W || opcode == MAKE_REF || opcode == SEPARATE || opcode == FE_RESET_RW ||
           opcode == ASSIGN_REF || opcode == ASSIGN_OBJ_REF || opcode == ASSIGN_STATIC_PROP_REF;
}

JumpField jump_field(const Op& op) {
    const OpcodeInfo& info = describe(op.opcode);
    if (info.op1 == Role::Jump) return &Op::op1;
    if (op.opcode == Opcode::CATCH && (op.extended & op_flag::last_catch)) return nullptr;
    if (info.op2 == Role::Jump) return &Op::op2;
    return info.extended == Role::Jump ? &Op::extended : nullptr;
}

} // namespace zou
