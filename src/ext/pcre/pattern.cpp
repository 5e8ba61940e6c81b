#include "ext/pcre/pattern.h"

#include "ext/standard/utf8.h"
#include "runtime/builtin_errors.h"
#include "runtime/request.h"
#include "runtime/settings.h"
#include "value/array_passes.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace zou {

constinit RegexError last_regex_error = RegexError::None;
constinit RecentPattern recent_patterns[256]{};

namespace {

// Making machine code takes as long as dozens of short searches, and most patterns of a short run are used once. So the
// first searches are interpreted, if they are too small to reach any limit of machine code.
constexpr uint8_t trials_of_new_pattern = 48;
constexpr uint32_t longest_trial_subject = 500, most_trial_steps = 500, least_limit_for_trials = 1'000'000;

void forget_recent_patterns() {
    for (RecentPattern& recent : recent_patterns)
        if (recent.source) release(std::exchange(recent.source, nullptr));
}

struct HoldsSources {
    ~HoldsSources() { forget_recent_patterns(); }
};

struct HasError {
    ~HasError() { last_regex_error = RegexError::None; }
};

void note_error(RegexError error) {
    *RequestLocal<HasError>();
    last_regex_error = error;
}

/// What all searches share. It lasts for the process.
struct Engine {
    static constexpr size_t most_patterns = 4096;

    std::vector<std::unique_ptr<Pattern>> patterns;
    std::vector<Pattern*> index = std::vector<Pattern*>(64); ///< Open-addressed, and at most half full.
    pcre2_match_context* context = pcre2_match_context_create(nullptr);
    pcre2_match_context* trial_context = pcre2_match_context_create(nullptr);
    pcre2_match_data* match_data = nullptr;
    size_t* offsets = nullptr; ///< In the match data.
    uint32_t match_capacity = 0;
    uint32_t settings_generation = settings.generation - 1;
    bool allows_trials = false;

    Engine() {
        pcre2_jit_stack_assign(context, nullptr, pcre2_jit_stack_create(32 * 1024, 192 * 1024, nullptr));
        pcre2_set_match_limit(trial_context, most_trial_steps);
    }

    void read_settings() {
        settings_generation = settings.generation;
        const auto backtrack_limit = static_cast<uint32_t>(setting_number("pcre.backtrack_limit"));
        allows_trials = backtrack_limit >= least_limit_for_trials;
        pcre2_set_match_limit(context, backtrack_limit);
        pcre2_set_depth_limit(context, static_cast<uint32_t>(setting_number("pcre.recursion_limit")));
    }

    Pattern* find(const String* source) const {
        for (size_t i = source->hash();; ++i) {
            Pattern* pattern = index[i & (index.size() - 1)];
            if (!pattern) return nullptr;
            if (pattern->hash == source->hash() && pattern->source == source->view()) return pattern;
        }
    }

    void enter(Pattern* pattern) {
        size_t i = pattern->hash;
        while (index[i & (index.size() - 1)]) ++i;
        index[i & (index.size() - 1)] = pattern;
    }

