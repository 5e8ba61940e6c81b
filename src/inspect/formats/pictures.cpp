// The time that Graphviz takes grows much faster than a graph, and nobody can follow an arrow across a thousand boxes.
// So a large graph is drawn as sheets of consecutive nodes, one below the other, where a single box stands for each
// other sheet that an arrow leads to or comes from.
#include "inspect/formats/pictures.h"

#include "base/markup.h"
#include "ext/standard/utf8.h"
#include "inspect/escaping.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <map>
#include <set>

namespace zou::inspect {

namespace {

constexpr uint32_t most_nodes_per_sheet = 120, most_ranks_crossed_per_sheet = 1200;
constexpr size_t most_columns = 110;
/// Of the font in assets/picture.css.
constexpr double column_width = 7.3, row_height = 17, baseline = 12.5;
constexpr double padding = 8, margin = 12, sheet_gap = 48;

struct Sheet {
    uint32_t first_node = 0, node_count = 0;
    std::map<uint32_t, uint32_t> boxes_of_other_sheets;
    Layout layout;
};

/// Too high rather than too low: from here on, many characters are as wide as two.
size_t columns_of(char32_t character) { return character >= 0x1100 ? 2 : 1; }

double width_of(std::string_view text) {
    size_t columns = 0;
    for (size_t at = 0; at < text.size();) columns += columns_of(read_utf8(text, at));
    return static_cast<double>(columns) * column_width;
}

using Shapes = std::vector<Picture::Shape>;

void draw_arrow(Shapes& shapes, const Layout::Arrow& arrow, Point origin) {
    if (arrow.curve.size() < 4) return;
    std::string path;
    Point low = origin + arrow.curve[0], high = low, end = low, before = low;
    for (size_t i = 0; i < arrow.curve.size(); ++i) {
        const Point point = origin + arrow.curve[i];
        path += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : i == 1 ? 'C' : ' ', point.x, point.y);
        low = {std::min(low.x, point.x), std::min(low.y, point.y)};
        high = {std::max(high.x, point.x), std::max(high.y, point.y)};
        if (std::hypot(point.x - end.x, point.y - end.y) > 1) before = std::exchange(end, point);
    }
    const double angle = std::atan2(end.y - before.y, end.x - before.x);
    const double dx = std::cos(angle) * Layout::tip_length, dy = std::sin(angle) * Layout::tip_length;
    shapes.push_back({low,
                      {high.x - low.x, high.y - low.y},
                      0,
                      fmt::format(R"(<g class="arrow {}"><path d="{}"/>)"
                                  R"(<polygon points="{:.1f},{:.1f} {:.1f},{:.1f} {:.1f},{:.1f}"/></g>)",
                                  kind_name(arrow.edge.kind), path, end.x + dx, end.y + dy, end.x - dy / 2,
                                  end.y + dx / 2, end.x + dy / 2, end.y - dx / 2)});
}

void draw_box(Shapes& shapes, const Layout::Box& box, std::span<const Row> rows, Point origin) {
    Point corner = origin + box.corner;
    shapes.push_back({corner, box.size, 0,
                      fmt::format(R"(<rect class="box {}" x="{:.0f}" y="{:.0f}" width="{}" height="{}" rx="5"/>)",
                                  kind_name(rows[0].kind), corner.x, corner.y, box.size.x, box.size.y)});
    corner.y += padding / 2;
    for (const Row& row : rows) {
        std::string text = fmt::format(R"(<text x="{:.0f}" y="{:.0f}")", corner.x + padding, corner.y + baseline);
        if (row.line) text += fmt::format(R"( data-line="{}")", row.line);
        if (!row.opcode.empty()) text += fmt::format(R"( data-opcode="{}")", row.opcode);
        text += '>';
        for (const auto& [style, piece] : pieces_in_box(row, &row == rows.data()))
            text += style == Style::Plain ? escape_markup(piece)
                                          : fmt::format(R"(<tspan class="{}">{}</tspan>)", static_cast<char>(style),
                                                        escape_markup(piece));
        shapes.push_back({corner, {box.size.x, row_height}, row.line, text + "</text>"});
        corner.y += row_height;
    }
}

class Drawing {
public:
    explicit Drawing(const Section& section) : section_(section), graph_(section.graph) {
        divide();
        connect();
    }

    std::vector<Sheet>& sheets() { return sheets_; }

    Picture draw() const {
        Picture picture{.size = {0, margin}};
        for (const Sheet& sheet : sheets_) {
            if (&sheet != sheets_.data()) picture.size.y += sheet_gap;
            draw_sheet(picture.shapes, sheet, {margin, picture.size.y});
            picture.size.x = std::max(picture.size.x, std::ceil(sheet.layout.size.x + 2 * margin));
            picture.size.y += std::ceil(sheet.layout.size.y);
        }
        picture.size.y += margin;
        return picture;
    }

private:
    std::span<const Row> rows_of(uint32_t node) const {
        return std::span(section_.rows).subspan(graph_.nodes[node].first_row, graph_.nodes[node].row_count);
    }

