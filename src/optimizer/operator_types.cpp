#include "optimizer/operator_types.h"

#include <algorithm>
#include <tuple>

namespace zou::optimizer {

namespace {

using enum Opcode;

/// The exact results of `+`, `-` or `*`, which may lie beyond the ints.
struct WideRange {
    __int128 min, max;

    WideRange(Opcode opcode, Range left, Range right) {
        const auto apply = [opcode](__int128 a, __int128 b) {
            return opcode == ADD ? a + b : opcode == SUB ? a - b : a * b;
        };
        std::tie(min, max) = std::minmax({apply(left.min, right.min), apply(left.min, right.max),
                                          apply(left.max, right.min), apply(left.max, right.max)});
    }

    bool fits() const { return min >= INT64_MIN && max <= INT64_MAX; }
    Range clipped() const {
        const auto clip = [](__int128 end) {
            return static_cast<int64_t>(std::clamp<__int128>(end, INT64_MIN, INT64_MAX));
        };
        return {clip(min), clip(max)};
    }
};

/// Of what the operand is when it counts as an int.
Range as_int(const Inferred& operand) { return operand.is(may::integer) ? operand.range : Range(); }

Range range_of_int_operator(Opcode opcode, Range a, Range b) {
    const auto all_ones_up_to = [](int64_t n) {
        return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(n) + 1) - 1);
    };
    switch (opcode) {
    case MOD: {
        const int64_t most = std::max({b.max > 0 ? b.max - 1 : 0, b.min < 0 ? -(b.min + 1) : 0});
        return {std::max(std::min<int64_t>(a.min, 0), -most), std::min(std::max<int64_t>(a.max, 0), most)};
    }
    case BW_AND:
        if (a.min < 0 && b.min < 0) return {};
        return {0, std::min(a.min < 0 ? INT64_MAX : a.max, b.min < 0 ? INT64_MAX : b.max)};
    case BW_OR:
    case BW_XOR: return a.min < 0 || b.min < 0 ? Range() : Range{0, all_ones_up_to(std::max(a.max, b.max))};
    case SR: {
        const int64_t least = std::clamp<int64_t>(b.min, 0, 63);
        return {std::min<int64_t>(a.min, 0) >> least, std::max<int64_t>(a.max, 0) >> least};
    }
    default:
        if (a.min < 0 || b.max < 0 || b.max > 62 || a.max > INT64_MAX >> b.max) return {};
        return {0, a.max << b.max};
    }
}

Inferred sum_or_product(Opcode opcode, const Inferred& left, const Inferred& right) {
    constexpr TypeMask counts_as_int = may::null | may::boolean | may::integer | may::string | may::resource;
    Inferred result;
    if (left.may_be(counts_as_int) && right.may_be(counts_as_int)) {
        const WideRange exact(opcode, as_int(left & counts_as_int), as_int(right & counts_as_int));
        result = {exact.fits() ? may::integer : may::number, 0, exact.clipped()};
    }
    if ((left.types | right.types) & (may::floating | may::string)) result.types |= may::floating;
    if (opcode == ADD && left.may_be(may::array) && right.may_be(may::array))
        result = result | (left & may::array) | (right & may::array);
    return result;
}

} // namespace

bool cannot_overflow(Opcode opcode, Range left, Range right) { return WideRange(opcode, left, right).fits(); }

Inferred arithmetic_result(Opcode opcode, const Inferred& left, const Inferred& right) {
    if (opcode == CONCAT) return {may::string};
    if (opcode == SPACESHIP) return Inferred::between(-1, 1);
    // Built-in classes may give the operators a meaning of their own.
    if (left.may_be(may::object) || right.may_be(may::object)) return Inferred::of(may::any_value);
    if (opcode <= MUL) return sum_or_product(opcode, left, right);
    if (opcode == DIV || opcode == POW)
        return {left.is(may::floating) || right.is(may::floating) ? may::floating : may::number};
    const bool joins_bytes = opcode >= BW_OR && left.may_be(may::string) && right.may_be(may::string);
    return {may::integer | (joins_bytes ? may::string : 0), 0,
            range_of_int_operator(opcode, as_int(left), as_int(right))};
}

Inferred comparison_result(Opcode opcode, const Inferred& left, const Inferred& right) {
    const bool is_negated = opcode == IS_NOT_IDENTICAL || opcode == IS_NOT_EQUAL;
    if (opcode <= IS_NOT_IDENTICAL && !left.may_be(right.types)) return boolean(is_negated);
    if (!left.is(may::integer) || !right.is(may::integer)) return boolean();
    const Range a = left.range, b = right.range;
    if (opcode < IS_SMALLER) return a.max < b.min || b.max < a.min ? boolean(is_negated) : boolean();
    if (opcode == IS_SMALLER ? a.max < b.min : a.max <= b.min) return boolean(true);
    return (opcode == IS_SMALLER ? a.min >= b.max : a.min > b.max) ? boolean(false) : boolean();
}

bool is_silent(Opcode opcode, const Inferred& left, const Inferred& right) {
    const Inferred both = left | right;
    const bool is_nonzero = right.is(may::integer) && (right.range.min > 0 || right.range.max < 0);
    switch (opcode) {
    case ADD:
    case SUB:
    case MUL: return both.is(may::null | may::boolean | may::number) || (opcode == ADD && both.is(may::array));
    case DIV: return both.is(may::number) && is_nonzero;
    case MOD: return both.is(may::integer) && is_nonzero;
    case SL:
    case SR: return both.is(may::integer) && right.range.min >= 0;
    case BW_OR:
    case BW_AND:
    case BW_XOR: return both.is(may::integer) || both.is(may::string);
    case CONCAT:
    case BOOL_XOR: return both.is(may::null | may::boolean | may::integer | may::string); // Converting NAN warns.
    case IS_IDENTICAL:
    case IS_NOT_IDENTICAL: return !left.may_be(may::array) || !right.may_be(may::array); // Arrays may be recursive.
    case POW: return false;
    default: return both.is(may::null | may::boolean | may::number | may::string);
    }
}

} // namespace zou::optimizer
