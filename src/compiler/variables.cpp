// Fetching variables, elements and properties.
//
// A fetch for writing yields an address, which any other code could invalidate. So in `$a[f()][g()] = h()` all three
// calls come first: the fetches are only planned as they are met, and are emitted together afterwards.
#include "compiler/function_compiler.h"

#include <algorithm>

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

namespace {

bool only_reads(Fetch fetch) { return fetch == Fetch::Read || fetch == Fetch::Quiet; }
bool surely_writes(Fetch fetch) { return !only_reads(fetch) && fetch != Fetch::Argument; }

bool is_chain_link(const Node& node) {
    return node.kind >= Kind::Dim && node.kind <= Kind::StaticCall && !node.is(Kind::Call);
}

} // namespace

bool may_short_circuit(const Node& node) {
    for (const Node* link = &node; is_chain_link(*link); link = link->part(0))
        if (link->is(Kind::NullsafeProperty) || link->is(Kind::NullsafeMethodCall)) return true;
    return false;
}

bool is_global_by_name(const Node& node) { return node.is(Kind::Dim) && node.part(0)->is_variable("GLOBALS"); }

bool is_writable(const Node& node) {
    const Node* root = &node;
    while (root->is(Kind::Dim) || root->is(Kind::Property)) root = root->part(0);
    return (root->is_place() || root->is_call()) && !may_short_circuit(*root);
}

/// Compiles any expression for the given use, and ends the `?->` chain that it may be.
Operand FunctionCompiler::variable(Node& node, Fetch fetch, bool by_reference) {
    const size_t first_jump = null_jumps_.size();
    const Operand result = chain_link(node, fetch, by_reference);
    end_chain(first_jump, result, NullChain::Expression);
    return result;
}

Operand FunctionCompiler::chain_link(Node& node, Fetch fetch, bool by_reference) {
    source_.line = node.line;
    if (node.is_call() && !memo_) return call(node, fetch);
    if (!node.is_place()) {
        if (surely_writes(fetch) && !node.is_call()) fail("Cannot use temporary expression in write context");
        return expression(node);
    }
    const size_t first = planned_.size();
    const Operand result = plan_fetch(node, fetch, by_reference);
    emit_planned(first);
    return result;
}

void FunctionCompiler::end_chain(size_t first_jump, const Operand& result, NullChain chain) {
    for (; null_jumps_.size() > first_jump; null_jumps_.pop_back()) {
        Op& jump = ops_[null_jumps_.back()];
        jump.op2 = next_op();
        jump.result_kind = result.kind;
        jump.result = result.number;
        jump.extended |= static_cast<uint32_t>(chain);
    }
}

Operand FunctionCompiler::plan(Opcode read_opcode, Fetch fetch, const Operand& op1, const Operand& op2,
                               uint32_t extended) {
    const auto opcode = static_cast<Opcode>(static_cast<int>(read_opcode) + static_cast<int>(fetch));
    const Operand result = only_reads(fetch) ? new_tmp() : new_var();
    planned_.push_back(make_op(opcode, op1, op2, result, extended));
    return result;
}

void FunctionCompiler::emit_planned(size_t first) {
    for (size_t i = first; i < planned_.size(); ++i) ops_.push_back(planned_[i]);
    planned_.resize(first);
}

Operand FunctionCompiler::plan_fetch(Node& node, Fetch fetch, bool by_reference) {
    Operand result;
    switch (node.kind) {
    case Kind::Variable:
    case Kind::VariableVariable: return plan_variable(node, fetch);
    case Kind::Dim: return plan_dim(node, fetch);
    case Kind::Property:
    case Kind::NullsafeProperty: result = plan_property(node, fetch); break;
    case Kind::StaticProperty: result = plan_static_property(node, fetch); break;
    default: return chain_link(node, fetch);
    }
    if (by_reference) planned_.back().extended |= op_flag::by_reference;
    return result;
}

Operand FunctionCompiler::fetch_this(Fetch fetch) {
    def_.modifiers |= modifier::uses_this;
    return only_reads(fetch) ? emit_tmp(FETCH_THIS) : emit_var(FETCH_THIS);
}

