#include "compiler/emitter.h"

#include "bytecode/live_ranges.h"
#include "bytecode/temporaries.h"

namespace zou::compiler {

namespace {

using enum Opcode;

bool is_commutative(Opcode opcode) {
    return opcode == MUL || (opcode >= BW_OR && opcode <= BW_XOR) || opcode == BOOL_XOR ||
           (opcode >= IS_IDENTICAL && opcode <= IS_NOT_EQUAL);
}

/// The form of an opcode that need not produce a result, or NOP if there is none.
Opcode without_result(Opcode opcode) {
    switch (opcode) {
    case POST_INC: return PRE_INC;
    case POST_DEC: return PRE_DEC;
    case POST_INC_OBJ: return PRE_INC_OBJ;
    case POST_DEC_OBJ: return PRE_DEC_OBJ;
    case POST_INC_STATIC_PROP: return PRE_INC_STATIC_PROP;
    case POST_DEC_STATIC_PROP: return PRE_DEC_STATIC_PROP;
    case DO_FCALL:
    case DO_ICALL:
    case DO_UCALL:
    case DO_FCALL_BY_NAME:
    case INCLUDE_OR_EVAL:
    case YIELD: return opcode;
    default: return opcode >= ASSIGN && opcode <= PRE_DEC_STATIC_PROP ? opcode : NOP;
    }
}

/// How many bytes of a function's run-time cache PHP gives to an instruction.
[[gnu::noinline]] uint32_t cache_bytes(Opcode opcode, bool has_literal_op1, bool has_literal_op2) {
    constexpr uint32_t word = 8;
    const OpcodeInfo& info = describe(opcode);
    if (opcode == FETCH_CLASS_CONSTANT) return has_literal_op1 || has_literal_op2 ? 2 * word : 0;
    if (opcode == INIT_METHOD_CALL || opcode == INIT_STATIC_METHOD_CALL || info.op2 == Role::Argument)
        return has_literal_op2 ? 2 * word : has_literal_op1 && opcode == INIT_STATIC_METHOD_CALL ? word : 0;
    if (info.op1 == Role::This) return has_literal_op2 ? 3 * word : 0;
    if (info.op2 == Role::Class) return has_literal_op1 && opcode != INSTANCEOF ? 3 * word : has_literal_op2 ? word : 0;
    const bool names_one_thing = is_between(opcode, INIT_FCALL, INIT_NS_FCALL_BY_NAME) || opcode == FETCH_CONSTANT ||
                                 opcode == CATCH || opcode == BIND_GLOBAL || opcode == DEFINED ||
                                 opcode == DECLARE_ANON_CLASS || (opcode == NEW && has_literal_op1);
    return names_one_thing ? word : 0;
}

/// The same from a table, since every instruction asks.
uint32_t remembered_cache_bytes(Opcode opcode, bool has_literal_op1, bool has_literal_op2) {
    static constinit uint8_t plus_one[256][2][2] = {};
    uint8_t& known = plus_one[static_cast<uint8_t>(opcode)][has_literal_op1][has_literal_op2];
    if (!known) [[unlikely]]
        known = static_cast<uint8_t>(cache_bytes(opcode, has_literal_op1, has_literal_op2) + 1);
    return known - 1;
}

} // namespace

Emitter::Emitter(Source& source) : source_(source) {
    constexpr size_t typical_size = 40;
    ops_.reserve(typical_size);
    literals_.reserve(typical_size / 2);
    variables_.reserve(typical_size / 2);
}

Op Emitter::make_op(Opcode opcode, const Operand& op1, const Operand& op2, const Operand& result, uint32_t extended) {
    cache_size_ += remembered_cache_bytes(opcode, op1.kind == OperandKind::Const, op2.kind == OperandKind::Const);
    return {opcode, op1.kind, op2.kind, result.kind, encode(op1), encode(op2), result.number, extended, source_.line};
}

uint32_t Emitter::emit_jump(Opcode opcode, const Operand& op1, const Operand& result) {
    emit_into(result, opcode, op1);
    return next_op() - 1;
}

void Emitter::point(uint32_t jump, uint32_t target) {
    Op& op = ops_[jump];
    op.*jump_field(op) = target;
}

void Emitter::point_here(const Jumps& jumps) {
    for (const uint32_t jump : jumps) point_here(jump);
}

void Emitter::discard(const Operand& operand) {
    if (!operand.is_temporary()) return;
    Op* last = &ops_.back();
    while (last->opcode == END_SILENCE || last->opcode == OP_DATA) --last;
    if (last->result_kind == operand.kind && last->result == operand.number) {
        if (last->opcode == BOOL || last->opcode == BOOL_NOT) return;
        if (const Opcode shorter = without_result(last->opcode); shorter != NOP) {
            last->opcode = shorter;
            last->result_kind = OperandKind::Unused;
            return;
        }
    }
    emit(FREE, operand);
}

Operand Emitter::named_variable(std::string_view name) {
    constexpr size_t searched_in_order = 24;
    const auto count = static_cast<uint32_t>(variables_.size());
    for (uint32_t i = 0; i < count && i < searched_in_order; ++i)
        if (variables_[i] == name) return {OperandKind::Cv, i};
    const uint32_t number = count < searched_in_order ? count : later_variables_.try_emplace(name, count).first->second;
    if (number == count) variables_.push_back(name);
    return {OperandKind::Cv, number};
}

uint32_t Emitter::add_literal(const ConstantValue& constant) {
    literals_.push_back(constant);
    return static_cast<uint32_t>(literals_.size() - 1);
}

void Emitter::set_op2(Op& op, const ConstantValue& constant) {
    op.op2_kind = OperandKind::Const;
    op.op2 = add_literal(constant);
}

void Emitter::finish(FunctionDef& def) {
    for (Op& op : ops_) {
        // PHP puts a constant last, which shows in the order of warnings and in type errors.
        if (op.op1_kind < op.op2_kind && is_commutative(op.opcode)) {
            std::swap(op.op1_kind, op.op2_kind);
            std::swap(op.op1, op.op2);
        }
        if (op.opcode == ASSERT_CHECK) op.result_kind = ops_[op.op2 - 1].result_kind;
    }

    UnitWriter& writer = source_.writer;
    const TemporaryLayout layout = lay_out_temporaries({&def, ops_, {}, {}, try_regions_, temporary_count_});
    def.temporary_slot_count = layout.slot_count;
    writer.write(def.temporaries, layout.temporaries);
    writer.write(def.ops, ops_);
    const ConstantValue* constant = literals_.data();
    for (Literal& literal : writer.resize(def.literals, literals_.size())) writer.write(literal, *constant++);
    writer.write(def.variables, variables_);
    writer.write(def.live_ranges, find_live_ranges(ops_, temporary_count_));
    writer.write(def.try_regions, try_regions_);
}

} // namespace zou::compiler
