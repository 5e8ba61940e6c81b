// The hashes that OpenSSL has, through its direct interfaces: its providers take milliseconds to start.
#include "ext/hash/families.h"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md4.h>
#include <openssl/ripemd.h>
#include <openssl/sha.h>
#include <openssl/whrlpool.h>
#include <string>

namespace zou::hashes {

namespace {

template <class Context, auto start, auto add, auto end> struct Wrapped {
    Context context;

    Wrapped() { start(&context); }
    void update(std::string_view bytes) { add(&context, bytes.data(), bytes.size()); }
    void finish(unsigned char* digest) { end(digest, &context); }
};

/// Its context starts with the state, and then has the number of bits and the buffer.
template <class Context, auto start, auto add, auto end> struct Usual : Wrapped<Context, start, add, end> {
    void exchange(HashFields& fields) {
        Context& c = this->context;
        using Word = decltype(c.Nl);
        fields.words(reinterpret_cast<Word*>(&c), offsetof(Context, Nl) / sizeof(Word) + 2);
        fields.bytes(&c.Nh + 1, 16 * sizeof(Word));
        c.num = c.Nl / 8 % (16 * sizeof(Word));
    }
};

struct Whirlpool : Wrapped<WHIRLPOOL_CTX, WHIRLPOOL_Init, WHIRLPOOL_Update, WHIRLPOOL_Final> {
    void exchange(HashFields& fields) {
        const auto flip = [this] {
            for (uint64_t& row : std::span(reinterpret_cast<uint64_t*>(context.H.c), 8)) row = __builtin_bswap64(row);
            std::reverse(reinterpret_cast<char*>(context.bitlen), reinterpret_cast<char*>(std::end(context.bitlen)));
        };
        uint32_t size = context.bitoff / 8;
        flip();
        fields.words(context.H.q, 8);
        fields.bytes(context.bitlen, sizeof context.bitlen);
        fields.index(size, sizeof context.data);
        fields.word(context.bitoff);
        fields.bytes(context.data, sizeof context.data);
        flip();
        context.bitoff = size * 8;
    }
};

/// FIPS 180-4, 5.3.6: its initial state is the digest of its own name, from an altered one.
template <int bits> void start_short_sha512(SHA512_CTX* context) {
    static const SHA512_CTX initial = [] {
        SHA512_CTX altered, result;
        SHA512_Init(&altered);
        for (auto& word : altered.h) word ^= 0xa5a5a5a5a5a5a5a5;
        const std::string name = "SHA-512/" + std::to_string(bits);
        unsigned char digest[SHA512_DIGEST_LENGTH];
        SHA512_Update(&altered, name.data(), name.size());
        SHA512_Final(digest, &altered);
        result = {};
        SHA512_Init(&result);
        std::memcpy(result.h, altered.h, sizeof result.h);
        return result;
    }();
    *context = initial;
}

/// OpenSSL leaves the buffer as it was, and serialising would show it.
template <auto start> void start_clean(SHA512_CTX* context) { start(&(*context = {})); }

template <auto start> using Sha256 = Usual<SHA256_CTX, start, SHA256_Update, SHA256_Final>;
template <auto start> using Sha512 = Usual<SHA512_CTX, start, SHA512_Update, SHA512_Final>;

} // namespace

constexpr HashAlgorithm md4 = algorithm<Usual<MD4_CTX, MD4_Init, MD4_Update, MD4_Final>>("md4", 16, 64);
constexpr HashAlgorithm sha1 = algorithm<Usual<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final>>("sha1", 20, 64);
constexpr HashAlgorithm sha2[] = {
    algorithm<Sha256<SHA224_Init>>("sha224", 28, 64),
    algorithm<Sha256<SHA256_Init>>("sha256", 32, 64),
    algorithm<Sha512<start_clean<SHA384_Init>>>("sha384", 48, 128),
    algorithm<Sha512<start_short_sha512<224>>>("sha512/224", 28, 128),
    algorithm<Sha512<start_short_sha512<256>>>("sha512/256", 32, 128),
    algorithm<Sha512<start_clean<SHA512_Init>>>("sha512", 64, 128),
};
constexpr HashAlgorithm ripemd160 =
    algorithm<Usual<RIPEMD160_CTX, RIPEMD160_Init, RIPEMD160_Update, RIPEMD160_Final>>("ripemd160", 20, 64);
constexpr HashAlgorithm whirlpool = algorithm<Whirlpool>("whirlpool", 64, 64);

} // namespace zou::hashes
