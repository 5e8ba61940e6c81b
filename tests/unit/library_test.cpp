// Seeded properties of the library's own algorithms, against plain ways to the same results.
#include "ext/date/calendar.h"
#include "ext/standard/sorting.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "value/numbers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

namespace zou {
namespace {

TEST(Numbers, ShortestFormReadsBackTheSame) {
    std::mt19937_64 random(1);
    for (int i = 0; i < 20000; ++i) {
        const auto number = std::bit_cast<double>(random());
        if (!std::isfinite(number)) continue;
        const Value read = parse_numeric_prefix(format_float(number, -1)).number;
        ASSERT_EQ(read.is_int() ? static_cast<double>(read.as_int()) : read.as_float(), number);
    }
}

TEST(Numbers, RoundsToPrecisionAsPrintfDoes) {
    std::mt19937_64 random(2);
    for (int i = 0; i < 20000; ++i) {
        const double number =
            static_cast<double>(random() % 1'000'000) / std::pow(10.0, static_cast<int>(random() % 40) - 20);
        const int precision = static_cast<int>(random() % 17) + 1;
        char expected[64];
        std::snprintf(expected, sizeof expected, "%.*e", precision - 1, number);
        ASSERT_EQ(std::stod(format_float(number, precision)), std::stod(expected)) << expected;
    }
}

TEST(Text, FindsWhatAPlainSearchFinds) {
    std::mt19937 random(3);
    const auto text_of = [&](size_t size) {
        std::string text(size, 'a');
        for (char& byte : text) byte = random() % 8 ? 'a' : 'b';
        return text;
    };
    for (int i = 0; i < 5000; ++i) {
        const std::string haystack = text_of(random() % 400), needle = text_of(random() % 24);
        const size_t from = random() % (haystack.size() + 1);
        ASSERT_EQ(find_bytes(haystack, needle, from), haystack.find(needle, from));
    }
}

TEST(Utf8, EveryCharacterButSurrogatesReadsBack) {
    for (char32_t codepoint = 0; codepoint <= 0x10ffff; codepoint += 7) {
        StringBuilder out;
        append_utf8(out, codepoint);
        size_t at = 0;
        ASSERT_EQ(read_utf8(out.view(), at), is_surrogate(codepoint) ? invalid_codepoint : codepoint);
        ASSERT_EQ(is_valid_utf8(out.view()), !is_surrogate(codepoint));
    }
}

TEST(Calendar, AgreesWithTheCLibrary) {
    std::mt19937_64 random(4);
    for (int i = 0; i < 20000; ++i) {
        const time_t seconds = static_cast<int64_t>(random()) >> (16 + random() % 24);
        tm expected{};
        gmtime_r(&seconds, &expected);
        const date::Civil at = date::Civil::from_seconds(seconds);
        ASSERT_EQ(at.year, expected.tm_year + 1900);
        ASSERT_EQ(at.day_of_year(), expected.tm_yday);
        ASSERT_EQ(at.weekday(), expected.tm_wday);
        ASSERT_EQ(at.seconds(), seconds);
    }
}

TEST(Sorting, IsStableInBothDirections) {
    std::mt19937_64 random(5);
    for (uint32_t size = 0; size < 2000; size += 1 + size / 4) {
        for (const bool descending : {false, true}) {
            SortItems items;
            for (uint32_t i = 0; i < size; ++i)
                items.push_back({static_cast<uint64_t>(static_cast<int64_t>(random()) >> 58), Tag::Int, i});
            SortItems expected = items;
            const auto rank = [&](const SortItem& item) {
                return std::pair(item.value().as_int() * (descending ? -1 : 1), item.position);
            };
            std::sort(expected.begin(), expected.end(),
                      [&](const SortItem& a, const SortItem& b) { return rank(a) < rank(b); });
            sort_by_flags(items, SortRegular, descending);
            for (uint32_t i = 0; i < size; ++i) ASSERT_EQ(items[i].position, expected[i].position);
        }
    }
}

} // namespace
} // namespace zou
