// Where a test leads. As compiled, `a && !b` hands a boolean from one jump and conversion to the next.
#include "vm/handlers/handler.h"

namespace zou::handlers {

namespace {

using enum Opcode;

bool is_short_circuit(Opcode opcode) { return opcode == JMPZ_EX || opcode == JMPNZ_EX; }

bool is_test(Opcode opcode) {
    return is_between(opcode, BOOL, INSTANCEOF) || is_between(opcode, ISSET_ISEMPTY_CV, ISSET_ISEMPTY_THIS) ||
           opcode == BOOL_NOT || opcode == IN_ARRAY || opcode == ARRAY_KEY_EXISTS;
}

/// Where the jump `at` leads if its operand is `truth`. Null if that is backward, as such a jump must count its turn.
const Instruction* taken_by(const Instruction* at, bool truth) {
    const Instruction* target = instruction_at(at->op2);
    return target <= at ? nullptr : truth == (at->opcode == JMPNZ || at->opcode == JMPNZ_EX) ? target : at + 1;
}

/// The instruction that runs once `truth`, which `at` finds in `slot`, has been used up. Null if it must be stored.
const Instruction* follow(const Instruction* at, Operand slot, bool truth, bool may_skip) {
    if (!at->takes(slot)) return nullptr;
    if (at->opcode == JMPZ || at->opcode == JMPNZ) return taken_by(at, truth);
    const bool is_conversion = at->opcode == BOOL || at->opcode == BOOL_NOT || at->opcode == TYPE_CHECK;
    if (!may_skip || !(is_conversion || is_short_circuit(at->opcode)) || !at->exits) return nullptr;
    if (at->opcode == TYPE_CHECK) truth = type_mask::accepts(at->extended, truth);
    return at + (truth != (at->opcode == BOOL_NOT) ? at->exits.if_true : at->exits.if_false);
}

const Instruction* exit_of(const Instruction* at, bool truth, bool may_skip) {
    if (!is_short_circuit(at->opcode)) return follow(at + 1, at->result, truth, may_skip);
    const Instruction* next = may_skip ? taken_by(at, truth) : nullptr;
    // Where it does not jump, the right operand will set its result.
    return !next || next == at + 1 ? next : follow(next, at->result, truth, may_skip);
}

} // namespace

void find_exits(Instruction& at, bool may_skip) {
    if (!is_test(at.opcode) && !is_short_circuit(at.opcode)) return;
    at.exits = {};
    const Instruction *if_false = exit_of(&at, false, may_skip), *if_true = exit_of(&at, true, may_skip);
    if (if_false && if_true && std::max(if_false, if_true) - &at <= UINT16_MAX && at.has_result())
        at.exits = {static_cast<uint16_t>(if_false - &at), static_cast<uint16_t>(if_true - &at)};
}

} // namespace zou::handlers
