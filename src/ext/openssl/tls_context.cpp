#include "ext/openssl/tls_context.h"

#include "ext/openssl/tls.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

#include <openssl/err.h>

#include <bit>

namespace zou::openssl {

namespace {

constexpr const char* default_ciphers =
    "ECDHE-RSA-AES128-GCM-SHA256:ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-RSA-AES256-GCM-SHA384:"
    "ECDHE-ECDSA-AES256-GCM-SHA384:DHE-RSA-AES128-GCM-SHA256:DHE-DSS-AES128-GCM-SHA256:kEDH+AESGCM:"
    "ECDHE-RSA-AES128-SHA256:ECDHE-ECDSA-AES128-SHA256:ECDHE-RSA-AES128-SHA:ECDHE-ECDSA-AES128-SHA:"
    "ECDHE-RSA-AES256-SHA384:ECDHE-ECDSA-AES256-SHA384:ECDHE-RSA-AES256-SHA:ECDHE-ECDSA-AES256-SHA:"
    "DHE-RSA-AES128-SHA256:DHE-RSA-AES128-SHA:DHE-DSS-AES128-SHA256:DHE-RSA-AES256-SHA256:DHE-DSS-AES256-SHA:"
    "DHE-RSA-AES256-SHA:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128:AES256:HIGH:!SSLv2:!aNULL:!eNULL:!EXPORT:!DES:!MD5:"
    "!RC4:!ADH";

constexpr size_t largest_bundle = 64 << 20;

/// The library's number for the protocol of one bit of a method.
int version_of(uint64_t bit) {
    return TLS1_VERSION + std::countr_zero(bit) - std::countr_zero<uint64_t>(crypto_method::tls_1_0);
}

/// False if there is nothing.
bool trust(SSL_CTX* settings, const PemEntries& entries) {
    X509_STORE* store = SSL_CTX_get_cert_store(settings);
    bool has_any = false;
    for (int i = 0; i < sk_X509_INFO_num(entries.get()); ++i) {
        const X509_INFO* entry = sk_X509_INFO_value(entries.get(), i);
        if (entry->x509) has_any |= X509_STORE_add_cert(store, entry->x509);
        if (entry->crl) has_any |= X509_STORE_add_crl(store, entry->crl);
    }
    return has_any;
}

/// To parse a bundle of authorities takes many times as long as a handshake, so the latest is kept while its file has
/// the same bytes.
bool trust_file(SSL_CTX* settings, const char* path) {
    [[clang::no_destroy]] static struct {
        std::string bytes;
        PemEntries entries;
    } latest;
    const Bio file(BIO_new_file(path, "rb"));
    if (!file) return false;
    std::string bytes;
    char block[16384];
    for (int size = 1; size > 0 && bytes.size() < largest_bundle;) {
        if ((size = BIO_read(file.get(), block, sizeof block)) > 0) bytes.append(block, size);
    }
    if (bytes != latest.bytes) latest = {bytes, read_pem_entries(reader_of(bytes))};
    return trust(settings, latest.entries);
}

/// For a file that only a stream wrapper can read, as in a phar.
bool trust_stream(SSL_CTX* settings, std::string url) {
    if (std::string copy = url; wrapper_for(copy, true).is_remote)
        return warning("remote cafile streams are disabled for security purposes"), false;
    const Rc<Resource> stream = open_stream({.url = url, .mode = "rb", .is_quiet = true});
    if (!stream) return warning("failed loading cafile stream: `{}'", url), false;
    const Rc<String> pems = stream_of(stream).read_rest();
    const bool has_any = trust(settings, read_pem_entries(reader_of(pems->view())));
    ERR_clear_error();
    if (!has_any) warning("no valid certs found cafile stream: `{}'", url);
    return has_any;
}

/// The pattern may have one "*" in its first label.
bool is_host_like(std::string_view host, std::string_view pattern) {
    const size_t star = pattern.substr(0, pattern.find('.')).find('*');
    if (star == pattern.npos || host.size() + 1 < pattern.size()) return host == pattern;
    return host.starts_with(pattern.substr(0, star)) && host.ends_with(pattern.substr(star + 1)) &&
           host.substr(star, host.size() + 1 - pattern.size()).find('.') == host.npos;
}

constexpr BuiltinConstant constants[] = {
    constant("OPENSSL_DEFAULT_STREAM_CIPHERS", default_ciphers),
    constant("OPENSSL_TLSEXT_SERVER_NAME", 1),
};
ZOU_BUILTINS("openssl", .constants = constants);

} // namespace

bool TlsContext::is_client() const { return method_ & crypto_method::client; }

Owned TlsContext::option(const char* name) const { return context_option(options_, "ssl", name); }

Rc<String> TlsContext::text(const char* name) const {
    const Owned value = option(name);
    return value.is_null() ? nullptr : to_string(value);
}

bool TlsContext::flag(const char* name, bool otherwise) const {
    const Owned value = option(name);
    return value.is_null() ? otherwise : to_bool(value);
}

void TlsContext::set_option(String* name, Owned value) const {
    set_context_option(resource_as<StreamContext>(options_), "ssl"_s, name, value);
}

void TlsContext::limit_versions() {
    const auto bound = [&](const char* name, uint64_t otherwise) {
        const uint64_t given = to_int(option(name)) & crypto_method::any_tls;
        return given ? given : otherwise;
    };
    const uint64_t named = method_ & crypto_method::any_tls, allowed = named ? named : crypto_method::any_tls;
    SSL_CTX_set_min_proto_version(settings(), version_of(bound("min_proto_version", allowed)));
    SSL_CTX_set_max_proto_version(settings(), version_of(std::bit_floor(bound("max_proto_version", allowed))));
}

int TlsContext::check_certificate(int is_good, X509_STORE_CTX* chain) {
    const auto* connection = static_cast<SSL*>(X509_STORE_CTX_get_ex_data(chain, SSL_get_ex_data_X509_STORE_CTX_idx()));
    const auto& self = *static_cast<const TlsContext*>(SSL_get_app_data(connection));
    if (X509_STORE_CTX_get_error_depth(chain) > self.greatest_depth_)
        return X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_CHAIN_TOO_LONG), false;
    return is_good ||
           (self.allows_self_signed_ && X509_STORE_CTX_get_error(chain) == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT);
}

