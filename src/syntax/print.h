// From a syntax tree back to source text, in the style of PHP's `assert` messages.
#pragma once

#include "syntax/ast.h"

namespace zou::syntax {

std::string print(const Node& expression);

/// The text for a Name that is the first part of the expression `parent`.
using NameSpeller = FunctionRef<std::string(const Node& parent, const Node& name)>;
std::string print(const Node& expression, NameSpeller spell);

} // namespace zou::syntax
