// Showing and logging errors.
#include "base/ascii.h"
#include "base/markup.h"
#include "runtime/error_links.h"
#include "runtime/error_state.h"
#include "runtime/exceptions.h"
#include "runtime/exchange.h"
#include "runtime/output.h"
#include "runtime/settings.h"
#include "runtime/system_log.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <syslog.h>

namespace zou {

namespace {

std::string_view label_of(ErrorLevel level) {
    switch (level) {
    case E_RECOVERABLE_ERROR: return "Recoverable fatal error";
    case E_PARSE: return "Parse error";
    case E_NOTICE:
    case E_USER_NOTICE: return "Notice";
    case E_DEPRECATED:
    case E_USER_DEPRECATED: return "Deprecated";
    default: return level & fatal_levels ? "Fatal error" : "Warning";
    }
}

/// The latest message that has a link, and so is escaped already.
[[clang::no_destroy]] std::string latest_markup;

bool displays_errors() {
    return setting_flag("display_errors") || setting_text("display_errors") == "stdout" ||
           setting_text("display_errors") == "stderr";
}

/// A page that shows nothing of a fatal error must not pass for a good one.
void fail_web_request(const LastError& error) {
    web_exchange->fatal_error = fmt::format("{} in {} on line {}", error.message, error.file, error.line);
    if (displays_errors() || output_start() || web_exchange->status != 200) return;
    web_exchange->status = 500;
    web_exchange->status_line = "HTTP/1.0 500 Internal Server Error";
}

void log_and_display(ErrorLevel level, const LastError& error) {
    const std::string_view label = label_of(level), message = error.message;
    const std::string trace =
        error.trace.is_array() ? "\nStack trace:\n" + trace_to_text(error.trace.as_array(), true) : "";
    const std::string where = fmt::format(" in {} on line {}{}", error.file, error.line, trace);

    const bool names_stderr = setting_text("display_errors") == "stderr" || setting_text("display_errors") == "2";
    const bool displays_on_stderr = names_stderr && !web_exchange;
    if (setting_flag("log_errors") && !(displays_on_stderr && setting_text("error_log").empty())) {
        write_to_error_log(fmt::format("PHP {}:  {}{}", label, message, where));
    }
    if (displays_on_stderr) return write_standard_error(fmt::format("{}: {}{}\n", label, message, where));
    if (!displays_errors() || (web_exchange && web_exchange->is_starting && !setting_flag("display_startup_errors")))
        return;

    if (setting_flag("xmlrpc_errors"))
        return write_output(
            fmt::format("<?xml "
                        "version=\"1.0\"?><methodResponse><fault><value><struct><member><name>faultCode</"
                        "name><value><int>{}</int></value></member><member><name>faultString</"
                        "name><value><string>{}:{}</string></value></member></struct></value></fault></methodResponse>",
                        setting_number("xmlrpc_error_number"), label, escape_markup(std::string(message) + where)));
    const std::string_view before = setting_text("error_prepend_string"), after = setting_text("error_append_string");
    write_output(setting_flag("html_errors")
                     ? fmt::format("{}<br />\n<b>{}</b>:  {} in <b>{}</b> on line <b>{}</b><br />{}\n{}", before, label,
                                   message == latest_markup ? latest_markup : escape_markup(message),
                                   escape_markup(error.file), error.line, escape_markup(trace), after)
                     : fmt::format("{}\n{}: {}{}\n{}", before, label, message, where, after));
}

} // namespace

bool append_to_file(const char* path, std::string_view text) {
    std::FILE* file = std::fopen(path, "ae");
    if (!file) return false;
    std::fwrite(text.data(), 1, text.size(), file);
    std::fclose(file);
    return true;
}

void raise_from(ErrorLevel level, std::string_view function, std::string_view subject, std::string_view message) {
    const std::string_view root = setting_text("docref_root");
    if (root.empty() || !setting_flag("html_errors"))
        return raise(level, fmt::format("{}({}): {}", function, subject, message));
    // "array_flip" is at "function.array-flip", and "DateTime::__construct" at "datetime.construct".
    const size_t colons = function.find("::");
    std::string_view name = colons == function.npos ? function : function.substr(colons + 2);
    name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
    std::string page =
        to_lower(fmt::format("{}.{}", colons == function.npos ? "function" : function.substr(0, colons), name));
    std::ranges::replace(page, '_', '-');
    page = escape_markup(page).append(setting_text("docref_ext"));
    const std::string markup = fmt::format("{}({}) [<a href='{}{}'>{}</a>]: {}", escape_markup(function),
                                           escape_markup(subject), root, page, page, escape_markup(message));
    latest_markup = markup;
    raise(level, markup);
}

void write_to_error_log(std::string_view message) {
    if (setting_text("error_log") == "syslog") return static_cast<void>(write_system_log(LOG_NOTICE, message));
    char stamp[32];
    const std::time_t now = std::time(nullptr);
    std::strftime(stamp, sizeof stamp, "%d-%b-%Y %H:%M:%S UTC", std::gmtime(&now));
    const std::string path(setting_text("error_log"));
    if (path.empty() || !append_to_file(path.c_str(), fmt::format("[{}] {}\n", stamp, message))) {
        write_to_server_log(message);
    }
}

void write_to_server_log(std::string_view message) {
    web_exchange ? web_exchange->log(message) : write_standard_error(fmt::format("{}\n", message));
}

void report_error(ErrorLevel level, SourcePosition position, std::string_view message, Owned trace) {
    LastError& last = error_state->last;
    const bool is_shown = (request.error_reporting & level) || level == E_CORE_ERROR || level == E_CORE_WARNING;
    const bool is_repeated =
        is_shown && last.message == message && setting_flag("ignore_repeated_errors") &&
        (setting_flag("ignore_repeated_source") || (last.line == position.line && last.file == position.file));
    if (is_repeated) return;
    last.level = level;
    last.message = message;
    if (last.file != position.file) last.file = position.file;
    last.line = position.line;
    last.trace = std::move(trace);
    if (web_exchange && (level & fatal_levels)) fail_web_request(last);
    if (is_shown) log_and_display(level, LastError(last));
}

} // namespace zou
