// ReflectionClass, ReflectionObject and ReflectionEnum.
#include "bytecode/attribute_target.h"
#include "ext/core/calls.h"
#include "ext/reflection/class_members.h"
#include "ext/reflection/descriptions.h"
#include "ext/reflection/lazy_objects.h"

namespace zou::reflection {

namespace {

using Self = ClassReflector;

constexpr int64_t readonly_class = 1 << 16;

void bind(Self& self, Class* klass, Object* instance = nullptr) {
    self = {klass, instance};
    set_names(Object::of_native(self), klass->name);
}

void construct(Self& self, Value object_or_name) { bind(self, class_argument(object_or_name, -1)); }
void construct_for_object(Self& self, Object* instance) { bind(self, instance->klass, instance); }

template <Modifiers flag> bool has(Self& self) { return self.klass->is(flag); }
template <ClassKind kind> bool is_of_kind(Self& self) { return self.klass->kind == kind; }
template <bool test(const Class*)> bool passes(Self& self) { return test(self.klass); }

Rc<String> as_string(Self& self) { return String::make(describe_class(self.klass, self.instance)); }
String* get_name(Self& self) { return self.klass->name; }
bool in_namespace(Self& self) { return !namespace_of(self.klass->name->view()).empty(); }
Rc<String> get_namespace_name(Self& self) { return String::make(namespace_of(self.klass->name->view())); }
Rc<String> get_short_name(Self& self) { return String::make(short_name_of(self.klass->name->view())); }
bool is_internal(Self& self) { return !self.klass->def; }
bool is_user_defined(Self& self) { return self.klass->def; }

bool is_concrete(const Class* klass) { return klass->kind == ClassKind::Class && !is_abstract(klass); }
bool is_absent_or_public(const Function* method) { return !method || method->is(modifier::is_public); }
bool is_instantiable(const Class* klass) { return is_concrete(klass) && is_absent_or_public(klass->magic.constructor); }

bool is_cloneable(const Class* klass) {
    const bool has_fixed_state =
        klass->native_size != 0 && !klass->handlers->clone_state && klass != builtin_class<"Closure">();
    return is_concrete(klass) && is_absent_or_public(klass->magic.clone) && !klass->is(modifier::not_cloneable) &&
           !has_fixed_state;
}

Rc<String> get_file_name(Self& self) {
    return text_or_false(self.klass->def ? self.klass->def->unit->path.view() : "");
}
Rc<String> get_doc_comment(Self& self) {
    return text_or_false(self.klass->def ? self.klass->def->doc_comment.view() : "");
}

template <uint32_t ClassDef::* line> std::optional<int64_t> get_line(Self& self) {
    return self.klass->def ? std::optional<int64_t>(self.klass->def->*line) : std::nullopt;
}

template <std::span<Class*> Class::* related> ArrayRc get_related(Self& self) {
    ArrayRc reflectors;
    for (Class* other : static_cast<Class*>(self.klass)->*related) reflectors.set(other->name, reflect_class(other));
    return reflectors;
}

template <std::span<Class*> Class::* related> ArrayRc get_related_names(Self& self) {
    ArrayRc names;
    for (const Class* other : static_cast<Class*>(self.klass)->*related) names.append(other->name);
    return names;
}

int64_t get_modifiers(Self& self) {
    return (self.klass->modifiers & (modifier::is_final | modifier::is_abstract)) |
           (has<modifier::is_readonly>(self) ? readonly_class : 0);
}

bool is_instance(Self& self, Object* object) { return object->klass->is_a(self.klass); }

Rc<Object> new_instance_with_array(Self& self, Array* arguments) {
    Rc<Object> object = instantiate(self.klass);
    Function* constructor = self.klass->magic.constructor;
    try {
        if (self.klass->handlers && self.klass->handlers->refuses_new)
            throw_error("{}", self.klass->handlers->refuses_new);
        if (!is_absent_or_public(constructor))
            fail("Access to non-public constructor of class {}", self.klass->display_name());
        if (constructor)
            call_with_array({constructor, object.get(), object}, arguments);
        else if (!arguments->is_empty())
            fail("Class {} does not have a constructor, so you cannot pass any constructor arguments",
                 self.klass->display_name());
    } catch (const Unwind&) {
        object->set_flag(Object::destructor_ran);
        throw;
    }
    return object;
}

Rc<Object> new_instance(Self& self, ArgumentsWithNames arguments) {
    return new_instance_with_array(self, to_argument_array(arguments));
}

Rc<Object> new_instance_without_constructor(Self& self) {
    if (self.klass->builtin && self.klass->native_size && has<modifier::is_final>(self))
        fail("Class {} is an internal class marked as final that cannot be instantiated without invoking its "
             "constructor",
             self.klass->display_name());
    return instantiate(self.klass);
}

Rc<Object> get_parent(Self& self) { return self.klass->parent ? reflect_class(self.klass->parent) : nullptr; }

bool is_subclass_of(Self& self, Value other) {
    const Class* base =
        other.is_object() ? static_cast<Class*>(other.as_object()->native<Self>().klass) : class_argument(other, -1);
    return self.klass != base && self.klass->is_a(base);
}

bool implements_interface(Self& self, Value other) {
    const Class* interface = other.is_object() ? static_cast<Class*>(other.as_object()->native<Self>().klass)
                                               : find_or_autoload_class(other.as_string()->view());
    if (!interface) fail("Interface \"{}\" does not exist", other.as_string()->data());
    if (!interface->is_interface()) fail("{} is not an interface", interface->display_name());
    return self.klass->is_a(interface);
}

Rc<Object> get_extension(Self& self) { return reflect_extension(extension_name(self.klass)); }
Rc<String> get_extension_name(Self& self) { return text_or_false(extension_name(self.klass)); }

ArrayRc get_attributes(Self& self, String* name, int64_t flags) {
    return reflect_attributes(
        {self.klass->def ? &self.klass->def->attributes : nullptr, attribute_target::klass, self.klass}, name, flags);
}

void construct_for_enum(Self& self, Value object_or_name) {
    construct(self, object_or_name);
    if (self.klass->kind != ClassKind::Enum)
        throw_new("ReflectionException", fmt::format("Class \"{}\" is not an enum", self.klass->display_name()), -1);
}

bool is_backed(Self& self) { return self.klass->enum_backing_type; }
Rc<Object> get_backing_type(Self& self) { return reflect_type({self.klass->enum_backing_type}); }

bool has_case(Self& self, String* name) {
    const ClassConstant* constant = self.klass->constants.find(name);
    return constant && constant->is(modifier::enum_case);
}

Rc<Object> get_case(Self& self, String* name) {
    const ClassConstant* constant = self.klass->constants.find(name);
    if (!constant) fail("Case {}::{} does not exist", self.klass->display_name(), name->data());
    if (!has_case(self, name)) fail("{}::{} is not a case", self.klass->display_name(), name->data());
    return reflect_constant(*constant, is_backed(self) ? builtin_class<"ReflectionEnumBackedCase">()
                                                       : builtin_class<"ReflectionEnumUnitCase">());
}

ArrayRc get_cases(Self& self) {
    ArrayRc cases;
    for (String* name : self.klass->constants.names())
        if (has_case(self, name)) cases.append(get_case(self, name));
    return cases;
}

constexpr BuiltinFunction class_methods[] = {
    clone_method,
    method<construct>("__construct(object|string $objectOrClass)"),
    method<as_string>("__toString(): string"),
    method<get_name>("getName(): tentative string"),
    method<is_internal>("isInternal(): tentative bool"),
    method<is_user_defined>("isUserDefined(): tentative bool"),
    method<has<modifier::anonymous>>("isAnonymous(): tentative bool"),
    method<passes<is_instantiable>>("isInstantiable(): tentative bool"),
    method<passes<is_cloneable>>("isCloneable(): tentative bool"),
    method<get_file_name>("getFileName(): tentative string|false"),
    method<get_line<&ClassDef::line_start>>("getStartLine(): tentative int|false"),
    method<get_line<&ClassDef::line_end>>("getEndLine(): tentative int|false"),
    method<get_doc_comment>("getDocComment(): tentative string|false"),
    method<get_constructor>("getConstructor(): tentative ?ReflectionMethod"),
    method<has_method>("hasMethod(string $name): tentative bool"),
    method<get_method>("getMethod(string $name): tentative ReflectionMethod"),
    method<get_methods>("getMethods(?int $filter = null): tentative array"),
    method<reflection::has_property>("hasProperty(string $name): tentative bool"),
    method<get_property>("getProperty(string $name): tentative ReflectionProperty"),
    method<get_properties>("getProperties(?int $filter = null): tentative array"),
    method<has_constant>("hasConstant(string $name): tentative bool"),
    method<get_constants>("getConstants(?int $filter = null): tentative array"),
    method<get_constant_reflectors>("getReflectionConstants(?int $filter = null): tentative array"),
    method<get_constant>("getConstant(string $name): tentative mixed"),
    method<get_constant_reflector>("getReflectionConstant(string $name): tentative ReflectionClassConstant|false"),
    method<get_related<&Class::interfaces>>("getInterfaces(): tentative array"),
    method<get_related_names<&Class::interfaces>>("getInterfaceNames(): tentative array"),
    method<is_of_kind<ClassKind::Interface>>("isInterface(): tentative bool"),
    method<get_related<&Class::traits>>("getTraits(): tentative array"),
    method<get_related_names<&Class::traits>>("getTraitNames(): tentative array"),
    method<get_trait_aliases>("getTraitAliases(): tentative array"),
    method<is_of_kind<ClassKind::Trait>>("isTrait(): tentative bool"),
    method<is_of_kind<ClassKind::Enum>>("isEnum(): bool"),
    method<passes<is_abstract>>("isAbstract(): tentative bool"),
    method<has<modifier::is_final>>("isFinal(): tentative bool"),
    method<has<modifier::is_readonly>>("isReadOnly(): bool"),
    method<get_modifiers>("getModifiers(): tentative int"),
    method<is_instance>("isInstance(object $object): tentative bool"),
    method<new_instance>("newInstance(mixed ...$args): tentative object"),
    method<new_instance_without_constructor>("newInstanceWithoutConstructor(): tentative object"),
    method<new_instance_with_array>("newInstanceArgs(array $args = []): tentative ?object"),
    method<new_lazy_ghost>("newLazyGhost(callable $initializer, int $options = 0): object"),
    method<new_lazy_proxy>("newLazyProxy(callable $factory, int $options = 0): object"),
    method<reset_as_lazy_ghost>("resetAsLazyGhost(object $object, callable $initializer, int $options = 0): void"),
    method<reset_as_lazy_proxy>("resetAsLazyProxy(object $object, callable $factory, int $options = 0): void"),
    method<initialize_lazy>("initializeLazyObject(object $object): object"),
    method<is_uninitialized_lazy_object>("isUninitializedLazyObject(object $object): bool"),
    method<mark_lazy_as_initialized>("markLazyObjectAsInitialized(object $object): object"),
    method<get_lazy_initializer>("getLazyInitializer(object $object): ?callable"),
    method<get_parent>("getParentClass(): tentative ReflectionClass|false"),
    method<is_subclass_of>("isSubclassOf(ReflectionClass|string $class): tentative bool"),
    method<get_static_properties>("getStaticProperties(): tentative array"),
    method<get_static_property>("getStaticPropertyValue(string $name, mixed $default = UNKNOWN): tentative mixed"),
    method<set_static_property>("setStaticPropertyValue(string $name, mixed $value): tentative void"),
    method<get_default_properties>("getDefaultProperties(): tentative array"),
    method<passes<is_iterable>>("isIterable(): tentative bool"),
    alias("isIterateable", "isIterable"),
    method<implements_interface>("implementsInterface(ReflectionClass|string $interface): tentative bool"),
    method<get_extension>("getExtension(): tentative ?ReflectionExtension"),
    method<get_extension_name>("getExtensionName(): tentative string|false"),
    method<in_namespace>("inNamespace(): tentative bool"),
    method<get_namespace_name>("getNamespaceName(): tentative string"),
    method<get_short_name>("getShortName(): tentative string"),
    method<get_attributes>("getAttributes(?string $name = null, int $flags = 0): array"),
};
constexpr BuiltinFunction object_methods[] = {method<construct_for_object>("__construct(object $object)")};
constexpr BuiltinFunction enum_methods[] = {
    method<construct_for_enum>("__construct(object|string $objectOrClass)"),
    method<has_case>("hasCase(string $name): bool"),
    method<get_case>("getCase(string $name): ReflectionEnumUnitCase"),
    method<get_cases>("getCases(): array"),
    method<is_backed>("isBacked(): bool"),
    method<get_backing_type>("getBackingType(): ?ReflectionNamedType"),
};
constexpr BuiltinConstant constants[] = {
    constant("IS_IMPLICIT_ABSTRACT", 16),
    constant("IS_EXPLICIT_ABSTRACT", modifier::is_abstract),
    constant("IS_FINAL", modifier::is_final),
    constant("IS_READONLY", readonly_class),
    constant("SKIP_INITIALIZATION_ON_SERIALIZE", skip_initialization_on_serialize),
    constant("SKIP_DESTRUCTOR", skip_destructor),
};
constexpr BuiltinClass classes[] = {
    reflector_class<Self>("class ReflectionClass implements Stringable, Reflector")
        .with(class_methods)
        .with(name_property)
        .with(constants),
    BuiltinClass("class ReflectionObject extends ReflectionClass").with(object_methods),
    BuiltinClass("class ReflectionEnum extends ReflectionClass").with(enum_methods),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Rc<Object> reflect_class(Class* klass) {
    Rc<Object> reflector = instantiate(klass->kind == ClassKind::Enum ? builtin_class<"ReflectionEnum">()
                                                                      : builtin_class<"ReflectionClass">());
    bind(reflector->native<Self>(), klass);
    return reflector;
}

} // namespace zou::reflection
