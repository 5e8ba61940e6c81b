// What the spare field of an object's slot says. It is zero in the ordinary state.
#pragma once

#include <cstdint>

namespace zou::slot_mark {

constexpr uint32_t was_unset = 1;     ///< The slot is undef through `unset`, so magic methods step in.
constexpr uint32_t may_reset = 2;     ///< A readonly property of a clone that is being set up.
constexpr uint32_t compact_trace = 4; ///< The trace of an exception, as `capture_backtrace` gave it.
constexpr uint32_t lazy = 8; ///< The slot is undef until its lazy object is initialised, or for good in a proxy.

} // namespace zou::slot_mark
