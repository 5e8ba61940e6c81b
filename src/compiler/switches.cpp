// `switch` and `match`, with jump tables where their cases allow.
#include "compiler/function_compiler.h"
#include "value/array.h"
#include "value/numbers.h"

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

namespace {

/// The first case with a value wins.
void add_case(ArrayRc& table, Value value, uint32_t target) {
    const Key key = value.is_int() ? Key(value.as_int()) : Key::verbatim(value.as_string());
    if (!table->contains(key)) table.set(key, target);
}

/// The opcode that can look up a case of a `switch`, or NOP.
Opcode table_opcode(const Node& value) {
    if (value.is(Kind::Literal) && value.value.is_int()) return SWITCH_LONG;
    return value.is_string() && !parse_numeric_prefix(value.string()).is_numeric() ? SWITCH_STRING : NOP;
}

} // namespace

/// Gives the jump that is taken if `value` matches.
uint32_t FunctionCompiler::emit_case_test(const Operand& subject, Node& value_node, const Operand& result,
                                          bool strict) {
    const Operand value = expression(value_node);
    if (!strict && subject.is_constant() && subject.value.is_bool())
        return emit_jump(subject.value.as_bool() ? JMPNZ : JMPZ, value);
    emit_into(result, subject.is_temporary() ? (strict ? CASE_STRICT : CASE) : (strict ? IS_IDENTICAL : IS_EQUAL),
              subject, value);
    return emit_jump(JMPNZ, result);
}

/// SWITCH_LONG or SWITCH_STRING if one suits all the cases and there are enough of them; else NOP.
Opcode FunctionCompiler::choose_switch_opcode(const Node& cases) {
    std::optional<Opcode> common;
    for (const Node* branch : cases) {
        Node* value = branch->part(0);
        if (!value) continue;
        fold(*value);
        const Opcode opcode = table_opcode(*value);
        if (opcode == NOP || opcode != common.value_or(opcode)) return NOP;
        common = opcode;
    }
    return common && cases.size >= (common == SWITCH_LONG ? 5 : 2) ? *common : NOP;
}

void FunctionCompiler::switch_statement(const Node& node) {
    const Node& cases = *node.part(1);
    const Operand subject = expression(*node.part(0));
    const int32_t scope = open_scope(Scope::Switch, subject);
    const Operand matches = new_tmp();
    const Opcode lookup = choose_switch_opcode(cases);
    const uint32_t lookup_op = lookup != NOP ? emit_jump(lookup, subject) : 0;

    Jumps to_case(cases.size);
    const Node* default_case = nullptr;
    for (uint32_t i = 0; i < cases.size; ++i) {
        const Node* branch = cases.part(i);
        if (branch->token == ';') {
            source_.line = branch->line;
            source_.deprecate("Case statements followed by a semicolon (;) are deprecated, use a colon (:) instead");
        }
        if (branch->part(0)) {
            to_case[i] = emit_case_test(subject, *branch->part(0), matches, false);
        } else if (std::exchange(default_case, branch)) {
            source_.line = branch->line;
            fail("Switch statements may only contain one default clause");
        }
    }
    const uint32_t to_default = emit_jump();

    ArrayRc table;
    for (uint32_t i = 0; i < cases.size; ++i) {
        const auto [value, body] = cases.part(i)->parts<2>();
        point_here(value ? to_case[i] : to_default);
        if (value && lookup != NOP) add_case(table, value->value, next_op());
        statement(body);
    }
    if (!default_case) point_here(to_default);
    if (lookup != NOP) {
        set_op2(ops_[lookup_op], {source_.tree.keep(std::move(table))});
        point(lookup_op, ops_[to_default].op1);
    }
    close_scope();
    point_here(scopes_[scope].breaks);
    point_here(scopes_[scope].continues);
    if (subject.is_temporary()) emit(FREE, subject);
}

bool FunctionCompiler::suits_match_table(const Node& arms) {
    uint32_t count = 0;
    for (const Node* arm : arms) {
        for (Node* condition : items_of(arm->part(0))) {
            fold(*condition);
            if (!condition->is_string() && table_opcode(*condition) == NOP) return false;
            ++count;
        }
    }
    return count >= 2;
}

Operand FunctionCompiler::match(const Node& node) {
    const Node& arms = *node.part(1);
    const Operand subject = expression(*node.part(0));
    const Operand matches = new_tmp();
    const bool uses_table = suits_match_table(arms);
    bool has_default = false;
    for (const Node* arm : arms) {
        if (arm->part(0) || !std::exchange(has_default, true)) continue;
        source_.line = arm->line;
        fail("Match expressions may only contain one default arm");
    }

    Jumps to_arm;
    for (const Node* arm : uses_table ? items_of(nullptr) : items_of(&arms))
        for (Node* condition : items_of(arm->part(0)))
            to_arm.push_back(emit_case_test(subject, *condition, matches, true));
    const uint32_t to_default = uses_table ? emit_jump(MATCH, subject) : emit_jump();
    if (!has_default) {
        point_here(to_default);
        emit(MATCH_ERROR, subject);
    }

    Operand result = Operand::constant(Value::null());
    ArrayRc table;
    Jumps to_end;
    const uint32_t* jump = to_arm.data();
    for (const Node* arm : arms) {
        if (!arm->part(0)) point_here(to_default);
        for (const Node* condition : items_of(arm->part(0)))
            uses_table ? add_case(table, condition->value, next_op()) : point_here(*jump++);
        const Operand value = expression(*arm->part(1));
        if (result.is_constant()) result = new_tmp();
        emit_into(result, QM_ASSIGN, value);
        to_end.push_back(emit_jump());
    }
    if (uses_table) set_op2(ops_[to_default], {source_.tree.keep(std::move(table))});
    point_here(to_end);
    if (subject.is_temporary()) emit(FREE, subject);
    return result;
}

} // namespace zou::compiler
