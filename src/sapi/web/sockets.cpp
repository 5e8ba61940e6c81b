#include "sapi/web/sockets.h"

#include <cstring>
#include <memory>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace zou::sapi {

namespace {

constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

Endpoint endpoint_by(int (*ask)(int, sockaddr*, socklen_t*), int socket) {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    if (ask(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0 && address.ss_family != AF_UNIX)
        getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    return {host, port};
}

void turn_on(const Descriptor& socket, int level, int option) {
    const int on = 1;
    setsockopt(socket.number(), level, option, &on, sizeof on);
}

} // namespace

Endpoint Endpoint::parse(std::string_view text) {
    const size_t colon = text.rfind(':');
    if (colon == text.npos) return {};
    std::string_view host = text.substr(0, colon);
    const std::string port(text.substr(colon + 1));
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const bool is_port =
        port.size() <= 5 && port.find_first_not_of("0123456789") == port.npos && std::atoi(port.c_str()) <= UINT16_MAX;
    return {std::string(host), is_port ? port : ""};
}

Endpoint Endpoint::of_peer(int socket) { return endpoint_by(getpeername, socket); }
Endpoint Endpoint::of_listener(int socket) { return endpoint_by(getsockname, socket); }
std::string Endpoint::text() const { return (host.find(':') == host.npos ? host : '[' + host + ']') + ':' + port; }

Descriptor listen_on(const Endpoint& endpoint, int backlog) {
    const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error =
            getaddrinfo(endpoint.host.empty() ? nullptr : endpoint.host.c_str(), endpoint.port.c_str(), &hints, &found))
        throw StartFailure(gai_strerror(error));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, freeaddrinfo);
    int error = 0;
    for (const addrinfo* each = found; each; each = each->ai_next) {
        Descriptor listener(socket(each->ai_family, SOCK_STREAM | socket_flags, 0));
        turn_on(listener, SOL_SOCKET, SO_REUSEADDR);
        turn_on(listener, IPPROTO_TCP, TCP_NODELAY);
        if (bind(listener.number(), each->ai_addr, each->ai_addrlen) == 0 && listen(listener.number(), backlog) == 0)
            return listener;
        error = errno;
    }
    throw StartFailure(std::strerror(error));
}

Descriptor listen_on_path(const std::string& path, int backlog) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.size() >= sizeof address.sun_path) throw StartFailure(std::strerror(ENAMETOOLONG));
    path.copy(address.sun_path, path.size());
    const auto* generic = reinterpret_cast<const sockaddr*>(&address);

    if (struct stat status; lstat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode)) {
        const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
        if (connect(probe.number(), generic, sizeof address) != 0 && errno == ECONNREFUSED) unlink(path.c_str());
    }
    Descriptor listener(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
    const mode_t mask = umask(0177);
    const bool is_bound = bind(listener.number(), generic, sizeof address) == 0;
    umask(mask);
    if (!is_bound || listen(listener.number(), backlog) != 0) throw StartFailure(std::strerror(errno));
    return listener;
}

Connection Connection::accept_from(int listener, int patience_in_seconds) {
    Connection connection;
    connection.socket_ = Descriptor(accept4(listener, nullptr, nullptr, socket_flags));
    connection.patience_ = patience_in_seconds;
    return connection;
}

bool Connection::can_retry(short event) {
    if (errno != EAGAIN) return errno == EINTR;
    pollfd waiting{socket(), event};
    return poll(&waiting, 1, 1000 * patience_) != 0;
}

size_t Connection::receive(std::span<char> into) {
    ssize_t count = 0;
    while ((count = recv(socket(), into.data(), into.size(), 0)) < 0)
        if (!can_retry(POLLIN)) return 0;
    return static_cast<size_t>(count);
}

bool Connection::send(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && !can_retry(POLLOUT)) return false;
        if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
    }
    return true;
}

} // namespace zou::sapi
