// The grapheme_* functions, which count in the clusters that readers see as characters.
#include "base/ascii.h"
#include "ext/intl/forms.h"
#include "ext/standard/edit_distance.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"

#include <unicode/ubrk.h>
#include <unicode/usearch.h>

namespace zou::intl {

namespace {

enum Measure : int64_t { in_clusters, in_bytes, in_characters };

constexpr int64_t largest_count = 1073741823;
constexpr const char* iterator_failure = "Error initializing the break iterator";

/// It serves one text at a time.
UBreakIterator* shared_iterator() {
    static UBreakIterator* const iterator = checked(iterator_failure, ubrk_open, UBRK_CHARACTER, "", nullptr, 0);
    return iterator;
}

bool has_one_byte_clusters(std::string_view bytes) {
    return ascii_prefix_size(bytes) == bytes.size() && bytes.find("\r\n") == bytes.npos;
}

/// Steps through the boundaries of a text, which it gives as offsets in its code units.
class Clusters {
public:
    explicit Clusters(std::string_view bytes) {
        UText text = UTEXT_INITIALIZER;
        checked(iterator_failure, utext_openUTF8, &text, bytes.data(), length_of(bytes));
        const Handle<UText, utext_close> owner(&text);
        checked(iterator_failure, ubrk_setUText, iterator_, &text);
    }
    explicit Clusters(const Text& text) {
        checked(iterator_failure, ubrk_setText, iterator_, text.data(), length_of(text));
    }

    /// Empty if the text ends sooner.
    std::optional<size_t> advance(int64_t count) {
        for (; count > 0; --count)
            if (ubrk_next(iterator_) == UBRK_DONE) return {};
        for (; count < 0; ++count)
            if (ubrk_previous(iterator_) == UBRK_DONE) return {};
        return position();
    }
    /// A negative index counts from the end.
    std::optional<size_t> seek(int64_t index) {
        (index < 0 ? ubrk_last : ubrk_first)(iterator_);
        return advance(index);
    }
    size_t position() const { return ubrk_current(iterator_); }
    int64_t index_at(size_t offset) {
        int64_t index = 0;
        for (seek(0); position() < offset && advance(1);) ++index;
        return index;
    }

private:
    UBreakIterator* iterator_ = shared_iterator();
};

std::string_view valid(String* string) {
    if (!is_valid_utf8(string)) fail(U_INVALID_CHAR_FOUND, "Error converting input string to UTF-16");
    return string->view();
}

void refuse_if_too_large(int64_t number, uint32_t argument) {
    if (!std::in_range<int32_t>(number)) throw_argument_error(argument, "is too large");
}

void check_count(int64_t count, uint32_t argument) {
    if (count <= 0 || count > largest_count)
        throw_argument_error(argument, "must be greater than 0 and less than or equal to {}", largest_count);
}

int64_t count_clusters(String* string) {
    if (has_one_byte_clusters(string->view())) return static_cast<int64_t>(string->size());
    return Clusters(valid(string)).index_at(string->size());
}

std::string_view substring(String* string, int64_t offset, std::optional<int64_t> length, Path) {
    refuse_if_too_large(offset, 2);
    refuse_if_too_large(length.value_or(0), 3);
    const std::string_view bytes = valid(string);
    const int64_t size = std::ssize(bytes);
    int64_t start = 0, end = size;
    if (has_one_byte_clusters(bytes)) {
        start = std::clamp<int64_t>(offset < 0 ? size + offset : offset, 0, size);
        if (length) end = *length + (*length < 0 ? size : start);
    } else {
        Clusters clusters(bytes);
        const std::optional<size_t> found = clusters.seek(offset);
        if (!found && offset >= 0) return "";
        start = static_cast<int64_t>(found ? *found : *clusters.seek(0));
        if (length)
            end = static_cast<int64_t>(*length < 0 ? clusters.seek(*length).value_or(0)
                                                   : clusters.advance(*length).value_or(size));
    }
    return bytes.substr(start, std::max<int64_t>(end - start, 0));
}

[[noreturn]] void refuse_offset() { throw_argument_error(3, "must be contained in argument #1 ($haystack)"); }

struct Search {
    bool ignores_case, wants_last;

