#include "sapi/web/http_response.h"

#include "base/ascii.h"
#include "ext/standard/headers.h"
#include "runtime/errors.h"
#include "runtime/output.h"
#include "runtime/real_paths.h"
#include "runtime/symbols.h"
#include "sapi/script.h"
#include "sapi/web/document_root.h"
#include "sapi/web/status.h"
#include "sapi/web/web_request.h"
#include "vm/loader.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/socket.h>
#include <sys/stat.h>

namespace zou::sapi {

namespace {

constexpr size_t block_size = 1 << 16;

std::string escaped(std::string_view text) {
    std::string html;
    for (const char c : text)
        std::string_view("&<>\"'").find(c) == text.npos ? html += c : html += fmt::format("&#{};", int{c});
    return html;
}

/// A line of the log stays one line, and sends a terminal no commands.
std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return text;
}

std::string status_line_for(std::string_view version, int64_t status) {
    return fmt::format("{} {} {}", version, status,
                       reason_for(status).empty() ? "Unknown Status Code" : reason_for(status));
}

std::string date_line() {
    return fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} GMT\r\n", fmt::gmtime(std::time(nullptr)));
}

/// The headers that describe it, and the page.
std::pair<std::string, std::string> error_page(int status, std::string_view explanation) {
    std::string page = fmt::format(
        "<!doctype html><html><head><title>{0} {1}</title></head><body><h1>{1}</h1><p>{2}</p></body></html>", status,
        reason_for(status), explanation);
    return {fmt::format("Content-Type: text/html; charset=UTF-8\r\nContent-Length: {}\r\n", page.size()),
            std::move(page)};
}

class HttpExchange final : public Exchange {
public:
    HttpExchange(const Site& site, Connection& client, HttpRequest request)
        : site_(site), client_(client), request_(std::move(request)), peer_(Endpoint::of_peer(client.socket())) {
        // A proxy is sent the whole URL.
        if (const size_t scheme = request_.target.find("://"); scheme < request_.target.find('/'))
            request_.target.erase(0, request_.target.find('/', scheme + 3));
        document_ = find_document(site.root, request_.target.substr(0, request_.target.find_first_of("?#")));
    }

    void answer() {
        if (!request_.has_known_method) {
            send_error(501, "Request method not supported.");
        } else if (!site_.router.empty() || document_.is_script()) {
            describe_request();
            serve(*this, [] {}, [this] { run_scripts(); });
        }
        if (!is_finished) send_file();
        if (site_.is_quiet || has_router_answered_) return;
        Site::log(fmt::format("{} [{}]: {} {}{}{}", peer_.text(), status, request_.method, printable(request_.target),
                              fatal_error.empty() ? "" : " - ", fatal_error));
    }

    Pairs request_headers() const override { return request_.headers; }

    size_t read_body(std::span<char> into) override {
        const size_t count = request_.body.copy(into.data(), into.size(), body_read_);
        return body_read_ += count, count;
    }

    void fix_head() override {
        if (is_left_to_file_) return;
        add_default_content_type();
        std::string headers;
        for (const std::string& line : response_headers()) headers.append(line).append("\r\n");
        start(headers);
    }

    void write(std::string_view bytes) override {
        if (is_finished || is_left_to_file_ || request_.method == "HEAD") return;
        if ((unsent_ += bytes).size() >= block_size) flush();
    }

    void flush() override {
        is_aborted = is_aborted || !client_.send(unsent_);
        unsent_.clear();
    }

    void finish() override {
        if (is_left_to_file_ || std::exchange(is_finished, true)) return;
        flush();
        shutdown(client_.socket(), SHUT_WR);
    }

