// Binary records.
#include "ext/standard/byte_blocks.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/array_passes.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

struct NumberCode {
    char letter;
    uint8_t size;
    enum Kind : uint8_t { Unsigned, Signed, Float } kind;
    bool is_big_endian = false;

    uint64_t in_order(uint64_t bits) const { return is_big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits; }

    ZOU_INLINE void write(char* out, Value value) const {
        uint64_t bits = kind == Float    ? std::bit_cast<uint64_t>(to_float(value))
                        : value.is_int() ? value.as_int()
                                         : to_int(value);
        if (kind == Float && size == 4) bits = std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
        bits = in_order(bits);
        std::memcpy(out, &bits, sizeof bits);
    }

    /// Each number is written as a whole word, of which the next one overwrites what was too much.
    void write_all(StringBuilder& out, Arguments values) const {
        char* place = out.extend(values.size() * size + sizeof(uint64_t));
        const NumberCode code = *this; // What is written cannot change a copy.
        for (const Value& value : values) code.write(std::exchange(place, place + code.size), value);
        out.truncate(out.size() - sizeof(uint64_t));
    }

    ZOU_INLINE Value read(const char* bytes) const {
        const uint64_t bits = in_order(ShortText::of({bytes, size}).words[0]);
        if (kind == Float)
            return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
        const int unused = kind == Signed ? 64 - 8 * size : 0;
        return static_cast<int64_t>(bits << unused) >> unused;
    }
};

const NumberCode* number_code(char letter) {
    using enum NumberCode::Kind;
    static constexpr NumberCode codes[] = {
        {'C', 1, Unsigned}, {'N', 4, Unsigned, true}, {'n', 2, Unsigned, true}, {'V', 4, Unsigned},
        {'v', 2, Unsigned}, {'c', 1, Signed},         {'s', 2, Signed},         {'S', 2, Unsigned},
        {'i', 4, Signed},   {'I', 4, Unsigned},       {'l', 4, Signed},         {'L', 4, Unsigned},
        {'q', 8, Signed},   {'Q', 8, Unsigned},       {'J', 8, Unsigned, true}, {'P', 8, Unsigned},
        {'f', 4, Float},    {'g', 4, Float},          {'G', 4, Float, true},    {'d', 8, Float},
        {'e', 8, Float},    {'E', 8, Float, true},
    };
    static constexpr auto by_letter = [] {
        std::array<const NumberCode*, 128> table{};
        for (const NumberCode& code : codes) table[code.letter] = &code;
        return table;
    }();
    return letter < 0 ? nullptr : by_letter[letter];
}

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != not_found; }

/// Takes the count after a letter: nothing for "*".
std::optional<size_t> take_count(std::string_view& format) {
    if (format.starts_with('*')) return format.remove_prefix(1), std::nullopt;
    if (format.empty() || !is_digit(format[0])) return 1;
    size_t count = 0;
    for (; !format.empty() && is_digit(format[0]); format.remove_prefix(1))
        count = std::min<size_t>(count * 10 + format[0] - '0', 1ull << 31);
    return count;
}

void pack_text(StringBuilder& out, char letter, std::optional<size_t> count, std::string_view text) {
    const size_t size = count.value_or(text.size() + (letter == 'Z'));
    text = text.substr(0, letter == 'Z' && size > 0 ? size - 1 : size);
    (out += text).append_repeated(letter == 'A' ? ' ' : '\0', size - text.size());
}

void pack_hex(StringBuilder& out, char letter, std::optional<size_t> count, std::string_view digits) {
    if (count > digits.size()) function_warning("Type {}: not enough characters in string", letter);
    digits = digits.substr(0, count.value_or(not_found));
    for (size_t i = 0; i < digits.size(); i += 2) {
        int byte = 0;
        for (size_t j = i; j < i + 2 && j < digits.size(); ++j) {
            if (digit_value(digits[j]) >= 16) function_warning("Type {}: illegal hex digit {}", letter, digits[j]);
            if (digit_value(digits[j]) < 16) byte |= digit_value(digits[j]) << ((j == i) == (letter == 'H') ? 4 : 0);
        }
        out += static_cast<char>(byte);
    }
}

void move_in_output(StringBuilder& out, char letter, std::optional<size_t> written_count) {
    if (!written_count) function_warning("Type {}: '*' ignored", letter);
    const size_t count = written_count.value_or(1);
    if (letter == 'X' && count > out.size()) function_warning("Type X: outside of string");
    const size_t size = letter == '@'   ? count
                        : letter == 'x' ? out.size() + count
                                        : out.size() - std::min(count, out.size());
    if (size > out.size()) out.append_repeated('\0', size - out.size());
    out.truncate(size);
}

