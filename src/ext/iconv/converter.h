// Converting between character sets with the C library.
#pragma once

#include "value/string.h"

namespace zou {

enum class Conversion { Complete, Illegal, Incomplete, Unsupported };

/// Converts as much as it can, and leaves the rest in `input`.
Conversion convert_charset(StringBuilder& out, std::string_view& input, const char* from, const char* to);
/// Null unless all of it converts.
Rc<String> convert_charset(std::string_view input, const char* from, const char* to);

} // namespace zou
