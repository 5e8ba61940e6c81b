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
/// The same, but the root locale if the name is malformed, since ICU's generator of date patterns would crash.
std::string well_formed_locale(std::string_view name);
/// Throws the ValueError for a first argument that names no known language.
void check_language(const std::string& locale);

} // namespace zou::intl
