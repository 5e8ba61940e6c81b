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

/// `Generator::create`, inline for a frame with few variables. The frame is in memory.
Ref Builder::new_generator(Ref resume) {
    constexpr uint32_t most_copied_variables = 12;
    const Function* function = activation_->function;
    const heap::SizeClass size_class =
        heap::size_class_for(Generator::distance_to_frame() + activation_->code.frame_size);
    if (activation_->code.variable_count > most_copied_variables || has_variable_table(function) ||
        size_class == heap::large_class)
        return call(Generator::create, frame_pointer(), resume);
    std::vector<Val> variables;
    for (uint32_t index = activation_->first_variable(); index <= activation_->end_of_variables(); ++index)
        variables.push_back(peek(index));
    const Val holder = function->is(modifier::closure) ? peek(Activation::holder_slot)
                       : is_in_method()                ? self()
                                                       : uncounted(types::null);
    const Ref context = scope() || function->is(modifier::closure) ? peek(Activation::context_slot).bits : constant(0);

    Join made(*this), exhausted(*this, 0);
    const Ref object = allocate_object(Generator::klass(), size_class, exhausted);
    for (const size_t cell : {offsetof(Generator, current), offsetof(Generator, key), offsetof(Generator, sent),
                              offsetof(Generator, delegate)})
        initialize_cell(state_field(object, cell), uncounted(types::null));
    store(8, state_field(object, offsetof(Generator, resume)), resume);
    store_imm(8, state_field(object, offsetof(Generator, largest_int_key)), -1);
    store(8, state_field(object, offsetof(Generator, leaf)), address_of(state_field(object, 0)));
    store_imm(8, state_field(object, offsetof(Generator, root)), 0);
    store_imm(8, state_field(object, offsetof(Generator, iterator)), 0);
    static_assert(offsetof(Generator, state) + 4 == sizeof(Generator));
    store_imm(4, state_field(object, offsetof(Generator, state)), static_cast<int>(GeneratorState::Fresh));

    const Address frame = field(object, sizeof(Object));
    initialize_cell(frame + offsetof(Frame, holder), owned(holder));
    store(8, frame + offsetof(Frame, function), pointer(function));
    store(8, frame + offsetof(Frame, raw_context), context);
    store(4, frame + offsetof(Frame, at), pointer(at()));
    store(4, frame + offsetof(Frame, call_info),
          binary_imm(Ir::Or, load(4, field(frame_pointer(), offsetof(Frame, call_info))), Generator::frame_flag));
    for (uint32_t i = 0; i < variables.size(); ++i) initialize_cell(frame + slot_operand(i), variables[i]);
    made.arrive({object});
    exhausted.resume();
    return made.finish({call(Generator::create, frame_pointer(), resume)});
}

/// `Generator::finish`, with an owned result.
void Builder::finish_generator(const Val& result) {
    store_imm(1, generator_field(offsetof(Generator, state)), static_cast<int>(GeneratorState::Finished));
    const Address flags = generator_field(sizeof(Generator) + offsetof(Counted, flags));
    store(1, flags, binary_imm(Ir::Or, load(1, flags), Object::destructor_ran));
    initialize_cell(generator_field(offsetof(Generator, sent)), result);
    release_variables();
    if (is_in_method()) {
        const Val object = self();
        initialize_cell(field(frame_pointer(), offsetof(Frame, holder)), uncounted(types::null));
        release(object.held(Hold::Owned));
    }
    may_have_thrown_ = false; // Whoever resumed it looks.
}

bool Builder::translate_generator_create() {
    flush_everything();
    note_position();
    const BlockId resumption = new_block(weight());
    const Ref resume = append({.op = Ir::ResumeAddress, .rep = Rep::Word, .imm = resumption});
    suspend(resumption, typed(types::object, new_generator(resume)));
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
/// Gives the generator that has the current value, or zero after an exception. That is the generator itself, waiting
/// at a `yield`, unless the way has led through `after_detour`.
Ref Builder::resume_generator(Ref object, Ref caller, Ref top, Ref advances, const std::optional<Val>& sent,
                              FunctionRef<void(Ref leaf)> after_detour) {
    makes_calls_ = true;
    const auto generator = [&] { return address_of(state_field(object, 0)); };
    const auto is_suspended = [&] {
        return compare(Test::Equal, load(1, state_field(object, offsetof(Generator, state))),
                       static_cast<int>(GeneratorState::Suspended));
    };
    const auto in_frame = [&](size_t offset) { return field(object, sizeof(Object)) + offset; };
    Join leaf(*this), unusual(*this, 0), detour(*this, 0);
    unusual.arrive_if(!is_set(advances));
    unusual.arrive_if(!is_suspended());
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
    after_call();
    const BlockId has_moved_on = branch_off(!is_suspended(), true);
    leaf.arrive({generator()});

    switch_to(has_moved_on);
    detour.arrive({call(helpers::settle_generator, generator(), load(8, in_frame(offsetof(Frame, caller))))});
    unusual.resume();
    const Ref reached = detour.finish({sent ? call(helpers::send_to_generator, generator(), caller)
                                            : call(helpers::step_generator, generator(), caller, advances)});
    after_detour(reached);
    return leaf.finish({reached});
}

bool Builder::translate_generator_method(const Function* method) {
    const std::string_view name = method->name->view();
    const uint32_t count = at()->op2 & Frame::count_mask;
    const bool sends = name == "send", resumes = sends || name == "next";
    if (count != sends || (!resumes && name != "valid" && name != "current" && name != "key")) return false;
    const Ref object = peek(callee_slot() + Activation::context_slot).bits;

    if (!resumes) {
        const Ref state = load(1, state_field(object, offsetof(Generator, state)));
        // Each generator is fresh once, and ends once, which says nothing of its values.
        const bool was_careful = std::exchange(step_->is_careful, true);
        require(compare(Test::Equal, state, static_cast<int>(GeneratorState::Suspended)),
                "a generator that waits at a yield");
        step_->is_careful = was_careful;
        const Address cell =
            state_field(object, name == "key" ? offsetof(Generator, key) : offsetof(Generator, current));
        set_result(name == "valid"
                       ? literal(true)
                       : read_found(refine(load_cell(cell), types::mixed | types::reference), types::mixed, false));
        remove(callee_slot() + Activation::function_slot);
        remove(callee_slot() + Activation::context_slot);
        return true;
    }

    // The method has a frame of its own, which backtraces show.
    drop_needless_holder();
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
    const Ref leaf = resume_generator(object, address_of(header), address_of(header + slot_operand(2)), constant(1),
                                      sent, [](Ref) {});
    keep_holder_at_hand(callee);
    if (sends) peek(argument);

    Val result = uncounted(types::null);
    if (sends && at()->has_result()) {
        Join current(*this), none(*this, 0);
        none.arrive_if(!is_set(leaf));
        none.arrive_if(compare(Test::Equal, load(1, field(leaf, offsetof(Generator, state))),
                               static_cast<int>(GeneratorState::Finished)));
        Val cell = typed(types::mixed | types::reference, load(8, field(leaf, offsetof(Generator, current))));
        cell.tag = load(4, field(leaf, offsetof(Generator, current) + offsetof(Value, tag)));
        const Val value = dereference(cell);
        current.arrive({value.bits, value.tag});
        none.resume();
        result = typed(types::mixed, current.finish({leaf, constant(static_cast<int>(Tag::Null))}), Hold::Borrowed);
        result.tag = current[1];
    }
    set_result(result);
    if (sends) release(remove(argument));
    may_have_thrown_ = true;
    return true;
}

} // namespace zou::jit
