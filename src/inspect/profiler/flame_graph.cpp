// The profile's stacks: drawn as a flame graph, or collapsed to one line each for other tools.
#include "base/markup.h"
#include "inspect/escaping.h"
#include "inspect/profiler/profiler.h"
#include "inspect/profiler/recording.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::inspect {

namespace {

// In pixels.
constexpr double picture_width = 1200, margin = 10, narrowest_box = 0.2, letter_width = 7.3;
constexpr size_t row_height = 17, header_height = 56;

struct Tint {
    std::string_view colour, meaning;
};

constexpr Tint compiled{"#9fd6a0", "machine code"}, interpreted{"#f6c177", "interpreter"},
    builtin{"#9cc7f0", "built-in"}, engine{"#d5b8e8", "engine"}, caller{"#d9d9d9", "only calls others"};

const Tint& tint_of(const NamedTree::Entry& entry) {
    if (entry.function && entry.function->builtin) return builtin;
    if (entry.self.sum() == 0) return caller;
    if (!entry.function) return engine;
    return entry.self.compiled() >= entry.self[Activity::Interpreter] ? compiled : interpreted;
}

/// The end of a name says the most, so it is the start that goes.
std::string fitted(std::string_view name, double width) {
    const auto room = static_cast<size_t>(std::max(width - 6, 0.0) / letter_width);
    if (name.size() <= room) return std::string(name);
    if (room < 4) return {};
    size_t start = name.size() - (room - 1);
    while (start < name.size() && (name[start] & 0xc0) == 0x80) ++start; // Not inside a character.
    return "…" + std::string(name.substr(start));
}

class FlameGraph {
public:
    explicit FlameGraph(const NamedTree& tree)
        : tree_(tree), total_(static_cast<double>(std::max<uint64_t>(tree.nodes[0].total, 1))) {}

    std::string write(std::string_view title) {
        lay_out(0, margin, 0);
        const size_t height = header_height + rows_ * row_height + static_cast<size_t>(margin);
        std::string svg = fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="monospace" font-size="12">
<title>{2}</title>
<style>g:hover rect {{ stroke: #000 }}</style>
<rect width="100%" height="100%" fill="#fff"/>
<text x="{3}" y="22" font-size="15">{2}</text>
)",
            picture_width, height, escape_markup(printable(title)), margin);
        double x = margin;
        for (const Tint& tint : {compiled, interpreted, builtin, engine, caller}) {
            svg += fmt::format(
                       R"(<rect x="{:.0f}" y="32" width="12" height="12" fill="{}"/><text x="{:.0f}" y="42">{}</text>)",
                       x, tint.colour, x + 16, tint.meaning) +
                   "\n";
            x += 36 + letter_width * static_cast<double>(tint.meaning.size());
        }
        for (const Box& box : boxes_) svg += box_text(box);
        return svg + "</svg>\n";
    }

private:
    struct Box {
        const NamedTree::Node& node;
        double x, width;
        size_t row;
    };

    /// Returns its width.
    double lay_out(uint32_t number, double x, size_t row) {
        const NamedTree::Node& node = tree_.nodes[number];
        const double width = (picture_width - 2 * margin) * static_cast<double>(node.total) / total_;
        if (width < narrowest_box) return width;
        boxes_.push_back({node, x, width, row});
        rows_ = std::max(rows_, row + 1);
        for (const auto& [name, child] : node.children) x += lay_out(child, x, row + 1);
        return width;
    }

    std::string box_text(const Box& box) const {
        const NamedTree::Entry& entry = tree_.entries[box.node.entry];
        const size_t y = header_height + (rows_ - 1 - box.row) * row_height;
        return fmt::format(R"(<g><title>{} ({} ms, {:.1f}%)</title><rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" )"
                           R"(fill="{}" stroke="#fff" stroke-width="0.5"/><text x="{:.1f}" y="{}">{}</text></g>)"
                           "\n",
                           escape_markup(entry.name), box.node.total,
                           100 * static_cast<double>(box.node.total) / total_, box.x, y, box.width, row_height - 1,
                           tint_of(entry).colour, box.x + 3, y + 12, escape_markup(fitted(entry.name, box.width)));
    }

    const NamedTree& tree_;
    double total_;
    std::vector<Box> boxes_;
    size_t rows_ = 0;
};

void collapse(const NamedTree& tree, const NamedTree::Node& node, const std::string& stack, std::string& text) {
    if (node.self) text += fmt::format("{} {}\n", stack, node.self);
    for (const auto& [name, child] : node.children) {
        std::string frame(name);
        std::ranges::replace(frame, ';', ','); // It is the separator, and the format has no escapes.
        collapse(tree, tree.nodes[child], stack.empty() ? frame : fmt::format("{};{}", stack, frame), text);
    }
}

} // namespace

std::string flame_graph(std::string_view title) { return FlameGraph(NamedTree(recording().tree)).write(title); }

std::string collapsed_stacks() {
    const NamedTree tree(recording().tree);
    std::string text;
    collapse(tree, tree.nodes[0], "", text);
    return text;
}

} // namespace zou::inspect
