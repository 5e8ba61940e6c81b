// The states of Reflection's objects, and how they make one another.
#pragma once

#include "ext/native_state.h"
#include "runtime/attributes.h"

namespace zou::reflection {

template <class... A> [[noreturn]] void fail(fmt::format_string<A...> format, A&&... args) {
    detail::throw_formatted("ReflectionException", format, fmt::make_format_args(args...));
}

/// For what programs often find out by catching the exception. The caller must return at once, which is far quicker
/// than unwinding.
void report_missing_method(const Class* klass, std::string_view name);
void report_missing_property(const Class* klass, std::string_view name);

[[noreturn]] void fail_uninitialized();

/// A pointer that a constructor sets, and that throws if it is used before.
template <class T> class Required {
public:
    Required(T* pointer = nullptr) : pointer_(pointer) {}
    operator T*() const { return pointer_ ? pointer_ : (fail_uninitialized(), pointer_); }
    T* operator->() const { return *this; }

private:
    T* pointer_;
};

struct ClassReflector {
    Required<Class> klass;
    Rc<Object> instance; ///< Of ReflectionObject.

    void visit(ValueVisitor visitor) const { visit_if_set(visitor, instance); }
};

struct FunctionReflector {
    Required<Function> function;
    Class* seen_from = nullptr; ///< Of a method: the class that was asked for it.
    Rc<Object> closure;

    void visit(ValueVisitor visitor) const { visit_if_set(visitor, closure); }
};

struct PropertyReflector {
    Required<Class> klass;
    const Property* property = nullptr; ///< Null if it is dynamic.
    Rc<String> name;
};

struct ConstantReflector {
    Required<const ClassConstant> constant;
};

/// The declaration that attributes are asked of.
struct AttributeSource {
    const Attributes* attributes = nullptr;
    uint32_t target;
    Class* scope = nullptr;
    const BuiltinDeprecation* deprecation = nullptr; ///< Of a built-in, which shows as #[\Deprecated].
    uint32_t other_target = 0;                       ///< A promoted parameter is a property too.
    const Function* function = nullptr;              ///< Of a function or a parameter.
    bool is_sensitive = false;                       ///< Of a parameter.
};

Rc<Object> reflect_class(Class* klass);
Rc<Object> reflect_function(const FunctionReflector& function);
Rc<Object> reflect_method(Function* method, Class* seen_from, Object* closure = nullptr);
/// A ReflectionMethod or a ReflectionFunction, whichever suits.
Rc<Object> reflect_declaration(const FunctionReflector& function);
Rc<Object> reflect_parameter(const FunctionReflector& function, uint32_t index);
Rc<Object> reflect_property(Class* klass, const Property* property, String* name);
Rc<Object> reflect_constant(const ClassConstant& constant, Class* reflector_class = nullptr);
/// Null if the type is absent.
Rc<Object> reflect_type(const Type& type);
/// Null for an empty name.
Rc<Object> reflect_extension(std::string_view name);
ArrayRc reflect_attributes(const AttributeSource& source, String* filter, int64_t flags);

/// Sets the `name` property, and the `class` property if `owner` is given.
void set_names(Object* reflector, String* name, const Class* owner = nullptr);
/// The class of an object, or the one that a string names.
Class* class_argument(Value object_or_name, int64_t error_code = 0);
/// For a closure's `__invoke`, a method with the closure's own signature.
Function* find_reflected_method(Class* klass, std::string_view name, Object* instance);
/// Private members of ancestors are in a class's tables, but are no members of it.
bool is_member(const Property& property, const Class* klass);
/// The method that this one fulfils or overrides in the class that it was found in.
Function* prototype_of(const Function* method, const Class* seen_from);
bool is_constructor(const Function* method);
bool is_abstract(const Class* klass);
bool is_iterable(const Class* klass);
std::string_view extension_name(const Class* klass);
std::string_view extension_name(const Function* function);

std::string_view namespace_of(std::string_view name);
std::string_view short_name_of(std::string_view name);
/// Null if the text is empty, which a method gives as false.
Rc<String> text_or_false(std::string_view text);

/// The private `__clone` that most of these classes have.
void refuse_clone(Object* self);
inline constexpr BuiltinFunction clone_method = method<refuse_clone>("private __clone(): void");
inline constexpr const char* name_property[] = {"#[Fixed] public string $name"};
inline constexpr const char* name_and_class_properties[] = {"#[Fixed] public string $name",
                                                            "#[Fixed] public string $class"};

template <class State> consteval BuiltinClass reflector_class(const char* header) {
    return class_with_state<State>(header).with(modifier::not_serializable);
}

} // namespace zou::reflection
