// php.ini settings.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace zou {

/// The current value; empty if the setting has none or does not exist.
std::string_view setting_text(std::string_view name);
bool setting_flag(std::string_view name);
/// Understands K, M and G.
int64_t setting_number(std::string_view name);

/// Sets what requests start with, from a file or the command line. Unknown names are kept for `get_cfg_var`.
void configure_setting(std::string_view name, std::string_view value);
/// `ini_set`: lasts for the request. False if the setting does not exist, is fixed, or refuses the value.
bool change_setting(std::string_view name, std::string_view value);

/// The settings that hot paths read, kept up to date.
struct CachedSettings {
    int precision = 14;
    int serialize_precision = -1;
    int assertions = 1;
    bool exception_ignore_args = false;
};

extern constinit CachedSettings settings;

} // namespace zou
