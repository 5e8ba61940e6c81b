// SHA-3 (FIPS 202), on OpenSSL's Keccak.
#include "ext/hash/families.h"

/// Absorbs the whole blocks, and returns the size of the rest. Only OpenSSL's providers expose it, and they take
/// milliseconds to start.
extern "C" size_t SHA3_absorb(uint64_t* lanes, const char* bytes, size_t size, size_t block_size);

namespace zou::hashes {

namespace {

template <size_t digest_size> struct Sha3 {
    static constexpr size_t block_size = 200 - 2 * digest_size;
    uint64_t lanes[25] = {};
    uint32_t position = 0;

    char* bytes() { return reinterpret_cast<char*>(lanes); }

    void permute() {
        const char zeros[block_size] = {};
        SHA3_absorb(lanes, zeros, block_size, block_size);
        position = 0;
    }

    void update(std::string_view input) {
        while (!input.empty()) {
            if (position == 0 && input.size() >= block_size)
                input.remove_prefix(input.size() - SHA3_absorb(lanes, input.data(), input.size(), block_size));
            const std::string_view part = input.substr(0, block_size - position);
            std::transform(part.begin(), part.end(), bytes() + position, bytes() + position,
                           [](char a, char b) { return a ^ b; });
            input.remove_prefix(part.size());
            if ((position += part.size()) == block_size) permute();
        }
    }

    void finish(unsigned char* digest) {
        bytes()[position] ^= 0x06;
        bytes()[block_size - 1] ^= '\x80';
        permute();
        std::memcpy(digest, lanes, digest_size);
    }

    void exchange(HashFields& fields) {
        // PHP keeps six lanes inverted.
        const auto invert = [this] {
            for (const int lane : {1, 2, 8, 12, 17, 20}) lanes[lane] = ~lanes[lane];
        };
        invert();
        fields.bytes(lanes, sizeof lanes);
        fields.index(position, block_size);
        invert();
    }
};

template <size_t bits> constexpr HashAlgorithm sha3_of(std::string_view name) {
    return algorithm<Sha3<bits / 8>>(name, bits / 8, Sha3<bits / 8>::block_size);
}

} // namespace

constexpr HashAlgorithm sha3[] = {sha3_of<224>("sha3-224"), sha3_of<256>("sha3-256"), sha3_of<384>("sha3-384"),
                                  sha3_of<512>("sha3-512")};

} // namespace zou::hashes
