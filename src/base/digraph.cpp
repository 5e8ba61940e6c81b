#include "base/digraph.h"

#include <algorithm>
#include <numeric>

namespace zou {

void Digraph::Neighbours::fill(uint32_t size, std::span<const Edge> edges, uint32_t Edge::* key,
                               uint32_t Edge::* neighbour) {
    starts.resize(size + 1);
    nodes.resize(edges.size());
    for (const Edge& edge : edges) ++starts[edge.*key];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (size_t i = edges.size(); i-- > 0;) nodes[--starts[edges[i].*key]] = edges[i].*neighbour;
}

void Digraph::Neighbours::add_postorder(uint32_t root, std::vector<bool>& is_seen, std::vector<uint32_t>& order) const {
    struct Visit {
        uint32_t node, end_of_remaining;
    };
    if (is_seen[root]) return;
    is_seen[root] = true;
    for (std::vector<Visit> path{{root, starts[root + 1]}}; !path.empty();) {
        Visit& visit = path.back();
        if (visit.end_of_remaining == starts[visit.node]) {
            order.push_back(visit.node);
            path.pop_back();
        } else if (const uint32_t next = nodes[--visit.end_of_remaining]; !is_seen[next]) {
            is_seen[next] = true;
            path.push_back({next, starts[next + 1]});
        }
    }
}

Digraph::Digraph(uint32_t size, std::vector<Edge> edges) : size_(size) {
    std::sort(edges.begin(), edges.end());
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    outgoing_.fill(size, edges, &Edge::from, &Edge::to);
    incoming_.fill(size, edges, &Edge::to, &Edge::from);
}

uint32_t Digraph::edge_number(uint32_t from, uint32_t to) const {
    const std::span<const uint32_t> sources = predecessors(to);
    return first_edge_to(to) +
           static_cast<uint32_t>(std::lower_bound(sources.begin(), sources.end(), from) - sources.begin());
}

std::vector<uint32_t> Digraph::reverse_postorder(uint32_t root) const {
    std::vector<bool> is_seen(size_);
    std::vector<uint32_t> order;
    order.reserve(size_);
    outgoing_.add_postorder(root, is_seen, order);
    std::reverse(order.begin(), order.end());
    return order;
}

// Intersects the predecessors' chains of dominators until nothing changes (Cooper, Harvey and Kennedy).
std::vector<uint32_t> Digraph::dominators(std::span<const uint32_t> order) const {
    std::vector<uint32_t> rank(size_), dominator(size_, none);
    for (uint32_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
    dominator[order[0]] = order[0];
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const uint32_t node : order.subspan(1)) {
            uint32_t common = none;
            // Late predecessors first: in a long chain of tests, each step up is then a short one.
            const std::span<const uint32_t> sources = predecessors(node);
            for (size_t i = sources.size(); i-- > 0;) {
                uint32_t other = sources[i];
                if (dominator[other] == none) continue;
                if (common == none) common = other;
                while (common != other) {
                    uint32_t& later = rank[common] > rank[other] ? common : other;
                    later = dominator[later];
                }
            }
            has_changed |= dominator[node] != common;
            dominator[node] = common;
        }
    }
    dominator[order[0]] = none;
    return dominator;
}

// Kosaraju's two searches, the first against the edges.
std::vector<uint32_t> Digraph::components() const {
    std::vector<bool> is_seen(size_), is_placed(size_);
    std::vector<uint32_t> order, members, component(size_);
    for (uint32_t node = 0; node < size_; ++node) incoming_.add_postorder(node, is_seen, order);
    uint32_t count = 0;
    for (size_t i = order.size(); i-- > 0; members.clear()) {
        outgoing_.add_postorder(order[i], is_placed, members);
        for (const uint32_t member : members) component[member] = count;
        count += !members.empty();
    }
    return component;
}

} // namespace zou