    std::optional<int64_t> in_ascii(std::string_view haystack, std::string_view needle, int64_t offset) const {
        if (ignores_case) return Search{false, wants_last}.in_ascii(to_lower(haystack), to_lower(needle), offset);
        const auto from = static_cast<size_t>(offset < 0 ? std::ssize(haystack) + offset : offset);
        if (from > haystack.size()) refuse_offset();
        const size_t at =
            !wants_last ? haystack.find(needle, from) : haystack.rfind(needle, offset < 0 ? from : haystack.npos);
        if (at == haystack.npos || (offset >= 0 && at < from)) return {};
        return at;
    }

    /// By collation, so that canonically equal texts match.
    std::optional<int64_t> in_unicode(const Text& haystack, const Text& needle, int64_t offset,
                                      const char* locale) const {
        const std::optional<size_t> start = Clusters(haystack).seek(offset);
        if (!start) refuse_offset();
        const auto from = static_cast<int32_t>(*start);
        if (needle.empty()) return wants_last && offset >= 0 ? length_of(haystack) : from;

        constexpr const char* failure = "Error looking up string";
        const Handle<UCollator, ucol_close> collator(checked(failure, ucol_open, locale));
        if (ignores_case) ucol_setStrength(collator.get(), UCOL_SECONDARY);
        const Handle<UStringSearch, usearch_close> search(
            checked(failure, usearch_openFromCollator, needle.data(), length_of(needle), haystack.data(),
                    length_of(haystack), collator.get(), shared_iterator()));
        int32_t at = USEARCH_DONE;
        if (wants_last && offset < 0) {
            for (int32_t next = 0; (next = checked(failure, usearch_next, search.get())) > at && next <= from;)
                at = next;
        } else {
            at = wants_last ? checked(failure, usearch_last, search.get())
                            : checked(failure, usearch_following, search.get(), from);
            if (at < from) return {};
        }
        return at == USEARCH_DONE ? std::nullopt : std::optional(Clusters(haystack).index_at(at));
    }

