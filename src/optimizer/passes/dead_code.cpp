// Marks the instructions that have an effect, and all that they use, and removes the others.
//
// The moment at which a value is released is an effect too. So nothing goes that handles an object or a resource, or
// that overwrites a string or an array, or may make one grow in a loop: `memory_limit` would show it. Nor does any
// write to a parameter, which backtraces show.
#include "optimizer/effects.h"
#include "optimizer/escape.h"
#include "optimizer/passes.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

using enum Opcode;
using Source = Ssa::Version::Source;

class Sweeper {
public:
    Sweeper(Draft& draft, const Analysis& analysis)
        : draft_(draft), ops_(draft.ops), analysis_(analysis), ssa_(analysis.ssa), escapes_(analysis),
          is_optional_(ops_.size()), is_live_(ops_.size()), is_needed_(ssa_.versions.size()) {}

    bool run() {
        for (uint32_t index = 0; index < ops_.size(); ++index) {
            if (ops_[index].opcode == OP_DATA) continue;
            is_optional_[index] = analysis_.graph.blocks[analysis_.graph.block_of[index]].is_reachable && may_go(index);
            if (!is_optional_[index]) mark_live(index);
            // A temporary that several branches set stays, to be freed.
            for (const Operand& operand : operands_of(index))
                if (is_temporary(operand.kind) && ssa_.versions[operand.name].source == Source::Phi) need(operand.name);
        }
        while (!pending_.empty()) {
            const Name name = pending_.back();
            pending_.pop_back();
            if (ssa_.versions[name].source == Source::Op) mark_live(ssa_.versions[name].index);
            ssa_.for_each_source(name, analysis_.graph, [&](Name source) { need(source); });
        }
        bool has_changed = remove_unseen_object();
        for (uint32_t index = 0; index < ops_.size(); ++index)
            if (is_optional_[index] && !is_live_[index]) has_changed |= sweep(index);
        return draft_.settle_if(has_changed);
    }

private:
    struct Operand {
        OperandKind kind;
        uint32_t number;
        Name name;
    };

    std::array<Operand, 3> operands_of(uint32_t index) const {
        const Op& op = ops_[index];
        Operand data{};
        if (describe(op.opcode).has(effect::has_data))
            data = {ops_[index + 1].op1_kind, ops_[index + 1].op1, ssa_.uses[index + 1].op1};
        return {{{op.op1_kind, op.op1, ssa_.uses[index].op1}, {op.op2_kind, op.op2, ssa_.uses[index].op2}, data}};
    }

    /// Whether a temporary is sure to go if its reader goes.
    bool goes_with_reader(Name name) const {
        const Ssa::Version& version = ssa_.versions[name];
        return version.source == Source::Op && is_optional_[version.index] && !ssa_.definitions[version.index].op1 &&
               ssa_.users_of(name).size() == 1;
    }

    bool may_go(uint32_t index) const {
        const Op& op = ops_[index];
        const Ssa::Operands &uses = ssa_.uses[index], &definitions = ssa_.definitions[index];
        const bool is_confined_write =
            op.opcode == ASSIGN_OBJ && escapes_.is_confined(uses.op1) && analysis_.op1(index).is(may::object);
        if (!is_confined_write && !is_silent(analysis_, index)) return false;
        if (op.opcode == FREE && (op.extended || ssa_.users_of(uses.op1).size() != 1)) return false;

        if (may_write_op1(draft_.def(), op)) {
            const bool overwrites = op.opcode == ASSIGN || op.opcode == UNSET_CV;
            const bool affects_memory = overwrites || !draft_.loop_starts.empty();
            if (!definitions.op1 || op.op1 < draft_.def().parameters.size() ||
                !analysis_.inferred[definitions.op1].is_inert() ||
                (affects_memory && !analysis_.op1(index).is(may::uncounted)))
                return false;
        }

        if (definitions.result && !analysis_.inferred[definitions.result].is_inert()) return false;
        const Name earlier_parts = op.opcode == ROPE_ADD || op.opcode == ROPE_END ? uses.op1 : uses.result;
        if (earlier_parts && !goes_with_reader(earlier_parts)) return false;
        // There is room for one FREE in its place.
        return std::ranges::count_if(operands_of(index), [&](const Operand& operand) {
                   return is_temporary(operand.kind) && !goes_with_reader(operand.name);
               }) <= 1;
    }

    void need(Name name) {
        if (!name || is_needed_[name]) return;
        is_needed_[name] = true;
        pending_.push_back(name);
    }

    void mark_live(uint32_t index) {
        if (is_live_[index]) return;
        is_live_[index] = true;
        const bool overwrites = ops_[index].opcode == ASSIGN || ops_[index].opcode == UNSET_CV;
        const auto [first, second, data] = operands_of(index);
        for (const Name name : {overwrites && first.kind == OperandKind::Cv ? 0 : first.name, second.name, data.name,
                                ssa_.uses[index].result})
            need(name);
    }

    bool is_still_set(Name name) const {
        const Ssa::Version& version = ssa_.versions[name];
        return version.source != Source::Op || is_live_[version.index];
    }

    bool sweep(uint32_t index) {
        const Op old = ops_[index];
        const std::array<Operand, 3> operands = operands_of(index);
        draft_.remove(index);
        for (const auto [kind, number, name] : operands) {
            if (!is_temporary(kind) || !is_still_set(name)) continue;
            ops_[index] = {.opcode = FREE, .op1_kind = kind, .op1 = number, .line = old.line};
            return old.opcode != FREE;
        }
        return true;
    }

    /// An object's id comes from a list to which it returns. So an object can only be left unmade if no other is made
    /// or freed while it lives, and nothing is thrown.
    bool remove_unseen_object() {
        const auto made = static_cast<uint32_t>(std::ranges::find(ops_, NEW, &Op::opcode) - ops_.begin());
        if (made == ops_.size() || !escapes_.is_confined(ssa_.definitions[made].result) || !draft_.loop_starts.empty())
            return false;
        const Name held = ssa_.definitions[made + 2].op1;
        if (!ssa_.users_of(held).empty()) return false;
        for (Name name = 1; name < ssa_.versions.size(); ++name) {
            const bool is_argument = ssa_.versions[name].source == Source::Entry;
            if (!is_argument && name != held && name != ssa_.definitions[made].result &&
                !analysis_.inferred[name].is_inert())
                return false;
        }
        for (uint32_t index = made + 3; index < ops_.size(); ++index) {
            const bool returns = ops_[index].opcode == RETURN && !analysis_.op1(index).may_be(may::undef);
            if (!returns && !is_silent(analysis_, index)) return false;
        }
        for (uint32_t index = made; index < made + 3; ++index) draft_.remove(index);
        return true;
    }

    Draft& draft_;
    std::vector<Op>& ops_;
    const Analysis& analysis_;
    const Ssa& ssa_;
    Escapes escapes_;
    std::vector<bool> is_optional_, is_live_; ///< By instruction.
    std::vector<bool> is_needed_;             ///< By name.
    std::vector<Name> pending_;
};

} // namespace

bool remove_dead_code(Draft& draft, const Analysis& analysis) { return Sweeper(draft, analysis).run(); }

} // namespace zou::optimizer
