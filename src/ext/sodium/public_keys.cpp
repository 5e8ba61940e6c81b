// Boxes, signatures, key exchange, and the groups that they compute in.
#include "ext/sodium/library.h"

namespace zou::sodium {

namespace {

/// A key pair is a string of the secret key and then the public one.
struct Pairing {
    Size secret_key, public_key, pair, seed;
    int (*generate)(unsigned char* public_key, unsigned char* secret_key);
    int (*derive)(unsigned char* public_key, unsigned char* secret_key, const unsigned char* seed);
    int (*find_public_key)(unsigned char* public_key, const unsigned char* secret_key) = crypto_scalarmult_base;
};

constexpr Pairing boxing{"BOX_SECRETKEYBYTES", "BOX_PUBLICKEYBYTES", "BOX_KEYPAIRBYTES",
                         "BOX_SEEDBYTES",      crypto_box_keypair,   crypto_box_seed_keypair};
constexpr Pairing exchanging{"KX_SECRETKEYBYTES", "KX_PUBLICKEYBYTES", "KX_KEYPAIRBYTES",
                             "KX_SEEDBYTES",      crypto_kx_keypair,   crypto_kx_seed_keypair};
constexpr Pairing signing{
    "SIGN_SECRETKEYBYTES", "SIGN_PUBLICKEYBYTES",    "SIGN_KEYPAIRBYTES",         "SIGN_SEEDBYTES",
    crypto_sign_keypair,   crypto_sign_seed_keypair, crypto_sign_ed25519_sk_to_pk};

struct Halves {
    Bytes secret_key, public_key;
};

Halves split(const Pairing& kind, uint32_t number, Bytes pair) {
    expect(number, pair, kind.pair);
    return {pair.substr(0, kind.secret_key.bytes), pair.substr(kind.secret_key.bytes)};
}

template <const Pairing& kind> Rc<String> new_pair() {
    return make(kind.pair.bytes, [](unsigned char* out) { return kind.generate(out + kind.secret_key.bytes, out); });
}
template <const Pairing& kind> Rc<String> seeded_pair(Bytes seed) {
    expect(1, seed, kind.seed);
    return make(kind.pair.bytes,
                [&](unsigned char* out) { return kind.derive(out + kind.secret_key.bytes, out, raw(seed)); });
}
template <const Pairing& kind> Rc<String> joined_pair(Bytes secret_key, Bytes public_key) {
    expect(1, secret_key, kind.secret_key), expect(2, public_key, kind.public_key);
    return String::concat(secret_key, public_key);
}
template <const Pairing& kind> Rc<String> secret_half(Bytes pair) {
    return String::make(split(kind, 1, pair).secret_key);
}
template <const Pairing& kind> Rc<String> public_half(Bytes pair) {
    return String::make(split(kind, 1, pair).public_key);
}
template <const Pairing& kind> Rc<String> public_key_for(Bytes secret_key) {
    expect(1, secret_key, kind.secret_key);
    return make(kind.public_key.bytes, kind.find_public_key, secret_key);
}

Rc<String> box(Bytes message, Bytes nonce, Bytes pair) {
    expect(2, nonce, "BOX_NONCEBYTES");
    const auto [own, other] = split(boxing, 3, pair);
    return make(message.size() + crypto_box_MACBYTES, crypto_box_easy, message, message.size(), nonce, other, own);
}

Rc<String> box_open(Bytes secret, Bytes nonce, Bytes pair) {
    expect(2, nonce, "BOX_NONCEBYTES");
    const auto [own, other] = split(boxing, 3, pair);
    return try_to_open(secret, crypto_box_MACBYTES, crypto_box_open_easy, secret, secret.size(), nonce, other, own);
}

Rc<String> seal(Bytes message, Bytes public_key) {
    expect(2, public_key, boxing.public_key);
    return make(message.size() + crypto_box_SEALBYTES, crypto_box_seal, message, message.size(), public_key);
}

Rc<String> seal_open(Bytes secret, Bytes pair) {
    const auto [secret_key, public_key] = split(boxing, 2, pair);
    return try_to_open(secret, crypto_box_SEALBYTES, crypto_box_seal_open, secret, secret.size(), public_key,
                       secret_key);
}

template <auto agree> ArrayRc session_keys(Bytes pair, Bytes other) {
    const auto [secret_key, public_key] = split(exchanging, 1, pair);
    expect(2, other, exchanging.public_key);
    const Rc<String> sending = room_for(crypto_kx_SESSIONKEYBYTES),
                     receiving =
                         make(crypto_kx_SESSIONKEYBYTES, agree, writable(sending), public_key, secret_key, other);
    return ArrayRc::list_of({{receiving, sending}});
}

Rc<String> sign(Bytes message, Bytes key) {
    expect(2, key, signing.secret_key);
    return make(message.size() + crypto_sign_BYTES, crypto_sign, nullptr, message, message.size(), key);
}

Rc<String> sign_open(Bytes message, Bytes key) {
    expect(2, key, signing.public_key);
    return try_to_open(message, crypto_sign_BYTES, crypto_sign_open, nullptr, message, message.size(), key);
}

Rc<String> sign_detached(Bytes message, Bytes key) {
    expect(2, key, signing.secret_key);
    return make(crypto_sign_BYTES, crypto_sign_detached, nullptr, message, message.size(), key);
}

bool verify_detached(Bytes signature, Bytes message, Bytes key) {
    expect(1, signature, "SIGN_BYTES"), expect(3, key, signing.public_key);
    return crypto_sign_verify_detached(raw(signature), raw(message), message.size(), raw(key)) == 0;
}

template <Size Pairing::* half, auto convert> Rc<String> to_box_key(Bytes key) {
    expect(1, key, signing.*half);
    if (Rc<String> converted = try_to_make((boxing.*half).bytes, convert, key)) return converted;
    fail("conversion failed");
}

Rc<String> multiply(Bytes scalar, Bytes point) {
    expect(1, scalar, "SCALARMULT_SCALARBYTES"), expect(2, point, "SCALARMULT_BYTES");
    return make(crypto_scalarmult_BYTES, crypto_scalarmult, scalar, point);
}

constexpr Size point_size = "CORE_RISTRETTO255_BYTES", scalar_size = "CORE_RISTRETTO255_SCALARBYTES",
               hash_size = "CORE_RISTRETTO255_HASHBYTES", wide_size = "CORE_RISTRETTO255_NONREDUCEDSCALARBYTES";
constexpr size_t element_size = crypto_core_ristretto255_BYTES; ///< Of points and of scalars.

Rc<String> multiply_ristretto(Bytes scalar, Bytes point) {
    expect(1, scalar, "SCALARMULT_RISTRETTO255_SCALARBYTES"), expect(2, point, "SCALARMULT_RISTRETTO255_BYTES");
    if (Rc<String> product = try_to_make(element_size, crypto_scalarmult_ristretto255, scalar, point)) return product;
    fail("Result is identity element");
}

Rc<String> multiply_ristretto_base(Bytes scalar) {
    expect(1, scalar, "SCALARMULT_RISTRETTO255_SCALARBYTES");
    if (Rc<String> product = try_to_make(element_size, crypto_scalarmult_ristretto255_base, scalar)) return product;
    refuse(1, "must not be zero");
}

template <auto choose> Rc<String> random_element() { return make(element_size, choose); }
template <auto operate, const Size& size> Rc<String> unary(Bytes operand) {
    expect(1, operand, size);
    return make(element_size, operate, operand);
}
template <auto operate, const Size& size> Rc<String> binary(Bytes left, Bytes right) {
    expect(1, left, size), expect(2, right, size);
    return make(element_size, operate, left, right);
}

bool is_valid_point(Bytes point) {
    return expect(1, point, point_size), crypto_core_ristretto255_is_valid_point(raw(point));
}

constexpr BuiltinFunction functions[] = {
    function<box>("sodium_crypto_box(#[SensitiveParameter] string $message, string $nonce, #[SensitiveParameter] "
                  "string $key_pair): string"),
    function<box_open>("sodium_crypto_box_open(string $ciphertext, string $nonce, #[SensitiveParameter] string "
                       "$key_pair): string|false"),
    function<seal>("sodium_crypto_box_seal(#[SensitiveParameter] string $message, string $public_key): string"),
    function<seal_open>(
        "sodium_crypto_box_seal_open(string $ciphertext, #[SensitiveParameter] string $key_pair): string|false"),
    function<new_pair<boxing>>("sodium_crypto_box_keypair(): string"),
    function<seeded_pair<boxing>>("sodium_crypto_box_seed_keypair(#[SensitiveParameter] string $seed): string"),
    function<joined_pair<boxing>>("sodium_crypto_box_keypair_from_secretkey_and_publickey(#[SensitiveParameter] string "
                                  "$secret_key, string $public_key): string"),
    function<secret_half<boxing>>("sodium_crypto_box_secretkey(#[SensitiveParameter] string $key_pair): string"),
    function<public_half<boxing>>("sodium_crypto_box_publickey(#[SensitiveParameter] string $key_pair): string"),
    function<public_key_for<boxing>>(
        "sodium_crypto_box_publickey_from_secretkey(#[SensitiveParameter] string $secret_key): string"),
    function<new_pair<exchanging>>("sodium_crypto_kx_keypair(): string"),
    function<seeded_pair<exchanging>>("sodium_crypto_kx_seed_keypair(#[SensitiveParameter] string $seed): string"),
    function<secret_half<exchanging>>("sodium_crypto_kx_secretkey(#[SensitiveParameter] string $key_pair): string"),
    function<public_half<exchanging>>("sodium_crypto_kx_publickey(#[SensitiveParameter] string $key_pair): string"),
    function<session_keys<crypto_kx_client_session_keys>>("sodium_crypto_kx_client_session_keys(#[SensitiveParameter] "
                                                          "string $client_key_pair, string $server_key): array"),
    function<session_keys<crypto_kx_server_session_keys>>("sodium_crypto_kx_server_session_keys(#[SensitiveParameter] "
                                                          "string $server_key_pair, string $client_key): array"),
    function<sign>("sodium_crypto_sign(string $message, #[SensitiveParameter] string $secret_key): string"),
    function<sign_open>("sodium_crypto_sign_open(string $signed_message, string $public_key): string|false"),
    function<sign_detached>(
        "sodium_crypto_sign_detached(string $message, #[SensitiveParameter] string $secret_key): string"),
    function<verify_detached>(
        "sodium_crypto_sign_verify_detached(string $signature, string $message, string $public_key): bool"),
    function<new_pair<signing>>("sodium_crypto_sign_keypair(): string"),
    function<seeded_pair<signing>>("sodium_crypto_sign_seed_keypair(#[SensitiveParameter] string $seed): string"),
    function<joined_pair<signing>>("sodium_crypto_sign_keypair_from_secretkey_and_publickey(#[SensitiveParameter] "
                                   "string $secret_key, string $public_key): string"),
    function<secret_half<signing>>("sodium_crypto_sign_secretkey(#[SensitiveParameter] string $key_pair): string"),
    function<public_half<signing>>("sodium_crypto_sign_publickey(#[SensitiveParameter] string $key_pair): string"),
    function<public_key_for<signing>>(
        "sodium_crypto_sign_publickey_from_secretkey(#[SensitiveParameter] string $secret_key): string"),
    function<to_box_key<&Pairing::public_key, crypto_sign_ed25519_pk_to_curve25519>>(
        "sodium_crypto_sign_ed25519_pk_to_curve25519(string $public_key): string"),
    function<to_box_key<&Pairing::secret_key, crypto_sign_ed25519_sk_to_curve25519>>(
        "sodium_crypto_sign_ed25519_sk_to_curve25519(#[SensitiveParameter] string $secret_key): string"),
    function<multiply>("sodium_crypto_scalarmult(string $n, string $p): string"),
    function<public_key_for<boxing>>("sodium_crypto_scalarmult_base(#[SensitiveParameter] string $secret_key): string"),
    function<multiply_ristretto>("sodium_crypto_scalarmult_ristretto255(string $n, string $p): string"),
    function<multiply_ristretto_base>("sodium_crypto_scalarmult_ristretto255_base(string $n): string"),
    function<is_valid_point>("sodium_crypto_core_ristretto255_is_valid_point(string $s): bool"),
    function<random_element<crypto_core_ristretto255_random>>("sodium_crypto_core_ristretto255_random(): string"),
    function<unary<crypto_core_ristretto255_from_hash, hash_size>>(
        "sodium_crypto_core_ristretto255_from_hash(string $s): string"),
    function<binary<crypto_core_ristretto255_add, point_size>>(
        "sodium_crypto_core_ristretto255_add(string $p, string $q): string"),
    function<binary<crypto_core_ristretto255_sub, point_size>>(
        "sodium_crypto_core_ristretto255_sub(string $p, string $q): string"),
    function<random_element<crypto_core_ristretto255_scalar_random>>(
        "sodium_crypto_core_ristretto255_scalar_random(): string"),
    function<unary<crypto_core_ristretto255_scalar_invert, scalar_size>>(
        "sodium_crypto_core_ristretto255_scalar_invert(string $s): string"),
    function<unary<crypto_core_ristretto255_scalar_negate, scalar_size>>(
        "sodium_crypto_core_ristretto255_scalar_negate(string $s): string"),
    function<unary<crypto_core_ristretto255_scalar_complement, scalar_size>>(
        "sodium_crypto_core_ristretto255_scalar_complement(string $s): string"),
    function<unary<crypto_core_ristretto255_scalar_reduce, wide_size>>(
        "sodium_crypto_core_ristretto255_scalar_reduce(string $s): string"),
    function<binary<crypto_core_ristretto255_scalar_add, scalar_size>>(
        "sodium_crypto_core_ristretto255_scalar_add(string $x, string $y): string"),
    function<binary<crypto_core_ristretto255_scalar_sub, scalar_size>>(
        "sodium_crypto_core_ristretto255_scalar_sub(string $x, string $y): string"),
    function<binary<crypto_core_ristretto255_scalar_mul, scalar_size>>(
        "sodium_crypto_core_ristretto255_scalar_mul(string $x, string $y): string"),
};
ZOU_BUILTINS("sodium", .functions = functions);

} // namespace

} // namespace zou::sodium
