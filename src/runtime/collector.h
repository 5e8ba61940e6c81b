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

/// Runs the next destructor of the garbage that was found. False if none is left.
bool run_next_due_destructor();
bool has_due_destructors();
/// Set while a fiber is running: runs those destructors in other fibers, so that one may suspend.
extern constinit void (*run_due_destructors_apart)();

double monotonic_seconds();
/// Sets the first thresholds of a request.
void start_collector();

} // namespace zou
