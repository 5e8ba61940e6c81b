// Evaluating expressions while compiling. Each `fold_*` gives undef where that cannot be done, or would be noticed.
#include "compiler/class_compiler.h"
#include "compiler/constant_operations.h"
#include "compiler/function_compiler.h"
#include "runtime/conversions.h"

#include "runtime/symbols.h"
#include "value/numbers.h"

#include <cmath>
#include <unistd.h>

namespace zou::compiler {

using namespace syntax;

namespace {

Value value_of(const Node* node) { return node && node->is(Kind::Literal) ? node->value : Value::undef(); }

bool is_nan(Value value) { return value.is_float() && std::isnan(value.as_float()); }

bool is_exact_int(double number) { return float_fits_int(number) && std::trunc(number) == number; }

std::string directory_of(std::string_view path) {
    const size_t slash = path.rfind('/');
    if (slash != path.npos) return std::string(path.substr(0, std::max<size_t>(slash, 1)));
    const std::unique_ptr<char, decltype(&free)> current(getcwd(nullptr, 0), free);
    return current ? current.get() : ".";
}

const Node* last_statement(const Node* node) {
    while (node && (node->is(Kind::Block) || node->is(Kind::Namespace)) && node->size)
        node = node->part(node->size - 1);
    return node;
}

} // namespace

/// Replaces what it can of `node` by literals.
void FunctionCompiler::fold(Node& node) {
    if (node.is_folded) return;
    node.is_folded = true;
    const Value value = folded(node);
    if (value.is_undef()) return;
    node.become_literal(value);
    node.line = source_.line;
}

Value FunctionCompiler::folded(Node& node) {
    const auto fold_parts = [&] {
        for (Node* part : node)
            if (part) fold(*part);
    };
    switch (node.kind) {
    case Kind::Binary: {
        fold_parts();
        const bool swaps = node.token == '>' || node.token == T_IS_GREATER_OR_EQUAL;
        return fold_binary(binary_opcode(node.token), value_of(node.part(swaps)), value_of(node.part(!swaps)));
    }
    case Kind::Unary: fold_parts(); return fold_unary(node.token, value_of(node.part(0)));
    case Kind::And:
    case Kind::Or: fold_parts(); return fold_logical(node);
    case Kind::Coalesce:
    case Kind::Conditional: return fold_choice(node);
    case Kind::Cast: fold_parts(); return fold_cast(node);
    case Kind::Dim:
        if (!node.part(1)) fail("Cannot use [] for reading");
        fold_parts();
        return constant_element(value_of(node.part(0)), value_of(node.part(1)));
    case Kind::Array: return fold_array(node);
    case Kind::Constant: return fold_constant(source_.names.resolve_function_or_constant(T_CONST, *node.part(0)));
    case Kind::MagicConstant: return fold_magic_constant(node);
    case Kind::ClassName: return fold_class_name(*node.part(0));
    case Kind::ClassConstant: fold_parts(); return fold_class_constant(node);
    case Kind::Property:
    case Kind::NullsafeProperty:
    case Kind::New:
    case Kind::List:
    case Kind::NamedArgument:
    case Kind::Unpack: fold_parts(); return Value::undef();
    default: return Value::undef();
    }
}

Value FunctionCompiler::fold_binary(Opcode opcode, Value left, Value right) {
    return source_.tree.keep(constant_binary(opcode, left, right));
}

Value FunctionCompiler::fold_unary(TokenKind token, Value operand) {
    if (operand.is_undef()) return operand;
    if (token == '!') return is_nan(operand) ? Value::undef() : Value(!to_bool(operand));
    if (token != '~') return fold_binary(Opcode::MUL, operand, token == '-' ? -1 : 1);
    return source_.tree.keep(constant_bitwise_not(operand));
}

Value FunctionCompiler::fold_logical(const Node& node) {
    const Value left = value_of(node.part(0)), right = value_of(node.part(1));
    if (left.is_undef() || is_nan(left)) return Value::undef();
    if (to_bool(left) == node.is(Kind::Or)) return node.is(Kind::Or);
    return right.is_undef() || is_nan(right) ? Value::undef() : Value(to_bool(right));
}

Value FunctionCompiler::fold_choice(Node& node) {
    fold(*node.part(0));
    const Value first = value_of(node.part(0));
    const bool is_decided = !first.is_undef() && !is_nan(first);
    if (!is_decided) {
        for (Node* part : node)
            if (part) fold(*part);
        return Value::undef();
    }
    const size_t last = node.size - 1;
    const bool takes_first = node.is(Kind::Coalesce) ? !first.is_null() : to_bool(first);
    Node* chosen = node.part(!takes_first ? last : node.part(last - 1) ? last - 1 : 0);
    fold(*chosen);
    if (!chosen->is(Kind::Literal))
        node.begin()[takes_first ? last : last - 1] = node.part(0); // Drops the dead branch.
    return value_of(chosen);
}

Value FunctionCompiler::fold_cast(const Node& node) {
    return source_.tree.keep(constant_cast(target_of_cast(node.token), value_of(node.part(0))));
}

Value FunctionCompiler::fold_array(Node& node) {
    if (node.token == T_LIST) fail("Cannot use list() as standalone expression");
    bool is_constant = true;
    const Node* previous = nullptr;
    for (const Node* item : node) {
        if (!item) {
            if (previous) source_.line = previous->line;
            fail("Cannot use empty array elements in arrays");
        }
        for (Node* part : *item) {
            if (part) fold(*part);
            is_constant = is_constant && !item->by_reference && (!part || part->is(Kind::Literal));
        }
        previous = item;
    }
    if (!is_constant) return Value::undef();

    ArrayRc array;
    for (const Node* item : node) {
        const Value value = item->part(0)->value;
        if (item->is(Kind::Unpack)) {
            if (!value.is_array()) fail("Only arrays and Traversables can be unpacked, {} given", value_name(value));
            for (const auto [key, element] : *value.as_array()) {
                if (key.is_string())
                    array.set(key, element);
                else if (!array.append(element))
                    return Value::undef();
            }
            continue;
        }
        const Value key = value_of(item->part(1));
        if (key.is_array()) fail("Illegal offset type");
        if (key.is_null() || (key.is_float() && !is_exact_int(key.as_float()))) return Value::undef();
        if (!key.is_undef())
            array.set(key.is_string() ? Key(key.as_string()) : Key(to_int(key)), value);
        else if (!array.append(value))
            return Value::undef();
    }
    return source_.tree.keep(std::move(array));
}

Value FunctionCompiler::fold_constant(const ResolvedName& name) {
    const std::string_view global = name.may_be_global ? last_name(name.text) : name.text;
    if (global.size() <= 5) {
        if (equals_ignoring_case(global, "null")) return Value::null();
        if (equals_ignoring_case(global, "true")) return true;
        if (equals_ignoring_case(global, "false")) return false;
    }
    if (global == "__COMPILER_HALT_OFFSET__")
        if (const Node* last = last_statement(source_.statements); last && last->is(Kind::HaltCompiler))
            return last->value.as_int() - source_.settings.bytes_added;
    return folds_constants_ && !name.may_be_global ? find_fixed_builtin_constant(name.text) : Value::undef();
}

Value FunctionCompiler::fold_magic_constant(const Node& node) {
    Tree& tree = source_.tree;
    const ClassCompiler* klass = source_.klass;
    // Inside a class but outside its methods, there is no current function.
    const std::string_view function = klass && klass->is_declared_in(*host_) ? std::string_view() : host_->name_;
    switch (node.token) {
    case T_LINE: return node.line;
    case T_FILE: return tree.keep_string(source_.path);
    case T_DIR: return tree.keep_string(directory_of(source_.path));
    case T_NS_C: return tree.keep_string(source_.names.current_namespace());
    case T_FUNC_C: return tree.keep_string(function);
    case T_PROPERTY_C:
        return tree.keep_string(host_->hooked_              ? host_->hooked_->name
                                : klass && function.empty() ? klass->current_property()
                                                            : "");
    case T_TRAIT_C: return tree.keep_string(klass && klass->kind() == ClassKind::Trait ? klass->name() : "");
    case T_METHOD_C:
        if (!klass || function.empty() || host_->is(modifier::closure)) return tree.keep_string(function);
        return tree.keep_string(tree.join({klass->name(), "::", function}));
    default:
        if (klass && klass->kind() == ClassKind::Trait) return Value::undef();
        return tree.keep_string(klass ? klass->name() : "");
    }
}

Value FunctionCompiler::fold_class_name(const Node& klass) {
    if (!klass.is(Kind::Name) && !klass.is(Kind::Literal)) return Value::undef();
    const std::string_view written = source_.names.resolve_class(klass);
    const uint32_t fetch = class_fetch_of(klass);
    check_class_fetch(fetch);
    const std::string_view name = fetch ? known_class_name(fetch) : written;
    return fetch && name.empty() ? Value::undef() : source_.tree.keep_string(name);
}

// Only constants of the class being compiled: a unit depends on nothing outside its source.
Value FunctionCompiler::fold_class_constant(const Node& node) {
    const auto [klass, name] = node.parts<2>();
    if (!folds_constants_ || !source_.klass || !name->is_string() || !(klass->is(Kind::Name) || klass->is_string()))
        return Value::undef();
    const std::string_view resolved = source_.names.resolve_class(*klass);
    const uint32_t fetch = class_fetch_of(resolved);
    const bool is_own =
        fetch ? fetch == class_fetch::self && is_scope_known() : equals_ignoring_case(resolved, source_.klass->name());
    return is_own ? source_.klass->known_constant(name->string()) : Value::undef();
}

} // namespace zou::compiler
