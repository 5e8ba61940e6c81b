#include "ext/reflection/descriptions.h"

#include "ext/standard/object_views.h"
#include "runtime/builtin_registry.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/lazy_objects.h"
#include "runtime/visibility.h"

namespace zou::reflection {

namespace {

std::string_view word_if(bool condition, std::string_view word) { return condition ? word : std::string_view(); }

std::string type_prefix(const Type& type) { return type.is_present() ? type.to_string(false) + ' ' : ""; }

std::string doc_line(std::string_view comment, const std::string& indent) {
    return comment.empty() ? "" : fmt::format("{}{}\n", indent, comment);
}

std::string quoted(std::string_view text) {
    constexpr std::string_view special = "\n\r\t\f\v\x1b\\", letters = "nrtfve\\";
    std::string out = "'";
    for (const char c : text) {
        if (const size_t index = special.find(c); index != special.npos)
            out += {'\\', letters[index]};
        else
            out += c < ' ' || c > '~' ? fmt::format("\\x{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
    }
    return out + "'";
}

std::string origin(bool is_user, std::string_view extension, std::string_view between = {}) {
    return fmt::format("{}{}{}{}", is_user ? "user" : "internal", between, word_if(!extension.empty(), ":"), extension);
}

std::string lineage(const Function* method, const Class* seen_from) {
    std::string text;
    if (seen_from && method->scope != seen_from) {
        text = fmt::format(", inherits {}", method->scope->display_name());
    } else if (seen_from && seen_from->parent) {
        const Function* overwritten = seen_from->parent->find_method(method->name->view());
        if (overwritten && !overwritten->is(modifier::is_private))
            text = fmt::format(", overwrites {}", overwritten->scope->display_name());
    }
    if (const Function* prototype = prototype_of(method, seen_from))
        text += fmt::format(", prototype {}", prototype->scope->display_name());
    return text.append(word_if(is_constructor(method), ", ctor"));
}

std::string bound_variables(const FunctionDef& def, const std::string& indent) {
    if (def.statics.empty()) return {};
    std::string text = fmt::format("\n{}- Bound Variables [{}] {{\n", indent, def.statics.size());
    for (uint32_t i = 0; i < def.statics.size(); ++i)
        text += fmt::format("{}    Variable #{} [ ${} ]\n", indent, i, def.statics[i].name.view());
    return text + indent + "}\n";
}

/// One of the lists in the description of a class.
class Section {
public:
    Section(std::string_view title, std::string_view separator = {}) : title_(title), separator_(separator) {}

    void add(const std::string& item) { items_.append(count_++ ? separator_ : "").append(item); }
    bool empty() const { return count_ == 0; }
    std::string text(const std::string& indent) const {
        return fmt::format("\n{0}  - {1} [{2}] {{\n{3}{0}  }}\n", indent, title_, count_, items_);
    }

private:
    std::string_view title_, separator_;
    std::string items_;
    size_t count_ = 0;
};

std::string class_heading(const Class* klass, bool is_instance) {
    const bool is_class = klass->kind == ClassKind::Class;
    std::string text =
        fmt::format("{} [ <{}> {}{}{}{}{} {}", is_instance ? "Object of class" : klass->kind_name(true),
                    origin(klass->def, extension_name(klass)),
                    word_if(klass->has_hooks || (!klass->is_interface() && klass->is_a(builtin_class<"Traversable">())),
                            "<iterateable> "),
                    word_if(is_class && is_abstract(klass), "abstract "),
                    word_if(is_class && klass->is(modifier::is_final), "final "),
                    word_if(klass->is(modifier::is_readonly), "readonly "), klass->kind_name(), klass->display_name());
    if (klass->parent) text.append(" extends ").append(klass->parent->display_name());
    if (klass->enum_backing_type) text += ": " + Type{klass->enum_backing_type}.to_string();
    std::string_view before = klass->is_interface() ? " extends " : " implements ";
    for (const Class* interface : klass->interfaces)
        text.append(std::exchange(before, ", ")).append(interface->display_name());
    return text + " ] {\n";
}

std::string describe_constant_value(Value value) {
    return std::string(value.is_array() ? "Array" : value.is_object() ? "Object" : to_string(value)->view());
}

std::string describe_case(const ClassConstant& constant, const std::string& indent) {
    const Value backing = enum_case_value(value_of_constant(constant).as_object());
    return fmt::format("{}{}Case {}{}{}\n", doc_line(constant.def ? constant.def->doc_comment.view() : "", indent),
                       indent, constant.name->view(), word_if(!backing.is_undef(), " = "), to_string(backing)->view());
}

} // namespace

std::string describe_value(Value value) {
    switch (value.tag) {
    case Tag::String: return quoted(value.as_string()->view());
    case Tag::Array: {
        std::string text;
        for (const auto [key, element] : *value.as_array())
            text += (text.empty() ? "" : ", ") +
                    (value.as_array()->is_list() ? "" : describe_value(key.to_value()) + " => ") +
                    describe_value(element);
        return '[' + text + ']';
    }
    case Tag::Object:
        return is_enum_case(value.as_object())
                   ? fmt::format("{}::{}", type_name(value), enum_case_name(value.as_object())->view())
                   : fmt::format("object({})", type_name(value));
    case Tag::Bool: return value.as_bool() ? "true" : "false";
    case Tag::Null: return "NULL";
    default: {
        const std::string digits(to_string(value)->view());
        return value.is_float() && digits.find_first_not_of("-0123456789") == digits.npos ? digits + ".0" : digits;
    }
    }
}

std::string describe_literal(const Literal& literal) {
    if (!literal.is_deferred()) return describe_value(literal.to_value());
    const FunctionDef& code = *literal.initializer;
    if (code.ops[0].opcode == Opcode::DECLARE_LAMBDA_FUNCTION && code.ops.size() == 2)
        return fmt::format("Closure({})", code.nested_functions[0]->name.view());
    return std::string(literal.text);
}

std::string describe_parameter(const Function* function, uint32_t index) {
    const Parameter& parameter = function->parameters[index];
    const bool is_required = index < function->required_parameters;
    std::string default_value;
    if (!is_required && !parameter.is(modifier::variadic)) {
        default_value = function->def ? describe_literal(function->def->parameters[index].default_value)
                                      : std::string(function->builtin ? default_text_of(function, index) : "");
        default_value = " = " + (default_value.empty() ? "<default>" : default_value);
    }
    return fmt::format("Parameter #{} [ <{}> {}{}{}${}{} ]", index, is_required ? "required" : "optional",
                       type_prefix(parameter.type), word_if(parameter.is(modifier::by_reference), "&"),
                       word_if(parameter.is(modifier::variadic), "..."), parameter.name->view(), default_value);
}

std::string describe_function(const FunctionReflector& reflector, const std::string& indent) {
    const Function* function = reflector.function;
    const FunctionDef* def = function->def;
    const bool is_closure = reflector.closure && !reflector.seen_from;
    std::string text = fmt::format(
        "{}{}{} [ <{}{}> {}{}{}{}{} {}{} ] {{\n", doc_line(def ? def->doc_comment.view() : "", indent), indent,
        is_closure        ? "Closure"
        : function->scope ? "Method"
                          : "Function",
        origin(def, extension_name(function), word_if(function->is(modifier::deprecated), ", deprecated")),
        lineage(function, reflector.seen_from), word_if(function->is(modifier::is_abstract), "abstract "),
        word_if(function->is(modifier::is_final), "final "), word_if(function->is(modifier::is_static), "static "),
        word_if(function->scope, visibility_name(function->modifiers)), function->scope ? " method" : "function",
        word_if(function->is(modifier::by_reference), "&"),
        (is_closure ? called_name(function, reflector.closure) : function->name)->view());
    if (def) text += fmt::format("{}  @@ {} {} - {}\n", indent, def->unit->path.view(), def->line_start, def->line_end);
    if (def && is_closure) text += bound_variables(*def, indent + "  ");

    const bool has_return_type = function->return_type.is_present();
    if (!function->parameters.empty() || has_return_type || function->builtin) {
        text += fmt::format("\n{}  - Parameters [{}] {{\n", indent, function->parameters.size());
        for (uint32_t i = 0; i < function->parameters.size(); ++i)
            text += fmt::format("{}    {}\n", indent, describe_parameter(function, i));
        text += indent + "  }\n";
    }
    if (has_return_type)
        text += fmt::format("{}  - {} [ {} ]\n", indent,
                            function->is(modifier::tentative_return_type) ? "Tentative return" : "Return",
                            function->return_type.to_string(false));
    return text + indent + "}\n";
}

std::string describe_property(const Property* property, std::string_view name, const std::string& indent) {
    if (!property) return fmt::format("{}Property [ <dynamic> public ${} ]\n", indent, name);
    const auto word = [&](Modifiers flag, std::string_view text) { return word_if(property->is(flag), text); };
    std::string tail;
    if (property->has_deferred_default() && property->has_slot() && *property->owner->is_initialized)
        tail = " = " + describe_value(property->owner->slot_defaults[property->slot]);
    else if (property->has_deferred_default())
        tail = " = " + describe_literal(property->def->default_value);
    else if (!property->default_value.is_undef() && !property->is(modifier::is_virtual))
        tail = " = " + describe_value(property->default_value);
    if (property->has_hooks()) {
        tail += " {";
        for (const Function* hook : {property->get_hook, property->set_hook})
            if (hook)
                tail += fmt::format("{} {};", word_if(hook->is(modifier::is_final), " final"),
                                    hook == property->get_hook ? "get" : "set");
        tail += " }";
    }
    return fmt::format("{}{}Property [ {}{}{} {}{}{}{}{}{}${}{} ]\n",
                       doc_line(property->def ? property->def->doc_comment.view() : "", indent), indent,
                       word(modifier::is_abstract, "abstract "), word(modifier::is_final, "final "),
                       visibility_name(property->modifiers), word(modifier::private_set, "private(set) "),
                       word(modifier::protected_set, "protected(set) "), word(modifier::is_static, "static "),
                       word(modifier::is_readonly, "readonly "), word(modifier::is_virtual, "virtual "),
                       type_prefix(property->type), name, tail);
}

std::string describe_global_constant(const Constant& constant) {
    const std::string_view flags = constant.is_builtin
                                       ? (constant.is_deprecated ? "<persistent, deprecated> " : "<persistent> ")
                                       : (constant.is_deprecated ? "<deprecated> " : "");
    return fmt::format("Constant [ {}{} {} ] {{ {} }}\n", flags, type_name(constant.value), constant.name->view(),
                       describe_constant_value(constant.value));
}

std::string describe_constant(const ClassConstant& constant, const std::string& indent) {
    const Value value = value_of_constant(constant);
    return fmt::format("{}{}Constant [ {}{} {} {} ] {{ {} }}\n",
                       doc_line(constant.def ? constant.def->doc_comment.view() : "", indent), indent,
                       word_if(constant.is(modifier::is_final), "final "), visibility_name(constant.modifiers),
                       constant.type.is_present() ? constant.type.to_string() : std::string(type_name(value)),
                       constant.name->view(), describe_constant_value(value));
}

std::string describe_class(Class* klass, Object* instance, const std::string& indent) {
    const std::string inner = indent + "    ";
    Section cases("Enum cases"), constants("Constants"), static_properties("Static properties"),
        properties("Properties");
    Section dynamic_properties("Dynamic properties"), static_methods("Static methods", "\n"), methods("Methods", "\n");
    for (const ClassConstant* constant : klass->constants)
        constant->is(modifier::enum_case) ? cases.add(describe_case(*constant, inner))
                                          : constants.add(describe_constant(*constant, inner));
    for (const Property* property : klass->properties)
        if (is_member(*property, klass))
            (property->is(modifier::is_static) ? static_properties : properties)
                .add(describe_property(property, property->name->view(), inner));
    const Array* dynamic = instance ? behind_proxies(instance)->dynamic_properties : nullptr;
    for (const auto [name, value] : *(dynamic ? dynamic : Array::empty()))
        if (name.is_string() && !klass->properties.find(name.as_string()))
            dynamic_properties.add(describe_property(nullptr, name.as_string()->view(), inner));
    for (const Function* listed : klass->methods) {
        Function* method = find_reflected_method(klass, listed->name->view(), nullptr);
        if (method && (!method->is(modifier::is_private) || method->scope == klass))
            (method->is(modifier::is_static) ? static_methods : methods).add(describe_function({method, klass}, inner));
    }

    const ClassDef* def = klass->def;
    std::string text = doc_line(def ? def->doc_comment.view() : "", indent) + indent + class_heading(klass, instance);
    if (def) text += fmt::format("{}  @@ {} {}-{}\n", indent, def->unit->path.view(), def->line_start, def->line_end);
    if (!cases.empty()) text += cases.text(indent);
    for (const Section* section : {&constants, &static_properties, &static_methods, &properties})
        text += section->text(indent);
    if (instance) text += dynamic_properties.text(indent);
    return text + methods.text(indent) + indent + "}\n";
}

} // namespace zou::reflection
