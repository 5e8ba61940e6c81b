// The script's output, through its buffers.
#pragma once

#include <string_view>

namespace zou {

/// May run an output handler.
void write_output(std::string_view bytes);
/// Hands what has left the script's buffers to the operating system. Call it before anything else can write to the
/// same place, and before waiting.
void flush_output();
/// Flushes and closes the script's buffers, at the end of a request.
void end_output_buffers();

} // namespace zou
