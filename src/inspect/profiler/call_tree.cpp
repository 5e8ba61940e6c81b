#include "inspect/profiler/call_tree.h"

namespace zou::inspect {

namespace {

/// Only what is used of it takes memory.
constexpr size_t most_nodes = size_t{1} << 22;

} // namespace

CallTree::CallTree() {
    nodes_.reserve(most_nodes);
    nodes_.push_back({});
    child_of(0, {.activity = Activity::Other, .is_leaf = true});
}

uint32_t CallTree::child_of(uint32_t parent, Node wanted) {
    for (uint32_t child = nodes_[parent].first_child; child; child = nodes_[child].next_sibling) {
        const Node& node = nodes_[child];
        if (node.place == wanted.place && node.is_leaf == wanted.is_leaf && node.activity == wanted.activity &&
            node.is_inlined == wanted.is_inlined)
            return child;
    }
    if (nodes_.size() == most_nodes) return 0;
    wanted.parent = parent;
    wanted.next_sibling = std::exchange(nodes_[parent].first_child, nodes_.size());
    nodes_.push_back(wanted);
    return nodes_[parent].first_child;
}

void CallTree::add(const Sample& sample, uint32_t milliseconds) {
    ++sample_count_;
    uint32_t node = 0;
    size_t depth = sample.depth;
    while (depth > 0 && (node = child_of(node, {.place = sample.stack[depth - 1]}))) --depth;
    if (depth == 0)
        node = child_of(node, {.activity = sample.activity, .is_leaf = true, .is_inlined = sample.is_inlined});
    // What does not fit counts as other work.
    nodes_[node ? node : 1].milliseconds += milliseconds;
}

} // namespace zou::inspect
