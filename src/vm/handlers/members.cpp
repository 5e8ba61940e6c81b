// Declared properties, static properties and class constants, through the cache of each site.
#include "runtime/slot_marks.h"
#include "vm/handlers/handler.h"
#include "vm/handlers/numbers.h"
#include "vm/member_cache.h"
#include "vm/operation.h"

namespace zou::handlers {

namespace {

using enum Opcode;

bool has_simple_name(const Instruction* at) { return at->op2_kind == Const || at->op2_kind == Cv; }

template <Kind a> ZOU_HANDLER(read) {
    Object* object = load_object<a>(frame, at->op1);
    const MemberCache* cache = member_at_site(frame, at, object);
    if (!cache || cache->slot_in(object).is_undef()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at->result) = retained(cache->slot_in(object).deref());
    drop<a>(frame, at, object);
    if constexpr (a == Tmp) ZOU_NEXT_UNLESS_THROWN(1);
    ZOU_NEXT();
}

struct Slot {
    Value* cell = nullptr;
    const MemberCache* cache = nullptr;
};

ZOU_INLINE Object* object_with(Value* slot, const MemberCache& cache) {
    return reinterpret_cast<Object*>(reinterpret_cast<std::byte*>(slot) - cache.offset);
}

/// Consumes the operand of `find_slot`.
template <Kind a> ZOU_INLINE void drop_holder(Frame* frame, const Instruction* at) {
    if (const Value& holder = slot_at(frame, at->op1); a == Var && holder.is_object()) --holder.as_object()->refcount;
}

/// The slot of a property of an object that will outlive the operand.
template <Kind a> ZOU_INLINE Slot find_slot(Frame* frame, const Instruction* at) {
    Object* object = nullptr;
    if constexpr (a == Var) {
        const Value& place = slot_at(frame, at->op1);
        if (place.is_indirect() && place.as_indirect()->is_object()) object = place.as_indirect()->as_object();
        if (place.is_object() && place.as_object()->is_shared()) object = place.as_object();
    } else {
        object = load_object<a>(frame, at->op1);
    }
    const MemberCache* cache = member_at_site(frame, at, object);
    return cache ? Slot{&cache->slot_in(object), cache} : Slot{};
}

template <Kind a, Kind c> ZOU_HANDLER(write) {
    const auto [cell, cache] = find_slot<a>(frame, at);
    const Value value = load<c>(frame, at->data().op1);
    if (!cell || value.is_undef() || cell->is_reference() ||
        (cell->is_undef() ? !(cache->accepted & may_initialize) || (cell->spare & slot_mark::lazy)
                          : !(cache->accepted & may_overwrite)) ||
        (!(cache->accepted & type_mask::of(value.tag)) && !cache->property->type.accepts(value))) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    drop_holder<a>(frame, at);
    store(frame, at, *cell, own<c>(value));
    ZOU_NEXT_UNLESS_THROWN(2);
}

/// A property that is about to be made a reference, or else an array or an object that is about to be written into.
template <Kind a, bool for_reference> ZOU_HANDLER(fetch) {
    const auto [cell, cache] = find_slot<a>(frame, at);
    if (!cell || !(cache->accepted & (for_reference && !cell->is_reference() ? may_reference : may_overwrite)) ||
        (for_reference ? cell->is_undef() : !cell->is_array() && !cell->is_object() && !cell->is_reference()))
        [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    drop_holder<a>(frame, at);
    owner_of_fetched_cell = object_with(cell, *cache);
    slot_at(frame, at->result) = Value::indirect(cell);
    ZOU_NEXT();
}

template <Kind a> ZOU_HANDLER(read_argument) {
    if (fetches_for_reference(frame_at(frame, at->callee))) [[unlikely]]
        ZOU_PASS_TO((a != Var && (at->extended & op_flag::by_reference) ? fetch<a, true> : run_in_full));
    if (a == Var && !slot_at(frame, at->op1).is_object()) ZOU_PASS_TO(run_in_full);
    ZOU_PASS_TO(read < a == Var ? Tmp : a >);
}

template <Kind a> ZOU_HANDLER(update) {
    const auto [cell, cache] = find_slot<a>(frame, at);
    if (!cell || !(cache->accepted & may_overwrite)) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    const Instruction& data = at->data();
    const Value operand = load_any(frame, data.op1_kind, data.op1);
    // A string stays a string, but a number may become one that the type refuses.
    Value updated(cell->tag, cell->bits);
    if (!try_update(updated, static_cast<Opcode>(at->extended), operand) ||
        !(cache->accepted & type_mask::of(updated.tag))) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    drop_holder<a>(frame, at);
    *cell = updated;
    if (at->has_result()) [[unlikely]]
        slot_at(frame, at->result) = retained(updated);
    if (data.op1_kind == Tmp) release_at(frame, at, operand);
    ZOU_GO_TO(at + 2);
}

template <Kind a> ZOU_HANDLER(step) {
    const auto [cell, cache] = find_slot<a>(frame, at);
    const int64_t change = at->opcode == PRE_INC_OBJ || at->opcode == POST_INC_OBJ ? 1 : -1;
    int64_t stepped = 0;
    if (!cell || !cell->is_int() || !(cache->accepted & may_overwrite) ||
        __builtin_add_overflow(cell->as_int(), change, &stepped)) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    drop_holder<a>(frame, at);
    if (at->has_result()) slot_at(frame, at->result) = at->opcode >= POST_INC_OBJ ? cell->as_int() : stepped;
    cell->bits = static_cast<uint64_t>(stepped);
    ZOU_NEXT();
}

/// The static property that the site has resolved for its class, or null.
ZOU_INLINE const Property* cached_static_property(Frame* frame, const Instruction* at) {
    const MemberCache& cache = *at->cached<MemberCache>();
    return cache.klass && cache.klass == load_class(frame, at->op2_kind, at->op2) ? cache.property.get() : nullptr;
}

ZOU_HANDLER(read_static) {
    const Property* property = cached_static_property(frame, at);
    if (!property || property->static_cell->is_undef()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at->result) = retained(property->static_cell->deref());
    ZOU_NEXT();
}

struct WriteStatic {
    template <Kind c> static ZOU_HANDLER(run) {
        const Property* property = cached_static_property(frame, at);
        if (!property) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        const Type& type = property->type;
        Value& cell = *property->static_cell;
        const Value value = load<c>(frame, at->data().op1);
        if (cell.is_undef() || cell.is_reference() || value.is_undef() ||
            (type.is_present() && !(type.mask & type_mask::of(value.tag))))
            ZOU_PASS_TO(run_in_full);
        store(frame, at, cell, own<c>(value));
        ZOU_NEXT_UNLESS_THROWN(2);
    }
};

ZOU_HANDLER(read_constant) {
    const MemberCache& cache = *at->cached<MemberCache>();
    if (!cache.klass || cache.klass != load_class(frame, at->op1_kind, at->op1) || cache.cell->is_undef()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at->result) = retained(Value(cache.cell->tag, cache.cell->bits));
    ZOU_NEXT();
}

template <class Choose> Handler by_holder_kind(const Instruction* at, Choose choose) {
    return has_simple_name(at) ? among<Unused, Var, Cv>(at->op1_kind == Tmp ? Var : at->op1_kind, choose) : nullptr;
}

} // namespace

Handler for_member(const Instruction* at) {
    switch (at->opcode) {
    case FETCH_OBJ_R:
    case FETCH_OBJ_IS:
        return has_simple_name(at) ? by_object_kind(at->op1_kind, [](auto a) -> Handler { return read<a()>; })
                                   : nullptr;
    case FETCH_OBJ_FUNC_ARG: return by_holder_kind(at, [](auto a) -> Handler { return read_argument<a()>; });
    case FETCH_OBJ_W:
    case FETCH_OBJ_RW:
    case FETCH_OBJ_UNSET:
        if (at->extended & op_flag::by_reference)
            return by_holder_kind(at, [](auto a) -> Handler { return fetch<a(), true>; });
        return by_holder_kind(at, [](auto a) -> Handler { return fetch<a(), false>; });
    case ASSIGN_OBJ:
        return by_holder_kind(at, [at](auto a) {
            return by_value_kind(at->data().op1_kind, [](auto c) -> Handler { return write<decltype(a)::value, c()>; });
        });
    case ASSIGN_OBJ_OP:
        return at->data().op1_kind == Var ? nullptr : by_holder_kind(at, [](auto a) -> Handler { return update<a()>; });
    case PRE_INC_OBJ:
    case PRE_DEC_OBJ:
    case POST_INC_OBJ:
    case POST_DEC_OBJ: return by_holder_kind(at, [](auto a) -> Handler { return step<a()>; });
    case FETCH_STATIC_PROP_R:
    case FETCH_STATIC_PROP_IS: return read_static;
    case ASSIGN_STATIC_PROP: return specialise<WriteStatic>(at->data().op1_kind);
    case FETCH_CLASS_CONSTANT: return read_constant;
    default: return nullptr;
    }
}

} // namespace zou::handlers
