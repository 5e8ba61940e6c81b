// The output buffer that a request starts with.
#pragma once

namespace zou {

/// Starts those that `output_handler`, `output_buffering` and `zlib.output_compression` ask for.
void start_configured_output_buffer();

} // namespace zou
