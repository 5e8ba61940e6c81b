// C++ unwinding takes some hundred nanoseconds for each frame, and as much again for each that has something to
// destroy.
#pragma once

#include "runtime/errors.h"

namespace zou {

/// Unwinds once `raise` has made an exception pending, and has returned with its temporaries gone.
template <class Raise> [[noreturn]] ZOU_INLINE void throw_after(Raise raise) {
    [[clang::noinline]] raise();
    throw Unwind{};
}

} // namespace zou
