// A document as JSON, in the form that docs/inspecting.md describes.
#include "inspect/formats/formats.h"
#include "inspect/formats/json_writer.h"
#include "inspect/formats/styles.h"

namespace zou::inspect {

namespace {

void write_row(JsonWriter& json, const Row& row) {
    json.member("kind", kind_name(row.kind));
    if (row.line) json.member("line", row.line);
    json.member("depth", row.depth);
    json.member_unless_empty("label", row.label);
    json.member("text", row.text);
    json.member_unless_empty("note", row.note);
    json.member_unless_empty("opcode", row.opcode);
    json.members(row.fields);
}

void write_graph(JsonWriter& json, const Section& section) {
    json.objects("nodes", section.graph.nodes, [&](const Graph::Node& node) {
        json.member("name", section.rows[node.first_row].text);
        json.member("first_row", node.first_row);
        json.member("row_count", node.row_count);
    });
    json.objects("edges", section.graph.edges, [&](const Graph::Edge& edge) {
        json.member("from", edge.from);
        json.member("to", edge.to);
        json.member("kind", kind_name(edge.kind));
    });
}

} // namespace

std::string write_json(const Dump& dump) {
    JsonWriter json;
    json.object([&] {
        json.member("file", dump.file);
        json.member("stage", dump.stage);
        json.objects("sections", dump.document, [&](const Section& section) {
            if (!section.function.empty()) {
                json.member("function", section.function);
                json.member("file", section.file.empty() ? dump.file : section.file);
                json.member("line_start", section.line_start);
                json.member("line_end", section.line_end);
            }
            json.member_unless_empty("note", section.note);
            json.members(section.fields);
            json.objects("rows", section.rows, [&](const Row& row) { write_row(json, row); });
            if (!section.graph.nodes.empty()) write_graph(json, section);
        });
    });
    return std::string(json.text()) + "\n";
}

} // namespace zou::inspect
