// Compiled regular expressions, and searching with them.
#pragma once

#include "ext/standard/text.h"

#include <memory>
#include <string>
#include <vector>

struct pcre2_real_code_8;

namespace zou {

enum class RegexError { None, Internal, BacktrackLimit, RecursionLimit, BadUtf8, BadUtf8Offset, JitStackLimit };
extern constinit RegexError last_regex_error;

enum RegexFlag { PatternOrder = 1, SetOrder = 2, OffsetCapture = 256, UnmatchedAsNull = 512 };

struct Pattern {
    std::string source; ///< With its delimiters and modifiers.
    pcre2_real_code_8* code = nullptr;
    uint32_t hash = 0;                ///< Of the source.
    uint32_t group_count = 0;         ///< The whole match counts as one.
    std::vector<String*> group_names; ///< Empty if no group has a name.
    bool is_utf8 = false, is_anchored = false, is_compiled_to_machine_code = false;
    uint8_t trials = 0; ///< Searches that may still be interpreted, before it is compiled to machine code.
    bool has_verbs = false;
    uint32_t least_size = 0; ///< Of what must follow the offset.
    uint32_t users = 0;      ///< The cache keeps a pattern while it is searching.
    /// What a match can start with, if the pattern is anchored and that is known.
    std::unique_ptr<ByteSet> first_bytes;
    /// The members of the one character class that is the whole pattern, if it is of that kind, and whether it repeats.
    std::unique_ptr<ByteSet> only_class;
    bool repeats_class = false;

    ~Pattern();
};

Pattern* find_or_compile_pattern(String* source);

/// The latest patterns by the address of their source. Holding a count of that keeps it unchanged.
struct RecentPattern {
    String* source;
    Pattern* pattern;

    static RecentPattern& line_for(const String* source);
};
extern constinit RecentPattern recent_patterns[256];
inline RecentPattern& RecentPattern::line_for(const String* source) {
    return recent_patterns[static_cast<uint32_t>(reinterpret_cast<uintptr_t>(source)) * 0x9e37'79b1 >> 24];
}

/// From the cache, if it is there. Null after a warning if it is malformed. It is valid until the next call.
ZOU_INLINE Pattern* compile_pattern(String* source) {
    const RecentPattern& recent = RecentPattern::line_for(source);
    return recent.source == source ? recent.pattern : find_or_compile_pattern(source);
}

/// Finds the successive matches of a pattern. The groups of a match are valid only until any other search runs.
class Search {
public:
    ZOU_INLINE Search(Pattern& pattern, String* subject, size_t offset = 0)
        : pattern_(pattern), subject_(subject), start_(not_found), end_(offset) {
        ++pattern.users;
        last_regex_error = RegexError::None;
        if (offset > 0 || (pattern.is_utf8 && !subject->has_flag(String::known_utf8))) check_subject();
    }
    Search(const Search&) = delete;
    Search& operator=(const Search&) = delete;
    ~Search() { --pattern_.users; }

    /// False at the end, and after an error, which `last_regex_error` tells.
    bool next();
    bool has_failed() const { return has_failed_; }

    size_t start() const { return start_; }
    size_t end() const { return end_; }
    /// The number of groups up to the last one that matched.
    uint32_t matched_count() const { return matched_count_; }
    /// Its data is null if the group did not match.
    std::string_view group(uint32_t number) const {
        if (number >= matched_count_ || offsets_[2 * number] > subject_->size()) return {};
        return {subject_->data() + offsets_[2 * number], offsets_[2 * number + 1] - offsets_[2 * number]};
    }
    /// A group as the flags ask for it.
    Owned group_value(uint32_t number, int64_t flags) const;
    /// The array that `preg_match` gives.
    ArrayRc groups(int64_t flags) const;
    /// The name of the last (*MARK) passed, or null.
    const char* mark() const { return pattern_.has_verbs ? last_mark() : nullptr; }

private:
    static const char* last_mark();
    void check_subject();
    bool next_by_class();
    int match_at(size_t offset, uint32_t options);
    bool fail(RegexError error);

    Pattern& pattern_;
    String* subject_;
    const size_t* offsets_ = nullptr;
    size_t start_, end_;
    uint32_t matched_count_ = 0, attempts_ = 0;
    bool has_failed_ = false;
};

} // namespace zou
