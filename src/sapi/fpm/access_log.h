#pragma once

#include "runtime/exchange.h"
#include "sapi/fpm/scoreboard.h"

namespace zou::sapi::fpm {

/// The line for a request that has just ended, in the pool's `access.format`. What zou does not know becomes "-".
std::string access_line(const PoolConfiguration& pool, const Exchange& exchange, const WorkerState& worker);

} // namespace zou::sapi::fpm
