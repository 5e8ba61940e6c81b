// A directed graph over the numbers from 0, and the classic algorithms on it. None of them recurses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace zou {

class Digraph {
public:
    static constexpr uint32_t none = UINT32_MAX;

    struct Edge {
        uint32_t from, to;

        auto operator<=>(const Edge&) const = default;
    };

    Digraph() = default;
    /// Repeated edges count once.
    Digraph(uint32_t size, std::vector<Edge> edges);

    uint32_t size() const { return size_; }
    uint32_t edge_count() const { return static_cast<uint32_t>(outgoing_.nodes.size()); }
    // Both are in ascending order.
    std::span<const uint32_t> successors(uint32_t node) const { return outgoing_.of(node); }
    std::span<const uint32_t> predecessors(uint32_t node) const { return incoming_.of(node); }
    /// Edges are numbered by their target, and then in the order of its predecessors.
    uint32_t first_edge_to(uint32_t node) const { return incoming_.starts[node]; }
    uint32_t edge_number(uint32_t from, uint32_t to) const;

    /// What `root` leads to, each node before its successors except along a cycle, and otherwise low numbers first.
    std::vector<uint32_t> reverse_postorder(uint32_t root) const;
    /// For each node of a reverse postorder, its immediate dominator. The root and nodes outside it have `none`.
    std::vector<uint32_t> dominators(std::span<const uint32_t> order) const;
    /// For each node, the number of its strongly connected component. No edge leads to a higher number.
    std::vector<uint32_t> components() const;

private:
    struct Neighbours {
        std::vector<uint32_t> starts, nodes;

        void fill(uint32_t size, std::span<const Edge> edges, uint32_t Edge::* key, uint32_t Edge::* neighbour);
        std::span<const uint32_t> of(uint32_t node) const {
            return {nodes.data() + starts[node], nodes.data() + starts[node + 1]};
        }
        void add_postorder(uint32_t root, std::vector<bool>& is_seen, std::vector<uint32_t>& order) const;
    };

    uint32_t size_ = 0;
    Neighbours outgoing_, incoming_;
};

} // namespace zou
