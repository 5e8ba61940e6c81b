// ReflectionAttribute.
#include "bytecode/attribute_target.h"
#include "ext/reflection/descriptions.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "vm/calls.h"

#include <algorithm>

namespace zou::reflection {

namespace {

constexpr int64_t is_instance_of = 2, is_repeatable = 128;

struct Self {
    Required<String> name;
    const AttributeDef* def = nullptr; ///< Null for an attribute of a built-in.
    ArrayRc builtin_arguments;
    AttributeSource source{};
};

String* get_name(Self& self) { return self.name; }
int64_t get_target(Self& self) { return self.source.target; }

bool is_repeated(Self& self) {
    return self.def && std::count_if(self.source.attributes->begin(), self.source.attributes->end(),
                                     [&](const AttributeDef& other) {
                                         return equals_ignoring_case(other.name, self.def->name);
                                     }) > 1;
}

ArrayRc get_arguments(Self& self) {
    ArrayRc arguments = self.builtin_arguments;
    if (!self.def) return arguments;
    for (const AttributeDef::Argument& argument : self.def->arguments) {
        Owned value = evaluate(argument.value, self.source.scope);
        argument.name.empty() ? void(arguments.append(std::move(value)))
                              : arguments.set(intern(argument.name), std::move(value));
    }
    return arguments;
}

/// The flags that the class's own #[Attribute] gives.
int64_t flags_of_attribute_class(Class* klass) {
    if (const BuiltinAttribute* builtin = klass->builtin ? find_builtin_attribute(klass->name->view()) : nullptr)
        return builtin->targets;
    const AttributeDef* marker = klass->def ? find_attribute(klass->def->attributes, "Attribute") : nullptr;
    if (!marker) throw_error("Attempting to use non-attribute class \"{}\" as attribute", klass->display_name());
    if (marker->arguments.empty()) return attribute_target::all;
    const Owned flags = evaluate(marker->arguments[0].value, klass);
    if (!flags.is_int())
        throw_error("Attribute::__construct(): Argument #1 ($flags) must be of type int, {} given", value_name(flags));
    if (flags.as_int() & ~(attribute_target::all | is_repeatable)) throw_error("Invalid attribute flags specified");
    return flags.as_int();
}

const Unit* unit_of(const AttributeSource& source) {
    if (source.function) return source.function->def->unit.get();
    return source.scope ? source.scope->def->unit.get() : nullptr;
}

Rc<Object> new_instance(Self& self) {
    Class* klass = find_or_autoload_class(self.name->view());
    if (!klass) throw_error("Attribute class \"{}\" not found", self.name->view());
    const int64_t flags = flags_of_attribute_class(klass);
    if (!(flags & (self.source.target | (klass->builtin ? self.source.other_target : 0))))
        throw_error("{}", wrong_attribute_target(self.name->view(), self.source.target, static_cast<uint32_t>(flags)));
    if (!(flags & is_repeatable) && is_repeated(self))
        throw_error("Attribute \"{}\" must not be repeated", self.name->view());
    if (self.def && !self.def->validation_error.empty()) throw_error("{}", self.def->validation_error.view());

    const ArrayRc arguments = get_arguments(self);
    Rc<Object> object = instantiate(klass);
    const auto construct = [&] {
        object->set_flag(Object::destructor_ran); // Until the constructor has returned.
        if (Function* constructor = resolve_constructor(klass, nullptr))
            call_with_array({constructor, object.get(), object}, arguments);
        object->clear_flag(Object::destructor_ran);
        return Owned();
    };
    if (!klass->magic.constructor && !arguments->is_empty())
        throw_error("Attribute class {} does not have a constructor, cannot pass arguments", klass->display_name());
    const Unit* unit = self.def ? unit_of(self.source) : nullptr;
    unit ? call_from_line(*unit, self.def->line, construct) : construct();
    return object;
}

Rc<String> as_string(Self& self) {
    std::string lines;
    size_t count = 0;
    const auto add = [&](std::string_view name, const std::string& value) {
        lines += fmt::format("    Argument #{} [ {}{}{} ]\n", count++, name, name.empty() ? "" : " = ", value);
    };
    for (const auto [key, value] : *self.builtin_arguments)
        add(key.is_string() ? key.as_string()->view() : "", describe_value(value));
    if (self.def)
        for (const AttributeDef::Argument& argument : self.def->arguments)
            add(argument.name, describe_literal(argument.value));
    if (count == 0) return String::make(fmt::format("Attribute [ {} ]\n", self.name->view()));
    return String::make(
        fmt::format("Attribute [ {} ] {{\n  - Arguments [{}] {{\n{}  }}\n}}\n", self.name->view(), count, lines));
}

void refuse_construction(Object*) { fail("Cannot directly instantiate ReflectionAttribute"); }

constexpr BuiltinFunction methods[] = {
    method<get_name>("getName(): string"),
    method<get_target>("getTarget(): int"),
    method<is_repeated>("isRepeated(): bool"),
    method<get_arguments>("getArguments(): array"),
    method<new_instance>("newInstance(): object"),
    method<as_string>("__toString(): string"),
    clone_method,
    method<refuse_construction>("private __construct()"),
};
constexpr BuiltinConstant constants[] = {constant("IS_INSTANCEOF", is_instance_of)};
constexpr BuiltinClass classes[] = {
    reflector_class<Self>("class ReflectionAttribute implements Stringable, Reflector")
        .with(methods)
        .with(name_property)
        .with(constants),
};
ZOU_BUILTINS("Reflection", .classes = classes);

ArrayRc deprecation_arguments(const BuiltinDeprecation& deprecation) {
    ArrayRc arguments;
    if (deprecation.since) arguments.set("since"_s, intern(deprecation.since));
    if (deprecation.message) arguments.set("message"_s, intern(deprecation.message));
    return arguments;
}

} // namespace

ArrayRc reflect_attributes(const AttributeSource& source, String* filter, int64_t flags) {
    if (flags & ~is_instance_of) throw_argument_error(2, "must be a valid attribute filter flag");
    const Class* base = filter && flags ? require_class(filter->view()) : nullptr;
    ArrayRc reflectors;
    const auto add = [&](std::string_view name, const AttributeDef* def, ArrayRc arguments) {
        const Class* klass = base ? find_or_autoload_class(name) : nullptr;
        if (base ? !klass || !klass->is_a(base) : filter && !equals_ignoring_case(name, unqualified(filter->view())))
            return;
        Rc<Object> reflector = instantiate(builtin_class<"ReflectionAttribute">());
        reflector->native<Self>() = {intern(name), def, std::move(arguments), source};
        set_names(reflector, intern(name));
        reflectors.append(std::move(reflector));
    };
    if (source.attributes)
        for (const AttributeDef& def : *source.attributes) add(def.name, &def, {});
    if (source.deprecation) add("Deprecated", nullptr, deprecation_arguments(*source.deprecation));
    if (const Function* function = source.function; function && function->builtin &&
                                                    function->is(modifier::no_discard) &&
                                                    source.target != attribute_target::parameter) {
        ArrayRc arguments;
        arguments.set("message"_s, String::make(reason_not_to_discard(function)));
        add("NoDiscard", nullptr, std::move(arguments));
    }
    if (source.target == attribute_target::parameter && !source.attributes && source.is_sensitive)
        add("SensitiveParameter", nullptr, {});
    if (source.target == attribute_target::klass && source.scope->builtin) {
        if (const BuiltinAttribute* builtin = find_builtin_attribute(source.scope->name->view()))
            add("Attribute", nullptr, ArrayRc::list_of(std::array{Value(builtin->targets)}));
        if (source.scope->builtin->modifiers & modifier::allows_dynamic_properties)
            add("AllowDynamicProperties", nullptr, {});
    }
    return reflectors;
}

} // namespace zou::reflection
