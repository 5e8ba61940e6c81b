#include "sapi/fpm/worker.h"

#include "base/ascii.h"
#include "ext/standard/headers.h"
#include "runtime/builtin.h"
#include "runtime/output.h"
#include "runtime/real_paths.h"
#include "sapi/fpm/access_log.h"
#include "sapi/fpm/records.h"
#include "sapi/fpm/user_ini.h"
#include "sapi/web/status.h"
#include "sapi/web/web_request.h"

#include <algorithm>
#include <csignal>
#include <poll.h>
#include <sys/epoll.h>

namespace zou::sapi::fpm {

namespace {

constexpr int patience_in_seconds = 60;
constexpr size_t most_unsent = 1 << 16, most_early_errors = 1 << 20;

constinit const WorkerPlace* place = nullptr;

/// Has the kernel kill the process, whatever it is doing then.
class Deadline {
public:
    Deadline() {
        sigevent event{.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
        if (place->pool.terminate_timeout.count()) timer_create(CLOCK_MONOTONIC, &event, &timer_);
    }

    void start() const { set(place->pool.terminate_timeout.count()); }
    void stop() const { set(0); }

private:
    void set(int64_t seconds) const {
        const itimerspec when{.it_value = {.tv_sec = seconds}};
        if (place->pool.terminate_timeout.count()) timer_settime(timer_, 0, &when, nullptr);
    }

    timer_t timer_{};
};

class FastCgiExchange final : public Exchange {
public:
    FastCgiExchange(RecordStream& stream, Pairs sent, const Deadline& deadline) : stream_(stream), deadline_(deadline) {
        variables = std::move(sent);
        // Libraries would take it for the variable of the environment.
        std::erase_if(variables, [](const auto& pair) { return pair.first == "HTTP_PROXY"; });
        is_head_request_ = variable("REQUEST_METHOD") == "HEAD";
    }

    void answer() {
        find_script();
        variables.emplace_back("FCGI_ROLE", "RESPONDER");
        const std::string_view name = variable("SCRIPT_NAME"), rest = variable("PATH_INFO");
        variables.emplace_back("PHP_SELF", std::string(name).append(name == rest ? "" : rest));
        serve(*this, [this] { apply_request_settings(*this, script_); }, [this] { respond(); });
    }

    Pairs request_headers() const override {
        Pairs headers;
        for (const auto& [name, value] : variables) {
            if (!name.starts_with("HTTP_") && name != "CONTENT_TYPE" && name != "CONTENT_LENGTH") continue;
            std::string words = name.substr(name.starts_with("HTTP_") ? 5 : 0);
            for (size_t i = 1; i < words.size(); ++i)
                words[i] = words[i] == '_' ? '-' : words[i - 1] == '-' ? words[i] : to_lower(words[i]);
            headers.emplace_back(std::move(words), value);
        }
        return headers;
    }

    size_t read_body(std::span<char> into) override { return is_finished ? 0 : stream_.read_body(into); }

    void fix_head() override {
        if (status != 304) add_default_content_type();
        const auto is_status = [](std::string_view line) { return equals_ignoring_case(line.substr(0, 7), "Status:"); };
        const std::span<const std::string> lines = response_headers();
        const auto own_status = std::ranges::find_if(lines, is_status);
        std::string head;
        if (const size_t space = status_line.find(' '); space != status_line.npos && status != 200) {
            head = "Status:" + status_line.substr(space) + "\r\n";
        } else if (own_status != lines.end()) {
            head = *own_status + "\r\n";
        } else if (status != 200) {
            head = fmt::format("Status: {}{}{}\r\n", status, reason_for(status).empty() ? "" : " ", reason_for(status));
        }
        for (const std::string& line : lines)
            if (!line.empty() && !is_status(line)) head.append(line).append("\r\n");
        if (is_finished) return;
        // nginx reads a head, and the errors before it, into 4 KB; it fails the request if the head crosses their end.
        // But it may not read what follows the head, so errors go first while they fit.
        constexpr size_t room_for_head = 4000;
        if (unsent_errors_.size() + head.size() <= room_for_head) send_errors();
        stream_.write(RecordStream::Output::Response, head + "\r\n");
        has_written_head_ = true;
        send_errors();
    }

