// ReflectionFunctionAbstract and ReflectionFunction.
#include "bytecode/attribute_target.h"
#include "ext/core/calls.h"
#include "ext/reflection/descriptions.h"
#include "runtime/closure.h"

namespace zou::reflection {

namespace {

using Self = FunctionReflector;

template <Modifiers flag> bool has(Self& self) { return self.function->is(flag); }
const Closure* closure_of(const Self& self) {
    return self.closure && !self.seen_from ? &self.closure->native<Closure>() : nullptr;
}

String* get_name(Self& self) {
    const bool names_missing_method = self.function->is(modifier::trampoline) && closure_of(self);
    return names_missing_method ? self.closure->slots()[0].as_string() : self.function->name;
}

bool in_namespace(Self& self) { return !namespace_of(get_name(self)->view()).empty(); }
Rc<String> get_namespace_name(Self& self) { return String::make(namespace_of(get_name(self)->view())); }
Rc<String> get_short_name(Self& self) { return String::make(short_name_of(get_name(self)->view())); }
bool is_closure(Self& self) { return self.function->is(modifier::closure) || closure_of(self); }
bool is_internal(Self& self) { return !self.function->def; }
bool is_user_defined(Self& self) { return self.function->def; }

Object* get_closure_this(Self& self) {
    return self.closure ? self.closure->native<Closure>().context.object() : nullptr;
}

Rc<Object> get_closure_scope_class(Self& self) {
    Class* scope = self.closure ? self.closure->native<Closure>().function->scope : nullptr;
    return scope ? reflect_class(scope) : nullptr;
}

Rc<Object> get_closure_called_class(Self& self) {
    Class* called = self.closure ? self.closure->native<Closure>().context.late_static() : nullptr;
    return called ? reflect_class(called) : get_closure_scope_class(self);
}

template <bool only_captured> ArrayRc get_variables(Self& self) {
    ArrayRc variables;
    const FunctionDef* def = self.function->def;
    if (!def || (self.function->is(modifier::closure) && !self.closure)) return variables;
    const Value* cell =
        self.function->is(modifier::closure) ? self.closure->slots() : static_variables_of(self.function).data();
    for (const StaticDef& variable : def->statics) {
        Value value = *cell++;
        if (only_captured && (!variable.captured || value.is_undef())) continue;
        if (value.is_undef()) value = variable.initial_value.is_present() ? variable.initial_value.to_value() : Value();
        variables.set(Key::verbatim(intern(variable.name)), only_captured ? value : decay(value));
    }
    return variables;
}

Rc<String> get_doc_comment(Self& self) {
    return text_or_false(self.function->def ? self.function->def->doc_comment.view() : "");
}
Rc<String> get_file_name(Self& self) {
    return text_or_false(self.function->def ? self.function->def->unit->path.view() : "");
}

template <uint32_t FunctionDef::* line> std::optional<int64_t> get_line(Self& self) {
    return self.function->def ? std::optional<int64_t>(self.function->def->*line) : std::nullopt;
}

Rc<Object> get_extension(Self& self) { return reflect_extension(extension_name(self.function)); }
Rc<String> get_extension_name(Self& self) { return text_or_false(extension_name(self.function)); }
int64_t count_parameters(Self& self) { return std::ssize(self.function->parameters); }
int64_t count_required_parameters(Self& self) { return self.function->required_parameters; }

ArrayRc get_parameters(Self& self) {
    ArrayRc parameters;
    for (uint32_t i = 0; i < self.function->parameters.size(); ++i) parameters.append(reflect_parameter(self, i));
    return parameters;
}

template <bool tentative> bool has_return_type(Self& self) {
    return self.function->return_type.is_present() && self.function->is(modifier::tentative_return_type) == tentative;
}

template <bool tentative> Rc<Object> get_return_type(Self& self) {
    return has_return_type<tentative>(self) ? reflect_type(self.function->return_type) : nullptr;
}

ArrayRc get_attributes(Self& self, String* name, int64_t flags) {
    const Function* function = self.function;
    const bool is_method = function->scope && !function->is(modifier::closure);
    return reflect_attributes(
        {function->def ? &function->def->attributes : nullptr,
         is_method ? attribute_target::method : attribute_target::function, function->scope,
         function->builtin && function->builtin->is_deprecated ? &function->builtin->deprecation : nullptr, 0,
         function},
        name, flags);
}

void construct(Self& self, Value function) {
    if (function.is_object()) {
        self = {function.as_object()->native<Closure>().function, nullptr, function.as_object()};
    } else {
        Function* found = find_function(unqualified(function.as_string()->view()));
        if (!found) fail("Function {}() does not exist", function.as_string()->data());
        self = {found};
    }
    set_names(Object::of_native(self), get_name(self));
}

Rc<String> as_string(Self& self) { return String::make(describe_function(self)); }
bool is_disabled(Self&) { return false; }
Callable callable_of(const Self& self) {
    return self.closure ? callable_of_closure(self.closure) : Callable{self.function};
}
Owned invoke(Self& self, ArgumentsWithNames arguments) { return call_forwarding(callable_of(self), arguments); }
Owned invoke_with_array(Self& self, Array* arguments) { return call_with_array(callable_of(self), arguments); }
Rc<Object> get_closure(Self& self) { return make_closure(callable_of(self)); }

constexpr BuiltinFunction abstract_methods[] = {
    clone_method,
    method<in_namespace>("inNamespace(): tentative bool"),
    method<is_closure>("isClosure(): tentative bool"),
    method<has<modifier::deprecated>>("isDeprecated(): tentative bool"),
    method<is_internal>("isInternal(): tentative bool"),
    method<is_user_defined>("isUserDefined(): tentative bool"),
    method<has<modifier::generator>>("isGenerator(): tentative bool"),
    method<has<modifier::variadic>>("isVariadic(): tentative bool"),
    method<has<modifier::is_static>>("isStatic(): tentative bool"),
    method<get_closure_this>("getClosureThis(): tentative ?object"),
    method<get_closure_scope_class>("getClosureScopeClass(): tentative ?ReflectionClass"),
    method<get_closure_called_class>("getClosureCalledClass(): tentative ?ReflectionClass"),
    method<get_variables<true>>("getClosureUsedVariables(): array"),
    method<get_doc_comment>("getDocComment(): tentative string|false"),
    method<get_line<&FunctionDef::line_end>>("getEndLine(): tentative int|false"),
    method<get_extension>("getExtension(): tentative ?ReflectionExtension"),
    method<get_extension_name>("getExtensionName(): tentative string|false"),
    method<get_file_name>("getFileName(): tentative string|false"),
    method<get_name>("getName(): tentative string"),
    method<get_namespace_name>("getNamespaceName(): tentative string"),
    method<count_parameters>("getNumberOfParameters(): tentative int"),
    method<count_required_parameters>("getNumberOfRequiredParameters(): tentative int"),
    method<get_parameters>("getParameters(): tentative array"),
    method<get_short_name>("getShortName(): tentative string"),
    method<get_line<&FunctionDef::line_start>>("getStartLine(): tentative int|false"),
    method<get_variables<false>>("getStaticVariables(): tentative array"),
    method<has<modifier::by_reference>>("returnsReference(): tentative bool"),
    method<has_return_type<false>>("hasReturnType(): tentative bool"),
    method<get_return_type<false>>("getReturnType(): tentative ?ReflectionType"),
    method<has_return_type<true>>("hasTentativeReturnType(): bool"),
    method<get_return_type<true>>("getTentativeReturnType(): ?ReflectionType"),
    method<get_attributes>("getAttributes(?string $name = null, int $flags = 0): array"),
};
constexpr BuiltinFunction function_methods[] = {
    method<construct>("__construct(Closure|string $function)"),
    method<as_string>("__toString(): string"),
    method<has<modifier::closure>>("isAnonymous(): bool"),
    method<is_disabled>("isDisabled(): tentative bool")
        .deprecated("8.0", "as ReflectionFunction can no longer be constructed for disabled functions"),
    method<invoke>("invoke(mixed ...$args): tentative mixed"),
    method<invoke_with_array>("invokeArgs(array $args): tentative mixed"),
    method<get_closure>("getClosure(): tentative Closure"),
};
constexpr BuiltinConstant constants[] = {constant("IS_DEPRECATED", 2048)};
constexpr BuiltinClass classes[] = {
    reflector_class<Self>("abstract class ReflectionFunctionAbstract implements Reflector")
        .with(abstract_methods)
        .with(name_property),
    BuiltinClass("class ReflectionFunction extends ReflectionFunctionAbstract").with(function_methods).with(constants),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Rc<Object> reflect_function(const FunctionReflector& function) {
    Rc<Object> object = instantiate(builtin_class<"ReflectionFunction">());
    set_names(object, get_name(object->native<Self>() = function));
    return object;
}

Rc<Object> reflect_declaration(const FunctionReflector& reflector) {
    Function* function = reflector.function;
    if (!function->scope || function->is(modifier::closure)) return reflect_function(reflector);
    return reflect_method(function, function->scope, reflector.closure);
}

} // namespace zou::reflection
