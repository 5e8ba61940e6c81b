// mb_ereg and its kin.
#include "base/ascii.h"
#include "ext/mbstring/regex.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <charconv>

namespace zou::mbstring {

namespace {

struct State {
    RegexOptions defaults{ONIG_OPTION_MULTILINE | ONIG_OPTION_SINGLELINE};
    // Those of mb_ereg_search.
    std::shared_ptr<Regex> regex;
    Rc<String> subject;
    size_t position = 0;
    std::optional<Groups> groups;
};
constexpr RequestLocal<State> state;

RegexOptions options_argument(String* letters, bool ignores_case = false) {
    RegexOptions options = letters ? RegexOptions::parse(letters->view()) : state->defaults;
    if (ignores_case) options.flags |= ONIG_OPTION_IGNORECASE;
    return options;
}

/// What an empty group is in the array of a match.
enum class Empty : uint8_t { False, FalseIfUnset, String };

ArrayRc array_of(const Groups& groups, std::string_view subject, Empty empty) {
    const auto value_of = [&](size_t group, Empty as) {
        const std::string_view text = groups.text_of(group, subject);
        const bool is_false =
            as == Empty::False ? text.empty() : as == Empty::FalseIfUnset && groups.spans[group].begin < 0;
        return is_false ? Owned(false) : Owned(String::make(text));
    };
    ArrayRc array;
    for (size_t group = 0; group < groups.spans.size(); ++group) array.append(value_of(group, empty));
    for (const auto& [name, group] : groups.names) array.set(String::make(name), value_of(group, Empty::False));
    return array;
}

Owned mb_regex_encoding(String* name) {
    if (!name) return intern(regex_encoding_name());
    if (!choose_regex_encoding(name->data()))
        throw_argument_error(1, "must be a valid encoding, \"{}\" given", name->data());
    return true;
}

Rc<String> mb_regex_set_options(String* letters) {
    return String::make(std::exchange(state->defaults, options_argument(letters)).to_letters());
}

template <bool ignores_case> bool mb_ereg(String* pattern, String* subject, ByReference matches) {
    if (pattern->size() == 0) throw_argument_error(1, "must not be empty");
    matches.assign(ArrayRc());
    if (!is_valid_for_regex(subject)) return false;
    const auto regex = Regex::compile(pattern, options_argument(nullptr, ignores_case));
    Groups groups;
    if (!regex || regex->search(subject->view(), 0, groups) < 0) return false;
    if (matches) matches.assign(array_of(groups, subject->view(), Empty::False));
    return true;
}

bool mb_ereg_match(String* pattern, String* subject, String* letters) {
    const RegexOptions options = options_argument(letters);
    if (!is_valid_for_regex(subject)) return false;
    const auto regex = Regex::compile(pattern, options);
    return regex && regex->matches_at_start(subject->view());
}

/// The group that a reference such as `\1` or `\k<name>` at the start of `text` names, or -1; and the reference's size.
std::pair<int, size_t> read_reference(std::string_view text, const Regex& regex, const Groups& groups) {
    if (text.size() < 2 || text[1] == '\\' || regex_character_size(text[1]) > 1) return {-1, 1};
    if (is_digit(text[1])) return {text[1] == '0' || regex.has_numbered_groups() ? text[1] - '0' : -1, 2};
    if (text[1] != 'k' || text.size() < 3 || (text[2] != '<' && text[2] != '\'')) return {-1, 2};
    const size_t end = text.find(text[2] == '<' ? '>' : '\'', 3);
    if (end == text.npos) return {-1, text.size()};
    const std::string_view name = text.substr(3, end - 3);
    int group = -1;
    for (const auto& [known, number] : groups.names) {
        if (known == name) group = number;
    }
    const bool is_number = name.find_first_not_of("0123456789") == name.npos && (name == "0" || !name.starts_with('0'));
    if (is_number && regex.has_numbered_groups()) std::from_chars(name.begin(), name.end(), group);
    return {group, end + 1};
}

void expand(StringBuilder& out, std::string_view replacement, const Regex& regex, const Groups& groups,
            std::string_view subject) {
    while (!replacement.empty()) {
        const auto [group, size] = replacement[0] == '\\' ? read_reference(replacement, regex, groups)
                                                          : std::pair(-1, regex_character_size(replacement[0]));
        const bool exists = group >= 0 && group < std::ssize(groups.spans);
        out += exists ? groups.text_of(group, subject) : replacement.substr(0, size);
        replacement.remove_prefix(std::min(size, replacement.size()));
    }
}

Owned replace_all(String* pattern, String* string, RegexOptions options,
                  FunctionRef<void(StringBuilder&, const Regex&, const Groups&)> append_replacement) {
    if (!is_valid_for_regex(string)) return {};
    const auto regex = Regex::compile(pattern, options);
    if (!regex) return false;
    const std::string_view subject = string->view();
    StringBuilder out;
    Groups groups;
    for (size_t at = 0; at <= subject.size();) {
        const int position = regex->search(subject, at, groups);
        if (position < ONIG_MISMATCH) {
            function_warning("mbregex search failure in php_mbereg_replace_exec(): {}", regex_error_text(position));
            return false;
        }
        out += subject.substr(at, position < 0 ? subject.npos : groups.spans[0].begin - at);
        if (position < 0) break;
        append_replacement(out, *regex, groups);
        if (const auto end = static_cast<size_t>(groups.spans[0].end); end > at) {
            at = end;
        } else {
            out += subject.substr(at++, 1);
        }
    }
    return out.finish();
}

template <bool ignores_case>
Owned mb_ereg_replace(String* pattern, std::string_view replacement, String* subject, String* letters) {
    return replace_all(pattern, subject, options_argument(letters, ignores_case),
                       [&](StringBuilder& out, const Regex& regex, const Groups& groups) {
                           expand(out, replacement, regex, groups, subject->view());
                       });
}

Owned mb_ereg_replace_callback(String* pattern, const Callable& callback, String* subject, String* letters) {
    return replace_all(pattern, subject, options_argument(letters),
                       [&](StringBuilder& out, const Regex&, const Groups& groups) {
                           out += to_string(call(callback, array_of(groups, subject->view(), Empty::String)))->view();
                       });
}

Owned mb_split(String* pattern, String* string, int64_t limit) {
    const auto regex = is_valid_for_regex(string) ? Regex::compile(pattern, state->defaults) : nullptr;
    if (!regex) return false;
    const std::string_view subject = string->view();
    ArrayRc parts;
    Groups groups;
    size_t start = 0;
    for (size_t at = 0; at < subject.size() && (limit < 0 || parts->size() + 1 < limit);) {
        const int position = regex->search(subject, at, groups);
        if (position < ONIG_MISMATCH)
            return function_warning("mbregex search failure in mbsplit(): {}", regex_error_text(position)), false;
        if (position < 0) break;
        const size_t begin = groups.spans[0].begin, end = groups.spans[0].end;
        if (end <= at) {
            at += regex_character_size(subject[at]);
            continue;
        }
        if (begin == subject.size()) break;
        parts.append(String::make(subject.substr(start, begin - start)));
        start = at = end;
    }
    parts.append(String::make(subject.substr(start)));
    return parts;
}

bool mb_ereg_search_init(String* subject, String* pattern, String* letters) {
    if (pattern && pattern->size() == 0) throw_argument_error(2, "must not be empty");
    const RegexOptions options = options_argument(letters);
    if (pattern && !(state->regex = Regex::compile(pattern, options))) return false;
    const bool is_valid = is_valid_for_regex(subject);
    state->subject = subject;
    state->position = is_valid ? 0 : subject->size();
    state->groups.reset();
    return is_valid;
}

bool mb_ereg_search(String* pattern, String* letters) {
    const RegexOptions options = options_argument(letters);
    state->groups.reset();
    if (pattern && !(state->regex = Regex::compile(pattern, options))) return false;
    if (!state->regex) throw_error("No pattern was provided");
    if (!state->subject) throw_error("No string was provided");
    const std::string_view subject = state->subject->view();
    Groups groups;
    const int position =
        state->position > subject.size() ? ONIG_MISMATCH : state->regex->search(subject, state->position, groups);
    if (position < ONIG_MISMATCH)
        return function_warning("mbregex search failure in mbregex_search(): {}", regex_error_text(position)), false;
    state->position = position < 0 ? subject.size() : groups.spans[0].end;
    if (position >= 0) state->groups = std::move(groups);
    return position >= 0;
}

Owned mb_ereg_search_getregs() {
    return state->groups ? Owned(array_of(*state->groups, state->subject->view(), Empty::FalseIfUnset)) : Owned(false);
}

Owned mb_ereg_search_regs(String* pattern, String* letters) {
    mb_ereg_search(pattern, letters);
    return mb_ereg_search_getregs();
}

Owned mb_ereg_search_pos(String* pattern, String* letters) {
    if (!mb_ereg_search(pattern, letters)) return false;
    const Groups::Span whole = state->groups->spans[0];
    return ArrayRc::list_of({{whole.begin, whole.end - whole.begin}});
}

int64_t mb_ereg_search_getpos() { return static_cast<int64_t>(state->position); }

bool mb_ereg_search_setpos(int64_t offset) {
    if (offset < 0 && state->subject) offset += std::ssize(state->subject->view());
    if (offset < 0 || (state->subject && offset > std::ssize(state->subject->view())))
        throw_argument_error(1, "is out of range");
    state->position = offset;
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<mb_regex_encoding>("mb_regex_encoding(?string $encoding = null): string|bool"),
    function<mb_regex_set_options>("mb_regex_set_options(?string $options = null): string"),
    function<mb_ereg<false>>("mb_ereg(string $pattern, string $string, &$matches = null): bool"),
    function<mb_ereg<true>>("mb_eregi(string $pattern, string $string, &$matches = null): bool"),
    function<mb_ereg_match>("mb_ereg_match(string $pattern, string $string, ?string $options = null): bool"),
    function<mb_ereg_replace<false>>("mb_ereg_replace(string $pattern, string $replacement, string $string, ?string "
                                     "$options = null): string|false|null"),
    function<mb_ereg_replace<true>>("mb_eregi_replace(string $pattern, string $replacement, string $string, ?string "
                                    "$options = null): string|false|null"),
    function<mb_ereg_replace_callback>("mb_ereg_replace_callback(string $pattern, callable $callback, string $string, "
                                       "?string $options = null): string|false|null"),
    function<mb_split>("mb_split(string $pattern, string $string, int $limit = -1): array|false"),
    function<mb_ereg_search_init>(
        "mb_ereg_search_init(string $string, ?string $pattern = null, ?string $options = null): bool"),
    function<mb_ereg_search>("mb_ereg_search(?string $pattern = null, ?string $options = null): bool"),
    function<mb_ereg_search_pos>("mb_ereg_search_pos(?string $pattern = null, ?string $options = null): array|false"),
    function<mb_ereg_search_regs>("mb_ereg_search_regs(?string $pattern = null, ?string $options = null): array|false"),
    function<mb_ereg_search_getregs>("mb_ereg_search_getregs(): array|false"),
    function<mb_ereg_search_getpos>("mb_ereg_search_getpos(): int"),
    function<mb_ereg_search_setpos>("mb_ereg_search_setpos(int $offset): bool"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

} // namespace

} // namespace zou::mbstring