    /// The index of a cluster.
    std::optional<int64_t> find(std::string_view haystack, std::string_view needle, int64_t offset, Path locale) const {
        if (has_one_byte_clusters(haystack)) return in_ascii(haystack, needle, offset);
        const Text text = to_utf16(haystack);
        return in_unicode(text, to_utf16(needle, "Error converting needle string to UTF-16"), offset, locale.c_str());
    }
};

template <bool ignores_case, bool wants_last>
Value position(std::string_view haystack, std::string_view needle, int64_t offset, Path locale) {
    const std::optional<int64_t> index = Search{ignores_case, wants_last}.find(haystack, needle, offset, locale);
    return index ? Value(*index) : false;
}

template <bool ignores_case> Owned part(String* haystack, std::string_view needle, bool wants_head, Path locale) {
    const std::optional<int64_t> index = Search{ignores_case, false}.find(haystack->view(), needle, 0, locale);
    if (!index) return false;
    return String::make(substring(haystack, wants_head ? 0 : *index, wants_head ? index : std::nullopt, {}));
}

ArrayRc split(std::string_view bytes, int64_t length) {
    check_count(length, 2);
    ArrayRc pieces;
    Clusters clusters(bytes);
    for (size_t start = 0; start < bytes.size();) {
        const size_t end = clusters.advance(length).value_or(bytes.size());
        check_memory_at(pieces->size());
        pieces.append(String::make(bytes.substr(start, end - start)));
        start = end;
    }
    return pieces;
}

int64_t distance(String* from, String* to, int64_t insertion, int64_t replacement, int64_t deletion, Path locale) {
    check_count(insertion, 3);
    check_count(replacement, 4);
    check_count(deletion, 5);
    const Handle<UCollator, ucol_close> collator(checked("Error on ucol_open", ucol_open, locale.c_str()));
    const auto clusters_of = [](String* string) {
        std::vector<Rc<String>> list;
        const ArrayRc pieces = split(valid(string), 1);
        for (const auto entry : *pieces) list.emplace_back(entry.value.as_string());
        return list;
    };
    const auto are_equal = [&](const Rc<String>& a, const Rc<String>& b) {
        return checked("", ucol_strcollUTF8, collator.get(), a->data(), length_of(*a), b->data(), length_of(*b)) ==
               UCOL_EQUAL;
    };
    return edit_distance(clusters_of(from), clusters_of(to), {insertion, replacement, deletion}, are_equal);
}

std::string_view extract(std::string_view bytes, int64_t size, int64_t measure, int64_t offset, ByReference next) {
    if (offset < 0) offset += std::ssize(bytes);
    next.assign(offset);
    if (measure < in_clusters || measure > in_characters)
        throw_argument_error(3,
                             "must be one of GRAPHEME_EXTR_COUNT, GRAPHEME_EXTR_MAXBYTES, or GRAPHEME_EXTR_MAXCHARS");
    if (offset < 0 || offset >= std::ssize(bytes)) fail("start not contained in string");
    if (size < 0) throw_argument_error(2, "must be greater than or equal to 0");
    refuse_if_too_large(size, 2);
    if (size == 0) return "";
    while (offset < std::ssize(bytes) && is_continuation_byte(bytes[offset])) ++offset;
    bytes.remove_prefix(offset);
    if (bytes.empty()) fail("grapheme_extract: invalid input string");

    size_t end = 0;
    Clusters clusters(bytes);
    while (size > 0 && clusters.advance(1)) {
        const std::string_view cluster = bytes.substr(end, clusters.position() - end);
        const int64_t characters =
            std::ssize(cluster) - std::count_if(cluster.begin(), cluster.end(), is_continuation_byte);
        size -= measure == in_clusters ? 1 : measure == in_bytes ? std::ssize(cluster) : characters;
        if (size >= 0) end += cluster.size();
    }
    next.assign(offset + static_cast<int64_t>(end));
    return bytes.substr(0, end);
}

/// These functions leave the last error alone when they succeed.
template <auto target> consteval BuiltinFunction grapheme(const char* signature) {
    return function<guarded<target, false>>(signature);
}

#define POSITION "(string $haystack, string $needle, int $offset = 0, string $locale = \"\"): int|false"
#define PART "(string $haystack, string $needle, bool $beforeNeedle = false, string $locale = \"\"): string|false"
constexpr BuiltinFunction functions[] = {
    grapheme<count_clusters>("grapheme_strlen(string $string): int|false|null"),
    grapheme<position<false, false>>("grapheme_strpos" POSITION),
    grapheme<position<true, false>>("grapheme_stripos" POSITION),
    grapheme<position<false, true>>("grapheme_strrpos" POSITION),
    grapheme<position<true, true>>("grapheme_strripos" POSITION),
    grapheme<substring>(
        "grapheme_substr(string $string, int $offset, ?int $length = null, string $locale = \"\"): string|false"),
    grapheme<part<false>>("grapheme_strstr" PART),
    grapheme<part<true>>("grapheme_stristr" PART),
    grapheme<split>("grapheme_str_split(string $string, int $length = 1): array|false"),
    grapheme<distance>("grapheme_levenshtein(string $string1, string $string2, int $insertion_cost = 1, int "
                       "$replacement_cost = 1, int $deletion_cost = 1, string $locale = \"\"): int|false"),
    grapheme<extract>("grapheme_extract(string $haystack, int $size, int $type = GRAPHEME_EXTR_COUNT, int $offset = 0, "
                      "&$next = null): string|false"),
};
#undef POSITION
#undef PART
constexpr BuiltinConstant constants[] = {constant("GRAPHEME_EXTR_COUNT", in_clusters),
                                         constant("GRAPHEME_EXTR_MAXBYTES", in_bytes),
                                         constant("GRAPHEME_EXTR_MAXCHARS", in_characters)};
ZOU_BUILTINS("intl", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::intl
