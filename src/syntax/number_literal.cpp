#include "syntax/number_literal.h"

#include "base/ascii.h"
#include "value/numbers.h"

#include <algorithm>

namespace zou::syntax {

namespace {

Value decimal_value(std::string_view text) {
    if (text.find('_') == text.npos) return parse_numeric_prefix(text).number;
    std::string digits(text);
    std::erase(digits, '_');
    return parse_numeric_prefix(digits).number;
}

Value value_in_base(std::string_view digits, int base) {
    int64_t integer = 0;
    double approximation = 0;
    bool overflowed = false;
    for (const char c : digits) {
        if (c == '_') continue;
        const int digit = digit_value(c);
        if (digit >= base) return Value::undef();
        overflowed = overflowed || __builtin_mul_overflow(integer, base, &integer) ||
                     __builtin_add_overflow(integer, digit, &integer);
        // PHP adds the character and takes '0' off again, which can round differently.
        approximation = base == 16 ? approximation * base + digit : approximation * base + c - '0';
    }
    return overflowed ? Value(approximation) : Value(integer);
}

} // namespace

Value number_literal_value(std::string_view text) {
    if (text.size() == 1) return text[0] - '0';
    if (text[0] != '0') return decimal_value(text);
    switch (to_lower(text[1])) {
    case 'x': return value_in_base(text.substr(2), 16);
    case 'b': return value_in_base(text.substr(2), 2);
    case 'o': return value_in_base(text.substr(2), 8);
    default: return text.find_first_of(".eE") == text.npos ? value_in_base(text, 8) : decimal_value(text);
    }
}

} // namespace zou::syntax
