// Collects the opcodes, literals and variables of one function.
#pragma once

#include "compiler/source.h"

namespace zou::compiler {

/// Where the value of an expression is.
struct Operand {
    OperandKind kind = OperandKind::Unused;
    uint32_t number = 0; ///< Of the variable or temporary; for an unused operand, whatever the opcode wants there.
    Value value;         ///< Of a constant. The tree keeps it alive.

    static Operand constant(Value value) { return {OperandKind::Const, 0, value}; }
    static Operand unused(uint32_t number) { return {OperandKind::Unused, number}; }

    bool is(OperandKind other) const { return kind == other; }
    bool is_constant() const { return kind == OperandKind::Const; }
    bool is_string() const { return is_constant() && value.is_string(); }
    bool is_temporary() const { return kind == OperandKind::Tmp || kind == OperandKind::Var; }
};

inline Operand result_of(const Op& op) { return {op.result_kind, op.result}; }

/// Instructions that have yet to learn where they jump to.
using Jumps = std::vector<uint32_t>;

/// A reference to an `Op` is valid until the next one is emitted.
class Emitter {
protected:
    explicit Emitter(Source& source);

    uint32_t next_op() const { return static_cast<uint32_t>(ops_.size()); }
    Op make_op(Opcode opcode, const Operand& op1, const Operand& op2, const Operand& result = {},
               uint32_t extended = 0);
    Op& emit(Opcode opcode, const Operand& op1 = {}, const Operand& op2 = {}, uint32_t extended = 0) {
        return ops_.emplace_back(make_op(opcode, op1, op2, {}, extended));
    }
    Op& emit_into(const Operand& result, Opcode opcode, const Operand& op1 = {}, const Operand& op2 = {},
                  uint32_t extended = 0) {
        return ops_.emplace_back(make_op(opcode, op1, op2, result, extended));
    }
    Operand emit_tmp(Opcode opcode, const Operand& op1 = {}, const Operand& op2 = {}, uint32_t extended = 0) {
        return result_of(emit_into(new_tmp(), opcode, op1, op2, extended));
    }
    Operand emit_var(Opcode opcode, const Operand& op1 = {}, const Operand& op2 = {}, uint32_t extended = 0) {
        return result_of(emit_into(new_var(), opcode, op1, op2, extended));
    }
    /// Emits an opcode whose target `point` will set, and gives its number.
    uint32_t emit_jump(Opcode opcode = Opcode::JMP, const Operand& op1 = {}, const Operand& result = {});
    void point(uint32_t jump, uint32_t target);
    void point_here(uint32_t jump) { point(jump, next_op()); }
    void point_here(const Jumps& jumps);
    /// Drops the result of an expression that was just compiled.
    void discard(const Operand& operand);

    Operand new_tmp() { return {OperandKind::Tmp, temporary_count_++}; }
    Operand new_var() { return {OperandKind::Var, temporary_count_++}; }
    Operand named_variable(std::string_view name);
    Operand string(std::string_view text) { return Operand::constant(source_.tree.keep_string(text)); }
    uint32_t add_literal(const ConstantValue& constant);
    void set_op2(Op& op, const ConstantValue& constant);

    /// Writes all that was collected into `def`.
    void finish(FunctionDef& def);

    Source& source_;
    std::vector<Op> ops_;
    std::vector<ConstantValue> literals_;
    std::vector<std::string_view> variables_;
    std::vector<TryRegion> try_regions_;
    uint32_t temporary_count_ = 0;
    /// Of the run-time cache that PHP would have. It serves only the offset that dumps show in JMP_FRAMELESS.
    uint32_t cache_size_ = 0;

private:
    uint32_t encode(const Operand& operand) {
        return operand.is_constant() ? add_literal({operand.value}) : operand.number;
    }

    std::unordered_map<std::string_view, uint32_t> later_variables_;
};

} // namespace zou::compiler