    void write(std::string_view bytes) override {
        for (; !bytes.empty() && !is_finished && !is_head_request_;
             bytes.remove_prefix(std::min(bytes.size(), most_unsent))) {
            stream_.write(RecordStream::Output::Response, bytes.substr(0, most_unsent));
            if (stream_.unsent_size() >= most_unsent) flush();
        }
    }

    void flush() override { is_aborted = !is_finished && !stream_.flush(); }

    void finish() override {
        place->state.peak_memory = heap::peak_bytes();
        if (std::exchange(is_finished, true)) return;
        send_errors();
        stream_.end_request();
        if (!place->pool.tracks_finished) deadline_.stop();
    }

    void log(std::string_view message) override {
        const std::string line = fmt::format("PHP message: {}\n", message);
        if (!is_finished) unsent_errors_ += line;
        if (has_written_head_ || unsent_errors_.size() >= most_early_errors) send_errors();
        if (place->pool.catches_output) write_standard_error(line);
        if (stream_.unsent_size() >= most_unsent) flush();
    }

private:
    void send_errors() {
        if (!unsent_errors_.empty()) stream_.write(RecordStream::Output::Errors, std::exchange(unsent_errors_, {}));
    }

    /// The longest start of the path that is a file. What follows is for the script.
    void find_script() {
        std::string_view path = variable("SCRIPT_FILENAME");
        if (path.starts_with("proxy:")) { // As Apache sends it.
            path.remove_prefix(std::min(path.find('/', path.find("://") + 3), path.size()));
            path = path.substr(0, path.find('?'));
        }
        if (!path.starts_with('/') || path.find('\0') != path.npos || path.size() > PATH_MAX) return;
        size_t end = path.size();
        const RealPath* real = nullptr;
        while (end > 0 && !(real = find_real_path(path.substr(0, end)))) end = path.rfind('/', end - 1);
        if (!real || real->is_directory) return;
        script_ = path.substr(0, end);
        const std::string rest(path.substr(end)), name(variable("SCRIPT_NAME"));
        if (script_ != variable("SCRIPT_FILENAME")) variables.emplace_back("SCRIPT_FILENAME", script_);
        if (rest.empty()) return;
        variables.emplace_back("PATH_INFO", rest);
        if (name.ends_with(rest)) variables.emplace_back("SCRIPT_NAME", name.substr(0, name.size() - rest.size()));
    }

    void refuse(int number, std::string_view page, std::string_view reason) {
        status = number;
        stream_.write(RecordStream::Output::Errors, reason);
        write_output(page);
    }

    static void show_own_page(std::string_view type, std::string_view text) {
        for (const std::string& line :
             {fmt::format("Content-Type: {}", type), std::string("Expires: Thu, 01 Jan 1970 00:00:00 GMT"),
              std::string("Cache-Control: no-cache, no-store, must-revalidate, max-age=0")})
            set_header(line, true);
        write_output(text);
    }

    void respond() {
        const PoolConfiguration& pool = place->pool;
        const std::string_view name = variable("SCRIPT_NAME");
        if (!name.empty() && name == pool.ping_path) return show_own_page("text/plain", pool.ping_response);
        if (!name.empty() && name == pool.status_path) {
            const auto [type, text] =
                status_page(describe_pool(pool, place->board, place->listener), variable("QUERY_STRING"));
            return show_own_page(type, text);
        }
        if (script_.empty()) return refuse(404, "File not found.\n", "Primary script unknown");
        if (!pool.extensions.empty() &&
            std::ranges::none_of(pool.extensions, [this](auto& each) { return script_.ends_with(each); }))
            return refuse(
                403, "Access denied.\n",
                fmt::format("Access to the script '{}' has been denied (see security.limit_extensions)", script_));
        if (run_web_script(script_)) return;
        const bool is_denied = errno == EACCES;
        refuse(is_denied ? 403 : 404, is_denied ? "Access denied.\n" : "No input file specified.\n",
               fmt::format("Unable to open primary script: {} ({})", script_, std::strerror(errno)));
    }

