// The stack of output buffers that `ob_start` builds.
#pragma once

#include "runtime/executor.h"

#include <memory>
#include <vector>

namespace zou {

struct OutputBuffer {
    /// Why a handler is called.
    enum Phase { Write = 0, Start = 1, Clean = 2, Flush = 4, Final = 8 };
    enum Flag {
        HasHandler = 1,
        Cleanable = 16,
        Flushable = 32,
        Removable = 64,
        StandardFlags = Cleanable | Flushable | Removable,
        Started = 0x1000,
        Disabled = 0x2000,
        Processed = 0x4000,
    };

    Rc<String> name;
    Callable handler;
    Rc<String> (*builtin_handler)(std::string_view content, int phase) = nullptr; ///< Used if there is no `handler`.
    size_t chunk_size = 0;
    int64_t flags = 0;
    StringBuilder content{1000};
};

/// Runs once, before the first output leaves the buffers or else when they end: the headers can still change then.
extern constinit void (*before_headers)();

/// Outermost first.
const std::vector<std::unique_ptr<OutputBuffer>>& output_buffers();
void push_output_buffer(std::unique_ptr<OutputBuffer> buffer);
/// Empties the innermost buffer through its handler. The result is passed on unless `phase` has `Clean`, and the
/// buffer is removed if it has `Final`.
void drain_output_buffer(int phase);
/// Drops all buffers and what they hold, so that the memory error is seen. Their handlers hear of it.
void discard_output_buffers();

/// Flushes standard output, and tells whether the last byte written there, if any, ended a line.
bool ends_at_line_start();

} // namespace zou
