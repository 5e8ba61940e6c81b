// The functions of one file, and which of them are sure to call which.
#pragma once

#include "base/digraph.h"
#include "bytecode/body.h"
#include "optimizer/inferred.h"

#include <unordered_map>

namespace zou::optimizer {

class CallGraph {
public:
    struct Node {
        const FunctionDef* def;
        const ClassDef* owner;  ///< Of a method or hook; null for closures, which may be bound to any class.
        uint32_t component = 0; ///< Functions that call each other share it. Callees have lower numbers.
        bool is_recursive = false;
    };

    /// Built on first use, and kept for the process.
    static CallGraph& of(const Unit& unit);

    /// In the order of the opcode dump.
    std::span<const Node> nodes() const { return nodes_; }
    /// From callers to callees. A method that a subclass may override is not sure to be called.
    const Digraph& calls() const { return calls_; }
    uint32_t number_of(const FunctionDef& def) const { return numbers_.at(&def); }

    /// What a call of the function gives. It analyses the function, and first all that it calls.
    Inferred result_of(uint32_t node);

private:
    explicit CallGraph(const Unit& unit);
    void solve_component(uint32_t component);

    std::vector<Node> nodes_;
    std::unordered_map<const FunctionDef*, uint32_t> numbers_;
    Digraph calls_;
    Digraph members_; ///< From each component to its nodes.
    std::vector<std::optional<Inferred>> results_;
};

} // namespace zou::optimizer
