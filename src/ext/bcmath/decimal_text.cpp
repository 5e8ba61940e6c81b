#include "ext/bcmath/decimal_text.h"

#include "ext/standard/text.h"

#include <algorithm>

namespace zou::bcmath {

namespace {

// Digits are worked on eight at a time, as the bytes of a word.
constexpr uint64_t each_byte = 0x0101010101010101;

uint64_t load_word(const char* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

std::string_view take_digits(std::string_view& text) {
    size_t size = 0;
    const auto is_all_digits = [](uint64_t word) {
        return !(((word + 0x46 * each_byte) | (word - '0' * each_byte)) & 0x80 * each_byte);
    };
    while (size + 8 <= text.size() && is_all_digits(load_word(&text[size]))) size += 8;
    while (size < text.size() && is_digit(text[size])) ++size;
    const std::string_view digits(text.data(), size);
    text.remove_prefix(size);
    return digits;
}

std::string_view without_leading_zeros(std::string_view digits) {
    while (digits.starts_with('0')) digits.remove_prefix(1);
    return digits;
}

/// Keeps the digits within `scale` that matter, and a sign only if one does.
void shorten(DecimalText& number, size_t scale) {
    number.fraction = number.fraction.substr(0, scale);
    while (number.fraction.ends_with('0')) number.fraction.remove_suffix(1);
    number.is_negative &= !number.whole.empty() || !number.fraction.empty();
}

/// `<=>` of the magnitudes. Trailing zeros may decide between equal ones.
int compare_magnitudes(const DecimalText& a, const DecimalText& b) {
    if (a.whole.size() != b.whole.size()) return a.whole.size() < b.whole.size() ? -1 : 1;
    int order = a.whole.compare(b.whole);
    if (!order) order = a.fraction.compare(b.fraction);
    return (order > 0) - (order < 0);
}

/// Adds the digits of `other` to those of `sum`, or subtracts them. `size` is a multiple of 8.
void combine(char* sum, const char* other, size_t size, bool subtracts) {
    const auto values_at = [](const char* digits) { return __builtin_bswap64(load_word(digits)) & 0x0f * each_byte; };
    for (uint64_t carry = subtracts; size > 0;) {
        size -= 8;
        const uint64_t term = subtracts ? 9 * each_byte - values_at(other + size) : values_at(other + size);
        // With 246 added, a byte carries when its digit reaches ten. One that did not is left with its top bit set.
        uint64_t word = 0;
        carry = __builtin_add_overflow(values_at(sum + size) + term + carry, 246 * each_byte, &word);
        word = __builtin_bswap64(word - 246 * (word >> 7 & each_byte) + '0' * each_byte);
        std::memcpy(sum + size, &word, sizeof word);
    }
}

} // namespace

std::optional<DecimalText> DecimalText::parse(const String* text) {
    std::string_view rest = text->view();
    DecimalText number{.is_negative = rest.starts_with('-')};
    if (number.is_negative || rest.starts_with('+')) rest.remove_prefix(1);
    number.whole = without_leading_zeros(take_digits(rest));
    if (rest.starts_with('.')) {
        rest.remove_prefix(1);
        number.fraction = take_digits(rest);
    }
    return *rest.begin() == '\0' ? std::optional(number) : std::nullopt;
}

Rc<String> format(DecimalText number, size_t scale) {
    shorten(number, scale);
    if (number.whole.empty()) number.whole = "0";
    Rc<String> text = allocate_checked(number.is_negative + number.whole.size() + (scale > 0) + scale);
    char* out = text->mutable_data();
    if (number.is_negative) *out++ = '-';
    out = copy_bytes(out, number.whole);
    if (scale > 0) {
        *out++ = '.';
        std::fill_n(copy_bytes(out, number.fraction), scale - number.fraction.size(), '0');
    }
    return text;
}

Rc<String> add(const DecimalText& a, const DecimalText& b, size_t scale) {
    const bool subtracts = a.is_negative != b.is_negative;
    const bool swaps = subtracts && compare_magnitudes(a, b) < 0;
    const DecimalText &first = swaps ? b : a, &second = swaps ? a : b;
    const size_t places = std::max(a.fraction.size(), b.fraction.size());
    const size_t size = (std::max(a.whole.size(), b.whole.size()) + places + 8) & ~size_t{7}, point = size - places;
    const Rc<String> rows = allocate_checked(2, size);
    char* sum = static_cast<char*>(std::memset(rows->mutable_data(), '0', 2 * size));
    copy_bytes(copy_bytes(sum + point - first.whole.size(), first.whole), first.fraction);
    copy_bytes(copy_bytes(sum + size + point - second.whole.size(), second.whole), second.fraction);
    combine(sum, sum + size, size, subtracts);
    return format({without_leading_zeros({sum, point}), {sum + point, places}, first.is_negative}, scale);
}

int compare(DecimalText a, DecimalText b, size_t scale) {
    shorten(a, scale);
    shorten(b, scale);
    const int order = a.is_negative == b.is_negative ? compare_magnitudes(a, b) : 1;
    return a.is_negative ? -order : order;
}

} // namespace zou::bcmath
