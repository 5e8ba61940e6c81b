// Constant expressions. One that cannot be folded becomes a little function, which the VM runs when it is needed.
#include "compiler/function_compiler.h"
#include "syntax/print.h"

namespace zou::compiler {

using namespace syntax;

namespace {

bool names_class(const Node& node) { return node.is(Kind::Name) || node.is(Kind::Literal); }

} // namespace

ConstantValue FunctionCompiler::constant_expression(Node& node, ConstantSite site) {
    const bool folds_constants = site != ConstantSite::Parameter;
    const bool folded_constants = std::exchange(folds_constants_, folds_constants);
    fold(node);
    folds_constants_ = folded_constants;
    if (node.is(Kind::Literal)) return {node.value};
    check_constant_expression(&node, site);

    const std::string_view text = source_.tree.join({print(node, [&](const Node& parent, const Node& name) {
        if (parent.is(Kind::Constant))
            return std::string(source_.names.resolve_function_or_constant(T_CONST, name).text);
        if (parent.is(Kind::Call)) {
            const ResolvedName function = source_.names.resolve_function_or_constant(T_FUNCTION, name);
            return (function.may_be_global ? "" : "\\") + std::string(function.text);
        }
        const std::string klass(source_.names.resolve_class(name));
        const bool stays_as_written =
            parent.is(Kind::ClassConstant) && name.token != T_NAME_FULLY_QUALIFIED && klass == name.text;
        return class_fetch_of(name) || stays_as_written ? klass : '\\' + klass;
    })});

    const uint32_t line = source_.line;
    FunctionDef& def = source_.writer.make<FunctionDef>();
    def.line_start = def.line_end = node.line;
    FunctionCompiler initializer(*this, def, {}, modifier::initializer);
    initializer.folds_constants_ = folds_constants;
    initializer.emit(Opcode::RETURN, initializer.expression(node));
    initializer.finish();
    source_.line = line;
    return {.initializer = &def, .text = text};
}

void FunctionCompiler::check_constant_expression(const Node* node, ConstantSite site) {
    if (!node) return;
    switch (node->kind) {
    case Kind::Cast:
        if (node->token == T_OBJECT_CAST && site == ConstantSite::Member)
            fail("Object casts are not supported in this context");
        break;
    case Kind::ClassConstant:
        if (!names_class(*node->part(0)))
            fail("Dynamic class names are not allowed in compile-time class constant references");
        if (!node->part(0)->is(Kind::Name) && !node->part(0)->is_string())
            fail("Class name must be a valid object or a string");
        if (class_fetch_of(*node->part(0)) == class_fetch::late_static)
            fail("\"static::\" is not allowed in compile-time constants");
        return check_constant_expression(node->part(1), site);
    case Kind::ClassName:
        if (!names_class(*node->part(0))) fail("(expression)::class cannot be used in constant expressions");
        if (class_fetch_of(*node->part(0)) == class_fetch::late_static)
            fail("static::class cannot be used for compile-time class name resolution");
        return;
    case Kind::New:
        if (site == ConstantSite::Member) fail("New expressions are not supported in this context");
        check_constant_class(*node->part(0));
        return check_constant_arguments(*node->part(1), site);
    case Kind::Closure:
        if (!node->modifiers.has(T_STATIC)) fail("Closures in constant expressions must be static");
        if (node->part(1)) fail("Cannot use(...) variables in constant expression");
        return;
    case Kind::Call:
    case Kind::StaticCall:
        if (!node->part(node->size - 1)->is(Kind::CallableMarker))
            fail("Constant expression contains invalid operations");
        if (node->is(Kind::StaticCall)) {
            check_constant_class(*node->part(0));
            if (!node->part(1)->is(Kind::Literal)) fail("Cannot use dynamic method name in constant expression");
            if (!node->part(1)->is_string()) fail("Illegal method name");
        } else if (!node->part(0)->is(Kind::Name) && !node->part(0)->is_string()) {
            fail("{}", node->part(0)->is(Kind::Literal) ? "Illegal function name"
                                                        : "Cannot use dynamic function name in constant expression");
        }
        return;
    case Kind::Literal:
    case Kind::Constant:
    case Kind::MagicConstant: return;
    case Kind::Binary:
    case Kind::And:
    case Kind::Or:
    case Kind::Unary:
    case Kind::Conditional:
    case Kind::Coalesce:
    case Kind::Dim:
    case Kind::Array:
    case Kind::ArrayItem:
    case Kind::Unpack:
    case Kind::NamedArgument:
    case Kind::Property:
    case Kind::NullsafeProperty: break;
    default: fail("Constant expression contains invalid operations");
    }
    for (const Node* part : *node) check_constant_expression(part, site);
}

void FunctionCompiler::check_constant_class(const Node& klass) {
    if (klass.is(Kind::Class)) fail("Cannot use anonymous class in constant expression");
    if (!names_class(klass)) fail("Cannot use dynamic class name in constant expression");
    if (class_fetch_of(source_.names.resolve_class(klass)) == class_fetch::late_static)
        fail("\"static\" is not allowed in compile-time constants");
}

void FunctionCompiler::check_constant_arguments(const Node& arguments, ConstantSite site) {
    if (arguments.is(Kind::CallableMarker)) fail("Cannot create Closure for new expression");
    for (const Node* argument : arguments) {
        if (argument->is(Kind::Unpack)) fail("Argument unpacking in constant expressions is not supported");
        check_constant_expression(argument, site);
    }
}

} // namespace zou::compiler
