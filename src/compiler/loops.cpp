// Loops. They test their condition at the bottom.
#include "compiler/function_compiler.h"

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

void FunctionCompiler::discard_all(std::span<Node* const> expressions) {
    for (Node* node : expressions) discard(expression(*node));
}

/// The condition of a `for` is a List, or null.
void FunctionCompiler::loop(const Node* start, Node* condition, const Node* step_list, Node* body, bool tests_first) {
    discard_all(items_of(start));
    const uint32_t to_test = tests_first ? emit_jump() : 0;
    const uint32_t top = next_op();
    const int32_t scope = open_scope(Scope::Loop);
    statement(body);
    close_scope();
    point_here(scopes_[scope].continues);
    discard_all(items_of(step_list));

    if (tests_first) point_here(to_test);
    if (condition && condition->is(Kind::List)) {
        discard_all(items_of(condition).first(condition->size - 1));
        condition = condition->part(condition->size - 1);
    }
    point(emit_jump(JMPNZ, condition ? expression(*condition) : Operand::constant(true)), top);
    point_here(scopes_[scope].breaks);
}

void FunctionCompiler::foreach_statement(const Node& node) {
    const auto [subject_node, value, key, body] = node.parts<4>();
    if (key && key->by_reference) fail("Key element cannot be a reference");
    if (key && key->is(Kind::Array)) fail("Cannot use list as key element");
    const bool by_reference = node.by_reference || (value->is(Kind::Array) && takes_references(*value));

    Operand subject = by_reference && subject_node->is_place() && is_writable(*subject_node)
                          ? variable(*subject_node, Fetch::Write, true)
                          : expression(*subject_node);
    if (by_reference) subject = separated(*subject_node, subject, Fetch::Write);
    const Operand iterator = new_var();
    const uint32_t reset = emit_jump(by_reference ? FE_RESET_RW : FE_RESET_R, subject, iterator);
    const int32_t scope = open_scope(Scope::Loop, iterator);

    if (value->is_variable("this")) fail("Cannot re-assign $this");
    const bool is_direct = value->is(Kind::Variable) && !is_superglobal(value->text);
    if (is_direct) note_implicit_variable(value->text, Fetch::Read);
    const Operand element = is_direct ? named_variable(value->text) : new_var();
    const uint32_t fetch = next_op();
    emit(by_reference ? FE_FETCH_RW : FE_FETCH_R, iterator, element);
    if (!is_direct) assign_element(*value, element, by_reference);
    if (key) {
        const Operand current_key = new_tmp();
        ops_[fetch].result_kind = current_key.kind;
        ops_[fetch].result = current_key.number;
        assign_element(*key, current_key, false);
    }
    statement(body);
    close_scope();

    source_.line = node.line;
    point(emit_jump(), fetch);
    for (const uint32_t jump : scopes_[scope].continues) point(jump, fetch);
    point_here(reset);
    point_here(fetch);
    point_here(scopes_[scope].breaks);
    emit(FE_FREE, iterator);
}

} // namespace zou::compiler
