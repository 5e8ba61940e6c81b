// Comparisons, tests of type and truth, and jumps.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"
#include "runtime/settings.h"
#include "vm/loops.h"

#include <algorithm>

namespace zou::jit {

using enum Opcode;

bool Builder::translate_comparison() {
    const Opcode opcode = at()->opcode == CASE ? IS_EQUAL : at()->opcode;
    const TypeMask left_types = expected(op1()), right_types = expected(op2());
    const auto order = static_cast<size_t>(opcode) - static_cast<size_t>(IS_EQUAL);
    constexpr Test int_tests[] = {Test::Equal, Test::NotEqual, Test::Less, Test::LessOrEqual};
    constexpr Test float_tests[] = {Test::FloatEqual, Test::FloatNotEqual, Test::FloatLess, Test::FloatLessOrEqual};

    if (const auto wanted = operand_types(ADD, left_types, right_types)) {
        const Val left = read(op1(), wanted->first), right = read(op2(), wanted->second);
        if (left.is(types::integer) && right.is(types::integer))
            return finish({int_tests[order], left.bits, right.bits});
        return finish({float_tests[order], as_float(left), as_float(right)});
    }
    if (left_types == types::boolean && right_types == types::boolean) {
        const Val left = read(op1(), types::boolean);
        return finish({int_tests[order], left.bits, read(op2(), types::boolean).bits});
    }
    if (!(left_types & right_types & types::string)) return false;
    const Val left = read(op1(), types::string);
    return finish(compare_strings(opcode, left, read(op2(), types::string)));
}

bool Builder::translate_identity() {
    Val a = read(op1()), b = read(op2());
    const auto answer = [this](Condition same) { return finish(at()->opcode == IS_NOT_IDENTICAL ? !same : same); };
    if (!types::is_single(b.types) || (graph().is_constant(a.bits) && types::is_single(a.types))) std::swap(a, b);

    TypeMask shared = a.types & b.types;
    // Arrays are compared here only with the empty one, and floats only if both are sure to be.
    const bool is_empty_array = b.is(types::array) && constant_of(b.bits) == reinterpret_cast<intptr_t>(Array::empty());
    const TypeMask hard = shared & ((is_empty_array ? 0 : types::array) |
                                    (a.types == b.types && a.is(types::floating) ? 0 : types::floating));
    if (hard) {
        if (a.is(hard)) return false;
        const bool is_same_node = a.bits == b.bits && a.tag == b.tag;
        a = narrow(a, ~hard & types::mixed, ExitKind::WrongGuess);
        if (is_same_node) b = a;
        shared = a.types & b.types;
    }
    if (!shared) return answer(always(false));

    const Condition same_tag{Test::Equal, tag_of(a), tag_of(b)};
    if (shared == types::null) return answer(same_tag);
    const auto same_payload = [&](TypeMask type) -> Condition {
        if (type == types::string) return strings_equal(a, b);
        if (type == types::array) return compare(Test::Equal, load(4, field(a.bits, Layout::array_size)), 0);
        return {type == types::floating ? Test::FloatEqual : Test::Equal, a.bits, b.bits};
    };
    if (outcome_of(same_tag) == true) return answer(same_payload(shared));

    Join outcome(*this);
    outcome.arrive_if(!same_tag, {constant(0)});
    if (types::is_single(shared)) return answer(is_set(outcome.finish({boolean(same_payload(shared))})));
    if (shared & types::null) outcome.arrive_if(has_type(a.tag, shared, types::null), {constant(1)});
    if (shared & types::string) {
        const BlockId others = branch_off(has_type(a.tag, shared, ~types::string), false);
        outcome.arrive({boolean(strings_equal(a, b))});
        switch_to(others);
    }
    return answer(is_set(outcome.finish({boolean({Test::Equal, a.bits, b.bits})})));
}

bool Builder::translate_type_check() {
    const TypeMask mask = at()->extended;
    const Val val = read(op1(), worth_assuming(op1(), types::mixed));
    const Condition by_tag = has_type(tag_of(val), val.types, mask & types::mixed);
    if (mask == types::resource && val.may_be(mask)) { // A closed resource is none.
        const Ref data = select(by_tag, address_of(field(word_of(val), offsetof(Resource, data))), pointer(&zero_word));
        return finish(is_set(load(8, field(data, 0))));
    }
    if (!(mask & (types::only_false | types::only_true)) || !val.may_be(types::boolean)) return finish(by_tag);
    const Condition by_value = mask & types::only_true ? is_set(val.bits) : !is_set(val.bits);
    if (val.is(types::boolean)) return finish(by_value);
    const Ref is_that_boolean =
        binary(Ir::And, boolean(has_type(val.tag, val.types, types::boolean)), boolean(by_value));
    return finish(is_set(binary(Ir::Or, boolean(by_tag), is_that_boolean)));
}

Condition Builder::is_a(Ref klass, const Class* other) {
    if (const std::optional<int64_t> known = constant_of(klass))
        return always(reinterpret_cast<const Class*>(*known)->is_a(other));
    if (other->is_interface()) {
        // A span is its address and then its size.
        const uint32_t word = other->interface_number / 64;
        const Address span = field(klass, offsetof(Class, interface_bits));
        const Ref bits = select(compare(Test::Above, load(8, span + 8), word),
                                address_of(field(load(8, span), 8 * word)), pointer(&zero_word));
        return {Test::AnyBits, load(1, field(bits, other->interface_number % 64 / 8)),
                constant(1 << other->interface_number % 8)};
    }
    if (other->is(modifier::is_final)) return {Test::Equal, klass, pointer(other)};
    Ref depth = constant(other->depth);
    if (other->depth > 0) {
        const Ref own_depth = load(4, field(klass, offsetof(Class, depth)));
        depth = select({Test::Below, own_depth, depth}, own_depth, depth);
    }
    return {Test::Equal, load(8, {load(8, field(klass, offsetof(Class, ancestors))), 0, depth, 3}), pointer(other)};
}

bool Builder::translate_instanceof() {
    if (at()->op2_kind == OperandKind::Const && !*class_operand_at(at()->op2).slot) {
        // No object is of a class that has not been declared, but it may be later.
        const Val val = read(op1());
        const Ref declared = load(8, absolute(class_operand_at(at()->op2).slot));
        Join outcome(*this);
        outcome.arrive_if(!is_set(declared), {constant(0)});
        outcome.arrive_if(has_type(tag_of(val), val.types, ~types::object), {constant(0)});
        return finish(is_set(outcome.finish({call(helpers::is_instance, word_of(val), declared)})));
    }
    const Class* other = known_class(at()->op2_kind, at()->op2, true);
    if (!other) return false;
    const Val val = read(op1());
    if (!val.may_be(types::object)) return finish(always(false));
    if (val.is(types::object)) return finish(is_a(class_of(val), other));
    Join outcome(*this);
    outcome.arrive_if(has_type(val.tag, val.types, ~types::object), {constant(0)});
    return finish(is_set(outcome.finish({boolean(is_a(class_of(val), other))})));
}

/// Reads an operand whose truth can be told without a warning, which NAN gives.
Val Builder::read_for_truth(Input input, TypeMask also) {
    // Whether there is an object is often all that is asked.
    constexpr TypeMask object_or_none = types::object | types::null;
    if (expected(input) == object_or_none && !step_->is_careful && !feedback().type_failures)
        return read(input, object_or_none);
    if (expected(input) != types::floating)
        return read(input, worth_assuming(input, (types::mixed & ~types::floating) | also));
    const Val number = read(input, types::floating);
    require({Test::FloatEqual, number.bits, number.bits}, "a float other than NAN");
    return number;
}

Condition Builder::truth_of(const Val& val) {
    constexpr TypeMask nothing = types::null | types::undef;
    const auto falsity_of_object = [&] {
        return binary_imm(Ir::And, load(1, field(val.bits, offsetof(Counted, flags))), Object::is_false);
    };
    constexpr const char* plain_object = "an object that is always true";
    if (val.is(types::object)) return require(!is_set(falsity_of_object()), plain_object), always(true);
    if (val.is(nothing | types::resource)) return has_type(tag_of(val), val.types, ~nothing);
    if (val.is(types::boolean | types::integer)) return is_set(val.bits);
    if (val.is(types::floating)) return {Test::FloatNotEqual, val.bits, float_constant(0)};
    if (val.is(types::array)) return compare(Test::NotEqual, load(4, field(val.bits, Layout::array_size)), 0);
    Join outcome(*this);
    if (val.is(types::string)) {
        const Ref size = string_size(val.bits);
        outcome.arrive_if(compare(Test::NotEqual, size, 1), {size});
        return is_set(outcome.finish({binary_imm(Ir::Xor, load(1, field(val.bits, Layout::string_bytes)), '0')}));
    }
    if (val.is(nothing | types::object)) {
        outcome.arrive_if(has_type(val.tag, val.types, nothing), {constant(0)});
        require(!is_set(outcome.finish({falsity_of_object()})), plain_object);
        return has_type(val.tag, val.types, types::object);
    }
    outcome.arrive_if(has_type(val.tag, val.types, types::boolean | types::integer), {val.bits});
    outcome.arrive_if(has_type(val.tag, val.types, nothing), {constant(0)});
    if (val.may_be(types::string | types::array) && !is_cold()) {
        static_assert(Layout::string_size == Layout::array_size);
        Join other(*this);
        other.arrive_if(has_type(val.tag, val.types, ~(types::string | types::array)));
        const Ref size = size_of(val);
        outcome.arrive_if(compare(Test::NotEqual, size, 1), {size}); // Only "0" needs a further look.
        other.finish();
    }
    return is_set(
        outcome.finish({val.may_be(types::counted) ? call(helpers::is_true, val.bits, val.tag) : constant(0)}));
}

/// The answer of `isset` or `empty` for a value that may be undef.
Condition Builder::presence_of(const Val& found) {
    if (!(at()->extended & op_flag::is_empty))
        return has_type(tag_of(found), found.types, ~(types::undef | types::null));
    return !truth_of(narrow(found, types::variable & ~types::floating, ExitKind::WrongGuess));
}

bool Builder::translate_truth() {
    if (at()->opcode == ISSET_ISEMPTY_CV)
        return finish(presence_of(read(op1(), worth_assuming(op1(), types::mixed | types::undef))));
    const Condition truth = truth_of(read_for_truth(op1()));
    return finish(at()->opcode == BOOL ? truth : !truth);
}

bool Builder::translate_branch() {
    const Opcode opcode = at()->opcode;
    const bool jumps_on = opcode == JMPNZ || opcode == JMPNZ_EX;
    const Condition truth = truth_of(read_for_truth(op1()));
    consume(op1());
    check_exception(ExitKind::Throw);
    go_to_if(jumps_on ? truth : !truth, at()->jump_target(), [&] { set_result(literal(jumps_on)); });
    if (!step_->has_ended) set_result(literal(!jumps_on));
    return true;
}

bool Builder::translate_coalesce() {
    const Opcode opcode = at()->opcode;
    constexpr TypeMask nothing = types::null | types::undef;
    if (opcode == JMP_NULL) {
        const Val val = read(op1());
        const auto chain = static_cast<NullChain>(at()->extended & ~op_flag::quiet);
        go_to_if(has_type(tag_of(val), val.types, types::null), at()->jump_target(), [&] {
            if (op1().is_slot() && !is_variable_[slot_of(at()->op1)]) remove(slot_of(at()->op1));
            set_result(chain == NullChain::Expression ? uncounted(types::null) : literal(chain == NullChain::Empty));
        });
        return true;
    }
    const Val val =
        opcode == JMP_SET ? read_for_truth(op1()) : read(op1(), worth_assuming(op1(), types::mixed | types::undef));
    go_to_if(opcode == JMP_SET ? truth_of(val) : has_type(tag_of(val), val.types, ~nothing), at()->jump_target(), [&] {
        set_result(refine(val, types::mixed & ~nothing));
        consume(op1());
        may_have_thrown_ = false; // The result keeps the value alive.
    });
    if (step_->has_ended) return true;
    // What is false or null runs no destructor.
    if (is_temporary(at()->op1_kind) && opcode == COALESCE && !is_in_reference(op1()))
        refine_slot(slot_of(at()->op1), nothing);
    consume(op1());
    may_have_thrown_ = false;
    return true;
}

/// Jumps by a number. The cases are sorted.
void Builder::dispatch(Ref number, std::span<const std::pair<int64_t, const Instruction*>> cases,
                       const Instruction* otherwise) {
    const uint64_t spread =
        cases.empty() ? 0 : static_cast<uint64_t>(cases.back().first) - static_cast<uint64_t>(cases.front().first);
    if (cases.size() <= 3) {
        for (auto [label, target] : cases)
            if (!step_->has_ended) go_to_if(compare(Test::Equal, number, label), target);
        if (!std::exchange(step_->has_ended, false)) go_to(otherwise);
        return;
    }
    const State start = state_;
    if (spread > 16 * cases.size() + 64) {
        const size_t half = cases.size() / 2;
        const BlockId upper = branch_off(compare(Test::GreaterOrEqual, number, cases[half].first), false);
        dispatch(number, cases.first(half), otherwise);
        state_ = start;
        switch_to(upper);
        return dispatch(number, cases.subspan(half), otherwise);
    }

    std::map<const Instruction*, BlockId> ways;
    const auto way_to = [&](const Instruction* target) {
        const auto [way, is_new] = ways.try_emplace(target);
        if (is_new) way->second = new_block(has_never_run(target) ? 0 : weight());
        return way->second;
    };
    std::vector<BlockId> table(spread + 2, way_to(otherwise));
    for (auto [label, target] : cases) table[static_cast<size_t>(label - cases.front().first)] = way_to(target);
    const Ref offset = binary_imm(Ir::Subtract, number, cases.front().first),
              beyond = constant(static_cast<int64_t>(spread + 1));
    end_block({.op = Ir::Switch, .inputs = {select({Test::Below, offset, beyond}, offset, beyond)}}, table);
    for (auto [target, block] : ways) {
        state_ = start;
        switch_to(block);
        go_to(target);
    }
}

bool Builder::translate_table_jump() {
    const TypeMask usable = at()->opcode == MATCH         ? types::integer | types::string
                            : at()->opcode == SWITCH_LONG ? types::integer
                                                          : types::string;
    const TypeMask probable = expected(op1()) & usable;
    if (!probable) return false;
    const Val subject = read(op1(), probable & types::integer ? types::integer : types::string);
    const Array* table = literal_at(at()->op2).as_array();

    std::vector<std::pair<int64_t, const Instruction*>> cases;
    for (auto [label, number] : *table) {
        const Instruction* target = &activation_->code.instructions[static_cast<size_t>(number.as_int())];
        if (label.is_int() == subject.is(types::integer))
            cases.emplace_back(label.is_int() ? label.as_int() : number.as_int(), target);
    }
    std::sort(cases.begin(), cases.end());
    cases.erase(std::unique(cases.begin(), cases.end()), cases.end());
    dispatch(subject.is(types::integer) ? subject.bits : call(helpers::look_up_case, pointer(table), subject.bits),
             cases, at()->jump_target());
    step_->has_ended = true;
    return true;
}

bool Builder::translate_assert_check() {
    // It is loaded without its sign.
    const Ref less_one = binary_imm(Ir::Subtract, load(sizeof settings.assertions, absolute(&settings.assertions)), 1);
    go_to_if(compare(Test::AboveOrEqual, less_one, INT32_MAX), at()->jump_target(), [&] { set_result(literal(true)); });
    return true;
}

bool Builder::translate_silence() {
    if (at()->opcode == END_SILENCE) return call(end_silence, read(op1(), types::integer).bits), consume(op1()), true;
    const Ref level = load(8, absolute(&request.error_reporting));
    store(8, absolute(&request.error_reporting), binary_imm(Ir::And, level, fatal_levels));
    return finish(typed(types::integer, level));
}

/// The two slots of a `finally` block stay in memory, where unwinding writes them too.
bool Builder::translate_finally() {
    const Code& code = activation_->code;
    if (at()->opcode == FAST_CALL) {
        if (op2().is_slot()) surrender(slot_of(at()->op2));
        // An unused truth value may linger there.
        for (uint32_t i = 0; i < 2; ++i) set_in_memory(slot_of(at()->result) + i, 0);
        const Address slots = address_of_slot(slot_of(at()->result));
        store_imm(4, slots + offsetof(Value, tag), static_cast<int>(Tag::Null));
        store_imm(8, slots + sizeof(Value), code.index_of(at()));
        store_imm(4, slots + sizeof(Value) + offsetof(Value, tag), static_cast<int>(Tag::Int));
        go_to(at()->jump_target());
        step_->has_ended = true;
        return true;
    }
    const Ref origin = load(8, address_of_slot(slot_of(at()->op1) + 1));
    for (const Instruction* target : jump_targets(code, at()))
        go_to_if(compare(Test::Equal, origin, code.index_of(target) - 1), target);
    exit(ExitKind::Expected); // To throw again.
    step_->has_ended = true;
    return true;
}

} // namespace zou::jit