    Pattern* remember(std::unique_ptr<Pattern> pattern) {
        if (2 * patterns.size() >= index.size()) {
            if (patterns.size() >= most_patterns) {
                forget_recent_patterns();
                std::erase_if(patterns, [](const auto& kept) { return kept->users == 0; });
            }
            index.assign(std::bit_ceil(2 * patterns.size() + 64), nullptr);
            for (const auto& kept : patterns) enter(kept.get());
        }
        if (pattern->group_count > match_capacity) {
            pcre2_match_data_free(match_data);
            match_capacity = std::max(pattern->group_count, 32u);
            match_data = pcre2_match_data_create(match_capacity, nullptr);
            offsets = pcre2_get_ovector_pointer(match_data);
        }
        enter(pattern.get());
        return patterns.emplace_back(std::move(pattern)).get();
    }
};

constinit Engine* engine = nullptr;

template <class... A> std::nullopt_t refuse(fmt::format_string<A...> format, A&&... args) {
    note_error(RegexError::Internal);
    function_warning(format, std::forward<A>(args)...);
    return std::nullopt;
}

/// Takes the expression between its delimiters off `source`, which keeps the modifiers.
std::optional<std::string_view> take_expression(std::string_view& source) {
    while (!source.empty() && is_space(source[0])) source.remove_prefix(1);
    if (source.empty()) return refuse("Empty regular expression");
    const char opening = source[0];
    if (is_alnum(opening) || opening == '\\' || opening == '\0') {
        return refuse("Delimiter must not be alphanumeric, backslash, or NUL byte");
    }
    const size_t bracket = std::string_view("([{<").find(opening);
    const char closing = bracket == not_found ? opening : ")]}>"[bracket];
    for (size_t at = 1, depth = 1; at < source.size(); ++at) {
        if (source[at] == '\\') {
            ++at;
        } else if (source[at] != closing) {
            depth += source[at] == opening;
        } else if (--depth == 0) {
            return std::exchange(source, source.substr(at + 1)).substr(1, at - 1);
        }
    }
    return refuse("No ending {}delimiter '{}' found", opening == closing ? "" : "matching ", closing);
}

std::optional<uint32_t> read_modifiers(std::string_view modifiers) {
    uint32_t options = 0;
    for (const char letter : modifiers) {
        switch (letter) {
        case 'i': options |= PCRE2_CASELESS; break;
        case 'm': options |= PCRE2_MULTILINE; break;
        case 'n': options |= PCRE2_NO_AUTO_CAPTURE; break;
        case 's': options |= PCRE2_DOTALL; break;
        case 'u': options |= PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C; break;
        case 'x': options |= PCRE2_EXTENDED; break;
        case 'A': options |= PCRE2_ANCHORED; break;
        case 'D': options |= PCRE2_DOLLAR_ENDONLY; break;
        case 'J': options |= PCRE2_DUPNAMES; break;
        case 'U': options |= PCRE2_UNGREEDY; break;
        case 'S':
        case 'X':
        case ' ':
        case '\n':
        case '\r': break;
        case '\0': return refuse("NUL byte is not a valid modifier");
        default: return refuse("Unknown modifier '{}'", letter);
        }
    }
    return options;
}

template <class T = uint32_t> T info(const Pattern& pattern, uint32_t what) {
    T value{};
    pcre2_pattern_info(pattern.code, what, &value);
    return value;
}

void read_group_names(Pattern& pattern) {
    const uint32_t count = info(pattern, PCRE2_INFO_NAMECOUNT), stride = info(pattern, PCRE2_INFO_NAMEENTRYSIZE);
    if (count > 0) pattern.group_names.resize(pattern.group_count);
    const auto* entry = info<const unsigned char*>(pattern, PCRE2_INFO_NAMETABLE);
    for (uint32_t i = 0; i < count; ++i, entry += stride) {
        pattern.group_names[entry[0] << 8 | entry[1]] = intern(reinterpret_cast<const char*>(entry + 2));
    }
}

void compile_to_machine_code(Pattern& pattern) {
    pattern.trials = 0;
    pattern.is_compiled_to_machine_code =
        pcre2_jit_compile(pattern.code, PCRE2_JIT_COMPLETE) == 0 && info<size_t>(pattern, PCRE2_INFO_JITSIZE) > 0;
}

/// Null if any byte might start a match, as far as the library tells.
std::unique_ptr<ByteSet> first_bytes_of(const Pattern& pattern) {
    auto set = std::make_unique<ByteSet>();
    if (const auto* bits = info<const uint8_t*>(pattern, PCRE2_INFO_FIRSTBITMAP)) {
        for (int byte = 0; byte < 256; ++byte)
            if (bits[byte / 8] >> byte % 8 & 1) set->add(byte);
        return set;
    }
    const uint32_t unit = info(pattern, PCRE2_INFO_FIRSTCODEUNIT);
    if (info(pattern, PCRE2_INFO_FIRSTCODETYPE) != 1 || unit >= 0x80) return nullptr;
    // It does not tell whether case is ignored.
    set->add(to_lower(static_cast<char>(unit)));
    set->add(to_upper(static_cast<char>(unit)));
    return set;
}

/// Whether the expression is one escape such as `\s`, or one list in brackets that is plain to see.
bool is_one_class(std::string_view expression) {
    if (expression.size() == 2) return expression[0] == '\\' && ByteSet("dDsSwWhH").has(expression[1]);
    if (!expression.starts_with('[')) return false;
    for (size_t at = 1; at < expression.size(); ++at) {
        if (expression[at] == '[' || expression[at] == ']') return at + 1 == expression.size();
        if (expression[at] == '\\' && ++at < expression.size() && ByteSet("QEc").has(expression[at])) break;
    }
    return false;
}

/// A set of bytes finds runs of white space, of digits and the like sooner than the library has started a match.
void look_for_only_class(Pattern& pattern, std::string_view expression, uint32_t options) {
    constexpr uint32_t harmless = PCRE2_CASELESS | PCRE2_MULTILINE | PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY;
    pattern.repeats_class = expression.ends_with('+');
    expression.remove_suffix(pattern.repeats_class);
    // The bits of such a pattern are its members.
    if (!(options & ~harmless) && is_one_class(expression) && pattern.trials &&
        info<const uint8_t*>(pattern, PCRE2_INFO_FIRSTBITMAP))
        pattern.only_class = first_bytes_of(pattern);
}

std::unique_ptr<Pattern> compile(std::string_view source) {
    std::string_view modifiers = source;
    const std::optional<std::string_view> expression = take_expression(modifiers);
    const std::optional<uint32_t> options = expression ? read_modifiers(modifiers) : std::nullopt;
    if (!options) return nullptr;
    auto pattern = std::make_unique<Pattern>();
    pattern->source = source;
    int error;
    size_t offset;
    pattern->code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression->data()), expression->size(), *options,
                                  &error, &offset, nullptr);
    if (!pattern->code) {
        char message[256] = "using \\C is incompatible with the 'u' modifier";
        if (error != PCRE2_ERROR_BACKSLASH_C_CALLER_DISABLED) {
            pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(message), sizeof message);
        }
        refuse("Compilation failed: {} at offset {}", message, offset);
        return nullptr;
    }
    if (setting_flag("pcre.jit")) pattern->trials = trials_of_new_pattern;
    // Backtracking verbs do not act quite the same in the interpreter.
    pattern->has_verbs = expression->find("(*") != not_found;
    if (pattern->trials && pattern->has_verbs) compile_to_machine_code(*pattern);
    pattern->group_count = info(*pattern, PCRE2_INFO_CAPTURECOUNT) + 1;
    pattern->is_utf8 = info(*pattern, PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF;
    pattern->is_anchored = info(*pattern, PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED;
    pattern->least_size = info(*pattern, PCRE2_INFO_MINLENGTH);
    if (pattern->is_anchored) pattern->first_bytes = first_bytes_of(*pattern);
    look_for_only_class(*pattern, *expression, *options);
    read_group_names(*pattern);
    return pattern;
}

RegexError error_for(int status) {
    if (status == PCRE2_ERROR_MATCHLIMIT) return RegexError::BacktrackLimit;
    if (status == PCRE2_ERROR_DEPTHLIMIT) return RegexError::RecursionLimit;
    return status == PCRE2_ERROR_JIT_STACKLIMIT ? RegexError::JitStackLimit : RegexError::Internal;
}

} // namespace

