// What the files that implement hash algorithms share.
#pragma once

#include "ext/hash/algorithms.h"

#include <algorithm>
#include <bit>
#include <new>

namespace zou::hashes {

extern const HashAlgorithm md2, md4, md5, sha1, sha2[6], sha3[4], ripemd128, ripemd160, ripemd256, ripemd320, whirlpool;
extern const HashAlgorithm tiger[6], snefru[2], gost[2], checksums[9], murmur[3], xxhash[4], haval[15];

/// The CRC-32 of gzip, continued from `sum`.
uint32_t add_to_crc32(uint32_t sum, std::string_view bytes);

/// An algorithm from a struct with `update`, `finish` and perhaps `exchange`, which may be made from the options.
template <class State>
constexpr HashAlgorithm algorithm(std::string_view name, uint8_t digest_size, uint8_t block_size = 0) {
    static_assert(sizeof(State) <= Hasher::largest_state && std::is_trivially_copyable_v<State>);
    HashAlgorithm result{
        name,
        digest_size,
        block_size,
        sizeof(State),
        [](void* state, [[maybe_unused]] const HashOptions& options) {
            if constexpr (requires { State::takes_options; }) {
                new (state) State(options);
            } else {
                new (state) State();
            }
        },
        [](void* state, std::string_view bytes) { static_cast<State*>(state)->update(bytes); },
        [](void* state, unsigned char* digest) { static_cast<State*>(state)->finish(digest); },
    };
    if constexpr (requires { &State::exchange; })
        result.exchange = [](void* state, HashFields& fields) { static_cast<State*>(state)->exchange(fields); };
    return result;
}

template <class Word> Word load(const char* bytes, size_t index = 0) {
    Word word = 0;
    std::memcpy(&word, bytes + index * sizeof word, sizeof word);
    return word;
}

/// Cuts input into blocks for `Self::compress`.
template <class Self, size_t block_size> struct Blocks {
    uint64_t size = 0;
    char buffer[block_size] = {};

    uint32_t buffered() const { return size % block_size; }

    void update(std::string_view bytes) {
        const size_t held = buffered();
        size += bytes.size();
        if (held) {
            bytes.remove_prefix(bytes.copy(buffer + held, block_size - held));
            if ((size - bytes.size()) % block_size) return;
            static_cast<Self*>(this)->compress(buffer);
        }
        for (; bytes.size() >= block_size; bytes.remove_prefix(block_size))
            static_cast<Self*>(this)->compress(bytes.data());
        bytes.copy(buffer, block_size);
    }

    /// Ends with a marker, zeros, `trailer`, and the number of bits, as MD4 does.
    void pad(char marker, std::string_view trailer = {}) {
        const uint64_t bits = size * 8;
        const char padding[block_size] = {marker};
        update({padding, (2 * block_size - buffered() - trailer.size() - sizeof bits - 1) % block_size + 1});
        update(trailer);
        update({reinterpret_cast<const char*>(&bits), sizeof bits});
    }

    void exchange_bits_and_buffer(HashFields& fields) {
        uint64_t bits = size * 8;
        fields.words(&bits);
        size = bits / 8;
        fields.bytes(buffer, block_size);
    }
};

} // namespace zou::hashes
