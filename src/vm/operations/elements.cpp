// `$container[$key]` in all its uses, and array literals.
#include "runtime/elements.h"

#include "runtime/operators.h"
#include "vm/operation.h"

namespace zou {

namespace {

using enum Opcode;

Owned read(Operation& op) {
    const bool quiet = op.at->opcode == FETCH_DIM_IS;
    const Value container = quiet ? op.op1_quietly() : op.op1();
    if (container.is_object() && op.function()->is(modifier::initializer))
        throw_error("Cannot use [] on objects in constant expression");
    return read_element(container, op.op2(), quiet);
}

bool is_undefined(const Operation& op, OperandKind kind, Operand operand) {
    return kind == OperandKind::Cv && op.slot(operand).is_undef();
}

/// What is wrong with the container is reported before an undefined key. False if the write is given up.
bool prepare_container(Operation& op) {
    return !is_undefined(op, op.at->op2_kind, op.at->op2) || op.place1().deref().is_counted() ||
           make_array(op.place1());
}

/// An undefined value is reported last, once the element of an array is there.
bool has_undefined_data_for_array(Operation& op) {
    const Value container = op.place1().deref();
    return is_undefined(op, op.at->data().op1_kind, op.at->data().op1) && !container.is_string() &&
           !container.is_object();
}

ZOU_COLD Owned change_with_undefined_data(Operation& op, Value key, Access access) {
    const Owned found = fetch_element_for_write(op.place1(), key, access, DimPurpose::Reference);
    if (!found.is_indirect()) return {};
    Value& cell = *found.as_indirect();
    const Owned kept_array = op.place1().deref();
    const Value value = op.data();
    if (access == Access::Write) return assign_and_keep(cell, value, op.is_strict());
    update_place({&cell}, static_cast<Opcode>(op.at->extended), value, op.is_strict());
    return cell.deref();
}

Owned fetch(Operation& op, Access access) {
    if (access != Access::Write) op.check_op1_is_defined();
    if (access != Access::Unset && !prepare_container(op)) return {};
    const Value key = op.op2();
    Owned found = fetch_element_for_write(op.place1(), key, access, static_cast<DimPurpose>(op.at->extended));
    const Value container = op.place1().deref();
    owner_of_fetched_cell = container.is_counted() ? container.as_counted() : nullptr;
    return found;
}

Owned fetch_for_argument(Operation& op) {
    if (!fetches_for_reference(op.callee())) {
        if (op.at->op2_kind == OperandKind::Unused) throw_error("Cannot use [] for reading");
        return read(op);
    }
    const OperandKind written_as = op.code().op_of(op.at).op1_kind;
    if (written_as == OperandKind::Const || written_as == OperandKind::Tmp)
        throw_error("Cannot use temporary expression in write context");
    return fetch(op, Access::Write);
}

Owned fetch_list_element_for_write(Operation& op) {
    Value& source = op.slot(op.at->op1);
    const Value key = op.op2();
    if (!source.is_indirect() && !source.is_reference()) {
        notice("Attempting to set reference to non referenceable value");
        return read_list_element(source, key);
    }
    return fetch_element_for_write(op.place1(), key, Access::Write, DimPurpose::Reference);
}

Owned write(Operation& op) {
    if (!prepare_container(op)) return {};
    const Value key = op.op2();
    if (has_undefined_data_for_array(op)) return change_with_undefined_data(op, key, Access::Write);
    const Value value = op.data();
    return write_element(op.place1(), key, value, op.is_strict());
}

Owned update(Operation& op) {
    op.check_op1_is_defined();
    if (!prepare_container(op)) return {};
    const Value key = op.op2();
    if (has_undefined_data_for_array(op)) return change_with_undefined_data(op, key, Access::Update);
    const Value operand = op.data();
    return update_element(op.place1(), key, static_cast<Opcode>(op.at->extended), operand, op.is_strict());
}

Owned unset(Operation& op) {
    op.check_op1_is_defined();
    const Value key = op.op2();
    unset_element(op.place1(), key);
    return {};
}

Owned test(Operation& op) {
    const bool asks_empty = op.has_flag(op_flag::is_empty);
    const Value container = op.op1_quietly();
    return has_element(container, op.op2(), asks_empty) != asks_empty;
}

void add_element(Operation& op, ArrayRc& array) {
    Owned value = op.has_flag(op_flag::by_reference) ? Value(Reference::wrap(op.place1())) : op.op1();
    if (op.at->cache) return array.fill(std::move(value));
    if (is_undefined(op, op.at->op2_kind, op.at->op2)) return op.op2(), array.set(String::empty(), std::move(value));
    if (op.at->op2_kind != OperandKind::Unused) return array.set(to_key(op.op2(), Access::Write), std::move(value));
    if (!array.append(std::move(value))) throw_next_index_occupied();
}

Owned init_array(Operation& op) {
    const uint32_t size = op.at->extended >> op_flag::index_shift;
    ArrayRc array = op.at->cache                       ? ArrayRc::record(op.at->cached<Array>())
                    : op.has_flag(op_flag::not_packed) ? ArrayRc::map(size)
                                                       : ArrayRc::list(size);
    if (op.at->op1_kind != OperandKind::Unused) add_element(op, array);
    return array;
}

ArrayRc& array_being_built(const Operation& op) { return ArrayRc::in(op.slot(op.at->result)); }

} // namespace

Operation::Body element_operation(Opcode opcode) {
    switch (opcode) {
    case FETCH_DIM_R:
    case FETCH_DIM_IS: return read;
    case FETCH_DIM_W: return [](Operation& op) { return fetch(op, Access::Write); };
    case FETCH_DIM_RW: return [](Operation& op) { return fetch(op, Access::Update); };
    case FETCH_DIM_UNSET: return [](Operation& op) { return fetch(op, Access::Unset); };
    case FETCH_DIM_FUNC_ARG: return fetch_for_argument;
    case FETCH_LIST_R: return [](Operation& op) { return read_list_element(op.op1(), op.op2()); };
    case FETCH_LIST_W: return fetch_list_element_for_write;
    case ASSIGN_DIM: return write;
    case ASSIGN_DIM_OP: return update;
    case UNSET_DIM: return unset;
    case ISSET_ISEMPTY_DIM_OBJ: return test;
    case INIT_ARRAY: return init_array;
    case ADD_ARRAY_ELEMENT: return [](Operation& op) { return add_element(op, array_being_built(op)), Owned(); };
    case ADD_ARRAY_UNPACK: return [](Operation& op) { return spread_into(array_being_built(op), op.op1()), Owned(); };
    default: return nullptr;
    }
}

} // namespace zou
