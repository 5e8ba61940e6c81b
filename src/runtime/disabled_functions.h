// The setting `disable_functions`.
#pragma once

#include "runtime/settings.h"

namespace zou {

inline bool is_listed_as_disabled(std::string_view lower_name) {
    for (std::string_view list = setting_text("disable_functions"); !list.empty();) {
        const std::string_view name = list.substr(0, list.find_first_of(", "));
        if (name == lower_name) return true;
        list.remove_prefix(std::min(list.size(), name.size() + 1));
    }
    return false;
}

struct Function;
/// For the library's own use of a built-in that exists: `disable_functions` only hides it from scripts.
Function* builtin_function_even_if_disabled(std::string_view lower_name);

} // namespace zou
