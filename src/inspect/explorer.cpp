// The page's script gets its data as JSON. There, coloured text is an array of strings, each starting with the letter
// of its `Style`, and a row is `[line, kind, opcode, text]`. A picture stays unparsed text until it is shown: a line
// with its width and height, and for each shape one with its left, top, width, height, source line and SVG.
#include "inspect/explorer.h"

#include "base/markup.h"
#include "inspect/assets.h"
#include "inspect/formats/json_writer.h"
#include "inspect/formats/pictures.h"
#include "inspect/opcode_reference.h"
#include "inspect/stages/tokens.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

Style style_of(const syntax::Token& token) {
    using namespace syntax;
    switch (token.kind) {
    case T_VARIABLE: return Style::Variable;
    case T_LNUMBER:
    case T_DNUMBER: return Style::Number;
    case '"':
    case T_CONSTANT_ENCAPSED_STRING:
    case T_ENCAPSED_AND_WHITESPACE: return Style::String;
    case T_COMMENT:
    case T_DOC_COMMENT:
    case T_OPEN_TAG:
    case T_CLOSE_TAG: return Style::Comment;
    default: return token.kind != T_STRING && is_identifier(token.kind) ? Style::Keyword : Style::Plain;
    }
}

std::vector<std::vector<Piece>> source_lines(const Subject& subject) {
    std::vector<std::vector<Piece>> lines(1);
    const char* done = subject.source.data();
    const auto add_up_to = [&](const char* end, Style style) {
        for (const char* at = done; at < end; ++at) {
            if (!syntax::is_newline(*at)) continue;
            add_piece(lines.back(), style, printable({done, at}));
            if (at[0] != '\r' || at[1] != '\n') lines.emplace_back();
            done = at + 1;
        }
        add_piece(lines.back(), style, printable({std::exchange(done, end), end}));
    };
    for (const syntax::Token& token : all_tokens(subject)) {
        add_up_to(token.start, Style::Comment); // A shebang is no token.
        add_up_to(token.start + token.size, style_of(token));
    }
    return lines;
}

void write_pieces(JsonWriter& json, const std::vector<Piece>& pieces) {
    json.array([&] {
        for (const Piece& piece : pieces) json.value(static_cast<char>(piece.style) + piece.text);
    });
}

void write_rows(JsonWriter& json, const Section& section) {
    json.value("rows");
    json.array([&] {
        for (const Row& row : section.rows)
            json.array([&] {
                json.value(row.line);
                json.value(kind_name(row.kind));
                json.value(row.opcode);
                write_pieces(json, pieces_of(row));
            });
    });
}

void write_panes(JsonWriter& json, const std::vector<Pane>& panes) {
    uint32_t picture_count = 0;
    json.objects("panes", panes, [&](const Pane& pane) {
        json.member("name", pane.stage->name);
        json.member("title", pane.stage->title);
        json.member("runsScript", pane.stage->before_run != nullptr);
        json.objects("sections", pane.document, [&](const Section& section) {
            json.member("name", printable(section.function));
            json.member("start", section.line_start);
            json.member("note", printable(section.note));
            pane.stage->is_drawn_in_pane ? json.member("picture", picture_count++) : write_rows(json, section);
        });
    });
}

std::string data_text(std::string_view file, const Subject& subject, const std::vector<Pane>& panes) {
    JsonWriter json;
    json.object([&] {
        json.member("file", printable(file));
        json.value("source");
        json.array([&] {
            for (const std::vector<Piece>& line : source_lines(subject)) write_pieces(json, line);
        });
        json.objects("functions", subject.functions, [&](const NamedFunction& function) {
            json.member("name", printable(function.name));
            json.member("start", function.def->line_start);
            json.member("end", function.def->line_end);
        });
        json.objects("opcodes", explain_opcodes(), [&](const OpcodeExplanation& opcode) {
            json.member("name", opcode.name);
            json.member("summary", opcode.summary);
            json.member("op1", opcode.op1);
            json.member("op2", opcode.op2);
            json.member("extended", opcode.extended);
            json.member("effects", opcode.effects);
        });
        write_panes(json, panes);
    });
    // Without a `<`, nothing in it can end the script element or start a comment.
    std::string text;
    for (const char c : json.text()) c == '<' ? text += "\\u003c" : text += c;
    return text;
}

} // namespace

std::string draw_panes(const std::vector<Pane>& panes) {
    std::vector<const Section*> sections;
    for (const Pane& pane : panes)
        if (pane.stage->is_drawn_in_pane)
            for (const Section& section : pane.document) sections.push_back(&section);
    std::string text;
    for (const Picture& picture : draw_graphs(sections)) {
        text += fmt::format(R"(<script type="text/plain" class="picture-text">{} {})", picture.size.x, picture.size.y);
        for (const auto& [corner, size, line, element] : picture.shapes)
            text +=
                fmt::format("\n{:.0f} {:.0f} {:.0f} {:.0f} {} {}", corner.x, corner.y, size.x, size.y, line, element);
        text += "</script>\n";
    }
    return text;
}

std::string write_explorer(std::string_view file, const Subject& subject, std::vector<Pane> panes,
                           std::string_view pictures) {
    for (Pane& pane : panes)
        std::erase_if(pane.document, [&](const Section& section) {
            return !section.file.empty() && section.file != subject.unit.path.view();
        });
    return fmt::format(fmt::runtime(assets::explorer_html), fmt::arg("title", escape_markup(printable(file))),
                       fmt::arg("picture_style", assets::picture_css), fmt::arg("style", assets::explorer_css),
                       fmt::arg("pictures", pictures), fmt::arg("data", data_text(file, subject, panes)),
                       fmt::arg("script", assets::explorer_js));
}

} // namespace zou::inspect
