#include "ext/standard/sorting.h"

#include "ext/standard/text.h"
#include "ext/standard/visible_sort.h"
#include "runtime/class.h"
#include "runtime/conversions.h"
#include "runtime/operators.h"
#include "value/array_passes.h"
#include "value/numbers.h"

#include <algorithm>
#include <cmath>

namespace zou {

namespace {

/// So many are sorted by insertion, with no memory to spare.
constexpr size_t few_items = 6;

template <class Follows> void merge_sort(SortItem* items, size_t count, SortItem* spare, const Follows& follows) {
    if (count <= few_items) {
        for (size_t i = 1; i < count; ++i) {
            const SortItem item = items[i];
            size_t at = i;
            for (; at > 0 && follows(items[at - 1], item); --at) items[at] = items[at - 1];
            items[at] = item;
        }
        return;
    }
    const size_t half = count / 2;
    merge_sort(items, half, spare, follows);
    merge_sort(items + half, count - half, spare, follows);
    if (!follows(items[half - 1], items[half])) return;
    const SortItem *left = spare, *const left_end = std::copy_n(items, half, spare);
    const SortItem *right = items + half, *const right_end = items + count;
    while (left != left_end && right != right_end) {
        const bool takes_right = follows(*left, *right);
        *items++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    std::copy(left, left_end, items);
}

template <class Follows> void merge_sort(SortItems& items, const Follows& follows) {
    SortItems spare(items.size() > few_items ? items.size() / 2 : 0);
    merge_sort(items.data(), items.size(), spare.data(), follows);
}

/// Sorts by `bits` as unsigned numbers, a byte at a time, skipping the bytes in which all agree.
void sort_by_bits(SortItems& items) {
    if (items.size() < 256)
        return merge_sort(items, [](const SortItem& a, const SortItem& b) { return a.bits > b.bits; });
    uint64_t varying = 0;
    for (const SortItem& item : items) varying |= item.bits ^ items[0].bits;
    SortItems sorted(items.size());
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(varying >> shift & 255)) continue;
        uint32_t starts[257] = {};
        for (const SortItem& item : items) ++starts[(item.bits >> shift & 255) + 1];
        for (int byte = 1; byte < 256; ++byte) starts[byte] += starts[byte - 1];
        for (const SortItem& item : items) sorted[starts[item.bits >> shift & 255]++] = item;
        items.swap(sorted);
    }
}

constexpr uint64_t sign_bit = uint64_t{1} << 63;

/// Unsigned numbers in the order of the ints, of the floats, or of the first eight bytes of the strings.
uint64_t rank_of(Value value) {
    if (value.is_int()) return value.bits ^ sign_bit;
    if (value.is_float()) return value.as_float() < 0 ? ~value.bits : value.bits | sign_bit;
    return __builtin_bswap64(ShortText::of(value.as_string()->view().substr(0, 8)).words[0]);
}

/// Whether the order of `flags` agrees with `rank_of` on all these items.
bool can_rank(const SortItems& items, int64_t flags) {
    const Tag tag = items[0].tag;
    const bool is_by_number = (tag == Tag::Int && flags == SortRegular) || (tag == Tag::Float && flags <= SortNumeric);
    if (flags < 0 || (!is_by_number && !(tag == Tag::String && (flags == SortRegular || flags == SortString))))
        return false;
    return std::all_of(items.begin(), items.end(), [&](const SortItem& item) {
        if (item.tag != tag) return false;
        if (tag == Tag::Float) return !std::isnan(item.value().as_float());
        return tag == Tag::Int || flags == SortString || item.value().as_string()->data()[0] > '9' ||
               !parse_numeric_prefix(item.value().as_string()->view()).is_numeric();
    });
}

void sort_by_rank(SortItems& items, bool descending) {
    if (items.size() <= few_items) {
        return merge_sort(items, [descending](const SortItem& first, const SortItem& second) {
            const Value a = (descending ? second : first).value(), b = (descending ? first : second).value();
            const uint64_t left = rank_of(a), right = rank_of(b);
            return left != right || !a.is_string() ? left > right : a.as_string()->view() > b.as_string()->view();
        });
    }
    SortItems ranks(items.size());
    for (uint32_t i = 0; i < items.size(); ++i)
        ranks[i] = {rank_of(items[i].value()) ^ (descending ? ~0ull : 0), {}, i};
    sort_by_bits(ranks);
    const auto text_of = [&](const SortItem& rank) { return items[rank.position].value().as_string()->view(); };
    SortItems spare(items[0].tag == Tag::String ? items.size() / 2 : 0);
    for (size_t start = 0, end = 0; items[0].tag == Tag::String && start < ranks.size(); start = end) {
        while (end < ranks.size() && ranks[end].bits == ranks[start].bits) ++end;
        merge_sort(&ranks[start], end - start, spare.data(), [&](const SortItem& a, const SortItem& b) {
            return descending ? text_of(a) < text_of(b) : text_of(a) > text_of(b);
        });
    }
    for (SortItem& rank : ranks) rank = items[rank.position];
    items.swap(ranks);
}

bool is_enum_case(Value value) { return value.is_object() && value.as_object()->klass->kind == ClassKind::Enum; }

/// Enum cases have no order, but equal ones must end up together.
int regular_order(Value a, Value b) {
    const int order = compare(a, b);
    if (order != 1 || !is_enum_case(b)) return order;
    return a.is_object() && a.bits > b.bits ? 1 : -1;
}

int numeric_order(Value a, Value b) {
    return a.is_int() && b.is_int() ? compare(a, b) : compare(to_float(a), to_float(b));
}

template <auto order> int text_order(Value a, Value b) {
    const Rc<String> first = to_string(a);
    return order(first->view(), to_string(b)->view());
}

int by_bytes(std::string_view a, std::string_view b) { return a.compare(b); }
int by_locale(std::string_view a, std::string_view b) { return std::strcoll(a.data(), b.data()); }
template <bool ignores_case> int naturally(std::string_view a, std::string_view b) {
    return compare_naturally(a, b, ignores_case);
}

} // namespace

SortItems items_of(const Array* array, bool by_key) {
    SortItems items(array->size());
    SortItem* item = items.data();
    const bool has_holes = array->end_position() != array->size();
    Array::Position at = 0;
    for_each_element(array, [&](Key key, Value element) __attribute__((always_inline)) {
        const Value value = by_key ? key.to_value() : element;
        if (has_holes) at = array->seek(at);
        *item++ = {value.bits, value.tag, at++};
    });
    return items;
}

Order order_for(int64_t flags) {
    const bool ignores_case = flags & SortIgnoringCase;
    switch (flags & ~SortIgnoringCase) {
    case SortNumeric: return numeric_order;
    case SortString: return ignores_case ? text_order<compare_ignoring_case> : text_order<by_bytes>;
    case SortNatural: return ignores_case ? text_order<naturally<true>> : text_order<naturally<false>>;
    case SortLocaleString: return text_order<by_locale>;
    default: return regular_order;
    }
}

void sort_by_flags(SortItems& items, int64_t flags, bool descending, bool is_stable) {
    if (items.size() < 2) return;
    if (can_rank(items, flags)) return sort_by_rank(items, descending);
    const Order order = order_for(flags);
    sort_items(items, [&](const SortItem& a, const SortItem& b) {
        const int result = order(a.value().deref(), b.value().deref());
        if (result == 0) return is_stable ? 0 : -1;
        return descending ? -result : result;
    });
}

} // namespace zou
