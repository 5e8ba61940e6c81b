#include "compiler/attributes.h"

#include "compiler/class_compiler.h"
#include "compiler/function_compiler.h"

#include <algorithm>

namespace zou::compiler {

namespace {

using namespace attribute_target;

/// Why the attribute does not suit this kind of class, or nothing.
std::string objection_of_class(std::string_view attribute, const ClassCompiler& owner) {
    std::string_view kind = owner.kind_name();
    if (attribute == "Deprecated") {
        if (owner.kind() == ClassKind::Trait) return {};
    } else if (attribute == "DelayedTargetValidation") {
        return {};
    } else if (owner.kind() == ClassKind::Class) {
        const bool marks_attribute = attribute == "Attribute";
        if (!owner.is(marks_attribute ? modifier::is_abstract : modifier::is_readonly)) return {};
        kind = marks_attribute ? "abstract class" : "readonly class";
    }
    return fmt::format("Cannot apply #[\\{}] to {} {}", attribute, kind, shown(owner.name()));
}

void compile_arguments(const Node* arguments, AttributeDef& def, FunctionCompiler& scope) {
    Source& source = scope.source();
    if (arguments && arguments->is(Kind::CallableMarker)) source.fail("Cannot create Closure as attribute argument");
    const std::span<Node* const> items = items_of(arguments);
    const std::span<AttributeDef::Argument> compiled = source.writer.resize(def.arguments, items.size());
    for (size_t i = 0; i < items.size(); ++i) {
        Node* value = items[i];
        if (value->is(Kind::Unpack)) source.fail("Cannot use unpacking in attribute argument list");
        if (value->is(Kind::NamedArgument)) {
            for (const AttributeDef::Argument& earlier : compiled.first(i))
                if (earlier.name.view() == value->text) source.fail("Duplicate named parameter ${}", value->text);
            source.writer.write(compiled[i].name, value->text);
            value = value->part(0);
        } else if (i > 0 && !compiled[i - 1].name.empty()) {
            source.fail("Cannot use positional argument after named argument");
        }
        source.writer.write(compiled[i].value, scope.constant_expression(*value, ConstantSite::Argument));
    }
}

/// Gives the modifiers that the built-in attributes ask for.
Modifiers validate(std::span<AttributeDef> defs, AttributeSite site, Source& source) {
    const auto count_of = [&](std::string_view name) {
        return std::count_if(defs.begin(), defs.end(),
                             [&](const AttributeDef& def) { return equals_ignoring_case(def.name, name); });
    };
    const bool is_delayed = count_of("DelayedTargetValidation") > 0;
    Modifiers modifiers = 0;
    for (AttributeDef& def : defs) {
        const BuiltinAttribute* builtin = find_builtin_attribute(def.name);
        if (!builtin) continue;
        if (!is_delayed && !(builtin->targets & (site.target | site.other_target)))
            source.fail("{}", wrong_attribute_target(def.name, site.target, builtin->targets));
        if (count_of(builtin->name) > 1) source.fail("Attribute \"{}\" must not be repeated", def.name.view());
        if (!(builtin->targets & site.target)) continue;

        std::string objection = site.target == klass ? objection_of_class(builtin->name, *source.klass) : "";
        if (site.is_hook && builtin->modifier == modifier::no_discard)
            objection = "#[\\NoDiscard] is not supported for property hooks";
        if (objection.empty())
            modifiers |= builtin->modifier;
        else if (is_delayed)
            source.writer.write(def.validation_error, objection);
        else
            source.fail("{}", objection);
    }
    return modifiers;
}

} // namespace

CompiledAttributes compile_attributes(const Node* groups, AttributeSite site, FunctionCompiler& scope) {
    if (!groups) return {};
    Source& source = scope.source();
    size_t count = 0;
    for (const Node* group : *groups) count += group->size;
    const std::span<AttributeDef> defs = source.writer.make_array<AttributeDef>(count);

    AttributeDef* def = defs.data();
    for (const Node* group : *groups) {
        for (const Node* attribute : *group) {
            def->line = attribute->line;
            source.writer.write(def->name, source.names.resolve_class(*attribute->part(0)));
            compile_arguments(attribute->part(1), *def++, scope);
        }
    }
    return {defs, validate(defs, site, source)};
}

} // namespace zou::compiler
