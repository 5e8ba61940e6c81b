// Assignments of all kinds, `++` and `--`, and destructuring.
#include "compiler/function_compiler.h"

#include <algorithm>

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

namespace {

/// Whether `target` is a variable, as opposed to a part of something.
bool is_whole_variable(const Node& target) {
    return target.is(Kind::Variable) || target.is(Kind::VariableVariable) || is_global_by_name(target);
}

/// ASSIGN, ASSIGN_OP or ASSIGN_REF, in the form for an element or property.
Opcode assignment_to_part(const Node& target, Opcode plain) {
    const int variant = plain == ASSIGN ? 0 : plain == ASSIGN_OP ? 1 : 2;
    const Opcode first = target.is(Kind::Dim)        ? ASSIGN_DIM
                         : target.is(Kind::Property) ? ASSIGN_OBJ
                                                     : ASSIGN_STATIC_PROP;
    return static_cast<Opcode>(static_cast<int>(first) + variant);
}

const Node& root_of(const Node& place) {
    const Node* root = &place;
    while (root->is_place() && root->kind > Kind::VariableVariable) root = root->part(0);
    return *root;
}

} // namespace

bool takes_references(Node& pattern) {
    bool any = false;
    for (Node* item : pattern) {
        if (!item) continue;
        if (item->part(0)->is(Kind::Array)) item->by_reference = takes_references(*item->part(0));
        any = any || item->by_reference;
    }
    return any;
}

void FunctionCompiler::check_writable(const Node& target) const {
    if (target.is(Kind::Call) || target.is(Kind::Pipe)) fail("Can't use function return value in write context");
    if (target.is_call()) fail("Can't use method return value in write context");
    if (may_short_circuit(target)) fail("Can't use nullsafe operator in write context");
    if (target.is_variable("GLOBALS")) fail("$GLOBALS can only be modified using the $GLOBALS[$name] = $value syntax");
}

Operand FunctionCompiler::reference_to(Node& place) {
    if (may_short_circuit(place)) fail("Cannot take reference of a nullsafe chain");
    return variable(place, Fetch::Write, true);
}

/// Ends an assignment whose target's fetches were just emitted. The last fetch of a part becomes the assignment.
Operand FunctionCompiler::store(const Node& target, const Operand& place, const Operand& value, Opcode plain,
                                uint32_t extended) {
    const OperandKind result_kind = plain == ASSIGN_REF ? OperandKind::Var : OperandKind::Tmp;
    if (is_whole_variable(target) || (plain == ASSIGN_REF && target.is(Kind::Dim)))
        return result_of(emit_into({result_kind, temporary_count_++}, plain, place, value, extended));
    Op& op = ops_.back();
    op.opcode = assignment_to_part(target, plain);
    op.extended = extended;
    op.result_kind = result_kind;
    if (!target.is(Kind::StaticProperty)) op.line = target.line;
    emit(OP_DATA, value);
    return {result_kind, place.number};
}

Operand FunctionCompiler::assign(Node& target, FunctionRef<Operand()> value) {
    if (target.is_variable("this")) fail("Cannot re-assign $this");
    check_writable(target);
    const size_t first = planned_.size();
    const Operand place = plan_fetch(target, Fetch::Write);
    const Operand assigned = value();
    emit_planned(first);
    if (is_whole_variable(target) || target.is(Kind::Property)) source_.line = target.line;
    return store(target, place, assigned, ASSIGN);
}

// In `$a[0] = $a`, the value is `$a` as it was before the fetch changed it.
Operand FunctionCompiler::assigned_value(Node& value, const Node& target) {
    const bool is_own_container = target.is(Kind::Dim) && !is_global_by_name(target) && value.is(Kind::Variable) &&
                                  root_of(target).is_variable(value.text);
    const Operand operand = expression(value);
    return is_own_container && operand.is(OperandKind::Cv) ? emit_tmp(QM_ASSIGN, operand) : operand;
}

Operand FunctionCompiler::assignment(const Node& node) {
    const auto [target, value] = node.parts<2>();
    if (target->is(Kind::Array)) return list_assignment(*target, *value);
    return assign(*target, [&] { return assigned_value(*value, *target); });
}

Operand FunctionCompiler::bind_reference(Node& target, FunctionRef<Operand()> source, const Node* source_node) {
    if (target.is_variable("this")) fail("Cannot re-assign $this");
    check_writable(target);
    const size_t first = planned_.size();
    const Operand place = plan_fetch(target, Fetch::Write);
    Operand referenced = source();
    const bool is_call = source_node && source_node->is_call();
    if (is_call && !referenced.is(OperandKind::Var)) fail("Cannot use result of built-in function in write context");
    // Fetching the target could move the source.
    if (source_node && !target.is(Kind::Variable) && !referenced.is(OperandKind::Cv))
        referenced = emit_var(MAKE_REF, referenced);
    emit_planned(first);
    return store(target, place, referenced, ASSIGN_REF, is_call ? op_flag::returns_function : 0);
}

Operand FunctionCompiler::reference_assignment(const Node& node) {
    const auto [target, source] = node.parts<2>();
    return bind_reference(
        *target,
        [&] {
            if (source->is_variable("GLOBALS")) fail("Cannot acquire reference to $GLOBALS");
            return reference_to(*source);
        },
        source);
}

