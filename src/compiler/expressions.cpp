// Operators, constants, arrays and the other expressions that are neither variables, assignments nor calls.
#include "compiler/function_compiler.h"
#include "runtime/conversions.h"

#include <cmath>

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

namespace {

/// What `=== $value` checks, if that is only a type.
TypeMask identity_type(const Operand& operand) {
    if (!operand.is_constant()) return 0;
    if (operand.value.is_bool()) return operand.value.as_bool() ? type_mask::only_true : type_mask::only_false;
    return operand.value.is_null() ? type_mask::null : 0;
}

TypeMask all_but(TypeMask type) {
    if (type == type_mask::null) return type_mask::mixed & ~type;
    return (type_mask::mixed & ~type_mask::boolean) | (type ^ type_mask::only_true ^ type_mask::only_false);
}

Inclusion inclusion_of(TokenKind token) {
    switch (token) {
    case T_INCLUDE: return Inclusion::Include;
    case T_INCLUDE_ONCE: return Inclusion::IncludeOnce;
    case T_REQUIRE: return Inclusion::Require;
    case T_REQUIRE_ONCE: return Inclusion::RequireOnce;
    default: return Inclusion::Eval;
    }
}

} // namespace

Opcode binary_opcode(TokenKind token) {
    switch (token) {
    case '+': return ADD;
    case '-': return SUB;
    case '*': return MUL;
    case '/': return DIV;
    case '%': return MOD;
    case '.': return CONCAT;
    case '|': return BW_OR;
    case '^': return BW_XOR;
    case T_SL: return SL;
    case T_SR: return SR;
    case T_POW: return POW;
    case T_LOGICAL_XOR: return BOOL_XOR;
    case T_IS_IDENTICAL: return IS_IDENTICAL;
    case T_IS_NOT_IDENTICAL: return IS_NOT_IDENTICAL;
    case T_IS_EQUAL: return IS_EQUAL;
    case T_IS_NOT_EQUAL: return IS_NOT_EQUAL;
    case '<':
    case '>': return IS_SMALLER;
    case T_IS_SMALLER_OR_EQUAL:
    case T_IS_GREATER_OR_EQUAL: return IS_SMALLER_OR_EQUAL;
    case T_SPACESHIP: return SPACESHIP;
    default: return BW_AND;
    }
}

Operand FunctionCompiler::expression(Node& node) {
    source_.line = node.line;
    if (memo_) return memoized(node);
    return node.is_place() || node.is_call() ? variable(node, Fetch::Read) : compute(node);
}

Operand FunctionCompiler::compute(Node& node) {
    switch (node.kind) {
    case Kind::Literal: return Operand::constant(node.value);
    case Kind::Constant: return constant(node);
    case Kind::MagicConstant: {
        const Value value = fold_magic_constant(node);
        return value.is_undef() ? emit_tmp(FETCH_CLASS_NAME, Operand::unused(class_fetch::self))
                                : Operand::constant(value);
    }
    case Kind::ClassConstant: return class_constant(node);
    case Kind::ClassName: return class_name(node);
    case Kind::Array: return array(node);
    case Kind::Interpolation: return interpolation(node);
    case Kind::ShellExec:
        source_.deprecate("The backtick (`) operator is deprecated, use shell_exec() instead");
        return function_call(*source_.tree.make_literal(string("shell_exec").value, node.line),
                             *source_.tree.make(Kind::List, node.line, node.parts<1>()), node.line, Fetch::Read);
    case Kind::New: return instantiation(node);
    case Kind::Assign: return assignment(node);
    case Kind::AssignRef: return reference_assignment(node);
    case Kind::AssignOp: return compound_assignment(node);
    case Kind::AssignCoalesce: return coalescing_assignment(node);
    case Kind::PreStep:
    case Kind::PostStep: return step(node);
    case Kind::Binary: return binary(node);
    case Kind::And:
    case Kind::Or: return logical(node);
    case Kind::Coalesce: return first_or_else(COALESCE, variable(*node.part(0), Fetch::Quiet), *node.part(1));
    case Kind::Instanceof: return instance_of(node);
    case Kind::Unary: return unary(node.token, *node.part(0));
    case Kind::Silence: return silence(*node.part(0));
    case Kind::Cast: return cast(node.token, *node.part(0));
    case Kind::Conditional: return conditional(node);
    case Kind::Match: return match(node);
    case Kind::Isset:
    case Kind::Empty: return isset_or_empty(node);
    case Kind::Include: return include(node);
    case Kind::Print: emit(ECHO, expression(*node.part(0))); return Operand::constant(1);
    case Kind::Throw:
        emit(THROW, expression(*node.part(0)), {}, op_flag::in_expression);
        return Operand::constant(true);
    case Kind::Yield:
    case Kind::YieldFrom: return yield(node);
    case Kind::Closure:
    case Kind::ArrowFunction: return closure(node);
    default: return piped_;
    }
}

