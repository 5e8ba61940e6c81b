// The walk over a function's blocks and instructions.
#include "jit/builder/builder.h"

#include "value/interrupt.h"
#include "vm/calls.h"

#include <algorithm>

namespace zou::jit {

namespace {

using enum Opcode;

constexpr uint32_t loop_weight = 8, greatest_weight = 1 << 15;
/// A function with more variables clears them at once, so that they are not in every snapshot.
constexpr uint32_t most_lazy_variables = 10;
/// After this many discards, no instruction of a function is left to the interpreter.
constexpr uint32_t patience = 8;

} // namespace

bool build_graph(Graph& graph, Compilation& compilation, BuildContext& context) {
    return Builder(graph, compilation, context).run();
}

bool Builder::run() {
    Function* function = compilation_.function;
    Code& code = *function->code;
    Activation root{
        function, code, nullptr, 0, 0, 0, compilation_.start ? compilation_.start : code.instructions.data()};
    activation_ = &root;
    add_slots_of(root);
    if (function->is(modifier::generator)) {
        // Room for the frame of any call that it makes.
        compilation_.first_stack_slot = root.end();
        state_.slots.resize(2 * root.end() - root.end_of_variables());
        is_variable_.resize(state_.slots.size());
    }
    set_in_memory(Activation::holder_slot, function->is(modifier::closure) ? types::object : types::null);
    set_in_memory(Activation::context_slot, types::word);

    Step start;
    step_ = &start;
    move_to(root.at);
    compilation_.start ? start_in_middle() : start_function();
    translate_body(code.index_of(root.at), 0);
    // Without calls the stack cannot grow, and loops poll for themselves.
    if (entry_poll_ && !makes_calls_) graph()[entry_poll_] = {.op = Ir::Constant, .next = graph()[entry_poll_].next};
    return is_complete_;
}

void Builder::add_slots_of(const Activation& activation) {
    const uint32_t end = std::max<uint32_t>(activation.end(), state_.slots.size());
    state_.slots.resize(end);
    is_variable_.resize(std::max<size_t>(end, is_variable_.size()));
    std::fill(is_variable_.begin() + activation.base, is_variable_.end(), false);
    std::fill(is_variable_.begin() + activation.first_variable(),
              is_variable_.begin() + activation.end_of_variables() + 1, true);
}

void Builder::start_function() {
    const Code& code = activation_->code;
    const Function* function = activation_->function;
    const uint32_t first = activation_->first_variable(), fixed = code.fixed_parameter_count;
    const Ref count = binary_imm(Ir::And, load(4, field(frame_pointer(), offsetof(Frame, call_info))),
                                 ~Frame::is_dynamic_call & INT32_MAX);

    if (code.has_seen_extra_arguments || function->is(modifier::variadic) || feedback().failures) {
        Join normal(*this);
        const BlockId is_odd = branch_off(compare(Test::NotEqual, count, fixed), false);
        store_imm(4, address_of_slot(activation_->end_of_variables()) + offsetof(Value, tag), 0);
        normal.arrive();
        switch_to(is_odd);
        if (!function->is(modifier::variadic)) {
            const BlockId has_more = branch_off(compare(Test::NotEqual, count, fixed + 1), false);
            const Address given = address_of_slot(first + fixed),
                          kept = address_of_slot(activation_->end_of_variables());
            store(8, kept, load(8, given));
            store(4, kept + offsetof(Value, tag), load(4, given + offsetof(Value, tag)));
            normal.arrive();
            switch_to(has_more);
        }
        call(normalize_arguments, frame_pointer());
        normal.finish();
        set_in_memory(activation_->end_of_variables(), types::variable);
    } else {
        const uint32_t required = function->required_parameters;
        guard(compare(required == fixed ? Test::Equal : Test::BelowOrEqual, binary_imm(Ir::Subtract, count, required),
                      fixed - required),
              snapshot(ExitKind::WrongArguments), "no more or fewer arguments than parameters");
        Join complete(*this);
        for (uint32_t index = fixed; index > required; --index) {
            complete.arrive_if(compare(Test::AboveOrEqual, count, index));
            store_imm(4, address_of_slot(first + index - 1) + offsetof(Value, tag), 0);
        }
        complete.finish();
        set(activation_->end_of_variables(), uncounted(types::undef));
    }

    for (uint32_t i = 0; i < fixed; ++i)
        set_in_memory(first + i, types::mixed | types::undef | (function->takes_reference(i) ? types::reference : 0));
    for (uint32_t i = fixed; i < code.variable_count; ++i) {
        set(first + i, uncounted(types::undef));
        if (code.variable_count - fixed > most_lazy_variables) flush(first + i);
    }
    if (has_variable_table(function)) {
        flush(activation_->end_of_variables());
        store_imm(4, address_of_slot(slot_of(code.variable_table_slot())) + offsetof(Value, tag), 0);
    }
    poll(frame_pointer());
    entry_poll_ = graph().blocks[current()].last;
}

void Builder::start_in_middle() {
    const Code& code = activation_->code;
    for (uint32_t index = activation_->first_variable(); index < activation_->end_of_variables(); ++index)
        set_in_memory(index, types::variable);
    set_in_memory(activation_->end_of_variables(), types::variable);
    const uint32_t start = code.index_of(at());
    for (const Cleanup& cleanup : code.cleanups) {
        if (start < cleanup.start || start >= cleanup.end) continue;
        set_in_memory(slot_of(cleanup.slot), types::mixed | types::reference);
        if (cleanup.kind == Cleanup::Kind::Loop)
            set_in_memory(slot_of(cleanup.slot) + 1, types::integer | types::indirect);
    }
}

void Builder::poll(Ref frame) {
    if (has_variable_table(compilation_.function) && !frame) {
        // A destructor that the collector runs could change the variables.
        const SnapshotId interpreter = snapshot(ExitKind::Expected);
        return guard(compare(Test::Equal, load(4, absolute(&interrupts.pending)), 0), interpreter);
    }
    append({.op = Ir::Poll, .inputs = {frame}, .snapshot = snapshot(ExitKind::Throw)});
}

Builder::Body Builder::translate_body(uint32_t entry, uint64_t path) {
    Body body{Flow(activation_->code, entry), path, weight()};
    body.incoming.resize(body.flow.blocks.size());
    body.is_translated.resize(body.flow.blocks.size());
    Body* const outer = std::exchange(body_, &body);
    body.incoming[body.flow.block_at[entry]].push_back(leave_here());
    for (uint32_t number : body.flow.order) {
        body.is_translated[number] = true;
        if (!body.incoming[number].empty()) translate_block(number);
    }
    body_ = outer;
    return body;
}

void Builder::move_to(const Instruction* instruction) {
    activation_->at = instruction;
    Notes& notes = graph().notes;
    if (!notes.are_kept) return;
    activation_->origin = static_cast<uint32_t>(notes.origins.size());
    notes.origins.push_back({static_cast<Ref>(graph().nodes.size()),
                             activation_->caller ? activation_->caller->origin : 0, activation_->function,
                             instruction});
}

void Builder::translate_block(uint32_t number) {
    const Flow::Block& block = body_->flow.blocks[number];
    const Instruction* const first = &activation_->code.instructions[block.first];
    const Instruction* const end = first + (block.end - block.first);
    move_to(first);

    std::vector<Edge> edges = std::move(body_->incoming[number]);
    uint32_t weight = body_->weight;
    for (uint32_t i = 0; i < block.loop_depth && weight < greatest_weight; ++i) weight *= loop_weight;
    const bool is_rare = has_never_run(first) || first->opcode == MATCH_ERROR;
    merge(edges, is_rare ? 0 : block.is_loop_header ? std::max(weight / loop_weight, body_->weight) : weight);
    if (block.is_loop_header && !is_rare) enter_loop(number, weight);

    for (const Instruction* instruction = first; instruction < end; instruction = next_of(instruction)) {
        move_to(instruction);
        if (has_never_run(instruction) && activation_->code.profile->discards < patience &&
            compilation_.generation < patience)
            return exit(ExitKind::Unprofiled);
        Step step;
        Step* const outer = std::exchange(step_, &step);
        translate_instruction();
        step_ = outer;
        if (step.has_ended) return;
    }
    go_to(end);
}

bool Builder::has_never_run(const Instruction* instruction) const {
    // The interpreter's handlers run some instructions as part of the one before.
    const bool may_be_skipped =
        instruction->opcode == JMPZ || instruction->opcode == JMPNZ || is_call(instruction->opcode);
    return context_.trusts_profile && !may_be_skipped && feedback(instruction).count == 0;
}

std::span<LoopUse> Builder::uses_in_loop(uint32_t number) {
    const Flow::Block& block = body_->flow.blocks[number];
    std::vector<LoopUse>& uses = context_.loops[{body_->path, block.first}];
    if (uses.empty()) {
        // Foreseeing the plain writes saves attempts.
        uses.resize(state_.slots.size());
        for (const Instruction& each :
             activation_->code.instructions.subspan(block.loop_first, block.loop_end - block.loop_first)) {
            if (has_never_run(&each)) continue;
            if (each.result_kind == OperandKind::Tmp && is_variable_[slot_of(each.result)])
                uses[slot_of(each.result)].changes = true;
            const bool is_step = each.opcode >= PRE_INC && each.opcode <= POST_DEC;
            if (each.opcode != FE_FETCH_R &&
                (each.op1_kind != OperandKind::Cv || !(is_step || each.opcode == ASSIGN || each.opcode == ASSIGN_OP)))
                continue;
            LoopUse& use = uses[slot_of(each.op1) + (each.opcode == FE_FETCH_R)];
            use.changes = true;
            use.is_in_register |= each.opcode != ASSIGN;
        }
    }
    uses.resize(state_.slots.size());
    return uses;
}

void Builder::enter_loop(uint32_t number, uint32_t weight) {
    const std::span<const LoopUse> uses = uses_in_loop(number);
    // What every turn would check is checked once, before the loop.
    for (uint32_t index = 0; index < uses.size() && feedback().failures == 0; ++index) {
        const LoopUse& use = uses[index];
        if (use.entry_types && known(index).may_be(use.entry_types) && !use.assigned.types) {
            const SnapshotId failed = snapshot(ExitKind::WrongGuess);
            guard(has_type(load_tag(index), known(index).types, use.entry_types), failed,
                  type_in_slot(index, use.entry_types));
            refine_slot(index, use.entry_types);
        }
        if (use.entry_class && !use.changes && !known(index).klass && known(index).types &&
            known(index).is(types::object | types::word)) {
            const Val object = peek(index);
            const SnapshotId failed = snapshot(ExitKind::WrongGuess);
            guard({Test::Equal, class_of(object), pointer(use.entry_class)}, failed, use.entry_class.get());
            refine(object, object.types, use.entry_class);
        }
    }
    body_->loop_headers.emplace(number, open_loop(uses, weight));
    poll(0);
}

void Builder::go_to(const Instruction* target) {
    const uint32_t number = body_->flow.block_at[activation_->code.index_of(target)];
    if (!body_->is_translated[number]) return body_->incoming[number].push_back(leave_here());

    const auto header = body_->loop_headers.find(number);
    if (header == body_->loop_headers.end()) {
        const Instruction* const from = std::exchange(activation_->at, target);
        exit(has_never_run(target) ? ExitKind::Unprofiled : ExitKind::Expected);
        activation_->at = from;
        return;
    }
    own_borrowed();
    is_complete_ &= close_loop(header->second, uses_in_loop(number));
}

void Builder::go_to_if(Condition condition, const Instruction* target, FunctionRef<void()> on_the_way) {
    if (const std::optional<bool> outcome = outcome_of(condition)) {
        if (!*outcome) return;
        on_the_way();
        step_->has_ended = true;
        return go_to(target);
    }
    const BlockId taken = branch_off(condition, has_never_run(target));
    Edge rest = here();
    switch_to(taken);
    on_the_way();
    go_to(target);
    state_ = std::move(rest.state);
    switch_to(rest.block);
}

void Builder::translate_instruction() {
    const Feedback& seen = feedback();
    Step& step = *step_;
    step.is_careful = seen.failures || seen.slow_runs || seen.type_failures > 2 || compilation_.generation >= patience;
    const uint32_t hot_weight = weight();

    use_facts();
    const bool is_inline = translate_common_cases();
    if (is_inline && !step.has_ended) check_exception(ExitKind::ThrowAfter);
    if (is_inline && step.slow_paths.empty()) return;

    std::vector<Edge> ends;
    if (!step.has_ended) (is_inline ? ends : step.slow_paths).push_back(leave_here());
    step.has_ended = false;
    const bool is_often_slow = !is_inline || seen.slow_runs > seen.count / 4 + 1;
    merge(step.slow_paths, is_often_slow ? hot_weight : 0);
    call_operation();
    if (!is_inline) return;
    if (!step.has_ended) ends.push_back(leave_here());
    step.has_ended = ends.empty();
    if (!step.has_ended) merge(ends, hot_weight);
}

bool Builder::translate_both_ways(Input input, TypeMask type, bool (Builder::*translate)()) {
    const uint32_t slot = slot_of(input.operand), hot_weight = weight();
    std::vector<Edge> ends;
    const auto translate_for = [&](TypeMask types) {
        refine_slot(slot, types);
        const bool is_inline = (this->*translate)();
        if (is_inline && !step_->has_ended) check_exception(ExitKind::ThrowAfter);
        if (!std::exchange(step_->has_ended, false)) (is_inline ? ends : step_->slow_paths).push_back(leave_here());
    };
    const BlockId has_it = branch_off(has_type(load_tag(slot), known(slot).types, type), false);
    Edge other = here();
    switch_to(has_it);
    translate_for(type);
    state_ = std::move(other.state);
    switch_to(other.block);
    translate_for(known(slot).types & ~type);
    step_->has_ended = ends.empty();
    if (!step_->has_ended) merge(ends, hot_weight);
    return true;
}

bool Builder::translate_common_cases() {
    switch (at()->opcode) {
    case NOP:
    case CHECK_UNDEF_ARGS: return true;
    case ADD:
    case SUB:
    case MUL:
    case DIV:
    case MOD:
    case SL:
    case SR:
    case BW_OR:
    case BW_AND:
    case BW_XOR:
    case BW_NOT:
    case SPACESHIP: return translate_arithmetic();
    case PRE_INC:
    case PRE_DEC:
    case POST_INC:
    case POST_DEC: return translate_step();
    case ASSIGN_OP: return translate_update();
    case CAST: return translate_cast();

    case IS_EQUAL:
    case IS_NOT_EQUAL:
    case IS_SMALLER:
    case IS_SMALLER_OR_EQUAL:
    case CASE: return translate_comparison();
    case IS_IDENTICAL:
    case IS_NOT_IDENTICAL:
    case CASE_STRICT: return translate_identity();
    case TYPE_CHECK: return translate_type_check();
    case INSTANCEOF: return translate_instanceof();
    case BOOL:
    case BOOL_NOT:
    case ISSET_ISEMPTY_CV: return translate_truth();
    case JMP: step_->has_ended = true; return go_to(at()->jump_target()), true;
    case JMPZ:
    case JMPNZ:
    case JMPZ_EX:
    case JMPNZ_EX: return translate_branch();
    case JMP_SET:
    case COALESCE:
    case JMP_NULL: return translate_coalesce();
    case SWITCH_LONG:
    case SWITCH_STRING:
    case MATCH: return translate_table_jump();
    case ASSERT_CHECK: return translate_assert_check();
    case FAST_CALL:
    case FAST_RET: return translate_finally();
    case BEGIN_SILENCE:
    case END_SILENCE: return translate_silence();

    case CONCAT:
    case FAST_CONCAT: return translate_concat();
    case ROPE_INIT:
    case ROPE_ADD:
    case ROPE_END: return translate_rope();
    case ECHO: return translate_echo();
    case STRLEN: return translate_size(op1(), types::string);
    case COUNT: return translate_size(op1(), types::array);
    case GET_CLASS: return op1().is_used() && translate_as_builtin("get_class");
    case GET_TYPE: return translate_as_builtin("gettype");
    case IN_ARRAY: return translate_in_array();

    case ASSIGN: return translate_assign();
    case QM_ASSIGN: return translate_move(slot_of(at()->result));
    case FREE: return translate_free();
    case SEPARATE: return !known(slot_of(at()->op1)).may_be(types::reference);
    case UNSET_CV: return translate_unset();
    case ASSIGN_REF:
    case MAKE_REF: return translate_assign_reference();
    case FETCH_CONSTANT: return translate_constant();
    case DEFINED: return translate_defined();
    case BIND_GLOBAL: return translate_global();
    case BIND_STATIC:
    case BIND_INIT_STATIC_OR_JMP: return translate_binding();
    case DECLARE_LAMBDA_FUNCTION:
    case BIND_LEXICAL: return translate_closure();

    case FETCH_DIM_R:
    case FETCH_DIM_IS:
    case FETCH_LIST_R: return translate_element_read();
    case FETCH_DIM_FUNC_ARG:
        return translate_argument_fetch(&Builder::translate_element_read, &Builder::translate_element_write);
    case ISSET_ISEMPTY_DIM_OBJ: return translate_isset_element();
    case ARRAY_KEY_EXISTS: return translate_element_test(op2(), op1(), true);
    case ASSIGN_DIM:
    case ASSIGN_DIM_OP:
    case FETCH_DIM_W:
    case FETCH_DIM_RW: return translate_element_write();
    case UNSET_DIM: return translate_element_unset();
    case INIT_ARRAY:
    case ADD_ARRAY_ELEMENT: return translate_array_literal();

    case FETCH_THIS:
    case FETCH_OBJ_R:
    case FETCH_OBJ_IS:
    case ISSET_ISEMPTY_PROP_OBJ: return translate_property_read();
    case FETCH_OBJ_FUNC_ARG:
        return translate_argument_fetch(&Builder::translate_property_read, &Builder::translate_property_write);
    case ASSIGN_OBJ:
    case ASSIGN_OBJ_OP:
    case FETCH_OBJ_W:
    case FETCH_OBJ_RW:
    case FETCH_OBJ_UNSET:
    case PRE_INC_OBJ:
    case PRE_DEC_OBJ:
    case POST_INC_OBJ:
    case POST_DEC_OBJ: return translate_property_write();
    case FETCH_STATIC_PROP_R:
    case FETCH_STATIC_PROP_IS:
    case FETCH_STATIC_PROP_W:
    case FETCH_STATIC_PROP_RW:
    case ASSIGN_STATIC_PROP:
    case ASSIGN_STATIC_PROP_OP:
    case PRE_INC_STATIC_PROP:
    case PRE_DEC_STATIC_PROP:
    case POST_INC_STATIC_PROP:
    case POST_DEC_STATIC_PROP: return translate_static_property();
    case FETCH_CLASS_CONSTANT: return translate_class_constant();
    case FETCH_CLASS_NAME: return translate_class_name();
    case CLONE: return translate_clone();

    case FE_RESET_R: return translate_reset();
    case FE_FETCH_R: return translate_fetch();
    case FE_FREE: return translate_loop_end();

    case INIT_FCALL:
    case INIT_FCALL_BY_NAME:
    case INIT_NS_FCALL_BY_NAME:
    case JMP_FRAMELESS: return translate_init_function();
    case INIT_METHOD_CALL: return translate_init_method();
    case INIT_STATIC_METHOD_CALL: return translate_init_static();
    case INIT_DYNAMIC_CALL:
    case INIT_USER_CALL: return translate_init_dynamic();
    case NEW: return translate_new();
    case SEND_VAL:
    case SEND_VAL_EX:
    case SEND_VAR:
    case SEND_VAR_EX:
    case SEND_REF:
    case SEND_VAR_NO_REF_EX:
    case SEND_FUNC_ARG:
    case SEND_USER:
    case CHECK_FUNC_ARG: return translate_send();
    case SEND_UNPACK: return translate_unpack();
    case DO_FCALL:
    case DO_ICALL:
    case DO_UCALL:
    case DO_FCALL_BY_NAME: return translate_call();
    case FRAMELESS_ICALL_1:
    case FRAMELESS_ICALL_2:
    case FRAMELESS_ICALL_3: return translate_frameless_call();

    case RECV:
    case RECV_INIT: return translate_receive();
    case RECV_VARIADIC: return translate_receive_rest();
    case FUNC_NUM_ARGS: return translate_argument_count();
    case VERIFY_RETURN_TYPE: return translate_verify_return();
    case RETURN:
    case GENERATOR_RETURN: return translate_return();
    case GENERATOR_CREATE: return translate_generator_create();
    case YIELD: return translate_yield();
    case YIELD_FROM: return translate_yield_from();
    default: return false;
    }
}

} // namespace zou::jit
