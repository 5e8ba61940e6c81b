// The script's output, through its buffers.
#pragma once

#include <optional>
#include <string_view>

namespace zou {

struct SourcePosition;

/// May run an output handler.
void write_output(std::string_view bytes);
/// Hands what has left the script's buffers to the operating system. Call it before anything else can write to the
/// same place, and before waiting.
void flush_output();
/// `flush()`, which in a web request sends the headers too.
void flush_to_client();
/// Writes past the script's buffers, as `php://stdout` does.
void write_standard_output(std::string_view bytes);
/// Writes to standard error, after flushing standard output.
void write_standard_error(std::string_view bytes);
/// Where output first left the script's buffers, if it has.
std::optional<SourcePosition> output_start();
/// Flushes and closes the script's buffers, at the end of a request.
void end_output_buffers();
/// What start-up has printed does not count as output that has sent the headers.
void forget_output_start();

} // namespace zou
