// The hashes whose whole state is one number.
#include "ext/hash/families.h"

#include <immintrin.h>
#include <libdeflate.h>
#include <sys/platform/x86.h>

namespace zou::hashes {

namespace {

template <class T> T unchanged(T sum) { return sum; }

template <class T, T initial, T (*add)(T, std::string_view), T (*end)(T) = unchanged<T>> struct Checksum {
    T sum = initial;

    void update(std::string_view bytes) { sum = add(sum, bytes); }
    void finish(unsigned char* digest) const {
        T number = end(sum);
        for (size_t i = sizeof(T); i-- > 0; number >>= 8) digest[i] = static_cast<unsigned char>(number);
    }
    void exchange(HashFields& fields) { fields.words(&sum); }
};

template <auto function> uint32_t add_by(uint32_t sum, std::string_view bytes) {
    return bytes.empty() ? sum : function(sum, bytes.data(), bytes.size());
}

uint32_t inverted(uint32_t sum) { return ~sum; }
uint32_t add_crc(uint32_t sum, std::string_view bytes) { return ~add_to_crc32(~sum, bytes); }

constexpr size_t folded_size = 4 * sizeof(__m256i);

/// The remainder of x to that power, in the form that a carry-less product of reflected bits needs.
consteval int64_t crc_multiplier(size_t power) {
    uint32_t remainder = 0x8000'0000;
    while (power-- > 0) remainder = remainder >> 1 ^ (remainder & 1 ? 0xedb8'8320 : 0);
    return int64_t{remainder} << 1;
}

/// Folds whole runs of `folded_size` bytes into one that has the same CRC. It does twice as many at a time as
/// libdeflate.
[[gnu::target("avx2,vpclmulqdq")]] uint32_t add_folded(uint32_t sum, std::string_view bytes) {
    constexpr int64_t low = crc_multiplier(8 * folded_size + 32), high = crc_multiplier(8 * folded_size - 32);
    const __m256i multipliers = _mm256_setr_epi64x(low, high, low, high);
    const auto* input = reinterpret_cast<const __m256i*>(bytes.data());
    __m256i lanes[4];
    for (__m256i& lane : lanes) lane = _mm256_loadu_si256(input++);
    lanes[0] ^= _mm256_setr_epi64x(~sum, 0, 0, 0);
    for (size_t left = bytes.size() / folded_size; left > 1; --left) {
        for (__m256i& lane : lanes) {
            lane = _mm256_clmulepi64_epi128(lane, multipliers, 0x00) ^ _mm256_loadu_si256(input++) ^
                   _mm256_clmulepi64_epi128(lane, multipliers, 0x11);
        }
    }
    const __m256i folded[] = {lanes[0], lanes[1], lanes[2], lanes[3]};
    return libdeflate_crc32(~0u, folded, folded_size);
}

uint32_t add_castagnoli(uint32_t sum, std::string_view bytes) {
    for (; bytes.size() >= 8; bytes.remove_prefix(8))
        sum = static_cast<uint32_t>(_mm_crc32_u64(sum, load<uint64_t>(bytes.data())));
    for (const char byte : bytes) sum = _mm_crc32_u8(sum, byte);
    return sum;
}

/// The CRC of bzip2 is that of gzip with all bits in reverse order.
uint32_t add_bzip2(uint32_t sum, std::string_view bytes) {
    sum = __builtin_bitreverse32(sum);
    for (char reversed[2048]; !bytes.empty();) {
        const size_t size = bytes.copy(reversed, sizeof reversed);
        for (char& byte : std::span(reversed, size)) byte = static_cast<char>(__builtin_bitreverse8(byte));
        sum = add_crc(sum, {reversed, size});
        bytes.remove_prefix(size);
    }
    return __builtin_bitreverse32(sum);
}
uint32_t finish_bzip2(uint32_t sum) { return __builtin_bswap32(~sum); }

template <class T, bool mixes_first> T add_fnv(T sum, std::string_view bytes) {
    constexpr T prime = sizeof(T) == 4 ? 0x01000193 : static_cast<T>(0x100000001b3);
    for (const unsigned char byte : bytes) sum = mixes_first ? (sum ^ byte) * prime : (sum * prime) ^ byte;
    return sum;
}
template <bool mixes_first> using Fnv32 = Checksum<uint32_t, 0x811c9dc5, add_fnv<uint32_t, mixes_first>>;
template <bool mixes_first> using Fnv64 = Checksum<uint64_t, 0xcbf29ce484222325, add_fnv<uint64_t, mixes_first>>;

uint32_t add_jenkins(uint32_t sum, std::string_view bytes) {
    for (const unsigned char byte : bytes) {
        sum = (sum + byte) * 1025;
        sum ^= sum >> 6;
    }
    return sum;
}
uint32_t finish_jenkins(uint32_t sum) { return ((sum * 9) ^ (sum * 9) >> 11) * 32769; }

} // namespace

uint32_t add_to_crc32(uint32_t sum, std::string_view bytes) {
    if (bytes.size() >= 8 * folded_size && CPU_FEATURE_ACTIVE(VPCLMULQDQ) && CPU_FEATURE_ACTIVE(AVX2)) {
        sum = add_folded(sum, bytes);
        bytes.remove_prefix(bytes.size() / folded_size * folded_size);
    }
    return add_by<libdeflate_crc32>(sum, bytes);
}

constexpr HashAlgorithm checksums[] = {
    algorithm<Checksum<uint32_t, 1, add_by<libdeflate_adler32>>>("adler32", 4),
    algorithm<Checksum<uint32_t, ~0u, add_bzip2, finish_bzip2>>("crc32", 4),
    algorithm<Checksum<uint32_t, ~0u, add_crc, inverted>>("crc32b", 4),
    algorithm<Checksum<uint32_t, ~0u, add_castagnoli, inverted>>("crc32c", 4),
    algorithm<Fnv32<false>>("fnv132", 4),
    algorithm<Fnv32<true>>("fnv1a32", 4),
    algorithm<Fnv64<false>>("fnv164", 8),
    algorithm<Fnv64<true>>("fnv1a64", 8),
    algorithm<Checksum<uint32_t, 0, add_jenkins, finish_jenkins>>("joaat", 4),
};

} // namespace zou::hashes
