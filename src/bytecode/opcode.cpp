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

} // namespace zou
