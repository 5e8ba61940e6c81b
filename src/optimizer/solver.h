// Sparse conditional propagation over SSA, which serves both type inference and constant propagation.
//
// Only blocks that control is known to reach are looked at, and an instruction is looked at again only when something
// that it uses has changed. So an analysis may start from the most hopeful value, and give ground.
#pragma once

#include "optimizer/ssa.h"

namespace zou::optimizer {

class Solver {
public:
    Solver(const Body& body, const FlowGraph& graph, const Ssa& ssa);
    virtual ~Solver() = default;

    void solve();
    bool is_reached(uint32_t block) const { return is_reached_[block]; }

protected:
    virtual void visit_op(uint32_t index) = 0;
    /// `sources` are those that come along edges which control may take.
    virtual void visit_phi(const Ssa::Phi& phi, std::span<const Name> sources) = 0;
    virtual void visit_pi(const Ssa::Pi& pi) = 0;
    /// The one instruction that comes after the last of a block, if that is decided.
    virtual std::optional<uint32_t> only_successor(uint32_t) const { return std::nullopt; }

    /// For when more values have become possible for a name.
    void revisit_users(Name name);
    void revisit_op(uint32_t index);
    /// Visits everything that was reached once more, in order.
    void visit_all();

private:
    void visit_block(uint32_t block);
    void revisit_block(uint32_t block);
    void take_edge(uint32_t from, uint32_t to);

    const Body& body_;
    const FlowGraph& graph_;
    const Ssa& ssa_;
    std::vector<bool> is_reached_, is_edge_taken_, is_block_stale_, is_op_stale_;
    std::vector<uint32_t> ranks_; ///< By block: its place in the order.
    uint32_t next_rank_ = 0;
    std::vector<Name> sources_;
};

} // namespace zou::optimizer
