// What a server's configuration does to settings, beyond what a script may.
#pragma once

#include <string_view>

namespace zou {

enum class Authority : uint8_t {
    Directory,     ///< A `.user.ini` file, which may change what PHP allows there.
    Pool,          ///< `php_value`
    Administrator, ///< `php_admin_value`, which nothing with less authority can change again.
};

/// For the running request. False if the setting does not exist, or may not be changed.
bool override_setting(std::string_view name, std::string_view value, Authority authority);
/// For all requests of this process: scripts and `.user.ini` files can no longer change it.
void lock_setting(std::string_view name);

} // namespace zou
