// ReflectionMethod.
#include "ext/core/calls.h"
#include "ext/reflection/descriptions.h"
#include "runtime/closure.h"

namespace zou::reflection {

namespace {

using Self = FunctionReflector;

constexpr Modifiers shown_modifiers =
    modifier::visibility | modifier::is_static | modifier::is_abstract | modifier::is_final;

template <Modifiers flag> bool has(Self& self) { return self.function->is(flag); }
bool is_invoke_of_closure(const Function* method) {
    return method->scope == builtin_class<"Closure">() && method->name == "__invoke"_s;
}

void bind(Object* reflector, Function* method, Class* seen_from, Object* closure) {
    reflector->native<Self>() = {method, seen_from, closure};
    set_names(reflector, method->name, method->scope);
}

void look_up(Object* reflector, Value owner, std::string_view name) {
    Class* klass = class_argument(owner);
    Object* instance = owner.is_object() ? owner.as_object() : nullptr;
    Function* method = find_reflected_method(klass, name, instance);
    if (!method) return report_missing_method(klass, name);
    bind(reflector, method, klass, is_invoke_of_closure(method) ? instance : nullptr);
}

void look_up_qualified(Object* reflector, std::string_view name) {
    const size_t separator = name.find("::");
    if (separator == name.npos) throw_argument_as("ReflectionException", 1, "must be a valid method name");
    look_up(reflector, String::make(name.substr(0, separator)), name.substr(separator + 2));
}

void construct(Object* self, Value owner, String* name) {
    if (passed_argument_count() == 1)
        deprecated("Calling ReflectionMethod::__construct() with 1 argument is deprecated, use "
                   "ReflectionMethod::createFromMethodName() instead");
    if (name) return look_up(self, owner, name->view());
    if (owner.is_object()) throw_argument_error(2, "cannot be null when argument #1 ($objectOrMethod) is an object");
    look_up_qualified(self, owner.as_string()->view());
}

Rc<Object> create_from_name(Class* klass, std::string_view name) {
    Rc<Object> reflector = instantiate(klass);
    look_up_qualified(reflector, name);
    return reflector;
}

Rc<String> as_string(Self& self) { return String::make(describe_function(self)); }
bool is_own_constructor(Self& self) {
    const Function* method = self.function;
    return self.seen_from->magic.constructor == method;
}
bool is_destructor(Self& self) { return equals_ignoring_case(self.function->name->view(), "__destruct"); }
int64_t get_modifiers(Self& self) { return self.function->modifiers & shown_modifiers; }
Rc<Object> get_declaring_class(Self& self) { return reflect_class(self.function->scope); }
void set_accessible(Self&, bool) {}

bool has_prototype(Self& self) { return prototype_of(self.function, self.seen_from); }

Rc<Object> get_prototype(Self& self) {
    Function* prototype = prototype_of(self.function, self.seen_from);
    if (!prototype)
        fail("Method {}::{} does not have a prototype", self.seen_from->display_name(), self.function->name->view());
    return reflect_method(prototype, prototype->scope);
}

Callable bound_to(Self& self, Object* object, Class* static_class) {
    Function* method = self.function;
    if (method->is(modifier::is_static)) return {method, static_class};
    if (!object->klass->is_a(method->scope))
        fail("Given object is not an instance of the class this method was declared in");
    return {is_invoke_of_closure(method) ? invoke_method_of(object) : method, object, object};
}

Rc<Object> get_closure(Self& self, Object* object) {
    if (!object && !self.function->is(modifier::is_static))
        throw_argument_error(1, "cannot be null for non-static methods");
    return make_closure(bound_to(self, object, self.function->scope));
}

Callable invocation(Self& self, Value given) {
    if (self.function->is(modifier::is_abstract))
        fail("Trying to invoke abstract method {}()", self.function->qualified_name());
    if (!given.is_object() && !given.is_null()) throw_argument_type_error(1, "?object", given);
    Object* object = given.is_object() ? given.as_object() : nullptr;
    if (!object && !self.function->is(modifier::is_static))
        fail("Trying to invoke non static method {}() without an object", self.function->qualified_name());
    return bound_to(self, object, self.seen_from);
}

Owned invoke(Self& self, Value object, ArgumentsWithNames arguments) {
    return call_forwarding(invocation(self, object), arguments);
}
Owned invoke_with_array(Self& self, Object* object, Array* arguments) {
    return call_with_array(invocation(self, object ? Value(object) : Value()), arguments);
}

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(object|string $objectOrMethod, ?string $method = null)"),
    method<create_from_name>("static createFromMethodName(string $method): static"),
    method<as_string>("__toString(): string"),
    method<has<modifier::is_public>>("isPublic(): tentative bool"),
    method<has<modifier::is_private>>("isPrivate(): tentative bool"),
    method<has<modifier::is_protected>>("isProtected(): tentative bool"),
    method<has<modifier::is_abstract>>("isAbstract(): tentative bool"),
    method<has<modifier::is_final>>("isFinal(): tentative bool"),
    method<is_own_constructor>("isConstructor(): tentative bool"),
    method<is_destructor>("isDestructor(): tentative bool"),
    method<get_closure>("getClosure(?object $object = null): tentative Closure"),
    method<get_modifiers>("getModifiers(): tentative int"),
    method<invoke>("invoke(#[Unchecked] ?object $object, mixed ...$args): tentative mixed"),
    method<invoke_with_array>("invokeArgs(?object $object, array $args): tentative mixed"),
    method<get_declaring_class>("getDeclaringClass(): tentative ReflectionClass"),
    method<get_prototype>("getPrototype(): tentative ReflectionMethod"),
    method<has_prototype>("hasPrototype(): bool"),
    method<set_accessible>("setAccessible(bool $accessible): tentative void")
        .deprecated("8.5", "as it has no effect since PHP 8.1"),
};
constexpr const char* properties[] = {"#[Fixed] public string $class"};
constexpr BuiltinConstant constants[] = {
    constant("IS_STATIC", modifier::is_static),       constant("IS_PUBLIC", modifier::is_public),
    constant("IS_PROTECTED", modifier::is_protected), constant("IS_PRIVATE", modifier::is_private),
    constant("IS_ABSTRACT", modifier::is_abstract),   constant("IS_FINAL", modifier::is_final),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class ReflectionMethod extends ReflectionFunctionAbstract")
        .with(methods)
        .with(properties)
        .with(constants),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Function* prototype_of(const Function* method, const Class* seen_from) {
    if (method->prototype || !seen_from || method->scope == seen_from || method->hooked_property)
        return method->prototype;
    for (const Class* interface : seen_from->interfaces)
        if (Function* declared = interface->find_method(method->name->view()); declared && declared != method)
            return declared;
    return nullptr;
}

Function* find_reflected_method(Class* klass, std::string_view name, Object* instance) {
    Function* method = klass->find_method(name);
    if (!method || !is_invoke_of_closure(method)) return method;
    return instance ? invoke_method_of(instance) : nullptr;
}

Rc<Object> reflect_method(Function* method, Class* seen_from, Object* closure) {
    Rc<Object> reflector = instantiate(builtin_class<"ReflectionMethod">());
    bind(reflector, method, seen_from, closure);
    return reflector;
}

} // namespace zou::reflection
