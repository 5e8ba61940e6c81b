// What the files of handlers share. A handler does the common cases of an instruction, specialised by the kinds of
// its operands. Before it has changed anything, it may leave the instruction to `run_in_full`.
#pragma once

#include "runtime/request.h"
#include "value/array.h"
#include "value/interrupt.h"
#include "vm/handlers.h"
#include "vm/unwind.h"

#define ZOU_HANDLER(name) ZOU_INTERPRETS Value name(Frame* frame, const Instruction* at)
#define ZOU_PASS_TO(handler) [[clang::musttail]] return handler(frame, at)
#define ZOU_NEXT() ZOU_GO_TO(at + 1)
/// Goes on after an instruction that has its result, unless a destructor that it ran has thrown.
#define ZOU_NEXT_UNLESS_THROWN(distance)                                                                               \
    do {                                                                                                               \
        if (request.exception) [[unlikely]]                                                                            \
            ZOU_PASS_TO(drop_result_and_unwind);                                                                       \
        ZOU_GO_TO(at + (distance));                                                                                    \
    } while (false)

namespace zou::handlers {

using Kind = OperandKind;
using enum OperandKind;

ZOU_HANDLER(run_in_full);
/// Counts a turn of the backward jump `at`.
ZOU_INLINE bool is_time_to_tick(const Instruction* at) { return --at->countdown <= 0 || interrupts.pending; }
/// Takes that jump when it is time.
ZOU_HANDLER(tick_loop);

// Each family gives the handler for an instruction of its own, or null.
Handler for_proved_arithmetic(const Instruction* at, OpFacts facts);
Handler for_proved_comparison(const Instruction* at, OpFacts facts);
Handler for_arithmetic(const Instruction* at);
Handler for_condition(const Instruction* at);
Handler for_variable(const Instruction* at);
Handler for_string(const Instruction* at);
Handler for_element(const Instruction* at);
Handler for_member(const Instruction* at);
Handler for_call(const Instruction* at, bool in_generator);
Handler for_function(const Instruction* at);
Handler for_loop(const Instruction* at);
// These run several instructions as one, so they suit only code that is never profiled.
Handler for_path(const Instruction* at);
Handler for_constant_in_test(const Instruction* at);

/// Sets the exits of `at` if it is a test. They go past more than its own jump only if `may_skip`.
void find_exits(Instruction& at, bool may_skip);

/// A borrowed value that is no reference. It is undef if a variable is.
template <Kind kind> ZOU_INLINE Value load(Frame* frame, Operand operand) {
    const Value* cell = kind == Const ? &literal_at(operand) : &slot_at(frame, operand);
    if ((kind == Cv || kind == Var) && cell->is_reference()) [[unlikely]]
        cell = &cell->as_reference()->value;
    return {cell->tag, cell->bits};
}

/// Undef if it is missing, or if the key is no int or string.
ZOU_INLINE Value element_of(const Array* array, Value key) {
    return key.is_int() ? array->get(key.as_int()) : key.is_string() ? array->get(key.as_string()) : Value::undef();
}

ZOU_INLINE bool is_key(Value value) { return value.is_int() || value.is_string(); }

/// Makes a loaded value the handler's own: a temporary's count is taken over.
template <Kind kind> ZOU_INLINE Value own(Value value) { return kind == Tmp ? value : retained(value); }

void destroy_at(Frame* frame, const Instruction* at, Counted* dead) noexcept;

ZOU_INLINE void release_at(Frame* frame, const Instruction* at, Value value) {
    if (value.is_counted() && --value.as_counted()->refcount == 0) destroy_at(frame, at, value.as_counted());
}

/// Consumes a loaded operand.
template <Kind kind> ZOU_INLINE void drop(Frame* frame, const Instruction* at, Value value) {
    if constexpr (kind == Tmp) release_at(frame, at, value);
}

/// The cell to write to for a variable or a fetched address, past any reference. Null if that needs more care.
/// A write that `keeps_type`, as one to an element does, cannot offend the typed properties that hold a reference.
template <Kind kind, bool keeps_type = false> ZOU_INLINE Value* writable(Frame* frame, Operand operand) {
    Value* cell = &slot_at(frame, operand);
    if constexpr (kind == Var) {
        if (!cell->is_indirect()) [[unlikely]]
            return nullptr;
        cell = cell->as_indirect();
    }
    if (!cell->is_reference()) [[likely]]
        return cell;
    return !keeps_type && cell->as_reference()->type_sources ? nullptr : &cell->as_reference()->value;
}

/// Stores an owned value in a cell, and in the result if that is used.
ZOU_INLINE void store(Frame* frame, const Instruction* at, Value& cell, Value value) {
    const Value old(cell.tag, cell.bits);
    cell = value;
    if (at->has_result()) [[unlikely]]
        slot_at(frame, at->result) = retained(value);
    release_at(frame, at, old);
}

/// Calls `choose` with `kind` as a constant, if it is among `kinds`.
template <Kind... kinds, class Choose> Handler among(Kind kind, Choose choose) {
    Handler handler = nullptr;
    (void)((kind == kinds && (handler = choose(std::integral_constant<Kind, kinds>()), true)) || ...);
    return handler;
}

template <class Choose> Handler by_value_kind(Kind kind, Choose choose) { return among<Const, Tmp, Cv>(kind, choose); }
template <class Choose> Handler by_place_kind(Kind kind, Choose choose) { return among<Var, Cv>(kind, choose); }
template <class Choose> Handler by_object_kind(Kind kind, Choose choose) {
    return among<Unused, Tmp, Cv>(kind, choose);
}

/// `H::run<kind>` and `H::run<kind1, kind2>` for operands that are values.
template <class H> Handler specialise(Kind kind) {
    return by_value_kind(kind, [](auto k) -> Handler { return H::template run<k()>; });
}
template <class H> Handler specialise(Kind first, Kind second) {
    return by_value_kind(first, [second](auto a) {
        return by_value_kind(second, [](auto b) -> Handler { return H::template run<decltype(a)::value, b()>; });
    });
}
/// `H::run<kind1, kind2>` for a place and a value.
template <class H> Handler specialise_for_place(Kind first, Kind second) {
    return by_place_kind(first, [second](auto a) {
        return by_value_kind(second, [](auto b) -> Handler { return H::template run<decltype(a)::value, b()>; });
    });
}

/// An operand that the optimizer has proved to be an `int64_t` or a `double`. Only its payload is read.
template <class Number, Kind kind> ZOU_INLINE Number load_proved(Frame* frame, Operand operand) {
    return std::bit_cast<Number>(cell_of(frame, kind, operand).bits);
}

/// Calls `choose` with `Number()` and the second operand's kind as a constant, if both operands are such numbers.
template <class Number, class Choose> Handler if_proved(const Instruction* at, OpFacts facts, Choose choose) {
    const TypeMask type = type_mask::of(Value(Number()).tag);
    const bool is_literal = at->op2_kind == Const;
    if (facts.op1 != type || (is_literal ? type_mask::of(literal_at(at->op2).tag) : facts.op2) != type) return nullptr;
    return among<Const, Cv>(is_literal ? Const : Cv, [&](auto b) { return choose(Number(), b); });
}
template <class Choose> Handler by_proved_numbers(const Instruction* at, OpFacts facts, Choose choose) {
    const Handler for_ints = if_proved<int64_t>(at, facts, choose);
    return for_ints ? for_ints : if_proved<double>(at, facts, choose);
}

/// A borrowed operand of any kind, for the rarer ones that are not worth a handler each.
ZOU_INLINE Value load_any(Frame* frame, Kind kind, Operand operand) {
    return kind == Const ? load<Const>(frame, operand) : load<Cv>(frame, operand);
}

/// `$this` or an operand's object, or null.
template <Kind kind> ZOU_INLINE Object* load_object(Frame* frame, Operand operand) {
    if constexpr (kind == Unused) {
        return frame->raw_context.object();
    } else {
        const Value value = load<kind>(frame, operand);
        return value.is_object() ? value.as_object() : nullptr;
    }
}

/// The class of an operand, if it is at hand.
ZOU_INLINE Class* load_class(Frame* frame, Kind kind, Operand operand) {
    if (kind == Const) return *class_operand_at(operand).slot;
    if (kind != Unused) return class_in(slot_at(frame, operand));
    Class* scope = frame->function->scope;
    const uint32_t fetch = operand & class_fetch::kind_mask;
    if (!scope || fetch == class_fetch::self) return scope;
    return fetch == class_fetch::parent ? scope->parent : frame->raw_context.late_static();
}

} // namespace zou::handlers
