// From a syntax tree back to source text, in the style of PHP's `assert` messages.
#pragma once

#include "syntax/ast.h"

namespace zou::syntax {

std::string print(const Node& expression);

} // namespace zou::syntax
