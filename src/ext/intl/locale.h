// The locales that intl's functions are given.
#pragma once

#include "value/string.h"

#include <string>

namespace zou::intl {

constexpr size_t longest_locale = 156;

/// That of `intl.default_locale`, or of the environment.
std::string default_locale();
/// The default one if the name is null or empty. Fails if it is too long.
std::string chosen_locale(std::string_view name);
inline std::string chosen_locale(String* name) { return chosen_locale(name ? name->view() : ""); }
/// Throws the ValueError for a first argument that names no known language.
void check_language(const std::string& locale);

} // namespace zou::intl
