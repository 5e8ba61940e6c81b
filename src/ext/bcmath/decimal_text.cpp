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

constexpr uint64_t word_base = 100'000'000;

/// The number that eight digits spell.
uint64_t read_word(const char* digits) {
    uint64_t word = load_word(digits) & 0x0f * each_byte;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return (word * 10000 + (word >> 32)) & 0xffffffff;
}

/// Splits the number into halves, quarters and digits. The products divide each part by 100 and by 10.
void write_word(char* digits, uint64_t number) {
    uint64_t word = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = (word * 10486 >> 20) & 0x0000007f0000007f;
    word = hundreds | (word - 100 * hundreds) << 16;
    const uint64_t tens = (word * 103 >> 10) & 0x000f000f000f000f;
    word = (tens | (word - 10 * tens) << 8) + '0' * each_byte;
    std::memcpy(digits, &word, sizeof word);
}

/// Its digits without the point, or zero if a word times that could overflow.
uint64_t short_units(const DecimalText& number) {
    if (number.whole.size() + number.fraction.size() > 11) return 0;
    uint64_t units = 0;
    for (const char digit : number.whole) units = units * 10 + (digit - '0');
    for (const char digit : number.fraction) units = units * 10 + (digit - '0');
    return units;
}

/// The digits of a number with `places` after its point, in whole words that leave at least `spare` zeros before them.
class Row {
public:
    Row(const DecimalText& number, size_t places, size_t spare)
        : size((number.whole.size() + places + spare + 7) & ~size_t{7}) {
        std::memset(small_, '0', sizeof small_);
        if (size > sizeof small_) std::memset(digits = (large_ = allocate_checked(size))->mutable_data(), '0', size);
        copy_bytes(copy_bytes(digits + size - places - number.whole.size(), number.whole),
                   number.fraction.substr(0, places));
    }
    Row(const Row&) = delete;
    Row& operator=(const Row&) = delete;

    DecimalText with_places(size_t places, bool is_negative) const {
        return {without_leading_zeros({digits, size - places}), {digits + size - places, places}, is_negative};
    }

    size_t size;
    char* digits = small_;

private:
    char small_[48];
    Rc<String> large_;
};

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
    const size_t width = std::max(a.whole.size(), b.whole.size()) + 1;
    const Row sum(first, places, width - first.whole.size()), term(second, places, width - second.whole.size());
    combine(sum.digits, term.digits, sum.size, subtracts);
    return format(sum.with_places(places, first.is_negative), scale);
}

Rc<String> multiply_by_short(const DecimalText& a, const DecimalText& b, size_t scale) {
    const uint64_t factor = short_units(b);
    if (!factor) return nullptr;
    const Row product(a, a.fraction.size(), b.whole.size() + b.fraction.size());
    for (uint64_t carry = 0, end = product.size; end > 0; end -= 8, carry /= word_base) {
        carry += read_word(product.digits + end - 8) * factor;
        write_word(product.digits + end - 8, carry % word_base);
    }
    return format(product.with_places(a.fraction.size() + b.fraction.size(), a.is_negative != b.is_negative), scale);
}

Rc<String> divide_by_short(const DecimalText& a, const DecimalText& b, size_t scale) {
    const uint64_t divisor = short_units(b);
    if (!divisor) return nullptr;
    const Row quotient(a, scale + b.fraction.size(), 0);
    for (uint64_t rest = 0, at = 0; at < quotient.size; at += 8, rest %= divisor) {
        rest = rest * word_base + read_word(quotient.digits + at);
        write_word(quotient.digits + at, rest / divisor);
    }
    return format(quotient.with_places(scale, a.is_negative != b.is_negative), scale);
}

int compare(DecimalText a, DecimalText b, size_t scale) {
    shorten(a, scale);
    shorten(b, scale);
    const int order = a.is_negative == b.is_negative ? compare_magnitudes(a, b) : 1;
    return a.is_negative ? -order : order;
}

} // namespace zou::bcmath
