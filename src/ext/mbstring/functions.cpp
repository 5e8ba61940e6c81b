// String functions that count characters rather than bytes.
#include "ext/mbstring/state.h"
#include "ext/mbstring/unicode.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

namespace zou::mbstring {

namespace {

using Position = std::optional<int64_t>;

/// A string argument, decoded.
struct Text {
    const Encoding& encoding;
    Rc<String> decoded;
    std::string_view view = decoded->view();

    Text(String* string, const Encoding& encoding) : encoding(encoding), decoded(decode(string, encoding)) {}
    Text(String* string, String* name, uint32_t argument) : Text(string, encoding_argument(name, argument)) {}

    Rc<String> encoded(std::string_view part) const {
        Rc<String> text = slice(decoded, part);
        if (decoded->has_flag(String::known_utf8)) text->set_flag(String::known_utf8);
        return encode(std::move(text), encoding);
    }
    Rc<String> in_case(String* part, Case mode) const { return change_case(part, mode, encoding.name == "ISO-8859-9"); }
};

int64_t length_of(String* string, const Encoding& encoding) {
    return encoding.unit ? string->size() / encoding.unit : count_characters(decode(string, encoding)->view());
}

int64_t mb_strlen(String* string, String* name) { return length_of(string, encoding_argument(name, 2)); }

Rc<String> part_of(String* string, int64_t start, std::optional<int64_t> length, const Encoding& encoding) {
    if (const size_t unit = encoding.unit) {
        const bool counts_back = start < 0 || length.value_or(0) < 0; // Else a last, broken character is kept.
        const Window part((string->size() + (counts_back ? 0 : unit - 1)) / unit, start, length);
        return slice(string, string->view().substr(std::min(part.start * unit, string->size()), part.size * unit));
    }
    // Only the start of a long text is checked, if no more is wanted.
    const bool wants_start = start >= 0 && length >= 0 && (start | *length) < std::ssize(string->view()) / 64;
    const bool is_cut = wants_start && encoding.is_utf8() && !string->has_flag(String::known_utf8);
    const Text text(is_cut ? String::make(string->view().substr(0, 4 * (start + *length))).get() : string, encoding);
    const Window part(start < 0 || length.value_or(0) < 0 ? count_characters(text.view) : text.view.size(), start,
                      length);
    const std::string_view rest = text.view.substr(size_of_characters(text.view, part.start));
    return text.encoded(rest.substr(0, size_of_characters(rest, part.size)));
}

Rc<String> mb_substr(String* string, int64_t start, std::optional<int64_t> length, String* name) {
    if (start == INT64_MIN || length == INT64_MIN)
        throw_argument_error(start == INT64_MIN ? 2 : 3, "must be between {} and {}", INT64_MIN + 1, INT64_MAX);
    return part_of(string, start, length, encoding_argument(name, 4));
}

/// The last place between two characters at or before `at`. `from` is such a place.
size_t boundary_before(std::string_view text, size_t from, size_t at, const Encoding& encoding) {
    if (encoding.unit) return at - at % encoding.unit;
    if (encoding.is_utf8()) {
        while (at > from && at < text.size() && is_continuation_byte(text[at])) --at;
        return at;
    }
    for (size_t next = from; next <= at && next < text.size();) {
        from = next;
        const unsigned char lead = text[next];
        const bool is_long_gb18030 = !encoding.has_telling_leads() && lead > 0x80 && is_digit(text.data()[next + 1]);
        next += is_long_gb18030 ? 4 : encoding.size_from_lead(lead);
        if (next <= at) from = next;
    }
    return from;
}

std::string_view cut_utf16(std::string_view text, size_t start, size_t size, const Encoding& encoding) {
    const bool has_mark =
        encoding.is(Encoding::ReadsByteOrderMark) && (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"));
    const bool is_little_endian = has_mark ? text[0] == '\xff' : encoding.is(Encoding::LittleEndian);
    std::string_view part = text.substr(std::max<size_t>(start & ~size_t{1}, has_mark ? 2 : 0), size);
    part.remove_suffix(part.size() % 2);
    if (!part.empty() && (part[part.size() - 2 + is_little_endian] & 0xfc) == 0xd8) part.remove_suffix(2);
    return part;
}

/// The result has shifts of its own, which count towards its size.
Rc<String> cut_shifted(String* string, size_t start, size_t size, const Encoding& encoding) {
    const Text text(string, encoding);
    const Rc<String> before = decode_slowly(string->view().substr(0, start), encoding);
    const auto skipped =
        std::mismatch(text.view.begin(), text.view.end(), before->view().begin(), before->view().end());
    const std::string_view rest(skipped.first, text.view.end());
    return text.encoded(
        rest.substr(0, fitting_size(rest, encoding, size, [](std::string_view bytes) { return bytes.size(); })));
}

Rc<String> mb_strcut(String* string, int64_t start, std::optional<int64_t> length, String* name) {
    const Encoding& encoding = encoding_argument(name, 4);
    const std::string_view text = string->view();
    const Window wanted(text.size(), start, length);
    if (encoding.is(Encoding::HasShifts | Encoding::ForTransfer))
        return cut_shifted(string, wanted.start, wanted.size, encoding);
    if (start > std::ssize(text)) return String::empty();
    if (encoding.is_utf16()) return slice(string, cut_utf16(text, wanted.start, wanted.size, encoding));
    const bool takes_all = encoding.has_telling_leads() || encoding.unit;
    const size_t size = length.value_or(0) < 0 || !takes_all ? wanted.size : length.value_or(text.size());
    const size_t first = boundary_before(text, 0, wanted.start, encoding);
    if (size >= text.size() - first && !encoding.unit) return slice(string, text.substr(first));
    const size_t end = boundary_before(text, first, first + std::min(size, text.size() - first), encoding);
    return slice(string, text.substr(first, end - first));
}

ArrayRc mb_str_split(String* string, int64_t length, String* name) {
    if (length < 1) throw_argument_error(2, "must be greater than 0");
    if (length > INT32_MAX / 2) throw_argument_error(2, "is too large");
    const Encoding& encoding = encoding_argument(name, 3);
    // Where it can be, a lead byte is believed, so that malformed text is cut up but not changed.
    const bool is_by_bytes = encoding.unit || encoding.has_telling_leads();
    const Text text(is_by_bytes ? String::empty() : string, encoding);
    ArrayRc parts;
    for (std::string_view rest = is_by_bytes ? string->view() : text.view; !rest.empty();) {
        size_t size = is_by_bytes ? length * encoding.unit : size_of_characters(rest, length);
        for (int64_t i = 0; is_by_bytes && !encoding.unit && i < length && size < rest.size(); ++i)
            size += encoding.size_from_lead(rest[size]);
        const std::string_view part = rest.substr(0, size);
        parts.append(is_by_bytes ? String::make(part) : text.encoded(part));
        check_memory_at(parts->size());
        rest.remove_prefix(part.size());
    }
    return parts;
}

/// In decoded text.
Position find(const String* all, const String* wanted, int64_t offset, bool finds_last) {
    const int64_t total = offset == 0 ? 0 : count_characters(all->view());
    if (offset < -total || offset > total) throw_argument_error(3, "must be contained in argument #1 ($haystack)");
    const size_t place = size_of_characters(all->view(), offset < 0 ? total + offset : offset);
    const size_t at = finds_last ? all->view().rfind(wanted->view(), offset < 0 ? place : not_found)
                                 : find_bytes(all->view(), wanted->view(), place);
    return at == not_found || (offset > 0 && at < place) ? Position() : count_characters(all->view().substr(0, at));
}

template <bool finds_last, bool ignores_case>
Position position_of(String* haystack, String* needle, int64_t offset, String* name) {
    const Encoding& encoding = encoding_argument(name, 4);
    if (encoding.is_utf8() && !ignores_case) return find(haystack, needle, offset, finds_last);
    const Text text(haystack, encoding), wanted(needle, encoding);
    if (!ignores_case) return find(text.decoded, wanted.decoded, offset, finds_last);
    return find(text.in_case(text.decoded, Case::SimpleFold), text.in_case(wanted.decoded, Case::SimpleFold), offset,
                finds_last);
}

template <bool finds_last, bool ignores_case>
Rc<String> side_of(String* haystack, String* needle, bool before, String* name) {
    const Position position = position_of<finds_last, ignores_case>(haystack, needle, 0, name);
    if (!position) return nullptr;
    return part_of(haystack, before ? 0 : *position, before ? position : Position(), encoding_argument(name, 4));
}

int64_t mb_substr_count(String* haystack, String* needle, String* name) {
    if (needle->size() == 0) throw_argument_error(2, "must not be empty");
    const Text text(haystack, name, 3), wanted(needle, text.encoding);
    if (wanted.view.empty()) throw_argument_error(2, "must not be empty");
    int64_t count = 0;
    for (size_t at = 0; (at = find_bytes(text.view, wanted.view, at)) != not_found; at += wanted.view.size()) ++count;
    return count;
}

template <Case mode> Rc<String> to_case(String* string, String* name) {
    const Text text(string, name, 2);
    return encode(text.in_case(text.decoded, mode), text.encoding);
}

Rc<String> mb_convert_case(String* string, int64_t mode, String* name) {
    const Text text(string, name, 3);
    if (mode & ~7) throw_argument_error(2, "must be one of the MB_CASE_* constants");
    return encode(text.in_case(text.decoded, static_cast<Case>(mode)), text.encoding);
}

template <Case mode> Rc<String> first_to_case(String* string, String* name) {
    const Text text(string, name, 2);
    const Rc<String> first = String::make(text.view.substr(0, size_of_characters(text.view, 1)));
    const Rc<String> changed = text.in_case(first, mode);
    if (changed->equals(first)) return string;
    return encode(String::concat(changed->view(), text.view.substr(first->size())), text.encoding);
}

int64_t width_of_text(std::string_view text) {
    int64_t width = 0;
    for (size_t at = 0; at < text.size();) width += width_of(read_character(text, at));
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
    if ((width -= width_of_text(marker.view)) <= 0) return marker_string;
    size_t kept = 0;
    for (size_t at = 0; (width -= width_of(read_character(rest, at))) >= 0;) kept = at;
    return String::concat(text.encoded(rest.substr(0, kept))->view(), marker_string->view());
}

Rc<String> mb_str_pad(String* string, int64_t length, String* pad_string, int64_t side, String* name) {
    const Encoding& encoding = encoding_argument(name, 5);
    const int64_t size = length_of(string, encoding), each = length_of(pad_string, encoding);
    if (length <= size) return string;
    if (each == 0) throw_argument_error(3, "must not be empty");
    if (side < 0 || side > 2) throw_argument_error(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH");
    StringBuilder out(length);
    const auto fill = [&](int64_t count) {
        for (; count >= each; count -= each) out += pad_string->view();
        out += part_of(pad_string, 0, count, encoding)->view();
    };
    const int64_t missing = length - size, left = side == 0 ? missing : side == 2 ? missing / 2 : 0;
    fill(left);
    out += string->view();
    fill(missing - left);
    return out.finish();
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
        size_t last = rest.size();
        read_character_before(rest, last);
        if (set.find(rest.substr(last)) == not_found) break;
        rest = rest.substr(0, last);
    }
    return rest.size() == text.view.size() ? Rc(string) : text.encoded(rest);
}

const Encoding& encoding_without_shifts(String* name) {
    const Encoding& encoding = encoding_argument(name, 2);
    if (encoding.is(Encoding::HasShifts | Encoding::ForTransfer) && encoding.name != "HZ" &&
        encoding.name != "ISO-2022-KR")
        throw_value_error("{}() does not support the \"{}\" encoding", request.frame->function->name->view(),
                          encoding.name);
    return encoding;
}

Position mb_ord(String* string, String* name) {
    if (string->size() == 0) throw_argument_error(1, "must not be empty");
    const Encoding& encoding = encoding_without_shifts(name);
    size_t at = 0;
    char32_t c = invalid_codepoint;
    if (encoding.is_utf8()) {
        c = read_utf8(string->view(), at);
    } else if (const Rc<String> start = decode_slowly(string->view().substr(0, 16), encoding); start->size()) {
        c = read_character(start->view(), at);
    }
    return c == invalid_codepoint ? Position() : c;
}

Rc<String> mb_chr(int64_t codepoint, String* name) {
    const Encoding& encoding = encoding_without_shifts(name);
    if (codepoint < 0 || codepoint > last_codepoint || (encoding.is_utf8() && is_surrogate(codepoint))) return nullptr;
    StringBuilder out;
    append_character(out, codepoint);
    Substitution substitution{Substitution::None};
    const Rc<String> bytes = encoding.is_utf8() ? out.finish() : encode(out.finish(), encoding, substitution);
    return substitution.count ? nullptr : bytes;
}

constexpr BuiltinFunction functions[] = {
    function<mb_strlen>("mb_strlen(string $string, ?string $encoding = null): int").repeatable(),
    function<mb_substr>("mb_substr(string $string, int $start, ?int $length = null, ?string $encoding = null): string")
        .repeatable(),
    function<mb_strcut>("mb_strcut(string $string, int $start, ?int $length = null, ?string $encoding = null): string"),
    function<mb_str_split>("mb_str_split(string $string, int $length = 1, ?string $encoding = null): array"),
    function<position_of<false, false>>(
        "mb_strpos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false")
        .repeatable(),
    function<position_of<false, true>>(
        "mb_stripos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false")
        .repeatable(),
    function<position_of<true, false>>(
        "mb_strrpos(string $haystack, string $needle, int $offset = 0, ?string $encoding = null): int|false")
        .repeatable(),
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
    function<mb_substr_count>("mb_substr_count(string $haystack, string $needle, ?string $encoding = null): int")
        .repeatable(),
    function<to_case<Case::Upper>>("mb_strtoupper(string $string, ?string $encoding = null): string").repeatable(),
    function<to_case<Case::Lower>>("mb_strtolower(string $string, ?string $encoding = null): string").repeatable(),
    function<mb_convert_case>("mb_convert_case(string $string, int $mode, ?string $encoding = null): string"),
    function<first_to_case<Case::Title>>("mb_ucfirst(string $string, ?string $encoding = null): string"),
    function<first_to_case<Case::Lower>>("mb_lcfirst(string $string, ?string $encoding = null): string"),
    function<mb_strwidth>("mb_strwidth(string $string, ?string $encoding = null): int").repeatable(),
    function<mb_strimwidth>("mb_strimwidth(string $string, int $start, int $width, string $trim_marker = '', ?string "
                            "$encoding = null): string"),
    function<mb_str_pad>("mb_str_pad(string $string, int $length, string $pad_string = ' ', int $pad_type = "
                         "STR_PAD_RIGHT, ?string $encoding = null): string"),
    function<trim<true, true>>("mb_trim(string $string, ?string $characters = null, ?string $encoding = null): string"),
    function<trim<true, false>>(
        "mb_ltrim(string $string, ?string $characters = null, ?string $encoding = null): string"),
    function<trim<false, true>>(
        "mb_rtrim(string $string, ?string $characters = null, ?string $encoding = null): string"),
    function<mb_ord>("mb_ord(string $string, ?string $encoding = null): int|false").repeatable(),
    function<mb_chr>("mb_chr(int $codepoint, ?string $encoding = null): string|false").repeatable(),
};
constexpr BuiltinConstant constants[] = {
    constant("MB_CASE_UPPER", 0),        constant("MB_CASE_LOWER", 1),        constant("MB_CASE_TITLE", 2),
    constant("MB_CASE_FOLD", 3),         constant("MB_CASE_UPPER_SIMPLE", 4), constant("MB_CASE_LOWER_SIMPLE", 5),
    constant("MB_CASE_TITLE_SIMPLE", 6), constant("MB_CASE_FOLD_SIMPLE", 7),
};
ZOU_BUILTINS("mbstring", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::mbstring
