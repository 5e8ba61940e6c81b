// Statements that leave others: `break`, `continue`, `goto` and `return`; and `try`, whose `finally` they all run.
#include "compiler/function_compiler.h"

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

int32_t FunctionCompiler::open_scope(Scope::Type type, const Operand& temporary) {
    scopes_.push_back({type, scope_, temporary});
    return scope_ = static_cast<int32_t>(scopes_.size() - 1);
}

/// Emits one instruction if the scope has a temporary, and none otherwise.
void FunctionCompiler::leave_scope(int32_t index, const Operand& return_value) {
    Scope& scope = scopes_[index];
    if (!scope.temporary.is_temporary()) return;
    if (scope.type == Scope::Guarded) {
        scope.breaks.push_back(next_op());
        emit_into(scope.temporary, FAST_CALL, {}, return_value.is_temporary() ? return_value : Operand());
    } else if (scope.type == Scope::Finally) {
        emit(DISCARD_EXCEPTION, scope.temporary);
    } else {
        emit(scope.type == Scope::Loop ? FE_FREE : FREE, scope.temporary, {}, op_flag::free_on_return);
    }
}

void FunctionCompiler::leave_all_scopes(const Operand& return_value) {
    for (int32_t scope = scope_; scope >= 0; scope = scopes_[scope].outer) leave_scope(scope, return_value);
}

void FunctionCompiler::break_or_continue(const Node& node) {
    const std::string_view keyword = spelling(node.token);
    int64_t depth = 1;
    if (const Node* operand = node.part(0)) {
        if (!operand->is(Kind::Literal)) fail("'{}' operator with non-integer operand is no longer supported", keyword);
        if (!operand->value.is_int() || operand->value.as_int() < 1)
            fail("'{}' operator accepts only positive integers", keyword);
        depth = operand->value.as_int();
    }
    std::vector<int32_t> loops;
    for (int32_t scope = scope_; scope >= 0; scope = scopes_[scope].outer)
        if (scopes_[scope].type <= Scope::Switch) loops.push_back(scope);
    if (loops.empty()) fail("'{}' not in the 'loop' or 'switch' context", keyword);
    if (depth > std::ssize(loops)) fail("Cannot '{}' {} levels", keyword, depth);

    const int32_t target = loops[static_cast<size_t>(depth - 1)];
    for (int32_t scope = scope_; scope != target; scope = scopes_[scope].outer) {
        if (scopes_[scope].type == Scope::Finally) fail("jump out of a finally block is disallowed");
        leave_scope(scope);
    }
    if (node.token == T_CONTINUE && scopes_[target].type == Scope::Switch) {
        const std::string level = depth > 1 ? fmt::format(" {}", depth) : "";
        source_.warn("\"continue{0}\" targeting switch is equivalent to \"break{0}\"{1}", level,
                     depth < std::ssize(loops) ? fmt::format(". Did you mean to use \"continue {}\"?", depth + 1) : "");
    }
    const uint32_t jump = emit_jump();
    (node.token == T_BREAK ? scopes_[target].breaks : scopes_[target].continues).push_back(jump);
}

void FunctionCompiler::return_statement(Node* value_node) {
    has_returned_ = true;
    const bool by_reference = is(modifier::by_reference) && !is(modifier::generator);
    Operand value = !value_node                              ? Operand::constant(Value::null())
                    : by_reference && value_node->is_place() ? reference_to(*value_node)
                                                             : expression(*value_node);

    // A finally block must not change what is being returned.
    bool runs_finally = false;
    for (int32_t scope = scope_; scope >= 0; scope = scopes_[scope].outer)
        runs_finally |= scopes_[scope].type == Scope::Guarded;
    if (runs_finally && (value.is(OperandKind::Cv) || (by_reference && value.is(OperandKind::Var))))
        value = by_reference ? emit_var(MAKE_REF, value) : emit_tmp(QM_ASSIGN, value);

    verify_return_type(value_node ? &value : nullptr);
    const uint32_t before_leaving = next_op();
    leave_all_scopes(value);
    if (!by_reference) {
        emit(is(modifier::generator) ? GENERATOR_RETURN : RETURN, value);
        return;
    }
    if (next_op() != before_leaving) verify_return_type(value_node ? &value : nullptr);
    emit(RETURN_BY_REF, value, {},
         !value_node || value_node->is_place() ? 0
         : value_node->is_call()               ? op_flag::returns_function
                                               : op_flag::returns_value);
}

