// How keys, requests and certificates are made: what openssl.cnf says, under the `$options` of a call.
#pragma once

#include "ext/openssl/library.h"

#include <openssl/conf.h>

#include <vector>

namespace zou::openssl {

/// The values of OPENSSL_KEYTYPE_*.
enum class KeyType : int64_t { Rsa, Dsa, Dh, Ec, X25519, Ed25519, X448, Ed448 };
/// The library's names of those.
constexpr const char* key_type_names[] = {"RSA", "DSA", "DH", "EC", "X25519", "ED25519", "X448", "ED448"};

class Configuration {
public:
    /// `options` may be null.
    explicit Configuration(const Array* options) : options_(options ? options : Array::empty()) {}
    Configuration(const Configuration&) = delete;
    Configuration& operator=(const Configuration&) = delete;
    ~Configuration() { ASN1_STRING_set_default_mask(usual_mask_); }

    /// False after an error.
    bool load();
    /// Null after an error.
    KeyHandle generate_key() const;
    /// The digest for signatures by `key`; null for a key that needs none.
    const EVP_MD* digest_for(EVP_PKEY* key) const;
    /// The value of a name in the chosen section, or null.
    const char* value(const char* name) const { return value_in(section_, name); }
    const char* value_in(const char* section, const char* name) const;
    CONF* file() const { return file_.get(); }

    const char* certificate_extensions = nullptr; ///< This and the next are names of sections, or null.
    const char* request_extensions = nullptr;
    const EVP_CIPHER* key_cipher = nullptr; ///< Null if private keys are not to be encrypted.

private:
    /// The option if it is a string, or else `otherwise`.
    const char* text_option(const char* name, const char* otherwise) const;
    bool add_object_names() const;
    bool choose_key_cipher();
    bool has_valid_section(const char* kind, const char* section) const;

    const Array* options_;
    Handle<CONF, NCONF_free> file_{NCONF_new(nullptr)};
    std::string path_;
    mutable std::vector<Rc<String>> kept_; ///< The options that are pointed to.
    const char* section_ = nullptr;
    const EVP_MD* digest_ = nullptr;
    int curve_ = NID_undef;
    unsigned long usual_mask_ = ASN1_STRING_get_default_mask(); ///< The library keeps it for the whole process.
};

/// A new key like those that `context` makes, or null.
KeyHandle generate_with(const KeyContext& context);

} // namespace zou::openssl
