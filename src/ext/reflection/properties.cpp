// ReflectionProperty.
#include "bytecode/attribute_target.h"
#include "ext/reflection/descriptions.h"
#include "ext/reflection/lazy_objects.h"
#include "ext/standard/object_views.h"
#include "runtime/lazy_objects.h"

namespace zou::reflection {

namespace {

using Self = PropertyReflector;

constexpr Modifiers shown_modifiers = modifier::visibility | modifier::set_visibility | modifier::is_static |
                                      modifier::is_readonly | modifier::is_abstract | modifier::is_virtual |
                                      modifier::is_final;

Class* owner_of(const Self& self) { return self.property ? self.property->owner : static_cast<Class*>(self.klass); }
Modifiers modifiers_of(const Self& self) {
    return owner_of(self), self.property ? self.property->modifiers : modifier::is_public;
}
const PropertyDef* def_of(const Self& self) { return owner_of(self), self.property ? self.property->def : nullptr; }
template <Modifiers flag> bool has(Self& self) { return modifiers_of(self) & flag; }

void bind(Object* reflector, Class* klass, const Property* property, String* name) {
    set_names(reflector, name, owner_of(reflector->native<Self>() = {klass, property, name}));
}

void construct(Object* self, Value owner, String* name) {
    Class* klass = class_argument(owner);
    const Property* property = klass->properties.find(name);
    const Array* dynamic = owner.is_object() && !property ? realized(owner.as_object())->dynamic_properties : nullptr;
    if (property ? !is_member(*property, klass) : !dynamic || !dynamic->contains(Key::verbatim(name)))
        return report_missing_property(klass, name->data());
    bind(self, klass, property, name);
}

String* get_name(Self& self) { return owner_of(self), self.name; }
Rc<String> as_string(Self& self) { return String::make(describe_property(self.property, get_name(self)->view())); }
String* get_mangled_name(Self& self) {
    return self.property && self.property->mangled_name ? self.property->mangled_name : get_name(self);
}

Object* instance_argument(Self& self, Object* object) {
    if (!object) throw_argument_as("TypeError", 1, "must be provided for instance properties");
    if (!object->klass->is_a(owner_of(self)))
        fail("Given object is not an instance of the class this property was declared in");
    return object;
}

Value& static_cell(Self& self, Access access) {
    return *resolve_static_property(self.klass, self.name, owner_of(self), access)->static_cell;
}

Owned get_value(Self& self, Object* object) {
    if (has<modifier::is_static>(self)) return static_cell(self, Access::Read).deref();
    return read_property(instance_argument(self, object), self.name, self.klass, false);
}

void set_value(Self& self, Value first, Value second) {
    if (!has<modifier::is_static>(self)) {
        if (passed_argument_count() != 2)
            throw_as("ArgumentCountError", "ReflectionProperty::setValue() expects exactly 2 arguments, {} given",
                     passed_argument_count());
        if (!first.is_object()) throw_argument_type_error(1, "object", first);
        write_property(first.as_object(), self.name, second, self.klass, false);
        return;
    }
    if (second.is_undef())
        deprecated("Calling ReflectionProperty::setValue() with a single argument is deprecated");
    else if (!first.is_null() && !first.is_object())
        deprecated(
            "Calling ReflectionProperty::setValue() with a 1st argument which is not null or an object is deprecated");
    Owned value = second.is_undef() ? first : second;
    if (self.property->type.is_present()) coerce_for_property(*self.property, value, false);
    assign(static_cell(self, Access::Write), std::move(value));
}

/// The property as the class of `object` has it; null if it is dynamic there.
const Property* effective_in(Self& self, const Object* object) {
    return has<modifier::is_private>(self) ? self.property : object->klass->properties.find(self.name);
}

/// That property, if hooks stand before its value; else null.
const Property* hooked_in(Self& self, Object* object, std::string_view method, std::string_view action) {
    const Property* property = effective_in(self, object);
    if (property && property->is(modifier::is_static)) fail("May not use {} on static properties", method);
    if (!property || !property->has_hooks()) return nullptr;
    if (!property->has_slot())
        throw_error("Must not {} virtual property {}::${}", action, object->klass->display_name(), self.name->view());
    return property;
}

/// The object that has the slot of the property: this one, initialised if need be, or its real instance.
Object* holder_of(Object* object, const Property& property) {
    return is_lazy_property(object, property) ? realized(object) : object;
}

Owned get_raw_value(Self& self, Object* object) {
    const Property* property = hooked_in(self, instance_argument(self, object), "getRawValue", "read from");
    if (!property) return get_value(self, object);
    const Value value = holder_of(object, *property)->slots()[property->slot].deref();
    if (!value.is_undef()) return value;
    throw_error("Typed property {}::${} must not be accessed before initialization", property->owner->display_name(),
                self.name->view());
}

void write_raw(Self& self, Object* object, Value given) {
    const Property* property = hooked_in(self, object, "setRawValue", "write to");
    if (!property) return static_cast<void>(write_property(object, self.name, given, self.klass, false));
    const Rc<Object> holder = holder_of(object, *property);
    Owned value = given;
    if (property->type.is_present()) coerce_for_property(*property, value, false);
    assign(holder->slots()[property->slot], std::move(value));
}

void set_raw_value(Self& self, Object* object, Value value) { write_raw(self, object, value); }

/// That property, which must be one that can be lazy.
const Property& lazy_capable_in(Self& self, Object* object, std::string_view method) {
    checked_instance(self.klass, object);
    const Property* property = effective_in(self, object);
    if (!property || !property->has_slot())
        fail("Can not use {} on {} property {}::${}", method,
             !property                           ? "dynamic"
             : property->is(modifier::is_static) ? "static"
                                                 : "virtual",
             (property ? property->owner : static_cast<Class*>(self.klass))->display_name(), self.name->view());
    return *property;
}

void set_raw_value_lazily(Self& self, Object* object, Value value) {
    const Property& property = lazy_capable_in(self, object, "setRawValueWithoutLazyInitialization");
    const Rc<Object> holder = behind_proxies(object);
    set_without_initialization(holder, property, [&] { write_raw(self, holder, value); });
}

void skip_lazy_initialization(Self& self, Object* object) {
    const Property& property = lazy_capable_in(self, object, "skipLazyInitialization");
    object = behind_proxies(object);
    if (!is_lazy_property(object, property)) return;
    set_without_initialization(object, property, [&] {
        replace(object->slots()[property.slot], object->klass->slot_defaults[property.slot]);
    });
}

bool is_lazy_in(Self& self, Object* object) {
    checked_instance(self.klass, object);
    return self.property && self.property->has_slot() && is_lazy_property(behind_proxies(object), *self.property);
}

bool is_initialized(Self& self, Object* object) {
    if (has<modifier::is_static>(self)) return !static_cell(self, Access::Write).is_undef();
    instance_argument(self, object);
    const Property* property = effective_in(self, object);
    if (property && !property->is(modifier::is_static))
        return !property->has_slot() || !holder_of(object, *property)->slots()[property->slot].is_undef();
    object = realized(object);
    return object->dynamic_properties && object->dynamic_properties->contains(Key::verbatim(self.name));
}

bool is_declared(Self& self) { return owner_of(self), self.property; }
bool is_dynamic(Self& self) { return !is_declared(self); }
int64_t get_modifiers(Self& self) { return modifiers_of(self) & shown_modifiers; }
Rc<Object> get_declaring_class(Self& self) { return reflect_class(owner_of(self)); }
Rc<String> get_doc_comment(Self& self) { return text_or_false(def_of(self) ? def_of(self)->doc_comment.view() : ""); }
void set_accessible(Self&, bool) {}
bool has_type(Self& self) { return is_declared(self) && self.property->type.is_present(); }
Rc<Object> get_type(Self& self) { return has_type(self) ? reflect_type(self.property->type) : nullptr; }

Rc<Object> get_settable_type(Self& self) {
    if (is_declared(self) && self.property->set_hook) return reflect_type(self.property->set_hook->parameters[0].type);
    return has<modifier::is_virtual>(self) ? reflect_type({type_mask::never}) : get_type(self);
}

bool has_default(Self& self) {
    return is_declared(self) && !has < modifier::promoted | modifier::is_virtual > (self) &&
           (self.property->has_deferred_default() || !self.property->default_value.is_undef());
}

Owned get_default(Self& self) {
    if (has_default(self)) return default_of_property(*self.property);
    deprecated("ReflectionProperty::getDefaultValue() for a property without a default value is deprecated, use "
               "ReflectionProperty::hasDefaultValue() to check if the default value exists");
    return {};
}

ArrayRc get_attributes(Self& self, String* name, int64_t flags) {
    return reflect_attributes({def_of(self) ? &def_of(self)->attributes : nullptr, attribute_target::property,
                               owner_of(self), nullptr,
                               has<modifier::promoted>(self) ? attribute_target::parameter : 0},
                              name, flags);
}

Function* hook_named(Self& self, const String* kind) {
    return !is_declared(self) ? nullptr : kind->view() == "get" ? self.property->get_hook : self.property->set_hook;
}

bool has_hooks(Self& self) { return is_declared(self) && self.property->has_hooks(); }
bool has_hook(Self& self, Object* kind) { return hook_named(self, enum_case_value(kind).as_string()); }

Rc<Object> get_hook(Self& self, Object* kind) {
    Function* hook = hook_named(self, enum_case_value(kind).as_string());
    return hook ? reflect_method(hook, hook->scope) : nullptr;
}

ArrayRc get_hooks(Self& self) {
    ArrayRc hooks;
    for (String* kind : {"get"_s, "set"_s})
        if (Function* hook = hook_named(self, kind)) hooks.set(kind, reflect_method(hook, hook->scope));
    return hooks;
}

constexpr BuiltinFunction methods[] = {
    clone_method,
    method<construct>("__construct(object|string $class, string $property)"),
    method<as_string>("__toString(): string"),
    method<get_name>("getName(): tentative string"),
    method<get_mangled_name>("getMangledName(): string"),
    method<get_value>("getValue(?object $object = null): tentative mixed"),
    method<set_value>("setValue(mixed $objectOrValue, mixed $value = UNKNOWN): tentative void"),
    method<get_raw_value>("getRawValue(object $object): mixed"),
    method<set_raw_value>("setRawValue(object $object, mixed $value): void"),
    method<set_raw_value_lazily>("setRawValueWithoutLazyInitialization(object $object, mixed $value): void"),
    method<skip_lazy_initialization>("skipLazyInitialization(object $object): void"),
    method<is_lazy_in>("isLazy(object $object): bool"),
    method<is_initialized>("isInitialized(?object $object = null): tentative bool"),
    method<has<modifier::is_public>>("isPublic(): tentative bool"),
    method<has<modifier::is_private>>("isPrivate(): tentative bool"),
    method<has<modifier::is_protected>>("isProtected(): tentative bool"),
    method<has<modifier::private_set>>("isPrivateSet(): bool"),
    method<has<modifier::protected_set>>("isProtectedSet(): bool"),
    method<has<modifier::is_static>>("isStatic(): tentative bool"),
    method<has<modifier::is_readonly>>("isReadOnly(): bool"),
    method<is_declared>("isDefault(): tentative bool"),
    method<is_dynamic>("isDynamic(): bool"),
    method<has<modifier::is_abstract>>("isAbstract(): bool"),
    method<has<modifier::is_virtual>>("isVirtual(): bool"),
    method<has<modifier::promoted>>("isPromoted(): bool"),
    method<get_modifiers>("getModifiers(): tentative int"),
    method<get_declaring_class>("getDeclaringClass(): tentative ReflectionClass"),
    method<get_doc_comment>("getDocComment(): tentative string|false"),
    method<set_accessible>("setAccessible(bool $accessible): tentative void")
        .deprecated("8.5", "as it has no effect since PHP 8.1"),
    method<get_type>("getType(): tentative ?ReflectionType"),
    method<get_settable_type>("getSettableType(): ?ReflectionType"),
    method<has_type>("hasType(): tentative bool"),
    method<has_default>("hasDefaultValue(): bool"),
    method<get_default>("getDefaultValue(): tentative mixed"),
    method<get_attributes>("getAttributes(?string $name = null, int $flags = 0): array"),
    method<has_hooks>("hasHooks(): bool"),
    method<get_hooks>("getHooks(): array"),
    method<has_hook>("hasHook(PropertyHookType $type): bool"),
    method<get_hook>("getHook(PropertyHookType $type): ?ReflectionMethod"),
    method<has<modifier::is_final>>("isFinal(): bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("IS_STATIC", modifier::is_static),
    constant("IS_READONLY", modifier::is_readonly),
    constant("IS_PUBLIC", modifier::is_public),
    constant("IS_PROTECTED", modifier::is_protected),
    constant("IS_PRIVATE", modifier::is_private),
    constant("IS_ABSTRACT", modifier::is_abstract),
    constant("IS_PROTECTED_SET", modifier::protected_set),
    constant("IS_PRIVATE_SET", modifier::private_set),
    constant("IS_VIRTUAL", modifier::is_virtual),
    constant("IS_FINAL", modifier::is_final),
};
constexpr BuiltinConstant hook_types[] = {constant("Get", "get"), constant("Set", "set")};
constexpr BuiltinClass classes[] = {
    reflector_class<Self>("class ReflectionProperty implements Stringable, Reflector")
        .with(methods)
        .with(name_and_class_properties)
        .with(constants),
    BuiltinClass("enum PropertyHookType: string").with_cases(hook_types),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Rc<Object> reflect_property(Class* klass, const Property* property, String* name) {
    Rc<Object> reflector = instantiate(builtin_class<"ReflectionProperty">());
    bind(reflector, klass, property, name);
    return reflector;
}

} // namespace zou::reflection