Pattern::~Pattern() { pcre2_code_free(code); }

Pattern* find_or_compile_pattern(String* source) {
    if (!engine) engine = new Engine;
    Pattern* pattern = engine->find(source);
    if (!pattern) {
        std::unique_ptr<Pattern> compiled = compile(source->view());
        if (!compiled) return nullptr;
        compiled->hash = source->hash();
        pattern = engine->remember(std::move(compiled));
    }
    *RequestLocal<HoldsSources>();
    retain(source);
    const RecentPattern former = std::exchange(RecentPattern::line_for(source), {source, pattern});
    if (former.source) release(former.source);
    return pattern;
}

void Search::check_subject() {
    const size_t offset = end_;
    if (offset > subject_->size()) {
        fail(RegexError::Internal);
    } else if (pattern_.is_utf8 && offset > 0 && is_continuation_byte(subject_->data()[offset])) {
        fail(RegexError::BadUtf8Offset);
    } else if (pattern_.is_utf8 && !is_valid_utf8(subject_)) {
        // What precedes the offset may be malformed, unless the pattern looks back at it.
        const bool looks_back = info(pattern_, PCRE2_INFO_MAXLOOKBEHIND) > 0;
        if (looks_back || !is_valid_utf8(subject_->view().substr(offset))) fail(RegexError::BadUtf8);
    }
}