/// Opening an http:// URL sets this variable of the caller's, by name. Relying on that is deprecated.
void FunctionCompiler::note_implicit_variable(std::string_view name, Fetch fetch) {
    if (name != "http_response_header") return;
    def_.modifiers |= modifier::dynamic_scope;
    assigns_response_header_ |= fetch == Fetch::Write;
    if (assigns_response_header_ || (fetch != Fetch::Read && fetch != Fetch::Argument)) return;
    source_.deprecate("The predefined locally scoped $http_response_header variable is deprecated, call "
                      "http_get_last_response_headers() instead");
}

Operand FunctionCompiler::plan_variable(Node& node, Fetch fetch) {
    if (node.is(Kind::VariableVariable)) return plan_by_name(node, fetch);
    if (node.text == "this") return fetch_this(fetch);
    note_implicit_variable(node.text, fetch);
    if (!is_superglobal(node.text)) return named_variable(node.text);
    if (node.text == "GLOBALS") return only_reads(fetch) ? emit_tmp(FETCH_GLOBALS) : emit_var(FETCH_GLOBALS);
    return plan_by_name(node, fetch);
}

Operand FunctionCompiler::plan_by_name(Node& node, Fetch fetch) {
    const Operand name = node.is(Kind::Variable) ? string(node.text) : as_string(expression(*node.part(0)));
    const bool is_global = name.is_string() && is_superglobal(name.value.as_string()->view());
    if (!is_global) def_.modifiers |= modifier::dynamic_scope;
    return plan(FETCH_R, fetch, name, {}, is_global ? op_flag::global : 0);
}

Operand FunctionCompiler::separated(const Node& node, const Operand& operand, Fetch fetch) {
    if (!node.is_call() || !surely_writes(fetch)) return operand;
    if (!operand.is(OperandKind::Var)) fail("Cannot use result of built-in function in write context");
    emit_into(operand, SEPARATE, operand);
    return operand;
}

Operand FunctionCompiler::plan_container(Node& node, Fetch fetch, DimPurpose purpose) {
    const Operand container = separated(node, plan_fetch(node, fetch), fetch);
    if (only_reads(fetch)) return container;
    if (node.is(Kind::Dim) && !is_global_by_name(node)) planned_.back().extended = static_cast<uint32_t>(purpose);
    if (purpose == DimPurpose::Dim && fetch == Fetch::Write &&
        (node.is(Kind::Property) || node.is(Kind::StaticProperty)))
        planned_.back().extended = op_flag::dim_write;
    return container;
}

Operand FunctionCompiler::plan_dim(const Node& node, Fetch fetch) {
    const auto [container_node, key_node] = node.parts<2>();
    if (is_global_by_name(node)) {
        if (!key_node) fail("Cannot append to $GLOBALS");
        return plan(FETCH_R, fetch, as_string(expression(*key_node)), {}, op_flag::global);
    }
    const Operand container = plan_container(*container_node, fetch, DimPurpose::Dim);
    if (key_node) return plan(FETCH_DIM_R, fetch, container, expression(*key_node));
    if (only_reads(fetch)) fail("Cannot use [] for reading");
    if (fetch == Fetch::Unset) fail("Cannot use [] for unsetting");
    return plan(FETCH_DIM_R, fetch, container, {});
}

Operand FunctionCompiler::plan_property(const Node& node, Fetch fetch) {
    const auto [object_node, name_node] = node.parts<2>();
    Operand object;
    if (object_node->is_variable("this")) {
        def_.modifiers |= modifier::uses_this;
        if (!surely_has_this_) object = emit_var(FETCH_THIS);
    } else {
        const size_t first = planned_.size();
        object = plan_container(*object_node, fetch, DimPurpose::Property);
        if (node.is(Kind::NullsafeProperty)) {
            emit_planned(first);
            null_jumps_.push_back(emit_jump(JMP_NULL, object));
            if (fetch == Fetch::Quiet) ops_.back().extended = op_flag::quiet;
        }
    }
    return plan(FETCH_OBJ_R, fetch, object, as_string(expression(*name_node)));
}

