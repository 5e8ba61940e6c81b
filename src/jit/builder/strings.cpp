// Joining, measuring and comparing strings.
#include "vm/strings.h"

#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"
#include "value/numbers.h"

namespace zou::jit {

namespace {

using enum Opcode;

constexpr int short_string_shift = std::countr_zero(sizeof(ShortString));
constexpr size_t longest_inline_comparison = 15;

bool is_joined_next(const Instruction* at) {
    return at[1].opcode == CONCAT && at[1].op1_kind == OperandKind::Tmp && at[1].op1 == at->result;
}

TypeMask joinable_type(TypeMask probable) {
    return probable & types::string ? types::string : probable & types::integer;
}

} // namespace

Ref Builder::string_size(Ref string) {
    if (const auto known = constant_of(string); known > 0)
        return constant(static_cast<int64_t>(reinterpret_cast<const String*>(*known)->size()));
    return byte_in(string) ? constant(1) : load(4, field(string, Layout::string_size));
}

Val Builder::byte_string(Ref byte) {
    const Ref string =
        binary(Ir::Add, binary_imm(Ir::ShiftLeft, byte, short_string_shift), pointer(short_strings.data()));
    return typed(types::string, string, Hold::Immortal);
}

/// The byte of a string that is known to have just one, or none.
Ref Builder::byte_in(Ref string) {
    if (const std::optional<int64_t> known = constant_of(string)) {
        const auto* text = reinterpret_cast<const String*>(*known);
        return text && text->size() == 1 ? constant(static_cast<unsigned char>(text->data()[0])) : 0;
    }
    const Node& sum = graph()[string];
    const bool is_short_string =
        sum.op == Ir::Add && constant_of(sum.inputs[1]) == reinterpret_cast<intptr_t>(short_strings.data());
    return is_short_string ? graph()[sum.inputs[0]].inputs[0] : 0;
}

/// Longer strings must ask for their memory.
void Builder::require_joinable(const Val& head, const Val& tail) {
    const auto size = [this](const Val& part) {
        return part.is(types::string) && !graph().is_constant(part.bits) ? string_size(part.bits) : constant(0);
    };
    require(compare(Test::Below, size(head), 1 << 30), {"a string of under 1 GiB", Witness::Number});
    require(compare(Test::Below, size(tail), 1 << 20), {"an appended string of under 1 MiB", Witness::Number});
}

Ref Builder::append_to(Ref head, const Val& tail) {
    return tail.is(types::integer) ? call(append_int, head, tail.bits) : call(append_string, head, tail.bits);
}

bool Builder::translate_concat() {
    const TypeMask left_type = joinable_type(expected(op1())), right_type = joinable_type(expected(op2()));
    if (!left_type || !right_type) return false;
    const Val left = read(op1(), left_type), right = read(op2(), right_type);
    require_joinable(left, right);

    const bool owns_left = is_temporary(at()->op1_kind) && known(slot_of(at()->op1)).hold == Hold::Owned;
    if (left.is(types::string) && right.is(types::string) && !owns_left)
        return finish(
            typed(types::string, call(is_joined_next(at()) ? start_chain : concatenate, left.bits, right.bits)));
    own_borrowed(types::string);
    Ref head = 0;
    if (left.is(types::integer)) {
        head = call(helpers::int_to_string, left.bits);
        consume(op1());
    } else {
        head = take(op1(), left).bits;
    }
    set_result(typed(types::string, append_to(head, right)));
    consume(op2());
    return true;
}

bool Builder::translate_rope() {
    const TypeMask type = expected(op2()) & (types::string | types::integer);
    if (!type) return false;
    const Val part = read(op2(), type);
    const bool is_last = at()->opcode == ROPE_END;
    set(is_last ? slot_of(at()->op1) + at()->extended : slot_of(at()->result), part);
    consume(op2());
    if (!is_last) return true;

    const uint32_t first = slot_of(at()->op1), count = at()->extended + 1;
    for (uint32_t index = first; index < first + count; ++index) surrender(index);
    link_frames();
    note_position();
    const Ref joined = call(helpers::join_parts, address_of(address_of_slot(first)), constant(count),
                            frame_address(activation_->base));
    for (uint32_t index = first; index < first + count; ++index) set_in_memory(index, 0);
    set_result(typed(types::string, joined));
    may_have_thrown_ = true;
    return true;
}

bool Builder::translate_echo() {
    if (!(expected(op1()) & types::string)) return false;
    const Val text = take(op1(), read(op1(), types::string));
    before_call();
    makes_calls_ = true;
    note_position();
    call(echo_string, text.bits, frame_address(activation_->base));
    after_call();
    may_have_thrown_ = true;
    return true;
}

bool Builder::translate_size(Input input, TypeMask type) {
    if (!(expected(input) & type)) return false;
    const Ref bits = read(input, type).bits;
    return finish(
        typed(types::integer, type == types::string ? string_size(bits) : load(4, field(bits, Layout::array_size))));
}

/// For two values that are strings where this code runs.
Condition Builder::strings_equal(const Val& first, const Val& second) {
    Ref a = first.bits, b = second.bits;
    if (first.is(types::string) && graph().is_constant(a)) std::swap(a, b);
    const bool are_strings = first.is(types::string) && second.is(types::string);
    if (are_strings && byte_in(a) && byte_in(b)) return {Test::Equal, byte_in(a), byte_in(b)};

    const bool is_literal = graph().is_constant(b) && (b == second.bits ? second : first).is(types::string);
    const auto* text = is_literal ? reinterpret_cast<const String*>(graph()[b].imm) : nullptr;
    const Ref size = load(4, field(a, Layout::string_size));
    if (text && text->size() == 0) return compare(Test::Equal, size, 0);

    Join difference(*this);
    if (text && text->size() <= longest_inline_comparison) {
        // With its final NUL, the text is covered by at most two loads of one width.
        const size_t length = text->size() + 1;
        const auto width = static_cast<uint8_t>(std::min<size_t>(std::bit_floor(length), 8));
        const auto differs_at = [&](size_t offset) {
            int64_t bytes = 0;
            std::memcpy(&bytes, text->data() + offset, width);
            return binary_imm(Ir::Xor, load(width, field(a, static_cast<ptrdiff_t>(Layout::string_bytes + offset))),
                              bytes);
        };
        const Ref by_size = binary_imm(Ir::Xor, size, static_cast<int64_t>(text->size()));
        // Every string has room for eight bytes.
        if (length <= 8) {
            return !is_set(
                binary(Ir::Or, by_size,
                       length == width ? differs_at(0) : binary(Ir::Or, differs_at(0), differs_at(length - width))));
        }
        difference.arrive_if(is_set(by_size), {by_size});
        return !is_set(difference.finish({binary(Ir::Or, differs_at(0), differs_at(length - width))}));
    }
    difference.arrive_if({Test::Equal, a, b}, {constant(0)});
    difference.arrive_if({Test::NotEqual, size, load(4, field(b, Layout::string_size))}, {constant(1)});
    return !is_set(difference.finish({binary_imm(Ir::Xor, call(helpers::strings_equal, a, b), 1)}));
}

Condition Builder::compare_strings(Opcode opcode, const Val& a, const Val& b) {
    // Next to a string that is not numeric, any string is compared as text.
    const auto is_plain_text = [this](const Val& string) {
        const int64_t known = constant_of(string.bits).value_or(0);
        return known && !parse_numeric_prefix(reinterpret_cast<const String*>(known)->view()).is_numeric();
    };
    const bool compares_text = is_plain_text(a) || is_plain_text(b);
    if (opcode == IS_EQUAL || opcode == IS_NOT_EQUAL) {
        const Condition equal =
            compares_text ? strings_equal(a, b) : is_set(call(helpers::strings_equal_loosely, a.bits, b.bits));
        return opcode == IS_EQUAL ? equal : !equal;
    }
    const Test test = opcode == IS_SMALLER ? Test::Less : Test::LessOrEqual;
    // Digits are in the same order as numbers and as text.
    if (byte_in(a.bits) && byte_in(b.bits)) return {test, byte_in(a.bits), byte_in(b.bits)};
    Join order(*this);
    if (byte_in(a.bits) || byte_in(b.bits)) {
        const BlockId longer =
            branch_off(compare(Test::NotEqual, string_size(byte_in(a.bits) ? b.bits : a.bits), 1), false);
        const auto first_byte = [this](Ref string) {
            return byte_in(string) ? byte_in(string) : load(1, field(string, Layout::string_bytes));
        };
        order.arrive({binary(Ir::Subtract, first_byte(a.bits), first_byte(b.bits))});
        switch_to(longer);
    }
    return compare(test, order.finish({call(helpers::order_strings, a.bits, b.bits)}), 0);
}

} // namespace zou::jit
