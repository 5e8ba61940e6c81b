// What the kinds of syntax nodes and their parts are called in dumps.
#pragma once

#include "syntax/ast.h"

namespace zou::inspect {

struct NodeKindInfo {
    using PartNames = std::array<std::string_view, 6>;

    syntax::Kind kind;
    std::string_view name;
    PartNames parts; ///< Empty where the position says enough.
};

const NodeKindInfo& describe(syntax::Kind kind);

} // namespace zou::inspect
