// Reads such as `$this->rows[$i]['name']` in one step, which borrows the arrays on the way.
#include "vm/handlers/handler.h"
#include "vm/member_cache.h"

namespace zou::handlers {

namespace {

using enum Opcode;

bool reads_element(const Instruction* at) {
    return (at->opcode == FETCH_DIM_R || at->opcode == FETCH_DIM_IS) && (at->op2_kind == Const || at->op2_kind == Cv);
}

bool is_continued(const Instruction* at) { return reads_element(at + 1) && at[1].takes(at->result); }

/// Replaces `value` with the element that the instruction `step` reads from it, unless that takes more than an array.
template <Kind kind> ZOU_INLINE bool descend(Frame* frame, const Instruction* step, Value& value) {
    if (!value.is_array()) [[unlikely]]
        return false;
    const Value key = load<kind>(frame, step->op2), found = element_of(value.as_array(), key);
    if (found.is_undef() && (step->opcode != FETCH_DIM_IS || !is_key(key))) [[unlikely]]
        return false;
    value = found.is_undef() ? Value::null() : found;
    return true;
}

/// The path starts at a property of `$this` if `first` is unused, or else at an element of a variable with such a key.
/// Where it cannot go on, the next instruction does.
template <Kind first, Kind... keys> ZOU_HANDLER(read_path) {
    Value value;
    if constexpr (first == Unused) {
        Object* self = load_object<Unused>(frame, at->op1);
        const MemberCache* cache = member_at_site(frame, at, self);
        if (!cache || cache->slot_in(self).is_undef()) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        value = cache->slot_in(self).deref();
    } else if (!descend<first>(frame, at, value = load<Cv>(frame, at->op1))) [[unlikely]] {
        ZOU_PASS_TO(run_in_full);
    }
    (void)((descend<keys>(frame, at + 1, value) && ++at) && ...);
    slot_at(frame, at->result) = retained(value);
    ZOU_NEXT();
}

template <Kind first> Handler path_from(const Instruction* at) {
    return among<Const, Cv>(at[1].op2_kind, [at](auto a) -> Handler {
        if (!is_continued(at + 1)) return read_path<first, a()>;
        return among<Const, Cv>(at[2].op2_kind,
                                [](auto b) -> Handler { return read_path<first, decltype(a)::value, b()>; });
    });
}

} // namespace

Handler for_path(const Instruction* at) {
    if (!is_continued(at)) return nullptr;
    if ((at->opcode == FETCH_OBJ_R || at->opcode == FETCH_OBJ_IS) && at->op1_kind == Unused && at->op2_kind == Const)
        return path_from<Unused>(at);
    if (!reads_element(at) || at->op1_kind != Cv) return nullptr;
    return among<Const, Cv>(at->op2_kind, [at](auto first) { return path_from<first()>(at); });
}

} // namespace zou::handlers
