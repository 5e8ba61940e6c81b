// The page that `--explore` writes: the files of `assets`, around the documents of all stages.
#pragma once

#include "inspect/stage.h"

namespace zou::inspect {

struct Pane {
    const Stage* stage;
    Document document;
};

/// The `pictures` of the page. Throws `InspectionError`.
std::string draw_panes(const std::vector<Pane>& panes);

std::string write_explorer(std::string_view file, const Subject& subject, std::vector<Pane> panes,
                           std::string_view pictures);

} // namespace zou::inspect
