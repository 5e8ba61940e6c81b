#include "optimizer/op_types.h"

#include "optimizer/call_graph.h"
#include "optimizer/operator_types.h"
#include "runtime/symbols.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

using enum Opcode;

/// No string or array is longer.
constexpr int64_t longest = UINT32_MAX;

Inferred any_value() { return Inferred::of(may::any_value); }

Inferred negated(std::optional<bool> outcome) { return outcome ? boolean(!*outcome) : boolean(); }

Inferred has_type(const Inferred& value, TypeMask types) {
    return !value.may_be(types)                        ? boolean(false)
           : value.is(types) && types != may::resource ? boolean(true)
                                                       : boolean();
}

Inferred element_of(const Inferred& container) {
    if (container.may_be(may::object) || (container.elements & may::reference)) return any_value();
    return Inferred{container.elements | (container.types & may::string), container.elements} & may::any_value;
}

/// After `$container[...] = $element`.
Inferred with_element(const Inferred& container, const Inferred& element) {
    const bool becomes_array = container.may_be(may::undef | may::null | may::be_false | may::array);
    const Inferred array{may::array, container.elements | element.types | element.elements};
    return (container & (may::object | may::string)) | (becomes_array ? array : Inferred());
}

Inferred stepped(Opcode opcode, const Inferred& old) {
    return old.is(may::number) ? arithmetic_result(operator_of_step(opcode), old, Inferred::between(1, 1))
                               : any_value();
}

Inferred cast_result(Tag target, const Inferred& value) {
    const TypeMask types = may::from_mask(type_mask::of(target));
    if (target == Tag::Bool) return boolean(value.truth());
    return value.is(types) ? value : Inferred::of(types);
}

Inferred parameter(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const ParameterDef& def = analysis.body.def->parameters[op.op1 - 1];
    if (op.opcode == RECV_VARIADIC) return Inferred::of(may::array);
    if (def.modifiers & modifier::by_reference) return Inferred::shared();
    const Inferred declared = Inferred::declared(def.type);
    // A default that is a literal is taken unchecked.
    return op.opcode == RECV_INIT && !def.default_value.is_deferred() ? declared | analysis.op2(index) : declared;
}

/// A subclass must keep the type of a property, unless that is virtual, and `__get` must keep to it too.
Inferred property(const Analysis& analysis, uint32_t index, bool is_static) {
    const Op& op = analysis.body.ops[index];
    const Scope& scope = analysis.scope;
    const auto [name_kind, name] = is_static ? std::pair(op.op1_kind, op.op1) : std::pair(op.op2_kind, op.op2);
    const bool is_own = is_static ? op.op2_kind == OperandKind::Unused && scope.class_of(op.op2_kind, op.op2, "")
                                  : op.op1_kind == OperandKind::Unused && scope.has_this;
    if (!is_own || name_kind != OperandKind::Const || !analysis.body.literals[name].is_string()) return any_value();
    const PropertyDef* def = find_property(*scope.self, analysis.body.text(name));
    if (!def || def->get_hook || def->set_hook || (def->modifiers & modifier::is_virtual) ||
        ((def->modifiers & modifier::is_static) != 0) != is_static)
        return any_value();
    return Inferred::declared(def->type);
}

Inferred builtin_result(const Function* builtin) {
    return builtin->is(modifier::by_reference) ? Inferred::shared() : Inferred::declared(builtin->return_type);
}

Inferred call_result(const Analysis& analysis, uint32_t index) {
    const Calls::Site& site = analysis.calls.around(index);
    if (!site.callee || analysis.body.ops[site.start].opcode == NEW) return Inferred::shared();
    if (site.callee.builtin) return builtin_result(site.callee.builtin);
    const FunctionDef& def = *site.callee.user;
    Inferred result;
    if (site.is_exact && analysis.uses_call_graph) {
        CallGraph& graph = CallGraph::of(*def.unit);
        result = graph.result_of(graph.number_of(def));
    } else {
        // An override may return by reference, and then through the type of what it returns.
        result = site.is_exact ? Inferred::result_of(def) : Inferred::declared(def.return_type);
    }
    if (result.klass.is_late_static && site.owner && result.klass.name.empty()) result.klass.name = site.owner->name;
    result.klass.is_late_static &= site.keeps_late_static;
    return result;
}

