// Opening sockets, and what only they can do.
#include "ext/pcntl/signals.h"
#include "ext/standard/streams/socket.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

#include <netinet/in.h>
#include <poll.h>

#include <cmath>

namespace zou {

namespace {

enum ClientFlag { Persistent = 1, AsyncConnect = 2, Connect = 4 };
enum ServerFlag { Bind = 4, Listen = 8 };
enum MessageFlag { OutOfBand = 1, Peek = 2 };

struct PersistentSockets {
    ArrayRc by_address;
};
constexpr RequestLocal<PersistentSockets> persistent;

double timeout_argument(std::optional<double> seconds, uint32_t number) {
    if (seconds && !std::isfinite(*seconds)) throw_argument_error(number, "must be a finite value");
    return seconds.value_or(default_socket_timeout());
}

/// A failure is told of the address as `shown`.
Rc<Resource> open_and_report(const SocketRequest& request, bool is_persistent, std::string_view shown, ByReference code,
                             ByReference message) {
    code.assign(0);
    message.assign(String::empty());
    const Rc<String> key = String::make(request.address);
    if (const Value kept = is_persistent ? persistent->by_address->get(key) : Value();
        kept.is_resource() && kept.as_resource()->data && !stream_of(kept.as_resource()).is_at_end())
        return kept.as_resource();
    SocketError error;
    std::unique_ptr<SocketStream> stream = open_socket(request, error);
    if (!stream) {
        function_warning("Unable to connect to {} ({})", shown,
                         error.message.empty() ? "Unknown error" : error.message);
        code.assign(error.code);
        message.assign(String::make(error.message));
        return nullptr;
    }
    stream->is_persistent = is_persistent;
    Rc<Resource> resource = make_stream_resource(std::move(stream));
    if (is_persistent) persistent->by_address.set(key, resource);
    return resource;
}

Rc<Resource> stream_socket_client(std::string_view address, ByReference code, ByReference message,
                                  std::optional<double> timeout, int64_t flags, Resource* context) {
    const SocketRequest request{.address = address,
                                .context = context_argument(context),
                                .timeout = timeout_argument(timeout, 4),
                                .connects = (flags & (Connect | AsyncConnect)) != 0,
                                .waits = !(flags & AsyncConnect)};
    return open_and_report(request, flags & Persistent, address, code, message);
}

Rc<Resource> stream_socket_server(std::string_view address, ByReference code, ByReference message, int64_t flags,
                                  Resource* context) {
    const SocketRequest request{.address = address,
                                .context = context_argument(context),
                                .binds = (flags & Bind) != 0,
                                .listens = (flags & Listen) != 0};
    return open_and_report(request, false, address, code, message);
}

template <bool is_persistent>
Rc<Resource> fsockopen(std::string_view host, int64_t port, ByReference code, ByReference message,
                       std::optional<double> timeout) {
    const double seconds = timeout.value_or(default_socket_timeout());
    if (seconds != -1 && !(seconds >= 0 && seconds < 18446744073709.0))
        throw_argument_error(5, "must be -1 or a value between 0 and 18446744073709");
    const std::string with_port = fmt::format("{}:{}", host, port);
    const SocketRequest request{.address = port > 0 ? with_port : host, .timeout = seconds, .connects = true};
    return open_and_report(request, is_persistent, with_port, code, message);
}

/// -1, which every system call refuses, for a stream of another kind.
int socket_of(const Stream& stream) { return dynamic_cast<const SocketStream*>(&stream) ? stream.descriptor() : -1; }

Rc<Resource> stream_socket_accept(Resource* resource, std::optional<double> timeout, ByReference peer_name) {
    const Stream& server = stream_argument(resource);
    const double seconds = timeout_argument(timeout, 2);
    if (socket_of(server) < 0) return function_warning("Accept failed: Unknown error"), nullptr;
    SocketAddress peer;
    const int descriptor =
        wait_for(server.descriptor(), POLLIN, seconds) ? accept(server.descriptor(), peer.data(), &peer.size) : -1;
    if (descriptor < 0) {
        function_warning("Accept failed: {}", std::strerror(errno));
        return attend_to_signals(), nullptr;
    }
    auto stream = std::make_unique<SocketStream>(descriptor, server.kind);
    stream->context = server.context;
    const auto& listener = static_cast<const SocketStream&>(server);
    stream->handshake_timeout = listener.timeout;
    if (listener.method_for_clients && !stream->encrypt_now(listener.method_for_clients))
        return function_warning("Accept failed: Cannot enable crypto"), nullptr;
    peer_name.assign(String::make(peer.text()));
    return make_stream_resource(std::move(stream));
}

Rc<String> stream_socket_get_name(Resource* resource, bool of_peer) {
    SocketAddress address;
    if ((of_peer ? getpeername : getsockname)(socket_of(stream_argument(resource)), address.data(), &address.size) != 0)
        return nullptr;
    const std::string text = address.text();
    return text.empty() ? nullptr : String::make(text);
}

int message_flags(int64_t flags) { return (flags & OutOfBand ? MSG_OOB : 0) | (flags & Peek ? MSG_PEEK : 0); }

Rc<String> stream_socket_recvfrom(Resource* resource, int64_t length, int64_t flags, ByReference from) {
    from.assign(Value());
    const Stream& stream = stream_argument(resource);
    if (length <= 0) throw_argument_error(2, "must be greater than 0");
    Rc<String> bytes = allocate_checked(length);
    SocketAddress address;
    flush_output();
    const ssize_t count =
        recvfrom(socket_of(stream), bytes->mutable_data(), length, message_flags(flags), address.data(), &address.size);
    if (count < 0) return nullptr;
    from.assign(String::make(address.text()));
    return String::make(bytes->view().substr(0, count));
}

std::optional<int64_t> stream_socket_sendto(Resource* resource, std::string_view bytes, int64_t flags,
                                            std::string_view to) {
    const Stream& stream = stream_argument(resource);
    SocketError error;
    std::vector<SocketAddress> targets;
    if (!to.empty() && (targets = resolve_address(to, SOCK_DGRAM, error)).empty())
        return function_warning("Failed to parse `{}' into a valid network address", to), std::nullopt;
    if (((flags & OutOfBand) || !to.empty()) && !stream.write_filters.empty())
        return function_warning("Cannot write OOB data, or data to a targeted address on a filtered stream"), -1;
    if (socket_of(stream) < 0) return -1;
    flush_output();
    const ssize_t count = sendto(stream.descriptor(), bytes.data(), bytes.size(), message_flags(flags & OutOfBand),
                                 to.empty() ? nullptr : targets[0].data(), to.empty() ? 0 : targets[0].size);
    if (count < 0) function_warning("{}\n", std::strerror(errno));
    return count;
}

bool stream_socket_shutdown(Resource* resource, int64_t how) {
    const Stream& stream = stream_argument(resource);
    if (how < SHUT_RD || how > SHUT_RDWR)
        throw_argument_error(2, "must be one of STREAM_SHUT_RD, STREAM_SHUT_WR, or STREAM_SHUT_RDWR");
    return shutdown(socket_of(stream), static_cast<int>(how)) == 0;
}

Owned stream_socket_pair(int64_t domain, int64_t type, int64_t protocol) {
    int ends[2];
    if (socketpair(static_cast<int>(domain), static_cast<int>(type), static_cast<int>(protocol), ends) != 0)
        return function_warning("Failed to create sockets: [{}]: {}", errno + 0, std::strerror(errno)), false;
    ArrayRc pair;
    for (const int end : ends) pair.append(make_stream_resource(std::make_unique<SocketStream>(end, "generic_socket")));
    return pair;
}

/// Null unless the stream can be encrypted.
SocketStream* as_tcp(Stream& stream) {
    auto* socket = dynamic_cast<SocketStream*>(&stream);
    return socket && socket->can_encrypt() ? socket : nullptr;
}

Owned stream_socket_enable_crypto(Resource* resource, bool enables, std::optional<int64_t> method, Resource* session) {
    Stream& stream = stream_argument(resource);
    if (stream.is_calling_out) return false;
    const CallingOut guard(stream);
    if (enables && !method) {
        const Owned usual = context_option(stream.context, "ssl", "crypto_method");
        if (usual.is_null()) throw_argument_error(3, "must be specified when enabling encryption");
        method = to_int(usual);
    }
    SocketStream* socket = as_tcp(stream);
    if (!socket) return function_warning("This stream does not support SSL/crypto"), false;
    if (!enables) return socket->stop_encryption(), false; // As PHP answers, though it has worked.
    const SocketStream* resumed = session ? as_tcp(stream_argument(session, 4)) : nullptr;
    if (session && !resumed) function_warning("Supplied session stream must be an SSL enabled stream");
    if (resumed && !resumed->is_encrypted())
        resumed = nullptr, function_warning("Supplied SSL session stream is not initialized");
    const std::optional<bool> outcome = socket->start_encryption(*method, resumed);
    return outcome ? Owned(*outcome) : Owned(0);
}

constexpr BuiltinFunction functions[] = {
    function<stream_socket_client>(
        "stream_socket_client(string $address, &$error_code = null, &$error_message = null, ?float $timeout = null, "
        "int $flags = STREAM_CLIENT_CONNECT, $context = null)"),
    function<stream_socket_server>("stream_socket_server(string $address, &$error_code = null, &$error_message = null, "
                                   "int $flags = STREAM_SERVER_BIND | STREAM_SERVER_LISTEN, $context = null)"),
    function<fsockopen<false>>("fsockopen(string $hostname, int $port = -1, &$error_code = null, &$error_message = "
                               "null, ?float $timeout = null)"),
    function<fsockopen<true>>("pfsockopen(string $hostname, int $port = -1, &$error_code = null, &$error_message = "
                              "null, ?float $timeout = null)"),
    function<stream_socket_accept>("stream_socket_accept($socket, ?float $timeout = null, &$peer_name = null)"),
    function<stream_socket_get_name>("stream_socket_get_name($socket, bool $remote): string|false"),
    function<stream_socket_recvfrom>(
        "stream_socket_recvfrom($socket, int $length, int $flags = 0, &$address = null): string|false"),
    function<stream_socket_sendto>(
        "stream_socket_sendto($socket, string $data, int $flags = 0, string $address = ''): int|false"),
    function<stream_socket_shutdown>("stream_socket_shutdown($stream, int $mode): bool"),
    function<stream_socket_pair>("stream_socket_pair(int $domain, int $type, int $protocol): array|false"),
    function<stream_socket_enable_crypto>("stream_socket_enable_crypto($stream, bool $enable, ?int $crypto_method = "
                                          "null, $session_stream = null): int|bool"),
    function<socket_transports>("stream_get_transports(): array"),
};
constexpr BuiltinConstant constants[] = {
    constant("STREAM_CLIENT_PERSISTENT", Persistent),
    constant("STREAM_CLIENT_ASYNC_CONNECT", AsyncConnect),
    constant("STREAM_CLIENT_CONNECT", Connect),
    constant("STREAM_SERVER_BIND", Bind),
    constant("STREAM_SERVER_LISTEN", Listen),
    constant("STREAM_OOB", OutOfBand),
    constant("STREAM_PEEK", Peek),
    constant("STREAM_SHUT_RD", SHUT_RD),
    constant("STREAM_SHUT_WR", SHUT_WR),
    constant("STREAM_SHUT_RDWR", SHUT_RDWR),
    constant("STREAM_PF_INET", PF_INET),
    constant("STREAM_PF_INET6", PF_INET6),
    constant("STREAM_PF_UNIX", PF_UNIX),
    constant("STREAM_IPPROTO_IP", IPPROTO_IP),
    constant("STREAM_IPPROTO_TCP", IPPROTO_TCP),
    constant("STREAM_IPPROTO_UDP", IPPROTO_UDP),
    constant("STREAM_IPPROTO_ICMP", IPPROTO_ICMP),
    constant("STREAM_IPPROTO_RAW", IPPROTO_RAW),
    constant("STREAM_SOCK_STREAM", SOCK_STREAM),
    constant("STREAM_SOCK_DGRAM", SOCK_DGRAM),
    constant("STREAM_SOCK_RAW", SOCK_RAW),
    constant("STREAM_SOCK_SEQPACKET", SOCK_SEQPACKET),
    constant("STREAM_SOCK_RDM", SOCK_RDM),
    constant("STREAM_CRYPTO_METHOD_ANY_CLIENT", 127),
    constant("STREAM_CRYPTO_METHOD_SSLv2_CLIENT", 3),
    constant("STREAM_CRYPTO_METHOD_SSLv3_CLIENT", 5),
    constant("STREAM_CRYPTO_METHOD_SSLv23_CLIENT", 57),
    constant("STREAM_CRYPTO_METHOD_TLS_CLIENT", 121),
    constant("STREAM_CRYPTO_METHOD_TLSv1_0_CLIENT", 9),
    constant("STREAM_CRYPTO_METHOD_TLSv1_1_CLIENT", 17),
    constant("STREAM_CRYPTO_METHOD_TLSv1_2_CLIENT", 33),
    constant("STREAM_CRYPTO_METHOD_TLSv1_3_CLIENT", 65),
    constant("STREAM_CRYPTO_METHOD_ANY_SERVER", 126),
    constant("STREAM_CRYPTO_METHOD_SSLv2_SERVER", 2),
    constant("STREAM_CRYPTO_METHOD_SSLv3_SERVER", 4),
    constant("STREAM_CRYPTO_METHOD_SSLv23_SERVER", 120),
    constant("STREAM_CRYPTO_METHOD_TLS_SERVER", 120),
    constant("STREAM_CRYPTO_METHOD_TLSv1_0_SERVER", 8),
    constant("STREAM_CRYPTO_METHOD_TLSv1_1_SERVER", 16),
    constant("STREAM_CRYPTO_METHOD_TLSv1_2_SERVER", 32),
    constant("STREAM_CRYPTO_METHOD_TLSv1_3_SERVER", 64),
    constant("STREAM_CRYPTO_PROTO_SSLv3", 4),
    constant("STREAM_CRYPTO_PROTO_TLSv1_0", 8),
    constant("STREAM_CRYPTO_PROTO_TLSv1_1", 16),
    constant("STREAM_CRYPTO_PROTO_TLSv1_2", 32),
    constant("STREAM_CRYPTO_PROTO_TLSv1_3", 64),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
