// Running PHP code in a callback of a C library, which no C++ exception may cross.
#pragma once

#include "runtime/errors.h"

namespace zou {

/// What the body throws stays pending, and later callbacks do nothing. False in both cases. Whoever has called the
/// library calls `check_pending_exception` once that returns.
template <class Body> bool run_callback(Body body) noexcept {
    if (request.exception) return false;
    try {
        body();
    } catch (const Unwind&) {
        return false;
    }
    return !request.exception;
}

} // namespace zou
