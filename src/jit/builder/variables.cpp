// Assignment, constants, static and captured variables.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "runtime/name_lookup.h"
#include "runtime/request.h"
#include "runtime/symbols.h"

namespace zou::jit {

using enum Opcode;

void Builder::assign(const Place& place, const Val& old, Input source, const Val& val) {
    const bool gives_value = at()->has_result() && at()->opcode != FE_FETCH_R;
    if (!place.slot) {
        const Val stored = take(source, val);
        store_cell(place.cell, stored, old.types);
        if (gives_value) set_result(stored.held(Hold::Borrowed));
        return release(old.held(Hold::Owned), true);
    }
    // The new value must not rest on the one that it replaces.
    const bool rests_on_old = val.is_anchored() && val.anchor == place.slot;
    const Val kept = rests_on_old || (val.hold == Hold::Borrowed && is_exposed(place.slot)) ? owned(val) : val;
    const Val replaced = remove(place.slot);
    set(place.slot, kept);
    consume(source);
    if (gives_value) set_result(peek(place.slot));
    release(replaced, is_exposed(place.slot));
}

bool Builder::translate_assign() {
    if (at()->result_kind == OperandKind::Var) return false;
    const TypeMask old_types = worth_assuming(op1(), types::mixed | types::undef);
    const std::optional<Place> place = place_of(op1());
    if (!place) return false;
    // A variable's first assignment has told the profile nothing about the later ones.
    const Val old = content(*place, old_types == types::undef ? types::mixed | types::undef : old_types);
    assign(*place, old, op2(), read(op2()));
    consume(op1());
    return true;
}

bool Builder::translate_move(uint32_t destination) {
    set(destination, read(op1()));
    consume(op1());
    return true;
}

bool Builder::translate_free() {
    const Val freed = remove(slot_of(at()->op1));
    // After an early release the live range goes on.
    if (at()->extended & op_flag::free_on_return) set(slot_of(at()->op1), uncounted(types::null));
    release(freed);
    return true;
}

/// The value of a constant's cell, which has been evaluated.
Val Builder::constant_in(const Value* cell) {
    if (differs_by_request(cell)) {
        step_->is_careful = true;
        return narrow(load_cell(absolute(cell)), types::of(cell->tag)).held(Hold::Immortal);
    }
    if (cell->is_counted() && !cell->as_counted()->is_permanent())
        return typed(types::of(cell->tag), load(8, absolute(cell)), Hold::Immortal);
    return literal(*cell);
}

bool Builder::translate_constant() {
    const Value* cell = at()->cached<Value>();
    return !cell->is_undef() && finish(constant_in(cell));
}

bool Builder::translate_defined() {
    const String* name = literal_at(at()->op1).as_string();
    return !differs_by_file(name) && finish(is_set(call(helpers::is_constant_defined, pointer(name))));
}

bool Builder::translate_binding() {
    const uint32_t variable = slot_of(at()->op1);
    if (op2().is_used() || known(variable).may_be(types::counted)) return false;
    const size_t offset = (at()->extended >> op_flag::index_shift) * sizeof(Value);
    const bool is_closure = activation_->function->is(modifier::closure);
    const Address cell = is_closure ? field(peek(activation_->base).bits, sizeof(Object)) + offset
                                    : absolute(activation_->code.statics) + offset;

    // Once bound, such a cell never changes.
    const bool by_reference = at()->opcode != BIND_STATIC || (at()->extended & op_flag::by_reference);
    const Val val = narrow(load_cell(cell), by_reference ? types::reference : types::mixed, ExitKind::WrongGuess);
    set(variable, is_closure ? val.held(Hold::PartOf, activation_->base) : val.held(Hold::Immortal));
    if (at()->opcode == BIND_STATIC) return true;
    go_to(at()->jump_target());
    step_->has_ended = true;
    return true;
}

/// Each request looks the name up once. Top-level code may hold the global in registers, so it takes the full
/// operation.
bool Builder::translate_global() {
    const uint32_t variable = slot_of(at()->op1);
    if (known(variable).may_be(types::counted)) return false;
    for (const Activation* activation = activation_; activation; activation = activation->caller)
        if (has_variable_table(activation->function)) return false;
    Value*** const found = allocate_request_slots<Value**>();
    Join bound(*this), unbound(*this, 0);
    const Ref location = load(8, absolute(found));
    unbound.arrive_if(!is_set(location));
    const Address cell = field(load(8, field(location, 0)), 0);
    unbound.arrive_if(compare(Test::NotEqual, load(4, cell + offsetof(Value, tag)), static_cast<int>(Tag::Reference)));
    bound.arrive({load(8, cell)});
    unbound.resume();
    const Ref name = pointer(literal_at(at()->op2).as_string());
    const Ref reference = bound.finish({call(helpers::global_reference, name, pointer(found))});
    state_.cells.clear();
    set(variable, owned(typed(types::reference, reference, Hold::Borrowed)));
    return true;
}

/// Makes a variable a reference, unless it is one.
Val Builder::reference_to_variable(Input input) {
    const uint32_t index = slot_of(input.operand);
    if (is_in_reference(input) && !(input.seen & seen::direct)) narrow_slot(index, types::reference);
    if (!known(index).is(types::reference)) {
        surrender(index);
        Join wrapped(*this);
        wrapped.arrive_if(has_type(load_tag(index), known(index).types, types::reference));
        call(helpers::make_reference, address_of(address_of_slot(index)));
        wrapped.finish();
        set_in_memory(index, types::reference);
    }
    return peek(index);
}

/// Makes a variable or a fetched place a reference.
std::optional<Val> Builder::reference_to(Input input) {
    if (input.kind == OperandKind::Cv) return reference_to_variable(input);
    if (input.kind != OperandKind::Var) return std::nullopt;
    const uint32_t index = slot_of(input.operand);
    if (known(index).is(types::reference) && known(index).types) return peek(index);
    if (!known(index).may_be(types::indirect) ||
        (has_variable_table(activation_->function) && !known(index).is(types::indirect)))
        return std::nullopt;
    // The profile does not tell an address from a value, so the full operation stands by.
    step_->is_careful = true;
    narrow_slot(index, types::indirect);

    const Address cell = address_in(peek(index).bits);
    const Val old = load_cell(cell);
    Join reference(*this);
    reference.arrive_if(has_type(tag_of(old), old.types, types::reference), {word_of(old)});
    const Ref wrapped = reference.finish({call(helpers::make_reference, address_of(cell))});
    state_.cells.clear();
    return typed(types::reference, wrapped, Hold::Borrowed);
}

bool Builder::translate_assign_reference() {
    if (at()->opcode == MAKE_REF) {
        const std::optional<Val> reference = reference_to(op1());
        return reference && finish(owned(*reference));
    }
    if (at()->op1_kind != OperandKind::Cv || at()->has_result() || (at()->extended & op_flag::returns_function))
        return false;
    const std::optional<Val> reference = reference_to(op2());
    if (reference) assign({slot_of(at()->op1)}, {}, op2(), *reference);
    return reference.has_value();
}

bool Builder::translate_unset() {
    const uint32_t variable = slot_of(at()->op1);
    release(remove(variable), is_exposed(variable));
    return true;
}

bool Builder::translate_closure() {
    if (at()->opcode == DECLARE_LAMBDA_FUNCTION) {
        Function* function = at()->cached<MemberCache>()->method;
        if (!function) return false;
        const bool has_context = scope() || activation_->function->is(modifier::closure | modifier::top_level);
        const Ref context = has_context ? peek(activation_->base + Activation::context_slot).bits : constant(0);
        Val closure = typed(types::object, call(helpers::new_closure, pointer(function), context));
        closure.klass = builtin_class<"Closure">();
        return finish(closure);
    }
    if (at()->op2_kind != OperandKind::Cv) return false;
    const TypeMask allowed = types::mixed | (at()->extended & op_flag::implicit ? types::undef : 0);
    const Val captured = at()->extended & op_flag::by_reference ? reference_to_variable(op2())
                                                                : read(op2(), worth_assuming(op2(), allowed));
    const size_t offset = sizeof(Object) + (at()->extended >> op_flag::index_shift) * sizeof(Value);
    store_cell(field(peek(slot_of(at()->op1)).bits, 0) + offset, owned(captured));
    return true;
}

} // namespace zou::jit
