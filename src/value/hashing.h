// The hashes of keys depend on a secret of the process, so no input can be prepared whose keys collide.
#pragma once

#include <cstdint>

namespace zou {

/// It is drawn before any other code runs. The variable ZOU_HASH_SEED fixes it, to repeat a run exactly.
struct HashSecret {
    uint64_t int_factor;
    uint64_t for_text[24];
};

extern constinit HashSecret hash_secret;

/// Its top bit is never set. The product alone would gather the keys of some progressions under some secrets.
inline uint32_t hash_int(int64_t key) {
    return static_cast<uint32_t>(__builtin_ia32_crc32di(0, static_cast<uint64_t>(key) * hash_secret.int_factor)) >> 1;
}

} // namespace zou
