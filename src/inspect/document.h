// What every stage produces and every format writes: rows of text in sections, and graphs over those rows.
// Text is raw bytes here; each format makes it safe.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace zou::inspect {

struct Field;
using Fields = std::vector<Field>;

/// A fact for programs, which only JSON shows.
struct Field {
    std::string_view name;
    std::variant<bool, int64_t, std::string, std::vector<int64_t>, std::vector<std::string>, Fields,
                 std::vector<Fields>>
        value;
};

struct Row {
    enum class Kind : uint8_t {
        Plain,
        Heading, ///< Opens a block or a pass.
        Comment,
        Source, ///< A line of PHP, quoted between what it became.
        Added,
        Removed,
        Dead, ///< Never runs.
    };

    Kind kind = Kind::Plain;
    uint32_t line = 0; ///< In the section's file; 0 if it comes from none.
    uint32_t depth = 0;
    std::string label; ///< Stands before the text, as an instruction's number or address does.
    std::string text;
    std::string note;        ///< A remark after the text.
    std::string_view opcode; ///< The name of the PHP opcode that it shows or stems from, if any.
    Fields fields;
};

struct Graph {
    /// A box around some rows of the section, of which the first names it.
    struct Node {
        uint32_t first_row, row_count;
    };

    struct Edge {
        enum class Kind : uint8_t { Plain, True, False, Cycle, Exception };

        uint32_t from, to;
        Kind kind = Kind::Plain;
    };

    std::vector<Node> nodes;
    std::vector<Edge> edges;
    bool runs_sideways = false;
};

struct Section {
    std::string function; ///< As `function_name` gives it; empty if the section is about the whole file.
    std::string file;     ///< Empty for the file that is inspected.
    uint32_t line_start = 0, line_end = 0;
    std::string note; ///< A remark after the heading.
    Fields fields;
    std::vector<Row> rows;
    Graph graph;
};

using Document = std::vector<Section>;

} // namespace zou::inspect
