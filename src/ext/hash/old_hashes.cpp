// MD2 and GOST R 34.11-94 from Nettle, and Snefru from RHash.
#include "ext/hash/families.h"

#include <nettle/gosthash94.h>
#include <nettle/md2.h>

// RHash's public interface would link all its algorithms, and keeps their states hidden.
extern "C" {
void rhash_snefru256_init(void* state);
void rhash_snefru_update(void* state, const char* bytes, size_t size);
void rhash_snefru_final(void* state, unsigned char* digest);
}

namespace zou::hashes {

namespace {

const uint8_t* as_unsigned(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

struct Md2 {
    md2_ctx context{};

    Md2() { nettle_md2_init(&context); }
    void update(std::string_view bytes) { nettle_md2_update(&context, bytes.size(), as_unsigned(bytes)); }
    void finish(unsigned char* digest) { nettle_md2_digest(&context, MD2_DIGEST_SIZE, digest); }
    void exchange(HashFields& fields) {
        fields.bytes(context.X, sizeof context.X);
        fields.bytes(context.C, sizeof context.C);
        fields.bytes(context.block, sizeof context.block);
        fields.index(context.index, sizeof context.block);
    }
};

template <auto add, auto end> struct Gost {
    gosthash94_ctx context{};

    Gost() { nettle_gosthash94_init(&context); }
    void update(std::string_view bytes) { add(&context, bytes.size(), as_unsigned(bytes)); }
    void finish(unsigned char* digest) { end(&context, GOSTHASH94_DIGEST_SIZE, digest); }
    void exchange(HashFields& fields) {
        uint64_t bits = (context.count * sizeof context.block + context.index) * 8;
        fields.words(context.hash, 8);
        fields.words(context.sum, 8);
        fields.words(&bits);
        fields.index(context.index, sizeof context.block);
        std::fill(context.block + context.index, std::end(context.block), 0);
        fields.bytes(context.block, sizeof context.block);
        context.count = bits / 8 / sizeof context.block;
    }
};

/// It is laid out as RHash's state is.
struct Snefru {
    static constexpr size_t block_size = 32;
    uint32_t hash[8];
    char buffer[48];
    uint64_t size;
    uint32_t buffered, digest_size;

    Snefru() { rhash_snefru256_init(this); }
    void update(std::string_view bytes) { rhash_snefru_update(this, bytes.data(), bytes.size()); }
    void finish(unsigned char* digest) { rhash_snefru_final(this, digest); }
    void exchange(HashFields& fields) {
        uint64_t bits = std::rotl(size * 8, 32);
        fields.words(hash, 8);
        fields.zeros(8);
        fields.words(&bits);
        fields.index(buffered, block_size);
        std::fill(buffer + buffered, std::end(buffer), 0);
        fields.bytes(buffer, block_size);
        size = std::rotl(bits, 32) / 8 / block_size * block_size + buffered;
    }
};

} // namespace

constexpr HashAlgorithm md2 = algorithm<Md2>("md2", 16, 16);
constexpr HashAlgorithm snefru[] = {algorithm<Snefru>("snefru", 32, 32), algorithm<Snefru>("snefru256", 32, 32)};
constexpr HashAlgorithm gost[] = {
    algorithm<Gost<nettle_gosthash94_update, nettle_gosthash94_digest>>("gost", 32, 32),
    algorithm<Gost<nettle_gosthash94cp_update, nettle_gosthash94cp_digest>>("gost-crypto", 32, 32),
};

} // namespace zou::hashes
