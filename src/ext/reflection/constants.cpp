// ReflectionClassConstant, the two classes for enum cases, and ReflectionConstant.
#include "bytecode/attribute_target.h"
#include "ext/reflection/descriptions.h"
#include "ext/standard/object_views.h"
#include "runtime/builtin_registry.h"
#include "runtime/conversions.h"

namespace zou::reflection {

namespace {

using Self = ConstantReflector;

const BuiltinDeprecation* deprecation_of(const BuiltinConstant* builtin) {
    return builtin && builtin->is_deprecated ? &builtin->deprecation : nullptr;
}

void bind(Object* reflector, const ClassConstant& constant) {
    reflector->native<Self>().constant = &constant;
    set_names(reflector, constant.name, constant.owner);
}

void construct(Object* self, Value owner, String* name) {
    const Class* klass = class_argument(owner);
    const ClassConstant* constant = klass->constants.find(name);
    if (!constant) fail("Constant {}::{} does not exist", klass->display_name(), name->data());
    bind(self, *constant);
}

template <bool is_backed> void construct_case(Object* self, Value owner, String* name) {
    construct(self, owner, name);
    const ClassConstant* constant = self->native<Self>().constant;
    if (!constant->is(modifier::enum_case))
        fail("Constant {}::{} is not a case", constant->owner->display_name(), name->data());
    if (is_backed && !constant->owner->enum_backing_type)
        fail("Enum case {}::{} is not a backed case", constant->owner->display_name(), name->data());
}

template <Modifiers flag> bool has(Self& self) { return self.constant->is(flag); }

Owned get_name(Object* self) { return read_property(self, "name"_s, self->klass, false); }

Rc<String> as_string(Self& self) {
    const ClassConstant* constant = self.constant;
    get_name(Object::of_native(self));
    return String::make(describe_constant(*constant));
}

Value get_value(Self& self) { return value_of_constant(*self.constant); }
int64_t get_modifiers(Self& self) { return self.constant->modifiers & (modifier::visibility | modifier::is_final); }
Rc<Object> get_declaring_class(Self& self) { return reflect_class(self.constant->owner); }
Rc<String> get_doc_comment(Self& self) {
    return text_or_false(self.constant->def ? self.constant->def->doc_comment.view() : "");
}
bool has_type(Self& self) { return self.constant->type.is_present(); }
Rc<Object> get_type(Self& self) { return reflect_type(self.constant->type); }
Value get_backing_value(Self& self) { return enum_case_value(get_value(self).as_object()); }

ArrayRc get_attributes(Self& self, String* name, int64_t flags) {
    const ClassConstant* constant = self.constant;
    return reflect_attributes({constant->def ? &constant->def->attributes : nullptr, attribute_target::class_constant,
                               constant->owner, deprecation_of(constant->builtin)},
                              name, flags);
}

struct Global {
    Required<const Constant> constant;

