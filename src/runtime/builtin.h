// Writing built-ins. Each is a typed C++ function, and its PHP signature stands once in a table at the end of its file:
//
//     Rc<String> str_repeat(String* string, int64_t times) {
//         if (times < 0) throw_argument_error(2, "must be greater than or equal to 0");
//         ...
//     }
//     int64_t stack_count(StackState& self) { return self.items->size(); }
//
//     constexpr BuiltinFunction functions[] = {
//         function<str_repeat>("str_repeat(string $string, int $times): string").pure(),
//         alias("repeat", "str_repeat"),
//     };
//     constexpr BuiltinFunction stack_methods[] = {method<stack_count>("count(): tentative int")};
//     constexpr BuiltinClass classes[] = {
//         BuiltinClass("final class Stack implements Countable").with(stack_methods).with_state<StackState>(handlers),
//     };
//     constexpr BuiltinConstant constants[] = {constant("STACK_LIMIT", 100)};
//     ZOU_BUILTINS("standard", .functions = functions, .classes = classes, .constants = constants);
//
// Parameters, which are borrowed, by PHP type:
//     int, float, bool        int64_t, double, bool; std::optional of them if nullable
//     string                  String*, std::string_view, or Path, which refuses NUL bytes
//     array, object, a class  Array*, Object*; Resource* for an untyped resource. A pointer is null for null.
//     callable                const Callable&, which is empty for null
//     any other               Value, already coerced by the declared type
//     &$x                     ByReference; `&?$x` takes a value too
//     ...$x                   Arguments, or ArgumentsWithNames to accept named extras
// After `#[Unchecked]`, a parameter's type is only for Reflection, and the function checks the Value itself.
// A default is a literal, `[]`, or constants joined by `|`. `= UNKNOWN` stands for none, and gives undef or empty.
//
// Results: void, bool, int64_t, double, Owned, a handle, or a borrowed Value or pointer. An empty handle or optional
// means false if the declared type allows that, and otherwise null.
//
// Mark a function `.pure()` or `.repeatable()` if it is; "runtime/builtin_declarations.h" says what those promise.
//
// `#[NoDiscard]` may open the signature of a method, and `#[Fixed]` the declaration of a reflector's property.
// A virtual property is declared as "virtual readonly int $size", with a method "size()" given to `with_getters`.
//
// A method's first parameter is its `Object*`, a reference to its native state, or the late static `Class*`. A static
// method that needs none is declared with `function`. Modifiers precede the name: "final protected static make()".
#pragma once

#include "runtime/builtin_errors.h"
#include "runtime/builtin_thunk.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"

namespace zou {

// The conditional makes the compiler fold a cast that the language does not count as constant.
#define ZOU_ERASED(target) (__builtin_constant_p(0) ? reinterpret_cast<const void*>(target) : nullptr)

template <auto target> consteval BuiltinFunction function(const char* signature) {
    return {signature, &binding::FunctionThunk<decltype(+target)>::native, ZOU_ERASED(+target)};
}
template <auto target> consteval BuiltinFunction method(const char* signature) {
    return {signature, &binding::MethodThunk<decltype(+target)>::native, ZOU_ERASED(+target)};
}
/// A method of an interface, or an abstract one.
consteval BuiltinFunction abstract_method(const char* signature) { return {signature, nullptr, nullptr}; }
/// Another name for a function, or for a method of the same table.
consteval BuiltinFunction alias(const char* name, const char* original) { return {name, nullptr, original}; }

template <class T>
    requires std::is_arithmetic_v<T>
consteval BuiltinConstant constant(const char* name, T number) {
    return {name, Value(number).tag, Value(number).bits};
}
template <class T>
    requires std::is_enum_v<T>
consteval BuiltinConstant constant(const char* name, T number) {
    return constant(name, static_cast<int64_t>(number));
}
consteval BuiltinConstant constant(const char* name, std::nullptr_t) { return {name, Tag::Null, 0}; }
consteval BuiltinConstant constant(const char* name, const char* text) { return {name, Tag::String, 0, text}; }
/// A global constant that may differ between requests, or between processes.
consteval BuiltinConstant computed_constant(const char* name, Owned (*compute)()) {
    return {name, Tag::Undef, 0, nullptr, compute};
}

/// Declares a file's tables as part of the PHP extension `name`. Use it once in a file, in an unnamed namespace.
#define ZOU_BUILTINS(name, ...)                                                                                        \
    [[gnu::used, gnu::retain, gnu::section("zou_builtins"),                                                            \
      clang::no_sanitize("address")]] constexpr BuiltinTables builtin_tables_of_file {                                 \
        .extension = name, __VA_ARGS__                                                                                 \
    }

} // namespace zou