bool Search::fail(RegexError error) {
    note_error(error);
    has_failed_ = true;
    return false;
}

ZOU_INLINE int Search::match_at(size_t offset, uint32_t options) {
    // A lexer tries many patterns at each place, and most fail at the first byte.
    if (subject_->size() - offset < pattern_.least_size ||
        (pattern_.first_bytes && !pattern_.first_bytes->has(subject_->data()[offset])))
        return PCRE2_ERROR_NOMATCH;
    if (engine->settings_generation != settings.generation) [[unlikely]]
        engine->read_settings();
    const auto run = [&](auto match, pcre2_match_context* context) {
        return match(pattern_.code, reinterpret_cast<PCRE2_SPTR>(subject_->data()), subject_->size(), offset,
                     options | PCRE2_NO_UTF_CHECK, engine->match_data, context);
    };
    if (pattern_.trials) [[unlikely]] {
        if (--pattern_.trials && engine->allows_trials && subject_->size() <= longest_trial_subject)
            if (const int status = run(pcre2_match, engine->trial_context); status >= PCRE2_ERROR_NOMATCH)
                return status;
        compile_to_machine_code(pattern_);
    }
    return run(pattern_.is_compiled_to_machine_code ? pcre2_jit_match : pcre2_match, engine->context);
}

ZOU_INLINE bool Search::next_by_class() {
    const std::string_view text = subject_->view();
    const size_t start = end_ + pattern_.only_class->span({text.data() + end_, text.end()}, false);
    if (start == text.size()) return false;
    const std::string_view rest(text.data() + start + 1, text.end());
    engine->offsets[0] = start_ = start;
    engine->offsets[1] = end_ = start + 1 + (pattern_.repeats_class ? pattern_.only_class->span(rest) : 0);
    offsets_ = engine->offsets;
    matched_count_ = 1;
    return true;
}

bool Search::next() {
    if (has_failed_) return false;
    check_memory_at(attempts_++);
    if (pattern_.only_class) return next_by_class();
    const bool was_empty = start_ == end_;
    int status = match_at(end_, was_empty ? PCRE2_NOTEMPTY_ATSTART : 0);
    if (status == PCRE2_ERROR_NOMATCH && was_empty && pattern_.is_anchored && end_ < subject_->size()) {
        size_t further = end_ + 1;
        while (pattern_.is_utf8 && is_continuation_byte(subject_->data()[further])) ++further;
        status = match_at(further, 0);
    }
    if (status < 0) return status != PCRE2_ERROR_NOMATCH && fail(error_for(status));
    offsets_ = engine->offsets;
    matched_count_ = status;
    start_ = offsets_[0];
    end_ = offsets_[1];
    return start_ <= end_ || fail(RegexError::Internal);
}

Owned Search::group_value(uint32_t number, int64_t flags) const {
    const std::string_view text = group(number);
    Owned value = text.data() || !(flags & UnmatchedAsNull) ? Owned(slice(subject_, text)) : Owned();
    if (!(flags & OffsetCapture)) return value;
    ListWriter pair(2);
    pair.append(std::move(value));
    pair.append(text.data() ? text.data() - subject_->data() : -1);
    return pair.finish();
}

ArrayRc Search::groups(int64_t flags) const {
    const uint32_t count = flags & UnmatchedAsNull ? pattern_.group_count : matched_count_;
    const char* mark_name = mark();
    if (pattern_.group_names.empty() && !mark_name) {
        ListWriter list(count);
        for (uint32_t i = 0; i < count; ++i)
            list.append(flags ? group_value(i, flags) : Owned(slice(subject_, group(i))));
        return list.finish();
    }
    ArrayRc map = ArrayRc::map(2 * count);
    for (uint32_t i = 0; i < count; ++i) {
        Owned value = group_value(i, flags);
        String* name = pattern_.group_names.empty() ? nullptr : pattern_.group_names[i];
        // Of groups that share a name, one that matched wins.
        if (name && (group(i).data() || !map->contains(Key::verbatim(name)))) map.set(Key::verbatim(name), value);
        map.add(i) = value.leak();
    }
    if (mark_name) map.set("MARK"_s, String::make(mark_name));
    return map;
}

const char* Search::last_mark() { return reinterpret_cast<const char*>(pcre2_get_mark(engine->match_data)); }

} // namespace zou
