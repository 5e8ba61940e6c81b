#pragma once

namespace zou {

/// Whether `allocate_request_bytes` gave this memory.
bool is_request_slot(const void* address);

} // namespace zou
