// Making, suspending and resuming generators. A generator resumes by a call of the machine code after its `yield`.
#include "jit/builder/builder.h"
#include "jit/helpers.h"

namespace zou::jit {

namespace {

using GeneratorState = Generator::State;

Address state_field(Ref object, size_t offset) { return field(object, -ptrdiff_t{sizeof(Generator)}) + offset; }

} // namespace

/// A field of the generator whose code this is.
Address Builder::generator_field(size_t offset) {
    return field(frame_pointer(), -Generator::distance_to_frame()) + offset;
}

void Builder::suspend(BlockId resumption, const Val& result) {
    graph().blocks[resumption].is_entered_from_outside = true;
    end_block({.op = Ir::Suspend, .inputs = {result.bits, result.bits ? tag_of(result) : 0}}, {&resumption, 1});
    switch_to(resumption);
    // No register or stack slot outlives the suspension, even on a cold path.
    for (Slot& slot : state_.slots) {
        if (!graph().is_constant(slot.val.bits)) slot.val.bits = 0;
        slot.val.tag = 0;
    }
    after_call();
}

bool Builder::translate_generator_create() {
    flush_everything();
    note_position();
    const BlockId resumption = new_block(weight());
    const Ref resume = append({.op = Ir::ResumeAddress, .rep = Rep::Word, .imm = resumption});
    suspend(resumption, typed(types::object, call(Generator::create, frame_pointer(), resume)));
    return true;
}

/// Suspends at a YIELD or YIELD_FROM that has done its work, and takes what it receives.
void Builder::suspend_at_yield() {
    const bool is_plain = at()->opcode == Opcode::YIELD;
    flush_everything();
    const BlockId resumption = new_block(weight());
    note_position();
    store(8, generator_field(offsetof(Generator, resume)),
          append({.op = Ir::ResumeAddress, .rep = Rep::Word, .imm = resumption}));
    if (is_plain)
        store_imm(1, generator_field(offsetof(Generator, state)), static_cast<int>(GeneratorState::Suspended));
    suspend(resumption, {});

    if (is_plain && !at()->has_result()) return;
    const Address cell = generator_field(is_plain ? offsetof(Generator, sent) : offsetof(Generator, delegate));
    const Val received = refine(load_cell(cell), types::mixed).held(Hold::Owned);
    store_cell(cell, uncounted(types::null));
    set_result(received);
    check_exception(ExitKind::ThrowAfter);
}

bool Builder::translate_yield() {
    if (activation_->function->is(modifier::by_reference)) return false;
    if (!activation_->function->def->try_regions.empty())
        require(compare(Test::Equal, load(1, generator_field(offsetof(Generator, is_being_closed))), 0),
                "a generator that is not being destroyed");
    const Val value = op1().is_used() ? read(op1()) : uncounted(types::null);
    Val key = op2().is_used() ? read(op2()) : Val();

    // What was yielded before is mostly like what is yielded now.
    const auto previous = [this](size_t offset, bool may_be_counted) {
        const Val old = refine(load_cell(generator_field(offset)), types::mixed).held(Hold::Owned);
        return may_be_counted || step_->is_careful ? old
                                                   : narrow(old, types::mixed & ~types::counted, ExitKind::WrongGuess);
    };
    const Val old_value = previous(offsetof(Generator, current), value.may_be(types::counted));
    const Val old_key = previous(offsetof(Generator, key), key.may_be(types::counted));

    const Address largest = generator_field(offsetof(Generator, largest_int_key));
    if (!op2().is_used()) {
        key = typed(types::integer, binary_imm(Ir::Add, load(8, largest), 1));
        store(8, largest, key.bits);
    } else if (key.may_be(types::integer)) {
        const Ref before = load(8, largest);
        const Ref greater = select({Test::Greater, key.bits, before}, key.bits, before);
        store(8, largest, select(has_type(tag_of(key), key.types, types::integer), greater, before));
    }
    const Val kept_value = take(op1(), value), kept_key = take(op2(), key);
    store_cell(generator_field(offsetof(Generator, current)), kept_value);
    store_cell(generator_field(offsetof(Generator, key)), kept_key);
    release(old_value, true);
    release(old_key, true);
    check_exception(ExitKind::Throw);
    suspend_at_yield();
    return true;
}

/// Delegating to a generator that has not started can neither fail nor make a ring.
bool Builder::translate_yield_from() {
    if (feedback().target_count != 1 || feedback().target<Class>(0) != Generator::klass() ||
        !activation_->function->def->try_regions.empty())
        return false;
    const Val inner = require_class(read(op1(), types::object), Generator::klass());
    require(compare(Test::Equal, load(1, state_field(inner.bits, offsetof(Generator, state))),
                    static_cast<int>(GeneratorState::Fresh)),
            "a generator that has not started");
    initialize_cell(generator_field(offsetof(Generator, delegate)), take(op1(), inner));
    may_have_thrown_ = false; // The generator is kept.
    store_imm(1, generator_field(offsetof(Generator, state)), static_cast<int>(GeneratorState::Delegating));
    suspend_at_yield();
    return true;
}

/// Advances a generator if `advances` is set, and otherwise only starts it. `caller` runs it, and `top` is free.
/// Gives the generator that has the current value, or zero after an exception.
Ref Builder::resume_generator(Ref object, Ref caller, Ref top, Ref advances, const std::optional<Val>& sent) {
    makes_calls_ = true;
    const Ref generator = address_of(state_field(object, 0));
    const auto is_suspended = [&](Ref state) {
        return compare(Test::Equal, load(1, field(state, offsetof(Generator, state))),
                       static_cast<int>(GeneratorState::Suspended));
    };
    const auto in_frame = [&](size_t offset) { return field(object, sizeof(Object)) + offset; };
    Join leaf(*this), unusual(*this);
    unusual.arrive_if(!is_set(advances));
    unusual.arrive_if(!is_suspended(generator));
    if (sent) {
        // Only a `yield` whose value is used takes it.
        const Ref yield = load(4, in_frame(offsetof(Frame, at)));
        unusual.arrive_if(compare(Test::NotEqual, load(1, field(yield, offsetof(Instruction, opcode))),
                                  static_cast<int>(Opcode::YIELD)));
        unusual.arrive_if(compare(Test::Equal, load(1, field(yield, offsetof(Instruction, result_kind))), 0));
        initialize_cell(state_field(object, offsetof(Generator, sent)), owned(*sent));
    }
    static_assert(offsetof(Generator, has_advanced) == offsetof(Generator, state) + 1);
    store_imm(2, state_field(object, offsetof(Generator, state)), static_cast<int>(GeneratorState::Running) | 1 << 8);
    store(8, in_frame(offsetof(Frame, caller)), caller);
    store(8, state_field(object, offsetof(Generator, stack_top)), top);
    const Ref frame = address_of(in_frame(0));
    append({.op = Ir::CallEntry, .inputs = {frame, load(8, state_field(object, offsetof(Generator, resume)))}});
    const BlockId has_moved_on = branch_off(!is_suspended(generator), true);
    leaf.arrive({generator});

    switch_to(has_moved_on);
    leaf.arrive({call(helpers::settle_generator, generator, caller)});
    unusual.resume();
    return leaf.finish({sent ? call(helpers::send_to_generator, generator, caller)
                             : call(helpers::step_generator, generator, caller, advances)});
}

bool Builder::translate_generator_method(const Function* method) {
    const std::string_view name = method->name->view();
    const uint32_t count = at()->op2 & Frame::count_mask;
    const bool sends = name == "send", resumes = sends || name == "next";
    if (count != sends || (!resumes && name != "valid" && name != "current" && name != "key")) return false;
    const Ref object = peek(callee_slot() + Activation::context_slot).bits;
    const auto value_in = [this](Ref generator, size_t offset) {
        return read_element_value(load_cell(field(generator, 0) + offset));
    };

    if (!resumes) {
        const Ref generator = address_of(state_field(object, 0));
        const Ref state = load(1, field(generator, offsetof(Generator, state)));
        const auto is = [&](GeneratorState wanted) { return compare(Test::Equal, state, static_cast<int>(wanted)); };
        step_->is_careful = true; // Each generator is fresh once, and ends once.
        require(is(GeneratorState::Suspended), "a generator that waits at a yield");
        set_result(name == "valid"
                       ? literal(true)
                       : value_in(generator, name == "key" ? offsetof(Generator, key) : offsetof(Generator, current)));
        remove(callee_slot() + Activation::function_slot);
        remove(callee_slot() + Activation::context_slot);
        return true;
    }

    // The method has a frame of its own, which backtraces show.
    const uint32_t callee = frame_on_stack(count), argument = callee + Activation::header_slots;
    own_borrowed();
    if (sends) surrender(argument);
    const std::optional<Val> sent = sends ? std::optional(peek(argument)) : std::nullopt;
    for (uint32_t index = callee + Activation::function_slot; index < argument; ++index)
        flush(index), set_in_memory(index, 0);
    before_call();
    const Address header = address_of_slot(callee);
    store(8, header + offsetof(Frame, caller), frame_address(activation_->base));
    store_imm(4, header + offsetof(Frame, call_info), count);
    note_position();
    const Ref leaf =
        resume_generator(object, address_of(header), address_of(header + slot_operand(2)), constant(1), sent);
    after_call();
    keep_holder_at_hand(callee);
    if (sends) peek(argument);

    Val result = uncounted(types::null);
    if (sends && at()->has_result()) {
        Join current(*this);
        const Ref null_tag = constant(static_cast<int>(Tag::Null));
        current.arrive_if(!is_set(leaf), {leaf, null_tag});
        current.arrive_if(compare(Test::Equal, load(1, field(leaf, offsetof(Generator, state))),
                                  static_cast<int>(GeneratorState::Finished)),
                          {leaf, null_tag});
        Val cell = typed(types::mixed | types::reference, load(8, field(leaf, offsetof(Generator, current))));
        cell.tag = load(4, field(leaf, offsetof(Generator, current) + offsetof(Value, tag)));
        const Val value = dereference(cell);
        result = typed(types::mixed, current.finish({value.bits, value.tag}), Hold::Borrowed);
        result.tag = current[1];
    }
    set_result(result);
    if (sends) release(remove(argument));
    may_have_thrown_ = true;
    return true;
}

} // namespace zou::jit
