// What a key can do: signatures, RSA encryption, shared secrets, and Netscape's signed keys.
#include "ext/openssl/objects.h"
#include "runtime/builtin.h"

namespace zou::openssl {

namespace {

using DigestContext = Handle<EVP_MD_CTX, EVP_MD_CTX_free>;

/// A context that is ready to sign or to verify, or null. The algorithm 0 is for keys that need no digest.
template <auto start> DigestContext start_signature(EVP_PKEY* key, const EVP_MD* digest, int64_t padding) {
    DigestContext context(EVP_MD_CTX_new());
    EVP_PKEY_CTX* settings = nullptr;
    if (start(context.get(), &settings, digest, nullptr, key) <= 0) return fail();
    if (padding == 0) return context;
    if (EVP_PKEY_get_base_id(key) != EVP_PKEY_RSA) return fail("Padding parameter is only supported for RSA keys");
    if (padding != RSA_PKCS1_PADDING && padding != RSA_PKCS1_PSS_PADDING) return fail("Unknown padding type");
    if (EVP_PKEY_CTX_set_rsa_padding(settings, static_cast<int>(padding)) <= 0) return fail();
    return context;
}

bool is_unknown(const EVP_MD* digest, Value algorithm) {
    if (digest || (algorithm.is_int() && algorithm.as_int() == 0)) return false;
    return function_warning("Unknown digest algorithm"), true;
}

bool sign(std::string_view data, ByReference signature, Value given_key, Value algorithm, int64_t padding) {
    const KeyHandle key = private_key_from(given_key, 3);
    if (!key) return fail("Supplied key param cannot be coerced into a private key");
    const EVP_MD* digest = digest_chosen_by(algorithm);
    if (is_unknown(digest, algorithm)) return false;
    const DigestContext context = start_signature<EVP_DigestSignInit>(key.get(), digest, padding);
    size_t size = EVP_PKEY_get_size(key.get());
    Rc<String> made = String::allocate(size);
    if (!context || EVP_DigestSign(context.get(), room_in(made), &size, bytes_of(data), data.size()) <= 0)
        return fail();
    made->truncate(size);
    return signature.assign(std::move(made)), true;
}

Owned verify(std::string_view data, std::string_view signature, Value given_key, Value algorithm, int64_t padding) {
    const EVP_MD* digest = digest_chosen_by(algorithm);
    if (is_unknown(digest, algorithm)) return false;
    const KeyHandle key = public_key_from(given_key, 3);
    if (!key) return fail("Supplied key param cannot be coerced into a public key");
    const DigestContext context = start_signature<EVP_DigestVerifyInit>(key.get(), digest, padding);
    if (!context) return padding ? -1 : 0;
    const int verdict =
        EVP_DigestVerify(context.get(), bytes_of(signature), signature.size(), bytes_of(data), data.size());
    if (verdict < 0) keep_errors();
    return verdict;
}

/// Runs one of the library's operations that turn bytes into others. It is asked for the size first.
template <auto start, auto operate>
bool apply_key(EVP_PKEY* key, std::string_view data, ByReference result, int64_t padding, String* digest_name) {
    const EVP_MD* digest = nullptr;
    if (digest_name && padding == RSA_PKCS1_OAEP_PADDING && !(digest = find_digest(digest_name->view())))
        return fail("Unknown digest algorithm: {}", digest_name->view());
    const KeyContext context(EVP_PKEY_CTX_new(key, nullptr));
    size_t size = 0;
    if (!context || start(context.get()) <= 0 ||
        EVP_PKEY_CTX_set_rsa_padding(context.get(), static_cast<int>(padding)) <= 0 ||
        (digest && EVP_PKEY_CTX_set_rsa_oaep_md(context.get(), digest) <= 0) ||
        operate(context.get(), nullptr, &size, bytes_of(data), data.size()) <= 0)
        return fail();
    Rc<String> out = String::allocate(size);
    if (operate(context.get(), room_in(out), &size, bytes_of(data), data.size()) <= 0) return fail();
    out->truncate(size);
    return result.assign(std::move(out)), true;
}

bool private_encrypt(std::string_view data, ByReference result, Value given_key, int64_t padding) {
    const KeyHandle key = private_key_from(given_key, 3);
    if (!key) return fail("key param is not a valid private key");
    return apply_key<EVP_PKEY_sign_init, EVP_PKEY_sign>(key.get(), data, result, padding, nullptr);
}

bool private_decrypt(std::string_view data, ByReference result, Value given_key, int64_t padding, String* digest) {
    const KeyHandle key = private_key_from(given_key, 3);
    if (!key) return fail("key parameter is not a valid private key");
    return apply_key<EVP_PKEY_decrypt_init, EVP_PKEY_decrypt>(key.get(), data, result, padding, digest);
}

template <auto start, auto operate>
bool apply_public_key(std::string_view data, ByReference result, Value given_key, int64_t padding, String* digest) {
    const KeyHandle key = public_key_from(given_key, 3);
    if (!key) return fail("key parameter is not a valid public key");
    return apply_key<start, operate>(key.get(), data, result, padding, digest);
}
constexpr auto public_encrypt = apply_public_key<EVP_PKEY_encrypt_init, EVP_PKEY_encrypt>;

bool public_decrypt(std::string_view data, ByReference result, Value key, int64_t padding) {
    return apply_public_key<EVP_PKEY_verify_recover_init, EVP_PKEY_verify_recover>(data, result, key, padding, nullptr);
}

/// A size of zero asks for the whole secret.
Rc<String> shared_secret(EVP_PKEY* own, EVP_PKEY* peer, size_t size) {
    const KeyContext context(EVP_PKEY_CTX_new(own, nullptr));
    size_t most = 0;
    if (!context || EVP_PKEY_derive_init(context.get()) <= 0 || EVP_PKEY_derive_set_peer(context.get(), peer) <= 0 ||
        EVP_PKEY_derive(context.get(), nullptr, &most) <= 0)
        return fail();
    if (size == 0 || size > most) size = most;
    Rc<String> secret = String::allocate(size);
    if (EVP_PKEY_derive(context.get(), room_in(secret), &size) <= 0) return fail();
    secret->truncate(size);
    return secret;
}

Rc<String> derive(Value given_peer, Value given_own, int64_t size) {
    if (passed_argument_count() == 3)
        function_deprecated("the $key_length parameter is deprecated as it is either ignored or truncates the key");
    if (size < 0) throw_argument_error(3, "must be greater than or equal to 0");
    const KeyHandle own = private_key_from(given_own, 2), peer = own ? public_key_from(given_peer, 1) : nullptr;
    return peer ? shared_secret(own.get(), peer.get(), size) : nullptr;
}

Rc<String> compute_dh_key(std::string_view number, Object* object) {
    EVP_PKEY* own = key_of(object);
    if (EVP_PKEY_get_base_id(own) != EVP_PKEY_DH) return nullptr;
    // The library wants the number as wide as the prime.
    std::string padded(std::max(EVP_PKEY_get_size(own) - int_size(number, 1, "pub_key"), 0), '\0');
    padded += number;
    const KeyHandle peer(EVP_PKEY_new());
    if (EVP_PKEY_copy_parameters(peer.get(), own) <= 0 ||
        EVP_PKEY_set1_encoded_public_key(peer.get(), bytes_of(padded), padded.size()) <= 0)
        return fail();
    return shared_secret(own, peer.get(), 0);
}

using SignedKey = Handle<NETSCAPE_SPKI, NETSCAPE_SPKI_free>;

Rc<String> new_signed_key(Object* key, std::string_view challenge, int64_t algorithm) {
    const EVP_MD* digest = digest_chosen_by(algorithm);
    if (!digest) return fail("Unknown digest algorithm");
    const SignedKey made(NETSCAPE_SPKI_new());
    ASN1_STRING_set(made->spkac->challenge, challenge.data(), int_size(challenge, 2, "challenge"));
    if (!NETSCAPE_SPKI_set_pubkey(made.get(), key_of(key))) return fail("Unable to embed public key");
    if (!NETSCAPE_SPKI_sign(made.get(), key_of(key), digest))
        return fail("Unable to sign with specified digest algorithm");
    const Text encoded(NETSCAPE_SPKI_b64_encode(made.get()));
    if (!encoded) return fail("Unable to encode SPKAC");
    return String::concat("SPKAC=", encoded.get());
}

SignedKey decode_signed_key(std::string_view given, const char* complaint = "Unable to decode supplied SPKAC") {
    std::string text(given.substr(0, given.find('\0')));
    std::erase_if(text, [](char c) { return c == '\r' || c == '\n'; });
    if (text.empty()) return fail("Invalid SPKAC");
    SignedKey decoded(NETSCAPE_SPKI_b64_decode(text.data(), int_size(text, 1, "spki")));
    if (!decoded) return fail("{}", complaint);
    return decoded;
}

KeyHandle key_in(const SignedKey& decoded) {
    if (!decoded) return nullptr;
    if (KeyHandle key{NETSCAPE_SPKI_get_pubkey(decoded.get())}) return key;
    return fail("Unable to acquire signed public key");
}

bool verify_signed_key(std::string_view text) {
    const SignedKey decoded = decode_signed_key(text);
    const KeyHandle key = key_in(decoded);
    if (!key || NETSCAPE_SPKI_verify(decoded.get(), key.get()) <= 0) return fail();
    return true;
}

Rc<String> export_signed_key(std::string_view text) {
    const KeyHandle key = key_in(decode_signed_key(text));
    return key ? pem_of(key.get(), PEM_write_bio_PUBKEY) : nullptr;
}

Rc<String> export_challenge(std::string_view text) {
    const SignedKey decoded = decode_signed_key(text, "Unable to decode SPKAC");
    return decoded ? string_of(decoded->spkac->challenge) : nullptr;
}

constexpr BuiltinFunction functions[] = {
    function<sign>("openssl_sign(string $data, &$signature, #[SensitiveParameter] $private_key, string|int $algorithm "
                   "= OPENSSL_ALGO_SHA1, int $padding = 0): bool"),
    function<verify>("openssl_verify(string $data, string $signature, $public_key, string|int $algorithm = "
                     "OPENSSL_ALGO_SHA1, int $padding = 0): int|false"),
    function<private_encrypt>("openssl_private_encrypt(#[SensitiveParameter] string $data, &$encrypted_data, "
                              "#[SensitiveParameter] $private_key, int $padding = OPENSSL_PKCS1_PADDING): bool"),
    function<private_decrypt>(
        "openssl_private_decrypt(string $data, #[SensitiveParameter] &$decrypted_data, #[SensitiveParameter] "
        "$private_key, int $padding = OPENSSL_PKCS1_PADDING, ?string $digest_algo = null): bool"),
    function<public_encrypt>("openssl_public_encrypt(#[SensitiveParameter] string $data, &$encrypted_data, "
                             "$public_key, int $padding = OPENSSL_PKCS1_PADDING, ?string $digest_algo = null): bool"),
    function<public_decrypt>("openssl_public_decrypt(string $data, #[SensitiveParameter] &$decrypted_data, "
                             "$public_key, int $padding = OPENSSL_PKCS1_PADDING): bool"),
    function<derive>(
        "openssl_pkey_derive($public_key, #[SensitiveParameter] $private_key, int $key_length = 0): string|false"),
    function<compute_dh_key>("openssl_dh_compute_key(string $public_key, #[SensitiveParameter] OpenSSLAsymmetricKey "
                             "$private_key): string|false"),
    function<new_signed_key>("openssl_spki_new(#[SensitiveParameter] OpenSSLAsymmetricKey $private_key, string "
                             "$challenge, int $digest_algo = OPENSSL_ALGO_MD5): string|false"),
    function<verify_signed_key>("openssl_spki_verify(string $spki): bool"),
    function<export_signed_key>("openssl_spki_export(string $spki): string|false"),
    function<export_challenge>("openssl_spki_export_challenge(string $spki): string|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("OPENSSL_PKCS1_PADDING", RSA_PKCS1_PADDING),
    constant("OPENSSL_NO_PADDING", RSA_NO_PADDING),
    constant("OPENSSL_PKCS1_OAEP_PADDING", RSA_PKCS1_OAEP_PADDING),
    constant("OPENSSL_PKCS1_PSS_PADDING", RSA_PKCS1_PSS_PADDING),
};
ZOU_BUILTINS("openssl", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::openssl
