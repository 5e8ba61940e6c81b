#include "ext/hash/algorithms.h"

#include "base/ascii.h"
#include "ext/hash/families.h"

#include <array>
#include <openssl/crypto.h>

namespace zou {

namespace {

constexpr auto all = [] {
    using namespace hashes;
    using Family = std::span<const HashAlgorithm>;
    std::array<const HashAlgorithm*, 60> list{};
    size_t size = 0;
    for (const Family family : std::initializer_list<Family>{{&md2, 1},
                                                             {&md4, 1},
                                                             {&md5, 1},
                                                             {&sha1, 1},
                                                             sha2,
                                                             sha3,
                                                             {&ripemd128, 1},
                                                             {&ripemd160, 1},
                                                             {&ripemd256, 1},
                                                             {&ripemd320, 1},
                                                             {&whirlpool, 1},
                                                             tiger,
                                                             snefru,
                                                             gost,
                                                             checksums,
                                                             murmur,
                                                             xxhash,
                                                             haval}) {
        for (const HashAlgorithm& algorithm : family) list.at(size++) = &algorithm;
    }
    return list;
}();
static_assert(all.back() != nullptr);

} // namespace

std::span<const HashAlgorithm* const> hash_algorithms() { return all; }

const HashAlgorithm* find_hash_algorithm(std::string_view name) {
    static constinit const HashAlgorithm* latest = &hashes::md5;
    if (latest->name == name) return latest;
    for (const HashAlgorithm* algorithm : all) {
        if (algorithm->name.size() == name.size() && equals_ignoring_case(algorithm->name, name))
            return latest = algorithm;
    }
    return nullptr;
}

bool equals_in_constant_time(std::string_view a, std::string_view b) {
    return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

KeyedHasher::KeyedHasher(const HashAlgorithm& algorithm, std::string_view key) : inner(algorithm), outer(algorithm) {
    char storage[UINT8_MAX] = {};
    const std::span block(storage, algorithm.block_size);
    (key.size() > block.size() ? std::string_view(Hasher(algorithm).update(key).finish()) : key)
        .copy(storage, block.size());
    for (char& byte : block) byte ^= 0x36;
    inner.update({storage, block.size()});
    for (char& byte : block) byte ^= 0x36 ^ 0x5c;
    outer.update({storage, block.size()});
}

} // namespace zou
