// The tokens of the inspected file.
#pragma once

#include "inspect/stage.h"

namespace zou::inspect {

/// White space and comments too, and the data after `__halt_compiler();` as one token.
std::vector<syntax::Token> all_tokens(const Subject& subject);

} // namespace zou::inspect
