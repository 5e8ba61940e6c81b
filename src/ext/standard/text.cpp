#include "ext/standard/text.h"

#include "runtime/builtin_errors.h"
#include "value/upcalls.h"

#include <emmintrin.h>

#include <algorithm>

namespace zou {

namespace {

template <bool (*changes)(char), char (*convert)(char)> Rc<String> convert_case(String* string) {
    const std::string_view text = string->view();
    size_t same = 0;
    while (same < text.size() && !changes(text[same])) ++same;
    if (same == text.size()) return string;
    Rc<String> result = String::allocate(text.size());
    char* out = result->mutable_data();
    for (size_t i = 0; i < text.size(); ++i) out[i] = convert(text[i]);
    return result;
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

} // namespace

ByteSet ByteSet::with_ranges(std::string_view list) {
    ByteSet set;
    const auto at = [&](size_t i) { return static_cast<unsigned char>(list[i]); };
    const auto has_dots_at = [&](size_t i) { return i + 1 < list.size() && list[i] == '.' && list[i + 1] == '.'; };
    for (size_t i = 0; i < list.size(); ++i) {
        if (i + 3 < list.size() && has_dots_at(i + 1) && at(i + 3) >= at(i)) {
            for (unsigned byte = at(i); byte <= at(i + 3); ++byte) set.add(byte);
            i += 3;
        } else if (!has_dots_at(i)) {
            set.add(at(i));
        } else if (i == 0) {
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

size_t find_bytes(std::string_view haystack, std::string_view needle, size_t from) {
    if (from + needle.size() > haystack.size()) return not_found;
    if (needle.size() <= 1) return needle.empty() ? from : haystack.find(needle[0], from);
    const char* const text = haystack.data();
    const size_t gap = needle.size() - 1, end = haystack.size() - gap;
    const auto matches_at = [&](size_t at) { return gap == 1 || std::memcmp(text + at, needle.data(), gap) == 0; };

    // Sixteen places at a time are sifted by the first and last bytes, as long as that sifts well.
    const __m128i first = _mm_set1_epi8(needle.front()), last = _mm_set1_epi8(needle.back());
    const auto equal = [&](size_t at, __m128i byte) {
        return _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(text + at)), byte);
    };
    for (int patience = 64; from + 16 <= end; from += 16) {
        for (unsigned hits = _mm_movemask_epi8(equal(from, first) & equal(from + gap, last)); hits; hits &= hits - 1) {
            if (matches_at(from + std::countr_zero(hits))) return from + std::countr_zero(hits);
            --patience;
        }
        if (patience < 0) {
            const void* found = memmem(text + from, haystack.size() - from, needle.data(), needle.size());
            return found ? static_cast<const char*>(found) - text : not_found;
        }
    }
    for (; from < end; ++from) {
        if (text[from] == needle.front() && text[from + gap] == needle.back() && matches_at(from)) return from;
    }
    return not_found;
}

Rc<String> lowercase(String* string) { return convert_case<is_upper, to_lower>(string); }
Rc<String> uppercase(String* string) { return convert_case<is_lower, to_upper>(string); }

Rc<String> allocate_checked(size_t count, size_t size, size_t extra) {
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

int compare_ignoring_case(std::string_view a, std::string_view b) {
    for (size_t i = 0; i < a.size() && i < b.size(); ++i) {
        const unsigned char x = to_lower(a[i]), y = to_lower(b[i]);
        if (x != y) return x - y;
    }
    return (a.size() > b.size()) - (a.size() < b.size());
}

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
