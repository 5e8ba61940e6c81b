// The state of the cycle collector. "runtime/objects.h" declares how to run it.
#pragma once

#include <cstdint>

namespace zou {

struct CollectorStatus {
    bool is_running = false;
    int64_t runs = 0;
    int64_t collected = 0;
    double started_at = 0; ///< Of the request. Times are in seconds.
    double collector_time = 0, destructor_time = 0, free_time = 0;
};

extern constinit CollectorStatus collector_status;

double monotonic_seconds();
/// Sets the first thresholds of a request.
void start_collector();

} // namespace zou
