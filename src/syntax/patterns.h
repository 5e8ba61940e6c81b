// The matchers that re2c generates from patterns.re. The text must end in a NUL.
#pragma once

#include "syntax/token.h"

namespace zou::syntax {

/// Moves past the longest token of PHP code. Of a comment or a quoted string it matches only the opening.
TokenKind match_code_token(const char*& position);
/// Moves past the number in "$array[number]".
void match_offset_number(const char*& position);

} // namespace zou::syntax
