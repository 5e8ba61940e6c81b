#include "optimizer/constraints.h"

#include "optimizer/inferred.h"

namespace zou::optimizer {

namespace {

using enum Opcode;
using Kind = Ssa::Constraint::Kind;

constexpr TypeMask nothing = may::undef | may::null;

class Finder {
public:
    Finder(const Body& body, FunctionRef<void(const EdgeConstraint&)> visit, uint32_t if_true, uint32_t if_false)
        : body_(body), visit_(visit), if_true_(if_true), if_false_(if_false) {}

    void split(OperandKind kind, uint32_t variable, TypeMask when_true, TypeMask when_false) const {
        if (kind != OperandKind::Cv) return;
        if (~when_true & may::anything) visit_({variable, if_true_, {.types = when_true & may::anything}});
        if (~when_false & may::anything) visit_({variable, if_false_, {.types = when_false & may::anything}});
    }

    void split_by_truth(const Op& op) const { split(op.op1_kind, op.op1, ~(nothing | may::be_false), ~may::be_true); }

    void follow_test(uint32_t index) {
        const Op& test = body_.ops[index];
        switch (test.opcode) {
        case TYPE_CHECK: {
            const TypeMask types = may::from_mask(test.extended) | (test.extended & may::null ? may::undef : 0);
            // A closed resource fails `is_resource`.
            return split(test.op1_kind, test.op1, types, types == may::resource ? may::anything : ~types);
        }
        case ISSET_ISEMPTY_CV:
            if (!(test.extended & op_flag::is_empty)) return split(test.op1_kind, test.op1, ~nothing, nothing);
            std::swap(if_true_, if_false_);
            return split_by_truth(test);
        case INSTANCEOF:
            if (test.op2_kind != OperandKind::Const) return split(test.op1_kind, test.op1, may::object, may::anything);
            if (test.op1_kind == OperandKind::Cv)
                visit_({test.op1, if_true_, {.kind = Kind::Instance, .bound_literal = test.op2}});
            return;
        case IS_NOT_IDENTICAL: std::swap(if_true_, if_false_); [[fallthrough]];
        case IS_IDENTICAL: return relate(index, true, if_true_, Kind::Identical, 0);
        case IS_SMALLER:
        case IS_SMALLER_OR_EQUAL: {
            const int gap = test.opcode == IS_SMALLER;
            relate(index, true, if_true_, Kind::AtMost, -gap);
            relate(index, false, if_true_, Kind::AtLeast, gap);
            relate(index, true, if_false_, Kind::AtLeast, 1 - gap);
            return relate(index, false, if_false_, Kind::AtMost, gap - 1);
        }
        default: return;
        }
    }

private:
    /// Constrains one operand of a comparison by the other.
    void relate(uint32_t index, bool is_first, uint32_t to, Kind kind, int offset) const {
        const Op& test = body_.ops[index];
        const auto [own_kind, own] = is_first ? std::pair(test.op1_kind, test.op1) : std::pair(test.op2_kind, test.op2);
        const auto [other_kind, other] =
            is_first ? std::pair(test.op2_kind, test.op2) : std::pair(test.op1_kind, test.op1);
        if (own_kind != OperandKind::Cv || (other_kind == own_kind && other == own)) return;
        EdgeConstraint found{own, to, {kind, static_cast<int8_t>(offset)}};
        if (other_kind == OperandKind::Const)
            found.constraint.bound_literal = other;
        else
            found.bound = {index, is_first ? &Ssa::Operands::op2 : &Ssa::Operands::op1};
        visit_(found);
    }

    const Body& body_;
    FunctionRef<void(const EdgeConstraint&)> visit_;
    uint32_t if_true_, if_false_;
};

} // namespace

void for_each_constraint(const Body& body, const FlowGraph& graph, uint32_t block,
                         FunctionRef<void(const EdgeConstraint&)> visit) {
    const uint32_t index = graph.blocks[block].end - 1;
    const Op& jump = body.ops[index];
    const JumpField field = jump_field(jump);
    if (!field) return;
    const uint32_t taken = graph.block_of[jump.*field], next = block + 1;
    if (taken == next) return;
    const bool jumps_if_false = jump.opcode == JMPZ || jump.opcode == JMPZ_EX;
    Finder finder(body, visit, jumps_if_false ? next : taken, jumps_if_false ? taken : next);

    if (jump.opcode == COALESCE) return finder.split(jump.op1_kind, jump.op1, ~nothing, nothing);
    if (jump.opcode == JMP_NULL) return finder.split(jump.op1_kind, jump.op1, nothing, ~nothing);
    if (jump.opcode == FE_FETCH_R) return finder.split(jump.op2_kind, jump.op2, may::anything, ~may::undef);
    if (!is_between(jump.opcode, JMPZ, JMP_SET)) return;
    finder.split_by_truth(jump);
    if (!is_temporary(jump.op1_kind) || index == graph.blocks[block].first) return;
    if (const Op& test = body.ops[index - 1]; is_temporary(test.result_kind) && test.result == jump.op1)
        finder.follow_test(index - 1);
}

} // namespace zou::optimizer
