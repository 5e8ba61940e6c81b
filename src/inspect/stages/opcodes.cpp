// The instructions of each function, as compiled and as optimized.
#include "bytecode/flow_graph.h"
#include "inspect/optimizing.h"
#include "inspect/stage.h"
#include "inspect/stages/op_rows.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

Document list_bodies(const Subject& subject, optimizer::Level level) {
    Document document;
    for (const NamedFunction& function : subject.functions) {
        const Body compiled = Body::of(*function.def), body = level.bits ? optimize(compiled, level) : compiled;
        const FlowGraph graph(body);
        Section& section = document.emplace_back(section_for(function));
        section.note = fmt::format("{} instruction{}", body.ops.size(), body.ops.size() == 1 ? "" : "s");
        if (body.ops.size() != compiled.ops.size()) section.note += fmt::format(", from {}", compiled.ops.size());
        for (uint32_t index = 0; index < body.ops.size(); ++index) {
            Row& row = section.rows.emplace_back(op_row(body, index));
            if (!graph.blocks[graph.block_of[index]].is_reachable) {
                row.kind = Row::Kind::Dead;
                row.note = "unreachable";
            }
        }
        add_try_rows(section.rows, body);
    }
    return document;
}

} // namespace

Document opcode_stage(const Subject& subject) { return list_bodies(subject, {0}); }

Document optimized_stage(const Subject& subject) { return list_bodies(subject, configured_level()); }

} // namespace zou::inspect
