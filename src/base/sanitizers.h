// What the sanitizers must be told. In other builds none of it makes any code.
#pragma once

#include "base/attributes.h"

#include <cstddef>

namespace zou::sanitizers {

constexpr bool are_on = ZOU_SANITIZED;

// Call these only under `if constexpr (are_on)`.

/// Instrumented code may not touch forbidden bytes, and pointers in them keep nothing from being a leak.
void forbid(const void* start, size_t size);
void allow(const void* start, size_t size);

/// Before a switch to the machine stack that starts at `lowest`, or if that is null, to the thread's own.
void start_stack_switch(const void* lowest, size_t size);
/// The first thing after one.
void finish_stack_switch();

/// Reports the blocks that nothing leads to, and aborts if there are any.
void check_for_leaks();

} // namespace zou::sanitizers
