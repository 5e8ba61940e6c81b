// Signatures: parameters with their defaults and promotion, and the return type.
#include "compiler/attributes.h"
#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"
#include "runtime/conversions.h"

namespace zou::compiler {

using namespace syntax;
using enum Opcode;

void FunctionCompiler::signature(const Node& declaration) {
    return_type_ = compile_type(declaration.part(3), *this);
    if (hooked_) return_type_ = hooked_->hook == "get" ? hooked_->type : DeclaredType{type_mask::void_type};
    if (is(modifier::by_reference) && return_type_.has(type_mask::void_type))
        source_.deprecate("{}(): Returning by reference from a void function is deprecated", qualified_name());
    if (declaration.is(Kind::Method) && !return_type_.is_present() && equals_ignoring_case(name_, "__toString"))
        return_type_.mask = type_mask::string;
    return_type_.write(def_.return_type, source_.writer);

    if (hooked_ && hooked_->hook == "set" && !declaration.part(0)) {
        ParameterDef& value = source_.writer.resize(def_.parameters, 1)[0];
        source_.writer.write(value.name, "value");
        hooked_->type.write(value.type, source_.writer);
        def_.required_parameters = 1;
        emit_into(named_variable("value"), RECV, Operand::unused(1));
        return;
    }

    const std::span<Node* const> parameters = items_of(declaration.part(0));
    const Node* last_required = nullptr;
    for (uint32_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i]->part(1) || parameters[i]->variadic) continue;
        last_required = parameters[i];
        def_.required_parameters = i + 1;
    }
    const std::span<ParameterDef> defs = source_.writer.resize(def_.parameters, parameters.size());
    for (uint32_t i = 0; i < parameters.size(); ++i) parameter(*parameters[i], i, last_required, defs[i]);
    assign_promoted_properties(declaration.part(0));
}

void FunctionCompiler::parameter(const Node& node, uint32_t index, const Node* last_required, ParameterDef& def) {
    const auto [type_node, default_node, attribute_groups] = node.parts<3>();
    source_.line = node.line;
    if (is_superglobal(node.text)) fail("Cannot re-assign auto-global variable {}", node.text);
    if (node.text == "this") fail("Cannot use $this as parameter");
    note_implicit_variable(node.text, Fetch::Write);
    const Operand variable = named_variable(node.text);
    if (variable.number != index) fail("Redefinition of parameter ${}", node.text);
    if (is(modifier::variadic)) fail("Only the last parameter can be variadic");
    if (node.variadic && default_node) fail("Variadic parameter cannot have a default value");

    ConstantValue default_value;
    if (default_node) default_value = constant_expression(*default_node, ConstantSite::Parameter);
    const bool is_required = index < def_.required_parameters;
    const bool is_old_nullable = default_node && is_required && default_value.value.is_null() && type_node &&
                                 !compile_type(type_node, *this).has(type_mask::null);
    if (default_node && is_required && !is_old_nullable)
        source_.deprecate(
            "{}(): Optional parameter ${} declared before required parameter ${} is implicitly treated as "
            "a required parameter",
            qualified_name(), node.text, last_required->text);
    const DeclaredType type = parameter_type(node, default_value);

    Op& receive = emit_into(variable,
                            node.variadic ? RECV_VARIADIC
                            : is_required ? RECV
                                          : RECV_INIT,
                            Operand::unused(index + 1));
    if (receive.opcode == RECV_INIT) {
        set_op2(receive, default_value);
        source_.writer.write(def.default_value, default_value);
    }
    if (node.variadic) def_.modifiers |= modifier::variadic;

    const CompiledAttributes attributes = compile_attributes(
        attribute_groups, {attribute_target::parameter, is_promoted(node) ? attribute_target::property : 0}, *this);
    source_.writer.write(def.name, node.text);
    type.write(def.type, source_.writer);
    def.attributes = attributes.defs;
    def.modifiers = attributes.modifiers | (node.by_reference ? modifier::by_reference : 0) |
                    (node.variadic ? modifier::variadic : 0) | (is_required ? 0 : modifier::optional);
    if (!is_promoted(node)) return;

    if (!source_.klass || !equals_ignoring_case(name_, "__construct"))
        fail("Cannot declare promoted property outside a constructor");
    if (is(modifier::is_abstract)) fail("Cannot declare promoted property in an abstract constructor");
    if (node.variadic) fail("Cannot declare variadic promoted property");
    def.modifiers |= modifier::promoted;
    source_.klass->promoted_property(node, type);
}

DeclaredType FunctionCompiler::parameter_type(const Node& node, ConstantValue& default_value) {
    DeclaredType type = compile_type(node.part(0), *this);
    if (!type.is_present()) return type;
    if (type.has(type_mask::void_type | type_mask::never))
        fail("{} cannot be used as a parameter type", type.to_string());
    if (default_value.value.is_null() && !type.has(type_mask::null) && !is_promoted(node)) {
        source_.deprecate(
            "{}(): Implicitly marking parameter ${} as nullable is deprecated, the explicit nullable type "
            "must be used instead",
            qualified_name(), node.text);
        type.mask |= type_mask::null;
    }
    if (default_value.is_known() && !type.admits_default(default_value.value))
        fail("Cannot use {} as default value for parameter ${} of type {}", type_name(default_value.value), node.text,
             type.to_string());
    return type;
}

void FunctionCompiler::assign_promoted_properties(const Node* parameters) {
    for (const Node* node : items_of(parameters)) {
        if (!is_promoted(*node)) continue;
        source_.line = node->line;
        def_.modifiers |= modifier::uses_this;
        emit(node->by_reference ? ASSIGN_OBJ_REF : ASSIGN_OBJ, {}, string(node->text));
        emit(OP_DATA, named_variable(node->text));
    }
}

} // namespace zou::compiler
