#include "base/digraph.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <random>

namespace zou {
namespace {

Digraph random_graph(std::mt19937& random) {
    const uint32_t size = 1 + random() % 12;
    std::vector<Digraph::Edge> edges(random() % (3 * size));
    for (Digraph::Edge& edge : edges) edge = {uint32_t(random() % size), uint32_t(random() % size)};
    return {size, edges};
}

bool reaches(const Digraph& graph, uint32_t from, uint32_t to, uint32_t avoided = Digraph::none) {
    std::vector<uint32_t> found;
    if (from != avoided) found.push_back(from);
    for (size_t i = 0; i < found.size(); ++i)
        for (const uint32_t next : graph.successors(found[i]))
            if (next != avoided && !std::ranges::count(found, next)) found.push_back(next);
    return std::ranges::count(found, to) != 0;
}

TEST(Digraph, DominatorsAreTheNodesThatNoPathAvoids) {
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        const Digraph graph = random_graph(random);
        const std::vector<uint32_t> order = graph.reverse_postorder(0), dominators = graph.dominators(order);
        for (const uint32_t node : order) {
            std::vector<uint32_t> chain;
            for (uint32_t each = node; each != Digraph::none; each = dominators[each]) chain.push_back(each);
            for (const uint32_t other : order)
                ASSERT_EQ(std::ranges::count(chain, other), !reaches(graph, 0, node, other));
        }
    }
}

TEST(Digraph, ComponentsAreCyclesWithCalleesFirst) {
    std::mt19937 random(2);
    for (int round = 0; round < 500; ++round) {
        const Digraph graph = random_graph(random);
        const std::vector<uint32_t> components = graph.components();
        for (uint32_t a = 0; a < graph.size(); ++a)
            for (uint32_t b = 0; b < graph.size(); ++b) {
                ASSERT_EQ(components[a] == components[b], reaches(graph, a, b) && reaches(graph, b, a));
                ASSERT_TRUE(!reaches(graph, a, b) || components[a] >= components[b]);
            }
    }
}

} // namespace
} // namespace zou
