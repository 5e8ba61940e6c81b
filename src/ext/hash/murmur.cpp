// MurmurHash3, by Austin Appleby. The libraries that have it cannot take their input in pieces.
#include "ext/hash/families.h"

namespace zou::hashes {

namespace {

template <class Word> struct Lane {
    Word multiplier;
    int key_rotation, rotation;
    uint32_t addend;
};

constexpr Lane<uint32_t> lanes_a[] = {{0xcc9e2d51, 15, 13, 0xe6546b64}};
constexpr Lane<uint32_t> lanes_c[] = {{0x239b961b, 15, 19, 0x561ccd1b},
                                      {0xab0e9789, 16, 17, 0x0bcaa747},
                                      {0x38b34ae5, 17, 15, 0x96cd1c35},
                                      {0xa1e38b93, 18, 13, 0x32ac3b17}};
constexpr Lane<uint64_t> lanes_f[] = {{0x87c37b91114253d5, 31, 27, 0x52dce729},
                                      {0x4cf5ad432745937f, 33, 31, 0x38495ab5}};

uint32_t avalanche(uint32_t h) {
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    return h ^ h >> 16;
}

uint64_t avalanche(uint64_t h) {
    h = (h ^ h >> 33) * 0xff51afd7ed558ccd;
    h = (h ^ h >> 33) * 0xc4ceb9fe1a85ec53;
    return h ^ h >> 33;
}

template <class Word, size_t count, const Lane<Word> (&lanes)[count]>
struct Murmur : Blocks<Murmur<Word, count, lanes>, count * sizeof(Word)> {
    static constexpr bool takes_options = true;
    static constexpr size_t block_size = count * sizeof(Word);
    Word state[count];

    explicit Murmur(const HashOptions& options) { std::fill_n(state, count, static_cast<uint32_t>(options.seed)); }

    static Word key(const char* block, size_t i) {
        const Word second_multiplier = count == 1 ? 0x1b873593 : lanes[(i + 1) % count].multiplier;
        return std::rotl(load<Word>(block, i) * lanes[i].multiplier, lanes[i].key_rotation) * second_multiplier;
    }

    void compress(const char* block) {
        for (size_t i = 0; i < count; ++i) {
            const Word neighbour = count == 1 ? 0 : state[(i + 1) % count];
            state[i] = (std::rotl(state[i] ^ key(block, i), lanes[i].rotation) + neighbour) * 5 + lanes[i].addend;
        }
    }

    void spread() {
        for (size_t i = 1; i < count; ++i) state[0] += state[i];
        for (size_t i = 1; i < count; ++i) state[i] += state[0];
    }

    void clear_unused() { std::fill(this->buffer + this->buffered(), this->buffer + block_size, 0); }

    void finish(unsigned char* digest) {
        clear_unused();
        for (size_t i = 0; i < count; ++i) state[i] ^= key(this->buffer, i) ^ static_cast<uint32_t>(this->size);
        spread();
        for (Word& word : state) word = avalanche(word);
        spread();
        for (size_t i = 0; i < block_size; ++i)
            digest[i] = state[i / sizeof(Word)] >> 8 * (sizeof(Word) - 1 - i % sizeof(Word));
    }

    /// PHP keeps the bytes of an unfinished word at its top, and the number of waiting bytes in the last word.
    void exchange(HashFields& fields) {
        const auto unfinished = [this](Word* words) -> Word& { return words[this->buffered() / sizeof(Word)]; };
        const auto gap = [this] { return 8 * (sizeof(Word) - this->size % sizeof(Word)); };
        Word waiting[count];
        clear_unused();
        std::memcpy(waiting, this->buffer, block_size);
        if (this->size % sizeof(Word)) unfinished(waiting) <<= gap();
        waiting[count - 1] |= this->buffered();
        fields.words(state, count);
        fields.words(waiting, count);
        fields.word(reinterpret_cast<uint32_t&>(this->size));
        if (this->size % sizeof(Word)) unfinished(waiting) >>= gap();
        std::memcpy(this->buffer, waiting, block_size);
    }
};

} // namespace

constexpr HashAlgorithm murmur[] = {
    algorithm<Murmur<uint32_t, 1, lanes_a>>("murmur3a", 4),
    algorithm<Murmur<uint32_t, 4, lanes_c>>("murmur3c", 16),
    algorithm<Murmur<uint64_t, 2, lanes_f>>("murmur3f", 16),
};

} // namespace zou::hashes