Inferred new_object(const Analysis& analysis, const Op& op) {
    if (op.op1_kind == OperandKind::Const && analysis.body.literals[op.op1].is_string())
        return Inferred::instance({analysis.body.text(op.op1)});
    const uint32_t fetch = op.op1 & class_fetch::kind_mask;
    if (op.op1_kind != OperandKind::Unused || fetch == class_fetch::parent) return Inferred::instance({});
    const ClassDef* self = analysis.scope.self;
    return Inferred::instance({self ? self->name.view() : "", fetch == class_fetch::late_static});
}

Inferred this_object(const Scope& scope) {
    return Inferred::instance({scope.self ? scope.self->name.view() : "", true});
}

Inferred array_literal(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const Inferred before =
        op.opcode == INIT_ARRAY ? Inferred{may::array} : analysis.inferred[analysis.ssa.uses[index].result];
    if (op.op1_kind == OperandKind::Unused) return before;
    const Inferred added = analysis.op1(index).when_read();
    if (op.opcode == ADD_ARRAY_UNPACK) return before | (added.is(may::array) ? added : Inferred::of(may::array));
    return with_element(before, op.extended & op_flag::by_reference ? Inferred::shared() : added);
}

Inferred checked_result(const Analysis& analysis, const Inferred& value) {
    const TypeDef& type = analysis.body.def->return_type;
    return passes_check(value, type, analysis.scope) ? value : Inferred::declared(type);
}

/// Of the opcodes that give a boolean.
std::optional<Inferred> test_result(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const auto first = [&] { return analysis.op1(index).when_read(); };
    if (is_between(op.opcode, IS_IDENTICAL, IS_SMALLER_OR_EQUAL))
        return comparison_result(op.opcode, first(), analysis.op2(index).when_read());
    switch (op.opcode) {
    case BOOL:
    case JMPZ_EX:
    case JMPNZ_EX: return boolean(first().truth());
    case BOOL_NOT: return negated(first().truth());
    case TYPE_CHECK: return has_type(first(), may::from_mask(op.extended));
    case INSTANCEOF: return first().may_be(may::object) ? boolean() : boolean(false);
    case ISSET_ISEMPTY_CV:
        return op.extended & op_flag::is_empty ? negated(first().truth()) : has_type(first(), ~may::null);
    case BOOL_XOR:
    case CASE:
    case CASE_STRICT:
    case DEFINED:
    case IN_ARRAY:
    case ARRAY_KEY_EXISTS:
    case ASSERT_CHECK: return boolean();
    default:
        return is_between(op.opcode, ISSET_ISEMPTY_VAR, ISSET_ISEMPTY_THIS) ? std::optional(boolean()) : std::nullopt;
    }
}

} // namespace

bool passes_check(const Inferred& value, const TypeDef& type, const Scope& scope) {
    using namespace type_mask;
    if (!type.is_present()) return true;
    const auto is_a = [&](std::string_view name) { return scope.file.is_subtype(value.klass.name, name, scope.self); };
    const auto is_all = [&](const TypeDef::Intersection& names) { return std::ranges::all_of(names, is_a); };
    TypeMask accepted = may::from_mask(type.mask) | (type.mask & iterable ? array : 0);
    if (value.may_be(object & ~accepted) &&
        (((type.mask & late_static) && value.klass.is_late_static) || ((type.mask & iterable) && is_a("Traversable")) ||
         ((type.mask & callable) && is_a("Closure")) || std::ranges::any_of(type.classes, is_all)))
        accepted |= object;
    return value.is(accepted | may::reference);
}

