// Which functions of the file are sure to call which. For chosen functions, it shows their callers and callees.
#include "inspect/ssa_text.h"
#include "inspect/stage.h"
#include "optimizer/call_graph.h"

namespace zou::inspect {

using namespace optimizer;

namespace {

std::string name_of(const CallGraph::Node& node) {
    return function_name(*node.def, node.owner ? node.owner->name.view() : "");
}

void add_function(Section& section, CallGraph& graph, uint32_t number) {
    const CallGraph::Node& node = graph.nodes()[number];
    const Inferred result = graph.result_of(number);
    const auto names_of = [&](std::span<const uint32_t> numbers) {
        std::vector<std::string> names;
        for (const uint32_t other : numbers) names.push_back(name_of(graph.nodes()[other]));
        return names;
    };
    const std::vector<std::string> callees = names_of(graph.calls().successors(number));
    const uint32_t line = node.def->line_start;
    section.graph.nodes.push_back({static_cast<uint32_t>(section.rows.size()), 2});
    section.rows.push_back({.kind = Row::Kind::Heading,
                            .line = line,
                            .text = name_of(node),
                            .note = node.is_recursive ? "recursive" : "",
                            .fields = {{"function", name_of(node)},
                                       {"recursive", node.is_recursive},
                                       {"component", node.component},
                                       {"returns", type_names(result.types)},
                                       {"calls", callees},
                                       {"called_by", names_of(graph.calls().predecessors(number))}}});
    section.rows.push_back({.kind = Row::Kind::Comment, .depth = 1, .text = "returns " + inferred_text(result)});
    for (const std::string& callee : callees) section.rows.push_back({.depth = 1, .text = "calls " + callee});
}

} // namespace

Document call_graph_stage(const Subject& subject) {
    CallGraph& graph = CallGraph::of(subject.unit);
    const Digraph& calls = graph.calls();
    std::vector<bool> is_shown(calls.size());
    for (const NamedFunction& function : subject.functions) {
        const uint32_t number = graph.number_of(*function.def);
        is_shown[number] = true;
        for (const uint32_t callee : calls.successors(number)) is_shown[callee] = true;
        for (const uint32_t caller : calls.predecessors(number)) is_shown[caller] = true;
    }

    Section section{.graph = {.runs_sideways = true}};
    std::vector<uint32_t> node_of(calls.size());
    for (uint32_t number = 0; number < calls.size(); ++number) {
        node_of[number] = static_cast<uint32_t>(section.graph.nodes.size());
        if (is_shown[number]) add_function(section, graph, number);
    }
    for (uint32_t caller = 0; caller < calls.size(); ++caller)
        for (const uint32_t callee : calls.successors(caller)) {
            const bool recurs = graph.nodes()[caller].component == graph.nodes()[callee].component;
            if (is_shown[caller] && is_shown[callee])
                section.graph.edges.push_back(
                    {node_of[caller], node_of[callee], recurs ? Graph::Edge::Kind::Cycle : Graph::Edge::Kind::Plain});
        }
    return {std::move(section)};
}

} // namespace zou::inspect
