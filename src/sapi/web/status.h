#pragma once

#include <cstdint>
#include <string_view>

namespace zou::sapi {

/// PHP's phrase for an HTTP status, or empty.
std::string_view reason_for(int64_t status);

} // namespace zou::sapi
