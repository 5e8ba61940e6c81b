// Hashes of messages and of passwords, and keys derived with them.
#include "ext/sodium/library.h"

namespace zou::sodium {

namespace {

void check_sizes(Bytes key, int64_t size) {
    if (size < crypto_generichash_BYTES_MIN || size > crypto_generichash_BYTES_MAX) fail("unsupported output length");
    if (!key.empty() && (key.size() < crypto_generichash_KEYBYTES_MIN || key.size() > crypto_generichash_KEYBYTES_MAX))
        fail("unsupported key length");
}

Rc<String> generichash(Bytes message, Bytes key, int64_t size) {
    check_sizes(key, size);
    return make(size, crypto_generichash, size, message, message.size(), key, key.size());
}

using HashState = KeptState<crypto_generichash_state>;

void load(HashState& state, ByReference kept) {
    if (!state.load(kept)) fail("incorrect state length");
    // The library trusts the count of buffered bytes, which follows 96 bytes of words and a buffer of two blocks.
    constexpr size_t buffer_size = 256, count_offset = 96 + buffer_size;
    size_t count = 0;
    std::memcpy(&count, state.value.opaque + count_offset, sizeof count);
    if (count > buffer_size) fail("internal error");
}

Rc<String> generichash_init(Bytes key, int64_t size) {
    check_sizes(key, size);
    HashState state;
    crypto_generichash_init(&state.value, raw(key), key.size(), size);
    return state.saved();
}

bool generichash_update(ByReference kept, Bytes message) {
    HashState state;
    load(state, kept);
    crypto_generichash_update(&state.value, raw(message), message.size());
    return kept.assign(state.saved()), true;
}

Rc<String> generichash_final(ByReference kept, int64_t size) {
    HashState state;
    load(state, kept);
    check_sizes("", size);
    Rc<String> hash = make(size, [&](unsigned char* out) { return crypto_generichash_final(&state.value, out, size); });
    return kept.assign(Value()), hash;
}

Rc<String> shorthash(Bytes message, Bytes key) {
    expect(2, key, "SHORTHASH_KEYBYTES");
    return make(crypto_shorthash_BYTES, crypto_shorthash, message, message.size(), key);
}

Rc<String> derive_from_key(int64_t size, int64_t id, Bytes context, Bytes key) {
    if (size < crypto_kdf_BYTES_MIN) refuse(1, "must be greater than or equal to SODIUM_CRYPTO_KDF_BYTES_MIN");
    if (size > crypto_kdf_BYTES_MAX) refuse(1, "must be less than or equal to SODIUM_CRYPTO_KDF_BYTES_MAX");
    if (id < 0) refuse(2, "must be greater than or equal to 0");
    expect(3, context, "KDF_CONTEXTBYTES"), expect(4, key, "KDF_KEYBYTES");
    return make(size, crypto_kdf_derive_from_key, size, id, context.data(), key);
}

/// The two arguments that say how much work a hash is, the first of which has that number.
struct Cost {
    uint32_t number;
    int64_t operations, memory;

