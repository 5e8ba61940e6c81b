// A process of a pool, which serves one request at a time.
#pragma once

#include "sapi/fpm/scoreboard.h"

namespace zou::sapi::fpm {

struct WorkerPlace {
    const PoolConfiguration& pool;
    Scoreboard& board;
    WorkerState& state;
    int listener;
    int lifeline;   ///< The master closes its end to say that the worker should leave after its request.
    int access_log; ///< Negative if there is none.
};

/// Returns when the worker should be replaced, or leave.
void work(const WorkerPlace& place);

} // namespace zou::sapi::fpm
