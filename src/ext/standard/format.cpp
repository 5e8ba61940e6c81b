#include "ext/standard/format.h"

#include "ext/standard/byte_blocks.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/output.h"
#include "value/numbers.h"

#include <langinfo.h>

#include <algorithm>
#include <charconv>
#include <climits>

#include <cmath>
#include <vector>

namespace zou {

namespace {

constexpr int most_decimals = 53;

struct Specification {
    char padding = ' ';
    bool aligns_left = false;
    bool shows_plus = false;
    int64_t width = 0;
    std::optional<int64_t> precision;
};

class Formatter {
public:
    Formatter(std::string_view format, Arguments values)
        : rest_(format), values_(values), out_(expected_size(format, values)) {}

    /// The number of values that the format needs, if it lacks some, else 0.
    size_t run() {
        while (!rest_.empty()) {
            const size_t plain = plain_size();
            out_ += {rest_.data(), plain};
            rest_.remove_prefix(plain);
            if (take('%')) convert();
        }
        return needed_;
    }
    Rc<String> finish() { return out_.finish(); }

private:
    /// Room for the result as a rule, and not so much more that it must be copied.
    static size_t expected_size(std::string_view format, Arguments values) {
        size_t size = format.size() + 16;
        for (const Value& value : values)
            size += value.is_string() ? std::min<size_t>(value.as_string()->size(), 4096) : 4;
        return size;
    }

    size_t plain_size() const {
        for (size_t start = 0; start < rest_.size(); start += block_size) {
            const __m128i bytes = first_block({rest_.data() + start, rest_.end()});
            if (const unsigned places = equal_bytes(bytes, _mm_set1_epi8('%'))) return start + std::countr_zero(places);
        }
        return rest_.size();
    }

    char peek() const { return rest_.empty() ? '\0' : rest_[0]; }
    bool take(char c) {
        if (rest_.empty() || rest_[0] != c) return false;
        rest_.remove_prefix(1);
        return true;
    }

    /// Negative if too large.
    int64_t read_number() {
        int64_t number = 0;
        for (; is_digit(peek()); rest_.remove_prefix(1))
            number = std::min<int64_t>(number * 10 + peek() - '0', INT_MAX);
        return number < INT_MAX ? number : -1;
    }

    /// The index that "2$" names, if that follows.
    std::optional<size_t> read_position() {
        const std::string_view before = rest_;
        const int64_t number = read_number();
        if (!take('$')) {
            rest_ = before;
            return {};
        }
        if (number <= 0)
            throw_value_error("Argument number specifier must be greater than zero and less than {}", INT_MAX);
        return number - 1;
    }

    /// Undef if it is missing.
    Value value_at(std::optional<size_t> position) {
        const size_t index = position ? *position : next_++;
        if (index < values_.size()) return Value(values_[index].tag, values_[index].bits).deref();
        needed_ = std::max(needed_, index + 1);
        return Value::undef();
    }

    /// False if a value that `*` asks for is missing.
    bool read_specification(Specification& spec) {
        for (;; rest_.remove_prefix(1)) {
            if (take('\'')) {
                if (rest_.empty()) throw_value_error("Missing padding character");
                spec.padding = peek();
            } else if (peek() == ' ' || peek() == '0') {
                spec.padding = peek();
            } else if (peek() == '-' || peek() == '+') {
                (peek() == '-' ? spec.aligns_left : spec.shows_plus) = true;
            } else {
                break;
            }
        }
        const Value width = take('*') ? value_at(read_position()) : Value(read_number());
        if (width.is_undef()) return false;
        if (!width.is_int()) throw_value_error("Width must be an integer");
        spec.width = width.as_int();
        if (spec.width < 0 || spec.width > INT_MAX) throw_value_error("Width must be between 0 and {}", INT_MAX);
        if (!take('.')) return true;
        const bool is_given = take('*');
        const Value precision = is_given ? value_at(read_position()) : Value(read_number());
        if (precision.is_undef()) return false;
        if (!precision.is_int()) throw_value_error("Precision must be an integer");
        spec.precision = precision.as_int();
        const int least = is_given ? -1 : 0;
        if (spec.precision < least || spec.precision > INT_MAX) {
            throw_value_error("Precision must be between {} and {}", least, INT_MAX);
        }
        return true;
    }

