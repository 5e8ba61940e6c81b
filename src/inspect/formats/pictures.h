// Graphs drawn as SVG.
#pragma once

#include "inspect/formats/layout.h"
#include "inspect/formats/styles.h"

namespace zou::inspect {

struct Picture {
    /// An arrow, the frame of a box, or a row in one.
    struct Shape {
        Point corner, size;
        uint32_t line;
        std::string element; ///< One line of SVG, which assets/picture.css styles.
    };

    Point size;
    std::vector<Shape> shapes;
};

/// A picture of each section's graph. Throws `InspectionError`.
std::vector<Picture> draw_graphs(std::span<const Section* const> sections);

/// A row as a box shows it: cut short if it is very long, and without the note if it names the box.
std::vector<Piece> pieces_in_box(const Row& row, bool is_first);

} // namespace zou::inspect
