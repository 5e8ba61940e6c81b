#include "inspect/stage.h"

namespace zou::inspect {

namespace {

constexpr Stage table[] = {
    {.name = "tokens", .build = token_stage},
    {.name = "ast", .title = "AST", .build = ast_stage},
    {.name = "opcodes", .title = "Opcodes", .build = opcode_stage},
    {.name = "optimized", .title = "Optimized", .build = optimized_stage},
    {.name = "passes", .title = "Passes", .build = pass_stage},
    {.name = "cfg", .title = "Control flow", .build = cfg_stage, .has_graphs = true, .is_drawn_in_pane = true},
    {.name = "ssa", .title = "SSA and types", .build = ssa_stage, .has_graphs = true},
    {.name = "callgraph", .title = "Calls", .build = call_graph_stage, .has_graphs = true, .is_drawn_in_pane = true},
    {.name = "handlers", .build = handler_stage},
    {.name = "ir", .build = ir_stage, .before_run = keep_machine_code},
    {.name = "asm", .title = "Machine code", .build = assembly_stage, .before_run = keep_machine_code},
};

} // namespace

std::span<const Stage> stages() { return table; }

Section section_for(const NamedFunction& function) {
    return {.function = function.name, .line_start = function.def->line_start, .line_end = function.def->line_end};
}

} // namespace zou::inspect
