#include "vm/operation.h"

#include "runtime/symbols.h"

#include <array>

namespace zou {

constinit Counted* owner_of_fetched_cell = nullptr;

namespace {

bool follows_fetch_of_cell(Frame* frame, const Instruction* at) {
    if (at->op1_kind != OperandKind::Var || !slot_at(frame, at->op1).is_indirect()) return false;
    const Instruction& fetch = at[-1];
    return fetch.opcode >= Opcode::FETCH_DIM_W && fetch.opcode <= Opcode::FETCH_OBJ_UNSET && fetch.result == at->op1;
}

constinit std::array<Operation::Body, 256> bodies{};

ZOU_COLD Operation::Body find_body(Opcode opcode) {
    for (auto family : {value_operation, variable_operation, element_operation, member_operation, control_operation,
                        loop_operation, call_operation, argument_operation, function_operation, declaration_operation})
        if (Operation::Body body = family(opcode)) return bodies[static_cast<size_t>(opcode)] = body;
    __builtin_trap();
}

} // namespace

void Operation::warn_undefined(Operand operand) const {
    warning("Undefined variable ${}", variable_name(operand)->view());
}

String* Operation::variable_name(Operand operand) const {
    return intern(function()->def->variables[slot_index(operand)]);
}

Value Operation::read_variable(OperandKind kind, Operand operand, Value& held) {
    const Value value = place(kind, operand).deref();
    if (value.is_undef()) [[unlikely]] {
        if (kind == OperandKind::Cv && slot_index(operand) < function()->def->variables.size()) warn_undefined(operand);
        return Value::null();
    }
    replace(held, value);
    return value;
}

Value Operation::op1_quietly() {
    return at->op1_kind == OperandKind::Cv && slot(at->op1).is_undef() ? Value::null() : op1();
}

Value& Operation::place(OperandKind kind, Operand operand) {
    Value& cell = cell_of(frame, kind, operand);
    return cell.is_indirect() ? *cell.as_indirect() : cell;
}

void Operation::check_op1_is_defined() {
    if (at->op1_kind == OperandKind::Cv && slot(at->op1).is_undef()) warn_undefined(at->op1);
}

Value& Operation::defined_place1() {
    check_op1_is_defined();
    Value& cell = place1();
    if (cell.is_undef()) cell = Value::null();
    return cell;
}

Object* Operation::self() const {
    Object* object = frame->context().object();
    if (!object) throw_error("Using $this when not in object context");
    return object;
}

Class* relative_class(const Frame* frame, uint32_t fetch) {
    Class* scope = frame->function->scope;
    switch (fetch & class_fetch::kind_mask) {
    case class_fetch::self:
        if (!scope) throw_error("Cannot access \"self\" when no class scope is active");
        return scope;
    case class_fetch::parent:
        if (!scope) throw_error("Cannot access \"parent\" when no class scope is active");
        if (!scope->parent) throw_error("Cannot access \"parent\" when current class scope has no parent");
        return scope->parent;
    default:
        Class* late_static = frame->context().late_static();
        if (!late_static) throw_error("Cannot access \"static\" when no class scope is active");
        return late_static;
    }
}

Class* Operation::class_operand(OperandKind kind, Operand operand, bool autoloads) const {
    if (kind == OperandKind::Unused) return relative_class(frame, operand);
    if (kind != OperandKind::Const) return class_in(slot(operand));
    const ClassOperand& named = class_operand_at(operand);
    if (*named.slot) return *named.slot;
    const std::string_view name = named.name.as_string()->view();
    return autoloads ? require_class(name) : find_class(name);
}

ZOU_INLINE Value Operation::run() noexcept {
    request.frame = frame;
    frame->at = at;
    Body body = bodies[static_cast<size_t>(at->opcode)];
    if (!body) [[unlikely]]
        body = find_body(at->opcode);
    const bool has_data = at->data().opcode == Opcode::OP_DATA;
    next_ = at + 1 + has_data;

    Counted* const owner = follows_fetch_of_cell(frame, at) ? owner_of_fetched_cell : nullptr;
    if (owner) retain(owner);

    Value result;
    try {
        result = body(*this).leak();
    } catch (Unwind) {
        request.frame = frame;
    }

    if (owner) {
        if (result.is_indirect() && !owner->is_shared()) result = retained(*result.as_indirect());
        release(owner);
    }
    for (Value& held : held_) release(held);
    if (!keeps_operands_) {
        if (has_data && is_temporary(at->data().op1_kind)) release(slot(at->data().op1));
        if (is_temporary(at->op1_kind)) {
            const Value container = slot(at->op1);
            // An address inside a temporary that is about to go would dangle.
            if (result.is_indirect() && container.is_counted() && !container.as_counted()->is_shared())
                result = retained(*result.as_indirect());
            release(container);
        }
        if (is_temporary(at->op2_kind)) release(slot(at->op2));
    }
    if (request.exception) [[unlikely]] {
        release(result);
        // CATCH passes a pending exception on to the next one.
        if (at->opcode != Opcode::CATCH || !keeps_result_) next_ = nullptr;
        return Value::undef();
    }
    return result;
}

const Instruction* run_operation(Frame* frame, const Instruction* at) noexcept {
    Operation operation(frame, at);
    const Value result = operation.run();
    if (is_temporary(at->result_kind) && !operation.keeps_result_) {
        if (operation.next_) operation.slot(at->result) = result;
    } else if (result.is_counted()) {
        release(result);
        if (request.exception) return nullptr;
    }
    return operation.next_;
}

Value run_return_operation(Frame* frame, const Instruction* at) noexcept { return Operation(frame, at).run(); }

} // namespace zou
