// Static single assignment form, as tables beside the instructions.
//
// Each version of a variable or temporary has a name. A phi chooses among versions where paths meet. A pi renames a
// variable on one edge out of a test, and says what the test has shown of it.
#pragma once

#include "bytecode/flow_graph.h"

#include <optional>

namespace zou::optimizer {

/// An index in `Ssa::versions`; 0 is none.
using Name = uint32_t;

struct Ssa {
    struct Version {
        enum class Source : uint8_t { Entry, Op, Phi, Pi };

        uint32_t variable; ///< The named variables come first, then the temporaries.
        Source source;
        uint32_t index; ///< In the ops, the phis or the pis.
    };

    /// The names of an instruction's op1, op2 and result. An instruction that changes a variable also uses its old
    /// version, if only to release it.
    struct Operands {
        Name op1 = 0, op2 = 0, result = 0;
    };

    struct Phi {
        Name name;
        uint32_t block;
        uint32_t first_source;
    };

    /// What is known on an edge.
    struct Constraint {
        enum class Kind : uint8_t {
            Types,     ///< It has one of `types`, which are `may` bits.
            Instance,  ///< It is an object of the class named by the literal `bound_literal`.
            AtMost,    ///< If it and the bound are ints, it is at most the bound plus `offset`.
            AtLeast,   ///< Likewise.
            Identical, ///< To the bound.
        };

        Kind kind = Kind::Types;
        int8_t offset = 0;
        TypeMask types = 0;
        Name bound = 0; ///< If 0, the bound is a literal, or else a variable without versions.
        std::optional<uint32_t> bound_literal;
    };

    struct Pi {
        Name name, source;
        uint32_t from, to; ///< Blocks. If `to` has other predecessors, the pi is a source of one of its phis.
        Constraint constraint;
    };

    /// An instruction, a phi or a pi that uses a name.
    struct User {
        Version::Source kind;
        uint32_t index;
    };

    Ssa(const Body& body, const FlowGraph& graph);

    /// One for each predecessor of the phi's block, and in block 0 a last one for the function's entry.
    static size_t source_count(const Phi& phi, const FlowGraph& graph) {
        return graph.edges.predecessors(phi.block).size() + (phi.block == 0);
    }
    /// 0 where nothing arrives.
    std::span<const Name> sources_of(const Phi& phi, const FlowGraph& graph) const {
        return std::span(phi_sources).subspan(phi.first_source, source_count(phi, graph));
    }
    /// The names that a phi or a pi is made from; nothing for another name.
    void for_each_source(Name name, const FlowGraph& graph, FunctionRef<void(Name)> visit) const;
    std::span<const Phi> phis_of(uint32_t block) const {
        return {phis.data() + first_phi[block], phis.data() + first_phi[block + 1]};
    }
    /// Those on the edges that leave it.
    std::span<const Pi> pis_after(uint32_t block) const {
        return {pis.data() + first_pi[block], pis.data() + first_pi[block + 1]};
    }
    std::span<const User> users_of(Name name) const {
        return {users.data() + first_user[name], users.data() + first_user[name + 1]};
    }

    std::vector<Version> versions;
    std::vector<Operands> uses, definitions; ///< By instruction.
    std::vector<Phi> phis;
    std::vector<Pi> pis;
    std::vector<uint32_t> dominators; ///< By block.
    /// By named variable. One that other code can reach by name, or that a `try` block writes, has no versions.
    std::vector<bool> is_tracked;

    std::vector<Name> phi_sources;
    std::vector<User> users;
    std::vector<uint32_t> first_phi, first_pi, first_user;
};

} // namespace zou::optimizer
