#include "optimizer/analysis.h"

#include <algorithm>

namespace zou::optimizer {

Analysis::Analysis(const Body& body, Level level)
    : body(body), graph(body), ssa(body, graph), scope(*body.def), calls(body, scope),
      uses_call_graph(level.has(Pass::CallGraph)), inferred(ssa.versions.size()) {
    infer_types(*this);
}

Inferred Analysis::operand(OperandKind kind, uint32_t number, Name name) const {
    if (name) return inferred[name];
    if (kind == OperandKind::Const) return Inferred::of_value(body.literals[number]);
    return Inferred::of(kind == OperandKind::Unused ? may::undef : may::anything);
}

Inferred Analysis::op1(uint32_t index) const {
    return operand(body.ops[index].op1_kind, body.ops[index].op1, ssa.uses[index].op1);
}

Inferred Analysis::op2(uint32_t index) const {
    return operand(body.ops[index].op2_kind, body.ops[index].op2, ssa.uses[index].op2);
}

Inferred Analysis::result(uint32_t index) const {
    return operand(body.ops[index].result_kind, body.ops[index].result, ssa.definitions[index].result);
}

Inferred Analysis::returned() const {
    const Inferred declared = Inferred::result_of(*body.def);
    if (body.def->modifiers & (modifier::generator | modifier::by_reference)) return declared;
    Inferred all;
    for (const uint32_t block : graph.order)
        if (const uint32_t last = graph.blocks[block].end - 1; body.ops[last].opcode == Opcode::RETURN)
            all = all | op1(last).when_read();
    all = all & declared.types;
    if (all.klass == KnownClass() && all.may_be(may::object)) all.klass = declared.klass;
    return all;
}

bool is_small_enough_for_data_flow(const FunctionDef& def) {
    constexpr size_t most_ops = 20'000, most_ops_times_variables = 4'000'000;
    // A switch has a jump table and a chain of tests, which gives each test all later cases as its dominance frontier.
    constexpr uint32_t most_cases = 256;
    const auto is_large_switch = [&](const Op& op) {
        return is_between(op.opcode, Opcode::SWITCH_LONG, Opcode::SWITCH_STRING) &&
               def.literals[op.op2].elements.size() > 2 * most_cases;
    };
    return def.ops.size() <= most_ops && size_t{def.ops.size()} * def.variables.size() <= most_ops_times_variables &&
           std::ranges::none_of(def.ops, is_large_switch);
}

} // namespace zou::optimizer
