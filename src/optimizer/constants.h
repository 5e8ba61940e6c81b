// Sparse conditional constant propagation: which names have one value, and which blocks can be reached given that.
//
// Between "one value" and "any" stand arrays, and objects that do not escape, of which only some parts are known.
#pragma once

#include "optimizer/escape.h"
#include "optimizer/solver.h"

namespace zou::optimizer {

class Constants : public Solver {
public:
    explicit Constants(const Analysis& analysis);

    /// Undef unless it is wholly known.
    Value value_of(Name name) const { return states_[name].value(); }
    /// Whether the instruction was run on its constants, which shows that it does nothing else.
    bool is_evaluated(uint32_t index) const { return is_evaluated_[index]; }

private:
    struct State {
        enum class Kind : uint8_t { Unvisited, Known, Partial, Varying };

        Kind kind = Kind::Unvisited;
        Owned content; ///< If partial, an array of the elements or properties that are known.

        static State of(Owned value);
        Value value() const { return kind == Kind::Known ? Value(content) : Value::undef(); }
        bool has_parts() const { return (kind == Kind::Known || kind == Kind::Partial) && content.is_array(); }
        State meet(const State& other) const;
        /// After a write of one part. The key is undef if it is not known.
        State with_part(std::optional<Value> key, Value part) const;
    };

    void visit_op(uint32_t index) override;
    void visit_phi(const Ssa::Phi& phi, std::span<const Name> sources) override;
    void visit_pi(const Ssa::Pi& pi) override { update(pi.name, states_[pi.source]); }
    std::optional<uint32_t> only_successor(uint32_t index) const override;

    void update(Name name, State found);
    State operand(OperandKind kind, uint32_t number, Name name) const;
    State op1(uint32_t index) const;
    State op2(uint32_t index) const;
    State written_variable(uint32_t index) const;
    State result(uint32_t index) const;
    State call_result(uint32_t index) const;

    const Analysis& analysis_;
    Escapes escapes_;
    std::vector<State> states_; ///< By name.
    std::vector<bool> is_evaluated_;
};

} // namespace zou::optimizer