/// Converts a constant to a string now, unless that would raise a diagnostic.
Operand FunctionCompiler::as_string(const Operand& operand) {
    if (!operand.is_constant() || operand.value.is_string()) return operand;
    if (operand.value.is_array() || (operand.value.is_float() && std::isnan(operand.value.as_float())))
        return emit_tmp(CAST, operand, {}, static_cast<uint32_t>(Tag::String));
    return Operand::constant(source_.tree.keep(to_string(operand.value)));
}

Operand FunctionCompiler::binary(const Node& node) {
    Operand left = expression(*node.part(0)), right = expression(*node.part(1));
    if (node.token == '>' || node.token == T_IS_GREATER_OR_EQUAL) std::swap(left, right);
    const Opcode opcode = binary_opcode(node.token);
    if (left.is_constant() && right.is_constant())
        if (const Value value = fold_binary(opcode, left.value, right.value); !value.is_undef())
            return Operand::constant(value);

    if (opcode == IS_IDENTICAL || opcode == IS_NOT_IDENTICAL) {
        if (const TypeMask type = identity_type(left.is_constant() ? left : right))
            return emit_tmp(TYPE_CHECK, left.is_constant() ? right : left, {},
                            opcode == IS_IDENTICAL ? type : all_but(type));
    } else if (opcode == CONCAT) {
        left = as_string(left);
        right = as_string(right);
    }
    return emit_tmp(opcode, left, right);
}

Operand FunctionCompiler::unary(TokenKind token, Node& operand_node) {
    const Operand operand = expression(operand_node);
    if (operand.is_constant())
        if (const Value value = fold_unary(token, operand.value); !value.is_undef()) return Operand::constant(value);
    if (token == '!' || token == '~') return emit_tmp(token == '!' ? BOOL_NOT : BW_NOT, operand);
    return emit_tmp(MUL, operand, Operand::constant(token == '-' ? -1 : 1));
}

Operand FunctionCompiler::logical(const Node& node) {
    const auto negation = [&](const Operand& operand) {
        return operand.is_constant() ? fold_unary('!', operand.value) : Value::undef();
    };
    const bool is_or = node.is(Kind::Or);
    const Operand left = expression(*node.part(0));
    if (const Value is_false = negation(left); is_false.is_bool()) {
        if (is_false.as_bool() != is_or) return Operand::constant(is_or);
        const Operand right = expression(*node.part(1));
        return negation(right).is_bool() ? Operand::constant(to_bool(right.value)) : emit_tmp(BOOL, right);
    }
    const Operand result = left.is(OperandKind::Tmp) ? left : new_tmp();
    const uint32_t jump = emit_jump(is_or ? JMPNZ_EX : JMPZ_EX, left, result);
    emit_into(result, BOOL, expression(*node.part(1)));
    point_here(jump);
    return result;
}

