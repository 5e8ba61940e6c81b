// The signature of an archive: a digest, or one that a key has signed.
#include "ext/hash/algorithms.h"
#include "ext/phar/formats.h"
#include "runtime/base_directories.h"
#include "runtime/include_path.h"

#include <openssl/evp.h>
#include <openssl/pem.h>

namespace zou::phar {

namespace {

struct Kind {
    int64_t number;
    const char *name, *digest;

    bool has_key() const { return number >= 16; }
};
constexpr Kind kinds[] = {{1, "MD5", "md5"},
                          {2, "SHA-1", "sha1"},
                          {3, "SHA-256", "sha256"},
                          {4, "SHA-512", "sha512"},
                          {16, "OpenSSL", "sha1"},
                          {17, "OpenSSL_SHA256", "sha256"},
                          {18, "OpenSSL_SHA512", "sha512"}};

const Kind* find_kind(int64_t number) {
    for (const Kind& kind : kinds) {
        if (kind.number == number) return &kind;
    }
    return nullptr;
}

Digest digest_of(const Kind& kind, std::string_view bytes) {
    return Hasher(*find_hash_algorithm(kind.digest)).update(bytes).finish();
}

using KeyContext = std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)>;

/// Ready to sign or to verify. Null if the key is no good.
KeyContext context_for(const Kind& kind, std::string_view pem, bool signs) {
    BIO* text = BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()));
    char no_password[] = ""; // Or else the library would ask at the terminal.
    EVP_PKEY* key = (signs ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY)(text, nullptr, nullptr, no_password);
    BIO_free(text);
    KeyContext context(key ? EVP_PKEY_CTX_new(key, nullptr) : nullptr, EVP_PKEY_CTX_free);
    EVP_PKEY_free(key);
    if (context && ((signs ? EVP_PKEY_sign_init : EVP_PKEY_verify_init)(context.get()) <= 0 ||
                    EVP_PKEY_CTX_set_signature_md(context.get(), EVP_get_digestbyname(kind.digest)) <= 0))
        context.reset();
    return context;
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

} // namespace

const char* signature_name(int64_t kind) { return find_kind(kind) ? find_kind(kind)->name : nullptr; }

size_t signature_size(uint32_t kind) {
    return find_kind(kind)->has_key() ? 0 : find_hash_algorithm(find_kind(kind)->digest)->digest_size;
}

bool has_valid_signature(const Archive& archive, std::string_view signed_bytes) {
    const Kind* kind = find_kind(archive.signature.kind);
    if (!kind) return false;
    const Digest digest = digest_of(*kind, signed_bytes);
    const std::string& signature = archive.signature.bytes;
    if (!kind->has_key()) return std::string_view(digest) == signature;
    const std::string key_file = archive.path + ".pubkey";
    const std::optional<std::string> key = may_use_path(key_file, true) ? read_file(key_file) : std::nullopt;
    if (!key)
        fail("phar \"{}\" openssl signature could not be verified: openssl public key could not be read", archive.path);
    const KeyContext context = context_for(*kind, *key, false);
    return context && EVP_PKEY_verify(context.get(), unsigned_bytes(signature), signature.size(),
                                      unsigned_bytes(digest), digest.size) == 1;
}

void sign(Archive& archive, std::string_view bytes) {
    const Kind& kind = *find_kind(archive.signature.kind);
    const Digest digest = digest_of(kind, bytes);
    std::string& signature = archive.signature.bytes;
    if (!kind.has_key()) return void(signature = std::string_view(digest));
    const KeyContext context = context_for(kind, archive.private_key, true);
    size_t size = context ? EVP_PKEY_get_size(EVP_PKEY_CTX_get0_pkey(context.get())) : 0;
    signature.resize(size);
    if (!context || EVP_PKEY_sign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                                  unsigned_bytes(digest), digest.size) != 1)
        fail("phar error: unable to write signature: unable to process private key");
    signature.resize(size);
}

void check_signature_file(Archive& archive, std::string_view content, std::string_view signed_bytes) {
    const std::string complaint =
        fmt::format("phar error: signature of phar \"{}\" could not be verified: broken signature", archive.path);
    Fields fields(content, complaint);
    archive.signature.kind = fields.number();
    archive.signature.bytes = fields.counted();
    if (!has_valid_signature(archive, signed_bytes)) throw Failure{complaint};
}

Entry make_signature_file(Archive& archive, std::string_view signed_bytes) {
    sign(archive, signed_bytes);
    std::string content;
    append_numbers(content, archive.signature.kind);
    append_counted(content, archive.signature.bytes);
    return Entry::of(Bytes::of(std::move(content)));
}

} // namespace zou::phar
