// What the listings of IR and of machine code share.
#include "inspect/machine_code/compiled.h"

#include <fmt/core.h>

namespace zou::inspect {

void RowWriter::add_heading(std::string text, std::string note) {
    section_.rows.push_back({.kind = Row::Kind::Heading, .text = std::move(text), .note = std::move(note)});
}

void RowWriter::add(jit::Ref node, std::string label, std::string text, std::string note) {
    quote_origin(origins_of_nodes_[node]);
    section_.rows.push_back({.line = line_,
                             .depth = 2,
                             .label = std::move(label),
                             .text = std::move(text),
                             .note = std::move(note),
                             .opcode = describe(place_.at->opcode).name});
}

void RowWriter::quote_origin(uint32_t number) {
    const std::vector<jit::Origin>& origins = compiled_.graph.notes.origins;
    const jit::Origin& origin = origins[number];
    const Place place{origin.function, origin.at};
    if (place == place_) return;
    const uint32_t line = line_of(place);
    const bool is_new_line = place.function != place_.function || line != line_of(place_);
    place_ = place;

    const jit::Origin* local = &origin;
    const Unit* unit = &*compiled_.compilation->function->def->unit;
    while (&*local->function->def->unit != unit) local = &origins[local->caller];
    line_ = line_of({local->function, local->at});

    if (is_new_line) {
        Row row{.kind = Row::Kind::Source, .line = line_, .text = std::string(sources_.text(place.function, line))};
        if (origin.caller) row.note = "inlined " + display_name(place.function);
        if (local != &origin) row.note += fmt::format(", {}:{}", display_path(place.function), line);
        section_.rows.push_back(std::move(row));
    }
    section_.rows.push_back({.kind = Row::Kind::Comment,
                             .line = line_,
                             .depth = 1,
                             .text = "; " + instruction_text(place),
                             .opcode = describe(origin.at->opcode).name});
}

std::string block_note(const jit::Block& block) {
    if (block.is_entered_from_outside) return "entry";
    return block.weight == 0 ? "cold" : block.weight > 1 ? "in a loop" : "";
}

std::string exit_note(const jit::Graph& graph, jit::Ref node) {
    if (const jit::Expectation* expectation = graph.notes.expectation_of(node)) return "expects " + expectation->text();
    if (graph[node].op != jit::Ir::Guard && graph[node].op != jit::Ir::Exit) return {};
    switch (graph.snapshots[graph[node].snapshot].kind) {
    case jit::ExitKind::Unprofiled: return "had not run yet";
    case jit::ExitKind::Expected: return "left to the interpreter";
    case jit::ExitKind::Throw:
    case jit::ExitKind::ThrowAfter: return "leaves on an exception";
    default: return {};
    }
}

} // namespace zou::inspect