Operand FunctionCompiler::conditional(const Node& node) {
    const auto [condition, then, otherwise] = node.parts<3>();
    if (condition->is(Kind::Conditional) && !condition->parenthesized && (then || condition->part(1))) {
        const std::string_view first = condition->part(1) ? "a ? b : " : "a ?: ";
        const std::string_view middle = condition->part(1) ? "c" : "b";
        const std::string_view rest = !then ? " ?: d" : condition->part(1) ? " ? d : e" : " ? c : d";
        fail("Unparenthesized `{0}{1}{2}` is not supported. Use either `({0}{1}){2}` or `{0}({1}{2})`", first, middle,
             rest);
    }
    if (!then) return first_or_else(JMP_SET, expression(*condition), *otherwise);

    const uint32_t to_otherwise = emit_jump(JMPZ, expression(*condition));
    const Operand result = emit_tmp(QM_ASSIGN, expression(*then));
    const uint32_t to_end = emit_jump();
    point_here(to_otherwise);
    emit_into(result, QM_ASSIGN, expression(*otherwise));
    point_here(to_end);
    return result;
}

Operand FunctionCompiler::first_or_else(Opcode test, const Operand& first, Node& otherwise) {
    const Operand result = new_tmp();
    const uint32_t jump = emit_jump(test, first, result);
    emit_into(result, QM_ASSIGN, expression(otherwise));
    point_here(jump);
    return result;
}

Tag target_of_cast(TokenKind token) {
    switch (token) {
    case T_UNSET_CAST: return Tag::Null;
    case T_BOOL_CAST: return Tag::Bool;
    case T_INT_CAST: return Tag::Int;
    case T_DOUBLE_CAST: return Tag::Float;
    case T_STRING_CAST: return Tag::String;
    case T_ARRAY_CAST: return Tag::Array;
    case T_OBJECT_CAST: return Tag::Object;
    default: return Tag::Undef;
    }
}

Operand FunctionCompiler::cast(TokenKind token, Node& operand_node) {
    const Operand operand = expression(operand_node);
    const Tag target = target_of_cast(token);
    if (target == Tag::Null) fail("The (unset) cast is no longer supported");
    if (target == Tag::Bool) return emit_tmp(BOOL, operand);
    if (target != Tag::Undef) return emit_tmp(CAST, operand, {}, static_cast<uint32_t>(target));
    // (void) keeps the result used, and frees it.
    if (operand.is_temporary()) emit(FREE, operand);
    return Operand::constant(Value::null());
}

Operand FunctionCompiler::silence(Node& operand_node) {
    const Operand level = emit_tmp(BEGIN_SILENCE);
    Operand result;
    if (operand_node.is(Kind::Variable) && operand_node.text != "this" && operand_node.text != "GLOBALS") {
        // A named variable would only be read, and warned about, after the silence.
        result = plan_by_name(operand_node, Fetch::Read);
        emit_planned(planned_.size() - 1);
    } else {
        result = expression(operand_node);
    }
    emit(END_SILENCE, level);
    return result;
}

Operand FunctionCompiler::instance_of(const Node& node) {
    const Operand object = expression(*node.part(0));
    if (object.is_constant()) return Operand::constant(false);
    const uint32_t flags = class_fetch::no_autoload | class_fetch::silent | class_fetch::exception;
    return emit_tmp(INSTANCEOF, object, class_reference(*node.part(1), flags));
}

Operand FunctionCompiler::include(const Node& node) {
    def_.modifiers |= modifier::dynamic_scope;
    return emit_var(INCLUDE_OR_EVAL, expression(*node.part(0)), {}, static_cast<uint32_t>(inclusion_of(node.token)));
}

