// Machine code frees values without writing its frames first, since that seldom runs PHP code or raises an error.
#pragma once

namespace zou {

/// Set while it is freeing one.
extern constinit void (*write_pending_frames)();

/// For what runs as a value is freed, before anything that may look at `request.frame`.
inline void publish_frames() {
    if (write_pending_frames) write_pending_frames();
}

} // namespace zou
