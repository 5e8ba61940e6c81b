// Branches, exceptions, `finally` and `@`.
#include "runtime/conversions.h"
#include "runtime/exceptions.h"
#include "runtime/lifecycle.h"
#include "runtime/objects.h"
#include "runtime/properties.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "vm/loops.h"
#include "vm/operation.h"
#include "vm/unwind.h"

namespace zou {

namespace {

using enum Opcode;

template <bool jumps_on> Owned branch(Operation& op) {
    const bool truth = to_bool(op.op1());
    if (truth == jumps_on) op.jump();
    return truth;
}

Owned give_and_jump_if(Operation& op, Value value, bool condition) {
    if (!condition) return {};
    op.jump();
    return value;
}

Owned short_ternary(Operation& op) {
    const Value value = op.op1();
    return give_and_jump_if(op, value, to_bool(value));
}

Owned coalesce(Operation& op) {
    const Value value = op.op1_quietly();
    return give_and_jump_if(op, value, !value.is_null());
}

Owned cut_chain_short(Operation& op) {
    if (!op.op1_quietly().is_null()) return {};
    op.jump();
    const auto chain = static_cast<NullChain>(op.at->extended & ~op_flag::quiet);
    if (chain != NullChain::Expression) return chain == NullChain::Empty;
    if (!op.has_flag(op_flag::quiet)) op.check_op1_is_defined();
    return {};
}

Owned jump_by_table(Operation& op) {
    const Opcode opcode = op.at->opcode;
    const Value subject = opcode == MATCH ? op.op1() : op.op1_quietly();
    const Array* table = op.op2().as_array();
    Value target = Value::undef();
    if (subject.is_int() && opcode != SWITCH_STRING) {
        target = table->find(subject.as_int());
    } else if (subject.is_string() && opcode != SWITCH_LONG) {
        target = table->find(Key::verbatim(subject.as_string()));
    } else if (opcode != MATCH) {
        return {}; // The comparisons that follow decide.
    }
    target.is_undef() ? op.jump() : op.jump_to(&op.code().instructions[static_cast<size_t>(target.as_int())]);
    return {};
}

Owned fail_match(Operation& op) {
    const Value subject = op.op1_quietly();
    const bool shows_value = !subject.is_array() && !subject.is_resource() && !settings.exception_ignore_args &&
                             (!subject.is_object() || subject.as_object()->klass->kind == ClassKind::Enum) &&
                             (!subject.is_string() || setting_number("zend.exception_string_param_max_len") > 0);
    if (!shows_value) throw_as("UnhandledMatchError", "Unhandled match case of type {}", type_name(subject));
    throw_as("UnhandledMatchError", "Unhandled match case {}", abbreviate_scalar(subject));
}

Owned throw_value(Operation& op) {
    const Value value = op.op1();
    if (!value.is_object()) throw_error("Can only throw objects");
    if (!instance_of(value, builtin_class<"Throwable">()))
        throw_error("Cannot throw objects that do not implement Throwable");
    set_pending_exception(value.as_object());
    return {};
}

Owned catch_exception(Operation& op) {
    if (!request.exception) return op.jump(), Owned();
    const ClassOperand& named = class_operand_at(op.at->op1);
    const Class* klass = *named.slot ? *named.slot : find_class(named.name.as_string()->view());
    if (!klass || !request.exception->klass->is_a(klass)) {
        if (op.has_flag(op_flag::last_catch)) return {};
        op.keep_result();
        op.jump();
        return {};
    }
    Owned exception = Owned::adopt(std::exchange(request.exception, nullptr));
    if (op.at->has_result()) assign(op.slot(op.at->result), std::move(exception), true);
    return {};
}

Owned enter_finally(Operation& op) {
    Value* slots = &op.slot(op.at->result);
    slots[0] = Value::null();
    slots[1] = op.code().index_of(op.at);
    op.keep_result();
    op.jump();
    return {};
}

Owned leave_finally(Operation& op) {
    Value* slots = &op.slot(op.at->op1);
    if (slots[1].as_int() == entered_by_exception) {
        request.exception = std::exchange(slots[0], Value::null()).as_object();
    } else {
        op.jump_to(&op.code().instructions[static_cast<size_t>(slots[1].as_int()) + 1]);
    }
    return {};
}

Owned begin_silence(Operation&) {
    const int64_t previous = request.error_reporting;
    request.error_reporting &= fatal_levels;
    return previous;
}

Owned tick(Operation& op) {
    struct Ticks {
        uint32_t count = 0;
    };
    uint32_t& count = RequestLocal<Ticks>()->count;
    if (++count < op.at->extended) return {};
    count = 0;
    run_tick_functions();
    return {};
}

} // namespace

void end_silence(int64_t previous_level) noexcept {
    // A level that the silenced code has set itself stays.
    if (!(request.error_reporting & ~fatal_levels) && (previous_level & ~fatal_levels))
        request.error_reporting = previous_level;
}

Operation::Body control_operation(Opcode opcode) {
    switch (opcode) {
    case JMP: return [](Operation& op) { return op.jump(), Owned(); };
    case JMPZ:
    case JMPZ_EX: return branch<false>;
    case JMPNZ:
    case JMPNZ_EX: return branch<true>;
    case JMP_SET: return short_ternary;
    case COALESCE: return coalesce;
    case JMP_NULL: return cut_chain_short;
    case SWITCH_LONG:
    case SWITCH_STRING:
    case MATCH: return jump_by_table;
    case MATCH_ERROR: return fail_match;
    case THROW: return throw_value;
    case CATCH: return catch_exception;
    case FAST_CALL: return enter_finally;
    case FAST_RET: return leave_finally;
    case DISCARD_EXCEPTION:
        return [](Operation& op) { return take_interrupted(op.frame, &op.slot(op.at->op1)), Owned(); };
    case BEGIN_SILENCE: return begin_silence;
    case END_SILENCE: return [](Operation& op) { return end_silence(op.op1().as_int()), Owned(); };
    case ASSERT_CHECK: return [](Operation& op) { return give_and_jump_if(op, true, settings.assertions <= 0); };
    case TICKS: return tick;
    default: return nullptr;
    }
}

} // namespace zou
