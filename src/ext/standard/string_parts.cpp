// Cutting, splitting and joining strings.
#include "ext/standard/byte_blocks.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/array_passes.h"
#include "value/upcalls.h"

namespace zou {

namespace {

Rc<String> substr(String* string, int64_t offset, std::optional<int64_t> length) {
    return slice(string, Window(string->size(), offset, length).of(string->view()));
}

template <bool left, bool right> Rc<String> trim(String* string, String* characters) {
    const auto without = [string](const auto& is_trimmed) {
        std::string_view text = string->view();
        while (left && !text.empty() && is_trimmed(text.front())) text.remove_prefix(1);
        while (right && !text.empty() && is_trimmed(text.back())) text.remove_suffix(1);
        return slice(string, text);
    };
    if (characters->size() == 1) return without([only = characters->data()[0]](char c) { return c == only; });
    return without([&set = ByteSet::listed_by(characters, true)](char c) { return set.has(c); });
}

ArrayRc split_at_byte(String* string, char byte) {
    const std::string_view text = string->view();
    const size_t count = count_byte(text, byte) + 1;
    if (count > 1024) reserve_memory(count * sizeof(Value) + text.size());
    ListWriter parts(count);
    size_t start = 0, number = 0;
    for_each_place(text, byte, [&](size_t at) {
        parts.append(slice(string, {text.data() + start, at - start}));
        check_memory_at(++number);
        start = at + 1;
    });
    parts.append(slice(string, text.substr(start)));
    return parts.finish();
}

ArrayRc explode(std::string_view separator, String* string, int64_t limit) {
    if (separator.empty()) throw_argument_error(1, "must not be empty");
    if (separator.size() == 1 && limit == INT64_MAX) return split_at_byte(string, separator[0]);
    const std::string_view text = string->view();
    ArrayRc parts = ArrayRc::list(4);
    size_t start = 0;
    for (size_t at;
         (limit < 0 || parts->size() + 1 < limit) && (at = find_bytes(text, separator, start)) != not_found;) {
        parts.append(slice(string, {text.data() + start, at - start}));
        check_memory_at(parts->size());
        start = at + separator.size();
    }
    parts.append(slice(string, text.substr(start)));
    for (; limit < 0 && !parts->is_empty(); ++limit) parts.pop();
    return parts;
}

ZOU_INLINE Rc<String> join_strings(std::string_view separator, const Array* pieces, size_t size) {
    Rc<String> result = allocate_checked(size);
    char *end = result->mutable_data(), *const limit = end + size;
    // A short separator is stored as one word, whose surplus the next piece covers.
    const bool is_short = separator.size() <= sizeof(uint64_t);
    const uint64_t word = is_short ? ShortText::of(separator).words[0] : 0;
    for_each_element(pieces, [&](Key, Value piece) __attribute__((always_inline)) {
        end = copy_bytes(end, piece.as_string()->view());
        if (is_short && end + sizeof word <= limit) {
            std::memcpy(end, &word, sizeof word);
            end += separator.size();
        } else if (end != limit) {
            end = copy_bytes(end, separator);
        }
    });
    return result;
}

Rc<String> join(std::string_view separator, const Array* pieces) {
    if (pieces->is_empty()) return String::empty();
    if (pieces->size() == 1) return to_string((*pieces->begin()).value);
    size_t expected = separator.size() * pieces->size();
    bool are_strings = true;
    for_each_element(pieces, [&](Key, Value piece) {
        expected += piece.is_string() ? piece.as_string()->size() : 4;
        are_strings &= piece.is_string();
    });
    if (are_strings) return join_strings(separator, pieces, expected - separator.size());
    std::string_view gap;
    StringBuilder out(expected + 24);
    for (const auto [key, piece] : *pieces) {
        out += std::exchange(gap, separator);
        if (piece.is_string()) {
            out += piece.as_string()->view();
        } else if (piece.is_int()) {
            out.append_int(piece.as_int());
        } else {
            out += to_string(piece)->view();
        }
    }
    return out.finish();
}

Rc<String> implode(Value separator, Array* array) {
    if (array && separator.is_array()) throw_argument_type_error(1, "string", separator);
    if (array) return join(separator.as_string()->view(), array);
    if (separator.is_array()) return join("", separator.as_array());
    throw_type_error("{}(): If argument #1 ($separator) is of type string, argument #2 ($array) must be of type array, "
                     "null given",
                     request.frame->function->name->view());
}

ArrayRc str_split(std::string_view string, int64_t length) {
    if (length < 1) throw_argument_error(2, "must be greater than 0");
    const size_t count = string.empty() ? 0 : (string.size() - 1) / length + 1;
    reserve_memory(count * sizeof(Value));
    ListWriter parts(count);
    for (size_t i = 0; i < count; ++i) parts.append(String::make(string.substr(i * length, length)));
    return parts.finish();
}

Rc<String> chunk_split(std::string_view string, int64_t length, std::string_view separator) {
    if (length < 1) throw_argument_error(2, "must be greater than 0");
    const size_t count = string.empty() ? 1 : (string.size() - 1) / length + 1;
    Rc<String> result = allocate_checked(count, separator.size(), string.size());
    char* out = result->mutable_data();
    for (size_t i = 0; i < count; ++i) out = copy_bytes(copy_bytes(out, string.substr(i * length, length)), separator);
    return result;
}

struct Tokenizer {
    Rc<String> string;
    size_t position = 0;
};
constexpr RequestLocal<Tokenizer> tokenizer;

Rc<String> strtok(String* string, String* token) {
    if (token) *tokenizer = {string};
    if (!tokenizer->string)
        return function_warning("Both arguments must be provided when starting tokenization"), nullptr;
    const ByteSet& separators = ByteSet::listed_by(token ? token : string, false);
    std::string_view rest = tokenizer->string->view().substr(tokenizer->position);
    if (rest.empty()) return nullptr;
    rest.remove_prefix(separators.span(rest));
    if (rest.empty()) {
        *tokenizer = {};
        return nullptr;
    }
    const size_t size = separators.span(rest, false);
    tokenizer->position = rest.data() - tokenizer->string->data() + std::min(size + 1, rest.size());
    return String::make(rest.substr(0, size));
}

/// Fills `size` bytes with copies of `pattern`, doubling what is there.
void fill(char* out, size_t size, std::string_view pattern) {
    if (size == 0) return;
    if (pattern.size() == 1) return static_cast<void>(std::memset(out, pattern[0], size));
    size_t filled = 0;
    // Reading what was written a moment ago, in other pieces, would stall.
    do {
        filled = copy_bytes(out + filled, pattern.substr(0, size - filled)) - out;
    } while (filled < std::min<size_t>(size, 48));
    while (filled < size) filled = copy_bytes(out + filled, {out, std::min(filled, size - filled)}) - out;
}

Rc<String> str_repeat(String* string, int64_t times) {
    if (times < 0) throw_argument_error(2, "must be greater than or equal to 0");
    if (times == 0 || string->size() == 0) return String::empty();
    if (times == 1) return string;
    Rc<String> result = allocate_checked(times, string->size());
    fill(result->mutable_data(), result->size(), string->view());
    return result;
}

enum Padding { PadLeft, PadRight, PadBoth };

Rc<String> str_pad(String* string, int64_t length, std::string_view pad, int64_t side) {
    if (length <= static_cast<int64_t>(string->size())) return string;
    if (pad.empty()) throw_argument_error(3, "must not be empty");
    if (side < PadLeft || side > PadBoth)
        throw_argument_error(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH");
    const size_t missing = length - string->size(), left = side == PadLeft   ? missing
                                                           : side == PadBoth ? missing / 2
                                                                             : 0;
    Rc<String> result = allocate_checked(length);
    fill(result->mutable_data(), left, pad);
    fill(copy_bytes(result->mutable_data() + left, string->view()), missing - left, pad);
    return result;
}

Rc<String> wordwrap(std::string_view text, int64_t width, std::string_view line_break, bool cuts) {
    if (text.empty()) return String::empty();
    if (line_break.empty()) throw_argument_error(3, "must not be empty");
    if (width == 0 && cuts) throw_argument_error(4, "cannot be true when argument #2 ($width) is 0");
    StringBuilder out(text.size());
    size_t line = 0, space = 0;
    const auto end_line = [&](size_t end, size_t next) {
        (out += text.substr(line, end - line)) += line_break;
        line = space = next;
    };
    const bool replaces_spaces = line_break.size() == 1 && !cuts;
    for (size_t i = 0; i < text.size(); ++i) {
        const bool is_full = static_cast<int64_t>(i - line) >= width;
        if (text.substr(i).starts_with(line_break) && (replaces_spaces || i + line_break.size() < text.size())) {
            end_line(i, i + line_break.size());
            i = line - 1;
        } else if (text[i] == ' ') {
            if (is_full) end_line(i, i + 1);
            space = i;
        } else if (is_full && line < space) {
            end_line(space, space + 1);
        } else if (is_full && cuts) {
            end_line(i, i);
        }
    }
    out += text.substr(line);
    return out.finish();
}

Owned str_word_count(std::string_view string, int64_t format, String* characters) {
    if (format < 0 || format > 2) throw_argument_error(2, "must be a valid format value");
    const ByteSet extra = characters ? ByteSet::with_ranges(characters->view()) : ByteSet();
    size_t at = 0, end = string.size();
    if (end && (string[0] == '\'' || string[0] == '-') && !extra.has(string[0])) ++at;
    if (end && string.back() == '-' && !extra.has('-')) --end;
    const auto is_in_word = [&](char c) { return is_alpha(c) || c == '\'' || c == '-' || extra.has(c); };
    ArrayRc words;
    int64_t count = 0;
    for (; at < end; ++at) {
        const size_t start = at;
        while (at < end && is_in_word(string[at])) ++at;
        if (at == start) continue;
        if (format != 0) words.set(format == 1 ? count : start, String::make(string.substr(start, at - start)));
        ++count;
    }
    return format == 0 ? Owned(count) : words;
}

Owned count_chars(std::string_view string, int64_t mode) {
    if (mode < 0 || mode > 4) throw_argument_error(2, "must be between 0 and 4 (inclusive)");
    int64_t counts[256] = {};
    for (const unsigned char byte : string) ++counts[byte];
    ArrayRc table;
    StringBuilder bytes;
    for (int byte = 0; byte < 256; ++byte) {
        if (mode != 0 && (counts[byte] != 0) != (mode % 2 == 1)) continue;
        if (mode < 3) table.set(byte, counts[byte]);
        if (mode >= 3) bytes += static_cast<char>(byte);
    }
    return mode < 3 ? Owned(table) : bytes.finish();
}

constexpr BuiltinFunction functions[] = {
    function<substr>("substr(string $string, int $offset, ?int $length = null): string").pure(),
    function<trim<true, true>>("trim(string $string, string $characters = \" \\n\\r\\t\\v\\x00\"): string").pure(),
    function<trim<true, false>>("ltrim(string $string, string $characters = \" \\n\\r\\t\\v\\x00\"): string").pure(),
    function<trim<false, true>>("rtrim(string $string, string $characters = \" \\n\\r\\t\\v\\x00\"): string").pure(),
    alias("chop", "rtrim"),
    function<explode>("explode(string $separator, string $string, int $limit = PHP_INT_MAX): array").pure(),
    function<implode>("implode(array|string $separator, ?array $array = null): string").repeatable(),
    alias("join", "implode"),
    function<str_split>("str_split(string $string, int $length = 1): array").pure(),
    function<chunk_split>("chunk_split(string $string, int $length = 76, string $separator = \"\\r\\n\"): string")
        .pure(),
    function<strtok>("strtok(string $string, ?string $token = null): string|false"),
    function<str_repeat>("str_repeat(string $string, int $times): string").pure(),
    function<str_pad>(
        "str_pad(string $string, int $length, string $pad_string = ' ', int $pad_type = STR_PAD_RIGHT): string")
        .pure(),
    function<wordwrap>(
        "wordwrap(string $string, int $width = 75, string $break = \"\\n\", bool $cut_long_words = false): string")
        .pure(),
    function<str_word_count>("str_word_count(string $string, int $format = 0, ?string $characters = null): array|int")
        .pure(),
    function<count_chars>("count_chars(string $string, int $mode = 0): array|string").pure(),
};
constexpr BuiltinConstant constants[] = {
    constant("STR_PAD_LEFT", PadLeft),
    constant("STR_PAD_RIGHT", PadRight),
    constant("STR_PAD_BOTH", PadBoth),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
