#pragma once

#include "value/value.h"

#include <string_view>

namespace zou::syntax {

/// The int or float that a number token spells in any base, or undef for a bad octal number such as 09.
Value number_literal_value(std::string_view text);

} // namespace zou::syntax
