// Calls of functions, methods and constructors, and their arguments.
#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"
#include "runtime/symbols.h"

#include <algorithm>

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

namespace {

Opcode call_opcode(Opcode start, Callee callee) {
    if (callee && start != NEW && !callee.may_complain())
        return callee.user ? DO_UCALL : start == INIT_FCALL ? DO_ICALL : DO_FCALL;
    return start == INIT_FCALL || start == INIT_FCALL_BY_NAME || start == INIT_NS_FCALL_BY_NAME ? DO_FCALL_BY_NAME
                                                                                                : DO_FCALL;
}

Opcode send_opcode(OperandKind kind, Passing passing) {
    switch (kind) {
    case OperandKind::Cv:
        return passing == Passing::Unknown ? SEND_VAR_EX : passing == Passing::Value ? SEND_VAR : SEND_REF;
    case OperandKind::Var:
        return passing == Passing::Unknown     ? SEND_VAR_NO_REF_EX
               : passing == Passing::Value     ? SEND_VAR
               : passing == Passing::Reference ? SEND_VAR_NO_REF
                                               : SEND_VAL;
    default: return passing == Passing::Unknown || passing == Passing::Reference ? SEND_VAL_EX : SEND_VAL;
    }
}

bool is_parent_hook(const Node& klass, const Node& name) {
    return klass.is(Kind::StaticProperty) && !klass.parenthesized && klass.part(0)->is(Kind::Name) &&
           class_fetch_of(*klass.part(0)) == class_fetch::parent && klass.part(1)->is(Kind::Literal) &&
           name.is_string() &&
           (equals_ignoring_case(name.string(), "get") || equals_ignoring_case(name.string(), "set"));
}

} // namespace

bool reaches_variables_by_name(std::string_view function) {
    return function == "compact" || function == "extract" || function == "get_defined_vars";
}

bool are_plain(const Node& arguments) {
    return arguments.is(Kind::List) && std::none_of(arguments.begin(), arguments.end(), [](const Node* argument) {
               return argument->is(Kind::Unpack) || argument->is(Kind::NamedArgument);
           });
}

Operand FunctionCompiler::call(Node& node, Fetch fetch) {
    return node.is(Kind::Pipe) ? pipe(node, fetch) : call_with(node, *node.part(node.size - 1), fetch);
}

Operand FunctionCompiler::call_with(const Node& node, Node& arguments, Fetch fetch) {
    if (node.is(Kind::Call)) return function_call(*node.part(0), arguments, node.line, fetch);
    if (node.is(Kind::StaticCall)) return static_call(*node.part(0), *node.part(1), arguments);
    return method_call(*node.part(0), *node.part(1), arguments, node.is(Kind::NullsafeMethodCall));
}

Callee FunctionCompiler::find_function(std::string_view lower_name) const {
    if (const Function* builtin = find_builtin_function(lower_name)) return {.builtin = builtin};
    const auto found = source_.hoisted_functions.find(lower_name);
    return {.user = found == source_.hoisted_functions.end() ? nullptr : found->second};
}

Operand FunctionCompiler::function_call(Node& callee, Node& arguments, uint32_t line, Fetch fetch) {
    if (!callee.is(Kind::Name) && !callee.is_string()) {
        start_dynamic_call(expression(callee));
        return finish_call(arguments, {}, line);
    }
    const ResolvedName name = callee.is(Kind::Name)
                                  ? source_.names.resolve_function_or_constant(T_FUNCTION, callee)
                                  : ResolvedName{callee.string().substr(callee.string().starts_with('\\'))};
    const std::string_view key = source_.tree.lower(name.may_be_global ? last_name(name.text) : name.text);
    if (reaches_variables_by_name(key)) def_.modifiers |= modifier::dynamic_scope;
    if (key == "assert" && arguments.is(Kind::List)) return assertion(arguments, name, line);
    if (name.may_be_global) return namespaced_call(name.text, key, arguments, line, fetch);

    const Callee known = find_function(key);
    if (!known) {
        start_dynamic_call(string(name.text));
        return finish_call(arguments, {}, line);
    }
    if (known.builtin && are_plain(arguments)) {
        if (const std::optional<Operand> result = special_call(key, arguments, fetch)) return *result;
        if (is_frameless(key, arguments, fetch)) return frameless_call(key, arguments);
    }
    emit(INIT_FCALL, {}, string(key));
    return finish_call(arguments, known, line);
}