    void pad(std::string_view text, const Specification& spec, bool may_have_sign = false) {
        const size_t missing = std::max<int64_t>(spec.width - static_cast<int64_t>(text.size()), 0);
        if (missing && !spec.aligns_left) {
            if (may_have_sign && spec.padding == '0' && (text[0] == '-' || text[0] == '+')) {
                out_ += text[0];
                text.remove_prefix(1);
            }
            out_.append_repeated(spec.padding, missing);
        }
        out_ += text;
        if (missing && spec.aligns_left) out_.append_repeated(spec.padding, missing);
    }

    void put_integer(int64_t number, char letter, Specification spec) {
        char buffer[66];
        char* end = buffer;
        const int base = letter == 'b' ? 2 : letter == 'o' ? 8 : to_lower(letter) == 'x' ? 16 : 10;
        if (base == 10 && spec.aligns_left && spec.padding == '0') spec.padding = ' ';
        if (letter == 'd') {
            if (spec.shows_plus && number >= 0) *end++ = '+';
            end = std::to_chars(end, std::end(buffer), number).ptr;
        } else if (base == 10 || !spec.precision) {
            end = std::to_chars(end, std::end(buffer), static_cast<uint64_t>(number), base).ptr;
        }
        if (letter == 'X') {
            for (char* digit = buffer; digit != end; ++digit) *digit = to_upper(*digit);
        }
        pad({buffer, end}, spec, letter == 'd');
    }

    static std::string float_digits(double magnitude, char letter, int precision) {
        if (to_lower(letter) == 'f') return format_fixed(magnitude, precision);
        if (to_lower(letter) != 'e') {
            const std::string text = format_float(magnitude, precision);
            return is_lower(letter) ? to_lower(text) : text;
        }
        char buffer[most_decimals + 16];
        std::string text(
            buffer, std::to_chars(buffer, std::end(buffer), magnitude, std::chars_format::scientific, precision).ptr);
        const size_t exponent = text.find('e');
        text[exponent] = letter;
        if (text[exponent + 2] == '0') text.erase(exponent + 2, 1);
        return text;
    }

    void put_float(double number, char letter, Specification spec) {
        if (spec.precision > most_decimals) {
            function_notice("Requested precision of {} digits was truncated to PHP maximum of {} digits",
                            *spec.precision, most_decimals);
        }
        if (std::isnan(number)) return static_cast<void>(out_ += "NaN");
        const bool is_general = to_lower(letter) == 'g' || to_lower(letter) == 'h';
        const std::string_view sign = (is_general ? std::signbit(number) : number < 0) ? "-"
                                      : spec.shows_plus                                ? "+"
                                                                                       : "";
        const int precision = static_cast<int>(std::min<int64_t>(spec.precision.value_or(6), most_decimals));
        if (std::isinf(number)) return static_cast<void>((out_ += sign) += "INF");
        std::string text = float_digits(std::fabs(number), letter, precision);
        if (!sign.empty()) text.insert(0, sign);
        const char point = letter == 'f' || to_lower(letter) == 'g' ? *nl_langinfo(RADIXCHAR) : '.';
        if (point != '.') std::ranges::replace(text, '.', point);
        pad(text, spec, true);
    }

