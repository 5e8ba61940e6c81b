// ReflectionType and its three subclasses.
#include "ext/reflection/reflectors.h"

namespace zou::reflection {

namespace {

using namespace type_mask;

struct TypeReflector {
    Type type;
    Type::Intersection only_intersection; ///< What `type` points to, if it has just one.

    const Type& checked() const { return type.is_present() ? type : (fail_uninitialized(), type); }
};

/// Without the null of `?T`.
Type named_part(const Type& type) {
    return type.mask == mixed || (type.mask == null && type.classes.empty()) ? type
                                                                             : Type{type.mask & ~null, type.classes};
}

std::string text_of(const Type& type) {
    if (named_part(type).mask == iterable) return type.allows_null() ? "?iterable" : "iterable";
    return type.to_string(false);
}

bool allows_null(TypeReflector& self) { return self.checked().allows_null(); }
Rc<String> as_string(TypeReflector& self) { return String::make(text_of(self.checked())); }
Rc<String> get_name(TypeReflector& self) { return String::make(text_of(named_part(self.checked()))); }
bool is_builtin(TypeReflector& self) { return self.checked().classes.empty() && !(self.type.mask & late_static); }

ArrayRc get_alternatives(TypeReflector& self) {
    ArrayRc types;
    for (const Type::Intersection& intersection : self.checked().classes)
        types.append(reflect_type({0, {&intersection, 1}}));
    for (const TypeMask part :
         {late_static, callable, object, array, string, integer, floating, boolean, only_true, only_false, null})
        if (self.type.mask & part) types.append(reflect_type({part}));
    return types;
}

ArrayRc get_members(TypeReflector& self) {
    ArrayRc types;
    for (const ClassName& name : self.checked().classes[0]) {
        const Type::Intersection alone(&name, 1);
        types.append(reflect_type({0, {&alone, 1}}));
    }
    return types;
}

constexpr BuiltinFunction type_methods[] = {
    clone_method,
    method<allows_null>("allowsNull(): tentative bool"),
    method<as_string>("__toString(): string"),
};
constexpr BuiltinFunction named_methods[] = {
    method<get_name>("getName(): tentative string"),
    method<is_builtin>("isBuiltin(): tentative bool"),
};
constexpr BuiltinFunction union_methods[] = {method<get_alternatives>("getTypes(): array")};
constexpr BuiltinFunction intersection_methods[] = {method<get_members>("getTypes(): array")};
constexpr BuiltinClass classes[] = {
    reflector_class<TypeReflector>("abstract class ReflectionType implements Stringable").with(type_methods),
    BuiltinClass("class ReflectionNamedType extends ReflectionType").with(named_methods),
    BuiltinClass("class ReflectionUnionType extends ReflectionType").with(union_methods),
    BuiltinClass("class ReflectionIntersectionType extends ReflectionType").with(intersection_methods),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

Rc<Object> reflect_type(const Type& type) {
    if (!type.is_present()) return nullptr;
    const size_t alternatives =
        type.classes.size() + (type.mask == mixed ? 1 : static_cast<size_t>(std::popcount(named_part(type).mask)));
    const bool has_intersection = !type.classes.empty() && type.classes[0].size() > 1;
    Rc<Object> reflector =
        instantiate(alternatives > 1 || (has_intersection && type.mask) ? builtin_class<"ReflectionUnionType">()
                    : has_intersection                                  ? builtin_class<"ReflectionIntersectionType">()
                                                                        : builtin_class<"ReflectionNamedType">());
    TypeReflector& state = reflector->native<TypeReflector>();
    state.type = type;
    if (type.classes.size() == 1) {
        state.only_intersection = type.classes[0];
        state.type.classes = {&state.only_intersection, 1};
    }
    return reflector;
}

} // namespace zou::reflection
