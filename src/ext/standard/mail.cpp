#include "ext/standard/mail.h"

#include "base/ascii.h"
#include "ext/native_state.h"
#include "ext/standard/text.h"
#include "runtime/conversions.h"
#include "runtime/output.h"
#include "runtime/settings.h"

#include <algorithm>
#include <sys/wait.h>
#include <sysexits.h>

namespace zou {

namespace {

constexpr std::string_view single_headers[] = {"orig-date", "from",       "sender",     "reply-to",   "cc",
                                               "bcc",       "message-id", "references", "in-reply-to"};

std::string_view without_trailing_space(std::string_view text) {
    return text.substr(0, text.find_last_not_of(" \t\n\r\v\f") + 1);
}

/// Whether the text starts with a line break that continues a header.
bool starts_with_fold(std::string_view text) { return text.starts_with("\r\n ") || text.starts_with("\r\n\t"); }

void add_header(std::string& lines, std::string_view name, std::string_view value) {
    if (!std::all_of(name.begin(), name.end(), [](char c) { return c > ' ' && c <= '~' && c != ':'; }))
        throw_value_error("Header name \"{}\" contains invalid characters", name.data());
    for (size_t at = 0; (at = value.find_first_of({"\r\n\0", 3}, at)) != not_found; at += 2) {
        if (starts_with_fold(value.substr(at))) continue;
        if (value.substr(at).starts_with("\r\n")) {
            throw_value_error("Header \"{}\" contains CRLF characters that are used as a line separator and are not "
                              "allowed in the header",
                              name);
        }
        throw_value_error("Header \"{}\" contains {} character that is not allowed in the header", name,
                          value[at] == '\r'   ? "CR"
                          : value[at] == '\n' ? "LF"
                                              : "NULL");
    }
    lines += fmt::format("{}{}: {}", lines.empty() ? "" : "\r\n", name, value);
}

void add_headers(std::string& lines, std::string_view name, Value value) {
    const std::string lower = to_lower(name);
    if (lower == "to" || lower == "subject")
        throw_value_error("The additional headers cannot contain the \"{}\" header", lower == "to" ? "To" : "Subject");
    if (value.is_string()) return add_header(lines, name, value.as_string()->view());
    if (!value.is_array())
        throw_type_error("Header \"{}\" must be of type array|string, {} given", name, value_name(value));
    if (std::count(std::begin(single_headers), std::end(single_headers), lower))
        throw_type_error("Header \"{}\" must be of type string, array given", lower);
    for (const auto [key, element] : *value.as_array()) {
        if (key.is_string())
            throw_type_error("Header \"{}\" must only contain numeric keys, \"{}\" found", name,
                             key.as_string()->view());
        if (!element.deref().is_string())
            throw_type_error("Header \"{}\" must only contain values of type string, {} found", name,
                             value_name(element));
        add_header(lines, name, element.deref().as_string()->view());
    }
}

/// Control characters become spaces, so that the text cannot start another header.
std::string as_one_header(std::string_view text) {
    std::string line(without_trailing_space(text));
    for (size_t at = 0; at < line.size(); ++at) {
        if (starts_with_fold(std::string_view(line).substr(at))) {
            at += 2;
        } else if (std::iscntrl(static_cast<unsigned char>(line[at]))) {
            line[at] = ' ';
        }
    }
    return line;
}

/// An empty line would end the headers, and start the body.
bool has_empty_line(std::string_view headers) {
    if (!headers.empty() && (headers[0] <= ' ' || headers[0] == ':')) return true;
    for (size_t at = 0; (at = headers.find_first_of("\r\n", at)) != not_found;) {
        at += 1 + headers.substr(at).starts_with("\r\n");
        if (at == headers.size() || headers[at] == '\r' || headers[at] == '\n') return true;
    }
    return false;
}

bool mail(Path to, Path subject, Path message, Value headers, Path parameters) {
    return send_mail(to, subject, message, mail_header_lines(headers, 4), parameters);
}

constexpr BuiltinFunction functions[] = {
    function<mail>("mail(string $to, string $subject, string $message, array|string $additional_headers = [], string "
                   "$additional_params = \"\"): bool"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

std::string_view mail_line_end() {
    const std::string_view mode = setting_text("mail.cr_lf_mode");
    return mode == "crlf" && !setting_flag("mail.mixed_lf_and_crlf") ? "\r\n" : "\n";
}

std::string mail_header_lines(Value headers, uint32_t argument) {
    if (headers.is_string()) {
        if (headers.as_string()->view().find('\0') != not_found)
            throw_argument_error(argument, "must not contain any null bytes");
        return std::string(without_trailing_space(headers.as_string()->view()));
    }
    std::string lines;
    for (const auto [key, value] : *headers.as_array()) {
        if (key.is_int()) throw_type_error("Header name cannot be numeric, {} given", key.as_int());
        add_headers(lines, key.as_string()->view(), value.deref());
    }
    return lines;
}

bool send_mail(std::string_view to, std::string_view subject, std::string_view message, std::string_view headers,
               std::string_view parameters) {
    if (has_empty_line(headers))
        return function_warning("Multiple or malformed newlines found in additional_header"), false;
    std::string command(setting_text("sendmail_path"));
    if (const std::string_view forced = setting_text("mail.force_extra_parameters"); !forced.empty())
        parameters = forced;
    if (!parameters.empty())
        (command += ' ') += to_string(call_builtin("escapeshellcmd", String::make(parameters)))->view();
    const std::string_view end = mail_line_end();
    const std::string text = fmt::format("To: {1}{0}Subject: {2}{0}{3}{4}{0}{5}{0}", end, as_one_header(to),
                                         as_one_header(subject), headers, headers.empty() ? "" : end, message);
    flush_output();
    std::FILE* program = popen(command.c_str(), "we");
    if (!program) return function_warning("Could not execute mail delivery program '{}'", command), false;
    std::fwrite(text.data(), 1, text.size(), program);
    const int status = pclose(program);
    return WIFEXITED(status) && (WEXITSTATUS(status) == EX_OK || WEXITSTATUS(status) == EX_TEMPFAIL);
}

} // namespace zou
