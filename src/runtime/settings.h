// php.ini settings.
#pragma once

#include "base/function_ref.h"

#include <cstdint>
#include <optional>
#include <string>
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

/// `ini_restore`
void restore_setting(std::string_view name);

struct SettingState {
    std::string_view name, extension;
    std::optional<std::string_view> value, initial_value;
    int access; ///< PHP's INI_* bits.
};

std::optional<SettingState> find_setting(std::string_view name);
void for_each_setting(FunctionRef<void(const SettingState&)> visit);
/// What `configure_setting` was given for any name.
std::optional<std::string_view> configured_value(std::string_view name);
/// Reads a size such as "128M". What PHP would warn of goes to `problem`.
int64_t parse_quantity(std::string_view text, std::string& problem);
/// Hands `memory_limit` and `error_reporting` to the heap and the request, when a request starts.
void apply_settings();
void report_deprecated_settings();

/// The settings that hot paths read, kept up to date.
struct CachedSettings {
    int precision = 14;
    int serialize_precision = -1;
    int assertions = 1;
    bool exception_ignore_args = false;
    uint32_t generation = 0; ///< Grows whenever any setting changes, for caches kept elsewhere.
};

extern constinit CachedSettings settings;

} // namespace zou
