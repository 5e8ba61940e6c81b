// Properties of characters. ICU has them, and is loaded when text first goes beyond ASCII.
#pragma once

#include "value/string.h"

namespace zou::mbstring {

/// The values of MB_CASE_*.
enum class Case { Upper, Lower, Title, Fold, SimpleUpper, SimpleLower, SimpleTitle, SimpleFold };

/// `text` is as `decode` gives it.
Rc<String> change_case(String* text, Case mode);
/// The columns that a character takes: 1 or 2.
int width_of(char32_t codepoint);

} // namespace zou::mbstring
