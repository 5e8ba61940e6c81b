// The layouts of arrays: finding, writing and making room for elements, inline where the profile has seen the layout.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"

#include <algorithm>

namespace zou::jit {

namespace {

constexpr uint8_t most_tested_shapes = 3;

Address payload_of(Ref packed, Ref index) { return {packed, Layout::list_elements, index, 3}; }

/// Stands among the known cells for the result of a look-up, which holds until something is stored.
Address look_up_of(Ref array, Ref key) { return {array, 0, key, UINT8_MAX}; }

/// The string at a constant address, unless there is none or it stands for an int.
String* as_name(std::optional<int64_t> address) {
    auto* name = reinterpret_cast<String*>(address.value_or(0));
    return name && !parse_canonical_int(name->view()) ? name : nullptr;
}

} // namespace

/// Int, string, both, or nothing if the key is neither.
TypeMask Builder::key_type(Input key) const { return expected(key) & (types::integer | types::string); }

SeenTypes Builder::layouts_of(Input input, const Val& array) const {
    const auto* known = reinterpret_cast<const Array*>(constant_of(array.bits).value_or(0));
    return known ? seen::layout_of(known) : input.seen & seen::layouts;
}

Ref Builder::layout_of(const Val& array) {
    return array.facts & Val::is_list ? constant(Layout::list) : load(1, field(array.bits, Layout::array_layout));
}

Condition Builder::is_list(const Val& array) { return compare(Test::Equal, layout_of(array), Layout::list); }
Condition Builder::is_map(const Val& array) {
    return compare(Test::AboveOrEqual, layout_of(array), Layout::record + 1);
}

Condition Builder::is_packed(const Val& array) {
    return compare(Test::Below, binary_imm(Ir::Subtract, layout_of(array), 1), Layout::record - 1);
}

Condition Builder::is_shared(const Val& counted) {
    return compare(Test::NotEqual, load(4, field(counted.bits, offsetof(Counted, refcount))), 1);
}

Ref Builder::size_of(const Val& array) { return load(4, field(array.bits, Layout::array_size)); }

Val Builder::packed_element(const Val& array, Ref index) {
    Val element = typed(types::mixed, load(8, payload_of(array.bits, index)), Hold::Borrowed);
    element.tag = layout_of(array);
    return element;
}

/// Calls one of two helpers, by the type of the key.
Ref Builder::call_by_key(const KeyedHelper& helper, Ref first, const Val& key) {
    const auto call_one = [&](intptr_t function) {
        return append({.op = Ir::CallC, .rep = Rep::Word, .inputs = {first, key.bits}, .imm = function});
    };
    if (types::is_single(key.types)) return call_one(key.is(types::integer) ? helper.by_int : helper.by_string);
    Join cell(*this);
    const BlockId is_string = branch_off(has_type(key.tag, key.types, types::string), false);
    cell.arrive({call_one(helper.by_int)});
    switch_to(is_string);
    return cell.finish({call_one(helper.by_string)});
}

/// Looks in the first place where a string key can be, and finds it only if it is the very same string.
void Builder::probe_table(const Val& array, SeenTypes layouts, Ref key, Join& missed, bool may_be_missing,
                          FunctionRef<void(Ref cell)> on_found) {
    const Ref layout = layout_of(array);
    const int64_t wanted = (layouts & seen::map ? Layout::map : 0) | (layouts & seen::record ? Layout::record : 0);
    missed.arrive_if(compare(Test::NoBits, layout, wanted));
    const Condition has_own_keys = wanted == Layout::map || wanted == Layout::record
                                       ? always(wanted == Layout::map)
                                       : compare(Test::AnyBits, layout, Layout::map);
    const Ref map = select(has_own_keys, array.bits, load(4, field(array.bits, Layout::array_detail)));

    const String* name = as_name(constant_of(key));
    const Ref hash = name ? constant(name->hash() & INT32_MAX) : load(4, field(key, Layout::string_hash));
    const auto times_bucket_size = [this](Ref base, ptrdiff_t offset, Ref count) {
        static_assert(Layout::bucket_size == 3 * 8);
        return address_of({base, offset, address_of({count, 0, count, 1}), 3});
    };
    const Ref index = times_bucket_size(map, Layout::map_buckets, load(4, field(map, Layout::array_capacity)));
    const Ref mask = load(4, field(map, Layout::map_index_mask));
    const Ref entry = load(4, {index, 0, binary(Ir::And, mask, hash), 2});
    if (may_be_missing) {
        const BlockId is_taken = branch_off(is_set(entry), false);
        if (!name) { // Its hash may not be computed yet, or it may stand for an int.
            missed.arrive_if(!is_set(hash));
            missed.arrive_if(compare(Test::BelowOrEqual, load(1, field(key, Layout::string_bytes)), '9'));
        }
        on_found(pointer(&helpers::missing));
        switch_to(is_taken);
    }
    // An empty entry leads to the map's header, where the mask stands in the place of a hash, and is no string's.
    const Ref bucket = times_bucket_size(map, ptrdiff_t{Layout::map_buckets} - ptrdiff_t{Layout::bucket_size}, entry);
    missed.arrive_if({Test::NotEqual, load(8, field(bucket, Layout::bucket_key)), key});
    missed.arrive_if(compare(Test::NoBits, load(1, field(bucket, offsetof(Value, spare) + 3)), 0x80));
    on_found(select(has_own_keys, bucket, address_of(list_element(array.bits, entry) + -sizeof(Value))));
}

/// Tests for the shapes that have been seen, and probes if there were other arrays too. Every path ends in `missed` or
/// in `on_found`, which gets the undef cell only if the element `may_be_missing`.
void Builder::probe_for_name(const Val& array, Input container, Ref key, Join& missed, bool may_be_missing,
                             FunctionRef<void(Ref cell)> on_found) {
    SeenTypes layouts = layouts_of(container, array);
    String* name = as_name(constant_of(key));
    const Feedback& met = feedback();
    const bool knows_shapes = (container.seen & seen::record) && !(container.seen & types::object) &&
                              names_element(at()->opcode) && met.target_count <= most_tested_shapes;
    if (name && knows_shapes) {
        layouts &= ~seen::record;
        for (uint8_t i = 0; i < met.target_count; ++i) {
            const int64_t position = Layout::position_in(met.target<Array>(i), name);
            if (position < 0 && !may_be_missing) continue;
            const Ref shape = load(4, field(array.bits, Layout::array_detail));
            const bool is_last = i + 1 == met.target_count && !(layouts & seen::map);
            const BlockId is_other = branch_off({Test::NotEqual, shape, pointer(met.target<Array>(i))}, is_last);
            on_found(position < 0 ? pointer(&helpers::missing)
                                  : address_of(list_element(array.bits, constant(position))));
            switch_to(is_other);
        }
    }
    if (!(layouts & (seen::map | seen::record))) return missed.arrive();
    probe_table(array, layouts, key, missed, may_be_missing, on_found);
}

/// The cell that the same look-up has given before, or none.
Ref Builder::earlier_look_up(Ref array, const Val& key) const {
    const auto found = std::ranges::find(state_.cells, look_up_of(array, key.bits), &KnownCell::address);
    return key.is(types::string) && found != state_.cells.end() ? found->val.bits : 0;
}

/// The address of the element's cell, or of one that is undef. It changes nothing in the state but known cells.
Ref Builder::find_cell(const Val& array, Input container, const Val& key, bool may_be_missing) {
    if (const Ref earlier = earlier_look_up(array.bits, key)) return earlier;
    const SeenTypes layouts = layouts_of(container, array);
    const Ref missing = pointer(&helpers::missing);
    const bool is_name = key.is(types::string) && as_name(constant_of(key.bits));
    Join cell(*this);
    if (key.is(types::integer) && (layouts & seen::list)) {
        const BlockId is_other = branch_off(!is_list(array), !(layouts & (seen::map | seen::record)));
        cell.arrive(
            {select({Test::Below, key.bits, size_of(array)}, address_of(list_element(array.bits, key.bits)), missing)});
        switch_to(is_other);
    } else if (key.is(types::string) && (layouts & (seen::map | seen::record))) {
        Join missed(*this, is_name && (!may_be_missing || layouts == seen::record) ? 0 : weight());
        probe_for_name(array, container, key.bits, missed, may_be_missing, [&](Ref found) { cell.arrive({found}); });
        missed.resume();
    }
    const Ref found =
        cell.finish({is_name ? call(helpers::find_by_name, array.bits, key.bits)
                             : call_by_key({helpers::find_by_int, helpers::find_by_string}, array.bits, key)});
    if (key.is(types::string)) remember_cell(look_up_of(array.bits, key.bits), typed(types::word, found));
    return found;
}

/// The borrowed element, which may be a reference, or undef.
Val Builder::find_element(const Val& array, Input container, const Val& key, bool may_be_missing) {
    const SeenTypes layouts = layouts_of(container, array);
    if (!key.is(types::integer)) return load_cell({find_cell(array, container, key, may_be_missing)});
    const auto require_inside = [&] {
        require({Test::Below, key.bits, size_of(array)}, {"an index inside the list", Witness::Number});
    };
    if (!(layouts & ~seen::list) && !step_->is_careful) {
        require(is_list(array), "an array that is a list", ExitKind::WrongType);
        const Val list = refine(array, types::array, nullptr, Val::is_list);
        if (may_be_missing)
            return load_cell({find_cell(list, {container.kind, container.operand, seen::list}, key, true)});
        require_inside();
        return load_cell(list_element(list.bits, key.bits));
    }
    if (!(layouts & seen::packed)) return load_cell({find_cell(array, container, key, may_be_missing)});

    if (layouts == seen::packed && !step_->is_careful && !may_be_missing) {
        // One test tells the layout and the type.
        const TypeMask probable = expected_result();
        const bool has_one_type = types::is_single(probable) && probable != types::null;
        require(has_one_type ? compare(Test::Equal, layout_of(array), static_cast<int>(types::tag_in(probable)))
                             : is_packed(array),
                "a packed list", ExitKind::WrongType);
        require_inside();
        return refine(packed_element(array, key.bits), has_one_type ? probable : types::mixed);
    }
    Join element(*this);
    const BlockId is_other = branch_off(!is_packed(array), layouts == seen::packed);
    element.arrive_if({Test::AboveOrEqual, key.bits, size_of(array)}, {constant(0), constant(0)});
    const Val inside = packed_element(array, key.bits);
    element.arrive({inside.bits, inside.tag});
    switch_to(is_other);
    const Address cell{find_cell(array, container, key, may_be_missing)};
    Val found =
        typed(types::variable, element.finish({load(8, cell), load(4, cell + offsetof(Value, tag))}), Hold::Borrowed);
    found.tag = element[1];
    return found;
}

/// The array in `place`, which is about to be written to, and the cell that holds it.
std::pair<Val, Address> Builder::prepare_array(const Place& place) {
    // An array is changed in place if its count is one, so whatever shares it must have a count by now.
    own_borrowed(types::array);
    if (!place.slot) return {load_cell(place.cell), place.cell};
    surrender(place.slot);
    return {peek(place.slot), address_of_slot(place.slot)};
}

/// The array may have moved, and so may any cell in it.
void Builder::note_array_written(const Place& place, Ref array) {
    std::erase_if(state_.cells, [&](const KnownCell& known) {
        return known.val.may_be(types::array) || known.address.index || !known.address.offset;
    });
    if (!place.slot) return;
    set_in_memory(place.slot, types::array);
    state_.slots[place.slot].val.bits = array;
}

/// For a list or a packed list that is not shared: `index` if that is inside it, or with none that of a new element.
Ref Builder::claim_index(const Val& list, const std::optional<Val>& index, Join& unusual) {
    const Ref size = size_of(list);
    if (index) return unusual.arrive_if({Test::AboveOrEqual, index->bits, size}), index->bits;
    unusual.arrive_if({Test::Equal, size, load(4, field(list.bits, Layout::array_capacity))});
    unusual.arrive_if(is_set(load(4, field(list.bits, Layout::array_detail))));
    store(4, field(list.bits, Layout::array_size), binary_imm(Ir::Add, size, 1));
    return size;
}

/// Separates the array in `place`, and gives the cell of an element, or of a new last one if there is no key.
/// The cell is undef if the element is missing and is not added.
Address Builder::element_for_write(const Place& place, const std::optional<Val>& key, bool adds) {
    const auto [array, home] = prepare_array(place);
    const SeenTypes layouts = op1().seen & seen::layouts;
    const bool is_mostly_list = !(layouts & (seen::map | seen::record));
    const bool is_name = key && key->is(types::string) && as_name(constant_of(key->bits));

    Join found(*this);
    if (const Ref earlier = key ? earlier_look_up(array.bits, *key) : 0) {
        Join unusual(*this);
        // A string that stands for an int may have found a copy of an element.
        if (!is_name) unusual.arrive_if(is_packed(array));
        const BlockId is_missing = branch_off({Test::Equal, earlier, pointer(&helpers::missing)}, false);
        found.arrive_if(!is_shared(array), {earlier, array.bits});
        unusual.arrive();
        switch_to(is_missing);
        const Ref added = adds ? call(helpers::add_by_string, address_of(home), key->bits) : earlier;
        found.arrive({added, load(8, home)});
        unusual.resume();
    } else if ((!key || key->is(types::integer)) && (is_mostly_list || (layouts & seen::list))) {
        Join unusual(*this, is_mostly_list ? 0 : weight());
        unusual.arrive_if(is_shared(array));
        unusual.arrive_if(!is_list(array));
        const Ref cell = address_of(list_element(array.bits, claim_index(array, key, unusual)));
        if (!key) store_imm(4, field(cell, offsetof(Value, tag)), static_cast<int>(Tag::Null));
        found.arrive({cell, array.bits});
        unusual.resume();
    } else if (key && key->is(types::string) && !is_mostly_list &&
               (!adds || is_name || at()->opcode == Opcode::FETCH_DIM_W)) {
        Join missed(*this);
        missed.arrive_if(is_shared(array));
        probe_for_name(array, op1(), key->bits, missed, false, [&](Ref cell) { found.arrive({cell, array.bits}); });
        missed.resume();
    }
    const Ref container = address_of(home);
    const Ref cell = !key   ? call(helpers::append, container)
                     : adds ? call_by_key({helpers::cell_by_int, helpers::cell_by_string}, container, *key)
                            : call_by_key({helpers::existing_by_int, helpers::existing_by_string}, container, *key);
    found.finish({cell, load(8, home)});
    note_array_written(place, found[1]);
    return {found[0]};
}

/// Stores the value of ASSIGN_DIM at an int key or at the end. It needs no cell, so a packed list stays packed.
void Builder::put_element(const Place& place, const std::optional<Val>& index, const Val& value) {
    const auto [array, home] = prepare_array(place);
    const SeenTypes layouts = op1().seen & seen::layouts;
    // A value that is not counted mostly replaces another such.
    const bool releases = index && (value.may_be(types::counted) || step_->is_careful);
    const bool is_scalar = types::is_single(value.types) && value.is(types::boolean | types::number);

    Join done(*this), unusual(*this, layouts & (seen::map | seen::record) ? weight() : 0);
    const auto arrive = [&](Ref moved, Ref old_bits, Ref old_tag) {
        releases ? done.arrive({moved, old_bits, old_tag}) : done.arrive({moved});
    };
    const auto put_in_list = [&] {
        const Address cell = list_element(array.bits, claim_index(array, index, unusual));
        const Ref old_tag = load(4, cell + offsetof(Value, tag));
        if (index)
            unusual.arrive_if(
                compare(Test::AboveOrEqual, old_tag, static_cast<int>(releases ? Tag::Reference : Tag::String)));
        const Ref old_bits = load(8, cell);
        initialize_cell(cell, value);
        arrive(array.bits, old_bits, old_tag);
    };
    const auto put_in_packed = [&] {
        const Address payload = payload_of(array.bits, claim_index(array, index, unusual));
        const Ref old_bits = load(8, payload);
        store(8, payload, value.bits);
        arrive(array.bits, old_bits, tag_of(value));
    };
    if (!layouts || (layouts & (seen::list | seen::packed))) {
        unusual.arrive_if(is_shared(array));
        // A list of numbers that was small while it was watched may be packed later.
        const bool may_be_packed = value.may_be(types::mixed & ~types::null) && (is_scalar || (layouts & seen::packed));
        if (!may_be_packed) {
            unusual.arrive_if(!is_list(array));
            put_in_list();
        } else if (layouts & seen::packed) {
            const BlockId is_other =
                branch_off({Test::NotEqual, layout_of(array), tag_of(value)}, !(layouts & seen::list));
            put_in_packed();
            switch_to(is_other);
            unusual.arrive_if(!is_list(array));
            put_in_list();
        } else {
            const BlockId is_other = branch_off(!is_list(array), true);
            put_in_list();
            switch_to(is_other);
            unusual.arrive_if({Test::NotEqual, layout_of(array), tag_of(value)});
            put_in_packed();
        }
    } else {
        unusual.arrive();
    }
    unusual.resume();
    const Ref container = address_of(home), bits = word_of(value);
    const Ref old_bits = index ? call(releases ? helpers::replace_any : helpers::replace_uncounted, container, bits,
                                      tag_of(value), index->bits)
                               : call(helpers::append_value, container, bits, tag_of(value));
    const Ref old_tag = second_result();
    note_array_written(place, 0);
    require_truly(is_set(old_tag), index ? "an element that is no reference, and like the new one" : "a next index");
    arrive(load(8, home), old_bits, old_tag);
    done.resume();

    note_array_written(place, done[0]);
    const Val stored = take(data(), value);
    if (at()->has_result()) set_result(stored.held(Hold::Borrowed));
    if (!releases) return;
    Val old = typed(types::mixed, done[1]);
    old.tag = done[2];
    release(old, true);
}

/// An empty list, or record if there is a shape, with room for `capacity` elements.
Ref Builder::new_array(uint32_t capacity, const Array* shape) {
    const auto call_helper = [&] {
        return shape ? call(helpers::new_record, pointer(shape)) : call(helpers::new_list, constant(capacity));
    };
    const heap::SizeClass size_class = heap::size_class_for(Layout::list_elements + capacity * sizeof(Value));
    if (size_class == heap::large_class || is_cold()) return call_helper();
    const Address free_list = absolute(&heap::free_lists[size_class]);
    const Ref array = load(8, free_list);
    Join made(*this);
    const BlockId exhausted = branch_off(!is_set(array), true);
    store(8, free_list, load(8, {array}));
    const Counted header{1, static_cast<uint8_t>(Tag::Array), size_class, shape ? Layout::record : Layout::list};
    store_imm(8, {array}, std::bit_cast<int64_t>(header));
    static_assert(Layout::array_capacity == Layout::array_size + 4 &&
                  Layout::array_detail == Layout::internal_pointer + 4);
    store_imm(8, field(array, Layout::array_size), int64_t{capacity} << 32);
    store_imm(8, field(array, Layout::internal_pointer), reinterpret_cast<intptr_t>(shape) << 32);
    made.arrive({array});
    switch_to(exhausted);
    return made.finish({call_helper()});
}

} // namespace zou::jit
