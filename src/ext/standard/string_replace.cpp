// Replacing parts of strings.
#include "ext/standard/byte_blocks.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

/// Counting first gives the size of the result.
Rc<String> replace_byte(String* subject, char byte, std::string_view replacement, int64_t& count) {
    const std::string_view text = subject->view();
    const size_t found = count_byte(text, byte);
    if (found == 0) return subject;
    count += static_cast<int64_t>(found);
    if (replacement.size() == 1) return exchange_byte(subject, byte, replacement[0]);
    Rc<String> result = allocate_checked(found, replacement.size(), text.size() - found);
    char* out = result->mutable_data();
    size_t done = 0;
    for_each_place(text, byte, [&](size_t at) {
        out = copy_bytes(copy_bytes(out, {text.data() + done, at - done}), replacement);
        done = at + 1;
    });
    copy_bytes(out, text.substr(done));
    return result;
}

/// Searches `searched`, which is `subject` or its lower case.
Rc<String> replace_all(String* subject, std::string_view searched, std::string_view needle,
                       std::string_view replacement, int64_t& count) {
    size_t at = needle.empty() ? not_found : find_bytes(searched, needle);
    if (at == not_found) return subject;
    const char* text = subject->data();
    StringBuilder out(subject->size() + (replacement.size() > needle.size() ? 2 * replacement.size() : 0));
    size_t done = 0;
    for (; at != not_found; at = find_bytes(searched, needle, done), ++count) {
        (out += {text + done, at - done}) += replacement;
        done = at + needle.size();
    }
    out += subject->view().substr(done);
    return out.finish();
}

Rc<String> replace_in(Rc<String> subject, Value search, Value replace, bool ignores_case, int64_t& count) {
    const auto replace_one = [&](String* needle, std::string_view replacement) {
        subject = needle->size() == 1 && !ignores_case ? replace_byte(subject, needle->data()[0], replacement, count)
                  : ignores_case
                      ? replace_all(subject, lowercase(subject)->view(), lowercase(needle)->view(), replacement, count)
                      : replace_all(subject, subject->view(), needle->view(), replacement, count);
    };
    if (search.is_string()) {
        replace_one(search.as_string(), replace.as_string()->view());
        return subject;
    }
    OneOrMany replacements(replace);
    for (const auto [key, element] : *search.as_array()) {
        if (subject->size() == 0) break;
        const Rc<String> needle = to_string(element);
        replace_one(needle, to_string(replacements.next())->view());
    }
    return subject;
}

template <bool ignores_case> Owned str_replace(Value search, Value replace, Value subject, ByReference total) {
    if (search.is_string() && replace.is_array()) {
        throw_argument_as("TypeError", 2, "must be of type string when argument #1 ($search) is a string");
    }
    int64_t count = 0;
    Owned result;
    if (subject.is_string()) {
        result = replace_in(subject.as_string(), search, replace, ignores_case, count);
    } else {
        ArrayRc results;
        for (const auto [key, element] : *subject.as_array()) {
            results.set(key, replace_in(to_string(element), search, replace, ignores_case, count));
        }
        result = std::move(results);
    }
    total.assign(count);
    return result;
}

Rc<String> splice(std::string_view text, const String* middle, int64_t offset, int64_t length) {
    const Window cut(text.size(), offset, length);
    Rc<String> result = allocate_checked(text.size() - cut.size + middle->size());
    char* out = copy_bytes(result->mutable_data(), text.substr(0, cut.start));
    copy_bytes(copy_bytes(out, middle->view()), text.substr(cut.start + cut.size));
    return result;
}

[[gnu::noinline]] Owned splice_by_arrays(Value string, Value replace, Value offset, Value length) {
    OneOrMany replacements(replace), offsets(offset), lengths(length);
    const auto splice_next = [&](std::string_view text) {
        const int64_t start = to_int(offsets.next());
        const Value size = lengths.next();
        const bool is_open = size.is_undef() || length.is_null();
        const int64_t count = is_open ? INT64_MAX : to_int(size);
        return splice(text, to_string(replacements.next()), start, count);
    };
    if (string.is_string()) {
        if (offset.is_array() || length.is_array()) {
            throw_argument_as("TypeError", offset.is_array() ? 3 : 4,
                              "cannot be an array when working on a single string");
        }
        return splice_next(string.as_string()->view());
    }
    ArrayRc results;
    for (const auto [key, element] : *string.as_array()) {
        Rc<String> result = splice_next(to_string(element)->view());
        results.set(key, std::move(result));
    }
    return results;
}

Owned substr_replace(Value string, Value replace, Value offset, Value length) {
    if (!string.is_string() || !replace.is_string() || !offset.is_int() || length.is_array())
        return splice_by_arrays(string, replace, offset, length);
    return splice(string.as_string()->view(), replace.as_string(), offset.as_int(),
                  length.is_int() ? length.as_int() : INT64_MAX);
}

Rc<String> translate_bytes(String* string, std::string_view from, std::string_view to) {
    from = from.substr(0, to.size());
    if (from.size() == 1) return exchange_byte(string, from[0], to[0]);
    const std::string_view text = string->view();
    if (ByteSet(from).span(text, false) == text.size()) return string;
    static constexpr auto unchanged = [] {
        std::array<char, 256> bytes{};
        for (int i = 0; i < 256; ++i) bytes[i] = static_cast<char>(i);
        return bytes;
    }();
    std::array<char, 256> table = unchanged;
    for (size_t i = 0; i < from.size(); ++i) table[static_cast<unsigned char>(from[i])] = to[i];
    Rc<String> result = String::allocate(text.size());
    char* out = result->mutable_data();
    for (const unsigned char byte : text) *out++ = table[byte];
    return result;
}

