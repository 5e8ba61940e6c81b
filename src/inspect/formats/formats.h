// The formats that a document can be written in.
#pragma once

#include "inspect/document.h"

namespace zou::inspect {

struct Dump {
    std::string_view file, stage;
    const Document& document;
    bool uses_colour = false;
};

struct Format {
    std::string_view name;
    std::string (*write)(const Dump& dump);
    bool needs_graphs = false;
};

std::string write_text(const Dump& dump);
std::string write_json(const Dump& dump);
std::string write_dot(const Dump& dump);
/// Throws `InspectionError`.
std::string write_svg(const Dump& dump);

inline constexpr Format formats[] = {
    {"text", write_text}, {"json", write_json}, {"dot", write_dot, true}, {"svg", write_svg, true}};

} // namespace zou::inspect
