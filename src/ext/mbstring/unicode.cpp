#include "ext/mbstring/unicode.h"

#include "ext/standard/text.h"

namespace zou::mbstring {

namespace {

/// Every `step`th character of the range is mapped to the one that is `distance` further on.
struct Run {
    char32_t first, last;
    uint32_t step;
    int32_t distance;
};

/// A character whose full mapping is several.
struct Expansion {
    char32_t character;
    char32_t parts[3];
};

#include "ext/mbstring/unicode_tables.def"

/// The commonest alphabets are looked up directly.
constexpr char32_t direct_size = 0x600, expands = 0xffff;

template <auto& runs, auto& expansions> struct Mapping {
    static constexpr auto direct = [] {
        std::array<char16_t, direct_size> table{};
        for (char32_t c = 0; c < direct_size; ++c) table[c] = c;
        for (const Run& run : runs) {
            for (char32_t c = run.first; c <= run.last && c < direct_size; c += run.step) table[c] = c + run.distance;
        }
        for (const Expansion& expansion : expansions) {
            if (expansion.character < direct_size) table[expansion.character] = expands;
        }
        return table;
    }();

    ZOU_INLINE static void append(StringBuilder& out, char32_t c, bool is_full) {
        if (c < direct_size && direct[c] != expands) return append_character(out, direct[c]);
        const bool is_east_asian = c >= 0x2e00 && c < 0xa640;
        is_east_asian ? append_character(out, c) : append_slowly(out, c, is_full);
    }

    static void append_slowly(StringBuilder& out, char32_t c, bool is_full) {
        const Expansion* found = std::partition_point(std::begin(expansions), std::end(expansions),
                                                      [c](const Expansion& entry) { return entry.character < c; });
        if (is_full && found != std::end(expansions) && found->character == c) {
            for (const char32_t part : found->parts) {
                if (part) append_character(out, part);
            }
            return;
        }
        const Run* run = find_range(runs, c);
        append_character(out, run && (c - run->first) % run->step == 0 ? c + run->distance : c);
    }
};

using ToUpper = Mapping<upper_runs, upper_expansions>;
using ToLower = Mapping<lower_runs, lower_expansions>;
using ToTitle = Mapping<title_runs, title_expansions>;
using Folding = Mapping<fold_runs, fold_expansions>;

template <auto& ranges> bool has_property(char32_t c) {
    static constexpr auto direct = [] {
        std::array<bool, direct_size> table{};
        for (const Range& range : ranges) {
            for (char32_t member = range.first; member <= range.last && member < direct_size; ++member)
                table[member] = true;
        }
        return table;
    }();
    return c < direct_size ? direct[c] : find_range(ranges, c) != nullptr;
}

constexpr auto is_cased = has_property<cased_ranges>, is_case_ignorable = has_property<case_ignorable_ranges>;
constexpr char32_t dotted_capital_i = 0x130, dotless_i = 0x131, capital_sigma = 0x3a3, final_sigma = 0x3c2;

/// Whether the sigma that ends at `end` ends a word.
bool is_final_sigma(std::string_view text, size_t end) {
    char32_t before = 0, after = 0;
    size_t at = end;
    read_character_before(text, at);
    constexpr int reach = 64; // PHP looks no further back.
    for (int i = 0; i < reach && at > 0 && is_case_ignorable(before = read_character_before(text, at)); ++i) before = 0;
    while (end < text.size() && is_case_ignorable(after = read_character(text, end))) after = 0;
    return is_cased(before) && !is_cased(after);
}

template <Case mode> Rc<String> map_characters(std::string_view text, bool is_full, bool is_turkish) {
    StringBuilder out(text.size());
    bool is_in_word = false;
    for (size_t at = 0; at < text.size();) {
        const char32_t c = read_character(text, at);
        if (mode == Case::Upper || (mode == Case::Title && !is_in_word)) {
            std::conditional_t<mode == Case::Upper, ToUpper, ToTitle>::append(
                out, is_turkish && c == 'i' ? dotted_capital_i : c, is_full);
        } else if (is_turkish && (c == 'I' || c == dotted_capital_i)) {
            append_character(out, c == 'I' ? dotless_i : 'i');
        } else if (mode == Case::Fold) {
            Folding::append(out, c, is_full);
        } else {
            ToLower::append(out, c == capital_sigma && is_full && is_final_sigma(text, at) ? final_sigma : c, is_full);
        }
        if (mode == Case::Title && !is_case_ignorable(c)) is_in_word = is_cased(c);
    }
    return out.finish();
}

} // namespace

Rc<String> change_case(String* decoded, Case mode, bool is_turkish) {
    const std::string_view text = decoded->view();
    const bool is_full = mode < Case::SimpleUpper;
    mode = static_cast<Case>(static_cast<int>(mode) % 4);
    if (mode != Case::Title && !is_turkish && ascii_prefix_size(text) == text.size())
        return mode == Case::Upper ? uppercase(decoded) : lowercase(decoded);
    constexpr std::array mappers{map_characters<Case::Upper>, map_characters<Case::Lower>, map_characters<Case::Title>,
                                 map_characters<Case::Fold>};
    Rc<String> result = mappers[static_cast<size_t>(mode)](text, is_full, is_turkish);
    if (decoded->has_flag(String::known_utf8)) result->set_flag(String::known_utf8);
    return result;
}

bool is_listed_as_wide(char32_t c) { return find_range(wide_ranges, c); }

} // namespace zou::mbstring
