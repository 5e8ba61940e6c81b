#include "inspect/alignment.h"

#include <gtest/gtest.h>
#include <random>

namespace zou::inspect {

namespace {

using List = std::vector<std::string>;

size_t longest_common_length(const List& a, const List& b) {
    std::vector<std::vector<size_t>> table(a.size() + 1, std::vector<size_t>(b.size() + 1));
    for (size_t i = 0; i < a.size(); ++i)
        for (size_t j = 0; j < b.size(); ++j)
            table[i + 1][j + 1] = a[i] == b[j] ? table[i][j] + 1 : std::max(table[i][j + 1], table[i + 1][j]);
    return table.back().back();
}

TEST(Alignment, FindsALongestCommonSubsequence) {
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        List before(random() % 30), after(random() % 30);
        for (List* list : {&before, &after})
            for (std::string& item : *list) item = std::to_string(random() % 8);
        const std::vector<Match> matches = align(before, after);
        ASSERT_EQ(matches.size(), longest_common_length(before, after));
        for (size_t i = 0; i < matches.size(); ++i) {
            ASSERT_EQ(before[matches[i].before], after[matches[i].after]);
            ASSERT_TRUE(!i || (matches[i - 1].before < matches[i].before && matches[i - 1].after < matches[i].after));
        }
    }
}

TEST(Alignment, PairsAllRepeatsOfOneItem) { EXPECT_EQ(align(List(5000, "x"), List(3000, "x")).size(), 3000u); }

} // namespace

} // namespace zou::inspect
