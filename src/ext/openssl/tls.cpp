#include "ext/openssl/tls.h"

#include "ext/openssl/objects.h"
#include "ext/openssl/tls_context.h"
#include "ext/standard/records.h"
#include "ext/standard/text.h"
#include "runtime/conversions.h"

#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

namespace zou {

namespace openssl {

namespace {

/// The library's own access to a socket would wait whenever that is a blocking one, past any time limit.
const BIO_METHOD* socket_without_waiting() {
    static constexpr auto number_of = [](BIO* bio) {
        return static_cast<int>(reinterpret_cast<intptr_t>(BIO_get_data(bio)));
    };
    static const BIO_METHOD* const access = [] {
        BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "socket");
        BIO_meth_set_read(method, [](BIO* bio, char* bytes, int size) {
            const ssize_t count = recv(number_of(bio), bytes, size, MSG_DONTWAIT);
            BIO_clear_retry_flags(bio);
            if (count < 0 && errno == EAGAIN) BIO_set_retry_read(bio);
            if (count == 0) BIO_set_flags(bio, BIO_FLAGS_IN_EOF);
            return static_cast<int>(count);
        });
        BIO_meth_set_write(method, [](BIO* bio, const char* bytes, int size) {
            const ssize_t count = send(number_of(bio), bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
            BIO_clear_retry_flags(bio);
            if (count < 0 && errno == EAGAIN) BIO_set_retry_write(bio);
            return static_cast<int>(count);
        });
        BIO_meth_set_ctrl(method, [](BIO* bio, int what, long, void*) -> long {
            return what == BIO_CTRL_FLUSH || (what == BIO_CTRL_EOF && BIO_test_flags(bio, BIO_FLAGS_IN_EOF));
        });
        return method;
    }();
    return access;
}

void warn_of_library_errors(int code) {
    if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_NO_SHARED_CIPHER) {
        ERR_clear_error();
        return function_warning("SSL_R_NO_SHARED_CIPHER: no suitable shared cipher could be used.  This could be "
                                "because the server is missing an SSL certificate (local_cert context option)");
    }
    std::string lines;
    for (char line[512]; ERR_peek_error(); (lines += '\n') += line)
        ERR_error_string_n(ERR_get_error(), line, sizeof line);
    function_warning("SSL operation failed with code {}. {}{}", code,
                     lines.empty() ? "" : "OpenSSL Error messages:", lines);
}

bool has_fingerprint(const X509* peer, std::string_view digest, std::string_view expected) {
    const Rc<String> actual = fingerprint_of(peer, digest);
    return actual && equals_ignoring_case(to_hex(actual->view())->view(), expected);
}

bool has_fingerprints(const X509* peer, Value expected) {
    if (expected.is_string()) {
        const std::string_view digits = expected.as_string()->view();
        return (digits.size() == 32 || digits.size() == 40) &&
               has_fingerprint(peer, digits.size() == 32 ? "md5" : "sha1", digits);
    }
    static constexpr char complaint[] = "Invalid peer_fingerprint array; [algo => fingerprint] form required";
    if (expected.as_array()->is_empty()) return fail(complaint);
    for (const auto [digest, digits] : *expected.as_array()) {
        if (digest.is_int() || !digits.deref().is_string()) return fail(complaint);
        if (!has_fingerprint(peer, digest.as_string()->view(), Rc(digits.deref().as_string())->view())) return false;
    }
    return true;
}

bool has_name(X509* peer, const std::string& name) {
    // To the library, a name that starts with a dot stands for every host below it.
    const bool is_host =
        !name.empty() && name[0] != '.' &&
        X509_check_host(peer, name.data(), name.size(), X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT, nullptr) == 1;
    if (is_host || X509_check_ip_asc(peer, name.c_str(), 0) == 1) return true;
    char buffer[1024];
    const int size = X509_NAME_get_text_by_NID(X509_get_subject_name(peer), NID_commonName, buffer, sizeof buffer);
    if (size < 0) return fail("Unable to locate peer certificate CN");
    const std::string_view common_name = buffer;
    if (common_name.size() != static_cast<size_t>(size))
        return fail("Peer certificate CN=`{}' is malformed", common_name);
    if (equals_ignoring_case(common_name, name)) return true;
    return fail("Peer certificate CN=`{}' did not match expected CN=`{}'", common_name, name);
}

class Session final : public TlsSession {
public:
    explicit Session(const Request& request) : context_(request.context, request.method) {}

    bool prepare(const Request& request) {
        if (!context_.configure()) return false;
        connection_.reset(SSL_new(context_.settings()));
        if (!connection_) return fail("SSL handle creation failure");
        SSL_set_app_data(ssl(), &context_);
        BIO* socket = BIO_new(socket_without_waiting());
        BIO_set_data(socket, reinterpret_cast<void*>(intptr_t{request.descriptor}));
        SSL_set_bio(ssl(), socket, socket);
        if (request.resumed)
            SSL_set_session(ssl(), SSL_get_session(static_cast<const Session*>(request.resumed)->ssl()));
        const Rc<String> name = context_.text("peer_name");
        expected_name_ = name ? name->view() : context_.is_client() ? std::string_view(request.host) : "";
        if (!context_.is_client()) return SSL_set_accept_state(ssl()), true;
        if (!expected_name_.empty() && context_.flag("SNI_enabled", true))
            SSL_set_tlsext_host_name(ssl(), expected_name_.c_str());
        return SSL_set_connect_state(ssl()), true;
    }

