// `foreach` over arrays, generators, iterators and plain objects.
#include "vm/loops.h"

#include "base/scope_exit.h"
#include "runtime/conversions.h"
#include "runtime/properties.h"
#include "runtime/symbols.h"
#include "vm/generator.h"
#include "vm/operation.h"

namespace zou {

namespace {

using enum Opcode;

Owned begin(Operation& op, Value subject, Value state) {
    (&op.slot(op.at->result))[1] = state;
    return subject;
}

Owned begin_with_state(Operation& op, Value subject, std::unique_ptr<ObjectIterator> iterator) {
    return begin(op, subject, Value(Tag::Indirect, reinterpret_cast<uintptr_t>(new LoopState{std::move(iterator)})));
}

Owned skip_loop(Operation& op) {
    op.jump();
    return begin(op, Value::null(), 0);
}

Owned begin_other(Operation& op, Value subject, bool by_reference) {
    if (!subject.is_object()) {
        warning("foreach() argument must be of type array|object, {} given", value_name(subject));
        return skip_loop(op);
    }
    Object* object = subject.as_object();
    // An aggregate often gives a generator, which then needs no iterator around it.
    if (object->klass->protocols.get_iterator && !object->klass->handlers)
        return begin_other(op, iterator_of_aggregate(object), by_reference);
    if (object->klass == Generator::klass() && !by_reference) {
        Generator& generator = Generator::of(object);
        generator.check_traversable(false);
        uint32_t id = take_iterator_id();
        const ScopeExit unless_begun([&id] { give_back_iterator_id(id); });
        generator.rewind();
        (&op.slot(op.at->result))[1].spare = std::exchange(id, 0);
        return begin(op, subject, 0);
    }
    std::unique_ptr<ObjectIterator> iterator = object->klass->is_a(builtin_class<"Traversable">())
                                                   ? make_iterator(object, by_reference)
                                                   : iterate_properties(object, op.scope(), by_reference);
    iterator->rewind();
    if (!iterator->valid()) return skip_loop(op);
    // The iterator holds what it needs; an IteratorAggregate is free to go.
    return begin_with_state(op, Value::null(), std::move(iterator));
}

Owned reset_by_value(Operation& op) {
    const Value subject = op.op1();
    return subject.is_array() ? begin(op, subject, 0) : begin_other(op, subject, false);
}

Owned reset_by_reference(Operation& op) {
    op.check_op1_is_defined();
    Value& place = op.place1();
    if (!place.deref().is_array()) return begin_other(op, Owned(place.is_undef() ? Value() : place.deref()), true);
    Owned literal = op.at->op1_kind == OperandKind::Const ? place : Value();
    return begin_with_state(op, Reference::wrap(literal.is_null() ? place : literal), nullptr);
}

/// Stores the value, and returns the key.
Owned deliver(Operation& op, Owned value, Owned key) {
    Value& target = op.slot(op.at->op2);
    if (op.at->op2_kind != OperandKind::Cv) {
        target = value.leak();
    } else if (op.at->opcode == FE_FETCH_RW) {
        replace(target, std::move(value));
    } else {
        assign(target, std::move(value), op.is_strict());
    }
    return key;
}

Owned end(Operation& op) {
    op.keep_result();
    op.jump();
    return {};
}

Owned fetch_from_iterator(Operation& op, LoopState& state) {
    ObjectIterator& iterator = *state.iterator;
    if (std::exchange(state.has_begun, true)) {
        iterator.next();
        if (!iterator.valid()) return end(op);
    }
    Owned value = iterator.current();
    if (op.at->opcode == FE_FETCH_RW) Reference::wrap(value);
    return deliver(op, std::move(value), op.at->has_result() ? iterator.key() : Owned());
}

Owned fetch_reference(Operation& op, Value& subject, LoopState& state) {
    if (subject.is_object()) return end(op);
    if (!subject.is_array()) {
        warning("foreach() argument must be of type array|object, {} given", value_name(subject));
        return end(op);
    }
    ArrayRc& array = ArrayRc::in(subject);
    Array::Position& next = state.cursor.position_in(array);
    const Array::Position position = array->seek(next);
    if (position == array->end_position()) return end(op);
    next = position + 1;
    return deliver(op, Reference::wrap(array.cell_at(position)), array->key_at(position).to_value());
}

Owned fetch(Operation& op) {
    op.keep_operands();
    Value* loop = &op.slot(op.at->op1);
    if (LoopState* state = loop_state(loop))
        return state->iterator ? fetch_from_iterator(op, *state) : fetch_reference(op, loop->deref_cell(), *state);
    if (loop->is_object()) {
        Generator& generator = Generator::of(loop->as_object());
        const Generator& leaf = std::exchange(loop[1], 1).as_int() ? generator.advance() : generator.started();
        return leaf.state == Generator::State::Finished ? end(op) : deliver(op, leaf.current.deref(), leaf.key);
    }
    if (!loop->is_array()) return end(op);
    const Array* array = loop->as_array();
    const Array::Position position = array->seek(static_cast<Array::Position>(loop[1].as_int()));
    if (position == array->end_position()) return end(op);
    loop[1] = position + 1;
    return deliver(op, array->value_at(position).deref(), array->key_at(position).to_value());
}

Owned free_loop(Operation& op) {
    op.keep_operands();
    end_loop(&op.slot(op.at->op1));
    return {};
}

} // namespace

void end_loop(Value* loop) noexcept {
    const std::unique_ptr<LoopState> state(loop_state(loop));
    loop[1] = 0;
    const uint32_t id = loop[0].is_object() ? loop[1].spare : 0;
    release(std::exchange(loop[0], Value::null()));
    give_back_iterator_id(id);
}

void visit_loop(Value* loop, ValueVisitor visit) {
    visit(loop[0]);
    if (LoopState* state = loop_state(loop); state && state->iterator) state->iterator->visit_values(visit);
}

Operation::Body loop_operation(Opcode opcode) {
    switch (opcode) {
    case FE_RESET_R: return reset_by_value;
    case FE_RESET_RW: return reset_by_reference;
    case FE_FETCH_R:
    case FE_FETCH_RW: return fetch;
    case FE_FREE: return free_loop;
    default: return nullptr;
    }
}

} // namespace zou