    const BuiltinConstant* declaration() const {
        return constant->is_builtin ? find_constant_declaration(constant->name->view()) : nullptr;
    }
};

void construct_global(Global& self, String* name) {
    const Constant* constant = find_constant(unqualified(name->view()));
    if (!constant) fail("Constant \"{}\" does not exist", name->data());
    self.constant = constant;
    set_names(Object::of_native(self), name);
}

std::string_view extension_of_global(const Global& self) {
    const BuiltinConstant* declaration = self.declaration();
    for (const BuiltinTables& tables : builtin_tables())
        for (const BuiltinConstant& other : tables.constants)
            if (&other == declaration) return tables.extension;
    return {};
}

String* global_name(Global& self) { return self.constant->name; }
Rc<String> global_namespace(Global& self) { return String::make(namespace_of(self.constant->name->view())); }
Rc<String> global_short_name(Global& self) { return String::make(short_name_of(self.constant->name->view())); }
Value global_value(Global& self) { return self.constant->value; }
bool global_is_deprecated(Global& self) { return self.constant->is_deprecated; }
Rc<String> global_file(Global& self) { return text_or_false(self.constant->file); }
Rc<Object> global_extension(Global& self) { return reflect_extension(extension_of_global(self)); }
Rc<String> global_extension_name(Global& self) { return text_or_false(extension_of_global(self)); }

Rc<String> global_as_string(Global& self) { return String::make(describe_global_constant(*self.constant)); }

ArrayRc global_attributes(Global& self, String* name, int64_t flags) {
    const Literal* literal = self.constant->attributes;
    return reflect_attributes({literal ? &literal->attributes : nullptr, attribute_target::constant, nullptr,
                               deprecation_of(self.declaration())},
                              name, flags);
}

constexpr BuiltinFunction methods[] = {
    clone_method,
    method<construct>("__construct(object|string $class, string $constant)"),
    method<as_string>("__toString(): string"),
    method<get_name>("getName(): tentative string"),
    method<get_value>("getValue(): tentative mixed"),
    method<has<modifier::is_public>>("isPublic(): tentative bool"),
    method<has<modifier::is_private>>("isPrivate(): tentative bool"),
    method<has<modifier::is_protected>>("isProtected(): tentative bool"),
    method<has<modifier::is_final>>("isFinal(): bool"),
    method<get_modifiers>("getModifiers(): tentative int"),
    method<get_declaring_class>("getDeclaringClass(): tentative ReflectionClass"),
    method<get_doc_comment>("getDocComment(): tentative string|false"),
    method<get_attributes>("getAttributes(?string $name = null, int $flags = 0): array"),
    method<has<modifier::enum_case>>("isEnumCase(): bool"),
    method<has<modifier::deprecated>>("isDeprecated(): bool"),
    method<has_type>("hasType(): bool"),
    method<get_type>("getType(): ?ReflectionType"),
};
constexpr BuiltinFunction unit_case_methods[] = {
    method<construct_case<false>>("__construct(object|string $class, string $constant)"),
    method<get_declaring_class>("getEnum(): ReflectionEnum"),
    method<get_value>("getValue(): UnitEnum"),
};
constexpr BuiltinFunction backed_case_methods[] = {
    method<construct_case<true>>("__construct(object|string $class, string $constant)"),
    method<get_backing_value>("getBackingValue(): string|int"),
};
constexpr BuiltinFunction global_methods[] = {
    method<construct_global>("__construct(string $name)"),
    method<global_name>("getName(): string"),
    method<global_namespace>("getNamespaceName(): string"),
    method<global_short_name>("getShortName(): string"),
    method<global_value>("getValue(): mixed"),
    method<global_is_deprecated>("isDeprecated(): bool"),
    method<global_file>("getFileName(): string|false"),
    method<global_extension>("getExtension(): ?ReflectionExtension"),
    method<global_extension_name>("getExtensionName(): string|false"),
    method<global_as_string>("__toString(): string"),
    method<global_attributes>("getAttributes(?string $name = null, int $flags = 0): array"),
};
constexpr BuiltinConstant constants[] = {
    constant("IS_PUBLIC", modifier::is_public), constant("IS_PROTECTED", modifier::is_protected),
    constant("IS_PRIVATE", modifier::is_private), constant("IS_FINAL", modifier::is_final)};
constexpr BuiltinClass classes[] = {
    reflector_class<Self>("class ReflectionClassConstant implements Stringable, Reflector")
        .with(methods)
        .with(name_and_class_properties)
        .with(constants),
    BuiltinClass("class ReflectionEnumUnitCase extends ReflectionClassConstant").with(unit_case_methods),
    BuiltinClass("class ReflectionEnumBackedCase extends ReflectionEnumUnitCase").with(backed_case_methods),
    reflector_class<Global>("class ReflectionConstant implements Stringable, Reflector")
        .with(global_methods)
        .with(name_property)
        .with(modifier::forbids_dynamic_properties),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Rc<Object> reflect_constant(const ClassConstant& constant, Class* reflector_class) {
    Rc<Object> reflector = instantiate(reflector_class ? reflector_class : builtin_class<"ReflectionClassConstant">());
    bind(reflector, constant);
    return reflector;
}

} // namespace zou::reflection
