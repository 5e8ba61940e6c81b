#include "value/hashing.h"

#include <cstdlib>
#include <string_view>
#include <sys/auxv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace zou {

constinit HashSecret hash_secret{};

namespace {

/// The kernel gives each program sixteen random bytes.
[[gnu::constructor(101)]] void draw_hash_secret() {
    const char* chosen = secure_getenv("ZOU_HASH_SEED");
    const std::string_view seed =
        chosen ? chosen : std::string_view(reinterpret_cast<const char*>(getauxval(AT_RANDOM)), 16);
    XXH3_generateSecret(&hash_secret, sizeof hash_secret, seed.data(), seed.size());
    hash_secret.int_factor |= 1;
}

} // namespace

} // namespace zou
