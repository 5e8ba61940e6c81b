// Elements of arrays, bytes of strings, and array literals.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"
#include "vm/operation.h"

namespace zou::jit {

using enum Opcode;

constexpr TypeMask nothing = types::null | types::undef;

bool Builder::translate_element_read() {
    const Opcode opcode = at()->opcode;
    const TypeMask container = expected(op1()), keys = key_type(op2());
    const bool is_quiet = opcode == FETCH_DIM_IS;
    if (!keys || !op2().is_used()) return false;
    if (has_had_both(op1(), types::array, types::string))
        return translate_both_ways(op1(), types::string, &Builder::translate_element_read);
    if (is_quiet && has_had_both(op1(), types::array, nothing))
        return translate_both_ways(op1(), types::array, &Builder::translate_element_read);
    if (is_quiet && !(container & types::array) && (container & nothing))
        return read(op1(), nothing), read(op2()), finish(uncounted(types::null));

    if (container & types::array) {
        const Val array = read(op1(), types::array), key = read(op2(), keys);
        const Val found = read_found(find_element(array, op1(), key, is_quiet), types::mixed, is_quiet);
        // An array that a slot keeps cannot change; a reference in it can.
        const bool is_fixed = array.hold != Hold::Borrowed && !expects_references();
        return finish(!is_fixed                      ? found
                      : array.hold == Hold::Immortal ? found.held(Hold::Immortal)
                                                     : found.held(Hold::PartOf, array.anchor));
    }
    if (!(container & types::string) || !(keys & types::integer) || opcode == FETCH_LIST_R) return false;
    const Ref string = read(op1(), types::string).bits, index = read(op2(), types::integer).bits;
    require({Test::Below, index, string_size(string)}, {"an offset inside the string", Witness::Number});
    return finish(byte_string(load(1, {string, Layout::string_bytes, index})));
}

bool Builder::translate_element_test(Input container, Input key, bool counts_null) {
    const TypeMask keys = key_type(key);
    if (!keys) return false;
    if (!counts_null && has_had_both(container, types::array, nothing))
        return translate_both_ways(container, types::array, &Builder::translate_isset_element);
    if (!counts_null && !(expected(container) & ~nothing))
        return read(container, nothing), read(key), finish(always(at()->extended & op_flag::is_empty));
    if (expected(container) == types::string && keys == types::integer && !counts_null &&
        !(at()->extended & op_flag::is_empty)) {
        const Ref string = read(container, types::string).bits, index = read(key, keys).bits;
        require(compare(Test::GreaterOrEqual, index, 0), {"an offset that is not negative", Witness::Number});
        return finish({Test::Less, index, string_size(string)});
    }
    if (!(expected(container) & types::array)) return false;
    const Val array = read(container, types::array);
    const Val found = find_element(array, container, read(key, keys), true);
    if (counts_null) return finish(has_type(tag_of(found), found.types, ~types::undef));
    return finish(presence_of(narrow(found, types::mixed | types::undef, ExitKind::WrongGuess)));
}

bool Builder::translate_in_array() {
    if (!(expected(op1()) & types::string)) return false;
    const Ref cell =
        call(helpers::find_by_name, pointer(literal_at(at()->op2).as_array()), read(op1(), types::string).bits);
    return finish({Test::NotEqual, cell, pointer(&helpers::missing)});
}

bool Builder::translate_element_write() {
    const Opcode opcode = at()->opcode;
    const bool appends = !op2().is_used(),
               adds = opcode == ASSIGN_DIM || opcode == FETCH_DIM_W || opcode == FETCH_DIM_FUNC_ARG;
    const TypeMask keys = appends ? types::integer : key_type(op2());
    if (!(expected(op1()) & types::array) || !keys || (appends && !adds)) return false;
    const std::optional<Place> place = place_of(op1(), true);
    if (!place) return false;
    content(*place, types::array);
    std::optional<Val> key;
    if (!appends) key = read(op2(), keys);
    const Val value = opcode == ASSIGN_DIM ? read(data()) : Val();
    if (opcode == ASSIGN_DIM && value.may_be(types::array) && data().kind == OperandKind::Cv &&
        (value.hold == Hold::Borrowed || value.anchor == place->slot)) {
        // An array that is stored in itself must be copied first.
        const Ref array = place->slot ? peek(place->slot).bits : load_cell(place->cell).bits;
        require({Test::NotEqual, value.bits, array}, "an array that is not stored in itself");
    }

    if (opcode == ASSIGN_DIM && keys == types::integer) {
        put_element(*place, key, value);
        consume(op1());
        consume(op2());
        return true;
    }
    const Address cell = element_for_write(*place, key, adds);
    if (appends) require_truly({Test::NotEqual, cell.base, pointer(&helpers::missing)}, "a next index");
    if (opcode == ASSIGN_DIM) {
        // A value that is not counted mostly replaces another such.
        const bool is_plain = !value.may_be(types::counted) && !step_->is_careful;
        const Val old = narrow(refine(load_cell(cell), types::mixed | types::reference),
                               types::mixed & (is_plain ? ~types::counted : types::mixed), ExitKind::WrongGuess);
        assign({.cell = cell}, old, data(), value);
    } else if (opcode == ASSIGN_DIM_OP) {
        const auto binary_operator = static_cast<Opcode>(at()->extended);
        const TypeMask current = guess_updated_type();
        if (!update({.cell = cell}, current, binary_operator, data(), types::mixed)) return false;
    } else {
        if (!adds) narrow(load_cell(cell), ~types::undef & types::variable, ExitKind::WrongGuess);
        store(8, absolute(&owner_of_fetched_cell), place->slot ? peek(place->slot).bits : load(8, place->cell));
        set_result(typed(types::indirect, cell.base));
    }
    consume(op1());
    consume(op2());
    return true;
}

bool Builder::translate_element_unset() {
    const TypeMask keys = key_type(op2());
    const std::optional<Place> place = keys && (expected(op1()) & types::array) ? place_of(op1(), true) : std::nullopt;
    if (!place) return false;
    const Val array = content(*place, types::array), key = read(op2(), keys);
    // With a count here, the element is freed here, where a destructor can run.
    const Val removed = owned(find_element(array, op1(), key, true));
    own_borrowed();
    if (place->slot) surrender(place->slot);
    const Address home = place->slot ? address_of_slot(place->slot) : place->cell;
    call_by_key({helpers::remove_by_int, helpers::remove_by_string}, address_of(home), key);
    state_.cells.clear();
    if (place->slot) set_in_memory(place->slot, types::array);
    consume(op1());
    consume(op2());
    release(removed, true);
    return true;
}

bool Builder::translate_array_literal() {
    const bool starts = at()->opcode == INIT_ARRAY, appends = !op2().is_used();
    const uint32_t result = slot_of(at()->result);
    if ((at()->extended & op_flag::by_reference) || !op1().is_used() || (!appends && !key_type(op2()))) return false;
    if (!starts && appends && !(known(result).facts & Val::is_list)) return false;
    const Val value = read(op1());
    const std::optional<Val> key = appends ? std::nullopt : std::optional(read(op2(), key_type(op2())));

    const Array* shape = at()->cached<Array>();
    if (starts) {
        const uint32_t capacity = std::max(at()->extended >> op_flag::index_shift, 1u);
        const bool is_map = !shape && (at()->extended & op_flag::not_packed);
        set(result,
            typed(types::array, is_map ? call(helpers::new_map, constant(capacity)) : new_array(capacity, shape)));
        if (appends && !is_map) state_.slots[result].val.facts = Val::is_list;
    }
    if (shape || (appends && (known(result).facts & Val::is_list))) {
        // The array was made with room for all the elements of the literal.
        const Val array = peek(result);
        const Ref size = shape    ? constant(Layout::position_in(shape, literal_at(at()->op2).as_string()))
                         : starts ? constant(0)
                                  : size_of(array);
        initialize_cell(list_element(array.bits, size), take(op1(), value));
        store(4, field(array.bits, Layout::array_size), binary_imm(Ir::Add, size, 1));
        return true;
    }
    flush(result);
    const Ref container = address_of(address_of_slot(result));
    const Address cell{appends ? call(helpers::append, container)
                               : call_by_key({helpers::cell_by_int, helpers::cell_by_string}, container, *key)};
    set_in_memory(result, types::array);
    // A key may come twice.
    const Val old = starts ? uncounted(types::null) : narrow(load_cell(cell), types::null, ExitKind::WrongGuess);
    store_cell(cell, take(op1(), value), old.types);
    consume(op2());
    return true;
}

} // namespace zou::jit
