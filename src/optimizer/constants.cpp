#include "optimizer/constants.h"

#include "optimizer/evaluation.h"
#include "optimizer/op_types.h"
#include "runtime/symbols.h"
#include "value/array.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

/// Each version of an array is a copy.
constexpr uint32_t most_parts = 64;

Owned apply(Opcode binary_operator, Value left, Value right) { return evaluate_op({binary_operator}, left, right); }

} // namespace

Constants::State Constants::State::of(Owned value) {
    const Kind kind = value.is_undef() ? Kind::Varying : Kind::Known;
    return {kind, std::move(value)};
}

Constants::State Constants::State::meet(const State& other) const {
    if (kind == Kind::Unvisited || other.kind == Kind::Unvisited) return kind == Kind::Unvisited ? other : *this;
    if (kind == other.kind && (kind == Kind::Varying || is_same_constant(content, other.content))) return *this;
    if (!has_parts() || !other.has_parts() || content.as_array()->size() > most_parts) return {Kind::Varying};
    ArrayRc common;
    for (auto [key, part] : *content.as_array())
        if (is_same_constant(part, other.content.as_array()->find(key))) common.set(key, part);
    return {Kind::Partial, std::move(common)};
}

Constants::State Constants::State::with_part(std::optional<Value> key, Value part) const {
    if (!has_parts() || content.as_array()->size() > most_parts || (key && !key->is_int() && !key->is_string()))
        return {Kind::Varying};
    const bool is_whole = kind == Kind::Known && !part.is_undef();
    ArrayRc parts(content.as_array());
    if (key) {
        const Key at = key->is_int() ? Key(key->as_int()) : Key(key->as_string());
        part.is_undef() ? void(parts.remove(at)) : parts.set(at, part);
    } else if (is_whole && !parts.append(part)) {
        return {Kind::Varying};
    }
    return {is_whole ? Kind::Known : Kind::Partial, std::move(parts)};
}

Constants::Constants(const Analysis& analysis)
    : Solver(analysis.body, analysis.graph, analysis.ssa), analysis_(analysis), escapes_(analysis),
      states_(analysis.ssa.versions.size()), is_evaluated_(analysis.body.ops.size()) {
    for (Name name = 0; name < states_.size(); ++name)
        if (analysis.ssa.versions[name].source == Ssa::Version::Source::Entry)
            states_[name].kind = State::Kind::Varying;
    solve();
}

void Constants::update(Name name, State found) {
    State& state = states_[name];
    if (found.kind == State::Kind::Varying) found = State::of(analysis_.inferred[name].only_value());
    if (analysis_.inferred[name].may_be(may::reference)) found = {State::Kind::Varying};
    const auto size_of = [](const State& each) { return each.has_parts() ? each.content.as_array()->size() : 0; };
    State next = state.meet(found);
    if (next.kind == state.kind && size_of(next) == size_of(state)) return;
    state = std::move(next);
    revisit_users(name);
    // The result of a call depends on the arguments that are sent to it.
    for (const auto [kind, index] : analysis_.ssa.users_of(name))
        if (kind == Ssa::Version::Source::Op && sends_argument(analysis_.body.ops[index].opcode))
            revisit_op(analysis_.calls.around(index).end);
}

Constants::State Constants::operand(OperandKind kind, uint32_t number, Name name) const {
    if (kind != OperandKind::Const) return states_[name];
    const Value literal = analysis_.body.literals[number];
    return State::of(valueless_literal(literal) ? Value::undef() : literal);
}

Constants::State Constants::op1(uint32_t index) const {
    return operand(analysis_.body.ops[index].op1_kind, analysis_.body.ops[index].op1, analysis_.ssa.uses[index].op1);
}

Constants::State Constants::op2(uint32_t index) const {
    return operand(analysis_.body.ops[index].op2_kind, analysis_.body.ops[index].op2, analysis_.ssa.uses[index].op2);
}

void Constants::visit_phi(const Ssa::Phi& phi, std::span<const Name> sources) {
    State met;
    for (const Name source : sources) met = met.meet(states_[source]);
    update(phi.name, met.kind == State::Kind::Unvisited ? State{State::Kind::Varying} : met);
}

void Constants::visit_op(uint32_t index) {
    const auto [first, second, given] = analysis_.ssa.definitions[index];
    if (second) update(second, {State::Kind::Varying});
    if (!first && !given) return;
    const State variable = first ? written_variable(index) : State();
    const State found = given ? result(index) : State();
    is_evaluated_[index] = (first ? variable : found).kind == State::Kind::Known;
    if (first) update(first, variable);
    if (given) update(given, found);
}