// If the name may turn out to mean a frameless built-in, the call is compiled both ways.
Operand FunctionCompiler::namespaced_call(std::string_view name, std::string_view global, Node& arguments,
                                          uint32_t line, Fetch fetch) {
    if (is_in_frameless_choice_ || !is_frameless(global, arguments, fetch) || !find_builtin_function(global)) {
        emit(INIT_NS_FCALL_BY_NAME, {}, string(name));
        return finish_call(arguments, {}, line);
    }
    is_in_frameless_choice_ = true;
    const uint32_t to_frameless = emit_jump(JMP_FRAMELESS, string(source_.tree.lower(name)));
    emit(INIT_NS_FCALL_BY_NAME, {}, string(name));
    const Operand result = finish_call(arguments, {}, line);
    source_.line = line;
    const uint32_t to_end = emit_jump();
    point_here(to_frameless);
    frameless_call(global, arguments, result);
    point_here(to_end);
    ops_[to_frameless].extended = cache_size_;
    cache_size_ += sizeof(void*);
    is_in_frameless_choice_ = false;
    return result;
}

void FunctionCompiler::start_dynamic_call(const Operand& callee) {
    if (!callee.is_string()) {
        emit(INIT_DYNAMIC_CALL, {}, callee);
        return;
    }
    const std::string_view name = callee.value.as_string()->view();
    const size_t colon = name.rfind(':');
    if (colon != name.npos && colon > 0 && name[colon - 1] == ':')
        emit(INIT_STATIC_METHOD_CALL, string(name.substr(0, colon - 1)), string(name.substr(colon + 1)));
    else
        emit(INIT_FCALL_BY_NAME, {}, callee);
}

Operand FunctionCompiler::method_name(Node& name) {
    const Operand operand = expression(name);
    if (operand.is_constant() && !operand.is_string()) fail("Method name must be a string");
    return operand;
}

Operand FunctionCompiler::method_call(Node& object_node, Node& name_node, Node& arguments, bool nullsafe) {
    const size_t earlier_jumps = null_jumps_.size();
    Operand object;
    if (object_node.is_variable("this")) {
        def_.modifiers |= modifier::uses_this;
        if (!surely_has_this_) object = emit_var(FETCH_THIS);
    } else {
        object = chain_link(object_node, Fetch::Read);
        if (nullsafe) null_jumps_.push_back(emit_jump(JMP_NULL, object));
    }
    if (arguments.is(Kind::CallableMarker) && null_jumps_.size() > earlier_jumps)
        fail("Cannot combine nullsafe operator with Closure creation");
    const Operand name = method_name(name_node);
    emit(INIT_METHOD_CALL, object, name);

    Callee known;
    if (object.is(OperandKind::Unused) && name.is_string() && is_scope_known()) {
        const FunctionDef* method = source_.klass->find_method(name.value.as_string()->view());
        if (method && (method->modifiers & (modifier::is_private | modifier::is_final))) known.user = method;
    }
    return finish_call(arguments, known, name_node.line);
}

Operand FunctionCompiler::static_call(Node& class_node, Node& name_node, Node& arguments) {
    if (is_parent_hook(class_node, name_node))
        return parent_hook_call(class_node, source_.tree.lower(name_node.string()), arguments);
    const Operand klass = chained_class_reference(class_node);
    Operand name = method_name(name_node);
    if (name.is_string() && equals_ignoring_case(name.value.as_string()->view(), "__construct")) name = {};
    emit(INIT_STATIC_METHOD_CALL, klass, name);

    Callee known;
    if (name.is_string() && source_.klass) {
        const bool is_own = klass.is_string()
                                ? equals_ignoring_case(klass.value.as_string()->view(), source_.klass->name())
                                : klass.is(OperandKind::Unused) &&
                                      (klass.number & class_fetch::kind_mask) == class_fetch::self && is_scope_known();
        if (is_own) known.user = source_.klass->find_method(name.value.as_string()->view());
    }
    return finish_call(arguments, known, name_node.line);
}

Operand FunctionCompiler::parent_hook_call(const Node& property, std::string_view hook, Node& arguments) {
    if (!source_.klass) fail("Cannot use \"parent\" when no class scope is active");
    if (arguments.is(Kind::CallableMarker)) fail("Cannot create Closure for parent property hook call");
    const Operand name = as_string(Operand::constant(property.part(1)->value));
    const std::string_view text = name.is_string() ? name.value.as_string()->view() : "Array";
    if (!hooked_) fail("Must not use parent::${}::{}() outside a property hook", text, hook);
    if (hooked_->name != text)
        fail("Must not use parent::${}::{}() in a different property (${})", text, hook, hooked_->name);
    if (hooked_->hook != hook)
        fail("Must not use parent::${}::{}() in a different property hook ({})", text, hook, hooked_->hook);
    emit(INIT_PARENT_PROPERTY_HOOK_CALL, name, Operand::unused(hook == "set"));
    return finish_call(arguments, {}, property.line);
}