    void expect_at_least(int64_t least_operations, int64_t least_memory) const {
        const bool is_first = operations < least_operations;
        if (is_first || memory < least_memory)
            refuse(number + !is_first,
                   fmt::format("must be greater than or equal to {}", is_first ? least_operations : least_memory));
    }
    void check_for_argon2() const { expect_at_least(crypto_pwhash_OPSLIMIT_MIN, crypto_pwhash_MEMLIMIT_MIN); }
    void check_for_scrypt() const {
        expect_at_least(crypto_pwhash_scryptsalsa208sha256_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_scryptsalsa208sha256_MEMLIMIT_INTERACTIVE);
    }
};

void warn_if_empty(Bytes password) {
    if (password.empty()) warning("empty password");
    start();
}

Cost positive_cost(uint32_t number, int64_t operations, int64_t memory) {
    expect_positive(number, operations), expect_positive(number + 1, memory);
    return {number, operations, memory};
}

Rc<String> argon2(int64_t size, Bytes password, Bytes salt, int64_t operations, int64_t memory, int64_t algorithm) {
    expect_positive(1, size);
    if (size >= UINT32_MAX) refuse(1, "is too large");
    const Cost cost = positive_cost(4, operations, memory);
    if (algorithm != crypto_pwhash_ALG_ARGON2I13 && algorithm != crypto_pwhash_ALG_ARGON2ID13)
        fail("unsupported password hashing algorithm");
    warn_if_empty(password), expect(3, salt, "PWHASH_SALTBYTES"), cost.check_for_argon2();
    return make(size, crypto_pwhash, size, password.data(), password.size(), salt, operations, memory,
                static_cast<int>(algorithm));
}

Rc<String> scrypt(int64_t size, Bytes password, Bytes salt, int64_t operations, int64_t memory) {
    expect_positive(1, size);
    const Cost cost = positive_cost(4, operations, memory);
    warn_if_empty(password), expect(3, salt, "PWHASH_SCRYPTSALSA208SHA256_SALTBYTES"), cost.check_for_scrypt();
    return make(size, crypto_pwhash_scryptsalsa208sha256, size, password.data(), password.size(), salt, operations,
                memory);
}

template <auto hash, void (Cost::*check)() const>
Rc<String> hash_text(Bytes password, int64_t operations, int64_t memory) {
    const Cost cost = positive_cost(2, operations, memory);
    warn_if_empty(password), (cost.*check)();
    char text[std::max<size_t>(crypto_pwhash_STRBYTES, crypto_pwhash_scryptsalsa208sha256_STRBYTES)];
    if (hash(text, password.data(), password.size(), operations, memory) != 0) fail("internal error");
    return String::make(text);
}

bool argon2_verify(String* hash, Bytes password) {
    warn_if_empty(password);
    return crypto_pwhash_str_verify(hash->data(), password.data(), password.size()) == 0;
}

bool scrypt_verify(String* hash, Bytes password) {
    warn_if_empty(password);
    if (hash->size() != crypto_pwhash_scryptsalsa208sha256_STRBYTES - 1) warning("wrong size for the hashed password");
    return crypto_pwhash_scryptsalsa208sha256_str_verify(hash->data(), password.data(), password.size()) == 0;
}

bool needs_rehash(String* hash, int64_t operations, int64_t memory) {
    return crypto_pwhash_str_needs_rehash(hash->data(), operations, memory) != 0;
}

constexpr BuiltinFunction functions[] = {
    function<generichash>("sodium_crypto_generichash(string $message, #[SensitiveParameter] string $key = '', int "
                          "$length = SODIUM_CRYPTO_GENERICHASH_BYTES): string"),
    function<generichash_init>("sodium_crypto_generichash_init(#[SensitiveParameter] string $key = '', int $length = "
                               "SODIUM_CRYPTO_GENERICHASH_BYTES): string"),
    function<generichash_update>(
        "sodium_crypto_generichash_update(#[Unchecked] string &$state, string $message): true"),
    function<generichash_final>("sodium_crypto_generichash_final(#[Unchecked] string &$state, int $length = "
                                "SODIUM_CRYPTO_GENERICHASH_BYTES): string"),
    function<random_key<crypto_generichash_KEYBYTES>>("sodium_crypto_generichash_keygen(): string"),
    function<shorthash>("sodium_crypto_shorthash(string $message, #[SensitiveParameter] string $key): string"),
    function<random_key<crypto_shorthash_KEYBYTES>>("sodium_crypto_shorthash_keygen(): string"),
    function<derive_from_key>("sodium_crypto_kdf_derive_from_key(int $subkey_length, int $subkey_id, string $context, "
                              "#[SensitiveParameter] string $key): string"),
    function<random_key<crypto_kdf_KEYBYTES>>("sodium_crypto_kdf_keygen(): string"),
    function<argon2>("sodium_crypto_pwhash(int $length, #[SensitiveParameter] string $password, string $salt, int "
                     "$opslimit, int $memlimit, int $algo = SODIUM_CRYPTO_PWHASH_ALG_DEFAULT): string"),
    function<hash_text<crypto_pwhash_str, &Cost::check_for_argon2>>(
        "sodium_crypto_pwhash_str(#[SensitiveParameter] string $password, int $opslimit, int $memlimit): string"),
    function<argon2_verify>(
        "sodium_crypto_pwhash_str_verify(string $hash, #[SensitiveParameter] string $password): bool"),
    function<needs_rehash>(
        "sodium_crypto_pwhash_str_needs_rehash(string $password, int $opslimit, int $memlimit): bool"),
    function<scrypt>("sodium_crypto_pwhash_scryptsalsa208sha256(int $length, #[SensitiveParameter] string $password, "
                     "string $salt, int $opslimit, int $memlimit): string"),
    function<hash_text<crypto_pwhash_scryptsalsa208sha256_str, &Cost::check_for_scrypt>>(
        "sodium_crypto_pwhash_scryptsalsa208sha256_str(#[SensitiveParameter] string $password, int $opslimit, int "
        "$memlimit): string"),
    function<scrypt_verify>("sodium_crypto_pwhash_scryptsalsa208sha256_str_verify(string $hash, #[SensitiveParameter] "
                            "string $password): bool"),
};
ZOU_BUILTINS("sodium", .functions = functions);

} // namespace

} // namespace zou::sodium
