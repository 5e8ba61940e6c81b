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
    const SeenTypes layouts = op1().seen & (seen::list | seen::map);
    if (layouts == seen::list && !step_->is_careful) {
        require(is_list(array), "an array that is a list", ExitKind::WrongType);
        array = refine(array, types::array, nullptr, Val::is_list);
    }
    const Condition has_list_layout = is_list(array);
    const Ref size = load(4, field(array.bits, Layout::array_size));

    // The position of the next element, the end, and the element's cell.
    Join next(*this);
    const Ref in_list = address_of({array.bits, Layout::list_elements, position, std::countr_zero(sizeof(Value))});
    if (outcome_of(has_list_layout) == true) {
        next.finish({position, size, in_list});
    } else {
        next.arrive_if(has_list_layout, {position, size, in_list});
        const Ref used = load(4, field(array.bits, Layout::map_used));
        Join filled(*this);
        filled.arrive_if({Test::Equal, used, size}, {position});
        const Ref found = filled.finish({call(helpers::seek, array.bits, position)});
        next.finish(
            {found, used,
             address_of({array.bits, Layout::map_buckets, binary_imm(Ir::Multiply, found, Layout::bucket_size)})});
    }
    go_to_if({Test::AboveOrEqual, next[0], next[1]}, at()->jump_target());
    if (step_->has_ended) return;

    const Address cell = address_in(next[2]);
    Val value = read_element_value(cell);
    if (!expects_references()) value = value.held(Hold::PartOf, subject);
    Val key = typed(types::integer, next[0]);
    if (at()->has_result() && outcome_of(has_list_layout) != true) {
        Join either(*this);
        const Ref int_tag = constant(static_cast<int>(Tag::Int));
        either.arrive_if(is_list(array), {next[0], int_tag});
        const Condition is_string = compare(Test::AnyBits, load(1, cell + (offsetof(Value, spare) + 3)), 0x80);
        either.finish(
            {load(8, cell + Layout::bucket_key), select(is_string, constant(static_cast<int>(Tag::String)), int_tag)});
        key = typed(types::integer | types::string, either[0]).held(Hold::PartOf, subject);
        key.tag = either[1];
    }
    deliver(value, key, binary_imm(Ir::Add, next[0], 1));
}

void Builder::fetch_from_generator() {
    const uint32_t subject = slot_of(at()->op1);
    const Ref object = read(op1(), types::object).bits;
    const Ref has_begun = peek(subject + 1).bits;
    // With this position, the interpreter takes the value that is current, should a guard below fail.
    set(subject + 1, literal(0));
    before_call();
    note_position();
    const Ref leaf = resume_generator(object, frame_address(activation_->base), frame_address(activation_->end()),
                                      has_begun, std::nullopt);
    after_call();
    const SnapshotId thrown = snapshot(ExitKind::Throw);
    guard(is_set(leaf), thrown);

    go_to_if(compare(Test::Equal, load(1, field(leaf, offsetof(Generator, state))),
                     static_cast<int>(Generator::State::Finished)),
             at()->jump_target());
    const Val value = read_element_value(field(leaf, offsetof(Generator, current)));
    const Val key = at()->has_result() ? refine(load_cell(field(leaf, offsetof(Generator, key))), types::mixed) : Val();
    deliver(value, key, constant(1));
}

/// The borrowed value in a cell that is not undef.
Val Builder::read_element_value(Address cell) {
    const Val val = refine(load_cell(cell), types::mixed | types::reference);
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
