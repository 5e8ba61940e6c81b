// The call of an instruction's full operation, which is how every opcode compiles.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "vm/operation.h"

namespace zou::jit {

namespace {

using enum Opcode;

TypeMask result_types(const Instruction* at) {
    const Opcode opcode = at->opcode;
    if (opcode >= IS_IDENTICAL && opcode <= INSTANCEOF) return opcode == SPACESHIP ? types::integer : types::boolean;
    if (opcode >= ISSET_ISEMPTY_CV && opcode <= ISSET_ISEMPTY_THIS) return types::boolean;
    switch (opcode) {
    case BOOL:
    case BOOL_NOT:
    case BOOL_XOR:
    case JMPZ_EX:
    case JMPNZ_EX:
    case DEFINED:
    case IN_ARRAY:
    case ARRAY_KEY_EXISTS: return types::boolean;
    case CONCAT:
    case FAST_CONCAT:
    case ROPE_END:
    case GET_CLASS:
    case GET_CALLED_CLASS:
    case GET_TYPE:
    case FETCH_CLASS_NAME: return types::string;
    case ROPE_INIT:
    case ROPE_ADD: return types::string | types::integer;
    case STRLEN:
    case COUNT:
    case FUNC_NUM_ARGS:
    case FETCH_CLASS:
    case DECLARE_ANON_CLASS:
    case BEGIN_SILENCE: return types::integer;
    case INIT_ARRAY:
    case FUNC_GET_ARGS:
    case FETCH_GLOBALS: return types::array;
    case NEW:
    case CLONE:
    case FETCH_THIS:
    case DECLARE_LAMBDA_FUNCTION:
    case CALLABLE_CONVERT: return types::object;
    case CAST: return types::of(static_cast<Tag>(at->extended));

    default: break;
    }
    if (at->result_kind != OperandKind::Var) return types::mixed;
    const bool may_be_address =
        opcode == COPY_TMP || (opcode >= FETCH_W && opcode <= FETCH_LIST_W) || opcode == SEPARATE;
    return types::mixed | types::reference | (may_be_address ? types::indirect : 0);
}

} // namespace

void Builder::call_operation() {
    const Instruction* const instruction = at();
    const Opcode opcode = instruction->opcode;
    const OpcodeInfo& info = describe(opcode);
    const Function* function = activation_->function;
    const bool fetches = fetches_next(opcode);

    // The slots that it consumes or changes, with the types that they have afterwards.
    struct Change {
        uint32_t slot;
        TypeMask types;
    };
    std::vector<Change> changes;
    const auto hand_over = [&](uint32_t slot, TypeMask types) {
        surrender(slot);
        changes.push_back({slot, types});
    };
    const auto pass = [&](Input input, bool may_write) {
        if (!input.is_slot()) return;
        const uint32_t slot = slot_of(input.operand);
        if (is_temporary(input.kind)) {
            const bool stays = info.op1 == Role::Read && opcode >= FETCH_R && opcode <= FETCH_UNSET &&
                               (instruction->extended & op_flag::keep_name);
            hand_over(slot, stays ? types::mixed : 0);
        } else if (may_write) {
            hand_over(slot, is_variable_[slot] ? types::variable : known(slot).types | types::mixed);
        } else {
            flush(slot);
        }
    };
    const Op* op = &activation_->code.op_of(instruction);
    pass(op1(), may_write_op1(*function->def, *op));
    pass(op2(), may_write_op2(*op));
    if (info.has(effect::has_data)) pass(data(), may_write_op1(*function->def, op[1]));

    if (fetches || opcode == FE_FREE)
        hand_over(slot_of(instruction->op1) + 1, fetches ? types::integer | types::indirect : 0);
    if (opcode == ROPE_END)
        for (uint32_t i = 1; i <= instruction->extended; ++i) hand_over(slot_of(instruction->op1) + i, 0);
    if (opcode == ADD_ARRAY_ELEMENT || opcode == ADD_ARRAY_UNPACK)
        hand_over(slot_of(instruction->result), types::array);
    if (instruction->result_kind == OperandKind::Cv)
        hand_over(slot_of(instruction->result), opcode == CATCH ? types::variable : types::mixed | types::reference);
    if (opcode == RECV_VARIADIC) hand_over(activation_->end_of_variables(), types::undef | types::array);
    if (opcode >= SEND_VAL && opcode <= CALLABLE_CONVERT) {
        flush(callee_slot() + Activation::function_slot);
        const bool collects = opcode == SEND_ARRAY || (instruction->extended & call_flag::collects_arguments);
        const uint32_t arguments = collects ? 1 : ends_call(opcode) ? instruction->op2 & Frame::count_mask : 0;
        for (uint32_t i = 0; i < arguments && opcode != CHECK_FUNC_ARG; ++i)
            hand_over(callee_slot() + Activation::header_slots + i, ends_call(opcode) ? 0 : types::array);
        for (uint32_t i = 0; i < Activation::header_slots && ends_call(opcode); ++i) hand_over(callee_slot() + i, 0);
        if (opcode == CHECK_FUNC_ARG) passing_[callee_slot()] = Passing::Unknown;
    }

    before_call();
    makes_calls_ = true;
    const bool returns = opcode == RETURN || opcode == RETURN_BY_REF || opcode == GENERATOR_RETURN;
    const Ref frame = frame_address(activation_->base);
    const Ref outcome = returns ? call(run_return_operation, frame, pointer(instruction))
                                : call(run_operation, frame, pointer(instruction));
    const Ref tag = returns ? second_result() : 0;
    after_call();
    for (const Change& change : changes) set_in_memory(change.slot, change.types);
    const SnapshotId thrown = snapshot(ExitKind::Throw);
    guard(compare(Test::NotEqual, returns ? tag : outcome, 0), thrown);
    if (!returns) return follow_operation(outcome);

    Val result = typed(types::mixed | (opcode == RETURN_BY_REF ? types::reference : 0), outcome);
    result.tag = tag;
    leave_with(result);
}

/// Notes what the operation has left in memory, and goes where it says.
void Builder::follow_operation(Ref next) {
    const Instruction* const instruction = at();
    const Opcode opcode = instruction->opcode;
    if (opcode == YIELD || opcode == YIELD_FROM) return suspend_at_yield();

    if (is_temporary(instruction->result_kind)) set_in_memory(slot_of(instruction->result), result_types(instruction));
    if (opcode == FE_RESET_R || opcode == FE_RESET_RW)
        set_in_memory(slot_of(instruction->result) + 1, types::integer | types::indirect);
    if ((opcode == FE_FETCH_R || opcode == FE_FETCH_RW) && is_temporary(instruction->op2_kind))
        set_in_memory(slot_of(instruction->op2), opcode == FE_FETCH_R ? types::mixed : types::reference);
    if (opcode >= INIT_FCALL && opcode <= NEW) {
        if (instruction->extended & call_flag::has_holder) set_in_memory(callee_slot(), types::mixed);
        set_in_memory(callee_slot() + Activation::function_slot, types::word);
        set_in_memory(callee_slot() + Activation::context_slot, types::word);
        if (instruction->extended & call_flag::collects_arguments)
            set_in_memory(callee_slot() + Activation::header_slots, types::array);
    }

    std::vector<const Instruction*> targets = jump_targets(activation_->code, instruction);
    const Instruction* last = nullptr;
    if (!falls_through(instruction) && !targets.empty()) {
        last = targets.back();
        targets.pop_back();
    }
    for (const Instruction* target : targets) go_to_if({Test::Equal, next, pointer(target)}, target);
    if (falls_through(instruction)) return;
    step_->has_ended = true;
    last ? go_to(last) : exit(ExitKind::Throw);
}

} // namespace zou::jit
