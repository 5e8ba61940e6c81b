// `ob_start` and its kin.
#include "ext/standard/output_control.h"

#include "ext/iconv/functions.h"
#include "ext/zlib/filters.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/output.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"

namespace zou {

namespace {

using enum OutputBuffer::Phase;
using enum OutputBuffer::Flag;

OutputBuffer* innermost() { return output_buffers().empty() ? nullptr : output_buffers().back().get(); }
int64_t ob_get_level() { return output_buffers().size(); }

Rc<String> name_of_handler(Value callback, const Callable& handler) {
    if (callback.is_string()) return callback.as_string();
    if (!callback.is_object()) return String::make(handler.function->qualified_name());
    const bool is_closure = handler.function->is(modifier::closure);
    return is_closure ? Rc<String>(handler.function->name) : String::concat(type_name(callback), "::__invoke");
}

bool ob_start(Value callback, int64_t chunk_size, int64_t flags) {
    auto buffer = std::make_unique<OutputBuffer>();
    buffer->name = "default output handler"_s;
    buffer->chunk_size = std::max<int64_t>(chunk_size, 0);
    buffer->flags = flags & 0xff0;
    if (callback.is_string() && callback.as_string()->view() == "ob_iconv_handler") {
        buffer->name = callback.as_string();
        buffer->builtin_handler = convert_output_with_iconv;
    } else if (!callback.is_null()) {
        std::string error;
        buffer->handler = resolve_callback(callback, &error);
        if (!buffer->handler) {
            function_warning("{}", error);
            function_notice("Failed to create buffer");
            return false;
        }
        buffer->name = name_of_handler(callback, buffer->handler);
        buffer->flags |= HasHandler;
    }
    push_output_buffer(std::move(buffer));
    return true;
}

/// Drains the innermost buffer, if there is one and it has the flag `needed`.
bool drain(int phase, int needed, const char* if_absent, const char* verb) {
    const OutputBuffer* buffer = innermost();
    if (buffer && (buffer->flags & needed)) {
        drain_output_buffer(phase);
        return true;
    }
    if (!buffer) function_notice("{}", if_absent);
    if (buffer) function_notice("Failed to {} buffer of {} ({})", verb, buffer->name->view(), ob_get_level() - 1);
    return false;
}

constexpr const char* nothing_to_delete = "Failed to delete buffer. No buffer to delete";

bool ob_flush() { return drain(Flush, Flushable, "Failed to flush buffer. No buffer to flush", "flush"); }
bool ob_clean() { return drain(Clean, Cleanable, nothing_to_delete, "delete"); }
bool ob_end_clean() { return drain(Clean | Final, Removable, nothing_to_delete, "discard"); }
bool ob_end_flush() {
    return drain(Final, Removable, "Failed to delete and flush buffer. No buffer to delete or flush", "send");
}

Rc<String> ob_get_contents() { return innermost() ? String::make(innermost()->content.view()) : nullptr; }

std::optional<int64_t> ob_get_length() {
    return innermost() ? std::optional(innermost()->content.size()) : std::nullopt;
}

Rc<String> get_and_end(bool (*end)()) {
    Rc<String> content = ob_get_contents();
    if (!end() && content) {
        function_notice("Failed to delete buffer of {} ({})", innermost()->name->view(), ob_get_level() - 1);
    }
    return content;
}

Rc<String> ob_get_flush() { return get_and_end(ob_end_flush); }

Rc<String> ob_get_clean() {
    OutputBuffer* buffer = innermost();
    if (!buffer) return nullptr;
    if (buffer->handler || !(buffer->flags & Removable)) return get_and_end(ob_end_clean);
    Rc<String> content = buffer->content.finish();
    drain_output_buffer(Clean | Final);
    return content;
}

ArrayRc ob_list_handlers() {
    ArrayRc names;
    for (const auto& buffer : output_buffers()) names.append(buffer->name);
    return names;
}

ArrayRc status_of(size_t level) {
    const OutputBuffer& buffer = *output_buffers()[level];
    const size_t step = buffer.chunk_size > 1 ? (buffer.chunk_size + 4095) / 4096 * 4096 : 16384;
    ArrayRc status;
    status.set("name"_s, buffer.name);
    status.set("type"_s, buffer.flags & HasHandler);
    status.set("flags"_s, buffer.flags);
    status.set("level"_s, level);
    status.set("chunk_size"_s, buffer.chunk_size);
    status.set("buffer_size"_s, (buffer.content.size() / step + 1) * step);
    status.set("buffer_used"_s, buffer.content.size());
    return status;
}

ArrayRc ob_get_status(bool is_full) {
    if (!is_full && innermost()) return status_of(ob_get_level() - 1);
    ArrayRc all;
    for (size_t level = 0; level < output_buffers().size(); ++level) all.append(status_of(level));
    return all;
}

/// Output is flushed before each wait anyway, so nobody can see it late.
void ob_implicit_flush(bool) { flush_output(); }

constexpr BuiltinFunction functions[] = {
    function<ob_start>(
        "ob_start($callback = null, int $chunk_size = 0, int $flags = PHP_OUTPUT_HANDLER_STDFLAGS): bool"),
    function<ob_flush>("ob_flush(): bool"),
    function<ob_clean>("ob_clean(): bool"),
    function<ob_end_flush>("ob_end_flush(): bool"),
    function<ob_end_clean>("ob_end_clean(): bool"),
    function<ob_get_flush>("ob_get_flush(): string|false"),
    function<ob_get_clean>("ob_get_clean(): string|false"),
    function<ob_get_contents>("ob_get_contents(): string|false"),
    function<ob_get_level>("ob_get_level(): int").repeatable(),
    function<ob_get_length>("ob_get_length(): int|false"),
    function<ob_list_handlers>("ob_list_handlers(): array"),
    function<ob_get_status>("ob_get_status(bool $full_status = false): array"),
    function<ob_implicit_flush>("ob_implicit_flush(bool $enable = true): void"),
    function<flush_to_client>("flush(): void"),
};
constexpr BuiltinConstant constants[] = {
    constant("PHP_OUTPUT_HANDLER_START", Start),
    constant("PHP_OUTPUT_HANDLER_WRITE", Write),
    constant("PHP_OUTPUT_HANDLER_FLUSH", Flush),
    constant("PHP_OUTPUT_HANDLER_CLEAN", Clean),
    constant("PHP_OUTPUT_HANDLER_FINAL", Final),
    constant("PHP_OUTPUT_HANDLER_CONT", Write),
    constant("PHP_OUTPUT_HANDLER_END", Final),
    constant("PHP_OUTPUT_HANDLER_CLEANABLE", Cleanable),
    constant("PHP_OUTPUT_HANDLER_FLUSHABLE", Flushable),
    constant("PHP_OUTPUT_HANDLER_REMOVABLE", Removable),
    constant("PHP_OUTPUT_HANDLER_STDFLAGS", StandardFlags),
    constant("PHP_OUTPUT_HANDLER_STARTED", Started),
    constant("PHP_OUTPUT_HANDLER_DISABLED", Disabled),
    constant("PHP_OUTPUT_HANDLER_PROCESSED", Processed),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

void start_configured_output_buffer() {
    const std::string_view handler = setting_text("output_handler");
    if (!handler.empty()) {
        ob_start(String::make(handler), 0, OutputBuffer::StandardFlags);
    } else if (setting_flag("output_buffering")) {
        const int64_t size = setting_number("output_buffering");
        ob_start({}, size > 1 ? size : 0, OutputBuffer::StandardFlags);
    }
    start_configured_compression();
}

} // namespace zou
