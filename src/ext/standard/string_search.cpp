// Finding and comparing parts of strings.
#include "ext/standard/byte_blocks.h"
#include "ext/standard/edit_distance.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

using Position = std::optional<int64_t>;

Position position_or_false(size_t at) { return at == not_found ? Position() : at; }

/// The place that an offset means, which counts from the end if negative.
size_t checked_offset(std::string_view haystack, int64_t offset) {
    const auto size = static_cast<int64_t>(haystack.size());
    if (offset < -size || offset > size) throw_argument_error(3, "must be contained in argument #1 ($haystack)");
    return offset < 0 ? size + offset : offset;
}

Position strpos(std::string_view haystack, std::string_view needle, int64_t offset) {
    return position_or_false(find_bytes(haystack, needle, checked_offset(haystack, offset)));
}

Position stripos(std::string_view haystack, std::string_view needle, int64_t offset) {
    return position_or_false(find_bytes_ignoring_case(haystack, needle, checked_offset(haystack, offset)));
}

Position strrpos(std::string_view haystack, std::string_view needle, int64_t offset) {
    const size_t place = checked_offset(haystack, offset), from = offset < 0 ? 0 : place;
    const std::string_view part = offset < 0 ? haystack.substr(0, place + needle.size()) : haystack.substr(from);
    const size_t at = find_last_bytes(part, needle);
    return at == not_found ? Position() : from + at;
}

Position strripos(String* haystack, String* needle, int64_t offset) {
    return strrpos(lowercase(haystack)->view(), lowercase(needle)->view(), offset);
}

Rc<String> side_of(String* haystack, size_t at, bool before) {
    if (at == not_found) return nullptr;
    return slice(haystack, before ? haystack->view().substr(0, at) : haystack->view().substr(at));
}

Rc<String> strstr(String* haystack, std::string_view needle, bool before) {
    return side_of(haystack, find_bytes(haystack->view(), needle), before);
}
Rc<String> stristr(String* haystack, String* needle, bool before) {
    return side_of(haystack, find_bytes_ignoring_case(haystack->view(), needle->view()), before);
}
Rc<String> strrchr(String* haystack, String* needle, bool before) {
    return side_of(haystack, haystack->view().rfind(needle->data()[0]), before);
}

Rc<String> strpbrk(String* string, String* characters) {
    if (characters->size() == 0) throw_argument_error(2, "must be a non-empty string");
    const size_t at = ByteSet::listed_by(characters, false).span(string->view(), false);
    return side_of(string, at < string->size() ? at : not_found, false);
}

bool str_contains(std::string_view haystack, std::string_view needle) {
    return find_bytes(haystack, needle) != not_found;
}
bool str_starts_with(std::string_view haystack, std::string_view needle) {
    return needle.size() <= haystack.size() && has_bytes_at(haystack.data(), needle);
}
bool str_ends_with(std::string_view haystack, std::string_view needle) {
    return needle.size() <= haystack.size() && has_bytes_at(haystack.end() - needle.size(), needle);
}

template <bool inside>
int64_t span_of(std::string_view string, String* characters, int64_t offset, std::optional<int64_t> length) {
    const std::string_view text = Window(string.size(), offset, length).of(string);
    return ByteSet::listed_by(characters, false).span(text, inside);
}

int64_t substr_count(String* whole, String* part, int64_t offset, std::optional<int64_t> length) {
    std::string_view haystack = whole->view();
    const std::string_view needle = part->view();
    if (needle.empty()) throw_argument_error(2, "must not be empty");
    haystack.remove_prefix(checked_offset(haystack, offset));
    const auto size = static_cast<int64_t>(haystack.size());
    if (length && (*length < -size || *length > size)) {
        throw_argument_error(4, "must be contained in argument #1 ($haystack)");
    }
    haystack = Window(size, 0, length).of(haystack);
    if (needle.size() == 1) return count_byte(haystack, needle[0]);
    int64_t count = 0;
    for (size_t at = 0; (at = find_bytes(haystack, needle, at)) != not_found; at += needle.size()) ++count;
    return count;
}

int64_t substr_compare(String* haystack, String* needle, int64_t offset, std::optional<int64_t> length,
                       bool ignores_case) {
    if (length == 0) return 0;
    if (length && *length < 0) throw_argument_error(4, "must be greater than or equal to 0");
    if (offset > static_cast<int64_t>(haystack->size())) {
        throw_argument_error(3, "must be contained in argument #1 ($haystack)");
    }
    const size_t most = length.value_or(INT64_MAX);
    const std::string_view a = Window(haystack->size(), offset, {}).of(haystack->view()).substr(0, most);
    const std::string_view b = needle->view().substr(0, most);
    return ignores_case ? compare_ignoring_case(a, b) : compare_by_bytes(a, b);
}