    void convert() {
        if (take('%')) return static_cast<void>(out_ += '%');
        if (next_ < values_.size()) {
            const Value& plain = values_[next_];
            if (plain.is_string() && take('s')) return ++next_, static_cast<void>(out_ += plain.as_string()->view());
            if (plain.is_int() && (take('d') || take('s'))) return ++next_, out_.append_int(plain.as_int());
        }
        Specification spec;
        std::optional<size_t> position;
        if (!is_alpha(peek())) {
            position = read_position();
            if (!read_specification(spec)) return;
        }
        take('l');
        const Value value = value_at(position);
        if (value.is_undef()) return;
        if (rest_.empty()) throw_value_error("Missing format specifier at end of string");
        const char letter = peek();
        rest_.remove_prefix(1);
        if (spec.precision == -1 && to_lower(letter) != 'g' && to_lower(letter) != 'h') {
            throw_value_error("Precision -1 is only supported for %g, %G, %h and %H");
        }
        switch (letter) {
        case 's':
            if (value.is_string() && !spec.precision) return pad(value.as_string()->view(), spec);
            return pad(to_string(value)->view().substr(0, spec.precision.value_or(-1)), spec);
        case 'd':
        case 'u':
        case 'b':
        case 'o':
        case 'x':
        case 'X': return put_integer(to_int(value), letter, spec);
        case 'e':
        case 'E':
        case 'f':
        case 'F':
        case 'g':
        case 'G':
        case 'h':
        case 'H': return put_float(to_float(value), letter, spec);
        case 'c': out_ += static_cast<char>(to_int(value)); return;
        case '%': out_ += '%'; return;
        default: throw_value_error("Unknown format specifier \"{}\"", letter);
        }
    }

    std::string_view rest_;
    Arguments values_;
    StringBuilder out_;
    size_t next_ = 0, needed_ = 0;
};

/// An everyday number times ten to the `decimals`, rounded with ties to even.
std::optional<uint64_t> scaled_exactly(double number, int decimals) {
    if (!(number >= 0x1p-20 && number < 0x1p32) || decimals < 0 || decimals > 9) return {};
    const auto bits = std::bit_cast<uint64_t>(number);
    const int shift = 1075 - static_cast<int>(bits >> 52);
    __uint128_t product = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
    for (int i = 0; i < decimals; ++i) product *= 10;
    return static_cast<uint64_t>((product + (__uint128_t{1} << (shift - 1)) - 1 + (product >> shift & 1)) >> shift);
}

int64_t print(const String* text) {
    write_output(text->view());
    return text->size();
}

Rc<String> sprintf(std::string_view format, Arguments values) { return format_values(format, values, 1); }
int64_t printf(std::string_view format, Arguments values) { return print(format_values(format, values, 1)); }
Rc<String> vsprintf(std::string_view format, Array* values) { return format_array(format, values); }
int64_t vprintf(std::string_view format, Array* values) { return print(format_array(format, values)); }

constexpr BuiltinFunction functions[] = {
    function<sprintf>("sprintf(string $format, mixed ...$values): string").repeatable(),
    function<printf>("printf(string $format, mixed ...$values): int"),
    function<vsprintf>("vsprintf(string $format, array $values): string").repeatable(),
    function<vprintf>("vprintf(string $format, array $values): int"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

std::string format_fixed(double number, int decimals) {
    if (const std::optional<uint64_t> scaled = scaled_exactly(number, decimals)) {
        char digits[24], *start = std::end(digits);
        int place = -decimals;
        for (uint64_t rest = *scaled; rest || place <= 0; rest /= 10, ++place) {
            if (place == 0 && decimals > 0) *--start = '.';
            *--start = static_cast<char>('0' + rest % 10);
        }
        return {start, std::end(digits)};
    }
    std::string text(decimals + (number < 1e9 ? 11 : 311), '\0');
    text.resize(std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed, decimals).ptr -
                text.data());
    return text;
}

Rc<String> format_values(std::string_view format, Arguments values, uint32_t leading_arguments) {
    Formatter formatter(format, values);
    if (const size_t needed = formatter.run()) {
        throw_as("ArgumentCountError", "{} arguments are required, {} given", needed + leading_arguments,
                 values.size() + leading_arguments);
    }
    return formatter.finish();
}

Rc<String> format_array(std::string_view format, const Array* values) {
    std::vector<Value> list;
    list.reserve(values->size());
    for (const auto [key, value] : *values) list.push_back(value);
    Formatter formatter(format, list);
    if (const size_t needed = formatter.run()) {
        throw_value_error("The arguments array must contain {} items, {} given", needed, list.size());
    }
    return formatter.finish();
}

} // namespace zou
