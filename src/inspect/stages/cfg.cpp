#include "inspect/stages/cfg.h"

#include "inspect/optimizing.h"
#include "inspect/stage.h"
#include "inspect/stages/op_rows.h"

#include <algorithm>

namespace zou::inspect {

namespace {

using enum Opcode;
using EdgeKind = Graph::Edge::Kind;

Row block_heading(const FlowGraph& graph, uint32_t block, const BlockTraits& traits) {
    Row row{
        .kind = Row::Kind::Heading, .text = block_name(block), .fields = {{"block", block}, {"roles", traits.roles}}};
    const auto add_note = [&](std::string_view text) { row.note.append(row.note.empty() ? "" : "; ").append(text); };
    for (const std::string& role : traits.roles)
        if (role != "follow" && role != "target") add_note(role);
    const auto add_list = [&](std::string_view name, std::span<const uint32_t> blocks) {
        if (!blocks.empty()) add_note(std::string(name) + " " + block_names(blocks));
        row.fields.push_back({name, std::vector<int64_t>(blocks.begin(), blocks.end())});
    };
    add_list("from", graph.edges.predecessors(block));
    add_list("to", graph.edges.successors(block));
    if (traits.dominator != Digraph::none) row.fields.push_back({"dominator", traits.dominator});
    return row;
}

EdgeKind kind_of_edge(const Body& body, const FlowGraph& graph, uint32_t from, uint32_t to, const BlockTraits& target) {
    const Op& last = body.ops[graph.blocks[from].end - 1];
    const bool follows = to == from + 1 && continues_after(last);
    const bool jumps = jump_field(last) && graph.block_of[last.*jump_field(last)] == to;
    if (!follows && !jumps && to == graph.blocks[from].handler) return EdgeKind::Exception;
    const bool jumps_if_true = last.opcode == JMPNZ || last.opcode == JMPNZ_EX || last.opcode == JMP_SET;
    if (follows != jumps && (jumps_if_true || last.opcode == JMPZ || last.opcode == JMPZ_EX))
        return jumps == jumps_if_true ? EdgeKind::True : EdgeKind::False;
    const bool closes_loop = std::find(target.latches.begin(), target.latches.end(), from) != target.latches.end();
    return closes_loop ? EdgeKind::Cycle : EdgeKind::Plain;
}

} // namespace

void add_blocks(Section& section, const Body& body, const FlowGraph& graph, FunctionRef<void(uint32_t)> add_rows) {
    const std::vector<BlockTraits> traits = traits_of_blocks(body, graph);
    for (uint32_t block = 0; block < traits.size(); ++block) {
        const auto first_row = static_cast<uint32_t>(section.rows.size());
        section.rows.push_back(block_heading(graph, block, traits[block]));
        add_rows(block);
        for (Row& row : std::span(section.rows).subspan(first_row + 1)) {
            row.depth = 1;
            if (!graph.blocks[block].is_reachable) row.kind = Row::Kind::Dead;
        }
        section.graph.nodes.push_back({first_row, static_cast<uint32_t>(section.rows.size()) - first_row});
        for (const uint32_t to : graph.edges.successors(block))
            section.graph.edges.push_back({block, to, kind_of_edge(body, graph, block, to, traits[to])});
    }
}

void add_plain_blocks(Section& section, const Body& body) {
    const FlowGraph graph(body);
    add_blocks(section, body, graph, [&](uint32_t block) {
        for (uint32_t index = graph.blocks[block].first; index < graph.blocks[block].end; ++index)
            section.rows.push_back(op_row(body, index, BlockStyle(graph)));
    });
}

Document cfg_stage(const Subject& subject) {
    Document document;
    for (const NamedFunction& function : subject.functions)
        add_plain_blocks(document.emplace_back(section_for(function)), body_before_data_flow(*function.def));
    return document;
}

} // namespace zou::inspect