int64_t strnatcmp(std::string_view a, std::string_view b) { return compare_naturally(a, b, false); }
int64_t strnatcasecmp(std::string_view a, std::string_view b) { return compare_naturally(a, b, true); }
int64_t strcoll(String* a, String* b) { return std::strcoll(a->data(), b->data()); }

int64_t levenshtein(std::string_view from, std::string_view to, int64_t insertion, int64_t replacement,
                    int64_t deletion) {
    return edit_distance(from, to, {insertion, replacement, deletion});
}

/// The length of the first longest common run, plus the same for what lies on each side of it.
size_t similarity(std::string_view a, std::string_view b) {
    check_stack();
    size_t longest = 0, in_a = 0, in_b = 0;
    for (size_t i = 0; i + longest < a.size(); ++i) {
        for (size_t j = 0; j + longest < b.size(); ++j) {
            const size_t size = std::mismatch(a.begin() + i, a.end(), b.begin() + j, b.end()).first - a.begin() - i;
            if (size > longest) std::tie(longest, in_a, in_b) = std::tuple(size, i, j);
        }
    }
    if (longest == 0) return 0;
    return longest + similarity(a.substr(0, in_a), b.substr(0, in_b)) +
           similarity(a.substr(in_a + longest), b.substr(in_b + longest));
}

int64_t similar_text(std::string_view a, std::string_view b, ByReference percent) {
    const size_t common = similarity(a, b);
    percent.assign(common ? static_cast<double>(common) * 200 / static_cast<double>(a.size() + b.size()) : 0.0);
    return common;
}

Rc<String> soundex(std::string_view string) {
    constexpr std::string_view codes = "0123012-02245501262301-202"; // 0 separates; - does not.
    std::string key;
    char previous = 0;
    for (const char byte : string) {
        if (!is_alpha(byte) || key.size() == 4) continue;
        const char code = codes[to_upper(byte) - 'A'];
        if (key.empty()) {
            key += to_upper(byte);
        } else if (code > '0' && code != previous) {
            key += code;
        }
        if (code != '-') previous = code;
    }
    key.resize(4, '0');
    return String::make(key);
}

constexpr BuiltinFunction functions[] = {
    function<strpos>("strpos(string $haystack, string $needle, int $offset = 0): int|false").pure(),
    function<stripos>("stripos(string $haystack, string $needle, int $offset = 0): int|false").pure(),
    function<strrpos>("strrpos(string $haystack, string $needle, int $offset = 0): int|false").pure(),
    function<strripos>("strripos(string $haystack, string $needle, int $offset = 0): int|false").pure(),
    function<strstr>("strstr(string $haystack, string $needle, bool $before_needle = false): string|false").pure(),
    alias("strchr", "strstr"),
    function<stristr>("stristr(string $haystack, string $needle, bool $before_needle = false): string|false").pure(),
    function<strrchr>("strrchr(string $haystack, string $needle, bool $before_needle = false): string|false").pure(),
    function<strpbrk>("strpbrk(string $string, string $characters): string|false").pure(),
    function<str_contains>("str_contains(string $haystack, string $needle): bool").pure(),
    function<str_starts_with>("str_starts_with(string $haystack, string $needle): bool").pure(),
    function<str_ends_with>("str_ends_with(string $haystack, string $needle): bool").pure(),
    function<span_of<true>>("strspn(string $string, string $characters, int $offset = 0, ?int $length = null): int")
        .pure(),
    function<span_of<false>>("strcspn(string $string, string $characters, int $offset = 0, ?int $length = null): int")
        .pure(),
    function<substr_count>("substr_count(string $haystack, string $needle, int $offset = 0, ?int $length = null): int")
        .pure(),
    function<substr_compare>("substr_compare(string $haystack, string $needle, int $offset, ?int $length = null, bool "
                             "$case_insensitive = false): int")
        .pure(),
    function<strnatcmp>("strnatcmp(string $string1, string $string2): int").pure(),
    function<strnatcasecmp>("strnatcasecmp(string $string1, string $string2): int").pure(),
    function<strcoll>("strcoll(string $string1, string $string2): int"),
    function<levenshtein>("levenshtein(string $string1, string $string2, int $insertion_cost = 1, int "
                          "$replacement_cost = 1, int $deletion_cost = 1): int")
        .pure(),
    function<similar_text>("similar_text(string $string1, string $string2, &$percent = null): int"),
    function<soundex>("soundex(string $string): string").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
