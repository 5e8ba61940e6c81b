// TLS over a socket, as the `ssl` options of a stream context describe it. It never waits: its socket's stream does.
#pragma once

#include "value/array.h"
#include "value/object.h"

#include <memory>
#include <string>

namespace zou {

/// The bits of STREAM_CRYPTO_METHOD_*.
namespace crypto_method {
constexpr int64_t client = 1, ssl_2 = 2, ssl_3 = 4, tls_1_0 = 8, tls_1_1 = 16, tls_1_2 = 32, tls_1_3 = 64;
constexpr int64_t any_tls = tls_1_0 | tls_1_1 | tls_1_2 | tls_1_3;
} // namespace crypto_method

class TlsSession {
public:
    /// What has come of a step. One that has failed has raised its warning.
    struct Progress {
        enum { Done, Blocked, Ended, Failed } state = Done;
        size_t count = 0;
        short awaited = 0; ///< The events of poll(2) after which a blocked step is to be tried again.
    };

    struct Request {
        int descriptor;
        int64_t method;
        Resource* context; ///< May be null.
        std::string host;  ///< Whom a client expects, unless the context says otherwise.
        const TlsSession* resumed = nullptr;
    };

    /// Null after a warning.
    static std::unique_ptr<TlsSession> make(const Request& request);
    virtual ~TlsSession() = default;

    /// When it is done, the peer has passed every check.
    virtual Progress shake_hands() = 0;
    virtual Progress read(char* bytes, size_t size) = 0;
    virtual Progress write(std::string_view bytes) = 0;
    /// Tells the peer that nothing more will come.
    virtual void shut_down() = 0;

    virtual bool has_peer_left() = 0;
    /// Whether a read would give bytes that the socket no longer has.
    virtual bool has_pending_input() const = 0;
    /// The protocol and the cipher, for `stream_get_meta_data`.
    virtual ArrayRc describe() const = 0;
};

} // namespace zou
