// The library defines this, for the error log.
#pragma once

#include <cstdint>
#include <string_view>

namespace zou {

/// `syslog`
bool write_system_log(int64_t priority, std::string_view message);

} // namespace zou
