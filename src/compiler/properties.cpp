// Property declarations, promoted ones too, and their hooks.
#include "compiler/attributes.h"
#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"
#include "runtime/conversions.h"

#include <algorithm>
#include <bit>

namespace zou::compiler {

using namespace syntax;

namespace {

/// Whether code, outside the functions and classes that it declares, names `$this->property`.
bool uses_backing_store(const Node* node, std::string_view property) {
    if (!node || node->is(Kind::Closure) || node->is(Kind::ArrowFunction) || node->is(Kind::Function) ||
        node->is(Kind::Class))
        return false;
    if ((node->is(Kind::Property) || node->is(Kind::NullsafeProperty)) && node->part(0)->is_variable("this") &&
        node->part(1)->is_string() && node->part(1)->string() == property)
        return true;
    return std::any_of(node->begin(), node->end(),
                       [&](const Node* part) { return uses_backing_store(part, property); });
}

bool is_virtual(const Node* hooks, std::string_view property) {
    return hooks && std::none_of(hooks->begin(), hooks->end(), [&](const Node* hook) {
               const Node* body = hook->part(2);
               const bool is_short_set = body && body->is_expression() && equals_ignoring_case(hook->text, "set");
               return is_short_set || uses_backing_store(body, property);
           });
}

} // namespace

void ClassCompiler::properties(const Node& group) {
    const auto [bindings, type_node, attribute_groups] = group.parts<3>();
    if (kind() == ClassKind::Enum) fail("Enum {} cannot include properties", name());
    const DeclaredType type = compile_type(type_node, scope_);
    for (const Node* binding : *bindings)
        property({binding->text, to_member_modifiers(group.modifiers), type, binding->part(0), binding->part(1),
                  binding->part(2), attribute_groups});
}

void ClassCompiler::promoted_property(const Node& parameter, const DeclaredType& type) {
    const uint32_t line = source_.line;
    property({parameter.text, to_member_modifiers(parameter.modifiers) | modifier::promoted, type, nullptr,
              parameter.part(3), parameter.part(4), parameter.part(2)});
    source_.line = line;
}

void ClassCompiler::check_property_declaration(const PropertySyntax& property) const {
    const auto has = [&](Modifiers modifier) { return (property.modifiers & modifier) != 0; };
    if (has(modifier::is_final) && has(modifier::is_private)) fail("Property cannot be both final and private");
    if (kind() == ClassKind::Interface) {
        if (has(modifier::is_final)) fail("Property in interface cannot be final");
        if (!has(modifier::is_public)) fail("Property in interface cannot be protected or private");
        if (has(modifier::is_abstract))
            fail("Property in interface cannot be explicitly abstract. All interface members are implicitly abstract");
        if (!property.hooks) fail("Interfaces may only include hooked properties");
    }
    if (has(modifier::is_abstract) && !property.hooks) fail("Only hooked properties may be declared abstract");
    if (has(modifier::is_static) && property.hooks) fail("Cannot declare hooks for static property");
    if (property.type.has(type_mask::void_type | type_mask::never | type_mask::callable))
        fail("Property {}::${} cannot have type {}", shown_name(), property.name, property.type.to_string());
}

/// Adds what the class and the other modifiers imply.
Modifiers ClassCompiler::complete_property_modifiers(const PropertySyntax& property) const {
    Modifiers modifiers = property.modifiers | (def_.modifiers & modifier::is_readonly);
    const auto has = [&](Modifiers modifier) { return (modifiers & modifier) != 0; };
    if (kind() == ClassKind::Interface) modifiers |= modifier::is_abstract;
    if (is_virtual(property.hooks, property.name)) modifiers |= modifier::is_virtual;
    if (has(modifier::is_readonly)) {
        if (!property.type.is_present()) fail("Readonly property {}::${} must have type", shown_name(), property.name);
        if (property.default_value)
            fail("Readonly property {}::${} cannot have default value", shown_name(), property.name);
        if (has(modifier::is_static)) fail("Static property {}::${} cannot be readonly", shown_name(), property.name);
        if (property.hooks) fail("Hooked properties cannot be readonly");
        if (has(modifier::is_public) && !has(modifier::set_visibility)) return modifiers | modifier::protected_set;
    }
    if (!has(modifier::set_visibility)) return modifiers;

    if (!property.type.is_present())
        fail("Property with asymmetric visibility {}::${} must have type", shown_name(), property.name);
    const Modifiers for_reading = modifiers & modifier::visibility;
    const Modifiers for_writing = (modifiers & modifier::set_visibility) >> std::countr_zero(modifier::public_set);
    if (for_reading > for_writing)
        fail("Visibility of property {}::${} must not be weaker than set visibility", shown_name(), property.name);
    if (for_reading == for_writing) return modifiers & ~modifier::set_visibility;
    return has(modifier::private_set) ? modifiers | modifier::is_final : modifiers;
}

ConstantValue ClassCompiler::property_default(const PropertySyntax& property) {
    if (!property.default_value) return {};
    ConstantValue constant = scope_.constant_expression(*property.default_value, ConstantSite::Member);
    const DeclaredType& type = property.type;
    if (!constant.is_known() || type.admits_default(constant.value)) return constant;
    if (constant.value.is_null() && !type.is_intersection())
        fail("Default value for property of type {} may not be null. Use the nullable type {} to allow null default "
             "value",
             type.to_string(), DeclaredType{type.mask | type_mask::null, type.classes}.to_string());
    fail("Cannot use {} as default value for property {}::${} of type {}", value_name(constant.value), shown_name(),
         property.name, type.to_string());
}

void ClassCompiler::property(PropertySyntax property) {
    check_property_declaration(property);
    if (!property_names_.insert(property.name).second) fail("Cannot redeclare {}::${}", shown_name(), property.name);
    current_property_ = property.name;

    PropertyDef& def = *next_property_++;
    UnitWriter& writer = source_.writer;
    def.line = source_.line;
    writer.write(def.name, property.name);
    writer.write(def.doc_comment, text_of(property.doc_comment));
    writer.write(def.default_value, property_default(property));
    property.type.write(def.type, writer);
    property.modifiers = complete_property_modifiers(property);
    const uint32_t other_target = property.modifiers & modifier::promoted ? attribute_target::parameter : 0;
    const CompiledAttributes attributes =
        compile_attributes(property.attribute_groups, {attribute_target::property, other_target}, scope_);
    def.attributes = attributes.defs;
    def.modifiers = property.modifiers | attributes.modifiers;

    if (property.hooks && property.hooks->size == 0) fail("Property hook list must not be empty");
    for (const Node* node : items_of(property.hooks)) hook(*node, property, def);
    current_property_ = {};
}

void ClassCompiler::hook(const Node& node, const PropertySyntax& property, PropertyDef& def) {
    source_.line = node.line;
    Modifiers modifiers = to_modifiers(node.modifiers) | (property.modifiers & modifier::visibility);
    const auto has = [&](Modifiers modifier) { return (modifiers & modifier) != 0; };
    if (has(modifier::is_final) && has(modifier::is_private)) fail("Property hook cannot be both final and private");
    const bool has_body = node.part(2) != nullptr;
    if (kind() == ClassKind::Interface || ((property.modifiers & modifier::is_abstract) && !has_body)) {
        modifiers |= modifier::is_abstract;
        if (has_body) fail("Abstract property hook cannot have body");
        if (has(modifier::is_private)) fail("Property hook cannot be both abstract and private");
        if (has(modifier::is_final)) fail("Property hook cannot be both abstract and final");
    } else if (!has_body) {
        fail("Non-abstract property hook must have a body");
    }

    const std::string_view hook_kind = source_.tree.lower(node.text);
    if (hook_kind != "get" && hook_kind != "set")
        fail(R"(Unknown hook "{}" for property {}::${}, expected "get" or "set")", node.text, shown_name(),
             property.name);
    if (node.part(0)) {
        if (hook_kind == "get")
            fail("get hook of property {}::${} must not have a parameter list", shown_name(), property.name);
        check_hook_parameters(node, property);
        has_typed_set_hook_ = has_typed_set_hook_ || property.type.is_present();
    }

    FunctionDef& function = source_.writer.make<FunctionDef>();
    const HookedProperty hooked{property.name, property.type, hook_kind};
    FunctionCompiler(scope_, function, source_.tree.join({"$", property.name, "::", node.text}), modifiers, &hooked)
        .compile(node);
    Relative<FunctionDef>& slot = hook_kind == "get" ? def.get_hook : def.set_hook;
    if (slot) fail("Cannot redeclare property hook \"{}\"", node.text);
    slot = &function;
}

void ClassCompiler::check_hook_parameters(const Node& node, const PropertySyntax& property) const {
    if (node.part(0)->size != 1)
        fail("{} hook of property {}::${} must accept exactly one parameters", node.text, shown_name(), property.name);
    const Node& parameter = *node.part(0)->part(0);
    const std::string_view fault = parameter.by_reference ? "be pass-by-reference"
                                   : parameter.variadic   ? "be variadic"
                                   : parameter.part(1)    ? "have a default value"
                                                          : "";
    if (!fault.empty())
        fail("Parameter ${} of {} hook {}::${} must not {}", parameter.text, node.text, shown_name(), property.name,
             fault);
    if ((parameter.part(0) != nullptr) != property.type.is_present())
        fail("Type of parameter ${} of hook {}::${}::set must be compatible with property type", parameter.text,
             shown_name(), property.name);
}

} // namespace zou::compiler
