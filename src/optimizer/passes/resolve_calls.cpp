// Where the callee is known, decides now how each argument is passed, rather than at every call. A variable that is
// known to go by value cannot become a reference, which is what lets data flow keep its type.
#include "base/ascii.h"
#include "optimizer/callees.h"
#include "optimizer/passes.h"
#include "value/string.h"

namespace zou::optimizer {

namespace {

using enum Opcode;
using compiler::Passing;

Passing passing_of(const Target& target, const Op& send) {
    if (send.op2_kind != OperandKind::Unused) return Passing::Unknown; // An override may rename a parameter.
    const FunctionDef* user = target.callee.user;
    const bool may_be_added =
        user && !target.is_exact && send.op2 > user->parameters.size() && !(user->modifiers & modifier::variadic);
    return may_be_added ? Passing::Unknown : target.callee.passing(send.op2 - 1);
}

Opcode read_form(Opcode fetch) {
    switch (fetch) {
    case FETCH_FUNC_ARG: return FETCH_R;
    case FETCH_DIM_FUNC_ARG: return FETCH_DIM_R;
    case FETCH_OBJ_FUNC_ARG: return FETCH_OBJ_R;
    case FETCH_STATIC_PROP_FUNC_ARG: return FETCH_STATIC_PROP_R;
    default: return NOP;
    }
}

class Resolver {
public:
    explicit Resolver(Draft& draft) : draft_(draft), calls_(draft.body(), Scope(draft.def())) {}

    bool run() {
        bool has_changed = false;
        for (uint32_t index = 0; index < draft_.ops.size(); ++index) {
            const Opcode before = draft_.ops[index].opcode;
            if (!is_between(before, INIT_FCALL, DO_FCALL_BY_NAME) || !calls_.around(index).callee) continue;
            resolve(index, calls_.around(index));
            has_changed |= draft_.ops[index].opcode != before;
        }
        return draft_.settle_if(has_changed);
    }

private:
    void resolve(uint32_t index, const Calls::Site& site) {
        Op& op = draft_.ops[index];
        const auto is_passed = [&](Passing wanted) { return passing_of(site, op) == wanted; };
        switch (op.opcode) {
        case INIT_FCALL_BY_NAME:
        case INIT_NS_FCALL_BY_NAME:
            op.opcode = INIT_FCALL;
            return draft_.set_literal(op, Position::Op2, intern(to_lower(site.callee.user->name)));
        case SEND_VAL_EX:
            if (is_passed(Passing::Value)) op.opcode = SEND_VAL;
            return;
        case SEND_VAR_EX:
            if (is_passed(Passing::Reference)) op.opcode = SEND_REF;
            [[fallthrough]];
        case SEND_VAR_NO_REF_EX:
            if (is_passed(Passing::Value)) op.opcode = SEND_VAR;
            return;
        case CHECK_FUNC_ARG:
            if (is_passed(Passing::Value)) fetch_by_value(index, site);
            return;
        case DO_FCALL:
        case DO_FCALL_BY_NAME:
            if (site.is_exact && site.callee.user && !site.callee.may_complain() &&
                draft_.ops[site.start].opcode != NEW)
                op.opcode = DO_UCALL;
            return;
        default: return;
        }
    }

    void fetch_by_value(uint32_t check, const Calls::Site& site) {
        std::vector<Op*> fetches;
        uint32_t index = check + 1;
        for (; &calls_.around(index) != &site || draft_.ops[index].opcode != SEND_FUNC_ARG; ++index) {
            Op& op = draft_.ops[index];
            if (&calls_.around(index) != &site || read_form(op.opcode) == NOP) continue;
            if (op.opcode == FETCH_DIM_FUNC_ARG && op.op2_kind == OperandKind::Unused) return; // It is to throw.
            fetches.push_back(&op);
        }
        for (Op* fetch : fetches) {
            if (fetch->opcode != FETCH_FUNC_ARG) fetch->extended = 0;
            fetch->opcode = read_form(fetch->opcode);
        }
        draft_.ops[index].opcode = SEND_VAR;
        draft_.remove(check);
    }

    Draft& draft_;
    Calls calls_;
};

} // namespace

bool resolve_calls(Draft& draft) { return Resolver(draft).run(); }

} // namespace zou::optimizer
