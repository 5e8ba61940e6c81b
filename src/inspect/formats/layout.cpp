#include "inspect/formats/layout.h"

#include "base/scope_exit.h"
#include "inspect/stage.h"
#include "runtime/include_path.h"

#include <charconv>
#include <cstring>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace zou::inspect {

namespace {

constexpr double pixels_per_inch = 72;
/// Beyond this many arrows, Graphviz is told to stop improving early.
constexpr size_t most_arrows_with_care = 150;

/// An arrow's kind travels as its colour, which Graphviz hands back.
std::string graph_text(const Layout& layout) {
    std::string text =
        fmt::format("digraph {{ rankdir={}; nodesep={}; ranksep={}; {}\n", layout.runs_sideways ? "LR" : "TB",
                    layout.runs_sideways ? 0.15 : 0.35, layout.runs_sideways ? 0.6 : 0.4,
                    layout.arrows.size() > most_arrows_with_care ? "nslimit=1; mclimit=0.1;" : "");
    text +=
        fmt::format("node [shape=box, fixedsize=true, label=\"\"]; edge [arrowsize={}];\n", Layout::tip_length / 10);
    for (size_t i = 0; i < layout.boxes.size(); ++i)
        text += fmt::format("{} [width={:.3f}, height={:.3f}];\n", i, layout.boxes[i].size.x / pixels_per_inch,
                            layout.boxes[i].size.y / pixels_per_inch);
    for (const auto& [edge, curve] : layout.arrows)
        text += fmt::format("{} -> {} [color=\"#{:06}\"];\n", edge.from, edge.to, static_cast<int>(edge.kind));
    return text + "}\n";
}

/// Files in memory stand in for pipes, so that neither side waits for the other.
std::string run_dot(std::string_view graphs) {
    const int input = memfd_create("graphs", MFD_CLOEXEC), output = memfd_create("layouts", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const ScopeExit clean_up([&] {
        posix_spawn_file_actions_destroy(&actions);
        close(input);
        close(output);
    });
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (pwrite(input, graphs.data(), graphs.size(), 0) != static_cast<ssize_t>(graphs.size()))
        throw InspectionError{fmt::format("Could not hand the graphs to Graphviz: {}", std::strerror(errno))};

    char program[] = "dot", format[] = "-Tplain", quiet[] = "-q";
    char* const words[] = {program, format, quiet, nullptr};
    pid_t child = 0;
    if (const int error = posix_spawnp(&child, program, &actions, nullptr, words, environ))
        throw InspectionError{fmt::format("Could not run dot, which lays out graphs: {}. Install Graphviz (the Debian "
                                          "package is graphviz).",
                                          std::strerror(error))};
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return read_file(fmt::format("/proc/self/fd/{}", output)).value_or("");
}

/// Reads Graphviz's "plain" format, which is in inches from the bottom left.
class PlainReader {
public:
    explicit PlainReader(std::string_view text) : rest_(text) {}

    void read(Layout& layout) {
        if (word() != "graph") fail();
        number<double>(); // The scale.
        layout.size = pair();
        layout.arrows.clear();
        for (std::string_view statement; (statement = word()) != "stop";) {
            if (statement == "node")
                read_box(layout);
            else if (statement == "edge")
                read_arrow(layout);
            else
                fail();
        }
    }

private:
    void read_box(Layout& layout) {
        const auto index = number<size_t>();
        if (index >= layout.boxes.size()) fail();
        Layout::Box& box = layout.boxes[index];
        const Point centre = point(layout);
        box.corner = {centre.x - box.size.x / 2, centre.y - box.size.y / 2};
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }

    void read_arrow(Layout& layout) {
        Layout::Arrow& arrow = layout.arrows.emplace_back(Layout::Arrow{{number<uint32_t>(), number<uint32_t>()}});
        for (auto count = number<size_t>(); count; --count) arrow.curve.push_back(point(layout));
        word(); // The style.
        arrow.edge.kind = static_cast<Graph::Edge::Kind>(number<uint8_t>());
    }

    [[noreturn]] static void fail() { throw InspectionError{"Graphviz's dot failed to lay out the graphs."}; }

    std::string_view word() {
        constexpr std::string_view separators = " \n\"#";
        const size_t start = rest_.find_first_not_of(separators), end = rest_.find_first_of(separators, start);
        if (end == rest_.npos) fail();
        return std::exchange(rest_, rest_.substr(end)).substr(start, end - start);
    }

    template <class Number> Number number() {
        const std::string_view text = word();
        Number result{};
        if (std::from_chars(text.begin(), text.end(), result).ec != std::errc()) fail();
        return result;
    }

    Point pair() { return {number<double>() * pixels_per_inch, number<double>() * pixels_per_inch}; }

    Point point(const Layout& layout) {
        const Point from_bottom = pair();
        return {from_bottom.x, layout.size.y - from_bottom.y};
    }

    std::string_view rest_;
};

} // namespace

void lay_out(std::span<Layout* const> layouts) {
    std::string graphs;
    for (const Layout* layout : layouts) graphs += graph_text(*layout);
    const std::string plain = run_dot(graphs);
    PlainReader reader(plain);
    for (Layout* layout : layouts) reader.read(*layout);
}

} // namespace zou::inspect
