// Source code as coloured HTML, or without its comments and white space. A NUL must follow each source.
#pragma once

#include "value/string.h"

namespace zou {

Rc<String> highlighted_source(std::string_view source, bool skips_shebang);
Rc<String> stripped_source(std::string_view source, bool skips_shebang);

} // namespace zou
