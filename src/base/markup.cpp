#include "base/markup.h"

namespace zou {

std::string escape_markup(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        const char* entity = c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '"' ? "&quot;" : nullptr;
        entity ? escaped += entity : escaped += c;
    }
    return escaped;
}

} // namespace zou
