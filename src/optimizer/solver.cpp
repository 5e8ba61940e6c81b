#include "optimizer/solver.h"

namespace zou::optimizer {

Solver::Solver(const Body& body, const FlowGraph& graph, const Ssa& ssa)
    : body_(body), graph_(graph), ssa_(ssa), is_reached_(graph.blocks.size()), is_edge_taken_(graph.edges.edge_count()),
      is_block_stale_(graph.blocks.size(), true), is_op_stale_(graph.block_of.size(), true),
      ranks_(graph.blocks.size()) {
    is_reached_[0] = true;
    for (uint32_t rank = 0; rank < graph.order.size(); ++rank) ranks_[graph.order[rank]] = rank;
}

// Always the earliest stale block, so that a loop has settled before what follows it is looked at.
void Solver::solve() {
    while (next_rank_ < graph_.order.size())
        if (const uint32_t block = graph_.order[next_rank_++]; is_reached_[block] && is_block_stale_[block])
            visit_block(block);
}

void Solver::revisit_block(uint32_t block) {
    is_block_stale_[block] = true;
    if (is_reached_[block]) next_rank_ = std::min(next_rank_, ranks_[block]);
}

void Solver::visit_all() {
    is_op_stale_.assign(is_op_stale_.size(), true);
    for (const uint32_t block : graph_.order)
        if (is_reached_[block]) visit_block(block);
}

void Solver::revisit_op(uint32_t index) {
    is_op_stale_[index] = true;
    revisit_block(graph_.block_of[index]);
    if (body_.ops[index].opcode == Opcode::OP_DATA) revisit_op(index - 1);
}

void Solver::revisit_users(Name name) {
    using Source = Ssa::Version::Source;
    for (const auto [kind, index] : ssa_.users_of(name)) {
        if (kind == Source::Op)
            revisit_op(index);
        else
            revisit_block(kind == Source::Phi ? ssa_.phis[index].block : ssa_.pis[index].from);
    }
}

void Solver::take_edge(uint32_t from, uint32_t to) {
    const uint32_t edge = graph_.edges.edge_number(from, to);
    if (is_edge_taken_[edge]) return;
    is_edge_taken_[edge] = is_reached_[to] = true;
    revisit_block(to);
}

void Solver::visit_block(uint32_t block) {
    is_block_stale_[block] = false;
    const size_t edge_count = graph_.edges.predecessors(block).size();
    for (const Ssa::Phi& phi : ssa_.phis_of(block)) {
        const std::span<const Name> all = ssa_.sources_of(phi, graph_);
        sources_.clear();
        for (uint32_t i = 0; i < all.size(); ++i)
            if (all[i] && (i == edge_count || is_edge_taken_[graph_.edges.first_edge_to(block) + i]))
                sources_.push_back(all[i]);
        visit_phi(phi, sources_);
    }
    const FlowGraph::Block& range = graph_.blocks[block];
    for (uint32_t index = range.first; index < range.end; ++index) {
        if (!is_op_stale_[index]) continue;
        is_op_stale_[index] = false;
        visit_op(index);
    }
    for (const Ssa::Pi& pi : ssa_.pis_after(block)) visit_pi(pi);

    const std::optional<uint32_t> next = only_successor(range.end - 1);
    for (const uint32_t successor : graph_.edges.successors(block))
        if (!next || successor == graph_.block_of[*next] || successor == range.handler) take_edge(block, successor);
}

} // namespace zou::optimizer
