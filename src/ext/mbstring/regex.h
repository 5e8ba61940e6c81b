// Regular expressions of the mb_ereg family, on Oniguruma.
#pragma once

#include "value/array.h"

#include <memory>
#include <oniguruma.h>
#include <vector>

namespace zou::mbstring {

struct RegexOptions {
    OnigOptionType flags = ONIG_OPTION_NONE;
    char syntax = 'r';

    /// Throws for a letter that means nothing.
    static RegexOptions parse(std::string_view letters);
    std::string to_letters() const;
};

/// Where the groups of a match are.
struct Groups {
    struct Span {
        int begin, end; ///< Negative if the group took no part.
    };
    std::vector<Span> spans;
    std::vector<std::pair<std::string, int>> names; ///< Each with the number of its group.

    /// Empty for a group that took no part.
    std::string_view text_of(size_t group, std::string_view subject) const {
        const Span span = spans[group];
        return span.begin < 0 ? "" : subject.substr(span.begin, span.end - span.begin);
    }
};

class Regex {
public:
    /// In the current encoding. Null after a warning.
    static std::shared_ptr<Regex> compile(String* pattern, RegexOptions options);
    Regex() = default;
    Regex(const Regex&) = delete;
    Regex& operator=(const Regex&) = delete;
    ~Regex();

    /// The position of the first match, `ONIG_MISMATCH`, or an error below that.
    int search(std::string_view subject, size_t from, Groups& groups) const;
    bool matches_at_start(std::string_view subject) const;
    /// Whether the groups may be referred to by number.
    bool has_numbered_groups() const;

private:
    OnigRegex compiled_ = nullptr;
};

std::string regex_error_text(int code);

// The encoding of patterns and subjects.
std::string_view regex_encoding_name();
/// False if Oniguruma has no such encoding.
bool choose_regex_encoding(std::string_view name);
bool is_valid_for_regex(String* text);
size_t regex_character_size(unsigned char lead);

} // namespace zou::mbstring