// The label may come later, so a `goto` first leaves every scope; `resolve_goto` takes back what was too much.
void FunctionCompiler::goto_statement(const Node& node) {
    leave_all_scopes();
    gotos_.push_back({node.text, emit_jump(), scope_});
}

void FunctionCompiler::label(const Node& node) {
    last_label_op_ = next_op();
    if (!labels_.emplace(node.text, Label{next_op(), scope_}).second) fail("Label '{}' already defined", node.text);
}

void FunctionCompiler::resolve_goto(const Goto& jump) {
    source_.line = ops_[jump.jump].line;
    const auto found = labels_.find(jump.label);
    if (found == labels_.end()) fail("'goto' to undefined label '{}'", jump.label);
    point(jump.jump, found->second.op);

    // Inner scopes have higher numbers, so stepping out of the higher one leads to the scope that holds both.
    int32_t left = jump.scope, entered = found->second.scope;
    std::string_view finally_crossed;
    while (left != entered) {
        const bool leaves = left > entered;
        const Scope& scope = scopes_[leaves ? left : entered];
        if (!leaves && scope.type <= Scope::Switch) fail("'goto' into loop or switch statement is disallowed");
        if (scope.type == Scope::Finally && finally_crossed.empty()) finally_crossed = leaves ? "out of" : "into";
        (leaves ? left : entered) = scope.outer;
    }
    if (!finally_crossed.empty()) fail("jump {} a finally block is disallowed", finally_crossed);
    uint32_t op = jump.jump;
    for (int32_t kept = left; kept >= 0; kept = scopes_[kept].outer)
        if (scopes_[kept].temporary.is_temporary()) ops_[--op] = {.line = source_.line};
}

void FunctionCompiler::try_statement(const Node& node) {
    const auto [body, catches, finally] = node.parts<3>();
    if (catches->size == 0 && !finally) fail("Cannot use try without catch or finally");
    if (last_label_op_ == next_op()) emit(NOP); // A jump to that label comes from outside the region.

    const auto region = static_cast<uint32_t>(try_regions_.size());
    try_regions_.push_back({next_op(), 0, 0, 0});
    const uint32_t outer_region = std::exchange(try_region_, region);
    const Operand interrupted = finally ? new_tmp() : Operand();
    const int32_t guarded = finally ? open_scope(Scope::Guarded, interrupted) : -1;
    statement(body);
    if (catches->size) catch_clauses(*catches, region);

    if (finally) {
        source_.line = finally->line;
        leave_scope(guarded);
        close_scope();
        const uint32_t to_end = emit_jump();
        try_regions_[region].finally_start = next_op();
        point_here(scopes_[guarded].breaks);
        open_scope(Scope::Finally, interrupted);
        statement(finally);
        close_scope();
        try_regions_[region].finally_end = next_op();
        emit(FAST_RET, interrupted, Operand::unused(outer_region));
        point_here(to_end);
    }
    try_region_ = outer_region;
}

void FunctionCompiler::catch_clauses(const Node& clauses, uint32_t region) {
    Jumps to_end{emit_jump()};
    try_regions_[region].catch_start = next_op();
    for (Node* const& clause : clauses) {
        const auto [classes, variable_node, body] = clause->parts<3>();
        const bool is_last_clause = &clause + 1 == clauses.end();
        source_.line = clause->line;
        if (variable_node && variable_node->text == "this") fail("Cannot re-assign $this");

        Jumps to_body;
        uint32_t test = 0;
        for (Node* const& klass : *classes) {
            if (class_fetch_of(*klass)) fail("Bad class name in the catch statement");
            test = emit_jump(CATCH, string(source_.names.resolve_class(*klass)),
                             variable_node ? named_variable(variable_node->text) : Operand());
            if (&klass + 1 == classes->end()) break;
            to_body.push_back(emit_jump());
            point_here(test);
        }
        point_here(to_body);
        statement(body);
        if (is_last_clause) {
            ops_[test].extended = op_flag::last_catch;
        } else {
            to_end.push_back(emit_jump());
            point_here(test);
        }
    }
    point_here(to_end);
}

} // namespace zou::compiler
