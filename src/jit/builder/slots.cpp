// Loading, storing and counting the values of slots.
#include "jit/builder/frames.h"
#include "vm/generator.h"

namespace zou::jit {

namespace {

constexpr TypeMask without_payload = types::undef | types::null;

} // namespace

Address Frames::address_of_slot(uint32_t index) {
    if (index < compilation_.first_stack_slot) return field(frame_pointer(), index * sizeof(Value));
    const Ref top = load_steady(
        8, field(frame_pointer(), int32_t{offsetof(Generator, stack_top)} - Generator::distance_to_frame()));
    return field(top, (index - compilation_.first_stack_slot) * sizeof(Value));
}

/// Whether other code can reach the slot by name.
bool Frames::is_exposed(uint32_t index) const {
    return has_variable_table(compilation_.function) && index >= Activation::header_slots &&
           index < Activation::header_slots + compilation_.function->code->variable_count;
}

Ref Frames::load_tag(uint32_t index) {
    Val& val = state_.slots[index].val;
    if (!val.tag && !types::is_single(val.types)) val.tag = load(4, address_of_slot(index) + offsetof(Value, tag));
    return tag_of(val);
}

Val Frames::peek(uint32_t index) {
    Slot& slot = state_.slots[index];
    if (slot.is_dead()) set_in_memory(index, types::mixed); // Only `finally` makes a live temporary look dead.
    if (!slot.val.bits) {
        const Rep rep = slot.val.is(types::floating) ? Rep::Float : Rep::Word;
        slot.val.bits = slot.val.is(without_payload) ? constant(0) : load(8, address_of_slot(index), rep);
    }
    load_tag(index);
    if (slot.val.hold == Hold::Immortal) return slot.val;
    return is_exposed(index) ? slot.val.held(Hold::Borrowed) : slot.val.held(Hold::CopyOf, index);
}

Val Frames::literal(Value value) {
    const Ref bits =
        value.is_float() ? float_constant(value.as_float()) : constant(value.is_null_or_undef() ? 0 : value.as_int());
    Val val = typed(types::of(value.tag), bits, Hold::Immortal);
    if (value.is_array() && value.as_array()->has_list_layout()) val.facts = Val::is_list;
    return val;
}

void Frames::set(uint32_t index, const Val& val) {
    Slot& slot = state_.slots[index];
    if (!slot.is_dirty)
        slot.stored_tag =
            types::is_single(slot.val.types) ? static_cast<uint8_t>(types::tag_in(slot.val.types)) : Slot::unknown_tag;
    slot.val = val.may_be(types::counted) ? val : val.held(Hold::Owned);
    slot.version = ++versions_;
    slot.is_dirty = true;
    if (slot.val.is_anchored()) state_.slots[val.anchor].may_be_anchor = true;
    if (is_exposed(index)) own(index);
}

void Frames::set_in_memory(uint32_t index, TypeMask types) { state_.slots[index] = {typed(types, 0), ++versions_}; }

void Frames::detach(uint32_t index) {
    if (!std::exchange(state_.slots[index].may_be_anchor, false)) return;
    for (uint32_t other = 0; other < state_.slots.size(); ++other)
        if (known(other).is_anchored() && known(other).anchor == index) own(other);
}

Val Frames::remove(uint32_t index) {
    Slot& slot = state_.slots[index];
    bool owns = slot.val.hold == Hold::Owned && slot.val.may_be(types::counted);
    for (uint32_t other = 0; slot.may_be_anchor && other < state_.slots.size(); ++other) {
        Val& dependent = state_.slots[other].val;
        if (!dependent.is_anchored() || dependent.anchor != index) continue;
        if (!dependent.may_be(types::counted)) {
            dependent.hold = Hold::Owned;
        } else if (owns && dependent.hold == Hold::CopyOf) {
            // The copy takes over the count, and the place of the anchor.
            dependent.hold = Hold::Owned;
            slot.val = slot.val.held(Hold::CopyOf, other);
            owns = false;
        } else if (owns) {
            own(other);
        } else if (slot.val.is_anchored()) {
            dependent = dependent.held(std::max(dependent.hold, slot.val.hold), slot.val.anchor);
            state_.slots[slot.val.anchor].may_be_anchor = true;
        } else {
            dependent.hold = slot.val.hold == Hold::Immortal ? Hold::Immortal : Hold::Borrowed;
        }
    }
    const Val val = owns ? peek(index).held(Hold::Owned) : slot.val.held(Hold::Immortal);
    if (is_variable_[index]) {
        slot.may_be_anchor = false;
        set(index, uncounted(types::undef));
    } else {
        slot = {};
    }
    return val;
}

Val Frames::owned(const Val& val) {
    if (val.lacks_count()) append({.op = Ir::Retain, .inputs = {val.bits, val.is(types::counted) ? 0 : val.tag}});
    return val.held(Hold::Owned);
}

void Frames::own(uint32_t index) {
    if (known(index).lacks_count()) owned(peek(index));
    state_.slots[index].val.hold = Hold::Owned;
}

void Frames::own_borrowed(TypeMask of_types) {
    for (uint32_t index = 0; index < state_.slots.size(); ++index)
        if (known(index).hold == Hold::Borrowed && known(index).may_be(of_types)) own(index);
}

void Frames::flush(uint32_t index) {
    Slot& slot = state_.slots[index];
    if (!std::exchange(slot.is_dirty, false)) return;
    const Address address = address_of_slot(index);
    if (!slot.val.is(without_payload)) store(8, address, slot.val.bits);
    const bool has_that_tag = slot.stored_tag != Slot::unknown_tag && slot.val.types == 1u << slot.stored_tag;
    if (!slot.val.is(types::word) && !has_that_tag) store(4, address + offsetof(Value, tag), tag_of(slot.val));
}

void Frames::flush_everything() {
    for (uint32_t index = Activation::header_slots; index < state_.slots.size(); ++index) {
        own(index);
        flush(index);
    }
}

void Frames::surrender(uint32_t index) {
    detach(index);
    own(index);
    flush(index);
}

Val Frames::refine(Val val, TypeMask types, Class* klass, uint8_t facts) {
    const Val before = val;
    if (val.is(types) && !klass && !facts) return val;
    // Code that no value can reach must still be well formed, and must not take a constant for an address.

    val.types = static_cast<uint16_t>(val.may_be(types) ? val.types & types : types);
    if (val.is(types::floating) != before.is(types::floating))
        val.bits = unary(val.is(types::floating) ? Ir::BitsToFloat : Ir::FloatToBits, val.bits);
    if (!before.may_be(types) && val.may_be(types::counted)) val.bits = load(8, absolute(&zero_word));
    if (!types::is_single(val.types) && types::is_single(before.types)) val.tag = tag_of(before);
    if (klass) val.klass = klass;
    val.facts |= facts;

    const auto update = [&](Val& copy) {
        if (copy.bits != before.bits || graph().is_constant(before.bits)) return;
        if (klass) copy.klass = klass;
        copy.facts |= facts;
        if (copy.types != before.types || copy.tag != before.tag) return;
        copy.bits = val.bits;
        copy.tag = val.tag;
        copy.types = val.types;
    };
    for (Slot& slot : state_.slots) update(slot.val);
    for (KnownCell& cell : state_.cells) update(cell.val);
    return val;
}

void Frames::refine_slot(uint32_t index, TypeMask types) {
    Val& val = state_.slots[index].val;
    if (val.bits) {
        load_tag(index);
        val = refine(val, types);
    } else {
        val.types = static_cast<uint16_t>(val.may_be(types) ? val.types & types : types);
    }
}

void Frames::release(const Val& val, bool was_in_heap) {
    if (val.hold != Hold::Owned || !val.may_be(types::counted)) return;
    const bool may_run_destructor = val.may_be(types::containers);
    if (may_run_destructor || was_in_heap) own_borrowed(may_run_destructor ? types::counted : types::string);
    if (may_run_destructor) flush_exposed_variables();
    append({.op = Ir::Release,
            .inputs = {val.bits, val.is(types::counted) ? 0 : val.tag},
            .snapshot = may_run_destructor ? snapshot(ExitKind::Publish) : 0});
    if (!may_run_destructor) return;
    state_.cells.clear();
    forget_exposed_variables();
    may_have_thrown_ = true;
}

void Frames::flush_exposed_variables() {
    for (uint32_t index = Activation::header_slots; is_exposed(index); ++index) flush(index);
}

void Frames::forget_exposed_variables() {
    for (uint32_t index = Activation::header_slots; is_exposed(index); ++index) set_in_memory(index, types::variable);
}

} // namespace zou::jit
