// Replacing parts of strings.
#include "ext/standard/byte_blocks.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/array_passes.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace zou {

/// For a value that the registers have no room for: copying it to the stack stalls the processor.
template <> struct binding::Argument<const Value&> : ByTag<NativeType::Value> {
    ZOU_INLINE static const Value& get(Frame* frame, uint32_t index) { return frame->slots()[index]; }
};

namespace {

ZOU_INLINE Rc<String> text_of(Value value) { return value.is_string() ? Rc(value.as_string()) : to_string(value); }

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
    // Most texts have few matches, and knowing them all gives the size of the result.
    uint32_t places[32];
    size_t found = 0;
    for (; at != not_found && found < std::size(places); at = find_bytes(searched, needle, at + needle.size()))
        places[found++] = static_cast<uint32_t>(at);
    count += static_cast<int64_t>(found);
    const char* text = subject->data();
    size_t done = 0;
    const auto fill = [&](char* out) {
        for (const size_t place : std::span(places, found)) {
            out = copy_bytes(copy_bytes(out, {text + done, place - done}), replacement);
            done = place + needle.size();
        }
        return out;
    };
    if (at == not_found) {
        Rc<String> result = allocate_checked(found, replacement.size(), subject->size() - found * needle.size());
        char* const rest = fill(result->mutable_data());
        copy_bytes(rest, subject->view().substr(done));
        return result;
    }
    StringBuilder out(subject->size());
    fill(out.extend(places[found - 1] + needle.size() + found * replacement.size() - found * needle.size()));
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
        const Rc<String> needle = text_of(element);
        replace_one(needle, text_of(replacements.next())->view());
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

Owned substr_replace(Value string, Value replace, Value offset, const Value& length) {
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

void warn_of_empty_key() { function_warning("Ignoring replacement of empty string"); }

/// From `at` on, where the first key may start.
Rc<String> replace_pairs(std::string_view text, size_t at, const ByteSet& starts, auto longest_prefix) {
    StringBuilder out(text.size() + 24);
    size_t done = 0;
    for (; at < text.size(); at += starts.span(text.substr(at), false)) {
        const Pair* pair = longest_prefix(text.substr(at));
        if (pair) {
            (out += text.substr(done, at - done)) += text_of(pair->replacement)->view();
            done = at + pair->key.size();
        }
        at = pair ? done : at + 1;
    }
    out += text.substr(done);
    return out.finish();
}

/// Many pairs, in the order of their keys.
class SortedPairs {
public:
    /// It takes those whose keys start with one of the `wanted` bytes.
    SortedPairs(Array* pairs, const ByteSet* wanted) : source(pairs) {
        for (const auto [key, value] : *pairs) {
            const String* name =
                key.is_int() ? spelled_ints_.emplace_back(String::from_int(key.as_int())).get() : key.as_string();
            can_be_kept &= name->size() > 0 && value.tag <= Tag::String;
            if (name->size() == 0) warn_of_empty_key();
            if (name->size() == 0 || (wanted && !wanted->has(name->data()[0]))) continue;
            starts_.add(name->data()[0]);
            sorted_.push_back({name->view(), value});
        }
        std::ranges::sort(sorted_, {}, &Pair::key);
    }

    Rc<String> translate(String* string) const {
        const size_t at = starts_.span(string->view(), false);
        if (at == string->size()) return string;
        return replace_pairs(string->view(), at, starts_,
                             [this](std::string_view rest) { return longest_prefix(rest); });
    }

    Rc<Array> source;
    bool can_be_kept = true; ///< It warns of nothing, and holds nothing that can change or has a destructor.

private:
    /// The last key not above the text is its longest prefix, or else shares a start with it that bounds the search.
    const Pair* longest_prefix(std::string_view rest) const {
        for (auto end = sorted_.end(); !rest.empty();) {
            end = std::upper_bound(sorted_.begin(), end, rest, [](std::string_view a, const Pair& b) {
                return a[0] != b.key[0] ? static_cast<uint8_t>(a[0]) < static_cast<uint8_t>(b.key[0])
                                        : compare_by_bytes(a, b.key) < 0;
            });
            if (end == sorted_.begin()) break;
            const std::string_view key = (--end)->key;
            const size_t common = std::mismatch(key.begin(), key.end(), rest.begin(), rest.end()).first - key.begin();
            if (common == key.size()) return &*end;
            rest = rest.substr(0, common);
        }
        return nullptr;
    }

    ByteSet starts_;
    std::vector<Rc<String>> spelled_ints_;
    std::vector<Pair> sorted_;
};

/// A table of transliterations or the like is used again and again. It is sorted once it is seen a second time.
struct RecentTables {
    struct Line {
        const Array* seen = nullptr; ///< It may be gone.
        std::shared_ptr<const SortedPairs> sorted;
    } lines[8];
};
constexpr RequestLocal<RecentTables> recent_tables;

[[gnu::noinline]] Rc<String> translate_by_many(String* string, Array* pairs) {
    RecentTables::Line& line = recent_tables->lines[reinterpret_cast<uintptr_t>(pairs) * 0x9e37'79b9'7f4a'7c15 >> 61];
    if (line.sorted && line.sorted->source.get() == pairs) return std::shared_ptr(line.sorted)->translate(string);
    if (std::exchange(line.seen, pairs) != pairs) {
        const ByteSet present(string->view());
        return SortedPairs(pairs, &present).translate(string);
    }
    const auto sorted = std::make_shared<const SortedPairs>(pairs, nullptr);
    if (sorted->can_be_kept) line.sorted = sorted;
    return sorted->translate(string);
}

/// At each place, the longest key that matches is replaced.
Rc<String> translate_pairs(String* string, Array* pairs) {
    constexpr size_t few = 16;
    if (pairs->size() > few) return translate_by_many(string, pairs);
    for (const auto entry : *pairs)
        if (entry.key.is_int()) return translate_by_many(string, pairs);
    ByteSet starts;
    Pair all[few], *end = all;
    for_each_element(pairs, [&](Key key, Value value) {
        if (key.as_string()->size() == 0) return warn_of_empty_key();
        starts.add(key.as_string()->data()[0]);
        *end++ = {key.as_string()->view(), value};
    });
    const size_t at = starts.span(string->view(), false);
    if (at == string->size()) return string;
    return replace_pairs(string->view(), at, starts, [&](std::string_view rest) {
        const Pair* longest = nullptr;
        for (const Pair& pair : std::span(all, end)) {
            const size_t size = pair.key.size();
            if (size > rest.size() || rest[size - 1] != pair.key.back() || rest[0] != pair.key[0]) continue;
            if ((!longest || size > longest->key.size()) && has_bytes_at(rest.data(), pair.key)) longest = &pair;
        }
        return longest;
    });
}

Rc<String> strtr(String* string, Value from, String* to) {
    if (!to && passed_argument_count() == 3) {
        if (!from.is_array()) function_deprecated("Passing null to parameter #3 ($to) of type ?string is deprecated");
        to = String::empty();
    }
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
