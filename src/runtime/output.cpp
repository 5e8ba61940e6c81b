#include "runtime/output.h"

#include "runtime/builtin_errors.h"
#include "runtime/conversions.h"
#include "runtime/exchange.h"
#include "runtime/lifecycle.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace zou {

constinit void (*before_headers)() = nullptr;

namespace {

constinit char last_byte_written = '\n';

void write_fully(int descriptor, std::string_view bytes) {
    if (descriptor == STDOUT_FILENO && !bytes.empty()) last_byte_written = bytes.back();
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(written);
        } else if (errno == EAGAIN) {
            pollfd waiting{descriptor, POLLOUT};
            poll(&waiting, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

/// What waits to be written to standard output.
struct Pending {
    char bytes[32 * 1024];
    size_t size;
    size_t capacity; ///< Zero until the first write, and for a terminal.
    bool knows_destination;
};

constinit Pending pending{};

struct Start {
    std::string file;
    uint32_t line;
};

/// Null until the request has written.
constinit Start* start = nullptr;

void finish_headers() {
    if (const auto hook = std::exchange(before_headers, nullptr)) hook();
}

ZOU_COLD void note_start() {
    finish_headers();
    if (start) return;
    const SourcePosition position = current_position();
    start = new Start{std::string(position.file), position.line};
    at_request_end([] { delete std::exchange(start, nullptr); });
    if (web_exchange) web_exchange->fix_head();
}

/// A script whose client has gone away ends, unless it has asked to go on.
void end_if_newly_aborted(bool was_aborted) {
    if (web_exchange->is_aborted && !was_aborted && !setting_flag("ignore_user_abort")) exit_script(0);
}

void write_to_client(std::string_view bytes) {
    const bool was_aborted = web_exchange->is_aborted;
    web_exchange->write(bytes);
    static constinit uint32_t generation = 0;
    static constinit bool flushes = false;
    if (std::exchange(generation, settings.generation) != settings.generation) flushes = setting_flag("implicit_flush");
    if (flushes) web_exchange->flush();
    end_if_newly_aborted(was_aborted);
}

struct Stack {
    std::vector<std::unique_ptr<OutputBuffer>> buffers;
    bool is_in_handler = false;
    bool has_handler_written = false;
};

/// Null until the request starts a buffer.
constinit Stack* stack = nullptr;

void refuse_inside_handler() {
    if (!stack || !stack->is_in_handler) return;
    // The buffers are in use further up the call stack: disable them rather than free them.
    for (const auto& buffer : stack->buffers) {
        buffer->flags |= OutputBuffer::Disabled;
        buffer->content.truncate(0);
    }
    stack->is_in_handler = false;
    fatal_error("{}(): Cannot use output buffering in output buffering display handlers",
                request.frame->function->qualified_name());
}

/// Takes the content of `buffer`, and gives what its handler makes of it. What the handler throws stays pending.
Rc<String> run_handler(OutputBuffer& buffer, int phase) {
    Rc<String> content = buffer.content.finish();
    if (buffer.flags & OutputBuffer::Disabled) return content;
    if (!(buffer.flags & OutputBuffer::Started)) phase |= OutputBuffer::Start;
    buffer.flags |= OutputBuffer::Started;
    if (!buffer.handler) {
        buffer.flags |= OutputBuffer::Processed;
        return buffer.builtin_handler ? buffer.builtin_handler(content->view(), phase) : content;
    }
    const Value arguments[] = {content, phase};
    stack->is_in_handler = true;
    const Owned result = try_call(buffer.handler.function, buffer.handler.context, buffer.handler.holder, arguments);
    stack->is_in_handler = false;
    const bool has_failed = result.is_undef() || result.is_false();
    buffer.flags |= has_failed ? OutputBuffer::Disabled : OutputBuffer::Processed;
    if (std::exchange(stack->has_handler_written, false) && !result.is_undef()) {
        const int64_t flags = std::exchange(buffer.flags, buffer.flags | OutputBuffer::Disabled);
        function_deprecated("Producing output from user output handler {} is deprecated", buffer.name->view());
        buffer.flags = flags;
    }
    if (has_failed) return content;
    return result.is_true() ? Rc<String>(String::empty()) : to_string(result);
}

/// Writes to the buffer under `level`, or to standard output under the first.
void write_below(size_t level, std::string_view bytes) {
    while (level > 0 && (stack->buffers[level - 1]->flags & OutputBuffer::Disabled)) --level;
    if (level == 0) {
        if (!start && !bytes.empty()) note_start();
        return web_exchange ? write_to_client(bytes) : write_standard_output(bytes);
    }
    OutputBuffer& buffer = *stack->buffers[level - 1];
    buffer.content += bytes;
    if (buffer.chunk_size && buffer.content.size() >= buffer.chunk_size) {
        write_below(level - 1, run_handler(buffer, OutputBuffer::Write)->view());
        check_pending_exception();
    }
}

} // namespace

void write_standard_output(std::string_view bytes) {
    if (pending.size + bytes.size() > pending.capacity) [[unlikely]] {
        if (!std::exchange(pending.knows_destination, true) && !isatty(STDOUT_FILENO)) {
            pending.capacity = sizeof pending.bytes;
        }
        flush_output();
        if (bytes.size() > pending.capacity) return write_fully(STDOUT_FILENO, bytes);
    }
    copy_bytes(pending.bytes + pending.size, bytes);
    pending.size += bytes.size();
}

void write_standard_error(std::string_view bytes) {
    flush_output();
    write_fully(STDERR_FILENO, bytes);
}

void flush_output() {
    // PHP's development server holds nothing back, so a script there may count on being heard before it waits.
    if (web_exchange && server_interface == ServerInterface::DevelopmentServer) web_exchange->flush();
    write_fully(STDOUT_FILENO, {pending.bytes, std::exchange(pending.size, 0)});
}

void flush_to_client() {
    if (!web_exchange) return flush_output();
    if (!start) note_start();
    const bool was_aborted = web_exchange->is_aborted;
    web_exchange->flush();
    end_if_newly_aborted(was_aborted);
}

bool ends_at_line_start() { return flush_output(), last_byte_written == '\n'; }

void write_output(std::string_view bytes) {
    if (!stack) return write_below(0, bytes);
    if (stack->is_in_handler) {
        stack->has_handler_written |= !bytes.empty();
    } else {
        write_below(stack->buffers.size(), bytes);
    }
}

void forget_output_start() { delete std::exchange(start, nullptr); }

std::optional<SourcePosition> output_start() {
    return start ? std::optional(SourcePosition{start->file, start->line}) : std::nullopt;
}

const std::vector<std::unique_ptr<OutputBuffer>>& output_buffers() {
    if (!stack) {
        stack = new Stack;
        at_request_end([] { delete std::exchange(stack, nullptr); });
    }
    return stack->buffers;
}

void push_output_buffer(std::unique_ptr<OutputBuffer> buffer) {
    output_buffers();
    refuse_inside_handler();
    stack->buffers.push_back(std::move(buffer));
}

void drain_output_buffer(int phase) {
    refuse_inside_handler();
    const size_t level = stack->buffers.size() - 1;
    const Rc<String> result = run_handler(*stack->buffers.back(), phase);
    std::unique_ptr<OutputBuffer> removed;
    if (phase & OutputBuffer::Final) {
        removed = std::move(stack->buffers.back());
        stack->buffers.pop_back();
    }
    if (!(phase & OutputBuffer::Clean)) write_below(std::min(level, stack->buffers.size()), result->view());
    check_pending_exception();
}

void discard_output_buffers() {
    try {
        while (stack && !stack->buffers.empty() && !stack->is_in_handler)
            drain_output_buffer(OutputBuffer::Clean | OutputBuffer::Final);
    } catch (const Unwind&) {
        // The fatal error takes the place of what a handler throws.
    }
}

void end_output_buffers() {
    while (stack && !stack->buffers.empty()) {
        try {
            drain_output_buffer(OutputBuffer::Final);
        } catch (const Unwind&) {
            report_uncaught_exception();
        }
    }
    web_exchange && !start ? note_start() : finish_headers();
    flush_output();
}

} // namespace zou
