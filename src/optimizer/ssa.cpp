// Phis go on the iterated dominance frontiers of the definitions, names are given in a walk of the dominator tree
// (Cytron and others), and then the phis and pis that lead to no use are dropped.
#include "optimizer/ssa.h"

#include "optimizer/constraints.h"

#include <algorithm>
#include <numeric>

namespace zou::optimizer {

namespace {

using enum Opcode;
using Source = Ssa::Version::Source;

constexpr uint32_t no_variable = Digraph::none;

/// Where each key's run starts, given items that are sorted by key.
template <class Items, class Key> std::vector<uint32_t> starts_of_runs(const Items& items, size_t keys, Key key) {
    std::vector<uint32_t> starts(keys + 1);
    for (const auto& item : items) ++starts[item.*key + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

class Builder {
public:
    Builder(Ssa& ssa, const Body& body, const FlowGraph& graph)
        : ssa_(ssa), body_(body), graph_(graph), named_(body.def->variables.size()),
          current_(named_ + body.temporary_count) {}

    void run() {
        ssa_.dominators = graph_.edges.dominators(graph_.order);
        ssa_.uses.resize(body_.ops.size());
        ssa_.definitions.resize(body_.ops.size());
        ssa_.versions.reserve(2 * body_.ops.size() + named_);
        ssa_.versions.emplace_back();
        choose_tracked_variables();
        place_pis();
        place_phis();
        index_by_block();
        rename();
        drop_unused();
        index_by_block();
        find_users();
    }

private:
    struct Variables {
        uint32_t op1, op2, result;
    };

    uint32_t variable(OperandKind kind, uint32_t number) const {
        if (kind == OperandKind::Cv) return ssa_.is_tracked[number] ? number : no_variable;
        return is_temporary(kind) ? named_ + number : no_variable;
    }

    Variables used_by(const Op& op) const {
        const bool uses_result = op.result_kind == OperandKind::Cv || adds_to_result(op.opcode);
        const bool sets_op2 = fetches_next(op.opcode) && is_temporary(op.op2_kind);
        return {variable(op.op1_kind, op.op1), sets_op2 ? no_variable : variable(op.op2_kind, op.op2),
                uses_result ? variable(op.result_kind, op.result) : no_variable};
    }

    Variables defined_by(const Op& op) const {
        const bool is_op1_kept = op.op1_kind == OperandKind::Cv || describe(op.opcode).op1 == Role::Peek;
        const bool is_op2_kept = op.op2_kind == OperandKind::Cv || fetches_next(op.opcode);
        // ASSIGN_OBJ leaves its variable alone, but the versions tell the states of a confined object apart.
        const bool sets_op1 = is_op1_kept && (may_write_op1(*body_.def, op) || op.opcode == ASSIGN_OBJ);
        return {sets_op1 ? variable(op.op1_kind, op.op1) : no_variable,
                is_op2_kept && may_write_op2(op) ? variable(op.op2_kind, op.op2) : no_variable,
                variable(op.result_kind, op.result)};
    }

    template <class Visit> void for_each_defined(const Op& op, Visit visit) const {
        const auto [op1, op2, result] = defined_by(op);
        for (const uint32_t each : {op1, op2, result})
            if (each != no_variable) visit(each);
    }

    // An exception can leave a `try` block anywhere, so what that writes has no one version at the handler.
    void choose_tracked_variables() {
        ssa_.is_tracked.assign(named_, !(body_.def->modifiers & (modifier::dynamic_scope | modifier::top_level)));
        for (const TryRegion& region : body_.try_regions)
            for (uint32_t index = region.try_start; index < std::max(region.catch_start, region.finally_end); ++index)
                for_each_defined(body_.ops[index], [&](uint32_t each) {
                    if (each < named_) ssa_.is_tracked[each] = false;
                });
    }

    Name add_version(uint32_t variable, Source source, uint32_t index) {
        ssa_.versions.push_back({variable, source, index});
        return static_cast<Name>(ssa_.versions.size() - 1);
    }

    void place_pis() {
        for (uint32_t block = 0; block < graph_.blocks.size(); ++block) {
            if (!graph_.blocks[block].is_reachable) continue;
            for_each_constraint(body_, graph_, block, [&](const EdgeConstraint& found) {
                if (!ssa_.is_tracked[found.variable]) return;
                const Name name = add_version(found.variable, Source::Pi, static_cast<uint32_t>(ssa_.pis.size()));
                ssa_.pis.push_back({name, 0, block, found.to, found.constraint});
                bounds_.push_back(found.bound);
            });
        }
    }

    bool is_merge(uint32_t block) const { return graph_.edges.predecessors(block).size() > (block == 0 ? 0 : 1); }

    Digraph dominance_frontiers() const {
        std::vector<Digraph::Edge> edges;
        std::vector<uint32_t> last_added(graph_.blocks.size(), Digraph::none);
        for (const uint32_t block : graph_.order) {
            if (!is_merge(block)) continue;
            for (uint32_t runner : graph_.edges.predecessors(block)) {
                if (!graph_.blocks[runner].is_reachable) continue;
                for (; runner != ssa_.dominators[block] && last_added[runner] != block;
                     runner = ssa_.dominators[runner])
                    edges.push_back({runner, last_added[runner] = block});
            }
        }
        return {graph_.edges.size(), std::move(edges)};
    }

    void place_phis() {
        struct Site {
            uint32_t variable, block;
            bool needs_phi;

            auto operator<=>(const Site&) const = default;
        };
        if (graph_.edges.edge_count() == 0) return;
        std::vector<uint32_t> counts(current_.size());
        for (const Op& op : body_.ops) for_each_defined(op, [&](uint32_t each) { ++counts[each]; });
        std::vector<Site> sites;
        for (uint32_t index = 0; index < body_.ops.size(); ++index)
            for_each_defined(body_.ops[index], [&](uint32_t each) {
                if (each < named_ || counts[each] > 1) sites.push_back({each, graph_.block_of[index], false});
            });
        for (const Ssa::Pi& pi : ssa_.pis) sites.push_back({ssa_.versions[pi.name].variable, pi.to, is_merge(pi.to)});
        std::sort(sites.begin(), sites.end());

        const Digraph frontiers = dominance_frontiers();
        std::vector<uint32_t> latest_phi(graph_.blocks.size(), no_variable), pending;
        for (const Site& site : sites) {
            const auto add_phi = [&](uint32_t block) {
                if (std::exchange(latest_phi[block], site.variable) == site.variable) return;
                ssa_.phis.push_back({add_version(site.variable, Source::Phi, 0), block, 0});
                pending.push_back(block);
            };
            site.needs_phi ? add_phi(site.block) : pending.push_back(site.block);
            while (!pending.empty()) {
                const uint32_t block = pending.back();
                pending.pop_back();
                for (const uint32_t frontier : frontiers.successors(block)) add_phi(frontier);
            }
        }
        std::ranges::sort(ssa_.phis, {}, [](const Ssa::Phi& phi) { return std::pair(phi.block, phi.name); });
        for (Ssa::Phi& phi : ssa_.phis) {
            phi.first_source = static_cast<uint32_t>(ssa_.phi_sources.size());
            ssa_.phi_sources.resize(phi.first_source + Ssa::source_count(phi, graph_));
        }
    }

    void index_by_block() {
        ssa_.first_phi = starts_of_runs(ssa_.phis, graph_.blocks.size(), &Ssa::Phi::block);
        ssa_.first_pi = starts_of_runs(ssa_.pis, graph_.blocks.size(), &Ssa::Pi::from);
        for (uint32_t i = 0; i < ssa_.phis.size(); ++i) ssa_.versions[ssa_.phis[i].name].index = i;
        for (uint32_t i = 0; i < ssa_.pis.size(); ++i) ssa_.versions[ssa_.pis[i].name].index = i;
    }

    Name& current_of(Name version) { return current_[ssa_.versions[version].variable]; }
    Name current(uint32_t variable) const { return variable == no_variable ? 0 : current_[variable]; }

    Name make_current(Name name) {
        hidden_.push_back({name, std::exchange(current_of(name), name)});
        return name;
    }

    void restore(size_t depth) {
        for (; hidden_.size() > depth; hidden_.pop_back()) current_of(hidden_.back().by) = hidden_.back().name;
    }

    void take_edge(uint32_t from, uint32_t to) {
        for (const Ssa::Pi& pi : ssa_.pis_after(from))
            if (pi.to == to) make_current(pi.name);
    }

    void feed_phis(uint32_t block, uint32_t position) {
        for (const Ssa::Phi& phi : ssa_.phis_of(block))
            ssa_.phi_sources[phi.first_source + position] = current_of(phi.name);
    }

    void rename_block(uint32_t block) {
        if (block != 0 && !is_merge(block)) take_edge(ssa_.dominators[block], block);
        for (const Ssa::Phi& phi : ssa_.phis_of(block)) make_current(phi.name);
        for (uint32_t index = graph_.blocks[block].first; index < graph_.blocks[block].end; ++index) {
            const auto define = [&](uint32_t variable) {
                return variable == no_variable ? 0 : make_current(add_version(variable, Source::Op, index));
            };
            const Variables used = used_by(body_.ops[index]), defined = defined_by(body_.ops[index]);
            ssa_.uses[index] = {current(used.op1), current(used.op2), current(used.result)};
            ssa_.definitions[index] = {define(defined.op1), define(defined.op2), define(defined.result)};
        }
        for (uint32_t i = ssa_.first_pi[block]; i < ssa_.first_pi[block + 1]; ++i) {
            ssa_.pis[i].source = current_of(ssa_.pis[i].name);
            if (const auto [index, operand] = bounds_[i]; operand)
                ssa_.pis[i].constraint.bound = ssa_.uses[index].*operand;
        }
        for (const uint32_t successor : graph_.edges.successors(block)) {
            if (ssa_.phis_of(successor).empty()) continue;
            const size_t depth = hidden_.size();
            take_edge(block, successor);
            feed_phis(successor, graph_.edges.edge_number(block, successor) - graph_.edges.first_edge_to(successor));
            restore(depth);
        }
    }

    void rename() {
        for (uint32_t each = 0; each < named_; ++each)
            if (ssa_.is_tracked[each]) current_[each] = add_version(each, Source::Entry, 0);
        feed_phis(0, static_cast<uint32_t>(graph_.edges.predecessors(0).size()));

        std::vector<Digraph::Edge> branches;
        for (const uint32_t block : std::span(graph_.order).subspan(1))
            branches.push_back({ssa_.dominators[block], block});
        std::vector<size_t> depth_after(graph_.blocks.size());
        // In a tree, the reverse postorder is a preorder.
        for (const uint32_t block : Digraph(graph_.edges.size(), std::move(branches)).reverse_postorder(0)) {
            if (block != 0) restore(depth_after[ssa_.dominators[block]]);
            rename_block(block);
            depth_after[block] = hidden_.size();
        }
    }

    template <class Visit> void for_each_use_by_op(Visit visit) const {
        for (uint32_t index = 0; index < ssa_.uses.size(); ++index)
            for (const Name name : {ssa_.uses[index].op1, ssa_.uses[index].op2, ssa_.uses[index].result})
                if (name) visit(name, Ssa::User{Source::Op, index});
    }

    void drop_unused() {
        if (ssa_.phis.empty() && ssa_.pis.empty()) return;
        std::vector<bool> is_used(ssa_.versions.size());
        std::vector<Name> pending;
        const auto use = [&](Name name) {
            if (!is_used[name]) pending.push_back(name);
            is_used[name] = true;
        };
        for_each_use_by_op([&](Name name, Ssa::User) { use(name); });
        while (!pending.empty()) {
            const Name name = pending.back();
            pending.pop_back();
            ssa_.for_each_source(name, graph_, use);
        }
        std::erase_if(ssa_.phis, [&](const Ssa::Phi& phi) { return !is_used[phi.name]; });
        std::erase_if(ssa_.pis, [&](const Ssa::Pi& pi) { return !is_used[pi.name]; });
    }

    void find_users() {
        const auto for_each_use = [&](auto visit) {
            for_each_use_by_op(visit);
            const auto visit_sources = [&](Name user) {
                const Ssa::Version& version = ssa_.versions[user];
                ssa_.for_each_source(user, graph_,
                                     [&](Name name) { visit(name, Ssa::User{version.source, version.index}); });
            };
            for (const Ssa::Phi& phi : ssa_.phis) visit_sources(phi.name);
            for (const Ssa::Pi& pi : ssa_.pis) visit_sources(pi.name);
        };
        std::vector<uint32_t>& first = ssa_.first_user;
        first.resize(ssa_.versions.size() + 1);
        for_each_use([&](Name name, Ssa::User) { ++first[name]; });
        std::partial_sum(first.begin(), first.end(), first.begin());
        ssa_.users.resize(first.back());
        for_each_use([&](Name name, Ssa::User user) { ssa_.users[--first[name]] = user; });
    }

    struct Hidden {
        Name by, name;
    };

    Ssa& ssa_;
    const Body& body_;
    const FlowGraph& graph_;
    uint32_t named_;
    std::vector<Name> current_;
    std::vector<Hidden> hidden_;
    std::vector<EdgeConstraint::Bound> bounds_; ///< By pi.
};

} // namespace

Ssa::Ssa(const Body& body, const FlowGraph& graph) { Builder(*this, body, graph).run(); }

void Ssa::for_each_source(Name name, const FlowGraph& graph, FunctionRef<void(Name)> visit) const {
    const Version& version = versions[name];
    if (version.source == Source::Phi) {
        for (const Name source : sources_of(phis[version.index], graph))
            if (source) visit(source);
    } else if (version.source == Source::Pi) {
        visit(pis[version.index].source);
        if (const Name bound = pis[version.index].constraint.bound) visit(bound);
    }
}

} // namespace zou::optimizer
