// Elements of arrays, bytes of strings, and array literals.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"
#include "vm/operation.h"

#include <algorithm>

namespace zou::jit {

namespace {

using enum Opcode;

constexpr uint8_t value_shift = std::countr_zero(sizeof(Value));

Address list_element(Ref list, Ref index) { return {list, Layout::list_elements, index, value_shift}; }

/// Stands among the known cells for the result of a look-up, which holds until something is stored.
Address look_up_of(Ref array, Ref key) { return {array, 0, key, UINT8_MAX}; }

} // namespace

/// The cell that the same look-up has given before, or none.
Ref Builder::earlier_look_up(Ref array, const Val& key) const {
    const auto found = std::ranges::find(state_.cells, look_up_of(array, key.bits), &KnownCell::address);
    return key.is(types::string) && found != state_.cells.end() ? found->val.bits : 0;
}

/// Int, string, both, or nothing if the key is neither.
TypeMask Builder::key_type(Input key) const { return expected(key) & (types::integer | types::string); }

Condition Builder::is_list(const Val& array) {
    if (array.facts & Val::is_list) return always(true);
    return compare(Test::NoBits, load(1, field(array.bits, offsetof(Counted, flags))), Layout::map_flag);
}

/// Calls one of two helpers, by the type of the key.
template <class ByInt, class ByString>
Ref Builder::call_by_key(ByInt by_int, ByString by_string, Ref first, const Val& key) {
    if (types::is_single(key.types))
        return key.is(types::integer) ? call(by_int, first, key.bits) : call(by_string, first, key.bits);
    Join cell(*this);
    const BlockId is_string = branch_off(has_type(key.tag, key.types, types::string), false);
    cell.arrive({call(by_int, first, key.bits)});
    switch_to(is_string);
    return cell.finish({call(by_string, first, key.bits)});
}

/// Looks in the first place where a string key can be, and finds it only if it is the very same string.
void Builder::probe_map(Ref map, Ref key, Join& missed, FunctionRef<void(Ref cell)> on_found) {
    const int64_t known = constant_of(key).value_or(0);
    const Ref hash = known ? constant(reinterpret_cast<const String*>(known)->hash() & INT32_MAX)
                           : load(4, field(key, Layout::string_hash));
    const auto times_bucket_size = [this](Ref base, ptrdiff_t offset, Ref count) {
        static_assert(Layout::bucket_size == 3 * 8);
        return address_of({base, offset, address_of({count, 0, count, 1}), 3});
    };
    const Ref index = times_bucket_size(map, Layout::map_buckets, load(4, field(map, Layout::array_capacity)));
    const Ref mask = load(4, field(map, Layout::map_index_mask));
    const Ref entry = load(4, {index, 0, binary(Ir::And, mask, hash), 2});
    // An empty entry leads to the map's header, where the mask stands in the place of a hash, and is no string's.
    const Ref bucket = times_bucket_size(map, ptrdiff_t{Layout::map_buckets} - ptrdiff_t{Layout::bucket_size}, entry);
    missed.arrive_if({Test::NotEqual, load(8, field(bucket, Layout::bucket_key)), key});
    missed.arrive_if(compare(Test::NoBits, load(1, field(bucket, offsetof(Value, spare) + 3)), 0x80));
    on_found(bucket);
}

/// The element's cell, or one that is undef.
Address Builder::find_element(Val array, SeenTypes layouts, const Val& key, bool may_be_missing) {
    if (const Ref earlier = earlier_look_up(array.bits, key)) return {earlier};
    Join cell(*this);
    if (key.is(types::integer) && ((layouts & seen::list) || !(layouts & seen::map))) {
        if (!(layouts & seen::map) && !step_->is_careful) {
            require(is_list(array), "an array that is a list", ExitKind::WrongType);
            array = refine(array, types::array, nullptr, Val::is_list);
            const Condition is_inside{Test::Below, key.bits, load(4, field(array.bits, Layout::array_size))};
            if (may_be_missing)
                return {select(is_inside, address_of(list_element(array.bits, key.bits)), pointer(&helpers::missing))};
            require(is_inside, {"an index inside the list", Witness::Number});
            return list_element(array.bits, key.bits);
        }
        const BlockId is_map = branch_off(!is_list(array), false);
        const Condition is_inside{Test::Below, key.bits, load(4, field(array.bits, Layout::array_size))};
        cell.arrive({select(is_inside, address_of(list_element(array.bits, key.bits)), pointer(&helpers::missing))});
        switch_to(is_map);
    }
    if (key.is(types::string) && (layouts & seen::map)) {
        Join missed(*this, graph().is_constant(key.bits) && !may_be_missing ? 0 : weight());
        missed.arrive_if(is_list(array));
        probe_map(array.bits, key.bits, missed, [&](Ref found) { cell.arrive({found}); });
        missed.resume();
    }
    const auto* name = key.is(types::string) ? reinterpret_cast<String*>(constant_of(key.bits).value_or(0)) : nullptr;
    const bool is_name = name && !parse_canonical_int(name->view());
    const Ref found =
        cell.finish({is_name ? call(helpers::find_by_name, array.bits, key.bits)
                             : call_by_key(helpers::find_by_int, helpers::find_by_string, array.bits, key)});
    if (key.is(types::string)) remember_cell(look_up_of(array.bits, key.bits), typed(types::word, found));
    return {found};
}

bool Builder::translate_element_read() {
    const Opcode opcode = at()->opcode;
    if (opcode == FETCH_DIM_FUNC_ARG && !sends_by_value_[callee_slot()]) return false;
    const TypeMask container = expected(op1()), keys = key_type(op2());
    const bool is_quiet = opcode == FETCH_DIM_IS;
    if (!keys || !op2().is_used()) return false;
    if (has_had_both(op1(), types::array, types::string))
        return translate_both_ways(op1(), types::string, &Builder::translate_element_read);
    if (is_quiet && container == types::null)
        return read(op1(), types::null), read(op2()), finish(uncounted(types::null));

    if (container & types::array) {
        const Val array = read(op1(), types::array), key = read(op2(), keys);
        const Val found = read_found(find_element(array, op1().seen, key, is_quiet), types::mixed, is_quiet);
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
    if (expected(container) == types::string && keys == types::integer && !counts_null &&
        !(at()->extended & op_flag::is_empty)) {
        const Ref string = read(container, types::string).bits, index = read(key, keys).bits;
        require(compare(Test::GreaterOrEqual, index, 0), {"an offset that is not negative", Witness::Number});
        return finish({Test::Less, index, string_size(string)});
    }
    if (!(expected(container) & types::array)) return false;
    const Val array = read(container, types::array);
    const Val found = load_cell(find_element(array, container.seen, read(key, keys), true));
    if (counts_null) return finish(has_type(tag_of(found), found.types, ~types::undef));
    return finish(presence_of(narrow(found, types::mixed | types::undef, ExitKind::WrongGuess)));
}

bool Builder::translate_in_array() {
    if (!(expected(op1()) & types::string)) return false;
    const Ref cell =
        call(helpers::find_by_name, pointer(literal_at(at()->op2).as_array()), read(op1(), types::string).bits);
    return finish({Test::NotEqual, cell, pointer(&helpers::missing)});
}

/// Separates the array in `place`, and gives the cell of an element, or of a new last one if there is no key.
/// The cell is undef if the element is missing and is not added.
Address Builder::element_for_write(const Place& place, SeenTypes layouts, const std::optional<Val>& key, bool adds) {
    // An array is changed in place if its count is one, so whatever shares it must have a count by now.
    own_borrowed(types::array);
    if (place.slot) surrender(place.slot);
    const Val array = place.slot ? peek(place.slot) : load_cell(place.cell);
    const Address home = place.slot ? address_of_slot(place.slot) : place.cell;

    Join found(*this);
    const bool is_mostly_list = !(layouts & seen::map);
    if (const Ref earlier = key ? earlier_look_up(array.bits, *key) : 0) {
        const BlockId is_missing = branch_off({Test::Equal, earlier, pointer(&helpers::missing)}, false);
        found.arrive_if(compare(Test::Equal, load(4, field(array.bits, offsetof(Counted, refcount))), 1),
                        {earlier, array.bits});
        const BlockId is_shared = current();
        switch_to(is_missing);
        const Ref added = adds ? call(helpers::add_by_string, address_of(home), key->bits) : earlier;
        found.arrive({added, load(8, home)});
        switch_to(is_shared);
    } else if ((!key || key->is(types::integer)) && (is_mostly_list || (layouts & seen::list))) {
        Join unusual(*this, is_mostly_list ? 0 : weight());
        unusual.arrive_if(compare(Test::NotEqual, load(4, field(array.bits, offsetof(Counted, refcount))), 1));
        unusual.arrive_if(!is_list(array));
        const Ref size = load(4, field(array.bits, Layout::array_size));
        if (key) {
            unusual.arrive_if({Test::AboveOrEqual, key->bits, size});
        } else {
            unusual.arrive_if({Test::Equal, size, load(4, field(array.bits, Layout::array_capacity))});
            unusual.arrive_if({Test::Below, size, load(4, field(array.bits, Layout::list_next_index))});
            store(4, field(array.bits, Layout::array_size), binary_imm(Ir::Add, size, 1));
        }
        const Ref cell = address_of(list_element(array.bits, key ? key->bits : size));
        if (!key) store_imm(4, field(cell, offsetof(Value, tag)), static_cast<int>(Tag::Null));
        found.arrive({cell, array.bits});
        unusual.resume();
    } else if (key && key->is(types::string) && !is_mostly_list &&
               (!adds || graph().is_constant(key->bits) || at()->opcode == FETCH_DIM_W)) {
        Join missed(*this);
        missed.arrive_if(compare(Test::NotEqual, load(4, field(array.bits, offsetof(Counted, refcount))), 1));
        missed.arrive_if(is_list(array));
        probe_map(array.bits, key->bits, missed, [&](Ref cell) { found.arrive({cell, array.bits}); });
        missed.resume();
    }
    const Ref container = address_of(home);
    const Ref cell = !key   ? call(helpers::append, container)
                     : adds ? call_by_key(helpers::cell_by_int, helpers::cell_by_string, container, *key)
                            : call_by_key(helpers::existing_by_int, helpers::existing_by_string, container, *key);
    found.finish({cell, load(8, home)});

    // The array may have moved, and so may any cell in it.
    std::erase_if(state_.cells, [&](const KnownCell& known) {
        return known.val.may_be(types::array) || known.address.index || !known.address.offset;
    });
    if (place.slot) {
        set_in_memory(place.slot, types::array);
        state_.slots[place.slot].val.bits = found[1];
    }

    return {found[0]};
}

bool Builder::translate_element_write() {
    const Opcode opcode = at()->opcode;
    const bool appends = !op2().is_used(), adds = opcode == ASSIGN_DIM || opcode == FETCH_DIM_W;
    const TypeMask keys = appends ? types::integer : key_type(op2());
    if (!(expected(op1()) & types::array) || !keys || (appends && !adds)) return false;
    const std::optional<Place> place = place_of(op1());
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

    const Address cell = element_for_write(*place, op1().seen, key, adds);
    if (appends) {
        // Not a requirement, which may fail at will: the element has been added.
        const SnapshotId is_full = snapshot(ExitKind::Expected);
        guard({Test::NotEqual, cell.base, pointer(&helpers::missing)}, is_full);
    }
    if (opcode == ASSIGN_DIM) {
        const Val old = appends ? uncounted(types::null)
                                : narrow(refine(load_cell(cell), types::mixed | types::reference),
                                         old_element_types(value), ExitKind::WrongGuess);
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
    const std::optional<Place> place = keys && (expected(op1()) & types::array) ? place_of(op1()) : std::nullopt;
    if (!place) return false;
    const Val array = content(*place, types::array), key = read(op2(), keys);
    // With a count here, the element is freed here, where a destructor can run.
    const Val removed = owned(load_cell(find_element(array, op1().seen, key, true)));
    own_borrowed();
    if (place->slot) surrender(place->slot);
    const Address home = place->slot ? address_of_slot(place->slot) : place->cell;
    call_by_key(helpers::remove_by_int, helpers::remove_by_string, address_of(home), key);
    state_.cells.clear();
    if (place->slot) set_in_memory(place->slot, types::array);
    consume(op1());
    consume(op2());
    release(removed, true);
    return true;
}

/// What to require of an element that is about to be replaced by `value`.
TypeMask Builder::old_element_types(const Val& value) const {
    const bool is_plain = !value.may_be(types::counted) && !step_->is_careful;
    return is_plain ? types::null | types::boolean | types::number : types::mixed;
}

bool Builder::translate_array_literal() {
    const bool starts = at()->opcode == INIT_ARRAY, appends = !op2().is_used();
    const uint32_t result = slot_of(at()->result);
    if ((at()->extended & op_flag::by_reference) || !op1().is_used() || (!appends && !key_type(op2()))) return false;
    if (!starts && appends && !(known(result).facts & Val::is_list)) return false;
    const Val value = read(op1());
    const std::optional<Val> key = appends ? std::nullopt : std::optional(read(op2(), key_type(op2())));

    if (at()->cache) {
        if (starts) set(result, typed(types::array, call(helpers::copy_array, pointer(at()->cached<Array>()))));
        const size_t position = starts ? 0 : at()->cache - 1;
        initialize_cell(field(peek(result).bits, Layout::map_buckets) + position * Layout::bucket_size,
                        take(op1(), value));
        return true;
    }
    if (starts) {
        const Ref capacity = constant(std::max(at()->extended >> op_flag::index_shift, 1u));
        const bool is_map = at()->extended & op_flag::not_packed;
        set(result, typed(types::array, call(is_map ? helpers::new_map : helpers::new_list, capacity)));
        if (appends && !is_map) state_.slots[result].val.facts = Val::is_list;
    }
    if (appends && (known(result).facts & Val::is_list)) {
        // The list was made with room for all the elements of the literal.
        const Ref list = peek(result).bits;
        const Ref size = starts ? constant(0) : load(4, field(list, Layout::array_size));
        initialize_cell(list_element(list, size), take(op1(), value));
        store(4, field(list, Layout::array_size), binary_imm(Ir::Add, size, 1));
        return true;
    }
    flush(result);
    const Ref container = address_of(address_of_slot(result));
    const Address cell{appends ? call(helpers::append, container)
                               : call_by_key(helpers::cell_by_int, helpers::cell_by_string, container, *key)};
    set_in_memory(result, types::array);
    // A key may come twice.
    const Val old = starts ? uncounted(types::null) : narrow(load_cell(cell), types::null, ExitKind::WrongGuess);
    store_cell(cell, take(op1(), value), old.types);
    consume(op2());
    return true;
}

} // namespace zou::jit
