#include "ext/hash/algorithms.h"

#include "base/ascii.h"

// OpenSSL's direct interfaces: its providers take milliseconds to start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/crypto.h>
#include <openssl/md4.h>
#include <openssl/md5.h>
#include <openssl/ripemd.h>
#include <openssl/sha.h>
#include <openssl/whrlpool.h>
#define XXH_STATIC_LINKING_ONLY
#include <nmmintrin.h>
#include <xxhash.h>
#include <zlib.h>

#include <cstring>

namespace zou {

namespace {

template <class T> T& as(void* state) {
    static_assert(sizeof(T) <= Hasher::state_size);
    return *static_cast<T*>(state);
}

template <class T> void write_big_endian(T number, unsigned char* out) {
    for (size_t i = sizeof(T); i-- > 0; number >>= 8) out[i] = static_cast<unsigned char>(number);
}

template <class Context, auto start, auto update, auto finish>
constexpr HashAlgorithm from_openssl(std::string_view name, uint8_t digest_size, uint8_t block_size) {
    return {name,
            digest_size,
            block_size,
            [](void* state, uint64_t) { start(&as<Context>(state)); },
            [](void* state, std::string_view bytes) { update(&as<Context>(state), bytes.data(), bytes.size()); },
            [](void* state, unsigned char* digest) { finish(digest, &as<Context>(state)); }};
}

template <class State, class Canonical, auto reset, auto update, auto digest, auto to_canonical>
constexpr HashAlgorithm from_xxhash(std::string_view name) {
    return {name,
            sizeof(Canonical),
            0,
            [](void* state, uint64_t seed) { reset(&(as<State>(state) = {}), seed); },
            [](void* state, std::string_view bytes) { update(&as<State>(state), bytes.data(), bytes.size()); },
            [](void* state, unsigned char* out) {
                to_canonical(reinterpret_cast<Canonical*>(out), digest(&as<State>(state)));
            }};
}

template <class T> T unchanged(T sum) { return sum; }

/// An algorithm whose whole state is one number.
template <class T, T initial, T (*add)(T, std::string_view), T (*finish)(T) = unchanged<T>>
constexpr HashAlgorithm checksum(std::string_view name) {
    return {name,
            sizeof(T),
            0,
            [](void* state, uint64_t) { as<T>(state) = initial; },
            [](void* state, std::string_view bytes) { as<T>(state) = add(as<T>(state), bytes); },
            [](void* state, unsigned char* digest) { write_big_endian(finish(as<T>(state)), digest); }};
}

template <auto function> uint32_t add_by_zlib(uint32_t sum, std::string_view bytes) {
    return bytes.empty() ? sum : function(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uint32_t add_castagnoli(uint32_t sum, std::string_view bytes) {
    for (uint64_t word; bytes.size() >= 8; bytes.remove_prefix(8)) {
        std::memcpy(&word, bytes.data(), 8);
        sum = static_cast<uint32_t>(_mm_crc32_u64(sum, word));
    }
    for (const char byte : bytes) sum = _mm_crc32_u8(sum, byte);
    return sum;
}

/// The CRC of bzip2 is that of zlib with all bits in reverse order.
uint32_t add_bzip2(uint32_t sum, std::string_view bytes) {
    std::string reversed(bytes);
    for (char& byte : reversed) byte = static_cast<char>(__builtin_bitreverse8(byte));
    return add_by_zlib<crc32_z>(sum, reversed);
}
uint32_t finish_bzip2(uint32_t sum) { return __builtin_bswap32(__builtin_bitreverse32(sum)); }
uint32_t inverted(uint32_t sum) { return ~sum; }

template <class T, bool mixes_first> T add_fnv(T sum, std::string_view bytes) {
    constexpr T prime = sizeof(T) == 4 ? 0x01000193 : static_cast<T>(0x100000001b3);
    for (const unsigned char byte : bytes) sum = mixes_first ? (sum ^ byte) * prime : (sum * prime) ^ byte;
    return sum;
}

uint32_t add_jenkins(uint32_t sum, std::string_view bytes) {
    for (const unsigned char byte : bytes) {
        sum = (sum + byte) * 1025;
        sum ^= sum >> 6;
    }
    return sum;
}
uint32_t finish_jenkins(uint32_t sum) { return ((sum * 9) ^ (sum * 9) >> 11) * 32769; }

/// FIPS 180-4, 5.3.6: its initial state is the digest of its own name, from an altered one.
template <int bits> int start_short_sha512(SHA512_CTX* context) {
    SHA512_Init(context);
    for (auto& word : context->h) word ^= 0xa5a5a5a5a5a5a5a5;
    const std::string name = "SHA-512/" + std::to_string(bits);
    unsigned char digest[SHA512_DIGEST_LENGTH];
    SHA512_Update(context, name.data(), name.size());
    SHA512_Final(digest, context);
    const SHA512_CTX derived = *context;
    SHA512_Init(context);
    std::memcpy(context->h, derived.h, sizeof derived.h);
    return context->md_len = bits / 8;
}

constexpr HashAlgorithm algorithms[] = {
    from_openssl<MD4_CTX, MD4_Init, MD4_Update, MD4_Final>("md4", 16, 64),
    from_openssl<MD5_CTX, MD5_Init, MD5_Update, MD5_Final>("md5", 16, 64),
    from_openssl<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final>("sha1", 20, 64),
    from_openssl<SHA256_CTX, SHA224_Init, SHA224_Update, SHA224_Final>("sha224", 28, 64),
    from_openssl<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final>("sha256", 32, 64),
    from_openssl<SHA512_CTX, SHA384_Init, SHA384_Update, SHA384_Final>("sha384", 48, 128),
    from_openssl<SHA512_CTX, start_short_sha512<224>, SHA512_Update, SHA512_Final>("sha512/224", 28, 128),
    from_openssl<SHA512_CTX, start_short_sha512<256>, SHA512_Update, SHA512_Final>("sha512/256", 32, 128),
    from_openssl<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final>("sha512", 64, 128),
    from_openssl<RIPEMD160_CTX, RIPEMD160_Init, RIPEMD160_Update, RIPEMD160_Final>("ripemd160", 20, 64),
    from_openssl<WHIRLPOOL_CTX, WHIRLPOOL_Init, WHIRLPOOL_Update, WHIRLPOOL_Final>("whirlpool", 64, 64),
    checksum<uint32_t, 1, add_by_zlib<adler32_z>>("adler32"),
    checksum<uint32_t, 0, add_bzip2, finish_bzip2>("crc32"),
    checksum<uint32_t, 0, add_by_zlib<crc32_z>>("crc32b"),
    checksum<uint32_t, ~0u, add_castagnoli, inverted>("crc32c"),
    checksum<uint32_t, 0x811c9dc5, add_fnv<uint32_t, false>>("fnv132"),
    checksum<uint32_t, 0x811c9dc5, add_fnv<uint32_t, true>>("fnv1a32"),
    checksum<uint64_t, 0xcbf29ce484222325, add_fnv<uint64_t, false>>("fnv164"),
    checksum<uint64_t, 0xcbf29ce484222325, add_fnv<uint64_t, true>>("fnv1a64"),
    checksum<uint32_t, 0, add_jenkins, finish_jenkins>("joaat"),
    from_xxhash<XXH32_state_t, XXH32_canonical_t, XXH32_reset, XXH32_update, XXH32_digest, XXH32_canonicalFromHash>(
        "xxh32"),
    from_xxhash<XXH64_state_t, XXH64_canonical_t, XXH64_reset, XXH64_update, XXH64_digest, XXH64_canonicalFromHash>(
        "xxh64"),
    from_xxhash<XXH3_state_t, XXH64_canonical_t, XXH3_64bits_reset_withSeed, XXH3_64bits_update, XXH3_64bits_digest,
                XXH64_canonicalFromHash>("xxh3"),
    from_xxhash<XXH3_state_t, XXH128_canonical_t, XXH3_128bits_reset_withSeed, XXH3_128bits_update, XXH3_128bits_digest,
                XXH128_canonicalFromHash>("xxh128"),
};

} // namespace

std::span<const HashAlgorithm> hash_algorithms() { return algorithms; }

const HashAlgorithm* find_hash_algorithm(std::string_view name) {
    for (const HashAlgorithm& algorithm : algorithms) {
        if (algorithm.name.size() == name.size() && equals_ignoring_case(algorithm.name, name)) return &algorithm;
    }
    return nullptr;
}

bool equals_in_constant_time(std::string_view a, std::string_view b) {
    return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

Hasher Hasher::hmac(const HashAlgorithm& algorithm, std::string_view key) {
    std::string block = key.size() > algorithm.block_size ? Hasher(algorithm).update(key).finish() : std::string(key);
    block.resize(algorithm.block_size);
    Hasher hasher(algorithm);
    for (char& byte : block) byte ^= 0x36;
    hasher.update(block);
    for (char& byte : block) byte ^= 0x36 ^ 0x5c;
    hasher.outer_key_ = std::move(block);
    return hasher;
}

std::string Hasher::finish() {
    std::string digest(algorithm_->digest_size, '\0');
    algorithm_->finish(state_, reinterpret_cast<unsigned char*>(digest.data()));
    return outer_key_.empty() ? digest : Hasher(*algorithm_).update(outer_key_).update(digest).finish();
}

} // namespace zou
