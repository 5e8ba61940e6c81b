#include "ext/openssl/configuration.h"

#include <openssl/dh.h>
#include <openssl/dsa.h>
#include <openssl/ec.h>
#include <openssl/err.h>

namespace zou::openssl {

namespace {

constexpr int least_key_bits = 384;

std::string default_path() {
    for (const char* variable : {"OPENSSL_CONF", "SSLEAY_CONF"}) {
        if (const char* path = std::getenv(variable)) return path;
    }
    return std::string(X509_get_default_cert_area()) + "/openssl.cnf";
}

/// The group in which keys of DSA, DH and EC are made. `choice` is a number of bits, or a curve.
KeyHandle generate_parameters(const KeyContext& context, KeyType type, int choice) {
    const auto choose = type == KeyType::Dsa  ? EVP_PKEY_CTX_set_dsa_paramgen_bits
                        : type == KeyType::Dh ? EVP_PKEY_CTX_set_dh_paramgen_prime_len
                                              : EVP_PKEY_CTX_set_ec_paramgen_curve_nid;
    EVP_PKEY* parameters = nullptr;
    if (EVP_PKEY_paramgen_init(context.get()) <= 0 || choose(context.get(), choice) <= 0 ||
        EVP_PKEY_paramgen(context.get(), &parameters) <= 0)
        return fail();
    return KeyHandle(parameters);
}

} // namespace

KeyHandle generate_with(const KeyContext& context) {
    EVP_PKEY* key = nullptr;
    if (!context || EVP_PKEY_keygen_init(context.get()) <= 0 || EVP_PKEY_keygen(context.get(), &key) <= 0)
        return fail();
    return KeyHandle(key);
}

const char* Configuration::value_in(const char* section, const char* name) const {
    ERR_set_mark(); // A missing name is no error.
    const char* found = NCONF_get_string(file(), section, name);
    ERR_pop_to_mark();
    return found;
}

const char* Configuration::text_option(const char* name, const char* otherwise) const {
    const Value option = options_->get(intern(name));
    // A reference could be given another string by an error handler.
    return option.is_string() ? kept_.emplace_back(option.as_string())->data() : otherwise;
}

bool Configuration::add_object_names() const {
    const char* section = value_in(nullptr, "oid_section");
    if (!section) return true;
    const STACK_OF(CONF_VALUE)* names = NCONF_get_section(file(), section);
    if (!names) return fail("Problem loading oid section {}", section);
    for (int i = 0; i < sk_CONF_VALUE_num(names); ++i) {
        const CONF_VALUE* entry = sk_CONF_VALUE_value(names, i);
        if (OBJ_sn2nid(entry->name) == NID_undef && OBJ_ln2nid(entry->name) == NID_undef &&
            OBJ_create(entry->value, entry->name, entry->name) == NID_undef)
            return fail("Problem creating object {}={}", entry->name, entry->value);
    }
    return true;
}

bool Configuration::choose_key_cipher() {
    const char* in_file = value("encrypt_rsa_key") ? value("encrypt_rsa_key") : value("encrypt_key");
    const Value option = options_->get("encrypt_key"_s), cipher = options_->get("encrypt_key_cipher"_s);
    if (option.is_undef() ? in_file && std::string_view(in_file) == "no" : !option.is_true()) return true;
    key_cipher = cipher.is_int() ? cipher_chosen_by(cipher) : find_cipher("des-ede3-cbc");
    if (!key_cipher) return fail("Unknown cipher algorithm for private key");
    return true;
}

bool Configuration::has_valid_section(const char* kind, const char* section) const {
    X509V3_CTX context;
    X509V3_set_ctx_test(&context);
    X509V3_set_nconf(&context, file());
    if (!section || X509V3_EXT_add_nconf(file(), &context, section, nullptr)) return true;
    return fail("Error loading {} section {} of {}", kind, section, path_);
}

bool Configuration::load() {
    const char* chosen_path = text_option("config", nullptr);
    if (chosen_path && !is_usable_path(chosen_path, 0)) return false;
    path_ = chosen_path ? chosen_path : default_path();
    section_ = text_option("config_section_name", "req");
    long bad_line = 0;
    if (NCONF_load(file(), path_.c_str(), &bad_line) <= 0) return fail();
    if (!add_object_names() || !choose_key_cipher()) return false;

    const char* digest_name = text_option("digest_alg", value("default_md"));
    if (digest_name) digest_ = std::string_view(digest_name) == "null" ? EVP_md_null() : find_digest(digest_name);
    if (!digest_) digest_ = find_digest("sha1");
    certificate_extensions = text_option("x509_extensions", value("x509_extensions"));
    if (!has_valid_section("extensions_section", certificate_extensions)) return false;
    if (const char* curve = text_option("curve_name", nullptr); curve && (curve_ = OBJ_sn2nid(curve)) == NID_undef)
        return fail("Unknown elliptic curve (short) name {}", curve);
    if (const char* mask = value("string_mask"); mask && !ASN1_STRING_set_default_mask_asc(mask))
        return fail("Invalid global string mask setting {}", mask);
    request_extensions = text_option("req_extensions", value("req_extensions"));
    return has_valid_section("request_extensions_section", request_extensions);
}

const EVP_MD* Configuration::digest_for(EVP_PKEY* key) const {
    return digest_ == EVP_md_null() || EVP_PKEY_is_a(key, "ED25519") || EVP_PKEY_is_a(key, "ED448") ? nullptr : digest_;
}

KeyHandle Configuration::generate_key() const {
    const Value given_bits = options_->get("private_key_bits"_s), given_type = options_->get("private_key_type"_s);
    const char* usual_bits = value("default_bits");
    const int bits = given_bits.is_int() ? static_cast<int>(given_bits.as_int())
                     : usual_bits        ? std::atoi(usual_bits)
                                         : 0;
    const auto type = given_type.is_int() ? KeyType(given_type.as_int()) : KeyType::Rsa;
    if (type < KeyType::Rsa || type > KeyType::Ed448) return fail("Unsupported private key type");
    if (type < KeyType::Ec && bits < least_key_bits)
        return fail("Private key length must be at least {} bits, configured to {}", least_key_bits, bits);
    if (type == KeyType::Ec && curve_ == NID_undef) return fail("Missing configuration value: \"curve_name\" not set");

    const KeyContext context(EVP_PKEY_CTX_new_from_name(nullptr, key_type_names[static_cast<int>(type)], nullptr));
    if (type > KeyType::Ec) return generate_with(context);
    if (type == KeyType::Rsa) return KeyHandle(EVP_RSA_gen(bits));
    const KeyHandle parameters = generate_parameters(context, type, type == KeyType::Ec ? curve_ : bits);
    return parameters ? generate_with(KeyContext(EVP_PKEY_CTX_new(parameters.get(), nullptr))) : nullptr;
}

} // namespace zou::openssl