struct Pair {
    std::string_view key;
    Value replacement;
};

/// From `at` on, where the first key may start.
Rc<String> replace_pairs(std::string_view text, size_t at, const ByteSet& starts, auto longest_prefix) {
    StringBuilder out(text.size());
    size_t done = 0;
    for (; at < text.size(); at += starts.span(text.substr(at), false)) {
        const Pair* pair = longest_prefix(text.substr(at));
        if (pair) {
            (out += text.substr(done, at - done)) += to_string(pair->replacement)->view();
            done = at + pair->key.size();
        }
        at = pair ? done : at + 1;
    }
    out += text.substr(done);
    return out.finish();
}

/// At each place, the longest key that matches is replaced.
Rc<String> translate_pairs(String* string, const Array* pairs) {
    const std::string_view text = string->view();
    ByteSet starts;
    constexpr size_t few = 8;
    bool are_few_strings = pairs->size() <= few;
    for (const auto [key, value] : *pairs) {
        are_few_strings &= key.is_string();
        if (key.is_string() && key.as_string()->size() == 0) {
            function_warning("Ignoring replacement of empty string");
        } else {
            starts.add(key.is_string() ? key.as_string()->data()[0] : String::from_int(key.as_int())->data()[0]);
        }
    }
    size_t at = starts.span(text, false);
    if (at == text.size()) return string;

    if (are_few_strings) {
        Pair all[few], *end = all;
        for (const auto [key, value] : *pairs)
            if (key.as_string()->size() > 0) *end++ = {key.as_string()->view(), value};
        return replace_pairs(text, at, starts, [&](std::string_view rest) {
            const Pair* longest = nullptr;
            for (const Pair& pair : std::span(all, end)) {
                const size_t size = pair.key.size();
                if (size > rest.size() || rest[size - 1] != pair.key.back() || rest[0] != pair.key[0]) continue;
                if ((!longest || size > longest->key.size()) && rest.starts_with(pair.key)) longest = &pair;
            }
            return longest;
        });
    }

    std::vector<Rc<String>> spelled_ints;
    std::vector<Pair> sorted;
    sorted.reserve(pairs->size());
    for (const auto [key, value] : *pairs) {
        const String* name =
            key.is_int() ? spelled_ints.emplace_back(String::from_int(key.as_int())).get() : key.as_string();
        if (name->size() > 0 && name->size() <= text.size()) sorted.push_back({name->view(), value});
    }
    std::sort(sorted.begin(), sorted.end(), [](const Pair& a, const Pair& b) { return a.key < b.key; });
    // The last key not above the text is its longest prefix, or else shares a start with it that bounds the search.
    const auto longest_prefix = [&](std::string_view rest) -> const Pair* {
        for (auto end = sorted.end(); !rest.empty();) {
            end = std::upper_bound(sorted.begin(), end, rest,
                                   [](std::string_view a, const Pair& b) { return a < b.key; });
            if (end == sorted.begin()) break;
            const std::string_view key = (--end)->key;
            const size_t common = std::mismatch(key.begin(), key.end(), rest.begin(), rest.end()).first - key.begin();
            if (common == key.size()) return &*end;
            rest = rest.substr(0, common);
        }
        return nullptr;
    };
    return replace_pairs(text, at, starts, longest_prefix);
}

Rc<String> strtr(String* string, Value from, String* to) {
    if (!to && !from.is_array()) throw_argument_type_error(2, "array", from);
    if (to && !from.is_string()) {
        const bool is_text =
            from.is_object() ? from.as_object()->klass->magic.to_string != nullptr : from.tag < Tag::String;
        if (!is_text || has_strict_caller()) throw_argument_type_error(2, "string", from);
        if (from.is_null())
            function_deprecated("Passing null to parameter #2 ($from) of type array|string is deprecated");
        return strtr(string, to_string(from), to);
    }
    if (string->size() == 0) return string;
    return to ? translate_bytes(string, from.as_string()->view(), to->view())
              : translate_pairs(string, from.as_array());
}

Rc<String> str_rot13(String* string) {
    return translate_bytes(string, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
                           "nopqrstuvwxyzabcdefghijklmNOPQRSTUVWXYZABCDEFGHIJKLM");
}

constexpr BuiltinFunction functions[] = {
    function<str_replace<false>>("str_replace(array|string $search, array|string $replace, array|string $subject, "
                                 "&$count = null): array|string")
        .repeatable(),
    function<str_replace<true>>("str_ireplace(array|string $search, array|string $replace, array|string $subject, "
                                "&$count = null): array|string")
        .repeatable(),
    function<substr_replace>("substr_replace(array|string $string, array|string $replace, array|int $offset, "
                             "array|int|null $length = null): array|string")
        .repeatable(),
    function<strtr>("strtr(string $string, #[Unchecked] array|string $from, ?string $to = null): string").repeatable(),
    function<str_rot13>("str_rot13(string $string): string").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
