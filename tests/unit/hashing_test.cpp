#include "value/array_storage.h"
#include "value/interning.h"

#include <cstdlib>
#include <gtest/gtest.h>
#include <random>
#include <string>

namespace zou {
namespace {

constexpr uint64_t key_count = 1 << 14;

/// How many entries of the index a look-up visits, on average. With keys that all collide it is half their number.
uint64_t mean_probes(const Array* map) {
    uint64_t probes = 0;
    uint32_t entry = 0;
    for (auto [key, value] : *map) {
        ++entry;
        for (uint32_t probe = ArrayStorage::hash_of(key); ++probes, ArrayStorage::index_entry(map, probe) != entry;)
            ++probe;
    }
    return probes / map->size();
}

/// Each run has another secret. Tests must not depend on luck, so these put a seeded one in its place.
class Hashing : public testing::TestWithParam<uint64_t> {
protected:
    void SetUp() override {
        std::mt19937_64 random(GetParam());
        hash_secret.int_factor = random() | 1;
        for (uint64_t& word : hash_secret.for_text) word = random();
    }
    void TearDown() override { hash_secret = drawn_; }

private:
    HashSecret drawn_ = hash_secret;
};

TEST_P(Hashing, SpreadsIntsThatFixedHashesGather) {
    std::vector<uint64_t> steps = {0xf1de'83e1'9937'733d, 0x1'0000'0001}; // The first undoes Fibonacci hashing.
    for (int shift = 1; shift <= 50; ++shift) steps.push_back(uint64_t{1} << shift);
    for (const uint64_t step : steps) {
        ArrayRc map;
        for (uint64_t i = 1; i <= key_count; ++i) map.set(i * step, true);
        EXPECT_LT(mean_probes(map), 3U) << step;
    }
}

TEST_P(Hashing, SpreadsStringsThatTheFixedHashGathers) {
    for (const size_t length : {8, 40, 300}) {
        ArrayRc map;
        std::string text(length, 'k');
        for (uint32_t i = 0; map->size() < key_count; ++i) {
            std::memcpy(text.data() + 1, &i, sizeof i);
            // They would all start within a sixteenth of the index.
            if (interning_hash(text) % (4 * key_count) < key_count / 4) map.set(String::make(text), true);
        }
        EXPECT_LT(mean_probes(map), 2U) << length;
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Hashing, testing::Values(1, 2, 3));

TEST(HashSecret, DiffersBetweenProcesses) {
    GTEST_FLAG_SET(death_test_style, "threadsafe"); // It starts the executable again.
    unsetenv("ZOU_HASH_SEED");
    const std::string ints = std::to_string(hash_int(1)) + std::to_string(hash_int(2));
    const std::string texts = std::to_string(hash_bytes("one")) + std::to_string(hash_bytes("two"));
    setenv("FIRST_INTS", ints.c_str(), false);
    setenv("FIRST_TEXTS", texts.c_str(), false);
    EXPECT_EXIT(std::_Exit(ints == getenv("FIRST_INTS") || texts == getenv("FIRST_TEXTS")), testing::ExitedWithCode(0),
                ".*");
}

} // namespace
} // namespace zou
