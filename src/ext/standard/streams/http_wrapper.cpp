// Reading http:// and https:// URLs.
#include "ext/native_state.h"
#include "ext/standard/encodings.h"
#include "ext/standard/streams/convert_filters.h"
#include "ext/standard/streams/socket.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

#include <algorithm>

namespace zou {

namespace {

enum Event { Connected = 2, AuthRequired, MimeType, FileSize, Redirected, Progress, Completed, Failure, AuthResult };

void notify(Resource* context, Event event, Value message = {}, int code = 0, int64_t done = 0, int64_t size = 0) {
    const Callable callback = resource_as<StreamContext>(context).notifier;
    const Value arguments[] = {static_cast<int>(event), event >= Failure ? 2 : 0, message, code, done, size};
    if (callback) call(callback, arguments);
}

struct LastResponse {
    Owned headers;
};
constexpr RequestLocal<LastResponse> last_response;

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(ByteSet(" \t\r\n").span(text));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::string_view take_line(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return line;
}

/// The value of a header line, if it has that name.
std::optional<std::string_view> value_of(std::string_view line, std::string_view name) {
    if (line.find(':') != name.size() || !equals_ignoring_case(line.substr(0, name.size()), name)) return {};
    return trimmed(line.substr(name.size() + 1));
}

/// A request, and those that it is redirected to.
class Exchange {
public:
    explicit Exchange(const OpenRequest& request)
        : url_(request.url), context_(context_argument(request.context)), method_(text_option("method", "GET")),
          content_(text_option("content")) {}

    std::unique_ptr<Stream> run(std::string& error) {
        const Owned most = option("max_redirects");
        for (int64_t left = most.is_null() ? 20 : to_int(most); left > 0; --left) {
            std::unique_ptr<SocketStream> stream = connect(error);
            if (!stream) return nullptr;
            stream->write(request_text());
            if (!read_head(*stream)) return error = "HTTP request failed!", nullptr;
            if (is_redirected() && !(left == 1 && ignores_errors)) {
                follow();
                continue;
            }
            if (status_ / 100 != 2 && status_ / 100 != 3 && status_ != 101 && !ignores_errors) {
                notify(context_, status_ == 403 ? AuthResult : Failure, String::make(status_line_), status_);
                return error = "HTTP request failed! " + status_line_, nullptr;
            }
            start_body(*stream);
            return stream;
        }
        return error = "Redirection limit reached, aborting", nullptr;
    }

    ArrayRc headers;
    bool ignores_errors = false;

    Owned option(const char* name) const { return context_option(context_, "http", name); }

private:
    std::string text_option(const char* name, std::string_view otherwise = "") const {
        const Owned value = option(name);
        return std::string(value.is_string() && value.as_string()->size() ? value.as_string()->view() : otherwise);
    }

    std::string part(const char* name, std::string_view otherwise = "") const {
        const Value value = parts_->get(intern(name));
        return std::string(value.is_undef() ? otherwise : to_string(value)->view());
    }

    bool is_secure() const { return equals_ignoring_case(part("scheme"), "https"); }
    std::string usual_port() const { return is_secure() ? "443" : "80"; }
    std::string port() const { return part("port", usual_port()); }
    std::string host() const { return part("host") + (port() == usual_port() ? "" : ':' + port()); }
    bool is_tunnelled() const { return is_secure() && !text_option("proxy").empty(); }

    /// Asks a proxy for a connection to the host, and shakes hands with that.
    bool open_tunnel(SocketStream& stream) const {
        std::string text = fmt::format("CONNECT {}:{} HTTP/1.0\r\n", part("host"), port());
        const std::string own = own_headers();
        for (std::string_view rest = own; !rest.empty();) {
            if (const std::string_view line = take_line(rest); value_of(line, "Proxy-Authorization"))
                (text += trimmed(line)) += "\r\n";
        }
        stream.write(text + "\r\n");
        read_header_lines(stream);
        stream.host = host_in(host());
        // What has come so far is not from the host, and must not pass for its response.
        return !stream.unread_size() && stream.start_encryption(crypto_method::any_tls | crypto_method::client) == true;
    }

    std::unique_ptr<SocketStream> connect(std::string& error) {
        const Owned parts = call_builtin("parse_url", String::make(url_));
        parts_ = parts.is_array() ? parts.as_array() : Array::empty();
        if (part("host").empty() || !(is_secure() || equals_ignoring_case(part("scheme"), "http"))) return nullptr;
        const std::string address =
            text_option("proxy", fmt::format("{}://{}:{}", is_secure() ? "ssl" : "tcp", part("host"), port()));
        const Owned timeout = option("timeout");
        const SocketRequest request{.address = address,
                                    .context = context_,
                                    .timeout = timeout.is_null() ? default_socket_timeout() : to_float(timeout),
                                    .connects = true};
        SocketError failure;
        std::unique_ptr<SocketStream> stream = open_socket(request, failure);
        if (!stream) return error = failure.message, nullptr;
        stream->timeout = request.timeout;
        if (is_tunnelled() && !open_tunnel(*stream))
            return error = "Cannot connect to HTTPS server through proxy", nullptr;
        return notify(context_, Connected), std::move(stream);
    }

