// The hash algorithms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace zou {

struct HashAlgorithm {
    std::string_view name;
    uint8_t digest_size;
    uint8_t block_size; ///< Zero unless it is cryptographic.
    void (*start)(void* state, uint64_t seed);
    void (*update)(void* state, std::string_view bytes);
    void (*finish)(void* state, unsigned char* digest);
};

std::span<const HashAlgorithm> hash_algorithms();
/// Null if there is none. Case is ignored.
const HashAlgorithm* find_hash_algorithm(std::string_view name);

/// Its time depends only on the sizes.
bool equals_in_constant_time(std::string_view a, std::string_view b);

/// A hash in progress, with or without a key. It may be copied.
class Hasher {
public:
    explicit Hasher(const HashAlgorithm& algorithm, uint64_t seed = 0) : algorithm_(&algorithm) {
        algorithm.start(state_, seed);
    }
    static Hasher hmac(const HashAlgorithm& algorithm, std::string_view key);

    Hasher& update(std::string_view bytes) { return algorithm_->update(state_, bytes), *this; }
    std::string finish();
    const HashAlgorithm& algorithm() const { return *algorithm_; }

    static constexpr size_t state_size = 576;

private:
    alignas(64) char state_[state_size];
    const HashAlgorithm* algorithm_;
    std::string outer_key_; ///< Empty unless this is an HMAC.
};

} // namespace zou
