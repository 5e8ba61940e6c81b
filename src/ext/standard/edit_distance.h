// Levenshtein's distance between two sequences.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace zou {

struct EditCosts {
    int64_t insertion, replacement, deletion;
};

template <class Sequence, class Equal = std::equal_to<>>
int64_t edit_distance(const Sequence& from, const Sequence& to, EditCosts costs, Equal are_equal = {}) {
    std::vector<int64_t> row(to.size() + 1);
    for (size_t j = 0; j < row.size(); ++j) row[j] = static_cast<int64_t>(j) * costs.insertion;
    for (const auto& item : from) {
        int64_t diagonal = std::exchange(row[0], row[0] + costs.deletion);
        for (size_t j = 0; j < to.size(); ++j) {
            const int64_t kept = diagonal + (are_equal(item, to[j]) ? 0 : costs.replacement);
            diagonal = row[j + 1];
            row[j + 1] = std::min({kept, diagonal + costs.deletion, row[j] + costs.insertion});
        }
    }
    return row.back();
}

} // namespace zou
