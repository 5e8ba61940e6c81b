// Streams over sockets, and their addresses.
#pragma once

#include "ext/openssl/tls.h"
#include "ext/standard/streams/stream.h"

#include <sys/socket.h>

#include <functional>

namespace zou {

struct SocketAddress {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;

    sockaddr* data() { return reinterpret_cast<sockaddr*>(&storage); }
    /// "127.0.0.1:80", "[::1]:80" or a path. Empty if it has no name.
    std::string text() const;
};

struct SocketError {
    int code = 0;
    std::string message;

    void take_errno();
};

/// The addresses of "host:port". Empty after an error.
std::vector<SocketAddress> resolve_address(std::string_view host_and_port, int type, SocketError& error);

/// That of "host:port", without the brackets of an IPv6 address and the dot of the root.
std::string host_in(std::string_view name);

/// In seconds. A negative time never ends.
double default_socket_timeout();
/// Whether one of poll(2)'s `events` came in time. If not, `errno` says why.
bool wait_for(int descriptor, short events, double seconds);

class SocketStream final : public Stream {
public:
    SocketStream(int descriptor, const char* stream_kind);
    ~SocketStream() override;

    std::string_view type_name() const override { return is_persistent ? "persistent stream" : "stream"; }
    bool status(struct stat& about) override { return fstat(descriptor_, &about) == 0; }
    int descriptor() const override { return descriptor_; }
    bool set_blocking(bool blocks) override;
    bool set_timeout(int64_t seconds, int64_t microseconds) override;
    void describe(ArrayRc& meta) override;

    /// What is read from now on is the body of a response with these headers.
    void start_content(ArrayRc headers) { position_ = 0, headers_ = std::move(headers); }

    bool can_encrypt() const;
    bool is_encrypted() const { return is_encrypted_; }
    /// Shakes hands, with one of STREAM_CRYPTO_METHOD_*, and gives whether that has worked. A socket that does not
    /// block may give nothing yet, and is then asked again.
    std::optional<bool> start_encryption(int64_t method, const SocketStream* resumed = nullptr);
    /// The same for a transport that is always encrypted, which waits in any case.
    bool encrypt_now(int64_t method);
    void stop_encryption();
    bool has_decrypted_input() const { return is_encrypted_ && tls_->has_pending_input(); }

    double timeout = default_socket_timeout(), handshake_timeout = timeout;
    std::string host;               ///< Whose certificate is expected.
    int64_t method_for_clients = 0; ///< How a server encrypts the connections that it accepts, if it does.
    bool is_persistent = false;
    std::function<void(size_t count)> after_read; ///< It gets zero at the end.

private:
    Size read_raw(char* bytes, size_t size) override;
    Size write_raw(std::string_view bytes) override;
    bool probe_end() override;
    Size receive(char* bytes, size_t size);
    /// Repeats a step of TLS until it is no longer blocked, if `waits`, or until the time is up.
    TlsSession::Progress pursue(bool waits, double seconds, FunctionRef<TlsSession::Progress()> step);
    std::optional<bool> shake_hands(int64_t method, const SocketStream* resumed, bool waits);

    int descriptor_;
    ArrayRc headers_;
    std::unique_ptr<TlsSession> tls_; ///< It is there from the start of the handshake.
    bool is_blocking_ = true, has_timed_out_ = false, is_encrypted_ = false;
};

struct SocketRequest {
    std::string_view address; ///< "tcp://host:port", "unix:///path" and so on.
    Resource* context = nullptr;
    double timeout = default_socket_timeout();
    bool binds = false, listens = false, connects = false, waits = true;
};

/// Null after an error.
std::unique_ptr<SocketStream> open_socket(const SocketRequest& request, SocketError& error);
ArrayRc socket_transports();

} // namespace zou