Operand FunctionCompiler::compound_assignment(const Node& node) {
    const auto [target, value_node] = node.parts<2>();
    check_writable(*target);
    const size_t first = planned_.size();
    const bool value_first = is_whole_variable(*target);
    Operand value = value_first ? expression(*value_node) : Operand();
    const Operand place = plan_fetch(*target, Fetch::Update);
    if (!value_first) value = assigned_value(*value_node, *target);
    emit_planned(first);
    if (!value_first && !target->is(Kind::StaticProperty)) source_.line = target->line;
    return store(*target, place, value, ASSIGN_OP, static_cast<uint32_t>(binary_opcode(node.token)));
}

Operand FunctionCompiler::coalescing_assignment(const Node& node) {
    const auto [target, value_node] = node.parts<2>();
    check_writable(*target);
    if (target->is_variable("this")) fail("Cannot re-assign $this");

    Memo memo;
    memo_ = &memo;
    const Operand present = variable(*target, Fetch::Quiet);
    memo_ = nullptr;
    const Operand result = new_tmp();
    const uint32_t if_present = emit_jump(COALESCE, present, result);
    const Operand value = assigned_value(*value_node, *target);

    memo.replays = true;
    memo_ = &memo;
    const Operand place = variable(*target, Fetch::Write);
    memo_ = nullptr;
    emit_into(result, QM_ASSIGN, store(*target, place, value, ASSIGN));

    std::erase_if(memo.parts, [](const auto& part) { return !part.second.is_temporary(); });
    if (memo.parts.empty()) {
        point_here(if_present);
        return result;
    }
    const uint32_t to_end = emit_jump();
    point_here(if_present);
    for (const auto& part : memo.parts) emit(FREE, part.second);
    point_here(to_end);
    return result;
}

Operand FunctionCompiler::step(const Node& node) {
    Node& target = *node.part(0);
    check_writable(target);
    const int variant = (node.is(Kind::PostStep) ? 2 : 0) + (node.token == T_DEC);
    const auto form_of = [&](Opcode increment) { return static_cast<Opcode>(static_cast<int>(increment) + variant); };
    const Operand place = variable(target, Fetch::Update);
    if (target.is(Kind::Property) || target.is(Kind::StaticProperty)) {
        Op& op = ops_.back();
        op.opcode = form_of(target.is(Kind::Property) ? PRE_INC_OBJ : PRE_INC_STATIC_PROP);
        op.result_kind = OperandKind::Tmp;
        return result_of(op);
    }
    if (!is_whole_variable(target)) ops_.back().extended = static_cast<uint32_t>(DimPurpose::IncrementDecrement);
    return emit_tmp(form_of(PRE_INC), place);
}

Operand FunctionCompiler::list_assignment(Node& pattern, Node& value) {
    Operand container;
    if (takes_references(pattern)) {
        if (!value.is_place() && !value.is_call()) fail("Cannot assign reference to non referenceable value");
        if (value.is_variable("GLOBALS")) fail("Cannot assign reference to non referenceable value");
        container = reference_to(value);
        if (!container.is(OperandKind::Var) && !container.is(OperandKind::Cv))
            fail("Cannot use result of built-in function in write context");
        container = emit_var(MAKE_REF, container);
    } else {
        container = expression(value);
        if (container.is(OperandKind::Cv)) container = emit_tmp(QM_ASSIGN, container);
    }
    destructure(pattern, container);
    return container;
}

void FunctionCompiler::destructure(const Node& pattern, const Operand& container) {
    const auto first = std::find_if(pattern.begin(), pattern.end(), [](const Node* item) { return item != nullptr; });
    if (first == pattern.end()) fail("Cannot use empty list");
    const bool is_keyed = (*first)->is(Kind::ArrayItem) && (*first)->part(1);
    for (uint32_t index = 0; index < pattern.size; ++index) {
        const Node* item = pattern.part(index);
        if (!item) {
            if (is_keyed) fail("Cannot use empty array entries in keyed array assignment");
            continue;
        }
        if (item->is(Kind::Unpack)) fail("Spread operator is not supported in assignments");
        const auto [target, key_node] = item->parts<2>();
        if ((key_node != nullptr) != is_keyed) fail("Cannot mix keyed and unkeyed array entries in assignments");
        const Operand key = key_node ? expression(*key_node) : Operand::constant(index);
        if (target->is(Kind::Array)) {
            if (target->token == T_ARRAY) fail("Cannot assign to array(), use [] instead");
            if (target->token != pattern.token) fail("Cannot mix [] and list()");
        } else if (!is_writable(*target)) {
            fail("Assignments can only happen to writable values");
        }
        Operand element = emit_var(item->by_reference ? FETCH_LIST_W : FETCH_LIST_R, container, key);
        if (item->by_reference) element = emit_var(MAKE_REF, element);
        assign_element(*target, element, item->by_reference);
    }
}

/// Stores, and so consumes, an element that `foreach` or destructuring has fetched.
void FunctionCompiler::assign_element(Node& target, const Operand& element, bool by_reference) {
    if (target.is(Kind::Array)) {
        destructure(target, element);
        emit(FREE, element);
        return;
    }
    source_.line = target.line;
    const auto value = [&] { return element; };
    discard(by_reference ? bind_reference(target, value, nullptr) : assign(target, value));
}

} // namespace zou::compiler