    std::string own_headers() const {
        const Owned given = option("header");
        if (!given.is_array()) return std::string(trimmed(text_option("header")));
        std::string lines;
        for (const auto entry : *given.as_array()) {
            if (entry.value.deref().is_string()) (lines += entry.value.deref().as_string()->view()) += "\r\n";
        }
        return std::string(trimmed(lines));
    }

    std::string request_text() const {
        std::string target = part("path", "/") + (parts_->contains("query"_s) ? '?' + part("query") : "");
        if (to_bool(option("request_fulluri"))) target = url_;
        const Owned version = option("protocol_version");
        std::string text =
            fmt::format("{} {} HTTP/{:.1f}\r\n", method_, target, version.is_null() ? 1.1 : to_float(version));
        const std::string own = own_headers(), lower = to_lower('\n' + own);
        const auto add = [&](std::string_view name, std::string_view value) {
            const bool is_wanted = !value.empty() && lower.find('\n' + to_lower(name) + ':') == not_found;
            if (is_wanted) text += fmt::format("{}: {}\r\n", name, value);
            return is_wanted;
        };
        if (parts_->contains("user"_s)) {
            const Rc<String> credentials =
                call_builtin("rawurldecode", String::make(part("user") + ':' + part("pass"))).as_string();
            if (add("Authorization", fmt::format("Basic {}", base64_encode(credentials->view())->view())))
                notify(context_, AuthRequired);
        }
        add("From", setting_text("from"));
        add("Host", host());
        add("Connection", "close");
        add("User-Agent", text_option("user_agent", setting_text("user_agent")));
        if (!content_.empty()) add("Content-Length", fmt::format("{}", content_.size()));
        for (std::string_view rest = own; !rest.empty();) {
            const std::string_view line = take_line(rest);
            if (is_tunnelled() && value_of(line, "Proxy-Authorization")) continue;
            if (!has_dropped_content_ || !(value_of(line, "Content-Length") || value_of(line, "Content-Type")))
                (text += line) += rest.empty() ? "\r\n" : "\n";
        }
        if (!content_.empty() && add("Content-Type", "application/x-www-form-urlencoded"))
            function_notice("Content-type not specified assuming application/x-www-form-urlencoded");
        return text + "\r\n" + content_;
    }

    /// Up to the empty line, with folded ones joined.
    static std::vector<std::string> read_header_lines(Stream& stream) {
        std::vector<std::string> lines;
        for (Rc<String> line; (line = stream.read_line()) && line->view() != "\r\n" && line->view() != "\n";) {
            const bool is_folded = is_space(line->data()[0]) && !lines.empty();
            (is_folded ? lines.back() += ' ' : lines.emplace_back()) += trimmed(line->view());
        }
        return lines;
    }

    bool read_head(Stream& stream) {
        std::vector<std::string> lines;
        do {
            const Rc<String> first = stream.read_line();
            if (!first) return false;
            status_line_ = first->view();
            status_ = first->size() > 9 ? std::atoi(first->data() + 9) : 0;
            lines = read_header_lines(stream);
        } while (status_ / 100 == 1 && status_ != 101);
        headers.append(String::make(trimmed(status_line_)));
        location_.clear();
        is_chunked_ = false;
        size_ = 0;
        const bool decodes = option("auto_decode").is_null() || to_bool(option("auto_decode"));
        for (const std::string& line : lines) {
            if (const auto place = value_of(line, "Location")) location_ = *place;
            if (const auto type = value_of(line, "Content-Type")) notify(context_, MimeType, String::make(*type));
            if (const auto size = value_of(line, "Content-Length"))
                notify(context_, FileSize, String::make(line), 0, 0, size_ = std::atoll(size->data()));
            if (decodes && equals_ignoring_case(value_of(line, "Transfer-Encoding").value_or(""), "chunked")) {
                is_chunked_ = true;
            } else {
                headers.append(String::make(line));
            }
        }
        return true;
    }

    bool is_redirected() const {
        const Owned follows = option("follow_location");
        const bool is_usual = (status_ >= 300 && status_ <= 303) || status_ == 307 || status_ == 308;
        return !location_.empty() && (follows.is_null() ? is_usual : to_bool(follows));
    }