Operand FunctionCompiler::plan_static_property(const Node& node, Fetch fetch) {
    const Operand klass = chained_class_reference(*node.part(0));
    return plan(FETCH_STATIC_PROP_R, fetch, as_string(expression(*node.part(1))), klass);
}

/// A class that may be given by a part of a `?->` chain, which then goes on.
Operand FunctionCompiler::chained_class_reference(Node& node) {
    if (memo_ || !may_short_circuit(node)) return class_reference(node);
    return emit_var(FETCH_CLASS, Operand::unused(class_fetch::exception), chain_link(node, Fetch::Read));
}

Operand FunctionCompiler::memoized(Node& node) {
    if (memo_->replays)
        return std::find_if(memo_->parts.begin(), memo_->parts.end(),
                            [&](const auto& part) { return part.first == &node; })
            ->second;
    Memo* memo = std::exchange(memo_, nullptr);
    const Operand result = expression(node);
    memo_ = memo;
    const Operand copy = result.is(OperandKind::Var)   ? emit_var(COPY_TMP, result)
                         : result.is(OperandKind::Tmp) ? emit_tmp(COPY_TMP, result)
                                                       : result;
    memo->parts.emplace_back(&node, copy);
    return result;
}

/// Emits the fetches of a place that is no plain variable, and gives the last one, for the caller to change.
Op& FunctionCompiler::fetch_as(Node& place, Fetch fetch) {
    const size_t first = planned_.size();
    place.is(Kind::Variable) ? plan_by_name(place, fetch) : plan_fetch(place, fetch);
    emit_planned(first);
    return ops_.back();
}

Operand FunctionCompiler::isset_or_empty(const Node& node) {
    Node& place = *node.part(0);
    const bool is_empty = node.is(Kind::Empty);
    const uint32_t flags = is_empty ? op_flag::is_empty : 0;
    if (!place.is_place()) {
        if (is_empty) return unary('!', place);
        fail("Cannot use isset() on the result of an expression (you can use \"null !== expression\" instead)");
    }
    if (place.is_variable("GLOBALS")) return Operand::constant(!is_empty);
    if (place.is_variable("this")) {
        def_.modifiers |= modifier::uses_this;
        return emit_tmp(ISSET_ISEMPTY_THIS, {}, {}, flags);
    }
    if (place.is(Kind::Variable)) note_implicit_variable(place.text, Fetch::Quiet);
    if (place.is(Kind::Variable) && !is_superglobal(place.text))
        return emit_tmp(ISSET_ISEMPTY_CV, named_variable(place.text), {}, flags);
    if (is_global_by_name(place) && !place.part(1)) fail("Cannot use [] for reading");

    const size_t first_jump = null_jumps_.size();
    Op& test = fetch_as(place, Fetch::Quiet);
    test.opcode = test.opcode == FETCH_IS       ? ISSET_ISEMPTY_VAR
                  : test.opcode == FETCH_DIM_IS ? ISSET_ISEMPTY_DIM_OBJ
                  : test.opcode == FETCH_OBJ_IS ? ISSET_ISEMPTY_PROP_OBJ
                                                : ISSET_ISEMPTY_STATIC_PROP;
    test.extended |= flags;
    end_chain(first_jump, result_of(test), is_empty ? NullChain::Empty : NullChain::Isset);
    return result_of(test);
}

void FunctionCompiler::unset(Node& place) {
    check_writable(place);
    if (place.is_variable("this")) fail("Cannot unset $this");
    if (place.is(Kind::Variable) && !is_superglobal(place.text)) {
        emit(UNSET_CV, named_variable(place.text));
        return;
    }
    if (is_global_by_name(place) && !place.part(1)) fail("Cannot use [] for unsetting");

    Op& removal = fetch_as(place, Fetch::Unset);
    removal.opcode = removal.opcode == FETCH_UNSET       ? UNSET_VAR
                     : removal.opcode == FETCH_DIM_UNSET ? UNSET_DIM
                     : removal.opcode == FETCH_OBJ_UNSET ? UNSET_OBJ
                                                         : UNSET_STATIC_PROP;
    removal.result_kind = OperandKind::Unused;
    --temporary_count_;
}

} // namespace zou::compiler
