// The output buffer that a request starts with.
#pragma once

namespace zou {

/// Starts the one that `output_handler` or `output_buffering` asks for, if any.
void start_configured_output_buffer();

} // namespace zou
