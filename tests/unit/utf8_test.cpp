// The validator, which takes blocks of bytes at once, against the reader of single characters.
#include "ext/standard/utf8.h"

#include <gtest/gtest.h>
#include <random>

namespace zou {

namespace {

bool reads_to_the_end(std::string_view text) {
    for (size_t at = 0; at < text.size();) {
        if (read_utf8(text, at) == invalid_codepoint) return false;
    }
    return true;
}

TEST(Utf8, ValidatorAgreesWithReader) {
    constexpr std::string_view characters[] = {"a", "é", "\u0800", "\ud7ff", "\uffff", "\U00010000", "\U0010ffff"};
    constexpr std::string_view edges = "a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xe0\xed\xef\xf0\xf4\xf5\xff";
    std::mt19937 random(1);
    for (int i = 0; i < 100000; ++i) {
        std::string text;
        for (size_t count = 1 + random() % 16; count > 0; --count) text += characters[random() % std::size(characters)];
        for (size_t count = random() % 3; count > 0; --count)
            text[random() % text.size()] = edges[random() % edges.size()];
        text.resize(text.size() - random() % 2);
        ASSERT_EQ(is_valid_utf8(text), reads_to_the_end(text)) << testing::PrintToString(text);
    }
}

} // namespace

} // namespace zou