    void log(std::string_view message) override { Site::log(message); }

private:
    void describe_request() {
        const std::string& target = request_.target;
        const bool is_found = !document_.file.empty();
        variables = {{"DOCUMENT_ROOT", site_.root},
                     {"REMOTE_ADDR", peer_.host},
                     {"REMOTE_PORT", peer_.port},
                     {"SERVER_SOFTWARE", fmt::format("PHP/{} (Development Server)",
                                                     find_fixed_builtin_constant("PHP_VERSION").as_string()->view())},
                     {"SERVER_PROTOCOL", request_.version},
                     {"SERVER_NAME", site_.endpoint.host},
                     {"SERVER_PORT", site_.endpoint.port},
                     {"REQUEST_URI", target},
                     {"REQUEST_METHOD", request_.method},
                     {"SCRIPT_NAME", document_.name},
                     {"SCRIPT_FILENAME", is_found ? document_.file : site_.router}};
        if (!document_.path_info.empty()) variables.emplace_back("PATH_INFO", document_.path_info);
        variables.emplace_back("PHP_SELF", document_.name + document_.path_info);
        if (const size_t mark = target.find('?'); mark < target.find('#') && mark + 1 < target.size())
            variables.emplace_back("QUERY_STRING", target.substr(0, target.find('#')).substr(mark + 1));
        for (auto [name, value] : request_.headers) {
            for (char& c : name) c = c == '-' || c == '.' ? '_' : to_upper(c);
            if (name == "CONTENT_TYPE" || name == "CONTENT_LENGTH") variables.emplace_back(name, value);
            // Libraries would take HTTP_PROXY for the variable of the environment.
            if (name != "PROXY") variables.emplace_back("HTTP_" + name, std::move(value));
        }
    }

    void run_scripts() {
        if (!site_.router.empty()) {
            has_router_answered_ = true;
            include_configured_file("auto_prepend_file");
            if (!run_file(String::make(site_.router), Inclusion::Require, {&global_variable_table()}).is_false())
                return;
            has_router_answered_ = false;
        }
        is_left_to_file_ = !document_.is_script() && !output_start();
        if (document_.is_script() && !run_web_script(document_.file))
            zou::fatal_error("Failed opening required '{}'", document_.file);
    }

    void start(std::string_view headers) {
        const auto has = [lower = "\n" + to_lower(headers)](const char* start) {
            return lower.find(start) != lower.npos;
        };
        unsent_ = (status_line.empty() ? status_line_for(request_.version, status) : status_line) + "\r\n";
        for (const auto& [name, value] : request_.headers)
            if (equals_ignoring_case(name, "Host")) unsent_ += "Host: " + value + "\r\n";
        unsent_ += fmt::format("{}Connection: close\r\n{}\r\n", has("\ndate:") ? "" : date_line(), headers);
    }

    void send_error(int number, std::string_view explanation, std::string_view more_headers = {}) {
        status = number;
        const auto [headers, page] = error_page(number, explanation);
        start(headers + std::string(more_headers));
        write(page);
        finish();
    }

    void send_file() {
        is_left_to_file_ = false;
        status_line.clear();
        const Descriptor file(open(document_.file.c_str(), O_RDONLY | O_CLOEXEC));
        struct stat about{};
        if (!file || fstat(file.number(), &about) != 0) {
            fatal_error = std::strerror(errno);
            return send_error(404, fmt::format("The requested resource <code>{}</code> was not found on this server.",
                                               escaped(request_.target)));
        }
        if (request_.method == "PUT" || request_.method == "DELETE" || request_.method == "PATCH")
            return send_error(405, "Requested method not allowed.", "Allow: GET, HEAD, POST\r\n");
        status = 200;
        const std::string type = media_type_of(document_.file);
        start(fmt::format("{}Content-Length: {}\r\n", type.empty() ? "" : "Content-Type: " + type + "\r\n",
                          about.st_size));
        char block[block_size];
        for (ssize_t count;
             !is_aborted && request_.method != "HEAD" && (count = read(file.number(), block, sizeof block)) > 0;)
            write({block, static_cast<size_t>(count)});
        finish();
    }

    const Site& site_;
    Connection& client_;
    HttpRequest request_;
    Endpoint peer_;
    Document document_;
    std::string unsent_;
    size_t body_read_ = 0;
    bool is_left_to_file_ = false, has_router_answered_ = false;
};

} // namespace

void Site::log(std::string_view message) {
    fmt::print(stderr, "[{:%a %b %e %H:%M:%S %Y}] {}\n", fmt::localtime(std::time(nullptr)), message);
}

void respond(const Site& site, Connection& client, HttpRequest request) {
    HttpExchange(site, client, std::move(request)).answer();
}

void refuse(Connection& client, int status, std::string_view explanation) {
    const auto [headers, page] = error_page(status, explanation);
    client.send(fmt::format("{}\r\n{}Connection: close\r\n{}\r\n{}", status_line_for("HTTP/1.1", status), date_line(),
                            headers, page));
    Site::log(fmt::format("{} Invalid request ({})", Endpoint::of_peer(client.socket()).text(), explanation));
}

} // namespace zou::sapi