bool TlsContext::load_authorities() {
    const auto location = [&](const char* name, std::string_view setting) {
        const Rc<String> given = text(name);
        return std::string(given ? given->view() : setting_text(setting));
    };
    const std::string file = location("cafile", "openssl.cafile"), directory = location("capath", "openssl.capath");
    if (!is_client() && text("cafile")) {
        STACK_OF(X509_NAME)* names = SSL_load_client_CA_file(file.c_str());
        if (!names) return warning("SSL: failed loading CA names from cafile"), false;
        SSL_CTX_set_client_CA_list(settings(), names);
    }
    if (file.empty() && directory.empty() && is_client()) {
        const char* chosen = std::getenv(X509_get_default_cert_file_env());
        trust_file(settings(), chosen ? chosen : X509_get_default_cert_file());
        SSL_CTX_set_default_verify_dir(settings());
    }
    if (!directory.empty()) SSL_CTX_load_verify_dir(settings(), directory.c_str());
    if (!file.empty() && !trust_file(settings(), file.c_str()) && !trust_stream(settings(), file)) return false;
    ERR_clear_error();
    allows_self_signed_ = flag("allow_self_signed");
    if (const Owned depth = option("verify_depth"); !depth.is_null())
        greatest_depth_ = to_int(depth) < 0 ? INT64_MAX : to_int(depth);
    SSL_CTX_set_verify(settings(), SSL_VERIFY_PEER, check_certificate);
    return true;
}

bool TlsContext::use_certificate(SSL_CTX* settings, const String* chain, const String* key) {
    if (!is_usable_path(chain->view(), 0))
        return fail("Unable to get real path of certificate file `{}'", chain->data());
    if (SSL_CTX_use_certificate_chain_file(settings, chain->data()) != 1)
        return fail("Unable to set local cert chain file `{}'; Check that your cafile/capath settings include details "
                    "of your certificate and its issuer",
                    chain->data());
    if (!is_usable_path(key->view(), 0)) return fail("Unable to get real path of private key file `{}'", key->data());
    if (SSL_CTX_use_PrivateKey_file(settings, key->data(), SSL_FILETYPE_PEM) != 1)
        return fail("Unable to set private key file `{}'", key->data());
    if (!SSL_CTX_check_private_key(settings)) function_warning("Private key does not match certificate!");
    return true;
}

bool TlsContext::load_own_certificate() {
    const Rc<String> chain = text("local_cert"), key = text("local_pk"), given = text("passphrase");
    std::string_view passphrase = given ? given->view() : "";
    SSL_CTX_set_default_passwd_cb_userdata(settings(), &passphrase);
    const bool is_loaded = !chain || use_certificate(settings(), chain, key ? key : chain);
    SSL_CTX_set_default_passwd_cb_userdata(settings(), nullptr);
    return is_loaded;
}

int TlsContext::choose_protocol(SSL*, const unsigned char** chosen, unsigned char* chosen_size,
                                const unsigned char* offered, unsigned offered_size, void* self) {
    const std::string& own = static_cast<TlsContext*>(self)->protocols_;
    const int outcome = SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size, bytes_of(own),
                                              static_cast<unsigned>(own.size()), offered, offered_size);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

bool TlsContext::offer_protocols() {
    const Rc<String> list = text("alpn_protocols");
    if (!list) return true;
    for (size_t start = 0; start <= list->size();) {
        const std::string_view name = list->view().substr(start, list->view().find(',', start) - start);
        if (name.size() > UINT8_MAX) return fail("Failed parsing comma-separated TLS ALPN protocol string");
        if (!name.empty()) (protocols_ += static_cast<char>(name.size())) += name;
        start += name.size() + 1;
    }
    if (is_client())
        SSL_CTX_set_alpn_protos(settings(), bytes_of(protocols_), static_cast<unsigned>(protocols_.size()));
    if (!is_client() && !protocols_.empty()) SSL_CTX_set_alpn_select_cb(settings(), choose_protocol, this);
    return true;
}

