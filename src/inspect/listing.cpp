#include "inspect/listing.h"

#include "inspect/optimizing.h"
#include "inspect/ssa_text.h"

#include <fmt/core.h>

namespace zou::inspect {

using namespace optimizer;

namespace {

std::string remark(std::string_view text) { return fmt::format("     ; {}\n", text); }

std::string heading(std::string_view name, const Body& body, std::string_view point,
                    std::string_view more_counts = {}) {
    const FunctionDef& function = *body.def;
    return fmt::format("\n{}:\n", name) +
           remark(fmt::format("(lines={}, args={}, vars={}, tmps={}{})", body.ops.size(),
                              function.parameters.size() - ((function.modifiers & modifier::variadic) != 0),
                              function.variables.size(), body.temporary_count, more_counts)) +
           remark(fmt::format("({})", point)) +
           remark(fmt::format("{}:{}-{}", function.unit->path.view(), function.line_start, function.line_end));
}

std::string instructions(const Body& body, uint32_t first, size_t end, const OpStyle& style) {
    std::string out;
    for (uint32_t index = first; index < end; ++index)
        out += fmt::format("{:04} {}\n", index, op_text(body, index, style));
    return out;
}

std::string live_ranges(const Body& body) {
    constexpr std::string_view kinds[] = {"tmp/var", "loop", "silence", "rope", "new"};
    std::string out = body.live_ranges.empty() ? "" : "LIVE RANGES:\n";
    for (const LiveRange& range : body.live_ranges)
        out += fmt::format("     {}: {:04} - {:04} ({})\n", body.def->variables.size() + range.temporary, range.start,
                           range.end, kinds[static_cast<size_t>(range.kind)]);
    return out;
}

std::string exception_table(const Body& body, const OpStyle& style, std::string_view indentation) {
    const auto target_or_dash = [&](uint32_t index) { return index ? style.target(index) : "-"; };
    std::string out = body.try_regions.empty() ? "" : "EXCEPTION TABLE:\n";
    for (const TryRegion& region : body.try_regions)
        out += fmt::format("{}{}, {}, {}, {}\n", indentation, style.target(region.try_start),
                           target_or_dash(region.catch_start), target_or_dash(region.finally_start),
                           target_or_dash(region.finally_end));
    return out;
}

std::string block_heading(const FlowGraph& graph, uint32_t block, const BlockTraits& traits, bool shows_dominators) {
    std::string roles, out = (block ? "\n" : "") + block_name(block) + ":\n";
    for (const std::string& role : traits.roles) roles += role + " ";
    out += remark(fmt::format("{}lines=[{}-{}]", roles, graph.blocks[block].first, graph.blocks[block].end - 1));
    const auto add_list = [&](std::string_view name, std::span<const uint32_t> blocks) {
        if (!blocks.empty()) out += remark(fmt::format("{}=({})", name, block_names(blocks)));
    };
    add_list("from", graph.edges.predecessors(block));
    add_list("to", graph.edges.successors(block));
    if (!shows_dominators || !graph.blocks[block].is_reachable) return out;
    if (traits.dominator != Digraph::none) out += remark("idom=" + block_name(traits.dominator));
    out += remark(fmt::format("level={}", traits.level));
    add_list("children", traits.dominated);
    return out;
}

/// `opening` gives what stands before the instructions of a block.
std::string blocks(const Body& body, const FlowGraph& graph, const OpStyle& style, bool shows_dominators,
                   FunctionRef<std::string(uint32_t block)> opening) {
    std::string out;
    const std::vector<BlockTraits> traits = traits_of_blocks(body, graph);
    for (uint32_t block = 0; block < traits.size(); ++block)
        out += block_heading(graph, block, traits[block], shows_dominators) + opening(block) +
               instructions(body, graph.blocks[block].first, graph.blocks[block].end, style);
    return out + exception_table(body, style, "        ");
}

constexpr std::string_view unknown_result = "return  [] RANGE[0..0]";

std::string ssa_listing(std::string_view name, const Body& body, std::string_view point, bool shows_types) {
    const Analysis analysis(body, configured_level());
    const SsaStyle style(analysis, shows_types);
    std::string out = heading(name, body, point, fmt::format(", ssa_vars={}", analysis.ssa.versions.size() - 1));
    out += shows_types ? remark("return  " + inferred_text(analysis.returned())) : remark(unknown_result);
    if (shows_types)
        for (const Name entry : style.entry_names()) out += remark(style.version(entry));
    return out + blocks(body, analysis.graph, style, true, [&](uint32_t block) {
               std::string lines;
               for (const Ssa::Pi* pi : style.pis_before(block)) lines += "     " + style.pi_text(*pi) + "\n";
               for (const Ssa::Phi& phi : analysis.ssa.phis_of(block)) lines += "     " + style.phi_text(phi) + "\n";
               return lines;
           });
}

} // namespace

std::string listing(std::string_view name, const Body& body, std::string_view point, View view) {
    if (view == View::Ssa || view == View::TypedSsa) return ssa_listing(name, body, point, view == View::TypedSsa);
    const std::string out = heading(name, body, point) + (view == View::Final ? "" : remark(unknown_result));
    if (view != View::Blocks)
        return out + instructions(body, 0, body.ops.size(), {}) + live_ranges(body) +
               exception_table(body, {}, "     ");
    const FlowGraph graph(body);
    return out + blocks(body, graph, BlockStyle(graph), false, [](uint32_t) { return std::string(); });
}

std::string dominator_listing(std::string_view name, const Body& body) {
    std::string out = fmt::format("\nDOMINATORS-TREE for \"{}\"\n", name);
    const FlowGraph graph(body);
    const std::vector<BlockTraits> traits = traits_of_blocks(body, graph);
    for (uint32_t block = 0; block < traits.size(); ++block)
        if (graph.blocks[block].is_reachable) out += block_heading(graph, block, traits[block], true);
    return out;
}

std::string phi_listing(std::string_view name, const Body& body) {
    std::string out = fmt::format("\nSSA Phi() Placement for \"{}\"\n", name);
    const Analysis analysis(body, configured_level());
    const SsaStyle style(analysis, false);
    for (uint32_t block = 0; block < analysis.graph.blocks.size(); ++block) {
        std::string pis, phis;
        for (const Ssa::Pi* pi : style.pis_before(block)) pis += ", " + style.variable_of(pi->name);
        for (const Ssa::Phi& phi : analysis.ssa.phis_of(block)) phis += ", " + style.variable_of(phi.name);
        if (!pis.empty() || !phis.empty()) out += "  " + block_name(block) + ":\n";
        if (!pis.empty()) out += "    ; pi={" + pis.substr(2) + "}\n";
        if (!phis.empty()) out += "    ; phi={" + phis.substr(2) + "}\n";
    }
    return out;
}

std::string version_listing(std::string_view name, const Body& body) {
    std::string out = fmt::format("\nSSA Variable for \"{}\"\n", name);
    const Analysis analysis(body, configured_level());
    const SsaStyle style(analysis, true);
    for (Name version = 1; version < analysis.ssa.versions.size(); ++version)
        out += "    " + style.version(version) + "\n";
    return out;
}

} // namespace zou::inspect
