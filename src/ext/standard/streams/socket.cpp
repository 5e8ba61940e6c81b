#include "ext/standard/streams/socket.h"

#include "ext/standard/streams/wrapper.h"
#include "runtime/builtin_errors.h"
#include "runtime/conversions.h"
#include "runtime/output.h"
#include "runtime/settings.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <chrono>

namespace zou {

namespace {

struct Transport {
    std::string_view name;
    const char* stream_kind;
    int type;
    bool is_local;
    int64_t protocols = 0; ///< Those of TLS, if it is always encrypted.
};

constexpr const char* tcp_kind = "tcp_socket/ssl";

constexpr Transport transports[] = {
    {"tcp", tcp_kind, SOCK_STREAM, false},
    {"udp", "udp_socket", SOCK_DGRAM, false},
    {"unix", "unix_socket", SOCK_STREAM, true},
    {"udg", "udg_socket", SOCK_DGRAM, true},
    {"ssl", tcp_kind, SOCK_STREAM, false, crypto_method::any_tls},
    {"tls", tcp_kind, SOCK_STREAM, false, crypto_method::any_tls},
    {"tlsv1.0", tcp_kind, SOCK_STREAM, false, crypto_method::tls_1_0},
    {"tlsv1.1", tcp_kind, SOCK_STREAM, false, crypto_method::tls_1_1},
    {"tlsv1.2", tcp_kind, SOCK_STREAM, false, crypto_method::tls_1_2},
    {"tlsv1.3", tcp_kind, SOCK_STREAM, false, crypto_method::tls_1_3},
};

constexpr size_t path_offset = offsetof(sockaddr_un, sun_path);

SocketAddress local_address(std::string_view path) {
    SocketAddress address;
    auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
    local.sun_family = AF_UNIX;
    // An abstract name starts with a NUL, and needs none at its end.
    const size_t most = sizeof local.sun_path - !path.starts_with('\0');
    if (path.size() > most)
        function_notice("socket path exceeded the maximum allowed length of {} bytes and was truncated", most);
    address.size = path_offset + path.copy(local.sun_path, most);
    return address;
}

void set_flag(int descriptor, int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

void apply_options(int descriptor, const SocketRequest& request) {
    constexpr struct {
        const char* name;
        int level, option;
    } flags[] = {
        {"so_reuseport", SOL_SOCKET, SO_REUSEPORT},
        {"so_broadcast", SOL_SOCKET, SO_BROADCAST},
        {"ipv6_v6only", IPPROTO_IPV6, IPV6_V6ONLY},
        {"tcp_nodelay", IPPROTO_TCP, TCP_NODELAY},
    };
    if (request.binds) set_flag(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    for (const auto& [name, level, option] : flags) {
        const Owned value = context_option(request.context, "socket", name);
        if (!value.is_null()) set_flag(descriptor, level, option, to_bool(value));
    }
}

void bind_client(int descriptor, std::string_view name, int type, int family) {
    SocketError error;
    for (SocketAddress& address : resolve_address(name, type, error)) {
        if (address.storage.ss_family != family) continue;
        if (bind(descriptor, address.data(), address.size) != 0)
            function_warning("Failed to bind to '{}', system said: {}", name, std::strerror(errno));
        return;
    }
}

bool connect_in_time(SocketStream& stream, SocketAddress& address, const SocketRequest& request) {
    const int descriptor = stream.descriptor();
    stream.set_blocking(false);
    if (connect(descriptor, address.data(), address.size) != 0) {
        if (errno != EINPROGRESS) return false;
        if (!request.waits) return true;
        int failure = 0;
        socklen_t size = sizeof failure;
        if (!wait_for(descriptor, POLLOUT, request.timeout)) return false;
        getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &failure, &size);
        if (failure) return errno = failure, false;
    }
    return !request.waits || stream.set_blocking(true);
}

std::unique_ptr<SocketStream> open_at(SocketAddress& address, const Transport& transport, const SocketRequest& request,
                                      SocketError& error) {
    const int descriptor = socket(address.storage.ss_family, transport.type, 0);
    if (descriptor < 0) return error.take_errno(), nullptr;
    auto stream = std::make_unique<SocketStream>(descriptor, transport.stream_kind);
    apply_options(descriptor, request);
    if (const Owned from = context_option(request.context, "socket", "bindto"); request.connects && !from.is_null()) {
        if (!from.is_string()) return error.message = "local_addr context option is not a string.", nullptr;
        bind_client(descriptor, from.as_string()->view(), transport.type, address.storage.ss_family);
    }
    if (request.connects && !connect_in_time(*stream, address, request)) return error.take_errno(), nullptr;
    if (request.binds && bind(descriptor, address.data(), address.size) != 0)
        return error.message = std::strerror(errno), nullptr;
    if (request.binds && request.listens) {
        const Owned backlog = context_option(request.context, "socket", "backlog");
        if (listen(descriptor, backlog.is_null() ? 32 : static_cast<int>(to_int(backlog))) != 0) return nullptr;
    }
    return stream;
}

bool set_up_encryption(SocketStream& stream, const Transport& transport, const SocketRequest& request) {
    const Owned chosen = context_option(request.context, "ssl", "crypto_method");
    const int64_t method =
        transport.protocols == crypto_method::any_tls && !chosen.is_null() ? to_int(chosen) : transport.protocols;
    if (request.connects) return stream.encrypt_now(method | crypto_method::client);
    stream.method_for_clients = method & crypto_method::any_tls ? method & ~crypto_method::client : transport.protocols;
    return true;
}

} // namespace

std::string SocketAddress::text() const {
    if (storage.ss_family == AF_UNIX) {
        const char* path = reinterpret_cast<const sockaddr_un&>(storage).sun_path;
        return size <= path_offset ? "" : std::string(path, *path ? std::strlen(path) : size - path_offset);
    }
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getnameinfo(reinterpret_cast<const sockaddr*>(&storage), size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return "";
    return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

void SocketError::take_errno() { message = std::strerror(code = errno); }

std::vector<SocketAddress> resolve_address(std::string_view host_and_port, int type, SocketError& error) {
    const std::string text(host_and_port);
    const bool is_v6 = text.size() > 1 && text[0] == '[';
    const size_t end = text.find(is_v6 ? "]:" : ":");
    if (text.find('\0') != text.npos) {
        error.message = "The hostname must not contain null bytes";
        return {};
    }
    if (end == text.npos || end + is_v6 + 1 == text.size()) {
        error.message = fmt::format("Failed to parse {}address \"{}\"", is_v6 ? "IPv6 " : "", text);
        return {};
    }
    const std::string host = text.substr(is_v6, end - is_v6),
                      port = fmt::format("{}", static_cast<uint16_t>(std::atoi(&text[end + is_v6 + 1])));
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = type};
    addrinfo* found = nullptr;
    if (const int failure = getaddrinfo(host.c_str(), port.c_str(), &hints, &found)) {
        error.message =
            fmt::format("php_network_getaddresses: getaddrinfo for {} failed: {}", host, gai_strerror(failure));
        function_warning("{}", error.message);
        return {};
    }
    std::vector<SocketAddress> addresses;
    for (const addrinfo* entry = found; entry; entry = entry->ai_next) {
        SocketAddress& address = addresses.emplace_back();
        std::memcpy(&address.storage, entry->ai_addr, address.size = entry->ai_addrlen);
    }
    freeaddrinfo(found);
    return addresses;
}

std::string host_in(std::string_view name) {
    const std::string_view host =
        name.starts_with('[') ? name.substr(1, name.find(']') - 1) : name.substr(0, name.find(':'));
    return std::string(host.substr(0, host.find_last_not_of('.') + 1));
}

double default_socket_timeout() { return static_cast<double>(setting_number("default_socket_timeout")); }

bool wait_for(int descriptor, short events, double seconds) {
    flush_output();
    const bool is_limited = seconds >= 0 && seconds < 1e15;
    const double whole = is_limited ? static_cast<double>(static_cast<time_t>(seconds)) : 0;
    const timespec limit{static_cast<time_t>(whole), is_limited ? static_cast<long>((seconds - whole) * 1e9) : 0};
    pollfd watched{descriptor, events};
    const int ready = ppoll(&watched, 1, is_limited ? &limit : nullptr, nullptr);
    if (ready == 0) errno = ETIMEDOUT;
    return ready > 0;
}

SocketStream::SocketStream(int descriptor, const char* stream_kind) : descriptor_(descriptor) {
    kind = stream_kind;
    mode = "r+";
    is_seekable = reads_fully_ = false;
}

SocketStream::~SocketStream() {
    finish_unreferenced();
    flush_output();
    stop_encryption();
    close(descriptor_);
}

bool SocketStream::can_encrypt() const { return kind == tcp_kind; }

TlsSession::Progress SocketStream::pursue(bool waits, double seconds, FunctionRef<TlsSession::Progress()> step) {
    using Clock = std::chrono::steady_clock;
    const CallingOut guard(*this);
    const Clock::time_point start = Clock::now();
    flush_output();
    for (;;) {
        const TlsSession::Progress progress = step();
        if (progress.state != TlsSession::Progress::Blocked || !waits) return progress;
        const double spent = std::chrono::duration<double>(Clock::now() - start).count();
        if (!wait_for(descriptor_, progress.awaited, seconds < 0 ? seconds : std::max(seconds - spent, 0.0)) &&
            errno != EINTR)
            return progress;
    }
}

std::optional<bool> SocketStream::shake_hands(int64_t method, const SocketStream* resumed, bool waits) {
    const CallingOut guard(*this);
    if (!tls_) tls_ = TlsSession::make({descriptor_, method, context, host, resumed ? resumed->tls_.get() : nullptr});
    if (!tls_) return false;
    // Unless it is put back, as when a warning throws, the peer has not passed.
    std::unique_ptr<TlsSession> session = std::move(tls_);
    const auto state = pursue(waits, handshake_timeout, [&] { return session->shake_hands(); }).state;
    if (state == TlsSession::Progress::Blocked && waits) return function_warning("SSL: Handshake timed out"), false;
    if (state == TlsSession::Progress::Blocked) return tls_ = std::move(session), std::nullopt;
    if (state == TlsSession::Progress::Done) tls_ = std::move(session);
    return is_encrypted_ = state == TlsSession::Progress::Done;
}

std::optional<bool> SocketStream::start_encryption(int64_t method, const SocketStream* resumed) {
    if (tls_ && is_blocking_ && is_encrypted_) return function_warning("SSL/TLS already set-up for this stream"), false;
    return is_encrypted_ ? false : shake_hands(method, resumed, is_blocking_);
}

bool SocketStream::encrypt_now(int64_t method) {
    return shake_hands(method, nullptr, true) == true || (function_warning("Failed to enable crypto"), false);
}

void SocketStream::stop_encryption() {
    if (std::exchange(is_encrypted_, false)) tls_->shut_down();
    tls_.reset();
}

bool SocketStream::set_blocking(bool blocks) { return Stream::set_blocking(is_blocking_ = blocks); }

bool SocketStream::set_timeout(int64_t seconds, int64_t microseconds) {
    timeout = static_cast<double>(seconds) + static_cast<double>(microseconds) / 1e6;
    return has_timed_out_ = false, true;
}

void SocketStream::describe(ArrayRc& meta) {
    if (is_encrypted_) meta.set("crypto"_s, tls_->describe());
    meta.set("timed_out"_s, has_timed_out_);
    meta.set("blocked"_s, is_blocking_);
    meta.set("eof"_s, has_ended_);
    if (!headers_->is_empty()) meta.set("wrapper_data"_s, headers_);
}

Stream::Size SocketStream::receive(char* bytes, size_t size) {
    if (is_encrypted_) {
        const auto [state, count, awaited] = pursue(is_blocking_, timeout, [&] { return tls_->read(bytes, size); });
        has_ended_ |= state == TlsSession::Progress::Ended || state == TlsSession::Progress::Failed;
        has_timed_out_ |= awaited && is_blocking_;
        return awaited && is_blocking_ ? Size() : count;
    }
    for (;;) {
        const ssize_t count = recv(descriptor_, bytes, size, MSG_DONTWAIT);
        if (count >= 0) return has_ended_ |= count == 0, count;
        if (errno != EAGAIN) return has_ended_ = true, Size();
        if (!is_blocking_) return 0;
        if (!wait_for(descriptor_, POLLIN, timeout) && errno != EINTR) return has_timed_out_ = true, Size();
    }
}

Stream::Size SocketStream::read_raw(char* bytes, size_t size) {
    if (is_blocking_) has_timed_out_ = false;
    const bool had_ended = has_ended_;
    const Size count = receive(bytes, size);
    if (count && (*count > 0 || has_ended_) && after_read && !had_ended) {
        const CallingOut guard(*this);
        after_read(*count);
    }
    return count;
}

Stream::Size SocketStream::write_raw(std::string_view bytes) {
    if (is_encrypted_) {
        const auto [state, count, awaited] = pursue(is_blocking_, timeout, [&] { return tls_->write(bytes); });
        has_timed_out_ = awaited && is_blocking_;
        return has_timed_out_ ? Size() : count;
    }
    flush_output();
    for (;;) {
        const ssize_t count = send(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count >= 0) return count;
        const int failure = errno;
        if (failure == EAGAIN && !is_blocking_) return 0;
        if (failure == EAGAIN && (wait_for(descriptor_, POLLOUT, timeout) || errno == EINTR)) continue;
        has_timed_out_ = failure == EAGAIN;
        const CallingOut guard(*this);
        function_notice("Send of {} bytes failed with errno={} {}", bytes.size(), failure, std::strerror(failure));
        return {};
    }
}

bool SocketStream::probe_end() {
    if (is_encrypted_) return has_ended_ = tls_->has_peer_left();
    char byte;
    const ssize_t count = recv(descriptor_, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    return has_ended_ = count == 0 || (count < 0 && errno != EAGAIN && errno != ENOTCONN);
}

std::unique_ptr<SocketStream> open_socket(const SocketRequest& request, SocketError& error) {
    const size_t split = request.address.find("://");
    const bool has_scheme = split != std::string_view::npos && split > 1;
    const std::string_view scheme = has_scheme ? request.address.substr(0, split) : "tcp",
                           name = request.address.substr(has_scheme ? split + 3 : 0);
    for (const Transport& transport : transports) {
        if (transport.name != scheme) continue;
        for (SocketAddress& address :
             transport.is_local ? std::vector{local_address(name)} : resolve_address(name, transport.type, error)) {
            std::unique_ptr<SocketStream> stream = open_at(address, transport, request, error);
            if (!stream) continue;
            stream->uri = request.address;
            stream->context = request.context;
            stream->host = host_in(name);
            stream->handshake_timeout = request.timeout;
            error = {};
            if (transport.protocols && !set_up_encryption(*stream, transport, request)) return nullptr;
            return stream;
        }
        return nullptr;
    }
    error.message =
        fmt::format("Unable to find the socket transport \"{}\" - did you forget to enable it when you configured PHP?",
                    scheme.substr(0, 31));
    return nullptr;
}

ArrayRc socket_transports() {
    ArrayRc names;
    for (const Transport& transport : transports) names.append(String::make(transport.name));
    return names;
}

} // namespace zou
