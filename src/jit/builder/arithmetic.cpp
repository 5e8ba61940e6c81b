// Operators on ints and floats, compound assignment, `++`, `--` and casts.
#include "jit/builder/builder.h"
#include "jit/helpers.h"

namespace zou::jit {

namespace {

using enum Opcode;

bool works_on_floats(Opcode opcode) { return opcode >= ADD && opcode <= DIV; }

} // namespace

/// The one type to require of each operand.
std::optional<std::pair<TypeMask, TypeMask>> Builder::operand_types(Opcode opcode, TypeMask left,
                                                                    TypeMask right) const {
    const TypeMask usable = works_on_floats(opcode) ? types::number : types::integer;
    left &= usable;
    right &= usable;
    if (!left || !right || opcode == POW || opcode == CONCAT) return std::nullopt;
    const auto pick = [](TypeMask own, TypeMask other) {
        return own != types::number ? own : other == types::floating ? other : types::integer;
    };
    return std::pair(pick(left, right), pick(right, left));
}

Ref Builder::without_overflow(Ir op, Ref a, Ref b) {
    if (facts(at()).cannot_overflow || always_fits(op, a, b))
        return binary(op == Ir::CheckedAdd ? Ir::Add : op == Ir::CheckedSubtract ? Ir::Subtract : Ir::Multiply, a, b);
    if (!step_->is_careful) return checked(op, a, b, snapshot(ExitKind::WrongGuess));
    if (op == Ir::CheckedMultiply) {
        const Ref product = binary(Ir::Multiply, a, b);
        require({Test::Equal, binary(Ir::MultiplyHigh, a, b), binary_imm(Ir::ShiftRight, product, 63)}, fitting_int);
        return product;
    }
    const Ref result = binary(op == Ir::CheckedAdd ? Ir::Add : Ir::Subtract, a, b);
    const Ref signs =
        binary(Ir::And, binary(Ir::Xor, a, result), binary(Ir::Xor, b, op == Ir::CheckedAdd ? result : a));
    require(compare(Test::GreaterOrEqual, signs, 0), fitting_int);
    return result;
}

/// Division by a constant is shorter without a sign, so that is required until one has been met.
bool Builder::may_be_negative_dividend(Ref dividend, Ref divisor) {
    if (significant_bits(dividend) < 64) return false;
    if (step_->is_careful || !graph().is_constant(divisor)) return true;
    require(compare(Test::GreaterOrEqual, dividend, 0), {"a dividend that is not negative", Witness::Number});
    return false;
}

Val Builder::calculate(Opcode opcode, const Val& left, const Val& right) {
    if (left.is(types::floating) || right.is(types::floating)) {
        constexpr Ir operators[] = {Ir::FloatAdd, Ir::FloatSubtract, Ir::FloatMultiply, Ir::FloatDivide};
        const Ref a = as_float(left), b = as_float(right);
        if (opcode == DIV && !(constant_of(b).value_or(0) & INT64_MAX))
            require({Test::FloatNotEqual, b, float_constant(0)}, "a divisor other than zero");
        return typed(types::floating, binary(operators[static_cast<int>(opcode) - static_cast<int>(ADD)], a, b));
    }
    const Ref a = left.bits, b = right.bits;
    const auto integer = [](Ref bits) { return typed(types::integer, bits); };
    switch (opcode) {
    case ADD: return integer(without_overflow(Ir::CheckedAdd, a, b));
    case SUB: return integer(without_overflow(Ir::CheckedSubtract, a, b));
    case MUL: return integer(without_overflow(Ir::CheckedMultiply, a, b));
    case BW_OR: return integer(binary(Ir::Or, a, b));
    case BW_AND: return integer(binary(Ir::And, a, b));
    case BW_XOR: return integer(binary(Ir::Xor, a, b));
    case SPACESHIP: return integer(binary(Ir::Subtract, boolean({Test::Greater, a, b}), boolean({Test::Less, a, b})));
    case SL:
    case SR:
        require(compare(Test::Below, b, 64), {"a shift by 0 to 63 bits", Witness::Number});
        return integer(binary(opcode == SL ? Ir::ShiftLeft : Ir::ShiftRight, a, b));
    default: break;
    }
    require(compare(Test::Greater, b, 0), {"a positive divisor", Witness::Number});
    if (opcode == MOD) return integer(remainder(a, b, may_be_negative_dividend(a, b)));

    // Dividing ints gives an int only if nothing is left over.
    const Ref quotient = divide(a, b, true);
    const Condition is_exact{Test::Equal, binary(Ir::Multiply, quotient, b), a};
    const Ref fraction = unary(Ir::FloatToBits, binary(Ir::FloatDivide, as_float(left), as_float(right)));
    Val result = typed(types::number, select(is_exact, quotient, fraction));
    result.tag = select(is_exact, constant(static_cast<int>(Tag::Int)), constant(static_cast<int>(Tag::Float)));
    return result;
}

bool Builder::translate_arithmetic() {
    if (at()->opcode == BW_NOT) {
        if (expected(op1()) != types::integer) return false;
        return finish(typed(types::integer, binary_imm(Ir::Xor, read(op1(), types::integer).bits, -1)));
    }
    const Opcode opcode = at()->opcode;
    if (opcode == SPACESHIP && expected(op1()) == types::string && expected(op2()) == types::string) {
        const Ref left = read(op1(), types::string).bits;
        return finish(typed(types::integer, call(helpers::order_strings, left, read(op2(), types::string).bits)));
    }
    if (opcode == SPACESHIP && expected(op1()) == types::floating && expected(op2()) == types::floating) {
        const Ref a = read(op1(), types::floating).bits, b = read(op2(), types::floating).bits;
        const Ref unless_less = boolean({Test::FloatNotEqual, a, b});
        return finish(typed(types::integer, select({Test::FloatLess, a, b}, constant(-1), unless_less)));
    }
    if (opcode == ADD && expected(op1()) == types::array && expected(op2()) == types::array) {
        const Ref left = read(op1(), types::array).bits;
        return finish(typed(types::array, call(helpers::unite, left, read(op2(), types::array).bits)));
    }
    for (const Input input : {op1(), op2()})
        if (opcode <= MOD && has_had_both(input, types::string, types::number))
            return translate_both_ways(input, types::string, &Builder::translate_arithmetic);
    const auto is_text = [&](Input input) { return opcode <= MOD && expected(input) == types::string; };
    const auto probable = [&](Input input) { return is_text(input) ? types::integer : expected(input); };
    const auto wanted = operand_types(opcode, probable(op1()), probable(op2()));
    if (!wanted) return false;
    const Val left = is_text(op1()) ? read_int_in_string(op1()) : read(op1(), wanted->first);
    return finish(calculate(opcode, left, is_text(op2()) ? read_int_in_string(op2()) : read(op2(), wanted->second)));
}

Val Builder::read_int_in_string(Input input) {
    const Ref number = call(helpers::int_in_string, read(input, types::string).bits);
    require(compare(Test::NotEqual, number, INT64_MIN), "a string that spells an int");
    return typed(types::integer, number);
}

bool Builder::update(const Place& place, TypeMask current, Opcode opcode, Input operand, TypeMask accepted) {
    Val old, updated;
    if (opcode == CONCAT) {
        const TypeMask tail_type = expected(operand) & types::string ? types::string : types::integer;
        if (!(current & types::string) || !(expected(operand) & tail_type)) return false;
        old = content(place, types::string);
        const Val tail = read(operand, tail_type);
        require_joinable(old, tail);
        // The string is about to change in place, unless it is seen to be shared.
        own_borrowed(types::string);
        if (place.slot) detach(place.slot), own(place.slot);
        updated = typed(types::string, append_to(old.bits, tail));
    } else {
        const auto wanted = operand_types(opcode, current, expected(operand));
        if (!wanted) return false;
        old = content(place, wanted->first);
        updated = narrow(calculate(opcode, old, read(operand, wanted->second)), accepted, ExitKind::WrongGuess);
    }
    place.slot ? set(place.slot, updated) : store_cell(place.cell, updated, old.types);
    if (at()->has_result()) set_result(updated.held(Hold::Borrowed)), own(slot_of(at()->result));
    consume(operand);
    return true;
}

/// The profile does not see the element or property that `op=` changes, but mostly it is like the operand.
/// Once that guess has failed, the instruction is translated carefully.
TypeMask Builder::guess_updated_type() {
    step_->is_careful |= feedback().type_failures > 0;
    if (static_cast<Opcode>(at()->extended) == CONCAT) return types::string;
    return expected(data()) & types::floating ? types::floating : types::integer;
}

bool Builder::step(const Place& place, TypeMask current, bool up, bool gives_old_value) {
    if (!(current & types::number)) return false;
    const Val old = content(place, current & types::integer ? types::integer : types::floating);
    const Val stepped = calculate(up ? ADD : SUB, old, literal(1));
    place.slot ? set(place.slot, stepped) : store_cell(place.cell, stepped, old.types);
    set_result(gives_old_value ? old : stepped);
    return true;
}

bool Builder::translate_step() {
    const Opcode opcode = at()->opcode;
    const TypeMask current = expected(op1());
    const std::optional<Place> place = place_of(op1());
    if (!place || !step(*place, current, opcode == PRE_INC || opcode == POST_INC, opcode >= POST_INC)) return false;
    consume(op1());
    return true;
}

bool Builder::translate_update() {
    const TypeMask current = expected(op1());
    const std::optional<Place> place = place_of(op1());
    if (!place || !update(*place, current, static_cast<Opcode>(at()->extended), op2(), types::mixed)) return false;
    consume(op1());
    return true;
}

bool Builder::translate_cast() {
    const TypeMask target = types::of(static_cast<Tag>(at()->extended));
    const TypeMask source = expected(op1());
    if (target == types::boolean) return finish(truth_of(read_for_truth(op1())));
    if (source & target) return finish(read(op1(), target));
    if (source == types::integer && target == types::floating)
        return finish(typed(target, as_float(read(op1(), source))));
    if (source == types::boolean && target == types::integer) return finish(typed(target, read(op1(), source).bits));
    if (source == types::integer && target == types::string)
        return finish(typed(target, call(helpers::int_to_string, read(op1(), source).bits)));
    if (source == types::string && target == types::integer) return finish(read_int_in_string(op1()));
    if (source != types::floating || target != types::integer) return false;
    const Ref truncated = unary(Ir::FloatToInt, read(op1(), source).bits);
    require(compare(Test::NotEqual, truncated, INT64_MIN), "a float that fits an int");
    return finish(typed(target, truncated));
}

} // namespace zou::jit