bool TlsContext::choose_groups() {
    if (const Rc<String> curve = text("ecdh_curve"); curve && !SSL_CTX_set1_groups_list(settings(), curve->data()))
        return fail("Invalid ecdh_curve specified");
    if (!option("rsa_key_size").is_null()) function_warning("rsa_key_size context option has been removed");
    const Rc<String> path = text("dh_param");
    if (!path) return true;
    const Bio file = open_file(path->view(), "rb");
    if (!file) return fail("Invalid dh_param");
    KeyHandle parameters(PEM_read_bio_Parameters(file.get(), nullptr));
    if (!parameters) return fail("Failed reading DH params");
    EVP_PKEY* given = parameters.release();
    if (!SSL_CTX_set0_tmp_dh_pkey(settings(), given)) return EVP_PKEY_free(given), fail("Failed assigning DH params");
    return true;
}

int TlsContext::choose_host(SSL* connection, int*, void* self) {
    const char* wanted = SSL_get_servername(connection, TLSEXT_NAMETYPE_host_name);
    for (const auto& [pattern, settings] : static_cast<TlsContext*>(self)->virtual_hosts_) {
        if (wanted && is_host_like(to_lower(wanted), pattern))
            return SSL_set_SSL_CTX(connection, settings.get()), SSL_TLSEXT_ERR_OK;
    }
    return SSL_TLSEXT_ERR_NOACK;
}

bool TlsContext::add_virtual_host(String* name, Value files) {
    if (!files.is_array() && !files.is_string())
        return fail("SNI_server_certs options values must be of type array|string");
    const auto file = [&](String* key) { return Owned(files.is_array() ? files.as_array()->get(key) : files); };
    const Owned chain = file("local_cert"_s), key = file("local_pk"_s);
    if (chain.is_undef() || key.is_undef())
        return fail("{} not present in the array", chain.is_undef() ? "local_cert" : "local_pk");
    SSL_CTX* host = virtual_hosts_.emplace_back(to_lower(name->view()), SSL_CTX_new(TLS_server_method())).second.get();
    SSL_CTX_set_default_passwd_cb(host, give_passphrase);
    if (!protocols_.empty()) SSL_CTX_set_alpn_select_cb(host, choose_protocol, this);
    // Clients are verified against the authorities of whichever context is chosen.
    SSL_CTX_set1_cert_store(host, SSL_CTX_get_cert_store(settings()));
    return use_certificate(host, to_string(chain), to_string(key));
}

bool TlsContext::load_virtual_hosts() {
    const Owned hosts = option("SNI_server_certs");
    if (hosts.is_null() || !flag("SNI_enabled", true)) return true;
    if (!hosts.is_array()) return fail("SNI_server_certs requires an array mapping host names to cert paths");
    if (hosts.as_array()->is_empty()) return fail("SNI_server_certs host cert array must not be empty");
    for (const auto [name, files] : *hosts.as_array()) {
        if (name.is_int()) return fail("SNI_server_certs array requires string host name keys");
        if (!add_virtual_host(name.as_string(), Owned(files.deref()))) return false;
    }
    SSL_CTX_set_tlsext_servername_callback(settings(), choose_host);
    SSL_CTX_set_tlsext_servername_arg(settings(), this);
    return true;
}

bool TlsContext::configure() {
    keep_errors();
    settings_.reset(SSL_CTX_new(is_client() ? TLS_client_method() : TLS_server_method()));
    if (!settings_) return fail("SSL context creation failure");
    uint64_t switches = (SSL_OP_ALL & ~SSL_OP_DONT_INSERT_EMPTY_FRAGMENTS) | SSL_OP_IGNORE_UNEXPECTED_EOF;
    if (flag("no_ticket")) switches |= SSL_OP_NO_TICKET;
    if (flag("disable_compression", true)) switches |= SSL_OP_NO_COMPRESSION;
    if (!is_client() && flag("honor_cipher_order", true)) switches |= SSL_OP_CIPHER_SERVER_PREFERENCE;
    SSL_CTX_set_options(settings(), switches);
    SSL_CTX_set_mode(settings(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_default_passwd_cb(settings(), give_passphrase);
    limit_versions();
    if (verifies_peer() && !load_authorities()) return false;
    if (const Rc<String> list = text("ciphers");
        !SSL_CTX_set_cipher_list(settings(), list ? list->data() : default_ciphers))
        return fail();
    if (const Owned given = option("security_level"); !given.is_null()) {
        const int64_t level = to_int(given);
        if (level < 0 || level > 5) function_warning("Security level must be between 0 and 5");
        SSL_CTX_set_security_level(settings(), static_cast<int>(level));
    }
    return offer_protocols() && load_own_certificate() && (is_client() || (choose_groups() && load_virtual_hosts()));
}

} // namespace zou::openssl