Inferred result_of(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const auto first = [&] { return analysis.op1(index).when_read(); };
    if (const std::optional<Inferred> outcome = test_result(analysis, index)) return *outcome;
    if (is_between(op.opcode, ADD, POW) || op.opcode == SPACESHIP)
        return arithmetic_result(op.opcode, first(), analysis.op2(index).when_read());
    if (is_call(op.opcode)) return call_result(analysis, index);
    if (is_frameless_call(op.opcode)) return builtin_result(find_builtin_function(analysis.body.text(op.extended)));
    switch (op.opcode) {
    case BW_NOT:
        return first().may_be(may::object) ? any_value() : Inferred{may::integer | (first().types & may::string)};
    case CAST: return cast_result(static_cast<Tag>(op.extended), first());
    case FAST_CONCAT:
    case ROPE_INIT:
    case ROPE_ADD:
    case ROPE_END:
    case FETCH_CLASS_NAME:
    case GET_CLASS:
    case GET_CALLED_CLASS:
    case GET_TYPE: return {may::string};
    case STRLEN:
    case FUNC_NUM_ARGS: return Inferred::between(0, longest);
    case COUNT: return first().may_be(may::object) ? Inferred{may::integer} : Inferred::between(0, longest);
    case QM_ASSIGN:
    case FE_RESET_R:
    case POST_INC:
    case POST_DEC: return first();
    case COPY_TMP: return analysis.op1(index);
    case COALESCE:
    case JMP_SET: return first() & ~may::null;
    case JMP_NULL:
        return static_cast<NullChain>(op.extended & ~op_flag::quiet) == NullChain::Expression ? Inferred{may::null}
                                                                                              : boolean();
    case ASSIGN:
    case ASSIGN_OP:
    case PRE_INC:
    case PRE_DEC: return op1_after(analysis, index).when_read();
    case FETCH_DIM_R:
    case FETCH_DIM_IS:
    case FETCH_LIST_R: return element_of(first()) | Inferred{may::null};
    case FE_FETCH_R: return first().may_be(may::object) ? any_value() : Inferred{may::integer | may::string};
    case FETCH_OBJ_R: return property(analysis, index, false);
    case FETCH_OBJ_IS: return property(analysis, index, false) | Inferred{may::null};
    case FETCH_STATIC_PROP_R: return property(analysis, index, true);
    case INIT_ARRAY:
    case ADD_ARRAY_ELEMENT:
    case ADD_ARRAY_UNPACK: return array_literal(analysis, index);
    case FUNC_GET_ARGS:
    case FETCH_GLOBALS: return Inferred::of(may::array);
    case NEW: return new_object(analysis, op);
    case FETCH_THIS: return this_object(analysis.scope);
    case CLONE: return op.op1_kind == OperandKind::Unused ? this_object(analysis.scope) : first() & may::object;
    case DECLARE_LAMBDA_FUNCTION:
    case CALLABLE_CONVERT: return Inferred::instance({"Closure"});
    case RECV:
    case RECV_INIT:
    case RECV_VARIADIC: return parameter(analysis, index);
    case VERIFY_RETURN_TYPE: return checked_result(analysis, first());
    // These give no value, or may leave a variable as it was.
    case CATCH:
    case FETCH_CLASS:
    case DECLARE_ANON_CLASS:
    case BEGIN_SILENCE:
    case FAST_CALL: return Inferred::of(may::anything);
    default: return gives_place(op.opcode) ? Inferred::of(may::anything) : any_value();
    }
}

Inferred op1_after(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const Inferred old = analysis.op1(index);
    const auto second = [&] { return analysis.op2(index).when_read(); };
    if (op.opcode == UNSET_CV) return {may::undef};
    if (op.opcode == VERIFY_RETURN_TYPE && is_temporary(op.op1_kind) &&
        !(analysis.body.def->modifiers & modifier::by_reference))
        return checked_result(analysis, old.when_read());
    if (old.may_be(may::reference)) return op.opcode == ASSIGN ? Inferred::shared() : old | Inferred::shared();
    switch (op.opcode) {
    case ASSIGN: return second();
    case ASSIGN_OP: return arithmetic_result(static_cast<Opcode>(op.extended), old.when_read(), second());
    case PRE_INC:
    case PRE_DEC:
    case POST_INC:
    case POST_DEC: return stepped(op.opcode, old.when_read());
    case ASSIGN_DIM: return with_element(old, analysis.op1(index + 1).when_read());
    case ASSIGN_DIM_OP: return with_element(old, any_value());
    case FETCH_DIM_W:
    case FETCH_DIM_RW: return with_element(old, Inferred::shared());
    case FETCH_DIM_FUNC_ARG:
    case FETCH_DIM_UNSET:
    case SEND_UNPACK: return old | old.when_read() | with_element(old, Inferred::shared());
    case UNSET_DIM: return old | old.when_read();
    case ASSIGN_OBJ: return old & may::object;
    case VERIFY_RETURN_TYPE: return checked_result(analysis, old.when_read());
    case BIND_STATIC:
        if (!(op.extended & op_flag::by_reference)) return Inferred::of(may::any_value | may::undef);
        [[fallthrough]];
    default: return old | Inferred::shared();
    }
}

Inferred op2_after(const Analysis& analysis, uint32_t index) {
    const Op& op = analysis.body.ops[index];
    const Inferred old = op.op2_kind == OperandKind::Cv ? analysis.op2(index) : Inferred();
    // At its end a loop leaves the variable as it was.
    return old | (op.opcode == FE_FETCH_R ? element_of(analysis.op1(index).when_read()) : Inferred::shared());
}

} // namespace zou::optimizer
