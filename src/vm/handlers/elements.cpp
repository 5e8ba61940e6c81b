// Elements of arrays with int and string keys, bytes of strings, and array literals.
#include "value/array_storage.h"
#include "vm/handlers/handler.h"
#include "vm/handlers/numbers.h"
#include "vm/operation.h"

namespace zou::handlers {

namespace {

using enum Opcode;

ZOU_INLINE Key key_of(Value value) { return value.is_int() ? Key(value.as_int()) : Key(value.as_string()); }

enum class Reading : uint8_t { Plain, Quiet, List };

template <Reading reading> struct Read {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        const Value container = load<a>(frame, at->op1), key = load<b>(frame, at->op2);
        Value found = Value::undef();
        if (container.is_array()) [[likely]] {
            found = element_of(container.as_array(), key);
            if (reading == Reading::Quiet && found.is_undef() && is_key(key)) found = Value::null();
        } else if (reading != Reading::List && container.is_string() && key.is_int() &&
                   key.bits < container.as_string()->size()) {
            found = String::of_byte(static_cast<unsigned char>(container.as_string()->data()[key.bits]));
        }
        if (found.is_undef()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        slot_at(frame, at->result) = retained(found);
        drop<b>(frame, at, key);
        drop<a>(frame, at, container);
        if constexpr (a == Tmp) ZOU_NEXT_UNLESS_THROWN(1);
        ZOU_NEXT();
    }
};

/// FETCH_DIM_FUNC_ARG for a by-value parameter. A temporary container comes from another such fetch, so it is a value.
struct ReadArgument {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        if (fetches_for_reference(frame_at(frame, at->callee)) || (a == Var && slot_at(frame, at->op1).is_reference()))
            ZOU_PASS_TO(run_in_full);
        ZOU_PASS_TO((Read<Reading::Plain>::run < a == Var ? Tmp : a, b >));
    }
};

/// The element's cell, or null for the full operation. A missing element is added if `adds`.
template <Kind a, Kind b, bool adds> ZOU_INLINE Value* find_cell(Frame* frame, const Instruction* at) {
    Value* container = writable<a, true>(frame, at->op1);
    if (!container || !container->is_array()) [[unlikely]]
        return nullptr;
    ArrayRc& array = ArrayRc::in(*container);
    if constexpr (b == Unused) {
        return adds ? array.append_cell() : nullptr;
    } else {
        const Value key = load<b>(frame, at->op2);
        if (key.is_int()) {
            Value* cell = array.existing_cell(key.as_int());
            return cell || !adds ? cell : &array.add(key.as_int());
        }
        if (!key.is_string()) [[unlikely]]
            return nullptr;
        return adds ? &array.cell(key.as_string()) : array.existing_cell(key.as_string());
    }
}

template <Kind b> ZOU_INLINE void drop_key(Frame* frame, const Instruction* at) {
    if constexpr (b == Tmp) release_at(frame, at, slot_at(frame, at->op2));
}

template <bool adds> struct Fetch {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        Value* cell = find_cell<a, b, adds>(frame, at);
        if (!cell) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        drop_key<b>(frame, at);
        owner_of_fetched_cell = writable<a, true>(frame, at->op1)->as_counted();
        slot_at(frame, at->result) = Value::indirect(cell);
        ZOU_NEXT();
    }
};

/// Whether the container is a list that is packed, or may become so as it grows. Such a write is made by value.
template <Kind a, Kind b> ZOU_INLINE bool may_keep_packed(Frame* frame, const Instruction* at) {
    const Value* container = writable<a, true>(frame, at->op1);
    if (!container || !container->is_array()) return false;
    const Array* array = container->as_array();
    if (array->is_packed()) return true;
    return array->size() >= ArrayStorage::smallest_packed_list && array->has_list_layout() &&
           (b == Unused || load<b>(frame, at->op2).bits == array->size());
}

ZOU_HANDLER(write_to_large_list) {
    const Value value = load_any(frame, at->data().op1_kind, at->data().op1);
    const Value key = at->op2_kind == Unused ? Value(0) : load_any(frame, at->op2_kind, at->op2);
    if (value.is_undef() || !key.is_int() || at->has_result()) ZOU_PASS_TO(run_in_full);
    if (at->data().op1_kind != Tmp) retain(value);
    ArrayRc& list = ArrayRc::in(*(at->op1_kind == Cv ? writable<Cv, true> : writable<Var, true>)(frame, at->op1));
    if (at->op2_kind == Unused) {
        list.append(Owned::adopt(value));
    } else {
        release_at(frame, at, list.exchange(key.as_int(), Owned::adopt(value)).leak());
    }
    ZOU_NEXT_UNLESS_THROWN(2);
}