    void follow() {
        notify(context_, Redirected, String::make(location_));
        const std::string path = part("path", "/");
        const bool is_absolute = std::string_view(location_).substr(0, 8).find("://") != not_found;
        const std::string directory = location_[0] == '/' ? "" : path.substr(0, path.rfind('/') + 1);
        url_ = is_absolute ? location_ : part("scheme") + "://" + host() + directory + location_;
        if (status_ == 307 || status_ == 308) return;
        if (method_ != "HEAD") method_ = "GET";
        content_.clear();
        has_dropped_content_ = true;
    }

    void start_body(SocketStream& stream) const {
        if (is_chunked_) stream.refilter(*stream.read_filters.emplace_back(make_dechunk_filter()));
        stream.start_content(headers);
        if (resource_as<StreamContext>(context_).notification.is_null()) return;
        stream.after_read = [context = Rc(context_), size = size_, done = int64_t{0}](size_t count) mutable {
            done += static_cast<int64_t>(count);
            notify(context, count ? Progress : Completed, {}, 0, done, size);
        };
        notify(context_, Progress, {}, 0, 0, size_);
        if (stream.unread_size()) stream.after_read(stream.unread_size());
    }

    std::string url_;
    Resource* context_;
    std::string method_, content_, status_line_, location_;
    ArrayRc parts_;
    int64_t size_ = 0;
    int status_ = 0;
    bool is_chunked_ = false, has_dropped_content_ = false;
};

class HttpWrapper final : public StreamWrapper {
public:
    constexpr HttpWrapper() : StreamWrapper("http") { is_remote = true; }

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string& error) override {
        if (request.mode.find_first_of("awx+") != not_found)
            return error = "HTTP wrapper does not support writeable connections", nullptr;
        last_response->headers = Owned();
        Exchange exchange(request);
        exchange.ignores_errors = request.wants_only_headers || to_bool(exchange.option("ignore_errors"));
        std::unique_ptr<Stream> stream = exchange.run(error);
        if (stream) stream->mode = request.mode;
        if (exchange.headers->is_empty()) return stream;
        last_response->headers = exchange.headers;
        Frame* caller = current_user_frame();
        if (caller && caller->function->is(modifier::dynamic_scope | modifier::top_level))
            replace(variables_of(caller).cell("http_response_header"_s), exchange.headers);
        return stream;
    }
};

constinit HttpWrapper http;

ArrayRc by_name(const Array* lines) {
    ArrayRc named;
    for (const auto entry : *lines) {
        const std::string_view line = entry.value.as_string()->view();
        const size_t colon = line.find(':');
        if (colon == not_found) {
            named.append(entry.value);
            continue;
        }
        Value& known = named.cell(String::make(line.substr(0, colon)));
        const Rc<String> value = String::make(trimmed(line.substr(colon + 1)));
        if (known.is_string()) replace(known, to_array_of_one(known));
        known.is_null() ? replace(known, value) : static_cast<void>(ArrayRc::in(known).append(value));
    }
    return named;
}

Owned get_headers(Path url, bool is_associative, Resource* context) {
    std::string name(url);
    const StreamWrapper& wrapper = wrapper_for(name, true);
    if (!wrapper.is_remote) return function_warning("This function may only be used against URLs"), false;
    if (!open_stream({.url = name, .mode = "r", .context = context, .wants_only_headers = true}) || &wrapper != &http)
        return false;
    return is_associative ? Owned(by_name(last_response->headers.as_array())) : last_response->headers;
}

Owned last_headers() { return last_response->headers; }
void clear_last_headers() { last_response->headers = Owned(); }

constexpr BuiltinFunction functions[] = {
    function<get_headers>("get_headers(string $url, bool $associative = false, $context = null): array|false"),
    function<last_headers>("http_get_last_response_headers(): ?array"),
    function<clear_last_headers>("http_clear_last_response_headers(): void"),
};
constexpr BuiltinConstant constants[] = {
    constant("STREAM_NOTIFY_CONNECT", 2),       constant("STREAM_NOTIFY_AUTH_REQUIRED", 3),
    constant("STREAM_NOTIFY_AUTH_RESULT", 10),  constant("STREAM_NOTIFY_MIME_TYPE_IS", 4),
    constant("STREAM_NOTIFY_FILE_SIZE_IS", 5),  constant("STREAM_NOTIFY_REDIRECTED", 6),
    constant("STREAM_NOTIFY_PROGRESS", 7),      constant("STREAM_NOTIFY_FAILURE", 9),
    constant("STREAM_NOTIFY_COMPLETED", 8),     constant("STREAM_NOTIFY_RESOLVE", 1),
    constant("STREAM_NOTIFY_SEVERITY_INFO", 0), constant("STREAM_NOTIFY_SEVERITY_WARN", 1),
    constant("STREAM_NOTIFY_SEVERITY_ERR", 2),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

StreamWrapper& http_wrapper() { return http; }

} // namespace zou