Operand FunctionCompiler::instantiation(const Node& node) {
    const auto [class_node, arguments] = node.parts<2>();
    const Operand klass =
        class_node->is(Kind::Class) ? class_declaration(*class_node, false) : class_reference(*class_node);
    if (arguments->is(Kind::CallableMarker)) fail("Cannot create Closure for new expression");
    const Operand object = emit_var(NEW, klass);
    discard(finish_call(*arguments, {}, node.line));
    return object;
}

Operand FunctionCompiler::pipe(const Node& node, Fetch fetch) {
    const auto [argument_node, callable] = node.parts<2>();
    if (callable->is(Kind::ArrowFunction) && !callable->parenthesized)
        fail("Arrow functions on the right hand side of |> must be parenthesized");
    Operand argument = expression(*argument_node);
    if (argument.is(OperandKind::Cv) || argument.is(OperandKind::Var)) argument = emit_tmp(QM_ASSIGN, argument);

    const Operand outer_piped = std::exchange(piped_, argument);
    Node* stand_in = source_.tree.make(Kind::Piped, source_.line);
    Node* arguments = source_.tree.make(Kind::List, source_.line, std::array{stand_in});
    const bool is_direct = callable->is_call() && !callable->is(Kind::Pipe) && !may_short_circuit(*callable) &&
                           callable->part(callable->size - 1)->is(Kind::CallableMarker);
    const bool was_in_choice = std::exchange(is_in_frameless_choice_, true); // The argument can be consumed only once.
    const Operand result = is_direct ? call_with(*callable, *arguments, fetch)
                                     : function_call(*callable, *arguments, callable->line, fetch);
    is_in_frameless_choice_ = was_in_choice;
    piped_ = outer_piped;
    return result;
}

/// Follows the instruction that starts a call.
Operand FunctionCompiler::finish_call(Node& arguments, Callee callee, uint32_t line) {
    const uint32_t start = next_op() - 1;
    if (arguments.is(Kind::CallableMarker)) return emit_tmp(CALLABLE_CONVERT);
    const uint32_t count = send_arguments(arguments, callee);
    ops_[start].extended = count;
    const Operand result = emit_var(call_opcode(ops_[start].opcode, callee));
    ops_.back().line = line;
    return result;
}

/// Gives the number of arguments whose positions are known.
uint32_t FunctionCompiler::send_arguments(const Node& arguments, Callee callee) {
    uint32_t count = 0;
    bool has_unpacked = false, has_named = false, may_leave_gaps = false;
    for (Node* argument : arguments) {
        if (argument->is(Kind::Unpack)) {
            if (has_named) fail("Cannot use argument unpacking after named arguments");
            has_unpacked = may_leave_gaps = true;
            callee = {};
            emit(SEND_UNPACK, expression(*argument->part(0)), Operand::unused(count));
        } else if (argument->is(Kind::NamedArgument)) {
            has_named = true;
            const std::optional<uint32_t> index = callee.index_of(argument->text);
            may_leave_gaps = may_leave_gaps || index != count;
            const Operand position = may_leave_gaps ? string(argument->text) : Operand::unused(++count);
            send(*argument->part(0), position, index ? callee.passing(*index) : Passing::Unknown, arguments.line);
        } else {
            if (has_unpacked) fail("Cannot use positional argument after argument unpacking");
            if (has_named) fail("Cannot use positional argument after named argument");
            send(*argument, Operand::unused(count + 1), callee.passing(count), arguments.line);
            ++count;
        }
    }
    if (may_leave_gaps) emit(CHECK_UNDEF_ARGS);
    return count;
}

void FunctionCompiler::send(Node& argument, const Operand& position, Passing passing, uint32_t line) {
    const bool is_referenceable =
        argument.is_place() && !argument.is_variable("GLOBALS") && !may_short_circuit(argument);
    if (!is_referenceable || passing == Passing::Value) {
        const Operand value = expression(argument);
        emit(send_opcode(value.kind, passing), value, position);
    } else if (passing != Passing::Unknown) {
        emit(SEND_REF, variable(argument, Fetch::Write, true), position);
    } else if (argument.is(Kind::Variable) && !is_superglobal(argument.text)) {
        source_.line = line;
        emit(SEND_VAR_EX, plan_variable(argument, Fetch::Argument), position);
    } else {
        emit(CHECK_FUNC_ARG, {}, position);
        emit(SEND_FUNC_ARG, variable(argument, Fetch::Argument, true), position);
    }
}

} // namespace zou::compiler