    Progress shake_hands() override {
        const Progress progress = step([&](size_t*) { return SSL_do_handshake(ssl()); });
        if (progress.state != Progress::Done) return progress;
        capture_certificates();
        return accepts_peer() ? progress : (shut_down(), Progress{Progress::Failed});
    }
    Progress read(char* bytes, size_t size) override {
        return step([&](size_t* count) { return SSL_read_ex(ssl(), bytes, size, count); });
    }
    Progress write(std::string_view bytes) override {
        return step([&](size_t* count) { return SSL_write_ex(ssl(), bytes.data(), bytes.size(), count); });
    }
    void shut_down() override {
        keep_errors();
        SSL_shutdown(ssl());
        ERR_clear_error();
    }

    bool has_peer_left() override {
        keep_errors();
        char byte;
        const int code = SSL_get_error(ssl(), SSL_peek(ssl(), &byte, 1));
        ERR_clear_error();
        return code != SSL_ERROR_NONE && code != SSL_ERROR_WANT_READ && code != SSL_ERROR_WANT_WRITE;
    }
    bool has_pending_input() const override { return SSL_pending(ssl()) > 0; }

    ArrayRc describe() const override {
        const SSL_CIPHER* cipher = SSL_get_current_cipher(ssl());
        ArrayRc about = record_of({{"protocol", String::make(SSL_get_version(ssl()))},
                                   {"cipher_name", String::make(SSL_CIPHER_get_name(cipher))},
                                   {"cipher_bits", SSL_CIPHER_get_bits(cipher, nullptr)},
                                   {"cipher_version", String::make(SSL_CIPHER_get_version(cipher))}});
        const unsigned char* protocol = nullptr;
        unsigned size = 0;
        SSL_get0_alpn_selected(ssl(), &protocol, &size);
        if (protocol) about.set("alpn_protocol"_s, string_of(protocol, size));
        return about;
    }

private:
    SSL* ssl() const { return connection_.get(); }

    template <class Operation> Progress step(Operation operation) {
        keep_errors(); // `SSL_get_error` would take them for this step's.
        size_t count = 0;
        errno = 0;
        const int result = operation(&count), failure = errno, code = SSL_get_error(ssl(), result);
        if (code == SSL_ERROR_NONE) return {Progress::Done, count};
        if (code == SSL_ERROR_WANT_READ) return {Progress::Blocked, 0, POLLIN};
        if (code == SSL_ERROR_WANT_WRITE) return {Progress::Blocked, 0, POLLOUT};
        const bool is_of_system = code == SSL_ERROR_SYSCALL && !ERR_peek_error();
        if (code == SSL_ERROR_ZERO_RETURN && failure)
            return function_warning("SSL: {}", std::strerror(failure)), Progress{Progress::Failed};
        if (code == SSL_ERROR_ZERO_RETURN || (is_of_system && !failure)) return {Progress::Ended};
        is_of_system ? function_warning("SSL: {}", std::strerror(failure)) : warn_of_library_errors(code);
        return {Progress::Failed};
    }

    void capture_certificates() const {
        X509* peer = SSL_get0_peer_certificate(ssl());
        if (!peer) return;
        if (context_.flag("capture_peer_cert")) context_.set_option("peer_certificate"_s, make_object(shared(peer)));
        if (!context_.flag("capture_peer_cert_chain")) return;
        ArrayRc list;
        const STACK_OF(X509)* chain = SSL_get_peer_cert_chain(ssl());
        for (int i = 0; i < sk_X509_num(chain); ++i) list.append(make_object(shared(sk_X509_value(chain, i))));
        context_.set_option("peer_certificate_chain"_s, list->is_empty() ? Owned() : Owned(list));
    }

    /// The library has checked the chain by now, if there is one.
    bool accepts_peer() const {
        X509* peer = SSL_get0_peer_certificate(ssl());
        const Owned fingerprint = context_.option("peer_fingerprint");
        const bool checks_name = context_.flag("verify_peer_name", context_.is_client());
        if (!context_.verifies_peer() && !checks_name && fingerprint.is_null()) return true;
        if (!peer) return fail("Could not get peer certificate");
        if (const long code = SSL_get_verify_result(ssl());
            context_.verifies_peer() && code != X509_V_OK &&
            !(code == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT && context_.flag("allow_self_signed")))
            return fail("Could not verify peer: code:{} {}", code, X509_verify_cert_error_string(code));
        if (!fingerprint.is_null()) {
            if (!fingerprint.is_string() && !fingerprint.is_array())
                return fail("Expected peer fingerprint must be a string or an array");
            if (!has_fingerprints(peer, fingerprint)) return fail("peer_fingerprint match failure");
        }
        return !checks_name || (!expected_name_.empty() && has_name(peer, expected_name_));
    }

    TlsContext context_;
    Handle<SSL, SSL_free> connection_;
    std::string expected_name_;
};

} // namespace

} // namespace openssl

std::unique_ptr<TlsSession> TlsSession::make(const Request& request) {
    auto session = std::make_unique<openssl::Session>(request);
    return session->prepare(request) ? std::move(session) : nullptr;
}

} // namespace zou