Operand FunctionCompiler::yield(const Node& node) {
    if (is(modifier::top_level)) fail("The \"yield\" expression can only be used inside a function");
    if (node.is(Kind::YieldFrom)) {
        if (is(modifier::by_reference)) fail("Cannot use \"yield from\" inside a by-reference generator");
        return emit_tmp(YIELD_FROM, expression(*node.part(0)));
    }
    const auto [value_node, key_node] = node.parts<2>();
    const Operand key = key_node ? expression(*key_node) : Operand();
    if (!value_node) return emit_var(YIELD);
    const bool by_reference = is(modifier::by_reference);
    const Operand value = by_reference && value_node->is_place() ? reference_to(*value_node) : expression(*value_node);
    return emit_var(YIELD, value, key, by_reference && value_node->is_call() ? op_flag::returns_function : 0);
}

Operand FunctionCompiler::constant(const Node& node) {
    const ResolvedName name = source_.names.resolve_function_or_constant(T_CONST, *node.part(0));
    if (const Value value = fold_constant(name); !value.is_undef()) return Operand::constant(value);
    return emit_tmp(FETCH_CONSTANT, Operand::unused(name.may_be_global ? op_flag::unqualified : 0), string(name.text));
}

Operand FunctionCompiler::class_constant(const Node& node) {
    for (Node* part : node) fold(*part);
    if (const Value value = fold_class_constant(node); !value.is_undef()) return Operand::constant(value);
    const Operand klass = class_reference(*node.part(0));
    return emit_tmp(FETCH_CLASS_CONSTANT, klass, expression(*node.part(1)));
}

Operand FunctionCompiler::class_name(const Node& node) {
    Node& klass = *node.part(0);
    if (const Value name = fold_class_name(klass); !name.is_undef()) return Operand::constant(name);
    if (klass.is(Kind::Name) || klass.is_string())
        return emit_tmp(FETCH_CLASS_NAME, Operand::unused(class_fetch_of(klass)));
    const Operand object = expression(klass);
    if (object.is_constant()) fail("Cannot use \"::class\" on {}", value_name(object.value));
    return emit_tmp(FETCH_CLASS_NAME, object);
}

Operand FunctionCompiler::class_reference(Node& node, uint32_t flags) {
    const Node* name = &node;
    if (!node.is(Kind::Name)) {
        const Operand computed = expression(node);
        if (!computed.is_constant()) return emit_var(FETCH_CLASS, Operand::unused(flags), computed);
        name = source_.tree.make_literal(computed.value, node.line);
        if (!name->is_string()) fail("Illegal class name");
    }
    const uint32_t fetch = class_fetch_of(*name);
    if (!fetch) return string(source_.names.resolve_class(*name));
    if (!is(modifier::initializer)) check_class_fetch(fetch);
    return Operand::unused(fetch | flags);
}

Operand FunctionCompiler::array(Node& node) {
    if (const Value value = node.is_folded ? Value::undef() : fold_array(node); !value.is_undef())
        return Operand::constant(value);

    Operand result;
    uint32_t start = 0;
    for (const Node* item : node) {
        const bool is_first = result.is(OperandKind::Unused);
        if (item->is(Kind::Unpack)) {
            const Operand spread = expression(*item->part(0));
            if (is_first) {
                start = next_op();
                result = emit_tmp(INIT_ARRAY, {}, {}, op_flag::not_packed);
            }
            emit_into(result, ADD_ARRAY_UNPACK, spread);
            continue;
        }
        const auto [value_node, key_node] = item->parts<2>();
        Operand key = key_node ? expression(*key_node) : Operand();
        if (key.is_string()) key.value = Key(key.value.as_string()).to_value();
        if (item->by_reference) check_writable(*value_node);
        const Operand value = item->by_reference ? variable(*value_node, Fetch::Write, true) : expression(*value_node);
        const uint32_t flags = item->by_reference ? op_flag::by_reference : 0;
        if (is_first) {
            start = next_op();
            result = emit_tmp(INIT_ARRAY, value, key, flags | node.size << op_flag::index_shift);
        } else {
            emit_into(result, ADD_ARRAY_ELEMENT, value, key, flags);
        }
        if (key.is_string()) ops_[start].extended |= op_flag::not_packed;
    }
    return result;
}

} // namespace zou::compiler
