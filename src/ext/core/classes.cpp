// Asking about classes and objects.
#include "runtime/builtin.h"
#include "runtime/builtin_registry.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/incomplete_class.h"
#include "runtime/lazy_objects.h"
#include "runtime/name_lookup.h"
#include "runtime/overloads.h"

namespace zou {

namespace {

/// The class of an object or of that name, or null.
Class* class_of(Value object_or_class) {
    if (object_or_class.is_object()) return object_or_class.as_object()->klass;
    return object_or_class.is_string() ? class_named(object_or_class.as_string(), true) : nullptr;
}

Class* existing_class_of(Value object_or_class) {
    Class* klass = class_of(object_or_class);
    if (klass) return klass;
    throw_argument_as("TypeError", 1, "must be an object or a valid class name, {} given", value_name(object_or_class));
}

Class* class_of_object_or_name(Value object_or_class) {
    if (!object_or_class.is_object() && !object_or_class.is_string()) {
        throw_argument_type_error(1, "object|string", object_or_class);
    }
    return class_of(object_or_class);
}

String* get_class(Object* object) {
    if (object) return object->klass->name;
    const Class* scope = current_scope();
    if (!scope) throw_error("get_class() without arguments must be called from within a class");
    deprecated("Calling get_class() without arguments is deprecated");
    return scope->name;
}

String* get_called_class() {
    const Frame* frame = current_user_frame();
    const Class* klass = frame ? frame->context().late_static() : nullptr;
    if (!klass) throw_error("get_called_class() must be called from within a class");
    return klass->name;
}

String* get_parent_class(Value object_or_class) {
    if (object_or_class.is_undef()) deprecated("Calling get_parent_class() without arguments is deprecated");
    const Class* klass = object_or_class.is_undef() ? current_scope() : existing_class_of(object_or_class);
    return klass && klass->parent ? klass->parent->name : nullptr;
}

template <bool includes_itself> bool is_a(Value object_or_class, String* class_name, bool allows_string) {
    const Class* klass = object_or_class.is_object() || allows_string ? class_of(object_or_class) : nullptr;
    if (!klass) return false;
    if (klass->name == class_name) return includes_itself;
    const Class* other = class_named(class_name);
    return other && klass->is_a(other) && (includes_itself || klass != other);
}

ArrayRc get_class_vars(std::string_view name) {
    Class* klass = find_or_autoload_class(name);
    if (!klass) throw_argument_as("TypeError", 1, "must be a valid class name, {} given", name);
    initialize_class(klass);
    ArrayRc defaults;
    for (const bool lists_static : {false, true}) {
        for (const Property* property : klass->properties) {
            if (property->is(modifier::is_static) != lists_static || property->is(modifier::is_virtual) ||
                !can_read(*property, current_scope())) {
                continue;
            }
            const Owned value =
                lists_static ? default_of_property(*property) : Owned(klass->slot_defaults[property->slot]);
            defaults.set(property->name, value.is_undef() ? Owned() : value);
        }
    }
    return defaults;
}

ArrayRc get_object_vars(Object* object) { return visible_properties(object, current_scope()); }
ArrayRc get_mangled_object_vars(Object* object) {
    return overloaded_properties_of(object->klass) ? to_array(object)
                                                   : with_canonical_keys(properties_as_they_are(object));
}

ArrayRc get_class_methods(Value object_or_class) {
    const Class *klass = existing_class_of(object_or_class), *scope = current_scope();
    ArrayRc names;
    for (const Function* method : klass->methods) {
        const bool is_implied = method == builtin_class<"Closure">()->magic.invoke;
        if (can_call(method, scope) && !is_implied) names.append(method->name);
    }
    return names;
}

bool method_exists(Value object_or_class, String* name) {
    const Class* klass = class_of_object_or_name(object_or_class);
    if (object_or_class.is_object() && is_incomplete(object_or_class.as_object()))
        refuse_incomplete(object_or_class.as_object(), "call a method");
    const Function* method = klass ? klass->find_method(name) : nullptr;
    if (!method && object_or_class.is_object() && klass->handlers && klass->handlers->missing_method) {
        // Such an iterator passes calls on to its inner one.
        while (!klass->builtin) klass = klass->parent;
        const Owned inner = call_method(object_or_class.as_object(), klass->find_method("getInnerIterator"_s));
        return inner.is_object() && method_exists(inner, name);
    }
    return method && (object_or_class.is_object() || !method->is(modifier::is_private) || method->scope == klass);
}

bool property_exists(Value object_or_class, String* name) {
    const Class* klass = class_of_object_or_name(object_or_class);
    if (!klass) return false;
    const Property* property = klass->properties.find(name);
    if (property && (!property->is(modifier::is_private) || property->owner == klass)) return true;
    if (!object_or_class.is_object()) return false;
    Object* object = realized(object_or_class.as_object());
    if (is_incomplete(object)) return warn_of_incomplete_read(object), false;
    if (const MemberOverloads* overloads = overloaded_properties_of(klass)) return overloads->has(object, name, false);
    // The scope matters only if the class or an ancestor declares the name.
    const bool is_declared = property || object->klass != klass || klass->parent;
    if (const Property* visible = is_declared ? find_visible_property(object->klass, name, current_scope()) : nullptr) {
        return !visible->has_slot() || !object->slots()[visible->slot].is_undef();
    }
    if (object->dynamic_properties && object->dynamic_properties->contains(Key::verbatim(name))) return true;
    const ObjectHandlers* handlers = object->klass->handlers;
    return handlers && handlers->properties_are_elements && handlers->properties_are_elements(object) &&
           to_bool(call_method(object, object->klass->methods.find("offsetexists"_s), name));
}

bool is_of_kind(ClassKind kind, ClassKind wanted) {
    return kind == wanted || (wanted == ClassKind::Class && kind == ClassKind::Enum);
}

template <ClassKind kind> bool exists(String* name, bool autoloads) {
    const Class* klass = class_named(name, autoloads);
    return klass && is_of_kind(klass->kind, kind);
}

Array* builtin_class_names(ClassKind kind) {
    ArrayRc names;
    for (const BuiltinTables& tables : builtin_tables()) {
        for (const BuiltinClass& declaration : tables.classes) {
            if (is_of_kind(parse_class_header(declaration).kind, kind)) names.append(intern(declaration.name()));
        }
    }
    return Array::make_permanent(names);
}

/// Some autoloaders call it for every file.
template <ClassKind kind> ArrayRc get_declared() {
    static Array* const builtins = builtin_class_names(kind);
    ArrayRc names(builtins);
    for_each_user_class([&](String* name, const Class* klass) {
        if (is_of_kind(klass->kind, kind)) names.append(name);
    });
    return names;
}

void check_alias_name(std::string_view alias) {
    const std::string_view last_part = alias.substr(alias.rfind('\\') + 1);
    static constexpr std::string_view reserved[] = {"bool",     "false",  "float",  "int",   "null",    "parent",
                                                    "self",     "static", "string", "true",  "void",    "never",
                                                    "iterable", "object", "mixed",  "array", "callable"};
    for (const std::string_view word : reserved) {
        if (last_part.size() == word.size() && to_lower(last_part[0]) == word[0] &&
            equals_ignoring_case(last_part, word))
            fatal_error("Cannot use \"{}\" as a class alias as it is reserved", alias);
    }
    if (alias == "_") deprecated("Using \"_\" as a class alias is deprecated since 8.4");
}

bool class_alias(String* name, std::string_view alias, bool autoloads) {
    Class* klass = class_named(name, autoloads);
    if (!klass) return warning("Class \"{}\" not found", name->view()), false;
    check_alias_name(unqualified(alias));
    if (declare_class_alias(alias, klass)) return true;
    const ClassDef* def = klass->def;
    warning("Cannot redeclare {} {}{}", klass->kind_name(), alias,
            def ? fmt::format(" (previously declared in {}:{})", def->unit->path.view(), def->line_start) : "");
    return false;
}

constexpr BuiltinFunction functions[] = {
    function<get_class>("get_class(object $object = UNKNOWN): string").repeatable(),
    function<get_called_class>("get_called_class(): string"),
    function<get_parent_class>("get_parent_class(#[Unchecked] object|string $object_or_class = UNKNOWN): string|false")
        .repeatable(),
    function<is_a<false>>("is_subclass_of(mixed $object_or_class, string $class, bool $allow_string = true): bool")
        .repeatable(),
    function<is_a<true>>("is_a(mixed $object_or_class, string $class, bool $allow_string = false): bool").repeatable(),
    function<get_class_vars>("get_class_vars(string $class): array"),
    function<get_object_vars>("get_object_vars(object $object): array"),
    function<get_mangled_object_vars>("get_mangled_object_vars(object $object): array"),
    function<get_class_methods>("get_class_methods(#[Unchecked] object|string $object_or_class): array"),
    function<method_exists>("method_exists($object_or_class, string $method): bool").repeatable(),
    function<property_exists>("property_exists($object_or_class, string $property): bool").repeatable(),
    function<exists<ClassKind::Class>>("class_exists(string $class, bool $autoload = true): bool").repeatable(),
    function<exists<ClassKind::Interface>>("interface_exists(string $interface, bool $autoload = true): bool")
        .repeatable(),
    function<exists<ClassKind::Trait>>("trait_exists(string $trait, bool $autoload = true): bool").repeatable(),
    function<exists<ClassKind::Enum>>("enum_exists(string $enum, bool $autoload = true): bool").repeatable(),
    function<class_alias>("class_alias(string $class, string $alias, bool $autoload = true): bool"),
    function<get_declared<ClassKind::Class>>("get_declared_classes(): array"),
    function<get_declared<ClassKind::Trait>>("get_declared_traits(): array"),
    function<get_declared<ClassKind::Interface>>("get_declared_interfaces(): array"),
};

ZOU_BUILTINS("Core", .functions = functions);

} // namespace

} // namespace zou
