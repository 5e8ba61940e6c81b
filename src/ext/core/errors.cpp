// Error levels, handlers, the log, and backtraces.
#include "ext/standard/mail.h"
#include "runtime/builtin.h"
#include "runtime/error_state.h"
#include "runtime/exceptions.h"
#include "runtime/output.h"
#include "runtime/settings.h"

namespace zou {

namespace {

constexpr int64_t provide_object = 1, ignore_arguments = 2;

int64_t error_reporting(std::optional<int64_t> level) {
    const int64_t old_level = request.error_reporting;
    if (level && *level != old_level) {
        change_setting("error_reporting", std::to_string(*level));
        request.error_reporting = static_cast<int32_t>(*level);
    }
    return old_level;
}

bool trigger_error(std::string_view message, int64_t level) {
    if (level == E_USER_ERROR) {
        deprecated("Passing E_USER_ERROR to trigger_error() is deprecated since 8.4, throw an exception or call exit "
                   "with a string message instead");
    } else if (level != E_USER_WARNING && level != E_USER_NOTICE && level != E_USER_DEPRECATED) {
        throw_argument_error(2, "must be one of E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, or E_USER_DEPRECATED");
    }
    raise(static_cast<ErrorLevel>(level), message);
    return true;
}

using Handlers = HandlerStack ErrorState::*;

/// Returns the handler that was there.
Owned install(HandlerStack& handlers, const Callable& callback, int64_t levels) {
    Owned previous = handlers.current.value;
    handlers.push({request.frame->slots()[0], callback, levels});
    return previous;
}

Owned set_error_handler(const Callable& callback, int64_t levels) {
    return install(error_state->error_handlers, callback, levels);
}
Owned set_exception_handler(const Callable& callback) {
    return install(error_state->exception_handlers, callback, E_ALL);
}

template <Handlers handlers> Owned get_handler() { return (*error_state.*handlers).current.value; }
template <Handlers handlers> bool restore_handler() { return (*error_state.*handlers).pop(), true; }

Owned error_get_last() {
    const LastError& last = error_state->last;
    if (!last.level) return {};
    ArrayRc error;
    error.set("type"_s, last.level);
    error.set("message"_s, String::make(last.message));
    error.set("file"_s, String::make(last.file));
    error.set("line"_s, last.line);
    if (last.trace.is_array()) error.set("trace"_s, last.trace);
    return error;
}

void error_clear_last() { error_state->last = {}; }

bool error_log(String* message, int64_t type, Path destination, String* headers) {
    enum : int64_t { Mail = 1, Socket = 2, File = 3, Server = 4 };
    switch (type) {
    case Mail:
        return send_mail(destination, "PHP error_log message", message->view(), headers ? headers->view() : "", "");
    case Socket: throw_value_error("TCP/IP option is not available for error logging");
    case File: {
        if (append_to_file(destination.c_str(), message->view())) return true;
        warning("error_log({}): Failed to open stream: {}", destination.c_str(), std::strerror(errno));
        return false;
    }
    case Server: write_to_server_log(message->data()); return true;
    default: write_to_error_log(message->data()); return true;
    }
}

ArrayRc debug_backtrace(int64_t options, int64_t limit) {
    if (limit < 0) return {};
    return build_backtrace(
        {(options & provide_object) != 0, !(options & ignore_arguments), static_cast<uint32_t>(limit), true});
}

void debug_print_backtrace(int64_t options, int64_t limit) {
    write_output(trace_to_text(debug_backtrace(options, limit), false));
}

constexpr BuiltinFunction functions[] = {
    function<error_reporting>("error_reporting(?int $error_level = null): int"),
    function<trigger_error>("trigger_error(string $message, int $error_level = E_USER_NOTICE): true"),
    alias("user_error", "trigger_error"),
    function<set_error_handler>("set_error_handler(?callable $callback, int $error_levels = E_ALL)"),
    function<restore_handler<&ErrorState::error_handlers>>("restore_error_handler(): true"),
    function<get_handler<&ErrorState::error_handlers>>("get_error_handler(): ?callable"),
    function<set_exception_handler>("set_exception_handler(?callable $callback)"),
    function<restore_handler<&ErrorState::exception_handlers>>("restore_exception_handler(): true"),
    function<get_handler<&ErrorState::exception_handlers>>("get_exception_handler(): ?callable"),
    function<error_get_last>("error_get_last(): ?array"),
    function<error_clear_last>("error_clear_last(): void"),
    function<error_log>("error_log(string $message, int $message_type = 0, ?string $destination = null, "
                        "?string $additional_headers = null): bool"),
    function<debug_backtrace>("debug_backtrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT, int $limit = 0): array"),
    function<debug_print_backtrace>("debug_print_backtrace(int $options = 0, int $limit = 0): void"),
};

constexpr BuiltinConstant constants[] = {
    constant("E_ERROR", E_ERROR),
    constant("E_WARNING", E_WARNING),
    constant("E_PARSE", E_PARSE),
    constant("E_NOTICE", E_NOTICE),
    constant("E_CORE_ERROR", E_CORE_ERROR),
    constant("E_CORE_WARNING", E_CORE_WARNING),
    constant("E_COMPILE_ERROR", E_COMPILE_ERROR),
    constant("E_COMPILE_WARNING", E_COMPILE_WARNING),
    constant("E_USER_ERROR", E_USER_ERROR),
    constant("E_USER_WARNING", E_USER_WARNING),
    constant("E_USER_NOTICE", E_USER_NOTICE),
    constant("E_STRICT", 2048).deprecated("8.4", "the error level was removed"),
    constant("E_RECOVERABLE_ERROR", E_RECOVERABLE_ERROR),
    constant("E_DEPRECATED", E_DEPRECATED),
    constant("E_USER_DEPRECATED", E_USER_DEPRECATED),
    constant("E_ALL", E_ALL),
    constant("DEBUG_BACKTRACE_PROVIDE_OBJECT", provide_object),
    constant("DEBUG_BACKTRACE_IGNORE_ARGS", ignore_arguments),
};

ZOU_BUILTINS("Core", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
