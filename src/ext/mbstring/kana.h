// Converting Japanese text between half width and full width, and between hiragana and katakana.
#pragma once

#include "value/string.h"

namespace zou::mbstring {

/// The letters of `mb_convert_kana`'s mode.
class KanaOptions {
public:
    constexpr explicit KanaOptions(std::string_view letters) {
        for (const char letter : letters) bits_ |= uint64_t{1} << (letter - 'A');
    }
    constexpr bool has(char letter) const { return bits_ >> (letter - 'A') & 1; }

private:
    uint64_t bits_ = 0;
};

Rc<String> convert_kana(std::string_view decoded, KanaOptions options);

} // namespace zou::mbstring
