// The status and the headers of the response. The command line keeps them, but sends none.
#include "ext/standard/headers.h"

#include "ext/date/moment.h"
#include "ext/standard/encodings.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/exchange.h"
#include "runtime/output.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"

#include <vector>

namespace zou {

namespace {

struct Response {
    int64_t status = 0;
    std::vector<std::string> headers;
    std::optional<std::string> media_type;
    Callable callback;
};
constexpr RequestLocal<Response> response;

int64_t& response_status() { return web_exchange ? web_exchange->status : response->status; }

void set_status(int64_t status) {
    if (std::exchange(response_status(), status) != status && web_exchange) web_exchange->status_line.clear();
}

/// The line for a media type, with the default charset if it is text without one.
std::string content_type_line(std::string_view type, std::string_view separator) {
    const std::string_view charset = setting_text("default_charset");
    if (charset.empty() || !type.starts_with("text/") || type.find("charset=") != not_found) return "";
    return fmt::format("Content-type: {}{}charset={}", type, separator, charset);
}

bool can_change_headers() {
    const std::optional<SourcePosition> start = output_start();
    if (start && start->line == 0 && web_exchange) {
        warning("Cannot modify header information - headers already sent");
    } else if (start) {
        warning("Cannot modify header information - headers already sent by (output started at {}:{})", start->file,
                start->line);
    }
    return !start;
}

void remove_headers_named(std::string_view name) {
    std::erase_if(response->headers,
                  [&](std::string_view line) { return equals_ignoring_case(line.substr(0, line.find(':')), name); });
}

void header(std::string_view line, bool replaces, int64_t status) {
    if (!can_change_headers() || line.empty()) return;
    line = line.substr(0, line.find_last_not_of(" \t\n\r\v\f") + 1);
    if (line.find_first_of("\r\n") != not_found)
        return warning("Header may not contain more than a single header, new line detected");
    if (line.find('\0') != not_found) return warning("Header may not contain NUL bytes");
    const std::string_view name = line.substr(0, line.find(':'));
    if (equals_ignoring_case(line.substr(0, 5), "HTTP/")) {
        set_status(line.find(' ') == not_found ? 200 : std::atoi(line.data() + line.find(' ')));
        if (web_exchange) web_exchange->status_line = line;
    } else {
        if (replaces) remove_headers_named(name);
        std::string completed;
        if (name.size() < line.size() && equals_ignoring_case(name, "Content-Type")) {
            const std::string_view type =
                line.substr(std::min(line.find_first_not_of(' ', name.size() + 1), line.size()));
            if (!response->media_type) response->media_type = type.substr(0, type.find(';'));
            if (type.empty()) return;
            completed = content_type_line(type, ";");
        }
        response->headers.emplace_back(completed.empty() ? line : completed);
    }
    if (equals_ignoring_case(name, "Location") && response_status() != 201 && response_status() / 100 != 3)
        set_status(302);
    if (equals_ignoring_case(name, "WWW-Authenticate")) set_status(401);
    if (status) set_status(status);
}

void header_remove(String* name) {
    if (!can_change_headers()) return;
    if (!name) return response->headers.clear();
    if (name->view().find(':') != not_found) return warning("Header to delete may not contain colon.");
    remove_headers_named(name->view());
}

bool header_register_callback(const Callable& callback) {
    if (output_start()) return true;
    response->callback = callback;
    before_headers = [] {
        if (const Callable registered = response->callback) call(registered);
    };
    return true;
}

bool headers_sent(ByReference file, ByReference line) {
    const std::optional<SourcePosition> start = output_start();
    file.assign(String::make(start ? start->file : ""));
    line.assign(start ? start->line : 0);
    return start.has_value();
}

ArrayRc headers_list() {
    ArrayRc lines;
    if (!web_exchange) return lines;
    for (const std::string& line : response->headers) lines.append(String::make(line));
    return lines;
}

Value http_response_code(int64_t status) {
    if (status == 0) return response_status() ? Value(response_status()) : false;
    if (const std::optional<SourcePosition> start = output_start()) {
        function_warning("Cannot set response code - headers already sent (output started at {}:{})", start->file,
                         start->line);
        return false;
    }
    if (web_exchange && !web_exchange->status_line.empty())
        function_warning("Calling http_response_code() after header('HTTP/...') has no effect");
    const int64_t old = std::exchange(response_status(), status);
    return old ? Value(old) : true;
}

struct Cookie {
    int64_t expires = 0;
    std::string path, domain, same_site;
    bool is_secure = false, is_http_only = false, is_partitioned = false;

    void read_options(const Array* options, std::string_view function) {
        for (const auto [key, value] : *options) {
            if (key.is_int()) throw_value_error("{}(): option array cannot have numeric keys", function);
            const std::string name = to_lower(key.as_string()->view());
            if (name == "expires") {
                expires = to_int(value);
            } else if (name == "path" || name == "domain" || name == "samesite") {
                (name == "path" ? path : name == "domain" ? domain : same_site) = to_string(value)->view();
            } else if (name == "secure" || name == "httponly" || name == "partitioned") {
                (name == "secure" ? is_secure : name == "httponly" ? is_http_only : is_partitioned) = to_bool(value);
            } else {
                throw_value_error("{}(): option \"{}\" is invalid", function, key.as_string()->view());
            }
        }
    }

