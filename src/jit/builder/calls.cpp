// Starting calls, sending arguments and making calls. Until a call is made, its frame is only slots of the state.
#include "vm/calls.h"

#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "jit/layout.h"
#include "runtime/object_store.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "vm/member_cache.h"

namespace zou::jit {

namespace {

using enum Opcode;

constexpr Modifiers needs_full_call = modifier::deprecated | modifier::no_discard | modifier::by_reference;
constexpr uint32_t most_known_defaults = 12;

bool collects_arguments(const Instruction* at) { return at->extended & call_flag::collects_arguments; }

Address closure_field(Ref object, size_t offset) { return field(object, -ptrdiff_t{sizeof(Closure)}) + offset; }

const Instruction* end_of_call(const Instruction* start) {
    const Instruction* end = start + 1;
    while (!(is_call(end->opcode) || end->opcode == CALLABLE_CONVERT) || instruction_at(end->op1) != start) ++end;
    return end;
}

} // namespace

Function* Builder::known_callee() const {
    return reinterpret_cast<Function*>(constant_of(known(callee_slot() + Activation::function_slot).bits).value_or(0));
}

void Builder::start_call(Ref function, const Val& context) {
    set(callee_slot() + Activation::function_slot, typed(types::word, function));
    if (at()->opcode <= NEW && collects_arguments(at()))
        set(callee_slot() + Activation::header_slots, literal(Array::empty()));
    if (!context.bits) return;
    Val word = context.held(Hold::Owned);
    word.types = types::word;
    set(callee_slot() + Activation::context_slot, word);
}

bool Builder::translate_init_function() {
    Function** slot = at()->cached<Function*>();
    if (at()->opcode == JMP_FRAMELESS) {
        if (*slot) return false;
        require(compare(Test::Equal, load(8, absolute(slot)), 0), "no function of this name in the namespace");
        go_to(at()->jump_target());
        step_->has_ended = true;
        return true;
    }
    if (!*slot) return false;
    // Binding the site needs the full operation only once for all requests.
    step_->is_careful = feedback().failures > 0;
    at()->opcode == INIT_NS_FCALL_BY_NAME ? require_namespaced_binding(*slot) : assume(slot, sizeof *slot);
    start_call(pointer(*slot), {});
    return true;
}

/// Does what `NamespacedName::bind` does.
void Builder::require_namespaced_binding(Function* function) {
    const Address site = absolute(at()->cached<Function*>());
    if (!differs_by_request(at()->cached<Function*>())) return;
    const NamespacedName& name = namespaced_name_at(at());
    const Ref qualified = load(8, absolute(name.qualified.get()));
    if (function == *name.qualified) {
        const Ref bound = load(8, site);
        require({Test::Equal, select(is_set(bound), bound, qualified), pointer(function)}, function);
    } else {
        require(!is_set(qualified), "no function of this name in the namespace");
        assume(name.global.get(), sizeof(Function*));
    }
    store(8, site, pointer(function));
}

bool Builder::translate_init_method() {
    if (!(expected(op2()) & types::string)) return false;
    std::optional<Val> object = read_object(op1());
    if (!object) return false;
    if (op2().is_slot() && feedback().slow_runs > feedback().count / 2) return false;
    const Ref function =
        op2().is_slot() ? look_up_named_method(*object, read(op2(), types::string).bits) : look_up_method(*object);
    if (!function || constant_of(function) == 0) return false;

    set(callee_slot(), op1().is_used() ? *object : uncounted(types::null));
    start_call(function, *object);
    consume(op1());
    consume(op2());
    may_have_thrown_ = false; // The holder keeps the object alive.
    return true;
}

Ref Builder::look_up_named_method(const Val& object, Ref name) {
    const Ref found = call(find_named_member, pointer(at()), class_of(object), pointer(scope()), name);
    require(is_set(found), "a method that needs no __call");
    return load(4, field(found, offsetof(MemberCache, method)));
}

/// The method with the literal name, or none or zero if that needs the full operation. It may refine `object`.
Ref Builder::look_up_method(Val& object) {
    String* name = literal_at(at()->op2).as_string();
    const auto method_of = [&](Class* klass) { return find_plain_method(klass, name, scope()); };
    const Feedback& seen = feedback();

    Ref function = 0;
    Function* own_method = !op1().is_used() && is_in_method() ? method_of(scope()) : nullptr;
    if (object.klass) {
        function = pointer(method_of(object.klass));
    } else if (own_method && own_method->is(modifier::is_private | modifier::is_final)) {
        function = pointer(own_method);
    } else if (seen.target_count == 1) {
        function = pointer(method_of(seen.target<Class>(0)));
        if (constant_of(function) != 0) object = require_class(object, seen.target<Class>(0));
    } else if (seen.target_count > 1 && !seen.is_megamorphic()) {
        const Ref klass = class_of(object);
        Function* common = method_of(seen.target<Class>(0));
        function = constant(0);
        for (uint8_t i = 0; i < seen.target_count; ++i) {
            Function* method = method_of(seen.target<Class>(i));
            if (method != common) common = nullptr;
            function = select({Test::Equal, klass, pointer(seen.target<Class>(i))}, pointer(method), function);
        }
        require(is_set(function), "one of the classes seen here before", ExitKind::WrongType);
        if (common) function = pointer(common);
    } else if (seen.slow_runs <= seen.count / 2) {
        function = load(4, field(look_up_member(object), offsetof(MemberCache, method)));
    }
    return function;
}

bool Builder::translate_init_static() {
    const MemberCache& cache = *at()->cached<MemberCache>();
    if (!cache.klass || cache.klass != known_class(at()->op1_kind, at()->op1)) return false;
    Val context;
    if (!cache.method->is(modifier::is_static)) {
        if (!is_in_method() || !scope()->is_a(cache.klass)) return false;
        context = self();
    } else if (at()->op1_kind == OperandKind::Unused &&
               (at()->op1 & class_fetch::kind_mask) != class_fetch::late_static) {
        if (activation_->function->is(modifier::closure | modifier::top_level)) return false;
        context = typed(types::word, binary_imm(Ir::Or, late_static(), Context::class_bit));
    } else {
        context = typed(types::word, constant(static_cast<int64_t>(Context(cache.klass.get()).bits())));
    }
    set(callee_slot(), uncounted(types::null));
    start_call(pointer(cache.method), context);
    return true;
}

/// `[$object, 'method']`.
bool Builder::translate_init_pair() {
    const Val pair = read(op2(), types::array);
    require(is_list(pair), "an array that is a list");
    require(compare(Test::Equal, size_of(pair), 2), "an array of two");
    const Val object = narrow(load_cell(list_element(pair.bits, constant(0))), types::object);
    const Ref function =
        look_up_named_method(object, narrow(load_cell(list_element(pair.bits, constant(1))), types::string).bits);
    set(callee_slot(), object);
    start_call(function, object);
    consume(op2());
    may_have_thrown_ = false; // The holder keeps the object alive.
    return true;
}

bool Builder::translate_init_named() {
    const Ref function = call(helpers::function_by_name, read(op2(), types::string).bits);
    require(is_set(function), "the name of a function");
    set(callee_slot(), uncounted(types::null));
    start_call(function, typed(types::word, constant(0)));
    consume(op2());
    return true;
}

/// Any object that can be called.
bool Builder::translate_init_invokable() {
    const Val object = read(op2(), types::object);
    const Ref klass = class_of(object), method = load(8, field(klass, offsetof(Class, magic.invoke)));
    require(is_set(method), "an object that can be called");
    Join callee(*this);
    callee.arrive_if({Test::NotEqual, klass, pointer(builtin_class<"Closure">())}, {method, object.bits});
    callee.finish({load(8, closure_field(object.bits, offsetof(Closure, function))),
                   load(8, closure_field(object.bits, offsetof(Closure, context)))});
    set(callee_slot(), object);
    start_call(callee[0], typed(types::word, callee[1]));
    consume(op2());
    may_have_thrown_ = false;
    return true;
}

bool Builder::translate_init_dynamic() {
    if (has_had_both(op2(), types::string, types::array | types::object))
        return translate_both_ways(op2(), types::string, &Builder::translate_init_dynamic);
    if (expected(op2()) == types::string) return translate_init_named();
    if (has_had_both(op2(), types::array, types::object))
        return translate_both_ways(op2(), types::array, &Builder::translate_init_dynamic);
    if (!(expected(op2()) & types::object)) return (expected(op2()) & types::array) && translate_init_pair();
    if (feedback().slow_runs || feedback().type_failures > 1) return translate_init_invokable();
    const Val closure = require_class(read(op2(), types::object), builtin_class<"Closure">());
    Ref function = load(8, closure_field(closure.bits, offsetof(Closure, function)));
    if (const Feedback& call = feedback(end_of_call(at()));
        call.target_count == 1 && !feedback().type_failures && !step_->is_careful) {
        require({Test::Equal, function, pointer(call.target<Function>(0))}, call.target<Function>(0),
                ExitKind::WrongType);
        function = pointer(call.target<Function>(0));
    }
    set(callee_slot(), closure);
    start_call(function, typed(types::word, load(8, closure_field(closure.bits, offsetof(Closure, context)))));
    consume(op2());
    may_have_thrown_ = false;
    return true;
}

/// Takes the memory and the id from their free lists, and writes the header.
Ref Builder::allocate_object(Class* klass, heap::SizeClass size_class, Join& exhausted) {
    const Address free_list = absolute(&heap::free_lists[size_class]), free_id = absolute(&object_store.first_free);
    const Ref block = load(8, free_list), id = load(4, free_id);
    exhausted.arrive_if(!is_set(block));
    exhausted.arrive_if(!is_set(id));
    store(8, free_list, load(8, {block}));
    const Ref object = address_of(field(block, klass->native_size));
    const Address entry{load(8, absolute(&object_store.entries)), 0, id, 3};
    store(4, free_id, binary_imm(Ir::ShiftRightUnsigned, load(8, entry), 1));
    store(8, entry, object);

    store_imm(8, {object}, std::bit_cast<int64_t>(Counted{1, static_cast<uint8_t>(Tag::Object), size_class, 0}));
    store(4, field(object, offsetof(Object, klass)), pointer(klass));
    store(4, field(object, offsetof(Object, id)), id);
    store_imm(8, field(object, offsetof(Object, dynamic_properties)), 0);
    return object;
}

/// Inline where the defaults are few and known.
Ref Builder::new_plain_object(Class* klass) {
    const size_t slot_count = klass->slot_properties.size();
    if (!klass->has_literal_defaults || slot_count > most_known_defaults || is_cold())
        return call(instantiate_plain, pointer(klass));
    Join made(*this), exhausted(*this, 0);
    const Ref object = allocate_object(klass, klass->object_size_class, exhausted);
    for (size_t i = 0; i < slot_count; ++i) {
        const Value& initial = klass->slot_defaults[i];
        const Address slot = field(object, sizeof(Object)) + i * sizeof(Value);
        if (!initial.is_null_or_undef()) store(8, slot, owned(literal(initial)).bits);
        store_imm(8, slot + offsetof(Value, tag), static_cast<int64_t>(initial.tag) | int64_t{initial.spare} << 32);
    }
    made.arrive({object});
    exhausted.resume();
    return made.finish({call(instantiate_plain, pointer(klass))});
}

bool Builder::translate_new() {
    const MemberCache& cache = *at()->cached<MemberCache>();
    Class* klass = cache.klass;
    if (!klass || klass != known_class(at()->op1_kind, at()->op1) || !*klass->is_initialized) return false;
    Val object = typed(types::object, 0);
    object.klass = klass;
    if (klass->handlers) {
        // Such a class may look at the frames, or throw.
        call_operation();
        state_.slots[slot_of(at()->result)].val.klass = klass;
        object.bits = peek(slot_of(at()->result)).bits;
    } else {
        assume(klass->is_initialized, sizeof(bool));
        object.bits = new_plain_object(klass);
        set_result(object);
        for (uint32_t i = 0;
             klass->has_literal_defaults && i < std::min<size_t>(klass->slot_properties.size(), most_known_defaults);
             ++i)
            remember_cell(field(object.bits, sizeof(Object) + i * sizeof(Value)), literal(klass->slot_defaults[i]));
    }
    start_call(pointer(cache.method), object);
    return true;
}

Condition Builder::sends_reference() {
    const uint32_t position = std::min(at()->op2 - 1, 63u);
    if (const Function* function = known_callee()) return always(function->takes_reference(position));
    const Ref function = peek(callee_slot() + Activation::function_slot).bits;
    return compare(Test::AnyBits, load(1, field(function, offsetof(Function, reference_mask) + position / 8)),
                   1 << position % 8);
}

bool Builder::translate_send() {
    const Opcode opcode = at()->opcode;
    if (at()->op2_kind != OperandKind::Unused || (opcode != CHECK_FUNC_ARG && collects_arguments(at()))) return false;
    const Condition by_reference = opcode == SEND_VAL || opcode == SEND_VAR ? always(false)
                                   : opcode == SEND_REF                     ? always(true)
                                                                            : sends_reference();
    const bool is_by_reference = outcome_of(by_reference) == true;

    if (opcode == CHECK_FUNC_ARG) {
        if ((step_->is_careful || feedback().failures) && !known_callee()) return false;
        if (!is_by_reference) require(!by_reference, "a parameter that takes a value, not a reference");
        store_imm(4, address_of_slot(callee_slot()) + offsetof(Frame, call_info), is_by_reference);
        passing_[callee_slot()] = is_by_reference ? Passing::ByReference : Passing::ByValue;
        return true;
    }
    if (!is_by_reference) {
        require(!by_reference, "a parameter that takes a value, not a reference");
        return translate_move(slot_of(at()->result));
    }
    const std::optional<Val> reference =
        opcode == SEND_REF || opcode == SEND_VAR_EX || opcode == SEND_FUNC_ARG ? reference_to(op1()) : std::nullopt;
    if (!reference) return false;
    set(slot_of(at()->result), *reference);
    consume(op1());
    return true;
}

/// The fetches for an argument read or write, as its parameter wants.
bool Builder::translate_argument_fetch(bool (Builder::*by_value)(), bool (Builder::*by_reference)()) {
    const Passing passing = passing_[callee_slot()];
    if (passing == Passing::ByValue) return (this->*by_value)();
    const OperandKind written_as = activation_->code.op_of(at()).op1_kind;
    return passing == Passing::ByReference && written_as != OperandKind::Const && written_as != OperandKind::Tmp &&
           (this->*by_reference)();
}

/// A list that is unpacked before any other argument is itself the collection of arguments.
bool Builder::translate_unpack() {
    const uint32_t collected = callee_slot() + Activation::header_slots;
    if (!(expected(op1()) & types::array) || op1().kind == OperandKind::Var ||
        constant_of(known(collected).bits) != reinterpret_cast<intptr_t>(Array::empty()))
        return false;
    const Ref function = peek(callee_slot() + Activation::function_slot).bits;
    require(!is_set(load(8, field(function, offsetof(Function, reference_mask)))), "a callee that takes no reference");
    const Val list = read(op1(), types::array);
    require(is_set(call(helpers::is_plain_list, list.bits)), "a short list without references");
    release(remove(collected));
    set(collected, list);
    consume(op1());
    return true;
}

bool Builder::translate_spread_call() {
    constexpr int64_t most_arguments = 1024;
    const Ref function = peek(callee_slot() + Activation::function_slot).bits;
    const Val collected = refine(peek(callee_slot() + Activation::header_slots), types::array);
    require_plain_callee(function);
    require(is_list(collected), "no named argument");
    require(compare(Test::BelowOrEqual, load(4, field(collected.bits, Layout::array_size)), most_arguments),
            "few arguments");
    call_frame(frame_on_stack(1), nullptr, (at()->op2 & ~Frame::count_mask) | 1, true);
    end_call();
    return true;
}

void Builder::require_plain_callee(Ref function) {
    require(compare(Test::NoBits, load(4, field(function, offsetof(Function, modifiers))), needs_full_call),
            "a callee that is not deprecated, #[NoDiscard] or returning by reference");
}

/// The slot of the callee's frame on the stack. A generator must move it there from its own frame.
uint32_t Builder::frame_on_stack(uint32_t argument_count) {
    const uint32_t pending = callee_slot();
    if (pending >= compilation_.first_stack_slot || compilation_.first_stack_slot == UINT32_MAX) return pending;
    const uint32_t top = compilation_.first_stack_slot;
    for (uint32_t i = 0; i < Activation::header_slots + argument_count; ++i) {
        if (state_.slots[pending + i].is_dead()) continue;
        set(top + i, peek(pending + i));
        remove(pending + i);
    }
    return top;
}

/// A variable that has the callee's object keeps it alive through the call, so it need not be counted again.
void Builder::drop_needless_holder() {
    const Val& holder = known(callee_slot());
    if (holder.hold != Hold::CopyOf || !holder.types || !is_variable_[holder.anchor]) return;
    remove(callee_slot());
    set(callee_slot(), uncounted(types::null));
}

/// A generator's callee lies at the top of the stack, where the frame of the next destructor will.
void Builder::keep_holder_at_hand(uint32_t callee) {
    if (callee == compilation_.first_stack_slot && known(callee).may_be(types::counted)) peek(callee);
}

/// Makes the machine call of a frame whose header and arguments are in the state, and gives the result.
/// If it `spreads`, the one argument is a list of the real ones.
void Builder::call_frame(uint32_t callee, Function* function, uint32_t call_info, bool spreads) {
    const uint32_t end = callee + Activation::header_slots + (call_info & Frame::count_mask);
    const Ref target = peek(callee + Activation::function_slot).bits;
    own_borrowed();
    for (uint32_t index = callee + Activation::header_slots; index < end; ++index) surrender(index);
    flush(callee + Activation::function_slot);
    flush(callee + Activation::context_slot);
    if (!function || function->is(modifier::closure | modifier::trampoline) || (!function->def && !function->builtin))
        flush(callee);
    for (uint32_t index = callee + Activation::function_slot; index < end; ++index) set_in_memory(index, 0);
    before_call();
    makes_calls_ = true;

    const Address header = address_of_slot(callee);
    store(8, header + offsetof(Frame, caller), frame_address(activation_->base));
    store(4, header + offsetof(Frame, call_info),
          spreads
              ? binary_imm(Ir::Or, call(helpers::spread_arguments, address_of(header)), call_info & ~Frame::count_mask)
              : constant(call_info));
    note_position();
    const Ref frame = address_of(header);
    const Ref entry = function && function->builtin ? pointer(reinterpret_cast<void*>(function->entry))
                                                    : load(8, field(target, offsetof(Function, entry)));
    const Ref bits = append({.op = Ir::CallEntry, .rep = Rep::Word, .inputs = {frame, entry}});
    const Ref tag = second_result();
    after_call();
    keep_holder_at_hand(callee);

    const bool trusts_type = function && !function->is(modifier::generator | modifier::tentative_return_type);
    const TypeMask returned = function && function->is(modifier::generator) ? types::object
                              : trusts_type                                 ? possible_types(function->return_type)
                                                                            : types::mixed;
    Val result = typed(returned | types::undef, bits);
    result.tag = tag;
    set_result(result);
    may_have_thrown_ = true;
}

/// Releases the holder, and makes sure that the call has not thrown.
void Builder::end_call() {
    release(remove(callee_slot()));
    if (callee_slot() < compilation_.first_stack_slot && compilation_.first_stack_slot != UINT32_MAX)
        release(remove(compilation_.first_stack_slot));
    check_exception(ExitKind::ThrowAfter);
    if (at()->has_result()) refine_slot(slot_of(at()->result), types::mixed);
}

void Builder::call_known(Function* function) {
    const uint32_t count = at()->op2 & Frame::count_mask, first = callee_slot() + Activation::header_slots;
    std::optional<Val> result;
    if (function == missing_constructor()) {
        result = uncounted(types::null);
    } else if (function->builtin && !function->scope) {
        std::vector<Input> arguments;
        for (uint32_t i = 0; i < count; ++i) arguments.push_back({OperandKind::Tmp, at()->callee + slot_operand(i), 0});
        result = translate_without_frame(function, arguments);
    }
    if (result) {
        set_result(*result);
        remove(callee_slot() + Activation::function_slot);
        remove(callee_slot() + Activation::context_slot);
        for (uint32_t i = 0; i < count; ++i) release(remove(first + i));
    } else if (is_worth_inlining(function)) {
        inline_call(function);
    } else if (!function->builtin || function->scope != Generator::klass() || !translate_generator_method(function)) {
        if (function->scope && !function->is(modifier::closure | modifier::trampoline) &&
            (function->def || function->builtin))
            drop_needless_holder();
        call_frame(frame_on_stack(count), function, at()->op2);
    }
    if (!step_->has_ended) end_call();
}

bool Builder::translate_call() {
    if (collects_arguments(at())) return translate_spread_call();
    if (Function* function = known_callee()) {
        if (function->is(needs_full_call)) return false;
        call_known(function);
        return true;
    }
    const Ref function = peek(callee_slot() + Activation::function_slot).bits;
    require_plain_callee(function);

    // The few functions that have been seen here are worth a test each, if they can be inlined.
    std::vector<Edge> ends;
    const uint32_t hot_weight = weight();
    const Feedback& seen = feedback();
    for (uint8_t i = 0; !seen.is_megamorphic() && i < seen.target_count; ++i) {
        Function* target = seen.target<Function>(i);
        if (target->is(needs_full_call) || !is_worth_inlining(target)) continue;
        const BlockId is_target = branch_off({Test::Equal, function, pointer(target)}, false);
        Edge rest = here();
        switch_to(is_target);
        set(callee_slot() + Activation::function_slot, typed(types::word, pointer(target)));
        call_known(target);
        if (!std::exchange(step_->has_ended, false)) ends.push_back(leave_here());
        state_ = std::move(rest.state);
        switch_to(rest.block);
    }
    call_frame(frame_on_stack(at()->op2 & Frame::count_mask), nullptr, at()->op2);
    end_call();
    if (ends.empty()) return true;
    ends.push_back(leave_here());
    merge(ends, hot_weight);
    return true;
}

bool Builder::translate_frameless_call() {
    Function* function = at()->cached<Function>();
    const auto count = static_cast<uint32_t>(at()->opcode) - static_cast<uint32_t>(FRAMELESS_ICALL_0);
    const Input inputs[] = {op1(), op2(), count == 3 ? data() : Input{}};
    if (const std::optional<Val> result = translate_without_frame(function, {inputs, count})) {
        set_result(*result);
        for (const Input& input : inputs) consume(input);
        return true;
    }
    Val arguments[3];
    for (uint32_t i = 0; i < count; ++i) arguments[i] = read(inputs[i]);
    for (uint32_t i = 0; i < count; ++i) set(callee_slot() + Activation::header_slots + i, arguments[i]);
    for (const Input& input : inputs) consume(input);
    start_call(pointer(function), {});
    call_frame(frame_on_stack(count), function, count);
    end_call();
    return true;
}

} // namespace zou::jit
