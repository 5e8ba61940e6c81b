#include "sapi/fpm/scoreboard.h"

#include "base/out_of_memory.h"
#include "ext/standard/records.h"
#include "runtime/conversions.h"

#include <algorithm>
#include <fmt/chrono.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/mman.h>

namespace zou::sapi::fpm {

namespace {

template <class Unit> int64_t between(Clock::time_point start, Clock::time_point end) {
    return std::chrono::duration_cast<Unit>(end - start).count();
}

template <size_t size> Rc<String> text_in(const char (&field)[size]) {
    return String::make(*field ? std::string_view(field, strnlen(field, size)) : "-");
}

ArrayRc describe_worker(const WorkerState& worker, Clock::time_point now) {
    return record_of({{"pid", worker.pid},
                      {"state", worker.is_busy ? "Running"_s : "Idle"_s},
                      {"start-time", Clock::to_time_t(worker.started)},
                      {"start-since", between<Seconds>(worker.started, now)},
                      {"requests", worker.requests},
                      {"request-duration", between<std::chrono::microseconds>(
                                               worker.request_started, worker.is_busy ? now : worker.request_ended)},
                      {"request-method", text_in(worker.method)},
                      {"request-uri", text_in(worker.uri)},
                      {"script", text_in(worker.script)},
                      {"last-request-memory", worker.is_busy ? 0 : worker.peak_memory}});
}

std::string quoted(std::string_view text) {
    std::string json = "\"";
    for (const unsigned char c : text)
        c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' ? json += fmt::format("\\u{:04x}", c)
                                                                : json += static_cast<char>(c);
    return json + '"';
}

std::string format_fields(const Array* fields, bool is_json) {
    std::string text;
    for (const auto [key, value] : *fields) {
        if (value.is_array()) continue;
        std::string name(key.as_string()->view()), shown(to_string(value)->view());
        std::ranges::replace(name, '-', ' ');
        if (is_json) {
            text += fmt::format("{}{}:{}", text.empty() ? "" : ",", quoted(name),
                                value.is_string() ? quoted(shown) : shown);
        } else {
            if (name == "start time") shown = fmt::format("{:%d/%b/%Y:%H:%M:%S %z}", fmt::localtime(value.as_int()));
            text += fmt::format("{:<21} {}\n", name + ':', shown);
        }
    }
    return text;
}

} // namespace

Scoreboard& Scoreboard::make_shared(size_t places) {
    void* memory = mmap(nullptr, sizeof(Scoreboard) + places * sizeof(WorkerState), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) die_out_of_memory();
    return *new (memory) Scoreboard{Clock::now()};
}

ArrayRc describe_pool(const PoolConfiguration& pool, Scoreboard& board, int listener) {
    const Clock::time_point now = Clock::now();
    ArrayRc workers;
    int64_t busy = 0;
    for (const WorkerState& worker : board.workers(static_cast<size_t>(pool.max_children))) {
        if (!worker.pid) continue;
        busy += worker.is_busy;
        workers.append(describe_worker(worker, now));
    }
    // Of a listener, these two are the length of its queue and the limit.
    tcp_info queue{};
    socklen_t size = sizeof queue;
    getsockopt(listener, IPPROTO_TCP, TCP_INFO, &queue, &size);
    String* const managers[] = {"static"_s, "dynamic"_s, "ondemand"_s};
    return record_of({{"pool", String::make(pool.name)},
                      {"process-manager", managers[static_cast<size_t>(pool.manager) - 1]},
                      {"start-time", Clock::to_time_t(board.started)},
                      {"start-since", between<Seconds>(board.started, now)},
                      {"accepted-conn", board.accepted.load()},
                      {"listen-queue", queue.tcpi_unacked},
                      {"listen-queue-len", queue.tcpi_sacked},
                      {"idle-processes", workers->size() - busy},
                      {"active-processes", busy},
                      {"total-processes", workers->size()},
                      {"max-active-processes", std::max(board.most_busy.load(), busy)},
                      {"max-children-reached", board.times_full.load()},
                      {"procs", workers}});
}

std::pair<std::string_view, std::string> status_page(const Array* description, std::string_view query) {
    const auto asks_for = [words = fmt::format("&{}&", query)](std::string_view word) {
        return words.find(fmt::format("&{}&", word)) != words.npos ||
               words.find(fmt::format("&{}=", word)) != words.npos;
    };
    const bool is_json = asks_for("json");
    std::string text = format_fields(description, is_json), workers;
    for (const auto [number, worker] : *description->get("procs"_s).as_array()) {
        const std::string fields = format_fields(worker.as_array(), is_json);
        workers += is_json ? fmt::format("{}{{{}}}", workers.empty() ? "" : ",", fields)
                           : "\n************************\n" + fields;
    }
    if (asks_for("full")) text += is_json ? fmt::format(",\"processes\":[{}]", workers) : workers;
    if (is_json) return {"application/json", '{' + text + '}'};
    return {"text/plain", text};
}

} // namespace zou::sapi::fpm
