// Where the boxes and arrows of graphs go. Graphviz decides; it is told only sizes, never text.
#pragma once

#include "inspect/document.h"

#include <span>

namespace zou::inspect {

struct Point {
    double x = 0, y = 0;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
};

/// In pixels, from the top left.
struct Layout {
    struct Box {
        Point size;
        Point corner;
    };

    struct Arrow {
        Graph::Edge edge;
        std::vector<Point> curve; ///< Cubic Bézier segments, which stop short of the box by the length of the tip.
    };

    static constexpr double tip_length = 7;

    bool runs_sideways = false;
    std::vector<Box> boxes;
    std::vector<Arrow> arrows;
    Point size;
};

/// Takes the boxes' sizes and the arrows' edges, and fills in the rest by one run of `dot`. Arrows may change order.
/// Throws `InspectionError`.
void lay_out(std::span<Layout* const> layouts);

} // namespace zou::inspect
