// The hash algorithms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace zou {

/// Saves or restores the state of a hash, a field at a time, in the order of PHP's serialised form.
class HashFields {
public:
    virtual void word(uint32_t& word) = 0;
    virtual void bytes(void* bytes, size_t size) = 0;
    /// A position in a buffer of that size.
    virtual void index(uint32_t& index, size_t size) = 0;

    template <class Word> void words(Word* first, size_t count = 1) {
        for (size_t i = 0; i < count * sizeof(Word) / 4; ++i) word(reinterpret_cast<uint32_t*>(first)[i]);
    }
    void zeros(size_t count) {
        for (uint32_t zero = 0; count-- > 0; zero = 0) word(zero);
    }

protected:
    ~HashFields() = default;
};

struct HashOptions {
    uint64_t seed = 0;
    std::string_view secret;
};

struct HashAlgorithm {
    std::string_view name;
    uint8_t digest_size;
    uint8_t block_size; ///< Zero unless it is cryptographic.
    uint16_t state_size;
    void (*start)(void* state, const HashOptions&);
    void (*update)(void* state, std::string_view bytes);
    /// It may write up to `Digest::most` bytes.
    void (*finish)(void* state, unsigned char* digest);
    void (*exchange)(void* state, HashFields&); ///< Null if it cannot be serialised.
};

/// In the order of `hash_algos`.
std::span<const HashAlgorithm* const> hash_algorithms();
/// Null if there is none. Case is ignored.
const HashAlgorithm* find_hash_algorithm(std::string_view name);

/// Its time depends only on the sizes.
bool equals_in_constant_time(std::string_view a, std::string_view b);

struct Digest {
    static constexpr size_t most = 64;

    char bytes[most];
    size_t size;

    operator std::string_view() const { return {bytes, size}; }
};

/// A hash in progress.
class Hasher {
public:
    static constexpr size_t largest_state = 896;

    explicit Hasher(const HashAlgorithm& algorithm, const HashOptions& options = {}) : algorithm_(&algorithm) {
        algorithm.start(state_, options);
    }
    Hasher(const Hasher& other) { *this = other; }
    Hasher& operator=(const Hasher& other) {
        algorithm_ = other.algorithm_;
        if (this != &other) std::memcpy(state_, other.state_, algorithm_->state_size);
        return *this;
    }

    Hasher& update(std::string_view bytes) { return algorithm_->update(state_, bytes), *this; }
    Digest finish() {
        Digest digest;
        digest.size = algorithm_->digest_size;
        algorithm_->finish(state_, reinterpret_cast<unsigned char*>(digest.bytes));
        return digest;
    }
    void exchange(HashFields& fields) { algorithm_->exchange(state_, fields); }
    const HashAlgorithm& algorithm() const { return *algorithm_; }

private:
    alignas(64) char state_[largest_state];
    const HashAlgorithm* algorithm_;
};

/// An HMAC in progress.
struct KeyedHasher {
    Hasher inner, outer;

    KeyedHasher(const HashAlgorithm& algorithm, std::string_view key);
    KeyedHasher& update(std::string_view bytes) { return inner.update(bytes), *this; }
    Digest finish() { return outer.update(inner.finish()).finish(); }
};

} // namespace zou
