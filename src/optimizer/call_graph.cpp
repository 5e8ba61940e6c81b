// Result types flow from callees to callers. The functions of a cycle start from "never returns", and are analysed in
// turn until none of their results grows.
#include "optimizer/call_graph.h"

#include "optimizer/analysis.h"
#include "optimizer/passes.h"

#include <algorithm>
#include <map>
#include <set>

namespace zou::optimizer {

namespace {

Inferred analyse_result(const Body& compiled) {
    Draft draft(compiled);
    resolve_calls(draft);
    return Analysis(draft.body(), Level::of(Pass::CallGraph)).returned();
}

/// Whether a look inside the function could tell more than its declaration.
bool is_worth_analysing(const FunctionDef& def) {
    constexpr Modifiers opaque = modifier::generator | modifier::by_reference;
    const Inferred declared = Inferred::declared(def.return_type);
    return !(def.modifiers & opaque) && is_small_enough_for_data_flow(def) &&
           !(declared.is(may::null) || declared.is(may::string) || declared.is(may::floating));
}

} // namespace

CallGraph::CallGraph(const Unit& unit) {
    for_each_function(unit, [&](const FunctionDef& function, const ClassDef* owner) {
        numbers_.emplace(&function, nodes_.size());
        nodes_.push_back({&function, owner});
    });
    const auto size = static_cast<uint32_t>(nodes_.size());
    std::vector<Digraph::Edge> edges;
    for (uint32_t caller = 0; caller < size; ++caller) {
        const FunctionDef& def = *nodes_[caller].def;
        const Scope scope(def);
        for (const Op& op : def.ops) {
            if (!starts_call(op.opcode)) continue;
            const Target target =
                find_target(scope, op, [&](uint32_t literal) { return def.literals[literal].string(); });
            if (target.is_exact && target.callee.user) edges.push_back({caller, number_of(*target.callee.user)});
        }
    }
    calls_ = Digraph(size, edges);
    const std::vector<uint32_t> components = calls_.components();
    for (const auto [caller, callee] : edges) nodes_[caller].is_recursive |= components[caller] == components[callee];
    edges.clear();
    for (uint32_t node = 0; node < size; ++node) edges.push_back({nodes_[node].component = components[node], node});
    members_ = Digraph(size, std::move(edges));
    results_.resize(size);
}

CallGraph& CallGraph::of(const Unit& unit) {
    [[clang::no_destroy]] static std::unordered_map<const Unit*, CallGraph*> graphs;
    CallGraph*& graph = graphs[&unit];
    if (!graph) graph = new CallGraph(unit);
    return *graph;
}

Inferred CallGraph::result_of(uint32_t node) {
    if (!results_[node]) {
        std::vector<uint32_t> needed = calls_.reverse_postorder(node);
        std::ranges::sort(needed, {}, [&](uint32_t each) { return nodes_[each].component; });
        for (const uint32_t each : needed)
            if (!results_[each]) solve_component(nodes_[each].component);
    }
    return *results_[node];
}

void CallGraph::solve_component(uint32_t component) {
    std::map<uint32_t, Body> bodies;
    std::set<uint32_t> stale;
    for (const uint32_t node : members_.successors(component)) {
        const FunctionDef& def = *nodes_[node].def;
        const bool is_analysed = is_worth_analysing(def);
        results_[node] = is_analysed ? Inferred() : Inferred::result_of(def);
        if (!is_analysed) continue;
        bodies.emplace(node, Body::of(def));
        stale.insert(node);
    }
    while (!stale.empty()) {
        const uint32_t node = stale.extract(stale.begin()).value();
        Inferred& known = *results_[node];
        Inferred found = known | analyse_result(bodies.at(node));
        if (known.may_be(may::integer) && found.range != known.range) found.range = {}; // So that it ends.
        if (std::exchange(known, found) == found) continue;
        for (const uint32_t caller : calls_.predecessors(node))
            if (bodies.contains(caller)) stale.insert(caller);
    }
}

} // namespace zou::optimizer
