// String functions that count characters rather than bytes.
#include "ext/iconv/converter.h"
#include "ext/mbstring/encoding.h"
#include "ext/mbstring/unicode.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <algorithm>
#include <charconv>
#include <vector>

namespace zou::mbstring {

namespace {

using Position = std::optional<int64_t>;

uint32_t count_characters(std::string_view text) {
    uint32_t count = 0;
    for (const char byte : text) count += !is_continuation_byte(byte);
    return count;
}

/// The bytes that the first `count` characters take.
size_t size_of_characters(std::string_view text, size_t count) {
    size_t at = 0;
    while (count >= 64 && at + 64 <= text.size())
        count -= count_characters({text.data() + std::exchange(at, at + 64), 64});
    for (; at < text.size(); ++at) {
        if (!is_continuation_byte(text[at]) && count-- == 0) break;
    }
    return at;
}

/// A string argument, decoded.
struct Text {
    const Encoding& encoding;
    Rc<String> decoded;
    std::string_view view = decoded->view();

    Text(String* string, const Encoding& encoding) : encoding(encoding), decoded(decode(string, encoding)) {}
    Text(String* string, String* name, uint32_t argument) : Text(string, encoding_argument(name, argument)) {}

    Rc<String> encoded(std::string_view part) const { return encode(slice(decoded, part), encoding); }
};

int64_t mb_strlen(String* string, String* name) {
    const Encoding& encoding = encoding_argument(name, 2);
    return encoding.unit ? string->size() / encoding.unit : count_characters(Text(string, encoding).view);
}

Rc<String> mb_substr(String* string, int64_t start, std::optional<int64_t> length, String* name) {
    if (start == INT64_MIN || length == INT64_MIN) {
        throw_argument_error(start == INT64_MIN ? 2 : 3, "must be between {} and {}", INT64_MIN + 1, INT64_MAX);
    }
    const Encoding& encoding = encoding_argument(name, 4);
    if (const size_t unit = encoding.unit) {
        const Window part(string->size() / unit, start, length);
        return slice(string, string->view().substr(part.start * unit, part.size * unit));
    }
    const Text text(string, encoding);
    const Window part(start < 0 || length.value_or(0) < 0 ? count_characters(text.view) : text.view.size(), start,
                      length);
    const std::string_view rest = text.view.substr(size_of_characters(text.view, part.start));
    return text.encoded(rest.substr(0, size_of_characters(rest, part.size)));
}

Rc<String> mb_strcut(String* string, int64_t start, std::optional<int64_t> length, String* name) {
    const Encoding& encoding = encoding_argument(name, 4);
    const Window wanted(string->size(), start, length);
    const auto boundary_before = [&](size_t from, size_t at) {
        if (encoding.unit) return at - at % encoding.unit;
        const auto splits = [&] {
            if (encoding.is_utf8()) return is_continuation_byte(string->data()[at]);
            return !convert_charset(string->view().substr(from, at - from), encoding.iconv_name, "UTF-8");
        };
        for (int steps = 0; at > from && steps < 3 && splits(); ++steps) --at;
        return at;
    };
    const size_t first = boundary_before(0, wanted.start), size = length.value_or(-1) >= 0 ? *length
                                                                  : length                 ? wanted.size
                                                                                           : SIZE_MAX;
    return slice(string, string->view().substr(
                             first, boundary_before(first, first + std::min(size, string->size() - first)) - first));
}

ArrayRc mb_str_split(String* string, int64_t length, String* name) {
    if (length < 1) throw_argument_error(2, "must be greater than 0");
    if (length > INT32_MAX / 2) throw_argument_error(2, "is too large");
    const Encoding& encoding = encoding_argument(name, 3);
    const bool is_by_bytes = encoding.unit || encoding.is_utf8();
    const Text text(is_by_bytes ? String::empty() : string, encoding);
    ArrayRc parts;
    for (std::string_view rest = is_by_bytes ? string->view() : text.view; !rest.empty();) {
        // A lead byte is believed, so that malformed text is cut up but not changed.
        size_t size = length * encoding.unit;
        for (int64_t i = 0; !encoding.unit && i < length && size < rest.size(); ++i) {
            const unsigned char lead = rest[size];
            size += lead < 0xc2 || lead > 0xf4 ? 1 : std::countl_one(lead);
        }
        const std::string_view part = rest.substr(0, size);
        parts.append(is_by_bytes ? String::make(part) : text.encoded(part));
        check_memory_at(parts->size());
        rest.remove_prefix(part.size());
    }
    return parts;
}

Position find(const Text& text, String* needle, int64_t offset, bool finds_last, bool ignores_case) {
    const auto prepared = [&](Rc<String> decoded) {
        return ignores_case ? change_case(decoded, Case::SimpleFold) : decoded;
    };
    const Rc<String> all = prepared(text.decoded), wanted = prepared(decode(needle, text.encoding));
    const int64_t total = offset == 0 ? 0 : count_characters(all->view());
    if (offset < -total || offset > total) throw_argument_error(3, "must be contained in argument #1 ($haystack)");
    const size_t place = size_of_characters(all->view(), offset < 0 ? total + offset : offset);
    const size_t at = finds_last ? all->view().rfind(wanted->view(), offset < 0 ? place : not_found)
                                 : find_bytes(all->view(), wanted->view(), place);
    return at == not_found || (offset > 0 && at < place) ? Position() : count_characters(all->view().substr(0, at));
}

template <bool finds_last, bool ignores_case>
Position position_of(String* haystack, String* needle, int64_t offset, String* name) {
    return find(Text(haystack, name, 4), needle, offset, finds_last, ignores_case);
}

template <bool finds_last, bool ignores_case>
Rc<String> side_of(String* haystack, String* needle, bool before, String* name) {
    const Text text(haystack, name, 4);
    const Position position = find(text, needle, 0, finds_last, ignores_case);
    if (!position) return nullptr;
    const size_t at = size_of_characters(text.view, *position);
    return text.encoded(before ? text.view.substr(0, at) : text.view.substr(at));
}

int64_t mb_substr_count(String* haystack, String* needle, String* name) {
    if (needle->size() == 0) throw_argument_error(2, "must not be empty");
    const Text text(haystack, name, 3), wanted(needle, text.encoding);
    int64_t count = 0;
    for (size_t at = 0; !wanted.view.empty() && (at = find_bytes(text.view, wanted.view, at)) != not_found;
         at += wanted.view.size())
        ++count;
    return count;
}

template <Case mode> Rc<String> to_case(String* string, String* name) {
    const Text text(string, name, 2);
    return encode(change_case(text.decoded, mode), text.encoding);
}

Rc<String> mb_convert_case(String* string, int64_t mode, String* name) {
    const Text text(string, name, 3);
    if (mode & ~7) throw_argument_error(2, "must be one of the MB_CASE_* constants");
    return encode(change_case(text.decoded, static_cast<Case>(mode)), text.encoding);
}

template <Case mode> Rc<String> first_to_case(String* string, String* name) {
    const Text text(string, name, 2);
    const size_t size = size_of_characters(text.view, 1);
    return encode(
        String::concat(change_case(String::make(text.view.substr(0, size)), mode)->view(), text.view.substr(size)),
        text.encoding);
}

int64_t width_of_text(std::string_view text) {
    int64_t width = 0;
    for (size_t at = 0; at < text.size();) width += width_of(read_utf8(text, at));
    return width;
}

int64_t mb_strwidth(String* string, String* name) { return width_of_text(Text(string, name, 2).view); }

Rc<String> mb_strimwidth(String* string, int64_t start, int64_t width, String* marker_string, String* name) {
    const Text text(string, name, 5), marker(marker_string, text.encoding);
    const int64_t total = count_characters(text.view);
    if (start < -total || start > total) throw_argument_error(2, "is out of range");
    const std::string_view rest = text.view.substr(size_of_characters(text.view, start < 0 ? total + start : start));
    if (width < 0) {
        function_deprecated("passing a negative integer to argument #3 ($width) is deprecated");
        if ((width += width_of_text(rest)) < 0) throw_argument_error(3, "is out of range");
    }
    if (width_of_text(rest) <= width) return text.encoded(rest);
    width -= width_of_text(marker.view);
    size_t kept = 0;
    for (size_t at = 0; (width -= width_of(read_utf8(rest, at))) >= 0;) kept = at;
    return encode(String::concat(rest.substr(0, kept), marker.view), text.encoding);
}

Rc<String> mb_str_pad(String* string, int64_t length, String* pad_string, int64_t side, String* name) {
    const Text text(string, name, 5), pad(pad_string, text.encoding);
    const int64_t size = count_characters(text.view);
    if (length <= size) return string;
    if (pad.view.empty()) throw_argument_error(3, "must not be empty");
    if (side < 0 || side > 2) throw_argument_error(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH");
    StringBuilder out(length);
    const auto fill = [&](size_t count) {
        const size_t each = count_characters(pad.view);
        for (; count >= each; count -= each) out += pad.view;
        out += pad.view.substr(0, size_of_characters(pad.view, count));
    };
    const size_t missing = length - size, left = side == 0 ? missing : side == 2 ? missing / 2 : 0;
    fill(left);
    out += text.view;
    fill(missing - left);
    return encode(out.finish(), text.encoding);
}

template <bool left, bool right> Rc<String> trim(String* string, String* characters, String* name) {
    using namespace std::string_view_literals;
    constexpr auto usual =
        " \f\n\r\t\v\0\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\u0085\u180e"sv;
    const Text text(string, name, 3), listed(characters ? characters : String::empty(), text.encoding);
    const std::string_view set = characters ? listed.view : usual;
    std::string_view rest = text.view;
    while (left && !rest.empty() && set.find(rest.substr(0, size_of_characters(rest, 1))) != not_found) {
        rest.remove_prefix(size_of_characters(rest, 1));
    }
    while (right && !rest.empty()) {
        size_t last = rest.size() - 1;
        while (is_continuation_byte(rest[last])) --last;
        if (set.find(rest.substr(last)) == not_found) break;
        rest = rest.substr(0, last);
    }
    return rest.size() == text.view.size() ? Rc(string) : text.encoded(rest);
}

Position mb_ord(String* string, String* name) {
    if (string->size() == 0) throw_argument_error(1, "must not be empty");
    size_t at = 0;
    const Text text(string, name, 2);
    const char32_t codepoint = text.view.empty() ? invalid_codepoint : read_utf8(text.view, at);
    return codepoint == invalid_codepoint ? Position() : codepoint;
}

Rc<String> mb_chr(int64_t codepoint, String* name) {
    const Encoding& encoding = encoding_argument(name, 2);
    if (codepoint < 0 || codepoint > 0x10ffff || is_surrogate(codepoint)) return nullptr;
    StringBuilder out;
    append_utf8(out, codepoint);
    return encoding.is_utf8() ? out.finish() : convert_charset(out.view(), "UTF-8", encoding.iconv_name);
}

/// Four numbers for each range: its first and last characters, an offset and a mask.
std::vector<std::array<uint32_t, 4>> conversion_map(const Array* map) {
    if (map->size() % 4) throw_argument_error(2, "must have a multiple of 4 elements");
    std::vector<std::array<uint32_t, 4>> ranges(map->size() / 4);
    size_t index = 0;
    for (const auto entry : *map) {
        const Value number = entry.value.deref();
        if (number.is_counted() &&
            !(number.is_string() && parse_numeric_prefix(number.as_string()->view()).is_numeric())) {
            throw_argument_error(2, "must only be composed of values of type int");
        }
        ranges[index / 4][index % 4] = static_cast<uint32_t>(to_int(number));
        ++index;
    }
    return ranges;
}

Rc<String> mb_encode_numericentity(String* string, Array* map, String* name, bool is_hex) {
    const Text text(string, name, 3);
    const auto ranges = conversion_map(map);
    StringBuilder out;
    for (size_t at = 0, start = 0; at < text.view.size(); start = at) {
        const uint32_t c = read_utf8(text.view, at);
        const auto range =
            std::find_if(ranges.begin(), ranges.end(), [&](const auto& r) { return c >= r[0] && c <= r[1]; });
        if (range == ranges.end() || c == invalid_codepoint) {
            out += text.view.substr(start, at - start);
        } else {
            out += fmt::format(fmt::runtime(is_hex ? "&#x{:X};" : "&#{};"), (c + (*range)[2]) & (*range)[3]);
        }
    }
    return encode(out.finish(), text.encoding);
}

Rc<String> mb_decode_numericentity(String* string, Array* map, String* name) {
    const Text text(string, name, 3);
    const auto ranges = conversion_map(map);
    StringBuilder out;
    size_t done = 0;
    for (size_t start = 0; (start = text.view.find("&#", start)) != not_found; start += 2) {
        const bool is_hex = to_lower(text.view.data()[start + 2]) == 'x';
        uint32_t number = 0;
        const auto [end, error] =
            std::from_chars(text.view.begin() + start + 2 + is_hex, text.view.end(), number, is_hex ? 16 : 10);
        const auto range = std::find_if(ranges.begin(), ranges.end(),
                                        [&](const auto& r) { return number - r[2] >= r[0] && number - r[2] <= r[1]; });
        if (error != std::errc() || range == ranges.end()) continue;
        out += text.view.substr(done, start - done);
        const char32_t c = number - (*range)[2];
        if (c > 0x10ffff || is_surrogate(c)) {
            out += malformed_mark;
        } else {
            append_utf8(out, c);
        }
        done = end - text.view.begin() + (*end == ';');
    }
    return encode((out += text.view.substr(done)).finish(), text.encoding);
}

constexpr BuiltinFunction functions[] = {
    function<mb_encode_numericentity>(
        "mb_encode_numericentity(string $string, array $map, ?string $encoding = null, bool $hex = false): string"),
    function<mb_decode_numericentity>(
        "mb_decode_numericentity(string $string, array $map, ?string $encoding = null): string"),
    function<mb_strlen>("mb_strlen(string $string, ?string $encoding = null): int"),
    function<mb_substr>("mb_substr(string $string, int $start, ?int $length = null, ?string $encoding = null): string"),
    function<mb_strcut>("mb_strcut(string $string, int $start, ?int $length = null, ?string $encoding = null): string"),
    function<mb_str_split>("mb_str_split(string $string, int $length = 1, ?string $encoding = null): array"),
    function<position_of<false, false>>(
        "mb_strpos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false"),
    function<position_of<false, true>>(
        "mb_stripos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false"),
    function<position_of<true, false>>(
        "mb_strrpos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false"),
    function<position_of<true, true>>(
        "mb_strripos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false"),
    function<side_of<false, false>>("mb_strstr(string $haystack, string $needle, bool $before_needle = false, ?string "
                                    "$encoding = null): string|false"),
    function<side_of<false, true>>("mb_stristr(string $haystack, string $needle, bool $before_needle = false, ?string "
                                   "$encoding = null): string|false"),
    function<side_of<true, false>>("mb_strrchr(string $haystack, string $needle, bool $before_needle = false, ?string "
                                   "$encoding = null): string|false"),
    function<side_of<true, true>>("mb_strrichr(string $haystack, string $needle, bool $before_needle = false, ?string "
                                  "$encoding = null): string|false"),
    function<mb_substr_count>("mb_substr_count(string $haystack, string $needle, ?string $encoding = null): int"),
    function<to_case<Case::Upper>>("mb_strtoupper(string $string, ?string $encoding = null): string"),
    function<to_case<Case::Lower>>("mb_strtolower(string $string, ?string $encoding = null): string"),
    function<mb_convert_case>("mb_convert_case(string $string, int $mode, ?string $encoding = null): string"),
    function<first_to_case<Case::Title>>("mb_ucfirst(string $string, ?string $encoding = null): string"),
    function<first_to_case<Case::Lower>>("mb_lcfirst(string $string, ?string $encoding = null): string"),
    function<mb_strwidth>("mb_strwidth(string $string, ?string $encoding = null): int"),
    function<mb_strimwidth>("mb_strimwidth(string $string, int $start, int $width, string $trim_marker = '', ?string "
                            "$encoding = null): string"),
    function<mb_str_pad>("mb_str_pad(string $string, int $length, string $pad_string = ' ', int $pad_type = "
                         "STR_PAD_RIGHT, ?string $encoding = null): string"),
    function<trim<true, true>>("mb_trim(string $string, ?string $characters = null, ?string $encoding = null): string"),
    function<trim<true, false>>(
        "mb_ltrim(string $string, ?string $characters = null, ?string $encoding = null): string"),
    function<trim<false, true>>(
        "mb_rtrim(string $string, ?string $characters = null, ?string $encoding = null): string"),
    function<mb_ord>("mb_ord(string $string, ?string $encoding = null): int|false"),
    function<mb_chr>("mb_chr(int $codepoint, ?string $encoding = null): string|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("MB_CASE_UPPER", 0),        constant("MB_CASE_LOWER", 1),        constant("MB_CASE_TITLE", 2),
    constant("MB_CASE_FOLD", 3),         constant("MB_CASE_UPPER_SIMPLE", 4), constant("MB_CASE_LOWER_SIMPLE", 5),
    constant("MB_CASE_TITLE_SIMPLE", 6), constant("MB_CASE_FOLD_SIMPLE", 7),
};
ZOU_BUILTINS("mbstring", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::mbstring
