// Calls of built-ins that become opcodes of their own, or need no frame.
#include "compiler/constant_operations.h"
#include "compiler/function_compiler.h"
#include "runtime/symbols.h"
#include "syntax/print.h"
#include "value/array.h"
#include "value/numbers.h"

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

namespace {

template <class T, size_t N> T look_up(const std::pair<std::string_view, T> (&table)[N], std::string_view name) {
    for (const auto& [key, value] : table)
        if (key == name) return value;
    return {};
}

constexpr TypeMask scalar = type_mask::boolean | type_mask::integer | type_mask::floating | type_mask::string;

constexpr std::pair<std::string_view, TypeMask> type_checks[] = {
    {"is_null", type_mask::null},       {"is_bool", type_mask::boolean},      {"is_long", type_mask::integer},
    {"is_int", type_mask::integer},     {"is_integer", type_mask::integer},   {"is_float", type_mask::floating},
    {"is_double", type_mask::floating}, {"is_string", type_mask::string},     {"is_array", type_mask::array},
    {"is_object", type_mask::object},   {"is_resource", type_mask::resource}, {"is_scalar", scalar}};

constexpr std::pair<std::string_view, TokenKind> casts[] = {{"boolval", T_BOOL_CAST},
                                                            {"intval", T_INT_CAST},
                                                            {"floatval", T_DOUBLE_CAST},
                                                            {"doubleval", T_DOUBLE_CAST},
                                                            {"strval", T_STRING_CAST}};

constexpr std::pair<std::string_view, Opcode> unary_opcodes[] = {
    {"count", COUNT}, {"sizeof", COUNT}, {"get_class", GET_CLASS}, {"gettype", GET_TYPE}, {"clone", CLONE}};

// Bit `n` says that a call with `n` arguments is frameless.
constexpr uint32_t one = 2, two = 4, three = 8;
constexpr std::pair<std::string_view, uint32_t> frameless_arities[] = {{"class_exists", one | two},
                                                                       {"dechex", one},
                                                                       {"dirname", one | two},
                                                                       {"implode", one | two},
                                                                       {"in_array", two | three},
                                                                       {"is_numeric", one},
                                                                       {"max", two},
                                                                       {"min", two},
                                                                       {"preg_match", two},
                                                                       {"preg_replace", three},
                                                                       {"property_exists", two},
                                                                       {"str_contains", two},
                                                                       {"str_replace", three},
                                                                       {"str_starts_with", two},
                                                                       {"strpos", two | three},
                                                                       {"strstr", two | three},
                                                                       {"strtr", two | three},
                                                                       {"substr", two | three},
                                                                       {"trim", one | two}};

/// The value of an int literal that is not negative and fits an operand.
std::optional<uint32_t> small_offset(const Node& node) {
    if (!node.is(Kind::Literal) || !node.value.is_int() || node.value.bits > INT32_MAX) return std::nullopt;
    return static_cast<uint32_t>(node.value.bits);
}

} // namespace

std::optional<Operand> FunctionCompiler::special_call(std::string_view name, const Node& arguments, Fetch fetch) {
    const bool is_in_function = !is(modifier::top_level);
    if (arguments.size == 0) {
        if (name == "get_class") return emit_tmp(GET_CLASS);
        if (name == "get_called_class") return emit_tmp(GET_CALLED_CLASS);
        if (name == "func_num_args" && is_in_function) return emit_tmp(FUNC_NUM_ARGS);
        if (name == "func_get_args" && is_in_function) return emit_tmp(FUNC_GET_ARGS);
        return std::nullopt;
    }
    if (name == "call_user_func") return call_user_func(arguments);
    if (name == "sprintf") {
        const Operand result = formatted_rope(arguments);
        return result.is(OperandKind::Unused) ? std::nullopt : std::optional(result);
    }
    if (arguments.size == 1) return special_call_of_one(name, *arguments.part(0), fetch);
    if (name == "in_array" && arguments.size <= 3) return in_array(arguments);
    if (arguments.size != 2) return std::nullopt;

    const auto [first, second] = arguments.parts<2>();
    if (name == "call_user_func_array") return call_user_func_array(arguments);
    if (name == "array_key_exists") {
        const Operand key = expression(*first);
        return emit_tmp(ARRAY_KEY_EXISTS, key, expression(*second));
    }
    if (name == "array_slice" && is_in_function && small_offset(*second))
        if (const Node* inner = arguments_of_call_to(*first, "func_get_args"); inner && inner->size == 0)
            return emit_tmp(FUNC_GET_ARGS, Operand::constant(second->value));
    return std::nullopt;
}

std::optional<Operand> FunctionCompiler::special_call_of_one(std::string_view name, Node& argument, Fetch fetch) {
    if (const TypeMask types = look_up(type_checks, name)) return emit_tmp(TYPE_CHECK, expression(argument), {}, types);
    if (const TokenKind token = look_up(casts, name)) return cast(token, argument);
    if (const Opcode opcode = look_up(unary_opcodes, name); opcode != NOP)
        return emit_tmp(opcode, expression(argument), {}, name == "sizeof");
    if (name == "strlen") {
        const Operand text = expression(argument);
        return text.is_string() ? Operand::constant(text.value.as_string()->size()) : emit_tmp(STRLEN, text);
    }
    if (!argument.is(Kind::Literal)) return std::nullopt;
    const Value value = argument.value;
    if (name == "defined" && value.is_string() && argument.string().find_first_of("\\:") == std::string_view::npos) {
        if (!fold_constant({argument.string()}).is_undef()) return Operand::constant(true);
        return emit_tmp(DEFINED, Operand::constant(value));
    }
    if (fetch != Fetch::Read) return std::nullopt;
    if (name == "chr" && value.is_int() && value.bits <= 0xff)
        return Operand::constant(String::of_byte(static_cast<unsigned char>(value.bits)));
    if (name == "ord" && value.is_string() && argument.string().size() == 1)
        return Operand::constant(static_cast<unsigned char>(argument.string()[0]));
    return std::nullopt;
}

