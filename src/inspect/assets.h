// The files of the folder `assets`, which the build puts into the executable.
#pragma once

#include <string_view>

namespace zou::inspect::assets {

extern const std::string_view picture_css, explorer_html, explorer_css, explorer_js;

} // namespace zou::inspect::assets
