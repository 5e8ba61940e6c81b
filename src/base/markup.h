#pragma once

#include <string>
#include <string_view>

namespace zou {

/// Text for HTML or XML, between tags or in double quotes.
std::string escape_markup(std::string_view text);

} // namespace zou
