#include "ext/standard/text.h"

#include "ext/standard/byte_blocks.h"
#include "runtime/builtin_errors.h"
#include "value/upcalls.h"

#include <algorithm>

namespace zou {

namespace {

/// Changes the case of the letters from `first` on.
template <char first> Rc<String> convert_case(String* string) {
    const std::string_view text = string->view();
    const auto changes_in = [](__m128i bytes) { return is_between(bytes, first, first + 25) & _mm_set1_epi8(' '); };
    if (!any_selected(text, changes_in)) return string;
    if (text.size() < least_wide_size)
        return map_blocks(text, [&](__m128i bytes) { return bytes ^ changes_in(bytes); });
    Rc<String> result = String::allocate(text.size());
    run_wide(text.size(), [text, out = result->mutable_data()] {
        for (size_t i = 0; i < text.size(); ++i)
            out[i] = static_cast<char>(text[i] ^ (static_cast<uint8_t>(text[i] - first) < 26 ? ' ' : 0));
    });
    return result;
}

template <bool ignores_case> ZOU_INLINE int compare_blocks(std::string_view a, std::string_view b) {
    const size_t common = std::min(a.size(), b.size());
    const auto differences = [](__m128i x, __m128i y) {
        return (ignores_case ? equal_bytes(lowered(x), lowered(y)) : equal_bytes(x, y)) ^ first_places(block_size);
    };
    size_t start = 0;
    unsigned places = 0;
    if (common < block_size) {
        places = differences(first_block({a.data(), common}), first_block({b.data(), common}));
    } else {
        for (size_t next = 0; !places && next < common; next += block_size) {
            start = std::min(next, common - block_size);
            places = differences(whole_block(a.data() + start), whole_block(b.data() + start));
        }
    }
    if (!places) return (a.size() > b.size()) - (a.size() < b.size());
    const auto byte_in = [at = start + std::countr_zero(places)](std::string_view text) -> unsigned char {
        return ignores_case ? to_lower(text[at]) : text[at];
    };
    return byte_in(a) - byte_in(b);
}

/// Compares the runs of digits that start both texts, and moves past them if they are equal.
int compare_digit_runs(std::string_view& a, std::string_view& b) {
    static constexpr ByteSet digits("0123456789");
    const std::string_view x = a.substr(0, digits.span(a)), y = b.substr(0, digits.span(b));
    a.remove_prefix(x.size());
    b.remove_prefix(y.size());
    const bool is_fraction = x[0] == '0' || y[0] == '0';
    if (!is_fraction && x.size() != y.size()) return x.size() < y.size() ? -1 : 1;
    return std::clamp(x.compare(y), -1, 1);
}

/// Sifts sixteen places at a time by the first and last bytes of a needle, which is not empty and fits.
template <bool ignores_case> class Sieve {
public:
    Sieve(std::string_view haystack, std::string_view needle)
        : haystack_(haystack), needle_(needle), first_(folded(_mm_set1_epi8(needle.front()))),
          last_(folded(_mm_set1_epi8(needle.back()))) {}

    /// Of the places where the needle could start.
    size_t end() const { return haystack_.size() - gap(); }
    /// Whether so many false candidates came that another way is safer.
    bool is_clogged() const { return patience_ < 0; }

    /// For a haystack with a whole block of places.
    ZOU_INLINE unsigned candidates_of_long(size_t from) const {
        const char* text = haystack_.data();
        if (from + block_size <= end()) return sift(whole_block(text + from), whole_block(text + from + gap()));
        const size_t back = end() - block_size;
        return sift(whole_block(text + back), whole_block(text + back + gap())) >> (from - back);
    }
    ZOU_INLINE unsigned candidates(size_t from) const {
        if (end() >= block_size) return candidates_of_long(from);
        const char* text = haystack_.data();
        const size_t left = end() - from;
        return sift(first_block({text + from, left}), first_block({text + from + gap(), left})) & first_places(left);
    }
    ZOU_INLINE bool matches_at(size_t at) {
        --patience_;
        const std::string_view found(haystack_.data() + at, needle_.size());
        return gap() <= 1 ||
               (ignores_case ? compare_ignoring_case(found, needle_) == 0 : has_bytes_at(found.data(), needle_));
    }

    /// The first match; or none, with `from` at the end or where the sieve clogged.
    ZOU_INLINE size_t find(size_t& from) {
        for (; from < end() && !is_clogged(); from += block_size) {
            for (unsigned hits = candidates(from); hits; hits &= hits - 1)
                if (matches_at(from + std::countr_zero(hits))) return from + std::countr_zero(hits);
        }
        return not_found;
    }

private:
    static __m128i folded(__m128i bytes) { return ignores_case ? lowered(bytes) : bytes; }
    size_t gap() const { return needle_.size() - 1; }
    unsigned sift(__m128i firsts, __m128i lasts) const {
        return _mm_movemask_epi8(_mm_cmpeq_epi8(folded(firsts), first_) & _mm_cmpeq_epi8(folded(lasts), last_));
    }

    std::string_view haystack_, needle_;
    __m128i first_, last_;
    int patience_ = 64;
};

[[gnu::noinline]] size_t find_among_candidates(std::string_view haystack, std::string_view needle, size_t from) {
    const size_t at = Sieve<false>(haystack, needle).find(from);
    if (at != not_found || from + needle.size() > haystack.size()) return at;
    const void* found = memmem(haystack.data() + from, haystack.size() - from, needle.data(), needle.size());
    return found ? static_cast<const char*>(found) - haystack.data() : not_found;
}

ByteSet read_ranges(std::string_view list, bool& has_warned) {
    ByteSet set;
    const auto at = [&](size_t i) { return static_cast<unsigned char>(list[i]); };
    const auto has_dots_at = [&](size_t i) { return i + 1 < list.size() && list[i] == '.' && list[i + 1] == '.'; };
    for (size_t i = 0; i < list.size(); ++i) {
        if (i + 3 < list.size() && has_dots_at(i + 1) && at(i + 3) >= at(i)) {
            for (unsigned byte = at(i); byte <= at(i + 3); ++byte) set.add(byte);
            i += 3;
        } else if (!has_dots_at(i)) {
            set.add(at(i));
        } else if (has_warned = true; i == 0) {
            function_warning("Invalid '..'-range, no character to the left of '..'");
        } else if (i + 2 >= list.size()) {
            function_warning("Invalid '..'-range, no character to the right of '..'");
        } else {
            function_warning("Invalid '..'-range{}",
                             at(i - 1) > at(i + 2) ? ", '..'-range needs to be incrementing" : "");
        }
    }
    return set;
}

} // namespace

ByteSet ByteSet::with_ranges(std::string_view list) {
    bool has_warned = false;
    return read_ranges(list, has_warned);
}

const ByteSet& ByteSet::listed_by(const String* list, bool has_ranges) {
    struct Line {
        const String* literal;
        bool has_ranges;
        ByteSet set;
    };
    static constinit Line lines[32]{}, scratch{};
    Line& line = list->is_permanent() ? lines[list->hash() % std::size(lines)] : scratch;
    if (line.literal == list && line.has_ranges == has_ranges) return line.set;
    return [&]() __attribute__((noinline)) -> const ByteSet& {
        // A malformed range warns each time.
        bool has_warned = false;
        const ByteSet set = has_ranges ? read_ranges(list->view(), has_warned) : ByteSet(list->view());
        line = {list->is_permanent() && !has_warned ? list : nullptr, has_ranges, set};
        return line.set;
    }();
}

size_t ByteSet::span_by_blocks(std::string_view text, size_t from, bool inside) const {
    const __m128i tables[] = {whole_block(columns_[0]), whole_block(columns_[1])};
    const __m128i bits = _mm_set1_epi64x(static_cast<int64_t>(0x8040'2010'0804'0201));
    for (; from < text.size(); from += block_size) {
        const size_t start = std::min(from, text.size() - block_size);
        const __m128i bytes = whole_block(text.data() + start);
        const __m128i column =
            _mm_shuffle_epi8(tables[0], bytes) | _mm_shuffle_epi8(tables[1], bytes ^ _mm_set1_epi8('\x80'));
        const __m128i bit = _mm_shuffle_epi8(bits, _mm_srli_epi16(bytes, 4) & _mm_set1_epi8(7));
        const unsigned ends = equal_bytes(column & bit, bit) ^ (inside ? first_places(block_size) : 0);
        if (ends) return start + std::countr_zero(ends);
    }
    return text.size();
}

size_t find_bytes(std::string_view haystack, std::string_view needle, size_t from) {
    if (from + needle.size() > haystack.size()) return not_found;
    if (needle.size() <= 1) return needle.empty() ? from : haystack.find(needle[0], from);
    // Up to the first candidate nothing is called, and so no register is saved.
    const Sieve<false> sieve(haystack, needle);
    if (sieve.end() < block_size) return find_among_candidates(haystack, needle, from);
    for (; from < sieve.end(); from += block_size) {
        const unsigned hits = sieve.candidates_of_long(from);
        if (!hits) continue;
        from += std::countr_zero(hits);
        return needle.size() == 2 ? from : find_among_candidates(haystack, needle, from);
    }
    return not_found;
}

size_t find_bytes_ignoring_case(std::string_view haystack, std::string_view needle, size_t from) {
    if (from + needle.size() > haystack.size()) return not_found;
    if (needle.empty()) return from;
    const size_t at = Sieve<true>(haystack, needle).find(from);
    if (at != not_found || from + needle.size() > haystack.size()) return at;
    // The rest is lowered a window at a time, so that an early match is found early.
    const std::string wanted = to_lower(needle);
    for (size_t step = 256 + needle.size();; from += step, step *= 2) {
        const std::string window = to_lower(haystack.substr(from, step + needle.size()));
        if (const size_t found = find_bytes(window, wanted); found != not_found) return from + found;
        if (from + window.size() == haystack.size()) return not_found;
    }
}

size_t find_last_bytes(std::string_view haystack, std::string_view needle) {
    if (needle.size() > haystack.size()) return not_found;
    if (needle.empty()) return haystack.size();
    if (needle.size() == 1) {
        const void* found = memrchr(haystack.data(), needle[0], haystack.size());
        return found ? static_cast<const char*>(found) - haystack.data() : not_found;
    }
    Sieve<false> sieve(haystack, needle);
    for (size_t end = sieve.end(); end > 0;) {
        if (sieve.is_clogged()) {
            const std::string rest(std::reverse_iterator(haystack.begin() + end + needle.size() - 1), haystack.rend());
            const size_t at = find_bytes(rest, std::string(needle.rbegin(), needle.rend()));
            return at == not_found ? at : end - 1 - at;
        }
        const size_t from = end - std::min(end, block_size);
        for (unsigned hits = sieve.candidates(from) & first_places(end - from); hits; hits ^= std::bit_floor(hits))
            if (const size_t at = from + std::bit_width(hits) - 1; sieve.matches_at(at)) return at;
        end = from;
    }
    return not_found;
}

// A name is often lowered many times in a row, as by each of a chain of autoloaders, to be looked up.
Rc<String> lowercase(String* string) {
    static constinit String *latest_name = nullptr, *lowered_name = nullptr;
    if (!string->is_permanent() || string->size() <= 1) return convert_case<'A'>(string);
    if (std::exchange(latest_name, string) != string) return lowered_name = nullptr, convert_case<'A'>(string);
    return lowered_name ? lowered_name : lowered_name = interned(convert_case<'A'>(string));
}
Rc<String> uppercase(String* string) { return convert_case<'a'>(string); }

Rc<String> exchange_byte(String* string, char byte, char other) {
    if (!any_selected(string->view(), [byte](__m128i bytes) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)); }))
        return string;
    return map_blocks(string->view(), [=](__m128i bytes) { return exchanged(bytes, byte, other); });
}

