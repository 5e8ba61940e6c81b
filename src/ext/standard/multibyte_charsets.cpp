#include "ext/standard/multibyte_charsets.h"

namespace zou {

namespace {

using enum Multibyte;

bool is_in(int byte, int least, int most) { return byte >= least && byte <= most; }

/// How many bytes follow that first one, or -1 if it starts no character.
int trail_count(Multibyte charset, int first) {
    switch (charset) {
    case ShiftJis: return is_in(first, 0x81, 0x9f) || is_in(first, 0xe0, 0xfc) ? 1 : is_in(first, 0xa1, 0xdf) ? 0 : -1;
    case EucJp: return first == 0x8f ? 2 : first == 0x8e || is_in(first, 0xa1, 0xfe) ? 1 : first < 0xa0 ? 0 : -1;
    case Gb2312: return is_in(first, 0xa1, 0xfe) ? 1 : first < 0xa0 && !is_in(first, 0x8e, 0x8f) ? 0 : -1;
    default: return is_in(first, 0x81, 0xfe) ? 1 : charset == Big5 ? 0 : -1;
    }
}

bool is_trail(Multibyte charset, int byte) {
    if (charset == ShiftJis) return is_in(byte, 0x40, 0xfc) && byte != 0x7f;
    return is_in(byte, 0xa1, 0xfe) || ((charset == Big5 || charset == Big5Hkscs) && is_in(byte, 0x40, 0x7e));
}

} // namespace

bool skip_character(Multibyte charset, std::string_view text, size_t& at) {
    const auto byte = [&](size_t index) { return index < text.size() ? static_cast<unsigned char>(text[index]) : 0; };
    const int count = trail_count(charset, byte(at++));
    if (count >= 0 && (count < 1 || is_trail(charset, byte(at))) && (count < 2 || is_trail(charset, byte(at + 1))))
        return at += count, true;
    for (int i = 0; i < count && (charset == EucJp || charset == Gb2312) && trail_count(charset, byte(at)) < 0; ++i)
        ++at;
    return false;
}

} // namespace zou
