#include "jit/register_allocator.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace zou::jit {

namespace {

/// A node reads its inputs at an even position, and writes its result at the odd one after.
using Position = uint32_t;

struct Range {
    Position first, last;
};

struct Use {
    BlockId block;
    Position position;
    uint32_t next;
};

struct Life {
    BlockId block = 0;
    Position start = 0;
    uint32_t first_use = 0;
    uint32_t first_range = 0, range_count = 0;
    float weight = 0;
    float priority = 0;
    Ref phi = 0; ///< One that it is moved to.
};

struct BlockInfo {
    Position first = 0, last = 0;
    uint32_t first_predecessor = 0;
    Ref live_out = 0; ///< The node last found to be alive at its end.
};

class Allocator {
public:
    Allocator(const Graph& graph, const RegisterFile& registers)
        : graph_(graph), registers_(registers), lives_(graph.nodes.size()), blocks_(graph.blocks.size()) {
        result_.locations.resize(graph.nodes.size());
        result_.live_across.resize(graph.nodes.size());
        uses_.reserve(3 * graph.nodes.size());
    }

    Allocation run() {
        number_nodes();
        for (Ref ref : values_) find_ranges(ref);
        // What feeds a phi chooses just after that phi, to share its register.
        for (Ref ref : values_)
            if (Life& life = lives_[ref]; life.phi && graph_[ref].op != Ir::Phi)
                life.priority = lives_[life.phi].priority * 0.999f;
        std::sort(values_.begin(), values_.end(), [this](Ref a, Ref b) {
            return lives_[a].priority != lives_[b].priority ? lives_[a].priority > lives_[b].priority : a < b;
        });
        taken_.resize(c_calls_before_.size());
        for (Ref ref : values_) assign(ref);
        for (Ref ref : calls_) {
            const Location own = result_.locations[ref];
            result_.live_across[ref] = taken_[lives_[ref].start] & ~(own.is_register() ? 1u << own.index : 0);
        }
        return std::move(result_);
    }

private:
    struct Predecessor {
        BlockId block;
        uint32_t next;
    };

    static float frequency(const Block& block) { return block.weight ? static_cast<float>(block.weight) : 0.01f; }

    void add_use(Ref ref, BlockId block, Position position, float weight) {
        if (!ref || graph_[ref].op <= Ir::FramePointer) return;
        if (graph_[ref].is_folded) {
            for (Ref input : graph_[ref].inputs) add_use(input, block, position, weight);
            return;
        }
        uses_.push_back({block, position, std::exchange(lives_[ref].first_use, static_cast<uint32_t>(uses_.size()))});
        lives_[ref].weight += weight;
    }

    void define(Ref ref, BlockId block, Position position) {
        lives_[ref].block = block;
        lives_[ref].start = position;
        lives_[ref].weight += frequency(graph_.blocks[block]);
        if (graph_[ref].rep != Rep::None && !graph_[ref].is_folded) values_.push_back(ref);
    }

    void number_node(Ref ref, BlockId id, Position position) {
        const Node& node = graph_[ref];
        const float weight = frequency(graph_.blocks[id]);
        if (!node.is_folded)
            for (Ref input : node.inputs) add_use(input, id, position, weight);
        if (node.snapshot) {
            for (const SnapshotValue& value : graph_.values_of(node.snapshot)) {
                add_use(value.bits, id, position + 1, 0);
                add_use(value.tag, id, position + 1, 0);
            }
        }
        define(ref, id, position + 1);
        if (node.is_call() || node.op == Ir::Release || node.op == Ir::Poll) calls_.push_back(ref);
        c_calls_before_.resize(position + 3, c_calls_before_.back());
        entry_calls_before_.resize(position + 3, entry_calls_before_.back());
        if (node.is_call()) (node.op == Ir::CallC ? c_calls_before_ : entry_calls_before_).back() += weight;
    }

    void number_nodes() {
        Position position = 0;
        for (BlockId id : graph_.order) {
            const Block& block = graph_.blocks[id];
            blocks_[id].first = position;
            for (Ref ref = block.first; ref; ref = graph_[ref].next, position += 2) number_node(ref, id, position);
            blocks_[id].last = position - 1;
            for (BlockId successor : block.successors)
                predecessors_.push_back({id, std::exchange(blocks_[successor].first_predecessor,
                                                           static_cast<uint32_t>(predecessors_.size()))});
            for (const Move& move : block.moves) {
                add_use(move.value, id, position - 2, frequency(block));
                lives_[move.value].phi = move.phi;
            }
        }
        for (BlockId id : graph_.order) {
            for (const Move& move : graph_.blocks[id].moves) {
                const BlockId home = graph_.blocks[id].successors[0];
                if (lives_[move.phi].block != home) define(move.phi, home, blocks_[home].first);
                lives_[move.phi].weight += frequency(graph_.blocks[id]);
            }
        }
    }

