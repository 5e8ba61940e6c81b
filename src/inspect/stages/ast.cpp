// The syntax tree as the parser leaves it, a row for each node.
#include "inspect/escaping.h"
#include "inspect/stage.h"
#include "inspect/stages/node_kinds.h"
#include "syntax/parse.h"
#include "value/numbers.h"

#include <fmt/core.h>

namespace zou::inspect {

using namespace syntax;

namespace {

std::string value_text(Value value) {
    if (value.is_string()) return "string(" + quoted(value.as_string()->view()) + ")";
    if (value.is_int()) return fmt::format("int({})", value.as_int());
    if (value.is_float()) return fmt::format("float({})", format_float(value.as_float(), -1));
    if (value.is_bool()) return fmt::format("bool({})", value.as_bool());
    return "null";
}

std::string name_text(const Node& node) {
    const std::string_view prefix = !node.is(Kind::Name)                   ? ""
                                    : node.token == T_NAME_FULLY_QUALIFIED ? "\\"
                                    : node.token == T_NAME_RELATIVE        ? "namespace\\"
                                                                           : "";
    return std::string(prefix).append(node.text);
}

std::vector<std::string> flags_of(const Node& node) {
    std::vector<std::string> flags;
    for (TokenKind keyword = T_STATIC; keyword <= T_READONLY; ++keyword)
        if (node.modifiers.has(keyword)) flags.emplace_back(spelling(keyword));
    if (node.by_reference) flags.emplace_back("by reference");
    if (node.variadic) flags.emplace_back("variadic");
    if (node.yields) flags.emplace_back("generator");
    return flags;
}

Row node_row(const Node& node, std::string_view role, uint32_t depth) {
    const std::string name(describe(node.kind).name);
    Row row{.line = node.line, .depth = depth, .fields = {{"node", name}}};
    if (!role.empty()) {
        row.text.append(role).append(": ");
        row.fields.push_back({"role", std::string(role)});
    }
    row.text += name;
    const auto add = [&](std::string_view field, std::string value, std::string_view shown) {
        row.text.append(" ").append(shown);
        row.fields.push_back({field, std::move(value)});
    };
    const bool has_token = node.token && !node.is_place() && !node.is(Kind::Name) && !node.is(Kind::Literal);
    if (has_token && !equals_ignoring_case(spelling(node.token), name))
        add("token", std::string(spelling(node.token)), spelling(node.token));
    if (node.is(Kind::Literal) || node.is(Kind::HaltCompiler)) {
        add("value", value_text(node.value), value_text(node.value));
    } else if (node.is(Kind::DocComment)) {
        add("value", std::string(node.text), quoted(node.text));
    } else if (!node.text.empty()) {
        const bool is_variable = node.is(Kind::Variable) || node.is(Kind::Parameter) || node.is(Kind::Static);
        add("name", name_text(node), (is_variable ? "$" : "") + name_text(node));
    }
    if (std::vector<std::string> flags = flags_of(node); !flags.empty()) {
        for (const std::string& flag : flags) row.note.append(row.note.empty() ? "" : ", ").append(flag);
        row.fields.push_back({"flags", std::move(flags)});
    }
    if (node.end_line) row.fields.push_back({"line_end", node.end_line});
    return row;
}

void add_rows(std::vector<Row>& rows, const Node& node, std::string_view role = {}, uint32_t depth = 0) {
    rows.push_back(node_row(node, role, depth));
    const NodeKindInfo::PartNames& roles = describe(node.kind).parts;
    for (size_t i = 0; i < node.size; ++i)
        if (node.part(i)) add_rows(rows, *node.part(i), i < roles.size() ? roles[i] : "", depth + 1);
}

bool declares(const Node& node, const FunctionDef& function) {
    if (node.line != function.line_start || node.end_line != function.line_end) return false;
    if (function.modifiers & modifier::closure) return node.is(Kind::Closure) || node.is(Kind::ArrowFunction);
    const std::string_view name = function.name;
    return (node.is(Kind::Function) || node.is(Kind::Method) || node.is(Kind::Hook)) &&
           equals_ignoring_case(name.substr(name.find_last_of("\\:") + 1), node.text);
}

/// Functions with the same name and lines cannot be told apart, so each of them gets the nodes of all.
void add_declarations(std::vector<Row>& rows, const Node& node, const FunctionDef& function) {
    if (declares(node, function)) return add_rows(rows, node);
    for (const Node* part : node)
        if (part) add_declarations(rows, *part, function);
}

} // namespace

Document ast_stage(const Subject& subject) {
    Tree tree;
    std::vector<Diagnostic> diagnostics;
    const Node& root = *parse(subject.source, subject.source_options, tree, diagnostics).statements;
    Document document;
    if (subject.is_whole_file) {
        add_rows(document.emplace_back().rows, root);
        return document;
    }
    for (const NamedFunction& function : subject.functions) {
        std::vector<Row>& rows = document.emplace_back(section_for(function)).rows;
        function.def == subject.unit.main.get() ? add_rows(rows, root) : add_declarations(rows, root, *function.def);
    }
    return document;
}

} // namespace zou::inspect
