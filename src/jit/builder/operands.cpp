// Requirements, and reading, writing and consuming operands.
#include "jit/builder/builder.h"
#include "runtime/request_table.h"
#include "vm/tiering.h"

#include <cstring>

namespace zou::jit {

namespace {

Address inside(Ref reference) { return field(reference, offsetof(Reference, value)); }

} // namespace

const Feedback& Builder::feedback(const Instruction* instruction) const {
    return activation_->code.profile->feedback[activation_->code.index_of(instruction)];
}

/// What the optimizer has proved needs no guard.
void Builder::use_facts() {
    const auto learn = [&](Operand operand, TypeMask proved) {
        if (!proved) return;
        const uint32_t slot = slot_of(operand);
        if (known(slot).may_be(proved) && !known(slot).is(proved)) refine_slot(slot, proved);
    };
    learn(at()->op1, facts(at()).op1);
    learn(at()->op2, facts(at()).op2);
    if (describe(at()->opcode).has(effect::has_data)) learn(at()->data().op1, facts(at() + 1).op1);
    // A variable that takes the result is no longer there for its copies to rest on.
    if (at()->result_kind == OperandKind::Tmp && is_variable_[slot_of(at()->result)]) detach(slot_of(at()->result));
}

bool Builder::differs_by_request(const void* address) { return jit_hooks.outlives_request && is_request_slot(address); }

void Builder::assume(const void* address, uint8_t width) {
    if (!differs_by_request(address)) return;
    int64_t expected = 0;
    std::memcpy(&expected, address, width);
    require(compare(Test::Equal, load(width, absolute(address)), expected),
            "a name that means what it did in an earlier request");
}

void Builder::require(Condition condition, const Expectation& expectation, ExitKind kind) {
    if (outcome_of(condition) == true) return;
    if (step_->is_careful) return step_->slow_paths.push_back({branch_off(!condition, true), state_});
    const SnapshotId failed = snapshot(kind);
    guard(condition, failed, expectation);
    if (!context_.is_stressed) return;
    const Ref countdown = binary_imm(Ir::Subtract, load(4, absolute(&stress_countdown)), 1);
    store(4, absolute(&stress_countdown), countdown);
    guard(compare(Test::Greater, countdown, 0), failed);
}

void Builder::require_truly(Condition condition, const Expectation& expectation) {
    const bool is_stressed = std::exchange(context_.is_stressed, false);
    require(condition, expectation);
    context_.is_stressed = is_stressed;
}

Expectation Builder::type_in_slot(uint32_t index, TypeMask wanted) const {
    const bool is_named = index >= activation_->first_variable() && index < activation_->end_of_variables();
    if (!is_named || !graph().notes.are_kept) return {wanted, {}};
    return {wanted, activation_->function->def->variables[index - activation_->first_variable()].view()};
}

Condition Builder::has_type(Ref tag, TypeMask possible, TypeMask wanted) {
    const TypeMask yes = possible & wanted, no = possible & ~wanted;
    if (!yes || !no) return always(yes != 0);
    if (types::is_single(yes)) return compare(Test::Equal, tag, std::countr_zero(yes));
    if (types::is_single(no)) return compare(Test::NotEqual, tag, std::countr_zero(no));
    if (no < (yes & -yes)) return compare(Test::AboveOrEqual, tag, std::countr_zero(yes));
    if (yes < (no & -no)) return compare(Test::Below, tag, std::countr_zero(no));
    return {Test::HasBit, constant(wanted), tag};
}

Val Builder::narrow(const Val& val, TypeMask wanted, ExitKind kind) {
    require(has_type(tag_of(val), val.types, wanted), {wanted, {}}, kind);
    return refine(val, wanted);
}

void Builder::narrow_slot(uint32_t index, TypeMask wanted) {
    if (state_.slots[index].is_dead()) peek(index);
    if (known(index).is(wanted)) return;
    require(has_type(load_tag(index), known(index).types, wanted), type_in_slot(index, wanted), ExitKind::WrongType);
    refine_slot(index, wanted);
}

/// Whether to expect a reference in the operand's slot.
bool Builder::is_in_reference(Input input) const {
    const Val& val = known(slot_of(input.operand));
    return val.may_be(types::reference) && (val.is(types::reference) || (input.seen & seen::reference));
}

bool Builder::has_had_both(Input input, TypeMask one, TypeMask other) const {
    if (!input.is_slot() || is_in_reference(input) || known(slot_of(input.operand)).may_be(types::indirect))
        return false;
    const TypeMask met = known(slot_of(input.operand)).types & input.seen;
    return (met & one) && (met & other);
}

/// The types that the operand's value will probably have.
TypeMask Builder::expected(Input input) const {
    if (!input.is_slot()) return input.is_used() ? types::of(literal_at(input.operand).tag) : types::undef;
    const Val& val = known(slot_of(input.operand));
    const bool is_unknown = !val.types || is_in_reference(input) || val.may_be(types::indirect);
    const TypeMask possible = (is_unknown ? types::variable : val.types) & (types::mixed | types::undef);
    return possible & input.seen ? possible & input.seen : possible;
}

/// What to require of an operand that may be of any `allowed` type: knowing the one type makes later code cheaper.
TypeMask Builder::worth_assuming(Input input, TypeMask allowed) const {
    const TypeMask probable = expected(input) & allowed;
    const bool has_surprised = step_->is_careful || feedback().type_failures || compilation_.surprises > 3;
    if (has_surprised || !probable) return allowed;
    return types::is_single(probable)                 ? probable
           : types::within(probable, ~types::counted) ? allowed & ~types::counted
                                                      : allowed;
}

Val Builder::read(Input input, TypeMask wanted) {
    if (!input.is_slot()) return narrow(literal(literal_at(input.operand)), wanted);
    const uint32_t index = slot_of(input.operand);
    // Where other types have been seen too, the full operation must stand by.
    if (expected(input) & input.seen & ~wanted) step_->is_careful = true;
    if (!is_in_reference(input)) {
        narrow_slot(index, wanted);
        return peek(index);
    }
    if (known(index).is(types::reference) || !(input.seen & seen::direct)) {
        narrow_slot(index, types::reference);
        return narrow(refine(load_cell(inside(peek(index).bits)), types::mixed), wanted);
    }
    return narrow(dereference(peek(index)), wanted);
}

/// The value inside what may be a reference, as a borrowed one.
Val Builder::dereference(const Val& val) {
    if (!val.may_be(types::reference)) return val;
    Join either(*this);
    const BlockId is_reference = branch_off(has_type(tag_of(val), val.types, types::reference), true);
    either.arrive({val.bits, tag_of(val)});
    switch_to(is_reference);
    either.finish({load(8, inside(val.bits)), load(4, inside(val.bits) + offsetof(Value, tag))});
    Val inner = typed((val.types & ~types::reference) | types::mixed, either[0], Hold::Borrowed);
    inner.tag = either[1];
    return inner;
}

/// What the instruction that consumes this one's result has seen.
SeenTypes Builder::seen_in_result() const {
    const auto instructions = activation_->code.instructions;
    const Instruction* const end =
        std::min(at() + 24, static_cast<const Instruction*>(instructions.data() + instructions.size()));
    for (const Instruction* user = at() + 1; at()->has_result() && user != end; ++user) {
        if (user->op1_kind >= OperandKind::Tmp && user->op1 == at()->result) return feedback(user).op1;
        if (user->op2_kind >= OperandKind::Tmp && user->op2 == at()->result) return feedback(user).op2;
    }
    return 0;
}

TypeMask Builder::expected_result() const {
    if (at()->opcode == Opcode::ISSET_ISEMPTY_PROP_OBJ || feedback().type_failures || step_->is_careful ||
        compilation_.surprises > 3)
        return types::mixed;
    const TypeMask seen = seen_in_result() & types::mixed;
    return seen ? seen : types::mixed;
}

/// The value of an element or a property, which is borrowed. One that is missing is null if that is allowed.
Val Builder::read_found(const Val& found, TypeMask possible, bool may_be_missing) {
    Val val = refine(found, possible | types::undef | types::reference);
    if (expects_references()) val = refine(dereference(val), possible | types::undef);
    const TypeMask probable = expected_result() & val.types;
    if (types::is_single(probable) && !(may_be_missing && probable == types::null)) return narrow(val, probable);
    val = narrow(val, types::mixed | (may_be_missing ? types::undef : 0), ExitKind::WrongGuess);
    if (!val.may_be(types::undef)) return val;
    if (val.is(types::undef | types::null)) return uncounted(types::null);
    const Ref tag = select(compare(Test::Equal, val.tag, 0), constant(static_cast<int>(Tag::Null)), val.tag);
    val.types = static_cast<uint16_t>((val.types & ~types::undef) | types::null);
    val.tag = tag;
    return val;
}

std::optional<Builder::Place> Builder::place_of(Input input, bool keeps_type) {
    if (input.kind != OperandKind::Cv && input.kind != OperandKind::Var) return std::nullopt;
    const uint32_t index = slot_of(input.operand);
    Val holder;
    Address home;
    if (input.kind == OperandKind::Var) {
        // The address might be that of a variable whose value is in a register.
        if (has_variable_table(activation_->function) && !known(index).is(types::indirect)) return std::nullopt;
        if (!known(index).may_be(types::indirect)) return std::nullopt;
        narrow_slot(index, types::indirect);
        home = address_in(peek(index).bits);
        if (!(input.seen & seen::reference)) return Place{.cell = home};
        holder = load_cell(home);
    } else {
        if (!is_in_reference(input)) return Place{index};
        if (known(index).is(types::reference) || !(input.seen & seen::direct)) {
            narrow_slot(index, types::reference);
            holder = peek(index);
        } else {
            if (at()->op2 == at()->op1 ||
                (describe(at()->opcode).has(effect::has_data) && at()->data().op1 == at()->op1))
                return std::nullopt;
            // It is written through its address, so from here on nothing is known of it.
            surrender(index);
            holder = peek(index);
            set_in_memory(index, types::variable);
            home = address_of_slot(index);
            state_.cells.clear();
        }
    }
    return place_behind(holder, home, keeps_type);
}

/// The cell inside `holder` if that is a reference, which must have no type to keep to; else `home`, where it is.
Builder::Place Builder::place_behind(const Val& holder, Address home, bool keeps_type) {
    const Condition is_reference = has_type(tag_of(holder), holder.types, types::reference);
    if (!keeps_type) {
        const Ref sources = select(is_reference, address_of(field(word_of(holder), offsetof(Reference, type_sources))),
                                   pointer(&zero_word));
        require(compare(Test::Equal, load(8, address_in(sources)), 0), "no reference to a typed property");
    }
    if (holder.is(types::reference)) return Place{.cell = inside(holder.bits)};
    return Place{.cell = {select(is_reference, address_of(inside(word_of(holder))), address_of(home))}};
}

Val Builder::content(const Place& place, TypeMask wanted) {
    if (!place.slot) return narrow(load_cell(place.cell), wanted);
    narrow_slot(place.slot, wanted);
    return peek(place.slot);
}

void Builder::consume(Input input) {
    if (is_temporary(input.kind)) release(remove(slot_of(input.operand)));
}

Val Builder::take(Input input, const Val& val) {
    if (is_temporary(input.kind) && val.hold == Hold::CopyOf && val.anchor == slot_of(input.operand)) {
        detach(val.anchor);
        own(val.anchor);
        remove(val.anchor);
        return val.held(Hold::Owned);
    }
    const Val counted = owned(val);
    consume(input);
    return counted;
}

void Builder::set_result(const Val& val) { at()->has_result() ? set(slot_of(at()->result), val) : release(val); }

bool Builder::finish(const Val& val) {
    set_result(val);
    consume(op1());
    consume(op2());
    return true;
}

} // namespace zou::jit
