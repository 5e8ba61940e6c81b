// Numbers in bases other than ten.
#include "base/ascii.h"
#include "runtime/builtin.h"

#include <charconv>
#include <cmath>

namespace zou {

namespace {

/// An int, or a float once that overflows.
Value read_in_base(std::string_view text, int base) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    const char prefix = base == 16 ? 'x' : base == 8 ? 'o' : base == 2 ? 'b' : 0;
    if (prefix && text.size() >= 2 && text[0] == '0' && to_lower(text[1]) == prefix) text.remove_prefix(2);
    Value number = 0;
    bool has_invalid = false;
    for (const char c : text) {
        const int digit = digit_value(c);
        if (digit >= base) {
            has_invalid = true;
        } else if (int64_t next; number.is_int() && !__builtin_mul_overflow(number.as_int(), base, &next) &&
                                 !__builtin_add_overflow(next, digit, &next)) {
            number = next;
        } else {
            number = (number.is_int() ? static_cast<double>(number.as_int()) : number.as_float()) * base + digit;
        }
    }
    if (has_invalid) deprecated("Invalid characters passed for attempted conversion, these have been ignored");
    return number;
}

Rc<String> write_in_base(uint64_t number, int base) {
    char digits[64];
    return String::make({digits, std::to_chars(digits, std::end(digits), number, base).ptr});
}

template <int base> Value from_base(std::string_view text) { return read_in_base(text, base); }
template <int base> Rc<String> to_base(int64_t number) { return write_in_base(number, base); }

int base_argument(int64_t base, uint32_t number) {
    if (base < 2 || base > 36) throw_argument_error(number, "must be between 2 and 36 (inclusive)");
    return static_cast<int>(base);
}

Rc<String> base_convert(std::string_view text, int64_t from, int64_t to) {
    const int source = base_argument(from, 2), base = base_argument(to, 3);
    const Value number = read_in_base(text, source);
    if (number.is_int()) return write_in_base(number.as_int(), base);
    if (std::isinf(number.as_float())) throw_value_error("An infinite value cannot be converted to base {}", base);
    std::string digits;
    for (double rest = number.as_float(); rest >= 1 && digits.size() < 64; rest = std::floor(rest / base)) {
        digits.insert(0, write_in_base(static_cast<uint64_t>(std::fmod(rest, base)), base)->view());
    }
    return String::make(digits);
}

constexpr BuiltinFunction functions[] = {
    function<from_base<2>>("bindec(string $binary_string): int|float").pure(),
    function<from_base<8>>("octdec(string $octal_string): int|float").pure(),
    function<from_base<16>>("hexdec(string $hex_string): int|float").pure(),
    function<to_base<2>>("decbin(int $num): string").pure(),
    function<to_base<8>>("decoct(int $num): string").pure(),
    function<to_base<16>>("dechex(int $num): string").pure(),
    function<base_convert>("base_convert(string $num, int $from_base, int $to_base): string").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
