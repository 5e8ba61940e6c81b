// Listening for clients, and talking to one.
#pragma once

#include "base/descriptor.h"

#include <span>
#include <stdexcept>
#include <string>

namespace zou::sapi {

/// Why a server cannot start.
struct StartFailure : std::runtime_error {
    using runtime_error::runtime_error;
};

struct Endpoint {
    std::string host, port;

    /// Of "host:port" or "[host]:port". The port is empty if the text is neither.
    static Endpoint parse(std::string_view text);
    /// The host is empty for a socket in the file system.
    static Endpoint of_peer(int socket);
    static Endpoint of_listener(int socket);
    std::string text() const;
};

// These do not block, and throw `StartFailure` with the system's reason.
Descriptor listen_on(const Endpoint& endpoint, int backlog);
/// Replaces a socket that a dead server has left. At first only its owner may use it.
Descriptor listen_on_path(const std::string& path, int backlog);

/// A client that keeps a call waiting for longer than its patience counts as gone.
class Connection {
public:
    /// Empty if no client waits.
    static Connection accept_from(int listener, int patience_in_seconds);

    explicit operator bool() const { return static_cast<bool>(socket_); }
    int socket() const { return socket_.number(); }
    /// Zero once the client has gone.
    size_t receive(std::span<char> into);
    bool send(std::string_view bytes);

private:
    bool can_retry(short event);

    Descriptor socket_;
    int patience_ = 0;
};

} // namespace zou::sapi
