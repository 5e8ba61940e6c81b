// Every opcode in full, for operands of any kind. The interpreter's handlers and machine code do the common cases
// themselves, and come here for the rest.
#pragma once

#include "runtime/errors.h"
#include "vm/code.h"

namespace zou {

/// Runs one instruction, and returns the next, or null with an exception pending. It consumes the operands either way.
const Instruction* run_operation(Frame* frame, const Instruction* at) noexcept;
/// For the opcodes that return: the value, which the caller then owns, or undef with an exception pending.
Value run_return_operation(Frame* frame, const Instruction* at) noexcept;

/// The array or object with the cell whose address a write fetch has just given. The next operation holds it, so that
/// an error handler cannot free the cell before it is written.
extern constinit Counted* owner_of_fetched_cell;

/// What the body of an operation sees. It borrows its operands and returns its result, and may unwind.
class Operation {
public:
    using Body = Owned (*)(Operation&);

    Operation(Frame* frame, const Instruction* at) : frame(frame), at(at) {}

    Frame* const frame;
    const Instruction* const at;

    // An operand's value, never a reference. An undefined variable warns and gives null; an unused operand is undef.
    Value op1() { return read(at->op1_kind, at->op1, held_[0]); }
    Value op2() { return read(at->op2_kind, at->op2, held_[1]); }
    Value data() { return read(at->data().op1_kind, at->data().op1, held_[2]); }
    /// Without the warning.
    Value op1_quietly();

    // The cell that an operand stands for, to write to. It may hold a reference, or be undef.
    Value& place1() { return place(at->op1_kind, at->op1); }
    Value& place2() { return place(at->op2_kind, at->op2); }
    Value& data_place() { return place(at->data().op1_kind, at->data().op1); }
    /// The same, but an undefined variable warns and becomes null.
    Value& defined_place1();
    /// Warns if the first operand is an undefined variable.
    void check_op1_is_defined();

    Value& slot(Operand operand) const { return slot_at(frame, operand); }
    Frame* callee() const { return frame_at(frame, at->callee); }
    Function* function() const { return frame->function; }
    const Code& code() const { return code_at(frame->function, at); }
    Class* scope() const { return frame->function->scope; }
    bool is_strict() const { return frame->function->is(modifier::strict_types); }
    bool has_flag(uint32_t flag) const { return (at->extended & flag) != 0; }
    /// `$this`, or an error.
    Object* self() const;
    /// The class that an operand of role `Class` means. Null only if it is not found and `autoloads` is off.
    Class* class_operand(OperandKind kind, Operand operand, bool autoloads = true) const;
    String* variable_name(Operand operand) const;

    void jump() { next_ = at->jump_target(); }
    void jump_to(const Instruction* target) { next_ = target; }
    /// The body has dealt with its temporaries itself.
    void keep_operands() { keeps_operands_ = true; }
    /// The body has written its result itself, or has none yet.
    void keep_result() { keeps_result_ = true; }

private:
    friend const Instruction* run_operation(Frame*, const Instruction*) noexcept;
    friend Value run_return_operation(Frame*, const Instruction*) noexcept;

    Value run() noexcept;
    ZOU_INLINE Value read(OperandKind kind, Operand operand, Value& held) {
        if (kind == OperandKind::Const || kind == OperandKind::Tmp)
            return {cell_of(frame, kind, operand).tag, cell_of(frame, kind, operand).bits};
        return kind == OperandKind::Unused ? Value::undef() : read_variable(kind, operand, held);
    }
    Value read_variable(OperandKind kind, Operand operand, Value& held);
    Value& place(OperandKind kind, Operand operand);
    void warn_undefined(Operand operand) const;

    const Instruction* next_ = nullptr;
    /// Counts of the variables read, since user code in the middle of the operation may reassign them.
    Value held_[3];
    bool keeps_operands_ = false;
    bool keeps_result_ = false;
};

/// `self`, `parent` or `static` in `frame`.
Class* relative_class(const Frame* frame, uint32_t fetch);

// Each family of opcodes gives the bodies of its own, and null for others.
Operation::Body value_operation(Opcode opcode);
Operation::Body variable_operation(Opcode opcode);
Operation::Body element_operation(Opcode opcode);
Operation::Body member_operation(Opcode opcode);
Operation::Body control_operation(Opcode opcode);
Operation::Body loop_operation(Opcode opcode);
Operation::Body call_operation(Opcode opcode);
Operation::Body argument_operation(Opcode opcode);
Operation::Body function_operation(Opcode opcode);
Operation::Body declaration_operation(Opcode opcode);

/// The reference that `=&` binds to, or null after PHP's notice if the source is a call's plain result.
Reference* reference_to_bind(Operation& op, Value& source);
/// Whether the pending CHECK_FUNC_ARG found a by-reference parameter.
inline bool fetches_for_reference(const Frame* callee) { return callee->call_info != 0; }

} // namespace zou
