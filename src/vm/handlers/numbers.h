// The operators on ints and floats, where they raise nothing.
#pragma once

#include "bytecode/opcode.h"
#include "value/value.h"

namespace zou::handlers {

/// The result, or undef if the full operator must decide.
template <Opcode opcode> ZOU_INLINE Value calculate(Value left, Value right) {
    using enum Opcode;
    if (left.is_int() && right.is_int()) [[likely]] {
        const int64_t a = left.as_int(), b = right.as_int();
        int64_t result = 0;
        if constexpr (opcode == ADD) return __builtin_add_overflow(a, b, &result) ? Value::undef() : result;
        if constexpr (opcode == SUB) return __builtin_sub_overflow(a, b, &result) ? Value::undef() : result;
        if constexpr (opcode == MUL) return __builtin_mul_overflow(a, b, &result) ? Value::undef() : result;
        if constexpr (opcode == DIV) {
            if (b <= 0) return Value::undef();
            return a % b == 0 ? Value(a / b) : Value(static_cast<double>(a) / static_cast<double>(b));
        }
        if constexpr (opcode == MOD) return b > 0 ? Value(a % b) : Value::undef();
        if constexpr (opcode == SL) return right.bits < 64 ? Value(left.bits << b) : Value::undef();
        if constexpr (opcode == SR) return right.bits < 64 ? Value(a >> b) : Value::undef();
        if constexpr (opcode == BW_OR) return a | b;
        if constexpr (opcode == BW_AND) return a & b;
        if constexpr (opcode == BW_XOR) return a ^ b;
        if constexpr (opcode == SPACESHIP) return (a > b) - (a < b);
    }
    if constexpr (opcode >= ADD && opcode <= DIV) {
        double a = left.as_float(), b = right.as_float();
        if (!left.is_float() || !right.is_float()) [[unlikely]] {
            if (!left.is_number() || !right.is_number()) return Value::undef();
            if (left.is_int()) a = static_cast<double>(left.as_int());
            if (right.is_int()) b = static_cast<double>(right.as_int());
        }
        if constexpr (opcode == ADD) return a + b;
        if constexpr (opcode == SUB) return a - b;
        if constexpr (opcode == MUL) return a * b;
        if constexpr (opcode == DIV) return b != 0 ? Value(a / b) : Value::undef();
    }
    return Value::undef();
}

/// Calls `visit` with an operator that `calculate` knows as a constant; otherwise gives `Result()`.
template <class Result, class Visit> ZOU_INLINE Result with_operator(Opcode opcode, Visit visit) {
    using enum Opcode;
    Result result{};
    [&]<Opcode... known>() {
        (void)((opcode == known && (result = visit(std::integral_constant<Opcode, known>()), true)) || ...);
    }.template operator()<ADD, SUB, MUL, DIV, MOD, SL, SR, BW_OR, BW_AND, BW_XOR, SPACESHIP>();
    return result;
}

/// `$cell op= $operand` for numbers and for `.=` on strings. False if nothing was done.
bool try_update(Value& cell, Opcode binary_operator, Value operand) noexcept;

} // namespace zou::handlers
