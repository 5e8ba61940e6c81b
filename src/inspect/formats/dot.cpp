// A document's graphs in Graphviz's language: one graph, with a cluster for each function.
#include "inspect/escaping.h"
#include "inspect/formats/formats.h"
#include "inspect/formats/pictures.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

/// Graphviz reads entities in a label, as well as escapes.
std::string escape_label(std::string_view text) {
    std::string out;
    for (const char c : text) {
        if (c == '"' || c == '\\') out += '\\';
        out += c;
        if (c == '&') out += "amp;";
    }
    return out;
}

std::string label_of(const Section& section, const Graph::Node& node) {
    std::string label;
    for (uint32_t i = 0; i < node.row_count; ++i) {
        label += i ? "\n            + \"" : "\"";
        for (const Piece& piece : pieces_in_box(section.rows[node.first_row + i], i == 0))
            label += escape_label(piece.text);
        label += "\\l\"";
    }
    return label;
}

std::string_view attributes_of(Graph::Edge::Kind kind) {
    constexpr std::string_view attributes[] = {"", " [color=darkgreen, label=true]", " [color=firebrick, label=false]",
                                               " [color=royalblue, penwidth=2]", " [color=darkorange, style=dashed]"};
    return attributes[static_cast<size_t>(kind)];
}

} // namespace

std::string write_dot(const Dump& dump) {
    std::string out = fmt::format("digraph {} {{\n    graph [fontname=monospace, labeljust=l];\n"
                                  "    node [fontname=monospace, fontsize=11, shape=box];\n"
                                  "    edge [fontname=monospace, fontsize=9];\n",
                                  dump.stage);
    size_t first_node = 0;
    for (const Section& section : dump.document) {
        const Graph& graph = section.graph;
        if (graph.runs_sideways) out += "    rankdir=LR;\n";
        out += fmt::format("    subgraph cluster_{} {{\n        label=\"{}\";\n", first_node,
                           escape_label(printable(section.function.empty() ? dump.file : section.function)));
        for (size_t i = 0; i < graph.nodes.size(); ++i)
            out += fmt::format("        n{} [label={}];\n", first_node + i, label_of(section, graph.nodes[i]));
        for (const Graph::Edge& edge : graph.edges)
            out += fmt::format("        n{} -> n{}{};\n", first_node + edge.from, first_node + edge.to,
                               attributes_of(edge.kind));
        out += "    }\n";
        first_node += graph.nodes.size();
    }
    return out + "}\n";
}

} // namespace zou::inspect