Constants::State Constants::written_variable(uint32_t index) const {
    const Op& op = analysis_.body.ops[index];
    const auto key = [&] {
        return op.op2_kind == OperandKind::Unused ? std::nullopt : std::optional(op2(index).value());
    };
    if (analysis_.op1(index).may_be(may::reference)) return {State::Kind::Varying};
    switch (op.opcode) {
    case ASSIGN: return op2(index);
    case ASSIGN_OP: return State::of(apply(static_cast<Opcode>(op.extended), op1(index).value(), op2(index).value()));
    case PRE_INC:
    case PRE_DEC:
    case POST_INC:
    case POST_DEC: {
        const Value old = op1(index).value();
        return State::of(old.is_number() ? apply(operator_of_step(op.opcode), old, 1) : Owned(Value::undef()));
    }
    case ASSIGN_DIM: return op1(index).with_part(key(), op1(index + 1).value());
    case ASSIGN_OBJ:
        if (escapes_.is_confined(analysis_.ssa.uses[index].op1))
            return op1(index).with_part(key(), op1(index + 1).value());
        return {State::Kind::Varying};
    case VERIFY_RETURN_TYPE:
        if (passes_check(analysis_.op1(index), analysis_.body.def->return_type, analysis_.scope)) return op1(index);
        [[fallthrough]];
    default: return {State::Kind::Varying};
    }
}

Constants::State Constants::call_result(uint32_t index) const {
    const Body& body = analysis_.body;
    const Opcode opcode = body.ops[index].opcode;
    std::vector<Value> arguments;
    if (is_frameless_call(opcode)) {
        if (opcode >= FRAMELESS_ICALL_1 && op1(index).kind != State::Kind::Known) return {State::Kind::Varying};
        if (opcode >= FRAMELESS_ICALL_1) arguments.push_back(op1(index).value());
        if (opcode >= FRAMELESS_ICALL_2) arguments.push_back(op2(index).value());
        if (opcode == FRAMELESS_ICALL_3) arguments.push_back(op1(index + 1).value());
        return State::of(evaluate_call(find_builtin_function(body.text(body.ops[index].extended)), arguments));
    }
    const Calls::Site& site = analysis_.calls.around(index);
    if (!site.callee.builtin || body.ops[site.start].opcode != INIT_FCALL) return {State::Kind::Varying};
    for (uint32_t each = site.start; each < index; ++each) {
        const Op& send = body.ops[each];
        if (!sends_argument(send.opcode) || &analysis_.calls.around(each) != &site) continue;
        const bool is_plain =
            (send.opcode == SEND_VAL || send.opcode == SEND_VAR) && send.op2_kind == OperandKind::Unused;
        arguments.push_back(is_plain ? op1(each).value() : Value::undef());
    }
    return State::of(evaluate_call(site.callee.builtin, arguments));
}

Constants::State Constants::result(uint32_t index) const {
    const Op& op = analysis_.body.ops[index];
    const Ssa::Operands& uses = analysis_.ssa.uses[index];
    if (is_call(op.opcode) || is_frameless_call(op.opcode)) return call_result(index);
    const State first = op1(index);
    const Value second = op2(index).value();
    switch (op.opcode) {
    case QM_ASSIGN:
    case COALESCE:
    case JMP_SET:
    case POST_INC:
    case POST_DEC: return first;
    case JMPZ_EX:
    case JMPNZ_EX: return State::of(evaluate_op({BOOL}, first.value(), {}));
    case ASSIGN:
    case ASSIGN_OP:
    case PRE_INC:
    case PRE_DEC: return written_variable(index);
    case ROPE_INIT: return State::of(apply(CONCAT, Value::null(), second));
    case ROPE_ADD:
    case ROPE_END: return State::of(apply(CONCAT, first.value(), second));
    case INIT_ARRAY:
    case ADD_ARRAY_ELEMENT: {
        const State before = op.opcode == INIT_ARRAY ? State::of(Array::empty()) : states_[uses.result];
        if (op.op1_kind == OperandKind::Unused) return before;
        if (op.extended & op_flag::by_reference) return {State::Kind::Varying};
        return before.with_part(op.op2_kind == OperandKind::Unused ? std::nullopt : std::optional(second),
                                first.value());
    }
    case NEW:
        if (!escapes_.is_confined(analysis_.ssa.definitions[index].result)) return {State::Kind::Varying};
        return {State::Kind::Partial, escapes_.initial_properties(index)};
    case FETCH_OBJ_R:
    case FETCH_OBJ_IS:
        if (!escapes_.is_confined(uses.op1)) return {State::Kind::Varying};
        [[fallthrough]];
    case FETCH_DIM_R:
    case FETCH_LIST_R:
        if (first.kind == State::Kind::Partial) return State::of(evaluate_op({FETCH_DIM_R}, first.content, second));
        [[fallthrough]];
    default: return State::of(evaluate_op(op, first.value(), second));
    }
}

std::optional<uint32_t> Constants::only_successor(uint32_t index) const {
    return evaluate_jump(analysis_.body, index, op1(index).value());
}

} // namespace zou::optimizer
