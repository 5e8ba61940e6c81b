// The clean-up between building a graph and allocating its registers.
#include "jit/ir.h"

#include <algorithm>
#include <utility>

namespace zou::jit {

namespace {

class Simplifier {
public:
    explicit Simplifier(Graph& graph) : graph_(graph), uses_(graph.nodes.size()) {}

    void run() {
        drop_unreachable_blocks();
        replace_trivial_phis();
        count_uses();
        for (BlockId id : graph_.order) sweep(graph_.blocks[id]);
        skip_empty_blocks();
        drop_unreachable_blocks();
        move_cold_blocks_last();
    }

private:
    void drop_unreachable_blocks() {
        std::vector<char> is_reached(graph_.blocks.size());
        std::vector<BlockId> pending{graph_.order.front()};
        is_reached[pending.front()] = true;
        while (!pending.empty()) {
            const Block& block = graph_.blocks[pending.back()];
            pending.pop_back();
            for (BlockId successor : block.successors)
                if (!std::exchange(is_reached[successor], true)) pending.push_back(successor);
        }
        std::erase_if(graph_.order, [&](BlockId id) { return !is_reached[id]; });
    }

    Ref resolve(Ref ref) const {
        while (graph_[ref].op == Ir::Alias) ref = graph_[ref].inputs[0];
        return ref;
    }

    /// A phi whose inputs are all one node, or itself, is that node.
    void replace_trivial_phis() {
        for (BlockId id : graph_.order)
            moves_.insert(moves_.end(), graph_.blocks[id].moves.begin(), graph_.blocks[id].moves.end());
        std::sort(moves_.begin(), moves_.end(), [](Move a, Move b) { return a.phi < b.phi; });
        for (bool changed = true; std::exchange(changed, false);) {
            for (auto move = moves_.begin(); move != moves_.end();) {
                const Ref phi = move->phi;
                Ref only = 0;
                bool is_trivial = graph_[phi].op == Ir::Phi;
                graph_[phi].imm = move - moves_.begin();
                for (; move != moves_.end() && move->phi == phi; ++move) {
                    const Ref value = resolve(move->value);
                    if (value == phi || value == only) continue;
                    is_trivial = is_trivial && !only;
                    only = value;
                }
                if (!is_trivial || !only) continue;
                graph_[phi] = {.op = Ir::Alias, .inputs = {only}};
                changed = true;
            }
        }
    }

    void use(Ref& ref) {
        if (!ref) return;
        ref = resolve(ref);
        if (uses_[ref]++ == 0 && !graph_[ref].has_effects()) newly_used_.push_back(ref);
    }

    void use_inputs(Ref ref) {
        Node& node = graph_[ref];
        for (Ref& input : node.inputs) use(input);
        if (node.op == Ir::Phi)
            for (auto move = moves_.begin() + node.imm; move != moves_.end() && move->phi == ref; ++move)
                use(move->value);
        if (!node.snapshot) return;
        const Snapshot& snapshot = graph_.snapshots[node.snapshot];
        for (SnapshotValue& value :
             std::span(graph_.snapshot_values).subspan(snapshot.first_value, snapshot.value_count)) {
            use(value.bits);
            use(value.tag);
        }
    }

    void count_uses() {
        for (BlockId id : graph_.order)
            for (Ref ref = graph_.blocks[id].first; ref; ref = graph_[ref].next)
                if (graph_[ref].has_effects()) use_inputs(ref);
        while (!newly_used_.empty()) {
            const Ref ref = newly_used_.back();
            newly_used_.pop_back();
            use_inputs(ref);
        }
    }

    bool can_fold(Ref load, const Node& user) const {
        const Node& node = graph_[load];
        if (node.op != Ir::Load || uses_[load] != 1) return false;
        if (user.op == Ir::CallEntry) return user.inputs[1] == load;
        if ((user.op != Ir::Guard && user.op != Ir::Branch) || user.inputs[0] != load ||
            !graph_.is_constant(user.inputs[1]))
            return false;
        // A narrow comparison agrees with the wide one only if it is unsigned and the constant fits.
        const int64_t limit = node.width >= 4 ? INT32_MAX : (int64_t{1} << (8 * node.width - 1)) - 1;
        const bool is_unsigned = user.test <= Test::NotEqual || (user.test >= Test::Below && user.test <= Test::NoBits);
        return is_unsigned && graph_[user.inputs[1]].imm >= 0 && graph_[user.inputs[1]].imm <= limit;
    }

    void sweep(Block& block) {
        Ref* link = &block.first;
        Ref previous = 0;
        for (Ref ref = block.first; ref; ref = graph_[ref].next) {
            Node& node = graph_[ref];
            if (!node.has_effects() && uses_[ref] == 0) continue;
            if (node.is_call() && uses_[ref] == 0) node.rep = Rep::None;
            // A word that is loaded only to be taken as a float is loaded as one; the conversion becomes a move.
            if (node.op == Ir::BitsToFloat && graph_[node.inputs[0]].op == Ir::Load && uses_[node.inputs[0]] == 1)
                graph_[node.inputs[0]].rep = Rep::Float;
            if (previous && can_fold(previous, node)) graph_[previous].is_folded = true;
            previous = *link = ref;
            link = &node.next;
        }
        std::erase_if(block.moves,
                      [this](Move move) { return graph_[move.phi].op != Ir::Phi || uses_[move.phi] == 0; });
        for (Move& move : block.moves) move.value = resolve(move.value);
    }

    void skip_empty_blocks() {
        const auto is_empty = [this](const Block& block) {
            return graph_[block.first].op == Ir::Jump && block.moves.empty() && !block.is_entered_from_outside;
        };
        for (BlockId id : graph_.order) {
            for (BlockId& successor : graph_.blocks[id].successors) {
                // The bound stops at an empty endless loop.
                for (int steps = 0; steps < 8 && is_empty(graph_.blocks[successor]); ++steps)
                    successor = graph_.blocks[successor].successors[0];
            }
        }
    }

    void move_cold_blocks_last() {
        std::vector<BlockId> cold;
        std::erase_if(graph_.order,
                      [&](BlockId id) { return graph_.blocks[id].weight == 0 && (cold.push_back(id), true); });
        graph_.order.insert(graph_.order.end(), cold.begin(), cold.end());
    }

    Graph& graph_;
    std::vector<uint32_t> uses_;
    std::vector<Move> moves_; ///< By phi; a phi's `imm` is the place of its first.
    std::vector<Ref> newly_used_;
};

} // namespace

void simplify(Graph& graph) { Simplifier(graph).run(); }

} // namespace zou::jit
