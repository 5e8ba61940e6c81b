// Encrypting and authenticating with a key that both sides have.
#include "ext/sodium/library.h"

namespace zou::sodium {

namespace {

/// A cipher that authenticates additional data too. All have tags of one size.
struct Aead {
    Size nonce, key;
    decltype(&crypto_aead_chacha20poly1305_encrypt) encrypt;
    decltype(&crypto_aead_chacha20poly1305_decrypt) decrypt;
};
constexpr size_t tag_size = crypto_aead_chacha20poly1305_ABYTES;

constexpr Aead aes{"AEAD_AES256GCM_NPUBBYTES", "AEAD_AES256GCM_KEYBYTES", crypto_aead_aes256gcm_encrypt,
                   crypto_aead_aes256gcm_decrypt};
constexpr Aead chacha{"AEAD_CHACHA20POLY1305_NPUBBYTES", "AEAD_CHACHA20POLY1305_KEYBYTES",
                      crypto_aead_chacha20poly1305_encrypt, crypto_aead_chacha20poly1305_decrypt};
constexpr Aead ietf_chacha{"AEAD_CHACHA20POLY1305_IETF_NPUBBYTES", "AEAD_CHACHA20POLY1305_IETF_KEYBYTES",
                           crypto_aead_chacha20poly1305_ietf_encrypt, crypto_aead_chacha20poly1305_ietf_decrypt};
constexpr Aead xchacha{"AEAD_XCHACHA20POLY1305_IETF_NPUBBYTES", "AEAD_XCHACHA20POLY1305_IETF_KEYBYTES",
                       crypto_aead_xchacha20poly1305_ietf_encrypt, crypto_aead_xchacha20poly1305_ietf_decrypt};

bool has_aes() { return start(), crypto_aead_aes256gcm_is_available(); }

void check(const Aead& cipher, Bytes nonce, Bytes key) {
    expect(3, nonce, cipher.nonce), expect(4, key, cipher.key);
    // The library would run instructions that the processor lacks.
    if (&cipher == &aes && !has_aes()) fail("internal error");
}

template <const Aead& cipher> Rc<String> aead_encrypt(Bytes message, Bytes additional, Bytes nonce, Bytes key) {
    check(cipher, nonce, key);
    return make(message.size() + tag_size, cipher.encrypt, nullptr, message, message.size(), additional,
                additional.size(), nullptr, nonce, key);
}

template <const Aead& cipher> Rc<String> aead_decrypt(Bytes secret, Bytes additional, Bytes nonce, Bytes key) {
    check(cipher, nonce, key);
    return try_to_open(secret, tag_size, cipher.decrypt, nullptr, nullptr, secret, secret.size(), additional,
                       additional.size(), nonce, key);
}

Rc<String> secretbox(Bytes message, Bytes nonce, Bytes key) {
    expect(2, nonce, "SECRETBOX_NONCEBYTES"), expect(3, key, "SECRETBOX_KEYBYTES");
    return make(message.size() + crypto_secretbox_MACBYTES, crypto_secretbox_easy, message, message.size(), nonce, key);
}

Rc<String> secretbox_open(Bytes secret, Bytes nonce, Bytes key) {
    expect(2, nonce, "SECRETBOX_NONCEBYTES"), expect(3, key, "SECRETBOX_KEYBYTES");
    return try_to_open(secret, crypto_secretbox_MACBYTES, crypto_secretbox_open_easy, secret, secret.size(), nonce,
                       key);
}

Rc<String> auth(Bytes message, Bytes key) {
    expect(2, key, "AUTH_KEYBYTES");
    return make(crypto_auth_BYTES, crypto_auth, message, message.size(), key);
}

bool auth_verify(Bytes mac, Bytes message, Bytes key) {
    expect(3, key, "AUTH_KEYBYTES"), expect(1, mac, "AUTH_BYTES");
    return crypto_auth_verify(raw(mac), raw(message), message.size(), raw(key)) == 0;
}

Rc<String> salsa_stream(int64_t size, Bytes nonce, Bytes key) {
    expect_positive(1, size), expect(2, nonce, "STREAM_NONCEBYTES"), expect(3, key, "STREAM_KEYBYTES");
    return make(size, crypto_stream, size, nonce, key);
}

Rc<String> salsa_xor(Bytes message, Bytes nonce, Bytes key) {
    expect(2, nonce, "STREAM_NONCEBYTES"), expect(3, key, "STREAM_KEYBYTES");
    return make(message.size(), crypto_stream_xor, message, message.size(), nonce, key);
}

Rc<String> chacha_stream(int64_t size, Bytes nonce, Bytes key) {
    expect_positive(1, size), expect(2, nonce, "STREAM_XCHACHA20_NONCEBYTES"),
        expect(3, key, "STREAM_XCHACHA20_KEYBYTES");
    return make(size, crypto_stream_xchacha20, size, nonce, key);
}

Rc<String> chacha_xor(Bytes message, Bytes nonce, Bytes key) {
    expect(2, nonce, "STREAM_XCHACHA20_NONCEBYTES"), expect(3, key, "STREAM_XCHACHA20_KEYBYTES");
    return make(message.size(), crypto_stream_xchacha20_xor, message, message.size(), nonce, key);
}

Rc<String> chacha_xor_from(Bytes message, Bytes nonce, int64_t counter, Bytes key) {
    expect(2, nonce, "STREAM_XCHACHA20_NONCEBYTES"),
        expect(3, key, "STREAM_XCHACHA20_KEYBYTES"); // PHP blames the counter.
    return make(message.size(), crypto_stream_xchacha20_xor_ic, message, message.size(), nonce, counter, key);
}

using StreamState = KeptState<crypto_secretstream_xchacha20poly1305_state>;
constexpr Size stream_key = "SECRETSTREAM_XCHACHA20POLY1305_KEYBYTES",
               stream_header = "SECRETSTREAM_XCHACHA20POLY1305_HEADERBYTES";
constexpr size_t stream_overhead = crypto_secretstream_xchacha20poly1305_ABYTES;

ArrayRc init_push(Bytes key) {
    expect(1, key, stream_key);
    StreamState state;
    const Rc<String> header = room_for(stream_header.bytes);
    crypto_secretstream_xchacha20poly1305_init_push(&state.value, writable(header), raw(key));
    return ArrayRc::list_of({{state.saved(), header}});
}

Rc<String> init_pull(Bytes header, Bytes key) {
    expect(1, header, stream_header), expect(2, key, stream_key);
    StreamState state;
    crypto_secretstream_xchacha20poly1305_init_pull(&state.value, raw(header), raw(key));
    return state.saved();
}

Rc<String> push(ByReference kept, Bytes message, Bytes additional, int64_t tag) {
    StreamState state;
    if (!state.load(kept)) refuse(1, "must have a correct length");
    if (tag < 0 || tag > UINT8_MAX) refuse(4, "must be in the range of 0-255");
    Rc<String> secret = room_for(message.size() + stream_overhead);
    crypto_secretstream_xchacha20poly1305_push(&state.value, writable(secret), nullptr, raw(message), message.size(),
                                               raw(additional), additional.size(), static_cast<unsigned char>(tag));
    return kept.assign(state.saved()), secret;
}

Owned pull(ByReference kept, Bytes secret, Bytes additional) {
    StreamState state;
    if (!state.load(kept)) fail("incorrect state length");
    unsigned char tag = 0;
    const Rc<String> message = try_to_open(secret, stream_overhead, [&](unsigned char* out) {
        return crypto_secretstream_xchacha20poly1305_pull(&state.value, out, nullptr, &tag, raw(secret), secret.size(),
                                                          raw(additional), additional.size());
    });
    if (!message) return false;
    return kept.assign(state.saved()), ArrayRc::list_of({{message, tag}});
}

void rekey(ByReference kept) {
    StreamState state;
    if (!state.load(kept)) fail("incorrect state length");
    crypto_secretstream_xchacha20poly1305_rekey(&state.value);
    kept.assign(state.saved());
}

constexpr BuiltinFunction functions[] = {
    function<has_aes>("sodium_crypto_aead_aes256gcm_is_available(): bool"),
    function<aead_encrypt<aes>>("sodium_crypto_aead_aes256gcm_encrypt(#[SensitiveParameter] string $message, string "
                                "$additional_data, string $nonce, #[SensitiveParameter] string $key): string"),
    function<aead_decrypt<aes>>("sodium_crypto_aead_aes256gcm_decrypt(string $ciphertext, string $additional_data, "
                                "string $nonce, #[SensitiveParameter] string $key): string|false"),
    function<random_key<aes.key.bytes>>("sodium_crypto_aead_aes256gcm_keygen(): string"),
    function<aead_encrypt<chacha>>(
        "sodium_crypto_aead_chacha20poly1305_encrypt(#[SensitiveParameter] string $message, string $additional_data, "
        "string $nonce, #[SensitiveParameter] string $key): string"),
    function<aead_decrypt<chacha>>("sodium_crypto_aead_chacha20poly1305_decrypt(string $ciphertext, string "
                                   "$additional_data, string $nonce, #[SensitiveParameter] string $key): string|false"),
    function<random_key<chacha.key.bytes>>("sodium_crypto_aead_chacha20poly1305_keygen(): string"),
    function<aead_encrypt<ietf_chacha>>(
        "sodium_crypto_aead_chacha20poly1305_ietf_encrypt(#[SensitiveParameter] string $message, string "
        "$additional_data, string $nonce, #[SensitiveParameter] string $key): string"),
    function<aead_decrypt<ietf_chacha>>(
        "sodium_crypto_aead_chacha20poly1305_ietf_decrypt(string $ciphertext, string $additional_data, string $nonce, "
        "#[SensitiveParameter] string $key): string|false"),
    function<random_key<ietf_chacha.key.bytes>>("sodium_crypto_aead_chacha20poly1305_ietf_keygen(): string"),
    function<aead_encrypt<xchacha>>(
        "sodium_crypto_aead_xchacha20poly1305_ietf_encrypt(#[SensitiveParameter] string $message, string "
        "$additional_data, string $nonce, #[SensitiveParameter] string $key): string"),
    function<aead_decrypt<xchacha>>(
        "sodium_crypto_aead_xchacha20poly1305_ietf_decrypt(string $ciphertext, string $additional_data, string $nonce, "
        "#[SensitiveParameter] string $key): string|false"),
    function<random_key<xchacha.key.bytes>>("sodium_crypto_aead_xchacha20poly1305_ietf_keygen(): string"),
    function<secretbox>("sodium_crypto_secretbox(#[SensitiveParameter] string $message, string $nonce, "
                        "#[SensitiveParameter] string $key): string"),
    function<secretbox_open>("sodium_crypto_secretbox_open(string $ciphertext, string $nonce, #[SensitiveParameter] "
                             "string $key): string|false"),
    function<random_key<crypto_secretbox_KEYBYTES>>("sodium_crypto_secretbox_keygen(): string"),
    function<auth>("sodium_crypto_auth(string $message, #[SensitiveParameter] string $key): string"),
    function<auth_verify>(
        "sodium_crypto_auth_verify(string $mac, string $message, #[SensitiveParameter] string $key): bool"),
    function<random_key<crypto_auth_KEYBYTES>>("sodium_crypto_auth_keygen(): string"),
    function<salsa_stream>(
        "sodium_crypto_stream(int $length, string $nonce, #[SensitiveParameter] string $key): string"),
    function<salsa_xor>("sodium_crypto_stream_xor(#[SensitiveParameter] string $message, string $nonce, "
                        "#[SensitiveParameter] string $key): string"),
    function<random_key<crypto_stream_KEYBYTES>>("sodium_crypto_stream_keygen(): string"),
    function<chacha_stream>(
        "sodium_crypto_stream_xchacha20(int $length, string $nonce, #[SensitiveParameter] string $key): string"),
    function<chacha_xor>("sodium_crypto_stream_xchacha20_xor(#[SensitiveParameter] string $message, string $nonce, "
                         "#[SensitiveParameter] string $key): string"),
    function<chacha_xor_from>("sodium_crypto_stream_xchacha20_xor_ic(#[SensitiveParameter] string $message, string "
                              "$nonce, int $counter, #[SensitiveParameter] string $key): string"),
    function<random_key<crypto_stream_xchacha20_KEYBYTES>>("sodium_crypto_stream_xchacha20_keygen(): string"),
    function<random_key<stream_key.bytes>>("sodium_crypto_secretstream_xchacha20poly1305_keygen(): string"),
    function<init_push>(
        "sodium_crypto_secretstream_xchacha20poly1305_init_push(#[SensitiveParameter] string $key): array"),
    function<init_pull>("sodium_crypto_secretstream_xchacha20poly1305_init_pull(string $header, #[SensitiveParameter] "
                        "string $key): string"),
    function<push>("sodium_crypto_secretstream_xchacha20poly1305_push(#[Unchecked] string &$state, "
                   "#[SensitiveParameter] string $message, string $additional_data = '', int $tag = "
                   "SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_MESSAGE): string"),
    function<pull>("sodium_crypto_secretstream_xchacha20poly1305_pull(#[Unchecked] string &$state, string $ciphertext, "
                   "string $additional_data = ''): array|false"),
    function<rekey>("sodium_crypto_secretstream_xchacha20poly1305_rekey(#[Unchecked] string &$state): void"),
};
ZOU_BUILTINS("sodium", .functions = functions);

} // namespace

} // namespace zou::sodium
