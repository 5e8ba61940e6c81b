// `foreach` by value over arrays and generators.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"

namespace zou::jit {

bool Builder::translate_reset() {
    if (!(expected(op1()) & types::array)) return false;
    const Val array = read(op1(), types::array);
    set(slot_of(at()->result) + 1, literal(0));
    return finish(array);
}

bool Builder::translate_fetch() {
    const TypeMask subject = expected(op1());
    if (!(subject & (types::array | types::object))) return false;
    if (has_had_both(op1(), types::array, types::object))
        return translate_both_ways(op1(), types::object, &Builder::translate_fetch);
    narrow_slot(slot_of(at()->op1) + 1, types::integer);
    // Of all objects, only a generator is kept in the loop's first slot.
    subject& types::array ? fetch_from_array() : fetch_from_generator();
    return true;
}

/// Stores a borrowed value in the loop's variable, and gives the key. Its requirements come first.
void Builder::deliver(const Val& value, const Val& key, Ref next_position) {
    std::optional<Place> place;
    Val old;
    if (at()->op2_kind == OperandKind::Cv) {
        place = place_of(op2());
        old = content(*place, types::mixed | types::undef);
    }
    set(slot_of(at()->op1) + 1, typed(types::integer, next_position));
    if (at()->has_result()) set_result(key);
    place ? assign(*place, old, {}, value) : set(slot_of(at()->op2), value);
}

void Builder::fetch_from_array() {
    const uint32_t subject = slot_of(at()->op1);
    Val array = read(op1(), types::array);
    const Ref position = peek(subject + 1).bits;
    const SeenTypes layouts = step_->is_careful ? seen::layouts : op1().seen & seen::layouts;
    if (layouts == seen::list) {
        require(is_list(array), "an array that is a list", ExitKind::WrongType);
        array = refine(array, types::array, nullptr, Val::is_list);
    }
    const bool is_plain = array.facts & Val::is_list;
    if (is_plain || layouts == seen::packed) {
        if (!is_plain) require(is_packed(array), "a packed list", ExitKind::WrongType);
        go_to_if({Test::AboveOrEqual, position, size_of(array)}, at()->jump_target());
        return deliver_element(is_plain ? load_cell(list_element(array.bits, position))
                                        : packed_element(array, position),
                               typed(types::integer, position), position);
    }
    const bool may_be_packed = layouts & seen::packed;
    if (!may_be_packed) require(!is_packed(array), "a list that is not packed", ExitKind::WrongType);

    // The position of the next element, the end, and the element's cell.
    Join next(*this);
    const Ref size = size_of(array);
    if (may_be_packed)
        next.arrive_if(is_packed(array),
                       {position, size, address_of({array.bits, Layout::list_elements, position, 3})});
    next.arrive_if(!is_map(array), {position, size, address_of(list_element(array.bits, position))});
    const Ref used = load(4, field(array.bits, Layout::map_used));
    Join filled(*this);
    filled.arrive_if({Test::Equal, used, size}, {position});
    const Ref found = filled.finish({call(helpers::seek, array.bits, position)});
    const auto bucket_in = [this](Ref map, Ref number) {
        return address_of({map, Layout::map_buckets, address_of({number, 0, number, 1}), 3});
    };
    next.finish({found, used, bucket_in(array.bits, found)});
    go_to_if({Test::AboveOrEqual, next[0], next[1]}, at()->jump_target());

    Val element = typed(types::variable, load(8, {next[2]}), Hold::Borrowed);
    element.tag = load(4, field(next[2], offsetof(Value, tag)));
    if (may_be_packed) element.tag = select(is_packed(array), layout_of(array), element.tag);
    Val key;
    if (at()->has_result()) {
        Join either(*this);
        const Ref int_tag = constant(static_cast<int>(Tag::Int)), string_tag = constant(static_cast<int>(Tag::String));
        either.arrive_if(compare(Test::Below, layout_of(array), Layout::record), {next[0], int_tag});
        const BlockId is_record = branch_off(!is_map(array), !(layouts & seen::record));
        const Condition is_string = compare(Test::AnyBits, load(1, field(next[2], offsetof(Value, spare) + 3)), 0x80);
        either.arrive({load(8, field(next[2], Layout::bucket_key)), select(is_string, string_tag, int_tag)});
        switch_to(is_record);
        const Ref shape = load(4, field(array.bits, Layout::array_detail));
        either.finish({load(8, field(bucket_in(shape, next[0]), Layout::bucket_key)), string_tag});
        key = typed(types::integer | types::string, either[0]).held(Hold::PartOf, subject);
        key.tag = either[1];
    }
    deliver_element(element, key, next[0]);
}

void Builder::deliver_element(const Val& element, const Val& key, Ref position) {
    const Val value = read_element_value(element);
    const bool is_fixed = !expects_references() || !element.may_be(types::reference);
    deliver(is_fixed ? value.held(Hold::PartOf, slot_of(at()->op1)) : value, key, binary_imm(Ir::Add, position, 1));
}

void Builder::fetch_from_generator() {
    const uint32_t subject = slot_of(at()->op1);
    const Ref object = read(op1(), types::object).bits;
    const Ref has_begun = peek(subject + 1).bits;
    // With this position, the interpreter takes the value that is current, should a guard below fail.
    set(subject + 1, literal(0));
    before_call();
    note_position();
    const auto leave_if_ended = [this](Ref leaf) {
        guard(is_set(leaf), snapshot(ExitKind::Throw));
        go_to_if(compare(Test::Equal, load(1, field(leaf, offsetof(Generator, state))),
                         static_cast<int>(Generator::State::Finished)),
                 at()->jump_target());
    };
    const Ref leaf = resume_generator(object, frame_address(activation_->base), frame_address(activation_->end()),
                                      has_begun, std::nullopt, leave_if_ended);
    const Val value = read_element_value(load_cell(field(leaf, offsetof(Generator, current))));
    const Val key = at()->has_result() ? refine(load_cell(field(leaf, offsetof(Generator, key))), types::mixed) : Val();
    deliver(value, key, constant(1));
}

/// The borrowed value of an element that is not undef.
Val Builder::read_element_value(const Val& element) {
    const Val val = refine(element, types::mixed | types::reference);
    return expects_references() ? dereference(val) : narrow(val, types::mixed, ExitKind::WrongGuess);
}

bool Builder::translate_loop_end() {
    const uint32_t subject = slot_of(at()->op1);
    if (!(expected(op1()) & types::array) || is_in_reference(op1())) return false;
    narrow_slot(subject, types::array);
    const Val ended = remove(subject);
    if (at()->extended & op_flag::free_on_return) {
        // The loop's live range goes on.
        set(subject, uncounted(types::null));
    } else {
        remove(subject + 1);
    }
    release(ended);
    return true;
}

} // namespace zou::jit
