// ReflectionParameter.
#include "bytecode/attribute_target.h"
#include "ext/reflection/descriptions.h"
#include "runtime/builtin_registry.h"
#include "runtime/closure.h"
#include "runtime/conversions.h"

namespace zou::reflection {

namespace {

struct Self {
    FunctionReflector owner;
    uint32_t index = 0;

    const Function* function() const { return owner.function; }
    const Parameter& parameter() const { return function()->parameters[index]; }
    const ParameterDef* def() const { return function()->def ? &function()->def->parameters[index] : nullptr; }
    void visit(ValueVisitor visitor) const { owner.visit(visitor); }
};

FunctionReflector method_of(Value owner, std::string_view name) {
    Class* klass = class_argument(owner);
    Function* method = find_reflected_method(klass, name, owner.is_object() ? owner.as_object() : nullptr);
    if (!method) report_missing_method(klass, name);
    check_pending_exception();
    return {method, klass};
}

FunctionReflector function_argument(Value given) {
    if (given.is_string()) {
        Function* function = find_function(unqualified(given.as_string()->view()));
        if (!function) fail("Function {}() does not exist", given.as_string()->data());
        return {function};
    }
    if (instance_of(given, builtin_class<"Closure">()))
        return {given.as_object()->native<Closure>().function, nullptr, given.as_object()};
    if (given.is_object()) return method_of(given, "__invoke");
    if (!given.is_array())
        throw_argument_as("ReflectionException", 1,
                          "must be a string, an array(class, method), or a callable object, {} given",
                          value_name(given));
    const Value owner = given.as_array()->get(0), name = given.as_array()->get(1);
    if (owner.is_undef() || name.is_undef()) fail("Expected array($object, $method) or array($classname, $method)");
    const Owned klass = owner.is_object() ? Owned(owner) : Owned(to_string(owner));
    return method_of(klass, to_string(name)->view());
}

void construct(Self& self, Value function, Value which) {
    const FunctionReflector owner = function_argument(function);
    const std::span<const Parameter> parameters = owner.function->parameters;
    size_t index = which.is_int() ? which.bits : 0;
    if (which.is_int() && which.as_int() < 0) throw_argument_error(2, "must be greater than or equal to 0");
    while (which.is_string() && index < parameters.size() && !parameters[index].name->equals(which.as_string()))
        ++index;
    if (index >= parameters.size())
        fail("The parameter specified by its {} could not be found", which.is_int() ? "offset" : "name");
    self = {owner, static_cast<uint32_t>(index)};
    set_names(Object::of_native(self), self.parameter().name);
}

template <Modifiers flag> bool has(Self& self) { return self.parameter().is(flag); }
template <TypeMask type> bool has_only_type(Self& self) {
    return (self.parameter().type.mask & ~type_mask::null) == type && self.parameter().type.classes.empty();
}

Rc<String> as_string(Self& self) { return String::make(describe_parameter(self.function(), self.index)); }
String* get_name(Self& self) { return self.parameter().name; }
bool can_be_passed_by_value(Self& self) {
    return !has<modifier::by_reference>(self) || has<modifier::prefers_reference>(self);
}
Rc<Object> get_declaring_function(Self& self) {
    Function* function = self.owner.function;
    return function->scope ? reflect_method(function, function->scope, self.owner.closure)
                           : reflect_function(self.owner);
}
Rc<Object> get_declaring_class(Self& self) {
    return self.function()->scope ? reflect_class(self.function()->scope) : nullptr;
}
bool has_type(Self& self) { return self.parameter().type.is_present(); }
Rc<Object> get_type(Self& self) { return reflect_type(self.parameter().type); }
bool allows_null(Self& self) { return !has_type(self) || self.parameter().type.allows_null(); }
int64_t get_position(Self& self) { return self.function(), self.index; }
bool is_optional(Self& self) { return self.index >= self.function()->required_parameters; }

Rc<Object> get_class(Self& self) {
    const Type& type = self.parameter().type;
    if (type.classes.empty())
        return type.mask & type_mask::iterable ? reflect_class(builtin_class<"Traversable">()) : nullptr;
    String* name = type.classes[0][0].name;
    const std::string keyword = to_lower(name->view());
    if (keyword != "self" && keyword != "parent") return reflect_class(class_argument(name));
    Class* scope = self.function()->scope;
    if (!scope) fail("Parameter uses \"{}\" as type but function is not a class member", keyword);
    if (keyword == "parent" && !scope->parent)
        fail("Parameter uses \"parent\" as type although class does not have a parent");
    return reflect_class(keyword == "self" ? scope : scope->parent);
}

bool has_default(Self& self) {
    if (self.def()) return self.def()->default_value.is_present();
    return self.function()->builtin && !default_text_of(self.function(), self.index).empty();
}

void require_default(Self& self) {
    if (!has_default(self)) fail("Internal error: Failed to retrieve the default value");
}

Owned get_default(Self& self) {
    require_default(self);
    if (self.def()) return evaluate(self.def()->default_value, self.function()->scope);
    const Constant* constant = find_constant(default_text_of(self.function(), self.index));
    if (constant && constant->is_deprecated) report_deprecated_constant(*constant);
    return default_value_of(self.function(), self.index);
}

/// Null unless the default is just a constant.
Rc<String> get_constant_name(Self& self) {
    require_default(self);
    if (!self.def()) {
        const std::string_view text = default_text_of(self.function(), self.index);
        return is_upper(text[0]) && text.find(' ') == text.npos && !text.ends_with("::class") ? String::make(text)
                                                                                              : nullptr;
    }
    const Literal& value = self.def()->default_value;
    if (!value.is_deferred() || value.initializer->ops.size() != 2) return nullptr;
    const Opcode opcode = value.initializer->ops[0].opcode;
    const bool is_constant =
        opcode == Opcode::FETCH_CONSTANT || opcode == Opcode::FETCH_CLASS_CONSTANT || value.text.view() == "__CLASS__";
    return is_constant ? String::make(unqualified(value.text)) : nullptr;
}

bool is_default_constant(Self& self) { return get_constant_name(self); }

ArrayRc get_attributes(Self& self, String* name, int64_t flags) {
    return reflect_attributes({self.def() ? &self.def()->attributes : nullptr, attribute_target::parameter,
                               self.function()->scope, nullptr,
                               has<modifier::promoted>(self) ? attribute_target::property : 0, self.function(),
                               has<modifier::sensitive>(self)},
                              name, flags);
}

constexpr const char* use_get_type = "use ReflectionParameter::getType() instead";

constexpr BuiltinFunction methods[] = {
    clone_method,
    method<construct>("__construct($function, string|int $param)"),
    method<as_string>("__toString(): string"),
    method<get_name>("getName(): tentative string"),
    method<has<modifier::by_reference>>("isPassedByReference(): tentative bool"),
    method<can_be_passed_by_value>("canBePassedByValue(): tentative bool"),
    method<get_declaring_function>("getDeclaringFunction(): tentative ReflectionFunctionAbstract"),
    method<get_declaring_class>("getDeclaringClass(): tentative ?ReflectionClass"),
    method<get_class>("getClass(): tentative ?ReflectionClass").deprecated("8.0", use_get_type),
    method<has_type>("hasType(): tentative bool"),
    method<get_type>("getType(): tentative ?ReflectionType"),
    method<has_only_type<type_mask::array>>("isArray(): tentative bool").deprecated("8.0", use_get_type),
    method<has_only_type<type_mask::callable>>("isCallable(): tentative bool").deprecated("8.0", use_get_type),
    method<allows_null>("allowsNull(): tentative bool"),
    method<get_position>("getPosition(): tentative int"),
    method<is_optional>("isOptional(): tentative bool"),
    method<has_default>("isDefaultValueAvailable(): tentative bool"),
    method<get_default>("getDefaultValue(): tentative mixed"),
    method<is_default_constant>("isDefaultValueConstant(): tentative bool"),
    method<get_constant_name>("getDefaultValueConstantName(): tentative ?string"),
    method<has<modifier::variadic>>("isVariadic(): tentative bool"),
    method<has<modifier::promoted>>("isPromoted(): bool"),
    method<get_attributes>("getAttributes(?string $name = null, int $flags = 0): array"),
};
constexpr BuiltinClass classes[] = {reflector_class<Self>("class ReflectionParameter implements Stringable, Reflector")
                                        .with(methods)
                                        .with(name_property)};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Rc<Object> reflect_parameter(const FunctionReflector& function, uint32_t index) {
    Rc<Object> reflector = instantiate(builtin_class<"ReflectionParameter">());
    set_names(reflector, get_name(reflector->native<Self>() = {function, index}));
    return reflector;
}

} // namespace zou::reflection
