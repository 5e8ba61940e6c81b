#include "optimizer/effects.h"

#include "optimizer/operator_types.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

constexpr TypeMask key = may::integer | may::string;
/// Converting NAN warns, so floats are not among them.
constexpr TypeMask printable = may::null | may::boolean | key;

/// Whether an element can be added without a key: nothing before it has had one, which might be the largest int.
bool is_list_so_far(const Analysis& analysis, uint32_t index) {
    const Ssa::Version& before = analysis.ssa.versions[analysis.ssa.uses[index].result];
    if (before.source != Ssa::Version::Source::Op) return false;
    const Op& previous = analysis.body.ops[before.index];
    // One that follows another without a key is silent only along with that.
    return previous.opcode != ADD_ARRAY_UNPACK && previous.op2_kind == OperandKind::Unused;
}

} // namespace

bool is_silent(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const Inferred first = analysis.op1(index), second = analysis.op2(index);
    const bool are_defined = !first.may_be(may::undef) && !second.may_be(may::undef);
    if (is_between(op.opcode, ADD, POW) || is_between(op.opcode, IS_IDENTICAL, SPACESHIP) || op.opcode == BOOL_XOR)
        return are_defined && is_silent(op.opcode, first, second);
    switch (op.opcode) {
    case FAST_CONCAT: return (first | second).is(printable);
    case ROPE_INIT:
    case ROPE_ADD:
    case ROPE_END: return second.is(printable);
    case BW_NOT: return first.is(key);
    case BOOL:
    case BOOL_NOT: return !first.may_be(may::undef | may::floating);
    case ISSET_ISEMPTY_CV: return !(op.extended & op_flag::is_empty) || !first.may_be(may::floating);
    case CAST: {
        const auto target = static_cast<Tag>(op.extended);
        return first.is(may::from_mask(type_mask::of(target)) | (target == Tag::Object ? 0 : printable & ~may::string));
    }
    case INSTANCEOF: return op.op2_kind == OperandKind::Const && !first.may_be(may::undef);
    case IN_ARRAY: return op.extended ? !first.may_be(may::undef) : first.is(printable);
    case QM_ASSIGN:
    case CHECK_VAR:
    case TYPE_CHECK:
    case GET_TYPE:
    case FREE: return !first.may_be(may::undef);
    case STRLEN: return first.is(may::string);
    case COUNT: return first.is(may::array);
    case FETCH_DIM_IS: return first.is(may::array) && second.is(key);
    case ISSET_ISEMPTY_DIM_OBJ: return first.is(may::array) && second.is(key) && !(op.extended & op_flag::is_empty);
    case ARRAY_KEY_EXISTS: return first.is(key) && second.is(may::array);
    case INIT_ARRAY:
    case ADD_ARRAY_ELEMENT:
        if (op.op1_kind == OperandKind::Unused) return true;
        if ((op.extended & op_flag::by_reference) || first.may_be(may::undef)) return false;
        return op.op2_kind != OperandKind::Unused ? second.is(key)
                                                  : op.opcode == INIT_ARRAY || is_list_so_far(analysis, index);
    case ASSIGN: return first.is_inert() && !second.may_be(may::undef);
    case UNSET_CV: return first.is_inert();
    case ASSIGN_OP:
        return are_defined && first.is_inert() && is_silent(static_cast<Opcode>(op.extended), first, second);
    case ASSIGN_DIM:
        return first.is(may::array) && first.is_inert() && second.is(key) &&
               !analysis.op1(index + 1).may_be(may::undef);
    case PRE_INC:
    case PRE_DEC:
    case POST_INC:
    case POST_DEC: return first.is(may::number);
    case FETCH_THIS: return analysis.scope.has_this;
    case FUNC_NUM_ARGS:
    case NOP: return true;
    default: return false;
    }
}

} // namespace zou::optimizer
