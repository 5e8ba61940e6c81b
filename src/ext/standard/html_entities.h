// The named characters of HTML.
#pragma once

#include <string_view>

namespace zou {

/// The columns of "html_entities.def".
struct HtmlEntity {
    const char* name;
    char32_t first;
    char16_t second, in_html4;
    bool is_preferred;
};

/// By its name without `&` and `;`. Null if there is none.
const HtmlEntity* find_html_entity(std::string_view name);

} // namespace zou
