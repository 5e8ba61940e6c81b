// Types and ranges of all names. They only grow until nothing changes; a range that keeps growing at a phi is widened
// to almost all ints. Two more rounds from that sound result then take back what the widening gave away.
#include "optimizer/analysis.h"
#include "optimizer/op_types.h"
#include "optimizer/solver.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

using Kind = Ssa::Constraint::Kind;

/// It stops one short first, where a counter that is tested after its step does not overflow.
Range widened(Range old, Range grown) {
    return {grown.min < old.min ? std::min(grown.min, INT64_MIN + 1) : old.min,
            grown.max > old.max ? std::max(grown.max, INT64_MAX - 1) : old.max};
}

Inferred within(Inferred value, Range range) {
    if (!value.may_be(may::integer)) return value;
    value.range = {std::max(value.range.min, range.min), std::min(value.range.max, range.max)};
    return value.range.min <= value.range.max ? value : value & ~may::integer;
}

class TypeSolver : public Solver {
public:
    explicit TypeSolver(Analysis& analysis)
        : Solver(analysis.body, analysis.graph, analysis.ssa), analysis_(analysis), inferred_(analysis.inferred),
          growths_(analysis.ssa.phis.size()) {}

    void run() {
        for (Name name = 1; name < inferred_.size(); ++name) {
            const Ssa::Version& version = analysis_.ssa.versions[name];
            if (version.source != Ssa::Version::Source::Entry) continue;
            const bool is_parameter = version.variable < analysis_.body.def->parameters.size();
            inferred_[name] = Inferred::of(is_parameter ? may::anything : may::undef);
        }
        solve();
        is_narrowing_ = true;
        for (int round = 0; round < 2 && has_widened_; ++round) visit_all();
    }

private:
    void update(Name name, const Inferred& found) {
        if (!name) return;
        const Inferred next = is_narrowing_ ? found : inferred_[name] | found;
        if (std::exchange(inferred_[name], next) != next) revisit_users(name);
    }

    void visit_op(uint32_t index) override {
        const auto [op1, op2, result] = analysis_.ssa.definitions[index];
        if (!op1 && !op2 && !result) return;
        // An operand without any value shows that control does not come here.
        const auto [first, second, third] = analysis_.ssa.uses[index];
        for (const Name used : {first, second, third})
            if (used && !inferred_[used].types) return;
        if (op1) update(op1, op1_after(analysis_, index));
        if (op2) update(op2, op2_after(analysis_, index));
        if (result) update(result, result_of(analysis_, index));
    }

    void visit_phi(const Ssa::Phi& phi, std::span<const Name> sources) override {
        constexpr uint8_t growths_before_widening = 1;
        const Inferred& old = inferred_[phi.name];
        Inferred joined = is_narrowing_ ? Inferred() : old;
        for (const Name source : sources) joined = joined | inferred_[source];
        if (!is_narrowing_ && old.may_be(may::integer) && joined.range != old.range) {
            uint8_t& growths = growths_[analysis_.ssa.versions[phi.name].index];
            has_widened_ |= growths == growths_before_widening;
            growths < growths_before_widening ? void(++growths) : void(joined.range = widened(old.range, joined.range));
        }
        update(phi.name, joined);
    }

    void visit_pi(const Ssa::Pi& pi) override {
        const Inferred& source = inferred_[pi.source];
        update(pi.name, source.may_be(may::reference) ? source : constrained(source, pi.constraint));
    }

    Inferred constrained(const Inferred& value, const Ssa::Constraint& constraint) const {
        if (constraint.kind == Kind::Types) return value & constraint.types;
        const Body& body = analysis_.body;
        if (constraint.kind == Kind::Instance) {
            Inferred object = value & may::object;
            if (object.types && body.literals[*constraint.bound_literal].is_string())
                object.klass.name = body.text(*constraint.bound_literal);
            return object;
        }
        const Inferred bound = analysis_
                                   .operand(constraint.bound_literal ? OperandKind::Const : OperandKind::Cv,
                                            constraint.bound_literal.value_or(0), constraint.bound)
                                   .when_read();
        if (!bound.types) return {};
        if (constraint.kind == Kind::Identical)
            return within(value & (bound.types | (bound.may_be(may::null) ? may::undef : 0)), bound.range);
        if (!bound.is(may::integer)) return value;
        const bool is_upper = constraint.kind == Kind::AtMost;
        int64_t limit = 0;
        if (__builtin_add_overflow(is_upper ? bound.range.max : bound.range.min, constraint.offset, &limit))
            return value & ~may::integer;
        return within(value, is_upper ? Range{INT64_MIN, limit} : Range{limit, INT64_MAX});
    }

    const Analysis& analysis_;
    std::vector<Inferred>& inferred_;
    std::vector<uint8_t> growths_; ///< By phi.
    bool has_widened_ = false, is_narrowing_ = false;
};

} // namespace

void infer_types(Analysis& analysis) { TypeSolver(analysis).run(); }

} // namespace zou::optimizer