    Point size_of(std::span<const Row> rows) const {
        double widest = 0;
        for (const Row& row : rows) {
            double width = 0;
            for (const Piece& piece : pieces_in_box(row, &row == rows.data())) width += width_of(piece.text);
            widest = std::max(widest, width);
        }
        return {std::ceil(widest) + 2 * padding, static_cast<double>(rows.size()) * row_height + padding};
    }

    Row reference_to(const Sheet& sheet) const {
        return {.kind = Row::Kind::Comment,
                .text = rows_of(sheet.first_node)[0].text + " … " +
                        rows_of(sheet.first_node + sheet.node_count - 1)[0].text};
    }

    /// What costs Graphviz time is each rank that an edge crosses. Ranks are guessed from the order of the nodes.
    void divide() {
        std::vector<std::vector<uint32_t>> neighbours(graph_.nodes.size());
        for (const Graph::Edge& edge : graph_.edges) {
            neighbours[edge.from].push_back(edge.to);
            neighbours[edge.to].push_back(edge.from);
        }
        std::vector<uint32_t> ranks(graph_.nodes.size());
        size_t crossed = 0;
        for (uint32_t node = 0; node < graph_.nodes.size(); ++node) {
            if (!node || sheets_.back().node_count == most_nodes_per_sheet || crossed > most_ranks_crossed_per_sheet) {
                sheets_.push_back({.first_node = node, .layout = {.runs_sideways = graph_.runs_sideways}});
                crossed = 0;
            }
            Sheet& sheet = sheets_.back();
            const auto is_placed = [&](uint32_t other) { return other >= sheet.first_node && other < node; };
            for (const uint32_t other : neighbours[node])
                if (is_placed(other)) ranks[node] = std::max(ranks[node], ranks[other] + 1);
            for (const uint32_t other : neighbours[node]) {
                if (is_placed(other)) crossed += ranks[node] - ranks[other];
                if (other < sheet.first_node || other >= sheet.first_node + most_nodes_per_sheet)
                    crossed += ranks[node];
            }
            ++sheet.node_count;
            sheet.layout.boxes.push_back({size_of(rows_of(node))});
            sheet_of_.push_back(static_cast<uint32_t>(sheets_.size() - 1));
        }
    }

    uint32_t box_of(uint32_t node, Sheet& sheet) {
        const Sheet& home = sheets_[sheet_of_[node]];
        if (&home == &sheet) return node - sheet.first_node;
        const auto [entry, is_new] = sheet.boxes_of_other_sheets.emplace(sheet_of_[node], sheet.layout.boxes.size());
        if (is_new) sheet.layout.boxes.push_back({size_of({{reference_to(home)}})});
        return entry->second;
    }

    void connect() {
        std::set<std::tuple<uint32_t, uint32_t, uint32_t, Graph::Edge::Kind>> drawn;
        for (const Graph::Edge& edge : graph_.edges)
            for (const uint32_t number : {sheet_of_[edge.from], sheet_of_[edge.to]}) {
                Sheet& sheet = sheets_[number];
                const Graph::Edge arrow{box_of(edge.from, sheet), box_of(edge.to, sheet), edge.kind};
                if (drawn.emplace(number, arrow.from, arrow.to, arrow.kind).second)
                    sheet.layout.arrows.push_back({arrow});
            }
    }

    void draw_sheet(Shapes& shapes, const Sheet& sheet, Point origin) const {
        for (const Layout::Arrow& arrow : sheet.layout.arrows) draw_arrow(shapes, arrow, origin);
        for (uint32_t i = 0; i < sheet.node_count; ++i)
            draw_box(shapes, sheet.layout.boxes[i], rows_of(sheet.first_node + i), origin);
        for (const auto& [other, box] : sheet.boxes_of_other_sheets)
            draw_box(shapes, sheet.layout.boxes[box], {{reference_to(sheets_[other])}}, origin);
    }

    const Section& section_;
    const Graph& graph_;
    std::vector<Sheet> sheets_;
    std::vector<uint32_t> sheet_of_;
};

} // namespace

std::vector<Piece> pieces_in_box(const Row& row, bool is_first) {
    Row shown{.kind = row.kind, .label = row.label, .text = row.text, .note = is_first ? "" : row.note};
    std::vector<Piece> pieces = pieces_of(shown);
    size_t columns = 0;
    for (size_t i = 0; i < pieces.size(); ++i) {
        std::string& text = pieces[i].text;
        for (size_t at = 0; at < text.size();) {
            columns += columns_of(read_utf8(text, at));
            if (columns < most_columns) continue;
            text.replace(at, text.npos, "…");
            pieces.resize(i + 1);
            return pieces;
        }
    }
    return pieces;
}

std::vector<Picture> draw_graphs(std::span<const Section* const> sections) {
    std::vector<Drawing> drawings;
    for (const Section* section : sections) drawings.emplace_back(*section);
    std::vector<Layout*> layouts;
    for (Drawing& drawing : drawings)
        for (Sheet& sheet : drawing.sheets()) layouts.push_back(&sheet.layout);
    lay_out(layouts);
    std::vector<Picture> pictures;
    for (const Drawing& drawing : drawings) pictures.push_back(drawing.draw());
    return pictures;
}

} // namespace zou::inspect
