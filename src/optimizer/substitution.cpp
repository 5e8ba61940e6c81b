#include "optimizer/substitution.h"

#include "optimizer/evaluation.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

bool takes_literal_first(const FunctionDef& def, const Op& op) {
    if (may_write_op1(def, op)) return false;
    if (is_between(op.opcode, OP_DATA, TYPE_CHECK) || is_frameless_call(op.opcode)) return true;
    if (is_between(op.opcode, INIT_ARRAY, MATCH)) return op.opcode != JMP_NULL;
    switch (op.opcode) {
    case FAST_CONCAT:
    case QM_ASSIGN:
    case FETCH_DIM_R:
    case FETCH_DIM_IS:
    case ISSET_ISEMPTY_DIM_OBJ:
    case FE_RESET_R:
    case SEND_VAL:
    case SEND_VAL_EX:
    case SEND_VAR:
    case RETURN:
    case YIELD:
    case GENERATOR_RETURN:
    case ECHO:
    case STRLEN:
    case COUNT:
    case IN_ARRAY:
    case ARRAY_KEY_EXISTS:
    case GET_TYPE: return true;
    default: return false;
    }
}

bool takes_literal_second(const Op& op, Value value) {
    if (is_between(op.opcode, ADD, CASE_STRICT) || is_between(op.opcode, FAST_CONCAT, ROPE_END) ||
        is_frameless_call(op.opcode))
        return true;
    if (op.opcode == ASSIGN || op.opcode == ASSIGN_OP || op.opcode == YIELD || op.opcode == ARRAY_KEY_EXISTS)
        return true;
    const bool is_key = is_between(op.opcode, FETCH_DIM_R, FETCH_DIM_UNSET) || describe(op.opcode).op2 == Role::Key ||
                        op.opcode == UNSET_DIM || op.opcode == ISSET_ISEMPTY_DIM_OBJ;
    return is_key && (value.is_int() || value.is_string());
}

} // namespace

bool Substitution::replace_operand(uint32_t index, Position position, Value value) {
    Op& op = draft_.ops[index];
    if (position == Position::Op1 && (op.opcode == FREE || op.opcode == CHECK_VAR)) return draft_.remove(index), true;
    if (position == Position::Op1 ? !takes_literal_first(draft_.def(), op) : !takes_literal_second(op, value))
        return false;
    draft_.set_literal(op, position, value);
    if (op.opcode == SEND_VAR) op.opcode = SEND_VAL;
    return true;
}

bool Substitution::hand_to_reader(const Op& op, Value value) {
    if (!temporaries_.is_simple(op.result)) return false;
    const uint32_t reader = temporaries_.reader(op.result);
    const bool is_first = is_temporary(draft_.ops[reader].op1_kind) && draft_.ops[reader].op1 == op.result;
    const bool is_second = is_temporary(draft_.ops[reader].op2_kind) && draft_.ops[reader].op2 == op.result;
    return (is_first || is_second) && replace_operand(reader, is_first ? Position::Op1 : Position::Op2, value);
}

bool Substitution::replace_instruction(uint32_t index, Value value) {
    const Op op = draft_.ops[index];
    const OpcodeInfo& info = describe(op.opcode);
    const bool frees_first = is_temporary(op.op1_kind) && info.op1 != Role::Peek;
    const bool frees_second = is_temporary(op.op2_kind);
    const bool frees_data = info.has(effect::has_data) && is_temporary(draft_.ops[index + 1].op1_kind);
    if (!is_temporary(op.result_kind) || (frees_first && frees_second) || frees_data) return false;

    if (hand_to_reader(op, value)) {
        draft_.remove(index);
        if (frees_first || frees_second)
            draft_.ops[index] = {.opcode = FREE,
                                 .op1_kind = frees_first ? op.op1_kind : op.op2_kind,
                                 .op1 = frees_first ? op.op1 : op.op2,
                                 .line = op.line};
        return true;
    }
    if (frees_first || frees_second || (op.opcode == QM_ASSIGN && op.op1_kind == OperandKind::Const)) return false;
    draft_.remove(index);
    draft_.ops[index] = {.opcode = QM_ASSIGN, .result_kind = op.result_kind, .result = op.result, .line = op.line};
    draft_.set_literal(draft_.ops[index], Position::Op1, value);
    return true;
}

bool Substitution::decide_jump(uint32_t index) {
    Op& op = draft_.ops[index];
    const std::optional<uint32_t> next = evaluate_jump(draft_.body(), index, draft_.literal(op, Position::Op1));
    if (!next) return false;
    const bool has_result = op.result_kind != OperandKind::Unused;

    if (has_result && *next == op.op2) {
        const bool gives_truth = op.opcode == JMPZ_EX || op.opcode == JMPNZ_EX;
        if (gives_truth) draft_.set_literal(op, Position::Op1, op.opcode == JMPNZ_EX);
        return give_and_jump(index);
    }
    *next == index + 1 ? draft_.remove(index) : draft_.replace_by_jump(index, *next);
    return true;
}

bool Substitution::give_and_jump(uint32_t index) {
    if (is_target_.empty()) is_target_ = draft_.find_targets();
    if (is_target_[index + 1]) return false;
    Op& op = draft_.ops[index];
    op.opcode = QM_ASSIGN;
    draft_.remove(index + 1);
    draft_.replace_by_jump(index + 1, std::exchange(op.op2, 0));
    return true;
}

} // namespace zou::optimizer