Rc<String> allocate_long(size_t count, size_t size, size_t extra) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || __builtin_add_overflow(total, extra + 32, &total)) {
        fatal_error("Possible integer overflow in memory allocation ({} * {} + {})", size, count, extra + 32);
    }
    if (total > heap::largest_small_size) reserve_memory(total);
    if (total > String::max_size) fatal_error("String size overflow");
    return String::allocate(total - 32);
}

Rc<String> to_hex(std::string_view bytes) {
    Rc<String> result = allocate_checked(bytes.size(), 2);
    char* out = result->mutable_data();
    for (const unsigned char byte : bytes) {
        *out++ = "0123456789abcdef"[byte / 16];
        *out++ = "0123456789abcdef"[byte % 16];
    }
    return result;
}

void append_hex_escape(StringBuilder& out, std::string_view prefix, unsigned char byte) {
    ((out += prefix) += "0123456789ABCDEF"[byte / 16]) += "0123456789ABCDEF"[byte % 16];
}

int hex_pair_at(std::string_view text, size_t at) {
    if (at + 1 >= text.size()) return -1;
    const int high = digit_value(text[at]), low = digit_value(text[at + 1]);
    return high < 16 && low < 16 ? high * 16 + low : -1;
}

int compare_by_bytes(std::string_view a, std::string_view b) {
    const size_t common = std::min(a.size(), b.size());
    if (common <= 4 * block_size) return compare_blocks<false>(a, b);
    const int difference = std::memcmp(a.data(), b.data(), common);
    return difference ? difference : (a.size() > b.size()) - (a.size() < b.size());
}

int compare_ignoring_case(std::string_view a, std::string_view b) { return compare_blocks<true>(a, b); }

int compare_naturally(std::string_view a, std::string_view b, bool ignores_case) {
    for (std::string_view* text : {&a, &b}) {
        while (text->size() > 1 && (*text)[0] == '0' && is_digit((*text)[1])) text->remove_prefix(1);
    }
    const auto head = [&](std::string_view text) -> unsigned char {
        return text.empty() ? 0 : ignores_case ? to_upper(text[0]) : text[0];
    };
    while (!a.empty() && !b.empty()) {
        while (is_space(static_cast<char>(head(a)))) a.remove_prefix(1);
        while (is_space(static_cast<char>(head(b)))) b.remove_prefix(1);
        if (is_digit(static_cast<char>(head(a))) && is_digit(static_cast<char>(head(b)))) {
            if (const int order = compare_digit_runs(a, b)) return order;
            if (a.empty() || b.empty()) break;
        }
        if (head(a) != head(b)) return head(a) < head(b) ? -1 : 1;
        a.remove_prefix(!a.empty());
        b.remove_prefix(!b.empty());
    }
    return b.empty() - a.empty();
}

} // namespace zou
