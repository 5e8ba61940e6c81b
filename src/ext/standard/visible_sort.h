// Sorting under an order whose comparisons a program can see: a callback, or one that is not transitive.
//
// The result of such a sort depends on which pairs are compared, so these are the pairs that PHP is seen to pass to the
// callback of `usort`, in the same sequence. The test sort_comparisons.php holds them. It is a quicksort around the
// median of three or five samples, and short ranges are sorted by insertion. No order can lead it out of its range.
#pragma once

#include "ext/standard/sorting.h"

namespace zou {

template <class Compare> class VisibleSort {
public:
    explicit VisibleSort(const Compare& compare) : compare_(compare) {}

    void sort(std::span<SortItem> items) const {
        // Only the shorter side is a recursion, which bounds the depth.
        while (items.size() > most_by_insertion) {
            const size_t middle = partition(items);
            const std::span<SortItem> low = items.first(middle), high = items.subspan(middle + 1);
            sort(low.size() < high.size() ? low : high);
            items = low.size() < high.size() ? high : low;
        }
        if (items.size() >= 3 && items.size() <= 5)
            return sort_samples(items.size(), [&](size_t i) { return &items[i]; });
        for (size_t i = 1; i < items.size(); ++i) {
            const size_t place =
                i < 6 ? place_by_steps(items.first(i), items[i]) : place_by_strides(items.first(i), items[i]);
            for (size_t at = i; at > place; --at) std::swap(items[at - 1], items[at]);
        }
    }

private:
    static constexpr size_t most_by_insertion = 16;

    /// Equal items keep the order that they came in.
    bool follows(const SortItem& a, const SortItem& b) const {
        const auto order = compare_(a, b);
        return order != 0 ? order > 0 : a.position > b.position;
    }

    bool swap_if_follows(SortItem* a, SortItem* b) const { return follows(*a, *b) && (std::swap(*a, *b), true); }

    /// Sorts three to five items, wherever they lie.
    void sort_samples(size_t count, auto sample) const {
        SortItem *const first = sample(0), *const second = sample(1), *const third = sample(2);
        if (!follows(*first, *second)) {
            if (swap_if_follows(second, third)) swap_if_follows(first, second);
        } else if (follows(*third, *second)) {
            std::swap(*first, *second);
            swap_if_follows(second, third);
        } else {
            std::swap(*first, *third);
        }
        for (size_t i = 3; i < count; ++i)
            for (size_t at = i; at > 0 && swap_if_follows(sample(at - 1), sample(at));) --at;
    }

    size_t place_by_steps(std::span<const SortItem> sorted, const SortItem& item) const {
        size_t place = sorted.size();
        while (place > 0 && follows(sorted[place - 1], item)) --place;
        return place;
    }

    /// Goes back two items at a time, and then looks at the one that it skipped.
    size_t place_by_strides(std::span<const SortItem> sorted, const SortItem& item) const {
        if (!follows(sorted.back(), item)) return sorted.size();
        size_t place = sorted.size() - 1;
        for (; place >= 2; place -= 2)
            if (!follows(sorted[place - 2], item)) return follows(sorted[place - 1], item) ? place - 1 : place;
        return place == 1 && follows(item, sorted[0]) ? 1 : 0;
    }

    /// Gives the final place of the pivot.
    size_t partition(std::span<SortItem> items) const {
        const size_t half = items.size() / 2, last = items.size() - 1;
        if (items.size() < 1024) {
            sort_samples(3, [&](size_t i) { return &items[i == 2 ? last : i * half]; });
        } else {
            sort_samples(5, [&](size_t i) { return &items[i == 4 ? last : i / 2 * half + i % 2 * (half / 2)]; });
        }
        std::swap(items[1], items[half]);
        const SortItem pivot = items[1];
        size_t low = 2;
        for (size_t high = last; low < high;) {
            if (follows(pivot, items[low])) {
                ++low;
                continue;
            }
            while (--high > low && follows(items[high], pivot)) {
            }
            if (high > low) std::swap(items[low++], items[high]);
        }
        std::swap(items[1], items[low - 1]);
        return low - 1;
    }

    const Compare& compare_;
};

/// `compare(a, b)` gives a number below, at or above zero.
template <class Compare> void sort_items(SortItems& items, const Compare& compare) { VisibleSort(compare).sort(items); }

} // namespace zou
