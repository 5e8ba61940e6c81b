// Receiving arguments, returning, and inlining.
#include "jit/builder/builder.h"
#include "jit/helpers.h"

#include <algorithm>

namespace zou::jit {

namespace {

using enum Opcode;

// Sizes count the instructions that have run.
constexpr uint32_t tiny_size = 12, largest_inlined = 48, inlining_budget = 320, deepest_inlining = 5;

uint32_t executed_size(const Code& code) {
    return static_cast<uint32_t>(
        std::ranges::count_if(code.profile->feedback, [](const Feedback& each) { return each.count != 0; }));
}

} // namespace

/// The parameter's default, if it is a literal, or a constant that has been fetched quietly and fits as it is.
std::optional<Val> Builder::default_argument() {
    if (at()->opcode != RECV_INIT) return std::nullopt;
    const Value given = literal_at(at()->op2);
    if (!given.is_indirect()) return literal(given);
    const Code* code = Function::shared(*reinterpret_cast<const Literal*>(given.bits)->initializer, scope())->code;
    if (!code || code->instructions.size() != 2) return std::nullopt;
    const Instruction& fetch = code->instructions[0];
    const Value* cell = fetch.opcode == FETCH_CONSTANT         ? fetch.cached<Value>()
                        : fetch.opcode == FETCH_CLASS_CONSTANT ? cell_of_class_constant(&fetch)
                                                               : nullptr;
    const Type& type = activation_->function->parameters[at()->op1 - 1].type;
    if (!cell || cell->is_undef() || differs_by_request(cell) || (type.mask & types::callable) ||
        (type.is_present() && !type.accepts(*cell)))
        return std::nullopt;
    return constant_in(cell);
}

bool Builder::translate_receive_rest() {
    if (activation_->function->parameters.back().type.is_present() &&
        activation_->function->parameters.back().type.mask != types::mixed)
        return false;
    const Val extras = peek(activation_->end_of_variables());
    const Ref list = select(has_type(tag_of(extras), extras.types, types::array), extras.bits, pointer(Array::empty()));
    set(slot_of(at()->result), owned(typed(types::array, list, Hold::Borrowed)));
    return true;
}

bool Builder::translate_argument_count() {
    const Ref call_info = activation_->caller ? constant(activation_->call_info)
                                              : load(4, field(frame_pointer(), offsetof(Frame, call_info)));
    return finish(typed(types::integer, binary_imm(Ir::And, call_info, Frame::count_mask)));
}

bool Builder::translate_receive() {
    const uint32_t index = slot_of(at()->result);
    const Type& type = activation_->function->parameters[at()->op1 - 1].type;
    const Input argument{OperandKind::Cv, at()->result, feedback().op1};
    const std::optional<Val> absent = expected(argument) & types::undef ? default_argument() : std::nullopt;
    std::vector<Edge> ends;
    const uint32_t hot_weight = weight();

    if (absent) {
        if (expected(argument) == types::undef) {
            narrow_slot(index, types::undef);
            set(index, *absent);
            return true;
        }
        if (!(expected(argument) & possible_types(type))) return false;
        const BlockId is_missing = branch_off(has_type(load_tag(index), known(index).types, types::undef), false);
        Edge given = here();
        switch_to(is_missing);
        set(index, *absent);
        ends.push_back(leave_here());
        state_ = std::move(given.state);
        switch_to(given.block);
        refine_slot(index, ~types::undef & types::variable);
    }

    const TypeMask possible = possible_types(type);
    bool is_checked = false;
    if (expected(argument) & possible) {
        Val val = read(argument, worth_assuming(argument, possible));
        const bool has_one_class = feedback().target_count == 1 && !feedback().type_failures && !step_->is_careful;
        if (val.is(types::object) && !val.klass && has_one_class && !type.classes.empty())
            val = require_class(val, feedback().target<Class>(0));
        is_checked = require_type(type, val);
    }
    if (ends.empty()) return is_checked;
    (is_checked ? ends : step_->slow_paths).push_back(leave_here());
    merge(ends, hot_weight);
    return true;
}

bool Builder::translate_verify_return() {
    const Type& type = activation_->function->return_type;
    if (!op1().is_slot() || !(expected(op1()) & possible_types(type))) return false;
    return require_type(type, read(op1(), worth_assuming(op1(), possible_types(type))));
}

void Builder::release_variables() {
    activation_->at = &leaving_frame;
    // What rests on something else goes first, where that cannot change when a destructor runs.
    for (uint32_t index = activation_->first_variable(); index <= activation_->end_of_variables(); ++index) {
        const Val& val = known(index);
        const bool outlives_frame = val.is_anchored() && val.anchor <= activation_->base;
        if (val.hold != Hold::Owned && (outlives_frame || val.hold == Hold::Immortal || !val.may_be(types::containers)))
            remove(index);
    }
    for (uint32_t index = activation_->first_variable(); index <= activation_->end_of_variables(); ++index)
        release(remove(index));
}

/// Ends the activation with an owned result, or with none if that is in the caller's slot already.
void Builder::leave_with(const Val& result) {
    const Instruction* const instruction = at();
    const Function* function = activation_->function;
    step_->has_ended = true;

    if (function->is(modifier::generator) && !has_variable_table(function)) {
        finish_generator(result);
        end_block({.op = Ir::Return}, {});
        activation_->at = instruction;
        return;
    }
    if (has_variable_table(function)) {
        flush_everything();
        if (function->is(modifier::generator)) {
            call(helpers::finish_generator, frame_pointer(), word_of(result), tag_of(result));
            return end_block({.op = Ir::Return}, {});
        }
        call(helpers::leave_frame, frame_pointer());
        for (uint32_t index = activation_->first_variable(); index < state_.slots.size(); ++index)
            state_.slots[index] = {};
        activation_->at = &leaving_frame;
        may_have_thrown_ = true;
    } else {
        if (const Activation* caller = activation_->caller; caller && caller->at->has_result() && result.types)
            set(caller->slot(caller->at->result), result);
        release_variables();
    }

    if (const Activation* caller = activation_->caller) {
        if (!caller->at->has_result()) release(result);
        for (uint32_t index = activation_->base + Activation::function_slot; index < state_.slots.size(); ++index) {
            remove(index);
            state_.slots[index] = {};
        }
        body_->has_thrown |= std::exchange(may_have_thrown_, false);
        body_->returns.push_back(leave_here());
    } else {
        if (std::exchange(may_have_thrown_, false)) {
            const BlockId thrown = branch_off(compare(Test::NotEqual, load(8, absolute(&request.exception)), 0), true);
            end_block({.op = Ir::Return, .inputs = {result.bits, tag_of(result)}}, {});
            switch_to(thrown);
            release(result);
            may_have_thrown_ = false;
            end_block({.op = Ir::Return, .inputs = {0, constant(0)}}, {});
        } else {
            end_block({.op = Ir::Return, .inputs = {result.bits, tag_of(result)}}, {});
        }
    }
    activation_->at = instruction;
}

bool Builder::translate_return() {
    const Val val = read(op1());
    const Activation* caller = activation_->caller;
    if (caller && caller->at->has_result()) {
        // In the caller's slot it can stay borrowed, or take over a variable's count.
        set(caller->slot(caller->at->result), val);
        consume(op1());
        leave_with({});
    } else if (caller && !is_temporary(at()->op1_kind) && !val.may_be(types::containers)) {
        leave_with({});
    } else {
        const bool is_local = val.hold == Hold::CopyOf && at()->op1_kind == OperandKind::Cv;
        leave_with(take({is_local ? OperandKind::Tmp : at()->op1_kind, at()->op1, 0}, val));
    }
    return true;
}

bool Builder::is_worth_inlining(const Function* function) const {
    constexpr Modifiers unfit =
        modifier::generator | modifier::variadic | modifier::dynamic_scope | modifier::top_level;
    const uint32_t count = at()->op2 & Frame::count_mask;
    const Code* code = function->code;
    if (!code || !code->profile || function->is(unfit) || !function->def->try_regions.empty() || is_cold() ||
        count < function->required_parameters || count > code->fixed_parameter_count + 1 ||
        activation_->depth >= deepest_inlining || code->profile->feedback[0].count == 0 ||
        code->instructions.size() > 4 * largest_inlined)
        return false;
    uint32_t recursions = 0;
    for (const Activation* each = activation_; each; each = each->caller) recursions += each->function == function;
    const uint32_t size = executed_size(*code);
    if (recursions > 1 || inlined_instructions_ + size > inlining_budget + (size <= tiny_size ? inlining_budget : 0))
        return false;
    // A larger one must be called on most runs of its caller, or in a loop.
    const bool is_frequent = weight() > 1 || 2 * feedback().count >= activation_->code.profile->feedback[0].count;
    return size <= tiny_size || (size <= largest_inlined && is_frequent);
}

void Builder::inline_call(Function* function) {
    const uint32_t count = at()->op2 & Frame::count_mask;
    const uint32_t hot_weight = weight();
    const size_t slot_count = state_.slots.size();
    Code& code = *function->code;
    inlined_instructions_ += executed_size(code);

    Activation callee{function,
                      code,
                      activation_,
                      frame_on_stack(count),
                      activation_->depth + 1,
                      at()->op2,
                      code.instructions.data()};
    const uint64_t path =
        (body_->path * 0x9e37'79b9'7f4a'7c15 + address_operand(at())) * 31 + address_operand(function);
    activation_ = &callee;
    add_slots_of(callee);
    for (uint32_t index = callee.first_variable() + count; index <= callee.end_of_variables(); ++index)
        set(index, uncounted(types::undef));
    if (const uint32_t extra = callee.first_variable() + code.fixed_parameter_count;
        callee.has_extra_argument() && extra != callee.end_of_variables()) {
        set(callee.end_of_variables(), peek(extra));
        remove(extra);
    }

    Body body = translate_body(0, path);
    std::vector<Edge>& returns = body.returns;
    activation_ = callee.caller;
    move_to(at());
    std::fill(is_variable_.begin() + callee.base, is_variable_.end(), false);
    step_->has_ended = returns.empty();
    if (returns.empty()) return;
    for (Edge& edge : returns) {
        edge.state.slots.resize(slot_count);
        edge.state.linked_depth = std::min(edge.state.linked_depth, activation_->depth);
    }
    merge(returns, hot_weight);
    may_have_thrown_ = body.has_thrown;
}

} // namespace zou::jit
