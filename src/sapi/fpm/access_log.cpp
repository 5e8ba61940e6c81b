#include "sapi/fpm/access_log.h"

#include <algorithm>
#include <fmt/core.h>
#include <unistd.h>

namespace zou::sapi::fpm {

namespace {

std::string formatted_time(Clock::time_point moment, std::string_view format) {
    const std::time_t seconds = Clock::to_time_t(moment);
    std::tm parts{};
    char text[256];
    return {text,
            std::strftime(text, sizeof text, format.empty() ? "%d/%b/%Y:%H:%M:%S %z" : std::string(format).c_str(),
                          localtime_r(&seconds, &parts))};
}

std::string field(char letter, std::string_view option, const PoolConfiguration& pool, const Exchange& exchange,
                  const WorkerState& worker) {
    const auto variable = [&](std::string_view name) { return std::string(exchange.variable(name)); };
    const double seconds = std::chrono::duration<double>(worker.request_ended - worker.request_started).count();
    switch (letter) {
    case '%': return "%";
    case 'd':
        return option.starts_with("micro") ? fmt::format("{:.0f}", seconds * 1e6)
                                           : fmt::format("{:.3f}", option.starts_with("mil") ? seconds * 1e3 : seconds);
    case 'e': return exchange.find_variable(option) ? variable(option) : "-";
    case 'f': return variable("SCRIPT_FILENAME");
    case 'l': return variable("CONTENT_LENGTH").empty() ? "0" : variable("CONTENT_LENGTH");
    case 'm': return variable("REQUEST_METHOD");
    case 'M':
        return std::to_string(worker.peak_memory >> (option.starts_with("kilo")   ? 10
                                                     : option.starts_with("mega") ? 20
                                                                                  : 0));
    case 'n': return pool.name;
    case 'p': return std::to_string(worker.pid);
    case 'P': return std::to_string(getppid());
    case 'q': return variable("QUERY_STRING");
    case 'Q': return variable("QUERY_STRING").empty() ? "" : "?";
    case 'r': return variable("SCRIPT_NAME");
    case 'R': return exchange.find_variable("REMOTE_ADDR") ? variable("REMOTE_ADDR") : "-";
    case 's': return std::to_string(exchange.status);
    case 't': return formatted_time(worker.request_started, option);
    case 'T': return formatted_time(worker.request_ended, option);
    case 'u': return variable("REMOTE_USER");
    default: return "-";
    }
}

} // namespace

std::string access_line(const PoolConfiguration& pool, const Exchange& exchange, const WorkerState& worker) {
    std::string line;
    std::string_view rest = pool.access_format;
    for (size_t mark; (mark = rest.find('%')) != rest.npos && mark + 1 < rest.size();) {
        line += rest.substr(0, mark);
        rest.remove_prefix(mark + 1);
        const size_t close = rest.starts_with('{') ? rest.find('}') : rest.npos;
        const bool has_option = close != rest.npos && close + 1 < rest.size();
        const size_t letter = has_option ? close + 1 : 0;
        line += field(rest[letter], has_option ? rest.substr(1, close - 1) : "", pool, exchange, worker);
        rest.remove_prefix(letter + 1);
    }
    line += rest;
    // What a client has sent must not start a line of its own.
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' && c != '\t'; }, '?');
    return line + '\n';
}

} // namespace zou::sapi::fpm