    std::string attributes(std::string_view function) const {
        if (is_partitioned && !is_secure)
            throw_value_error("{}(): \"partitioned\" option cannot be used without \"secure\" option", function);
        const auto attribute = [](const char* name, const std::string& value) {
            return value.empty() ? "" : name + value;
        };
        return attribute("; path=", path) + attribute("; domain=", domain) + (is_secure ? "; secure" : "") +
               (is_http_only ? "; HttpOnly" : "") + attribute("; SameSite=", same_site) +
               (is_partitioned ? "; Partitioned" : "");
    }
};

constexpr const char* forbidden_in_cookies = R"(",", ";", " ", "\t", "\r", "\n", "\013", or "\014")";

bool breaks_cookie(std::string_view text) { return text.find_first_of(",; \t\r\n\v\f") != not_found; }

template <bool is_raw>
bool set_cookie(std::string_view name, String* value, Value options, std::string_view path, std::string_view domain,
                bool is_secure, bool is_http_only) {
    const std::string_view function = request.frame->function->name->view();
    Cookie cookie{
        options.is_int() ? options.as_int() : 0, std::string(path), std::string(domain), "", is_secure, is_http_only};
    if (options.is_array() && passed_argument_count() != 3) {
        throw_as("ArgumentCountError",
                 "{}(): Expects exactly 3 arguments when argument #3 ($expires_or_options) is an array", function);
    }
    if (options.is_array()) cookie.read_options(options.as_array(), function);
    if (name.empty()) throw_argument_error(1, "must not be empty");
    if (breaks_cookie(name) || name.find('=') != not_found)
        throw_argument_error(1, "cannot contain \"=\", {}", forbidden_in_cookies);
    if (is_raw && breaks_cookie(value->view())) throw_argument_error(2, "cannot contain {}", forbidden_in_cookies);
    if (breaks_cookie(cookie.path) || breaks_cookie(cookie.domain)) {
        throw_value_error("{}(): \"{}\" option cannot contain {}", function,
                          breaks_cookie(cookie.path) ? "path" : "domain", forbidden_in_cookies);
    }
    if (cookie.expires >= date::Civil{10000, 1, 1}.seconds())
        throw_value_error("{}(): \"expires\" option cannot have a year greater than 9999", function);

    const bool deletes = value->size() == 0;
    std::string line =
        fmt::format("Set-Cookie: {}={}", name, deletes ? "deleted" : (is_raw ? Rc(value) : encode_url(value))->view());
    if (const date::Moment end{deletes ? 1 : cookie.expires, 0, date::TimeZone::utc()}; end.timestamp > 0) {
        line += fmt::format("; expires={} GMT; Max-Age={}", end.format("D, d M Y H:i:s")->view(),
                            std::max<int64_t>(end.timestamp - date::Moment::now({}).timestamp, 0));
    }
    header(line + cookie.attributes(function), false, 0);
    return !output_start();
}

constexpr BuiltinFunction functions[] = {
    function<header>("header(string $header, bool $replace = true, int $response_code = 0): void"),
    function<header_remove>("header_remove(?string $name = null): void"),
    function<header_register_callback>("header_register_callback(callable $callback): bool"),
    function<headers_sent>("headers_sent(&$filename = null, &$line = null): bool"),
    function<headers_list>("headers_list(): array"),
    function<http_response_code>("http_response_code(int $response_code = 0): int|bool"),
    function<set_cookie<false>>("setcookie(string $name, string $value = '', array|int $expires_or_options = 0, string "
                                "$path = '', string $domain = '', bool $secure = false, bool $httponly = false): bool"),
    function<set_cookie<true>>(
        "setrawcookie(string $name, string $value = '', array|int $expires_or_options = 0, string $path = '', string "
        "$domain = '', bool $secure = false, bool $httponly = false): bool"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

void remove_headers_starting_with(std::string_view start) {
    std::erase_if(response->headers, [start](std::string_view line) { return line.starts_with(start); });
}

std::optional<std::string> declared_media_type() { return response->media_type; }

void add_signature_header() {
    if (setting_flag("expose_php"))
        response->headers.push_back(
            fmt::format("X-Powered-By: PHP/{}", find_fixed_builtin_constant("PHP_VERSION").as_string()->view()));
}

void add_default_content_type() {
    const std::string_view type = setting_text("default_mimetype");
    if (response->media_type || type.empty()) return;
    const std::string line = content_type_line(type, "; ");
    // These settings can be changed by a script, perhaps to what a client has sent.
    if (line.find_first_of("\r\n") == not_found && type.find_first_of("\r\n") == not_found)
        response->headers.push_back(line.empty() ? fmt::format("Content-type: {}", type) : line);
}

void set_header(std::string_view line, bool replaces) { header(line, replaces, 0); }

std::span<const std::string> response_headers() { return response->headers; }

} // namespace zou
