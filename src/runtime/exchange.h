// What the engine knows of the interface that runs it, and of the web request that it is serving.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace zou {

enum class ServerInterface : uint8_t { CommandLine, DevelopmentServer, FastCgi };

/// Set before the first request.
extern constinit ServerInterface server_interface;

/// As `PHP_SAPI` has it.
std::string_view server_interface_name();
/// False for a function or a constant that exists only under other interfaces.
bool is_offered_by_interface(std::string_view name);

/// One web request and its response.
class Exchange {
public:
    using Pairs = std::vector<std::pair<std::string, std::string>>;

    /// Null if the request has no such CGI variable.
    const std::string* find_variable(std::string_view name) const;
    std::string_view variable(std::string_view name) const;

    virtual Pairs request_headers() const = 0;
    /// Zero at the end.
    virtual size_t read_body(std::span<char> into) = 0;
    /// The status and the headers can no longer change. It comes before any `write`.
    virtual void fix_head() = 0;
    virtual void write(std::string_view bytes) = 0;
    virtual void flush() = 0;
    /// Completes the response. What is written later is dropped.
    virtual void finish() = 0;
    virtual void log(std::string_view message) = 0;

    Pairs variables;
    int64_t status = 200;
    std::string status_line; ///< If the script has given a whole one, such as "HTTP/1.1 404 Gone Away".
    std::string fatal_error; ///< For the server's log.
    bool is_starting = true; ///< The script is not running yet.
    bool is_aborted = false, has_timed_out = false, is_finished = false;

protected:
    ~Exchange() = default;
};

/// Null on the command line.
extern constinit Exchange* web_exchange;

} // namespace zou
