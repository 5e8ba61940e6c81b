// Matching and splitting by regular expressions.
#include "ext/pcre/pattern.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace zou {

namespace {

size_t start_offset(const String* subject, int64_t offset) {
    if (offset == INT64_MIN) throw_argument_error(5, "must be greater than {}", INT64_MIN);
    return offset >= 0 ? offset : std::max<int64_t>(static_cast<int64_t>(subject->size()) + offset, 0);
}

[[noreturn]] ZOU_COLD void refuse_flags(ByReference matches) {
    matches.assign(ArrayRc());
    throw_argument_error(4, "must be a PREG_* constant");
}

std::optional<int64_t> preg_match(String* source, String* subject, ByReference matches, int64_t flags, int64_t offset) {
    Pattern* pattern = compile_pattern(source);
    if (!pattern) return {};
    if (flags & 0xff) refuse_flags(matches);
    Search search(*pattern, subject, start_offset(subject, offset));
    const bool is_found = search.next();
    if (matches) matches.assign(is_found ? search.groups(flags) : ArrayRc());
    return search.has_failed() ? std::nullopt : std::optional(is_found);
}

/// An array for each group, of what it matched each time.
ArrayRc collect_by_group(Search& search, const Pattern& pattern, int64_t flags, int64_t& count) {
    if (pattern.group_count == 1 && !pattern.has_verbs) {
        ArrayRc column;
        for (; search.next(); ++count) {
            if (count == 0) column = ArrayRc::list(16);
            column.append(search.group_value(0, flags));
        }
        return to_array_of_one(column);
    }
    std::vector<ArrayRc> columns(pattern.group_count);
    ArrayRc marks, result;
    for (; search.next(); ++count) {
        if (count == 0)
            for (ArrayRc& column : columns) column = ArrayRc::list(8);
        for (uint32_t i = 0; i < columns.size(); ++i) columns[i].append(search.group_value(i, flags));
        if (const char* mark = search.mark()) marks.set(count, String::make(mark));
    }
    for (uint32_t i = 0; i < columns.size(); ++i) {
        if (!pattern.group_names.empty() && pattern.group_names[i]) result.set(pattern.group_names[i], columns[i]);
        result.append(std::move(columns[i]));
    }
    if (!marks->is_empty()) result.set("MARK"_s, std::move(marks));
    return result;
}

std::optional<int64_t> preg_match_all(String* source, String* subject, ByReference matches, int64_t flags,
                                      int64_t offset) {
    Pattern* pattern = compile_pattern(source);
    if (!pattern) return {};
    if ((flags & 0xff) > SetOrder) refuse_flags(matches);
    Search search(*pattern, subject, start_offset(subject, offset));
    int64_t count = 0;
    ArrayRc result;
    if (matches && !(flags & SetOrder) && offset <= std::ssize(subject->view())) {
        result = collect_by_group(search, *pattern, flags, count);
    } else {
        for (; search.next(); ++count) {
            if (matches) result.append(search.groups(flags));
        }
    }
    matches.assign(std::move(result));
    return search.has_failed() ? std::nullopt : std::optional(count);
}

enum SplitFlag { SplitNoEmpty = 1, SplitDelimiterCapture = 2, SplitOffsetCapture = 4 };

Owned preg_split(String* source, String* subject, int64_t limit, int64_t flags) {
    Pattern* pattern = compile_pattern(source);
    if (!pattern) return false;
    ArrayRc pieces = ArrayRc::list(std::min<size_t>(subject->size() / 4 + 1, 16));
    const auto add = [&](std::string_view piece) __attribute__((always_inline)) {
        if (piece.empty() && (flags & SplitNoEmpty)) return false;
        Rc<String> text = slice(subject, piece);
        if (!(flags & SplitOffsetCapture)) return pieces.append(std::move(text));
        const Value pair[] = {text, piece.data() ? piece.data() - subject->data() : -1};
        return pieces.append(ArrayRc::list_of(pair));
    };
    Search search(*pattern, subject);
    size_t done = 0;
    for (int64_t left = limit == 0 || limit == -1 ? INT64_MAX : limit; left > 1 && search.next(); done = search.end()) {
        left -= add(subject->view().substr(done, search.start() - done));
        for (uint32_t i = 1; (flags & SplitDelimiterCapture) && i < search.matched_count(); ++i) add(search.group(i));
    }
    add(subject->view().substr(done));
    return search.has_failed() ? Owned(false) : std::move(pieces);
}

Owned preg_grep(String* source, Array* array, int64_t flags) {
    if (!compile_pattern(source)) return false;
    last_regex_error = RegexError::None;
    ArrayRc result;
    for (const auto [key, value] : *array) {
        const Rc<String> subject = to_string(value);
        Search search(*compile_pattern(source), subject);
        const bool is_found = search.next();
        if (search.has_failed()) break;
        if (is_found != (flags & 1)) result.set(key, value);
    }
    return result;
}

Rc<String> preg_quote(String* string, String* delimiter) {
    static constexpr ByteSet always({".\\+*?[^$(){}=!><|:-#]\0", 22});
    ByteSet special = always;
    if (delimiter) special.add(delimiter->data()[0]);
    return escape_bytes(string, special, [](StringBuilder& out, char byte) {
        (out += '\\') += byte ? std::string_view(&byte, 1) : "000";
    });
}

int64_t preg_last_error() { return static_cast<int64_t>(last_regex_error); }

Rc<String> preg_last_error_msg() {
    constexpr const char* messages[] = {
        "No error",
        "Internal error",
        "Backtrack limit exhausted",
        "Recursion limit exhausted",
        "Malformed UTF-8 characters, possibly incorrectly encoded",
        "The offset did not correspond to the beginning of a valid UTF-8 code point",
        "JIT stack limit exhausted",
    };
    return String::make(messages[preg_last_error()]);
}

Owned library_version() {
    char version[32];
    pcre2_config(PCRE2_CONFIG_VERSION, version);
    return String::make(version);
}

constexpr BuiltinFunction functions[] = {
    function<preg_match>(
        "preg_match(string $pattern, string $subject, &$matches = null, int $flags = 0, int $offset = 0): int|false")
        .repeatable(),
    function<preg_match_all>("preg_match_all(string $pattern, string $subject, &$matches = null, int $flags = 0, int "
                             "$offset = 0): int|false")
        .repeatable(),
    function<preg_split>("preg_split(string $pattern, string $subject, int $limit = -1, int $flags = 0): array|false")
        .repeatable(),
    function<preg_grep>("preg_grep(string $pattern, array $array, int $flags = 0): array|false").repeatable(),
    function<preg_quote>("preg_quote(string $str, ?string $delimiter = null): string").pure(),
    function<preg_last_error>("preg_last_error(): int").repeatable(),
    function<preg_last_error_msg>("preg_last_error_msg(): string"),
};
constexpr BuiltinConstant constants[] = {
    constant("PREG_PATTERN_ORDER", 1),
    constant("PREG_SET_ORDER", 2),
    constant("PREG_OFFSET_CAPTURE", 256),
    constant("PREG_UNMATCHED_AS_NULL", 512),
    constant("PREG_SPLIT_NO_EMPTY", 1),
    constant("PREG_SPLIT_DELIM_CAPTURE", 2),
    constant("PREG_SPLIT_OFFSET_CAPTURE", 4),
    constant("PREG_GREP_INVERT", 1),
    constant("PREG_NO_ERROR", 0),
    constant("PREG_INTERNAL_ERROR", 1),
    constant("PREG_BACKTRACK_LIMIT_ERROR", 2),
    constant("PREG_RECURSION_LIMIT_ERROR", 3),
    constant("PREG_BAD_UTF8_ERROR", 4),
    constant("PREG_BAD_UTF8_OFFSET_ERROR", 5),
    constant("PREG_JIT_STACKLIMIT_ERROR", 6),
    constant("PCRE_JIT_SUPPORT", true),
    computed_constant("PCRE_VERSION", library_version),
    constant("PCRE_VERSION_MAJOR", PCRE2_MAJOR),
    constant("PCRE_VERSION_MINOR", PCRE2_MINOR),
};
ZOU_BUILTINS("pcre", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
