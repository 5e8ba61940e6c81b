// Tests and jumps. A test that only feeds jumps takes them itself.
#include "runtime/conversions.h"
#include "runtime/operators.h"
#include "vm/handlers/handler.h"
#include "vm/member_cache.h"

#include <optional>

namespace zou::handlers {

namespace {

using enum Opcode;

/// A test gives nothing where the full operation must decide, and otherwise consumes its operands.
using Outcome = std::optional<bool>;

using TestFunction = Outcome (*)(Frame*, const Instruction*);

// What follows a test. They are types, since a handler's symbol then names them for `--dump=handlers`.
struct Store;
struct Exit;
struct LoopIfFalse : std::false_type {};
struct LoopIfTrue : std::true_type {};

template <TestFunction test, class Then, bool may_throw> ZOU_HANDLER(condition) {
    const Outcome outcome = test(frame, at);
    if (!outcome) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    if (may_throw && request.exception) [[unlikely]]
        ZOU_PASS_TO(handle_exception);
    if constexpr (std::is_same_v<Then, Store>) {
        slot_at(frame, at->result) = *outcome;
        ZOU_NEXT();
    } else if constexpr (std::is_same_v<Then, Exit>) {
        // A branch, unlike a conditional move, lets the processor go on before it knows the outcome.
        if (*outcome) {
            asm("");
            ZOU_GO_TO(at + at->exits.if_true);
        }
        ZOU_GO_TO(at + at->exits.if_false);
    } else {
        if (*outcome != Then::value) ZOU_GO_TO(at + 2);
        ++at;
        if (is_time_to_tick(at)) [[unlikely]]
            ZOU_PASS_TO(tick_loop);
        ZOU_GO_TO(instruction_at(at->op2));
    }
}

template <TestFunction test, bool may_throw> Handler fuse(const Instruction* at) {
    if (at->exits) return condition<test, Exit, may_throw>;
    const Instruction& next = at[1];
    if ((next.opcode != JMPZ && next.opcode != JMPNZ) || !next.takes(at->result) || instruction_at(next.op2) > at)
        return condition<test, Store, may_throw>;
    return next.opcode == JMPZ ? condition<test, LoopIfFalse, may_throw> : condition<test, LoopIfTrue, may_throw>;
}

template <class Test> Handler fuse_unary(const Instruction* at) {
    return among<Tmp, Cv>(at->op1_kind, [at](auto a) { return fuse < Test::template run<a()>, a() == Tmp > (at); });
}

template <class Test> Handler fuse_binary(const Instruction* at) {
    return by_value_kind(at->op1_kind, [at](auto a) {
        return by_value_kind(at->op2_kind, [at](auto b) {
            constexpr Kind first = decltype(a)::value;
            return fuse < Test::template run<first, b()>,
                   Test::releases_containers && (first == Tmp || b() == Tmp) > (at);
        });
    });
}

template <Opcode opcode, class T> ZOU_INLINE bool holds(T a, T b) {
    return opcode == IS_SMALLER ? a < b : opcode == IS_SMALLER_OR_EQUAL ? a <= b : opcode == IS_EQUAL ? a == b : a != b;
}

template <Opcode opcode> struct Comparison {
    static constexpr bool releases_containers = false;

    template <Kind a, Kind b> ZOU_INLINE static Outcome run(Frame* frame, const Instruction* at) {
        const Value left = load<a>(frame, at->op1), right = load<b>(frame, at->op2);
        if (left.is_int() && right.is_int()) [[likely]]
            return holds<opcode>(left.as_int(), right.as_int());
        if (left.is_number() && right.is_number()) {
            const auto widen = [](Value number) {
                return number.is_int() ? static_cast<double>(number.as_int()) : number.as_float();
            };
            return holds<opcode>(widen(left), widen(right));
        }
        if (!left.is_string() || !right.is_string()) return std::nullopt;
        const int order = opcode == IS_EQUAL || opcode == IS_NOT_EQUAL
                              ? !strings_loosely_equal(left.as_string(), right.as_string())
                              : compare_strings_loosely(left.as_string(), right.as_string());
        drop<a>(frame, at, left);
        drop<b>(frame, at, right);
        return holds<opcode>(order, 0);
    }
};

template <Opcode opcode, class Number, Kind b> ZOU_INLINE Outcome compare_proved(Frame* frame, const Instruction* at) {
    return holds<opcode>(load_proved<Number, Cv>(frame, at->op1), load_proved<Number, b>(frame, at->op2));
}

template <Opcode opcode> Handler fuse_proved(const Instruction* at, OpFacts facts) {
    return by_proved_numbers(at, facts, [at](auto number, auto b) {
        return fuse<compare_proved<opcode, decltype(number), b()>, false>(at);
    });
}

template <bool wanted> struct Identity {
    static constexpr bool releases_containers = true;

    template <Kind a, Kind b> ZOU_INLINE static Outcome run(Frame* frame, const Instruction* at) {
        const Value left = load<a>(frame, at->op1), right = load<b>(frame, at->op2);
        if (left.is_int() && right.is_int()) return (left.bits == right.bits) == wanted;
        if ((a == Cv && left.is_undef()) || (b == Cv && right.is_undef())) [[unlikely]]
            return std::nullopt;
        bool same = left.tag == right.tag;
        if (same && left.is_string()) {
            same = left.as_string()->equals(right.as_string());
        } else if (same && left.is_array()) {
            if (!left.as_array()->is_empty() && !right.as_array()->is_empty()) return std::nullopt;
            same = left.as_array()->size() == right.as_array()->size();
        } else if (same && !left.is_null()) {
            same = left.is_float() ? left.as_float() == right.as_float() : left.bits == right.bits;
        }
        drop<a>(frame, at, left);
        drop<b>(frame, at, right);
        return same == wanted;
    }
};

ZOU_INLINE Outcome truth_of(Value value) {
    if (value.is_bool() || value.is_int()) [[likely]]
        return value.bits != 0;
    if (value.is_undef() || value.is_float()) return std::nullopt;
    return !value.is_null() && to_bool_slowly(value);
}

template <bool wanted> struct Truth {
    template <Kind a> ZOU_INLINE static Outcome run(Frame* frame, const Instruction* at) {
        const Value value = load<a>(frame, at->op1);
        const Outcome truth = truth_of(value);
        if (!truth) return std::nullopt;
        drop<a>(frame, at, value);
        return *truth == wanted;
    }
};

struct TypeCheck {
    template <Kind a> ZOU_INLINE static Outcome run(Frame* frame, const Instruction* at) {
        const Value value = load<a>(frame, at->op1);
        if (value.is_undef() || value.is_resource()) [[unlikely]]
            return std::nullopt;
        drop<a>(frame, at, value);
        return type_mask::accepts(at->extended, value);
    }
};

struct InstanceOf {
    template <Kind a> ZOU_INLINE static Outcome run(Frame* frame, const Instruction* at) {
        const Value value = load<a>(frame, at->op1);
        const Class* klass = load_class(frame, at->op2_kind, at->op2);
        if (value.is_undef() || (!klass && at->op2_kind != Const)) [[unlikely]]
            return std::nullopt;
        const bool is = klass && value.is_object() && value.as_object()->klass->is_a(klass);
        drop<a>(frame, at, value);
        return is;
    }
};

struct InArray {
    template <Kind a> ZOU_INLINE static Outcome run(Frame* frame, const Instruction* at) {
        const Value needle = load<a>(frame, at->op1);
        if (!needle.is_string()) return std::nullopt;
        const bool is_there = literal_at(at->op2).as_array()->contains(Key::verbatim(needle.as_string()));
        drop<a>(frame, at, needle);
        return is_there;
    }
};

/// `isset` or `empty` of what was found, which may be undef.
ZOU_INLINE Outcome presence(const Instruction* at, Value found) {
    if (!(at->extended & op_flag::is_empty)) return !found.is_null_or_undef();
    const Outcome truth = found.is_undef() ? false : truth_of(found);
    return truth ? Outcome(!*truth) : std::nullopt;
}

ZOU_INLINE Outcome variable_presence(Frame* frame, const Instruction* at) {
    return presence(at, load<Cv>(frame, at->op1));
}

template <bool is_key_test> struct ElementPresence {
    static constexpr bool releases_containers = true;

    template <Kind a, Kind b> ZOU_INLINE static Outcome run(Frame* frame, const Instruction* at) {
        const Value first = load<a>(frame, at->op1), second = load<b>(frame, at->op2);
        const Value container = is_key_test ? second : first, key = is_key_test ? first : second;
        if (!is_key_test && a != Tmp && container.is_string() && key.is_int() && key.as_int() >= 0 &&
            !(at->extended & op_flag::is_empty))
            return key.bits < container.as_string()->size();
        if (!container.is_array() || !is_key(key)) return std::nullopt;
        const Value found = element_of(container.as_array(), key);
        const Outcome outcome = is_key_test ? !found.is_undef() : presence(at, found);
        if (!outcome) return std::nullopt;
        drop<a>(frame, at, first);
        drop<b>(frame, at, second);
        return outcome;
    }
};

template <Kind a> ZOU_INLINE Outcome property_presence(Frame* frame, const Instruction* at) {
    Object* object = load_object<a>(frame, at->op1);
    const MemberCache* cache = member_at_site(frame, at, object);
    if (!cache || cache->slot_in(object).is_undef()) return std::nullopt;
    const Outcome outcome = presence(at, cache->slot_in(object).deref());
    if (outcome) drop<a>(frame, at, object);
    return outcome;
}

ZOU_HANDLER(jump) { ZOU_GO_TO(instruction_at(at->op1)); }

ZOU_HANDLER(jump_back) {
    if (is_time_to_tick(at)) [[unlikely]]
        ZOU_PASS_TO(tick_loop);
    ZOU_GO_TO(instruction_at(at->op1));
}

template <bool jumps_on, bool has_result, bool is_backward> struct Branch {
    template <Kind a> static ZOU_HANDLER(run) {
        const Value value = load<a>(frame, at->op1);
        const Outcome truth = truth_of(value);
        if (!truth) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        if (a == Tmp && value.is_counted()) {
            release_at(frame, at, value);
            if (request.exception) [[unlikely]]
                ZOU_PASS_TO(handle_exception);
        }
        if (has_result) slot_at(frame, at->result) = *truth;
        if (*truth != jumps_on) ZOU_NEXT();
        if (is_backward && is_time_to_tick(at)) [[unlikely]]
            ZOU_PASS_TO(tick_loop);
        ZOU_GO_TO(instruction_at(at->op2));
    }
};

struct Coalesce {
    template <Kind a> static ZOU_HANDLER(run) {
        const Value value = load<a>(frame, at->op1);
        if (value.is_null_or_undef()) ZOU_NEXT();
        slot_at(frame, at->result) = own<a>(value);
        ZOU_GO_TO(instruction_at(at->op2));
    }
};

struct ShortTernary {
    template <Kind a> static ZOU_HANDLER(run) {
        const Value value = load<a>(frame, at->op1);
        const Outcome truth = truth_of(value);
        if (!truth) [[unlikely]]
            ZOU_PASS_TO(run_in_full);
        if (!*truth) {
            drop<a>(frame, at, value);
            ZOU_NEXT();
        }
        slot_at(frame, at->result) = own<a>(value);
        ZOU_GO_TO(instruction_at(at->op2));
    }
};

ZOU_HANDLER(continue_chain) {
    if (load<Cv>(frame, at->op1).is_null_or_undef()) ZOU_PASS_TO(run_in_full);
    ZOU_NEXT();
}

template <bool takes_ints, bool takes_strings> ZOU_HANDLER(jump_by_table) {
    const Value subject = load<Cv>(frame, at->op1);
    if (!(takes_ints && subject.is_int()) && !(takes_strings && subject.is_string())) ZOU_PASS_TO(run_in_full);
    const Value target = literal_at(at->op2).as_array()->find(subject.is_int() ? Key(subject.as_int())
                                                                               : Key::verbatim(subject.as_string()));
    if (target.is_undef()) ZOU_GO_TO(instruction_at(at->extended));
    ZOU_GO_TO(code_at(frame->function, at).instructions.data() + target.as_int());
}

template <bool wanted, Kind a> ZOU_HANDLER(compare_with_constant) {
    const Value& constant = *at->cached<Value>();
    if (constant.is_undef()) [[unlikely]]
        ZOU_PASS_TO(run_in_full);
    slot_at(frame, at++->result) = retained(Value(constant.tag, constant.bits));
    ZOU_PASS_TO((condition<Identity<wanted>::template run<a, Tmp>, Exit, true>));
}

} // namespace

Handler for_constant_in_test(const Instruction* at) {
    const Instruction& test = at[1];
    if (at->opcode != FETCH_CONSTANT || (test.opcode != IS_IDENTICAL && test.opcode != IS_NOT_IDENTICAL) ||
        !test.exits || test.op2_kind != Tmp || test.op2 != at->result)
        return nullptr;
    return among<Tmp, Cv>(test.op1_kind, [&](auto a) -> Handler {
        return test.opcode == IS_IDENTICAL ? compare_with_constant<true, a()> : compare_with_constant<false, a()>;
    });
}

Handler for_proved_comparison(const Instruction* at, OpFacts facts) {
    switch (at->opcode) {
    case IS_SMALLER: return fuse_proved<IS_SMALLER>(at, facts);
    case IS_SMALLER_OR_EQUAL: return fuse_proved<IS_SMALLER_OR_EQUAL>(at, facts);
    case IS_IDENTICAL:
    case IS_EQUAL: return fuse_proved<IS_EQUAL>(at, facts);
    case IS_NOT_IDENTICAL:
    case IS_NOT_EQUAL: return fuse_proved<IS_NOT_EQUAL>(at, facts);
    default: return nullptr;
    }
}

Handler for_condition(const Instruction* at) {
    switch (at->opcode) {
    case IS_SMALLER: return fuse_binary<Comparison<IS_SMALLER>>(at);
    case IS_SMALLER_OR_EQUAL: return fuse_binary<Comparison<IS_SMALLER_OR_EQUAL>>(at);
    case CASE:
    case IS_EQUAL: return fuse_binary<Comparison<IS_EQUAL>>(at);
    case IS_NOT_EQUAL: return fuse_binary<Comparison<IS_NOT_EQUAL>>(at);
    case CASE_STRICT:
    case IS_IDENTICAL: return fuse_binary<Identity<true>>(at);
    case IS_NOT_IDENTICAL: return fuse_binary<Identity<false>>(at);
    case BOOL: return fuse_unary<Truth<true>>(at);
    case BOOL_NOT: return fuse_unary<Truth<false>>(at);
    case IN_ARRAY: return fuse_unary<InArray>(at);
    case TYPE_CHECK: return fuse_unary<TypeCheck>(at);
    case INSTANCEOF: return fuse_unary<InstanceOf>(at);
    case ISSET_ISEMPTY_CV: return fuse<variable_presence, false>(at);
    case ISSET_ISEMPTY_DIM_OBJ: return fuse_binary<ElementPresence<false>>(at);
    case ARRAY_KEY_EXISTS: return fuse_binary<ElementPresence<true>>(at);
    case ISSET_ISEMPTY_PROP_OBJ:
        if (is_temporary(at->op2_kind)) return nullptr;
        return by_object_kind(at->op1_kind, [at](auto a) { return fuse < property_presence<a()>, a() == Tmp > (at); });
    case JMP: return at->jump_target() <= at ? jump_back : jump;
    case JMPZ:
        return at->jump_target() <= at ? specialise<Branch<false, false, true>>(at->op1_kind)
                                       : specialise<Branch<false, false, false>>(at->op1_kind);
    case JMPNZ:
        return at->jump_target() <= at ? specialise<Branch<true, false, true>>(at->op1_kind)
                                       : specialise<Branch<true, false, false>>(at->op1_kind);
    case JMPZ_EX: return at->exits ? fuse_unary<Truth<true>>(at) : specialise<Branch<false, true, false>>(at->op1_kind);
    case JMPNZ_EX: return at->exits ? fuse_unary<Truth<true>>(at) : specialise<Branch<true, true, false>>(at->op1_kind);
    case JMP_SET: return specialise<ShortTernary>(at->op1_kind);
    case COALESCE: return specialise<Coalesce>(at->op1_kind);
    case JMP_NULL: return at->op1_kind == Cv ? continue_chain : nullptr;
    case SWITCH_LONG: return at->op1_kind == Cv ? jump_by_table<true, false> : nullptr;
    case SWITCH_STRING: return at->op1_kind == Cv ? jump_by_table<false, true> : nullptr;
    case MATCH: return at->op1_kind == Cv ? jump_by_table<true, true> : nullptr;
    default: return nullptr;
    }
}

} // namespace zou::handlers
