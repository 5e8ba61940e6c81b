// Replacing by regular expressions.
#include "ext/pcre/pattern.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

/// Reads "$1", "\1" or "${1}" at `at`, and moves past it.
std::optional<uint32_t> read_group_reference(const char*& at) {
    const bool is_braced = at[0] == '$' && at[1] == '{';
    const char* next = at + 1 + is_braced;
    if (!is_digit(*next)) return {};
    uint32_t number = *next++ - '0';
    if (is_digit(*next)) number = number * 10 + (*next++ - '0');
    if (is_braced && *next++ != '}') return {};
    at = next;
    return number;
}

void expand(StringBuilder& out, const String* replacement, const Search& search) {
    for (const char *at = replacement->data(), *end = at + replacement->size(); at != end;) {
        if (*at != '\\' && *at != '$') {
            out += *at++;
        } else if (*at == '\\' && (at[1] == '\\' || at[1] == '$')) {
            out += at[1];
            at += 2;
        } else if (const std::optional<uint32_t> number = read_group_reference(at)) {
            out += search.group(*number);
        } else {
            out += *at++;
        }
    }
}

/// One call's way of replacing: by a text or a list of texts, or by a callback.
struct Replacer {
    Value patterns;
    Value replacements;
    const Callable* callback;
    int64_t limit;
    int64_t flags = 0;
    int64_t count = 0;

    /// Null after an error.
    Rc<String> replace_one(String* source, String* replacement, String* subject) {
        Pattern* pattern = compile_pattern(source);
        if (!pattern) return nullptr;
        Search search(*pattern, subject);
        if (limit == 0 || !search.next()) return search.has_failed() ? nullptr : subject;
        StringBuilder out(subject->size() + 16);
        static constexpr ByteSet references("\\$");
        const bool is_literal = !callback && references.span(replacement->view(), false) == replacement->size();
        size_t done = 0;
        uint64_t left = limit;
        do {
            out += {subject->data() + done, std::max(search.start(), done) - done};
            done = search.end();
            ++count;
            if (is_literal) {
                out += replacement->view();
            } else if (callback) {
                out += to_string(call(*callback, search.groups(flags)))->view();
            } else {
                expand(out, replacement, search);
            }
        } while (--left > 0 && search.next());
        out += subject->view().substr(done);
        return search.has_failed() ? nullptr : out.finish();
    }

    Rc<String> replace_all(Rc<String> subject) {
        if (patterns.is_string()) return replace_one(patterns.as_string(), replacements.as_string(), subject);
        OneOrMany texts(replacements);
        for (const auto entry : *patterns.as_array()) {
            const Rc<String> source = to_string(entry.value);
            subject = replace_one(source, to_string(texts.next()), subject);
            if (!subject) break;
        }
        return subject;
    }

    /// If it `filters`, subjects in which nothing matched are dropped.
    Owned run(Value subjects, bool filters = false) {
        const auto replaced = [&](Value subject) {
            const int64_t count_before = count;
            Rc<String> result = replace_all(to_string(subject));
            return result && (!filters || count > count_before) ? Owned(std::move(result)) : Owned();
        };
        if (subjects.is_string() && patterns.is_string() && !filters) {
            Rc<String> result = replace_one(patterns.as_string(), replacements.as_string(), subjects.as_string());
            return result ? Owned(std::move(result)) : Owned();
        }
        if (subjects.is_string()) return replaced(subjects);
        ArrayRc results;
        for (const auto [key, subject] : *subjects.as_array()) {
            if (Owned result = replaced(subject); !result.is_null()) results.set(key, std::move(result));
        }
        return results;
    }
};

template <bool filters>
Owned preg_replace(Value patterns, Value replacements, Value subjects, int64_t limit, ByReference count) {
    if (replacements.is_array() && !patterns.is_array()) {
        throw_argument_as("TypeError", 1,
                          "must be of type array when argument #2 ($replacement) is an array, string given");
    }
    Replacer replacer{patterns, replacements, nullptr, limit};
    Owned result = replacer.run(subjects, filters);
    count.assign(replacer.count);
    return result;
}

Owned preg_replace_callback(Value patterns, const Callable& callback, Value subjects, int64_t limit, ByReference count,
                            int64_t flags) {
    Replacer replacer{patterns, {}, &callback, limit, flags};
    Owned result = replacer.run(subjects);
    count.assign(replacer.count);
    return result;
}

Owned preg_replace_callback_array(Array* callbacks, Value subjects, int64_t limit, ByReference count, int64_t flags) {
    Owned result = subjects;
    int64_t total = 0;
    for (const auto [pattern, value] : *callbacks) {
        if (pattern.is_int()) throw_argument_as("TypeError", 1, "must contain only string patterns as keys");
        const Callable callback = resolve_callback(value.deref());
        if (!callback) throw_argument_as("TypeError", 1, "must contain only valid callbacks");
        Replacer replacer{pattern.to_value(), {}, &callback, limit, flags};
        result = replacer.run(result);
        if (result.is_null()) return result;
        total += replacer.count;
    }
    count.assign(total);
    return result;
}

constexpr BuiltinFunction functions[] = {
    function<preg_replace<false>>("preg_replace(array|string $pattern, array|string $replacement, array|string "
                                  "$subject, int $limit = -1, &$count = null): array|string|null")
        .repeatable(),
    function<preg_replace<true>>("preg_filter(array|string $pattern, array|string $replacement, array|string $subject, "
                                 "int $limit = -1, &$count = null): array|string|null"),
    function<preg_replace_callback>("preg_replace_callback(array|string $pattern, callable $callback, array|string "
                                    "$subject, int $limit = -1, &$count = null, int $flags = 0): array|string|null"),
    function<preg_replace_callback_array>("preg_replace_callback_array(array $pattern, array|string $subject, int "
                                          "$limit = -1, &$count = null, int $flags = 0): array|string|null"),
};
ZOU_BUILTINS("pcre", .functions = functions);

} // namespace

} // namespace zou
