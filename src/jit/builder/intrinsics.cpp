// Calls of built-in functions that need no frame: those short enough to do inline, and attempts.
#include "base/permanent.h"
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"
#include "runtime/builtin_thunk.h"
#include "runtime/conversions.h"

namespace zou::jit {

namespace {

/// The types that `is_int` and its kin test for, or none.
TypeMask types_tested_by(std::string_view name) {
    constexpr std::pair<std::string_view, TypeMask> tests[] = {
        {"is_null", types::null},     {"is_bool", types::boolean},
        {"is_int", types::integer},   {"is_float", types::floating},
        {"is_string", types::string}, {"is_array", types::array},
        {"is_object", types::object}, {"is_scalar", types::boolean | types::number | types::string},
    };
    for (auto [function, tested] : tests)
        if (function == name) return tested;
    return 0;
}

/// By tag. That of a resource depends on whether it is closed, and is missing.
String* const* legacy_type_names() {
    static String* names[static_cast<size_t>(Tag::Reference)];
    for (const Tag tag : {Tag::Null, Tag::Bool, Tag::Int, Tag::Float, Tag::String, Tag::Array, Tag::Object})
        names[static_cast<size_t>(tag)] = legacy_type_name(Value(tag, 0));
    return names;
}

} // namespace

bool Builder::translate_as_builtin(std::string_view name) {
    const Input argument = op1();
    const std::optional<Val> result = translate_intrinsic(name, {&argument, 1});
    return result && finish(*result);
}

std::optional<Val> Builder::translate_without_frame(Function* function, std::span<const Input> arguments) {
    const std::optional<Val> result = translate_intrinsic(function->name->view(), arguments);
    return result ? result : attempt(function, arguments);
}

/// Each site has a frame of its own in permanent memory, where all that is constant is written now.
std::optional<Val> Builder::attempt(Function* function, std::span<const Input> arguments) {
    const NativeSignature& native = *function->builtin->native;
    const uint32_t count = static_cast<uint32_t>(arguments.size()), fixed = function->fixed_parameter_count();
    if (!function->builtin->is_repeatable || !native.attempt || feedback().failures ||
        feedback().type_failures > !is_call(at()->opcode) || step_->is_careful ||
        count < function->required_parameters || (count > fixed && !function->is(modifier::variadic)))
        return std::nullopt;
    const binding::ParameterBinding* bindings = binding::bindings_of(function, native.parameter_count);
    const auto accepted = [&](uint32_t i) {
        i = std::min(i, fixed);
        return native.parameters[i] == NativeType::Float ? types::number : bindings[i].accepted & types::mixed;
    };
    for (uint32_t i = 0; i < count; ++i) {
        const TypeMask probable = expected(arguments[i]), met = arguments[i].seen ? probable : probable & accepted(i);
        if (function->takes_reference(i) || native.parameters[std::min(i, fixed)] == NativeType::ByReference || !met ||
            !types::within(met, accepted(i)))
            return std::nullopt;
    }

    std::vector<Val> values;
    for (uint32_t i = 0; i < count; ++i)
        values.push_back(read(arguments[i], worth_assuming(arguments[i], accepted(i))));
    auto* frame = new (allocate_permanent(slot_operand(std::max(count, fixed))))
        Frame{.function = function, .call_info = count | Frame::is_attempt};
    for (uint32_t i = count; i < fixed; ++i) frame->slots()[i] = bindings[i].default_value;
    for (uint32_t i = 0; i < count; ++i) {
        Value& slot = frame->slots()[i];
        const std::optional<int64_t> bits = constant_of(values[i].bits), tag = constant_of(tag_of(values[i]));
        slot = Value(static_cast<Tag>(tag.value_or(0)), static_cast<uint64_t>(bits.value_or(0)));
        if (!bits) store(8, absolute(&slot.bits), values[i].bits);
        if (!tag) store(4, absolute(&slot.tag), values[i].tag);
    }
    Val result = typed(possible_types(function->return_type) | types::undef,
                       call(native.attempt, pointer(frame), pointer(function->builtin->target)));
    result.tag = second_result();
    require_truly(is_set(result.tag), "a call of a built-in that raises nothing and runs no PHP code");
    return refine(result, types::mixed);
}

std::optional<Val> Builder::translate_intrinsic(std::string_view name, std::span<const Input> arguments) {
    const auto integer = [](Ref bits) { return typed(types::integer, bits); };
    const auto all_are = [&](TypeMask type) {
        for (const Input& argument : arguments)
            if (expected(argument) != type) return false;
        return true;
    };

    if (arguments.size() == 2 && all_are(types::integer) && (name == "intdiv" || name == "min" || name == "max")) {
        const Ref a = read(arguments[0], types::integer).bits, b = read(arguments[1], types::integer).bits;
        if (name != "intdiv") return integer(select({name == "min" ? Test::Less : Test::Greater, b, a}, b, a));
        require(compare(Test::Greater, b, 0), {"a positive divisor", Witness::Number});
        return integer(divide(a, b, may_be_negative_dividend(a, b)));
    }
    if (arguments.size() != 1) return std::nullopt;
    const Input argument = arguments[0];

    if (const TypeMask tested = types_tested_by(name)) {
        const Val val = read(argument);
        return typed(types::boolean, boolean(has_type(tag_of(val), val.types, tested)));
    }
    if (name == "gettype" && !(expected(argument) & types::resource)) {
        const Val val = read(argument, worth_assuming(argument, types::mixed & ~types::resource));
        return typed(types::string, load(8, {pointer(legacy_type_names()), 0, tag_of(val), 3}), Hold::Immortal);
    }
    if (name == "is_numeric" && all_are(types::string)) {
        const Ref string = read(argument, types::string).bits;
        Join answer(*this);
        answer.arrive_if(compare(Test::Above, load(1, field(string, Layout::string_bytes)), '9'), {constant(0)});
        return typed(types::boolean, answer.finish({call(helpers::is_numeric_string, string)}));
    }
    if (name == "count" && all_are(types::array))
        return integer(load(4, field(read(argument, types::array).bits, Layout::array_size)));
    if (name == "get_class" && all_are(types::object))
        return typed(types::string, load(8, field(class_of(read(argument, types::object)), offsetof(Class, name))),
                     Hold::Immortal);
    if (name == "strlen" && all_are(types::string)) return integer(string_size(read(argument, types::string).bits));
    if (name == "ord" && all_are(types::string)) {
        const Ref string = read(argument, types::string).bits;
        require(compare(Test::Equal, string_size(string), 1), {"a string of length 1", Witness::Number});
        return integer(byte_in(string) ? byte_in(string) : load(1, field(string, Layout::string_bytes)));
    }
    if (name == "chr" && all_are(types::integer)) {
        const Ref byte = read(argument, types::integer).bits;
        require(compare(Test::Below, byte, 256), {"a byte from 0 to 255", Witness::Number});
        return byte_string(byte);
    }
    if (name == "abs" && all_are(types::integer)) {
        const Ref number = read(argument, types::integer).bits;
        const Ref negated = without_overflow(Ir::CheckedSubtract, constant(0), number);
        return integer(select(compare(Test::Less, number, 0), negated, number));
    }
    if (name == "abs" && all_are(types::floating))
        return typed(types::floating,
                     unary(Ir::BitsToFloat, binary_imm(Ir::And, word_of(read(argument, types::floating)), INT64_MAX)));
    if (name == "sqrt" && (all_are(types::floating) || all_are(types::integer)))
        return typed(types::floating, unary(Ir::FloatSquareRoot, as_float(read(argument, expected(argument)))));
    return std::nullopt;
}

} // namespace zou::jit
