// What the reflectors share, and the class Reflection.
#include "ext/reflection/reflectors.h"

#include "runtime/builtin_registry.h"

namespace zou::reflection {

static void report(std::string_view message) {
    set_pending_exception(make_exception(builtin_class<"ReflectionException">(), message));
}

void report_missing_method(const Class* klass, std::string_view name) {
    report(fmt::format("Method {}::{}() does not exist", klass->display_name(), name));
}

void report_missing_property(const Class* klass, std::string_view name) {
    report(fmt::format("Property {}::${} does not exist", klass->display_name(), name));
}

void fail_uninitialized() { throw_error("Internal error: Failed to retrieve the reflection object"); }
void refuse_clone(Object*) { fail("Cannot clone object using __clone()"); }

void set_names(Object* reflector, String* name, const Class* owner) {
    assign(reflector->slots()[0], name);
    if (owner) assign(reflector->slots()[1], owner->name);
}

Class* class_argument(Value object_or_name, int64_t error_code) {
    if (object_or_name.is_object()) return object_or_name.as_object()->klass;
    Class* klass = find_or_autoload_class(object_or_name.as_string()->view());
    if (!klass)
        throw_new("ReflectionException", fmt::format("Class \"{}\" does not exist", object_or_name.as_string()->data()),
                  error_code);
    return klass;
}

bool is_member(const Property& property, const Class* klass) {
    return !property.is(modifier::is_private) || property.owner == klass;
}

bool is_constructor(const Function* method) { return method->scope && method->scope->magic.constructor == method; }

bool is_abstract(const Class* klass) {
    for (const Function* method : klass->methods)
        if (method->is(modifier::is_abstract)) return true;
    for (const Property* property : klass->properties)
        if (property->is(modifier::is_abstract)) return true;
    return klass->is(modifier::is_abstract);
}

bool is_iterable(const Class* klass) {
    return klass->kind != ClassKind::Trait && !klass->is_interface() && !is_abstract(klass) &&
           klass->is_a(builtin_class<"Traversable">());
}

std::string_view extension_name(const Class* klass) {
    return klass->builtin ? extension_of(*klass->builtin) : std::string_view();
}

std::string_view extension_name(const Function* function) {
    if (!function->builtin || function->is(modifier::trampoline) || function->name == "__invoke"_s) return {};
    return function->scope ? extension_name(function->scope) : extension_of(function);
}

std::string_view namespace_of(std::string_view name) {
    const size_t separator = name.rfind('\\');
    return separator == name.npos || name.starts_with("{closure") ? std::string_view() : name.substr(0, separator);
}

std::string_view short_name_of(std::string_view name) {
    return namespace_of(name).empty() ? name : name.substr(name.rfind('\\') + 1);
}

Rc<String> text_or_false(std::string_view text) { return text.empty() ? nullptr : String::make(text); }

namespace {

ArrayRc get_modifier_names(int64_t modifiers) {
    constexpr Modifiers readonly_class = 1 << 16;
    static constexpr std::pair<Modifiers, std::string_view> words[] = {
        {modifier::is_abstract, "abstract"},
        {modifier::is_final, "final"},
        {modifier::is_virtual, "virtual"},
        {modifier::is_public, "public"},
        {modifier::is_private, "private"},
        {modifier::is_protected, "protected"},
        {modifier::protected_set, "protected(set)"},
        {modifier::private_set, "private(set)"},
        {modifier::is_static, "static"},
        {modifier::is_readonly | readonly_class, "readonly"}};
    for (const Modifiers group : {modifier::visibility, modifier::set_visibility})
        if (!std::has_single_bit(static_cast<Modifiers>(modifiers) & group)) modifiers &= ~int64_t{group};
    ArrayRc names;
    for (const auto& [flag, word] : words)
        if (modifiers & flag) names.append(intern(word));
    return names;
}

struct ReferenceReflector {
    Rc<Reference> reference;

    void visit(ValueVisitor visitor) const { visit_if_set(visitor, reference); }
};

Rc<Object> from_array_element(Array* array, Value key) {
    const Value element = array->find(key.is_int() ? Key(key.as_int()) : Key(key.as_string()));
    if (element.is_undef()) fail("Array key not found");
    const bool holds_own_array = element.deref().is_array() && element.deref().as_array() == array;
    if (!element.is_reference() || (!element.as_reference()->is_shared() && !holds_own_array)) return nullptr;
    Rc<Object> object = instantiate(builtin_class<"ReflectionReference">());
    object->native<ReferenceReflector>().reference = element.as_reference();
    return object;
}

// Salted, so that it tells nothing about addresses.
Owned get_id(ReferenceReflector& self) {
    struct Salt {
        Owned bytes = call_builtin("random_bytes", 16);
    };
    if (!self.reference) fail("Corrupted ReflectionReference object");
    const std::string address = fmt::format("{}", static_cast<const void*>(self.reference.get()));
    return call_builtin("sha1", String::concat(address, RequestLocal<Salt>()->bytes.as_string()->view()), true);
}

void refuse_construction(Object*) { fail("Use ReflectionReference::fromArrayElement() instead"); }

constexpr BuiltinFunction reflection_methods[] = {
    function<get_modifier_names>("static getModifierNames(int $modifiers): tentative array")};
constexpr BuiltinFunction reference_methods[] = {
    function<from_array_element>("static fromArrayElement(array $array, string|int $key): ?ReflectionReference"),
    method<get_id>("getId(): string"),
    clone_method,
    method<refuse_construction>("private __construct()"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class ReflectionException extends Exception"),
    BuiltinClass("class Reflection").with(reflection_methods),
    BuiltinClass("interface Reflector extends Stringable"),
    reflector_class<ReferenceReflector>("final class ReflectionReference")
        .with(reference_methods)
        .with(modifier::forbids_dynamic_properties),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

} // namespace zou::reflection
