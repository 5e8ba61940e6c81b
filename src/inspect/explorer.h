// The page that `--explore` writes: the files of `assets`, around the documents of all stages.
#pragma once

#include "inspect/stage.h"

namespace zou::inspect {

struct Pane {
    const Stage* stage;
    Document document;
};

/// Throws `InspectionError`.
std::string write_explorer(std::string_view file, const Subject& subject, std::vector<Pane> panes);

} // namespace zou::inspect
