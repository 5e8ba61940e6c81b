// What the workers of a pool are doing, in memory that they share with the master.
#pragma once

#include "sapi/fpm/pool_file.h"
#include "value/array.h"

#include <atomic>
#include <span>
#include <sys/types.h>

namespace zou::sapi::fpm {

using Clock = std::chrono::system_clock;

/// A worker writes its own. The master trusts none of it with more than counting.
struct WorkerState {
    pid_t pid; ///< Zero if the place is free.
    std::atomic<bool> is_busy;
    int64_t requests;
    Clock::time_point started, request_started, request_ended;
    size_t peak_memory;
    char method[16], uri[256], script[256];
};

struct Scoreboard {
    static Scoreboard& make_shared(size_t places);

    std::span<WorkerState> workers(size_t places) { return {reinterpret_cast<WorkerState*>(this + 1), places}; }

    Clock::time_point started;
    std::atomic<int64_t> accepted, most_busy, times_full;
};

/// What `fpm_get_status` gives.
ArrayRc describe_pool(const PoolConfiguration& pool, Scoreboard& board, int listener);
/// The media type and the text of the status page. The query may ask for `json` and for `full`.
std::pair<std::string_view, std::string> status_page(const Array* description, std::string_view query);

} // namespace zou::sapi::fpm