template <Kind c> struct Write {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        if (may_keep_packed<a, b>(frame, at)) [[unlikely]]
            ZOU_PASS_TO(write_to_large_list);
        Value value = load<c>(frame, at->data().op1);
        if (c == Cv && value.is_undef()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        // Counted first, so that an array that is stored in itself is copied.
        value = own<c>(value);
        Value* cell = find_cell<a, b, true>(frame, at);
        if (!cell || cell->is_reference()) [[unlikely]] {
            if (c != Tmp) release_at(frame, at, value);
            ZOU_PASS_TO(run_in_full);
        }
        drop_key<b>(frame, at);
        store(frame, at, *cell, value);
        ZOU_NEXT_UNLESS_THROWN(2);
    }
};

struct Update {
    template <Kind a, Kind b> static ZOU_HANDLER(run) {
        const Instruction& data = at->data();
        const Value operand = load_any(frame, data.op1_kind, data.op1);
        Value* cell = find_cell<a, b, false>(frame, at);
        if (!cell || !try_update(*cell, static_cast<Opcode>(at->extended), operand)) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        if (at->has_result()) [[unlikely]]
            slot_at(frame, at->result) = retained(*cell);
        drop_key<b>(frame, at);
        if (data.op1_kind == Tmp) release_at(frame, at, operand);
        ZOU_GO_TO(at + 2);
    }
};

template <class H> Handler for_place_and_key(const Instruction* at) {
    return by_place_kind(at->op1_kind, [at](auto a) {
        return among<Unused, Const, Tmp, Cv>(
            at->op2_kind, [](auto b) -> Handler { return H::template run<decltype(a)::value, b()>; });
    });
}

template <bool starts, Kind a, Kind b> ZOU_HANDLER(add_to_literal) {
    const Value value = load<a>(frame, at->op1);
    const Value key = b == Unused ? Value(0) : load<b>(frame, at->op2);
    Value& result = slot_at(frame, at->result);
    const bool may_be_full = !starts && b == Unused && !result.as_array()->has_list_layout();
    if ((a == Cv && value.is_undef()) || !is_key(key) || may_be_full) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    if constexpr (starts) {
        const uint32_t size = at->extended >> op_flag::index_shift;
        result = (at->extended & op_flag::not_packed ? ArrayRc::map(size) : ArrayRc::list(size)).leak();
    }
    Value& cell = b == Unused ? *ArrayRc::in(result).append_cell() : ArrayRc::in(result).cell(key_of(key));
    const Value old(cell.tag, cell.bits);
    cell = own<a>(value);
    drop<b>(frame, at, key);
    release_at(frame, at, old);
    if constexpr (starts || b == Unused) ZOU_NEXT();
    ZOU_NEXT_UNLESS_THROWN(1);
}

template <bool starts> struct FillRecord {
    template <Kind a> static ZOU_HANDLER(run) {
        const Value value = load<a>(frame, at->op1);
        if (a == Cv && value.is_undef()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        Value& result = slot_at(frame, at->result);
        if constexpr (starts) result = ArrayRc::record(at->cached<Array>()).leak();
        ArrayRc::in(result).fill(Owned::adopt(own<a>(value)));
        ZOU_NEXT();
    }
};

template <bool starts> Handler for_literal(const Instruction* at) {
    if (at->extended & op_flag::by_reference) return nullptr;
    if (at->cache) return specialise<FillRecord<starts>>(at->op1_kind);
    return by_value_kind(at->op1_kind, [at](auto a) {
        return among<Unused, Const, Tmp, Cv>(
            at->op2_kind, [](auto b) -> Handler { return add_to_literal<starts, decltype(a)::value, b()>; });
    });
}

} // namespace

Handler for_element(const Instruction* at) {
    switch (at->opcode) {
    case FETCH_DIM_R: return specialise<Read<Reading::Plain>>(at->op1_kind, at->op2_kind);
    case FETCH_DIM_IS: return specialise<Read<Reading::Quiet>>(at->op1_kind, at->op2_kind);
    case FETCH_LIST_R: return specialise<Read<Reading::List>>(at->op1_kind, at->op2_kind);
    case FETCH_DIM_FUNC_ARG: return specialise_for_place<ReadArgument>(at->op1_kind, at->op2_kind);
    case FETCH_DIM_W: return for_place_and_key<Fetch<true>>(at);
    case FETCH_DIM_RW: return for_place_and_key<Fetch<false>>(at);
    case ASSIGN_DIM:
        return by_value_kind(at->data().op1_kind, [at](auto c) { return for_place_and_key<Write<c()>>(at); });
    case ASSIGN_DIM_OP: return at->data().op1_kind == Var ? nullptr : for_place_and_key<Update>(at);
    case INIT_ARRAY: return for_literal<true>(at);
    case ADD_ARRAY_ELEMENT: return for_literal<false>(at);
    default: return nullptr;
    }
}

} // namespace zou::handlers