Rc<String> pack(std::string_view format, Arguments values) {
    StringBuilder out;
    while (!format.empty()) {
        const char letter = format[0];
        format.remove_prefix(1);
        const std::optional<size_t> count = take_count(format);
        size_t used = 0;
        if (count > INT32_MAX) throw_value_error("Type {}: integer overflow in format string", letter);
        if (const NumberCode* code = number_code(letter)) {
            used = count.value_or(values.size());
            if (used > values.size()) throw_value_error("Type {}: too few arguments", letter);
            code->write_all(out, values.first(used));
        } else if (is_one_of(letter, "aAZhH")) {
            if (values.empty()) throw_value_error("Type {}: not enough arguments", letter);
            (to_lower(letter) == 'h' ? pack_hex : pack_text)(out, letter, count, to_string(values[used++])->view());
        } else if (is_one_of(letter, "xX@")) {
            move_in_output(out, letter, count);
        } else {
            throw_value_error("Type {}: unknown format code", letter);
        }
        values = values.subspan(used);
    }
    if (!values.empty()) function_warning("{} arguments unused", values.size());
    return out.finish();
}

struct Unpacker {
    std::string_view data;
    size_t at = 0;
    ArrayRc result;

    bool has(char letter, size_t size) const {
        const size_t left = data.size() - at;
        if (size > left) {
            function_warning("Type {}: not enough input values, need {} values but only {} {} provided", letter, size,
                             left, left == 1 ? "was" : "were");
        }
        return size <= left;
    }

    bool read_numbers(NumberCode code, std::optional<size_t> count, std::string_view name) {
        const size_t available = (data.size() - at) / code.size, last = count.value_or(available);
        const size_t present = std::min(last, available);
        const char* bytes = data.data() + std::exchange(at, at + present * code.size);
        if (name.empty() && result->is_empty() && present > 8) {
            reserve_memory(2 * present * sizeof(Value));
            MapWriter numbered(present);
            for (size_t i = 1; i <= present; ++i, bytes += code.size) numbered.add(i, code.read(bytes));
            result = numbered.finish();
        } else {
            for (size_t i = 1; i <= present; ++i, bytes += code.size) {
                if (name.empty()) {
                    result.set(i, code.read(bytes));
                } else {
                    result.set(count == 1u ? key_from_text(name)
                                           : String::concat(name, String::from_int(static_cast<int64_t>(i))->view()),
                               code.read(bytes));
                }
            }
        }
        return present == last || has(code.letter, code.size);
    }

    bool read_text(char letter, std::optional<size_t> count, std::string_view name) {
        const bool is_hex = to_lower(letter) == 'h';
        const size_t size = !count ? data.size() - at : is_hex ? (*count + 1) / 2 : *count;
        if (!has(letter, size)) return false;
        std::string_view text = data.substr(std::exchange(at, at + size), size);
        if (letter == 'A') text = text.substr(0, text.find_last_not_of({" \t\r\n\0", 5}) + 1);
        if (letter == 'Z') text = text.substr(0, text.find('\0'));
        Rc<String> value = is_hex ? to_hex(text) : String::make(text);
        for (size_t i = 0; letter == 'h' && i < size; ++i)
            std::swap(value->mutable_data()[2 * i], value->mutable_data()[2 * i + 1]);
        if (is_hex && count) value->truncate(*count);
        result.set(key_from_text(name.empty() ? "1" : name), std::move(value));
        return true;
    }

    bool move(char letter, std::optional<size_t> written_count) {
        if (!written_count && letter != 'x') function_warning("Type {}: '*' ignored", letter);
        const size_t count = written_count.value_or(letter == 'x' ? data.size() - at : 1);
        if (letter == 'x') {
            at += count;
            return at <= data.size() || (at = data.size(), has(letter, 1));
        }
        if (letter == '@' && count > data.size()) function_warning("Type {}: outside of string", letter);
        at = letter == 'X' ? at - std::min(count, at) : count <= data.size() ? count : at;
        return true;
    }
};

Owned unpack(std::string_view format, std::string_view data, int64_t offset) {
    if (static_cast<size_t>(offset) > data.size()) throw_argument_error(3, "must be contained in argument #2 ($data)");
    Unpacker unpacker{data.substr(offset), 0, ArrayRc::map(std::min<size_t>(count_byte(format, '/') + 1, 64))};
    while (!format.empty()) {
        const char letter = format[0];
        format.remove_prefix(1);
        const std::optional<size_t> count = take_count(format);
        if (count > INT32_MAX) return function_warning("Type {}: integer overflow", letter), false;
        const std::string_view name = format.substr(0, format.find('/'));
        format.remove_prefix(std::min(name.size() + 1, format.size()));
        const NumberCode* code = number_code(letter);
        if (!code && !is_one_of(letter, "aAZhHxX@")) throw_value_error("Invalid format type {}", letter);
        const bool is_read = code                       ? unpacker.read_numbers(*code, count, name)
                             : is_one_of(letter, "xX@") ? unpacker.move(letter, count)
                                                        : unpacker.read_text(letter, count, name);
        if (!is_read) return false;
    }
    return std::move(unpacker.result);
}

constexpr BuiltinFunction functions[] = {
    function<pack>("pack(string $format, mixed ...$values): string").repeatable(),
    function<unpack>("unpack(string $format, string $string, int $offset = 0): array|false").repeatable(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
