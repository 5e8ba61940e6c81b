// Loops that the compiler vectorises, in two versions: for any processor, and for one with AVX2.
#pragma once

#include "base/attributes.h"

#include <sys/platform/x86.h>

#include <cstddef>

namespace zou {

constexpr size_t least_wide_size = 512;

/// The usual tuning, for old processors, would split each load of 32 bytes in two.
template <class Loop> [[gnu::target("avx2,tune=znver3"), gnu::flatten, gnu::noinline]] auto run_with_avx2(Loop loop) {
    return loop();
}

/// Runs `loop`, which goes over `size` bytes and captures by value, in the version that suits them.
template <class Loop> ZOU_INLINE auto run_wide(size_t size, Loop loop) {
    return size >= least_wide_size && CPU_FEATURE_ACTIVE(AVX2) ? run_with_avx2(loop) : loop();
}

} // namespace zou