    /// Walks back from each use to the definition.
    void find_ranges(Ref ref) {
        Life& life = lives_[ref];
        life.first_range = static_cast<uint32_t>(ranges_.size());
        Position last_at_home = life.start;
        BlockId previous = life.block;
        const auto reach = [&](BlockId block, Position position) {
            if (block == life.block) {
                last_at_home = std::max(last_at_home, position);
                return;
            }
            ranges_.push_back({blocks_[block].first, position});
            for (uint32_t i = blocks_[block].first_predecessor; i; i = predecessors_[i].next)
                if (std::exchange(blocks_[predecessors_[i].block].live_out, ref) != ref)
                    pending_.push_back(predecessors_[i].block);
        };
        // Uses are listed last first, so a block's first covers its others.
        Position previous_position = 0;
        for (uint32_t i = life.first_use; i; i = uses_[i].next) {
            const Use& use = uses_[i];
            if (use.block == previous && use.position <= previous_position) continue;
            previous = use.block;
            previous_position = use.position;
            if (blocks_[use.block].live_out != ref) reach(use.block, use.position);
            while (!pending_.empty()) {
                const BlockId block = pending_.back();
                pending_.pop_back();
                reach(block, blocks_[block].last);
            }
        }
        ranges_.push_back({life.start, last_at_home});
        life.range_count = static_cast<uint32_t>(ranges_.size()) - life.first_range;

        uint32_t length = 0;
        for (const Range& range : ranges_of(ref)) length += range.last - range.first;
        life.priority = life.weight / static_cast<float>(8 + std::min(length, 200u));
    }

    std::span<const Range> ranges_of(Ref ref) const {
        return {ranges_.data() + lives_[ref].first_range, lives_[ref].range_count};
    }

    RegisterSet register_of(Ref ref) const {
        return ref && result_.locations[ref].is_register() ? 1u << result_.locations[ref].index : 0;
    }

    void assign(Ref ref) {
        const Node& node = graph_[ref];
        const Life& life = lives_[ref];
        RegisterSet free = node.rep == Rep::Float ? registers_.floats : registers_.words;
        double c_calls = 0, entry_calls = 0;
        for (const Range& range : ranges_of(ref)) {
            for (Position position = range.first; position <= range.last; ++position) free &= ~taken_[position];
            const Position after_own = range.first + (range.first == life.start && node.is_call());
            c_calls += c_calls_before_[range.last + 1] - c_calls_before_[after_own];
            entry_calls += entry_calls_before_[range.last + 1] - entry_calls_before_[after_own];
        }

        if (c_calls > 0.005 && (free & registers_.kept_by_c)) {
            if (c_calls > 0.5 || !(free & register_of(life.phi))) free &= registers_.kept_by_c;
            c_calls = 0;
        }
        // Saving and restoring around each call may cost more than living on the stack.
        if (!free || 2 * (c_calls + entry_calls) > life.weight) {
            result_.locations[ref] = {Location::Kind::Stack, static_cast<uint16_t>(result_.stack_slots++)};
            return;
        }
        for (RegisterSet preferred : {register_of(life.phi), register_of(node.inputs[0]), ~registers_.kept_by_c})
            if (free & preferred) free &= preferred;
        const auto chosen = static_cast<uint16_t>(std::countr_zero(free));
        result_.locations[ref] = {Location::Kind::Register, chosen};
        for (const Range& range : ranges_of(ref))
            for (Position position = range.first; position <= range.last; ++position) taken_[position] |= 1u << chosen;
    }

    const Graph& graph_;
    const RegisterFile& registers_;
    Allocation result_;
    std::vector<Life> lives_;
    std::vector<BlockInfo> blocks_;
    std::vector<Use> uses_{1};
    std::vector<Predecessor> predecessors_{1};
    std::vector<Range> ranges_;
    std::vector<Ref> values_, calls_;
    std::vector<BlockId> pending_;
    std::vector<RegisterSet> taken_; ///< By position.
    /// By position: the summed frequency of the calls whose result positions come before it.
    std::vector<double> c_calls_before_{0}, entry_calls_before_{0};
};

} // namespace

Allocation allocate_registers(const Graph& graph, const RegisterFile& registers) {
    return Allocator(graph, registers).run();
}

} // namespace zou::jit
