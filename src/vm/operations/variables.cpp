// Variables and temporaries: assigning, stepping, binding, unsetting, and finding them by name.
#include "runtime/conversions.h"
#include "runtime/operators.h"
#include "runtime/symbols.h"
#include "vm/operation.h"
#include "vm/variable_table.h"

namespace zou {

namespace {

using enum Opcode;

Owned nothing(Operation&) { return {}; }

Owned assign_variable(Operation& op) {
    Owned value = op.op2();
    Value& cell = op.place1();
    if (cell.is_reference() && cell.as_reference()->type_sources)
        coerce_for_reference(cell.as_reference(), value, op.is_strict());
    Owned result = op.at->has_result() ? value : Owned();
    replace(cell.deref_cell(), std::move(value));
    return result;
}

Owned assign_reference(Operation& op) {
    if (op.at->op1_kind == OperandKind::Var && !op.slot(op.at->op1).is_indirect())
        throw_error("Cannot assign by reference to an array dimension of an object");
    Value& source = op.place2();
    if (Reference* reference = reference_to_bind(op, source)) {
        Owned result = reference;
        replace(op.place1(), reference);
        return result;
    }
    assign(op.place1(), source, op.is_strict());
    return source;
}

Owned update_variable(Operation& op) {
    const Value operand = op.op2();
    Value& cell = op.defined_place1();
    update_place({&cell}, static_cast<Opcode>(op.at->extended), operand, op.is_strict());
    return op.at->has_result() ? cell.deref() : Value();
}

Owned step_variable(Operation& op) {
    const Opcode opcode = op.at->opcode;
    Value& cell = op.defined_place1();
    Owned before = cell.deref();
    step_place({&cell}, opcode == PRE_INC || opcode == POST_INC, op.is_strict());
    return opcode == POST_INC || opcode == POST_DEC ? before : Owned(cell.deref());
}

Owned separate(Operation& op) {
    Value& cell = op.slot(op.at->op1);
    if (cell.is_reference()) replace(cell, decay(cell));
    op.keep_result();
    return {};
}

bool passes_test(const Operation& op, Value value) {
    return op.has_flag(op_flag::is_empty) ? !to_bool(value) : !value.deref().is_null_or_undef();
}

VariableTable& table_for(const Operation& op) {
    return op.has_flag(op_flag::global) ? global_variable_table() : variable_table_of(op.frame);
}

Owned fetch_by_name(Operation& op) {
    Opcode opcode = op.at->opcode;
    if (opcode == FETCH_FUNC_ARG) opcode = fetches_for_reference(op.callee()) ? FETCH_W : FETCH_R;
    const bool reads = opcode == FETCH_R || opcode == FETCH_IS;
    const Rc<String> name = to_string(op.op1());
    if (op.has_flag(op_flag::keep_name)) op.keep_operands();
    VariableTable& table = table_for(op);

    if (Value* cell = table.find(name)) return reads ? cell->deref() : Value::indirect(cell);
    if (name->view() == "this" && !op.has_flag(op_flag::global)) {
        if (!reads) throw_error("Cannot {} $this", opcode == FETCH_UNSET ? "unset" : "re-assign");
        if (Object* self = op.frame->context().object()) return self;
    }
    if (opcode == FETCH_R || opcode == FETCH_RW)
        warning("Undefined {}variable ${}", op.has_flag(op_flag::global) ? "global " : "", name->view());
    if (reads || opcode == FETCH_UNSET) return {};
    Value& cell = table.cell(name);
    if (cell.is_undef()) cell = Value::null();
    return Value::indirect(&cell);
}

Owned test_by_name(Operation& op) {
    const Rc<String> name = to_string(op.op1_quietly());
    const Value* cell = table_for(op).find(name);
    return passes_test(op, cell ? *cell : Value::null());
}

void unset(Value& cell) { replace(cell, Owned::adopt(Value::undef())); }

Owned unset_by_name(Operation& op) {
    const Rc<String> name = to_string(op.op1());
    if (Value* cell = table_for(op).find(name)) unset(*cell);
    return {};
}

Owned bind_global(Operation& op) {
    replace(op.place1(), Reference::wrap(global_variable_table().cell(op.op2().as_string())));
    return {};
}

Owned fetch_constant(Operation& op) {
    Value& cached = *op.at->cached<Value>();
    if (!cached.is_undef()) return cached;
    const std::string_view name = op.op2().as_string()->view();
    const Constant* constant = find_constant(name);
    if (!constant && (op.at->op1 & op_flag::unqualified)) constant = find_constant(name.substr(name.rfind('\\') + 1));
    if (!constant) throw_error("Undefined constant \"{}\"", name);
    if (constant->is_deprecated) {
        report_deprecated_constant(*constant);
        return constant->value;
    }
    return cached = constant->value;
}

} // namespace

Reference* reference_to_bind(Operation& op, Value& source) {
    if (!op.has_flag(op_flag::returns_function) || source.is_reference()) return Reference::wrap(source);
    notice("Only variables should be assigned by reference");
    return nullptr;
}

Operation::Body variable_operation(Opcode opcode) {
    if (opcode >= FETCH_R && opcode <= FETCH_UNSET) return fetch_by_name;
    if (opcode >= PRE_INC && opcode <= POST_DEC) return step_variable;
    switch (opcode) {
    case NOP:
    case OP_DATA:
    case CHECK_UNDEF_ARGS: return nothing;
    case FREE:
        return [](Operation& op) -> Owned {
            // An early release leaves the live range going on.
            return Owned::adopt(std::exchange(op.slot(op.at->op1), Value::null()));
        };
    case QM_ASSIGN:
    case CHECK_VAR: return [](Operation& op) -> Owned { return op.op1(); };
    case COPY_TMP: return [](Operation& op) -> Owned { return op.slot(op.at->op1); };
    case SEPARATE: return separate;
    case MAKE_REF:
        return [](Operation& op) -> Owned {
            const bool is_variable = op.at->op1_kind == OperandKind::Cv || op.slot(op.at->op1).is_indirect();
            return is_variable ? Value(Reference::wrap(op.place1())) : op.place1();
        };
    case ASSIGN: return assign_variable;
    case ASSIGN_REF: return assign_reference;
    case ASSIGN_OP: return update_variable;
    case UNSET_CV: return [](Operation& op) -> Owned { return unset(op.slot(op.at->op1)), Owned(); };
    case UNSET_VAR: return unset_by_name;
    case ISSET_ISEMPTY_CV: return [](Operation& op) -> Owned { return passes_test(op, op.op1_quietly()); };
    case ISSET_ISEMPTY_VAR: return test_by_name;
    case ISSET_ISEMPTY_THIS:
        return [](Operation& op) -> Owned { return !op.frame->context().object() == op.has_flag(op_flag::is_empty); };
    case FETCH_THIS: return [](Operation& op) -> Owned { return op.self(); };
    case FETCH_GLOBALS: return [](Operation&) -> Owned { return global_variable_table().to_array(); };
    case FETCH_CONSTANT: return fetch_constant;
    case BIND_GLOBAL: return bind_global;
    default: return nullptr;
    }
}

} // namespace zou