// A literal haystack becomes a set, if looking up a key there gives the same answer as comparing.
std::optional<Operand> FunctionCompiler::in_array(const Node& arguments) {
    bool is_strict = false;
    if (arguments.size == 3) {
        Node& flag = *arguments.part(2);
        if (flag.is(Kind::Constant)) fold(flag);
        const Value is_loose = flag.is(Kind::Literal) ? fold_unary('!', flag.value) : Value::undef();
        if (is_loose.is_undef()) return std::nullopt;
        is_strict = !is_loose.as_bool();
    }
    Node& haystack = *arguments.part(1);
    if (haystack.is(Kind::Array)) fold(haystack);
    if (!haystack.is(Kind::Literal) || !haystack.value.is_array()) return std::nullopt;

    Owned set = constant_haystack(haystack.value.as_array(), is_strict);
    if (set.is_undef()) return std::nullopt;
    return emit_tmp(IN_ARRAY, expression(*arguments.part(0)), Operand::constant(source_.tree.keep(std::move(set))),
                    is_strict);
}

const Node* FunctionCompiler::arguments_of_call_to(const Node& node, std::string_view function) {
    if (!node.is(Kind::Call) || !node.part(0)->is(Kind::Name) || !are_plain(*node.part(1))) return nullptr;
    const ResolvedName name = source_.names.resolve_function_or_constant(T_FUNCTION, *node.part(0));
    return equals_ignoring_case(name.text, function) ? node.part(1) : nullptr;
}

void FunctionCompiler::start_user_call(std::string_view on_behalf_of, Node& callback, uint32_t argument_count) {
    if (callback.is_string()) {
        const std::string_view key = source_.tree.lower(callback.string());
        if (find_function(key)) {
            def_.modifiers |= reaches_variables_by_name(key) ? modifier::dynamic_scope : 0;
            emit(INIT_FCALL, {}, string(key), argument_count);
            return;
        }
    }
    const Operand callee = expression(callback);
    emit(INIT_USER_CALL, string(on_behalf_of), callee, argument_count);
}

Operand FunctionCompiler::call_user_func(const Node& arguments) {
    start_user_call("call_user_func", *arguments.part(0), arguments.size - 1);
    for (uint32_t i = 1; i < arguments.size; ++i) emit(SEND_USER, expression(*arguments.part(i)), Operand::unused(i));
    return emit_var(DO_FCALL);
}

Operand FunctionCompiler::call_user_func_array(const Node& arguments) {
    start_user_call("call_user_func_array", *arguments.part(0), 0);
    const Node* slice = arguments_of_call_to(*arguments.part(1), "array_slice");
    if (const auto offset = slice && slice->size == 3 ? small_offset(*slice->part(1)) : std::nullopt) {
        const Operand whole = expression(*slice->part(0));
        emit(SEND_ARRAY, whole, expression(*slice->part(2)), *offset);
    } else {
        emit(SEND_ARRAY, expression(*arguments.part(1)));
        emit(CHECK_UNDEF_ARGS);
    }
    return emit_var(DO_FCALL);
}

bool FunctionCompiler::is_frameless(std::string_view name, const Node& arguments, Fetch fetch) const {
    return fetch == Fetch::Read && arguments.size <= 3 && (look_up(frameless_arities, name) >> arguments.size & 1) &&
           are_plain(arguments);
}

Operand FunctionCompiler::frameless_call(std::string_view name, const Node& arguments, const Operand& result) {
    const uint32_t line = source_.line;
    Operand values[3];
    for (uint32_t i = 0; i < arguments.size; ++i) values[i] = expression(*arguments.part(i));
    const auto opcode = static_cast<Opcode>(static_cast<uint32_t>(FRAMELESS_ICALL_0) + arguments.size);
    const Operand target = result.is(OperandKind::Unused) ? new_tmp() : result;
    emit_into(target, opcode, values[0], values[1], add_literal({string(name).value})).line = line;
    if (opcode == FRAMELESS_ICALL_3) emit(OP_DATA, values[2]);
    return target;
}

Operand FunctionCompiler::assertion(Node& arguments, const ResolvedName& name, uint32_t line) {
    if (!source_.settings.compiles_assertions) return Operand::constant(true);
    const uint32_t check = emit_jump(ASSERT_CHECK);
    const Callee known = name.may_be_global ? Callee() : find_function("assert");
    emit(known                ? INIT_FCALL
         : name.may_be_global ? INIT_NS_FCALL_BY_NAME
                              : INIT_FCALL_BY_NAME,
         {}, string(known ? "assert" : name.text));

    Node* all_arguments = &arguments;
    if (arguments.size == 1 && !arguments.part(0)->is(Kind::Unpack)) {
        Tree& tree = source_.tree;
        Node* condition = arguments.part(0);
        Node* description = tree.make_literal(tree.keep_string("assert(" + print(*condition) + ")"), line);
        if (condition->is(Kind::NamedArgument)) {
            description = tree.make(Kind::NamedArgument, line, std::array{description});
            description->text = "description";
        }
        all_arguments = tree.make(Kind::List, arguments.line, std::array{condition, description});
    }
    const Operand result = finish_call(*all_arguments, known, line);
    point_here(check);
    ops_[check].result = result.number;
    return result;
}

} // namespace zou::compiler
