#pragma once

namespace zou {

/// Ends the process with a message and PHP's status, for when the system refuses memory or address space.
[[noreturn]] void die_out_of_memory();

} // namespace zou