    RecordStream& stream_;
    const Deadline& deadline_;
    std::string script_, unsent_errors_;
    bool has_written_head_ = false; ///< Empty if there is none.
    bool is_head_request_ = false;
};

template <size_t size> void copy_into(char (&field)[size], std::string_view text) {
    field[text.copy(field, size - 1)] = '\0';
}

class Worker {
public:
    Worker() {
        // Of several that wait, only one is woken, and mostly the same: so its code gets warm.
        for (epoll_event event :
             {epoll_event{EPOLLIN | EPOLLEXCLUSIVE, {.fd = place->listener}}, {EPOLLIN, {.fd = place->lifeline}}})
            epoll_ctl(events_.number(), EPOLL_CTL_ADD, event.data.fd, &event);
    }

    void run() {
        while (!should_leave_) {
            epoll_event events[2];
            const int count = epoll_wait(events_.number(), events, 2, -1);
            // A client that has woken this worker has woken no other, so it is served even by one that leaves.
            for (const epoll_event& event : std::span(events, static_cast<size_t>(std::max(count, 0))))
                event.data.fd == place->listener ? accept_client() : void(should_leave_ = true);
        }
    }

private:
    static bool is_allowed(const Connection& client) {
        const std::vector<std::string>& allowed = place->pool.allowed_clients;
        if (allowed.empty() || place->pool.listens_on_path()) return true;
        std::string host = Endpoint::of_peer(client.socket()).host;
        if (host.starts_with("::ffff:")) host.erase(0, 7);
        if (std::ranges::find(allowed, host) != allowed.end()) return true;
        return write_standard_error(fmt::format("Connection disallowed: IP address '{}' has been dropped.\n", host)),
               false;
    }

    void accept_client() {
        Connection client = Connection::accept_from(place->listener, patience_in_seconds);
        if (!client || !is_allowed(client)) return;
        place->state.is_busy = true;
        RecordStream stream(std::move(client));
        while (serve_request(stream) && stream.is_open() && !should_leave_ &&
               (stream.has_unread() || awaits_more(stream))) {
        }
        place->state.is_busy = false;
    }

    bool awaits_more(const RecordStream& stream) {
        pollfd waiting[] = {{stream.socket(), POLLIN}, {place->lifeline, POLLIN}};
        poll(waiting, 2, -1);
        should_leave_ = waiting[1].revents != 0;
        return waiting[0].revents != 0;
    }

    bool serve_request(RecordStream& stream) {
        std::optional<Exchange::Pairs> variables = stream.start_request();
        if (!variables) return false;
        FastCgiExchange exchange(stream, std::move(*variables), deadline_);
        WorkerState& state = place->state;
        ++place->board.accepted;
        ++state.requests;
        state.request_started = Clock::now();
        copy_into(state.method, exchange.variable("REQUEST_METHOD"));
        copy_into(state.uri, exchange.variable("REQUEST_URI"));
        copy_into(state.script, exchange.variable("SCRIPT_FILENAME"));

        deadline_.start();
        exchange.answer();
        if (place->pool.tracks_finished) deadline_.stop();
        state.request_ended = Clock::now();
        log_access(exchange);
        should_leave_ |= state.requests == place->pool.max_requests || is_worn_out() || getpid() != state.pid;
        return true;
    }

    static void log_access(const Exchange& exchange) {
        const std::vector<std::string>& unlogged = place->pool.unlogged_paths;
        const bool is_routine = exchange.status / 100 == 2 && exchange.variable("QUERY_STRING").empty() &&
                                std::ranges::find(unlogged, exchange.variable("SCRIPT_NAME")) != unlogged.end();
        if (place->access_log < 0 || is_routine) return;
        const std::string line = access_line(place->pool, exchange, place->state);
        if (::write(place->access_log, line.data(), line.size()) < 0)
            write_standard_error("Cannot write the access log\n");
    }

    Descriptor events_{epoll_create1(EPOLL_CLOEXEC)};
    Deadline deadline_;
    bool should_leave_ = false;
};

ArrayRc get_status() { return describe_pool(place->pool, place->board, place->listener); }

constexpr BuiltinFunction functions[] = {function<get_status>("fpm_get_status(): array|false")};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

void work(const WorkerPlace& own_place) {
    place = &own_place;
    Worker().run();
}

} // namespace zou::sapi::fpm
