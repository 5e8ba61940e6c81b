// Hunt and Szymanski's method: the longest increasing chain among pairs of equal items. It stays near linear however
// much has changed, because the nth repeat of an item is paired only with repeats near the nth on the other side.
#include "inspect/alignment.h"

#include <algorithm>
#include <unordered_map>

namespace zou::inspect {

std::vector<Match> align(std::span<const std::string> before, std::span<const std::string> after) {
    constexpr size_t reach = 16, no_link = SIZE_MAX;
    struct Repeats {
        std::vector<uint32_t> in_after;
        size_t seen_in_before = 0;
    };
    struct Link {
        Match match;
        size_t previous;
    };

    std::unordered_map<std::string_view, Repeats> repeats;
    for (uint32_t i = 0; i < after.size(); ++i) repeats[after[i]].in_after.push_back(i);
    std::vector<Link> links;
    std::vector<size_t> ends; // For each length, the last link of the chain that ends soonest in `after`.
    for (uint32_t i = 0; i < before.size(); ++i) {
        auto& [places, seen] = repeats[before[i]];
        const size_t first = seen - std::min(seen, reach);
        for (size_t repeat = std::min(places.size(), ++seen + reach); repeat-- > first;) {
            const uint32_t place = places[repeat];
            auto end = std::partition_point(ends.begin(), ends.end(),
                                            [&](size_t link) { return links[link].match.after < place; });
            if (end != ends.end() && links[*end].match.after == place) continue;
            links.push_back({{i, place}, end == ends.begin() ? no_link : end[-1]});
            (end == ends.end() ? ends.emplace_back() : *end) = links.size() - 1;
        }
    }
    std::vector<Match> matches;
    for (size_t link = ends.empty() ? no_link : ends.back(); link != no_link; link = links[link].previous)
        matches.push_back(links[link].match);
    std::reverse(matches.begin(), matches.end());
    return matches;
}

} // namespace zou::inspect
