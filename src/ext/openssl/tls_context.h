// From the `ssl` options of a stream context to the library's settings for a connection.
#pragma once

#include "ext/openssl/library.h"

#include <openssl/ssl.h>

#include <vector>

namespace zou::openssl {

class TlsContext {
public:
    TlsContext(Resource* options, int64_t method) : options_(options), method_(method) {}
    TlsContext(const TlsContext&) = delete;
    TlsContext& operator=(const TlsContext&) = delete;

    /// False after a warning.
    bool configure();
    SSL_CTX* settings() const { return settings_.get(); }

    bool is_client() const;
    bool verifies_peer() const { return flag("verify_peer", is_client()); }
    /// Null if it is not given.
    Owned option(const char* name) const;
    Rc<String> text(const char* name) const;
    bool flag(const char* name, bool otherwise = false) const;
    void set_option(String* name, Owned value) const;

private:
    using Settings = Handle<SSL_CTX, SSL_CTX_free>;

    void limit_versions();
    bool load_authorities();
    bool load_own_certificate();
    bool offer_protocols();
    bool choose_groups();
    bool load_virtual_hosts();
    bool add_virtual_host(String* name, Value files);
    /// With its key, and a warning if either fails.
    static bool use_certificate(SSL_CTX* settings, const String* chain, const String* key);

    // The library's callbacks.
    static int check_certificate(int is_good, X509_STORE_CTX* chain);
    static int choose_host(SSL* connection, int* alert, void* self);
    static int choose_protocol(SSL*, const unsigned char** chosen, unsigned char* chosen_size,
                               const unsigned char* offered, unsigned offered_size, void* self);

    Rc<Resource> options_;
    int64_t method_;
    Settings settings_;
    std::vector<std::pair<std::string, Settings>> virtual_hosts_;
    std::string protocols_; ///< For ALPN: each after its length.
    int64_t greatest_depth_ = 9;
    bool allows_self_signed_ = false;
};

} // namespace zou::openssl
