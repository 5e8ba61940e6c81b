// The constant data that declares built-ins. "runtime/builtin.h" shows how to write it.
#pragma once

#include "base/ascii.h"
#include "runtime/function.h"

#include <bit>

namespace zou {

struct ObjectHandlers;

/// The hash under which a built-in is indexed. It ignores case, and the start of a long name.
constexpr uint32_t hash_builtin_name(std::string_view name) {
    uint64_t hash = name.size();
    for (const char c : name.substr(name.size() > 16 ? name.size() - 16 : 0)) hash = std::rotl(hash, 7) ^ (c & 0x1f);
    return static_cast<uint32_t>((hash ^ hash >> 29) * 0x9e37'79b9'7f4a'7c15 >> 32);
}

/// How a C++ function takes a parameter or gives its result.
enum class NativeType : uint8_t {
    None,
    Bool,
    Int,
    Float,
    OptionalBool,
    OptionalInt,
    OptionalFloat,
    String, ///< This and the next four are borrowed.
    Array,
    Object,
    Resource,
    Value,
    StringView,
    Path,
    Callable,
    ByReference,
    Arguments,
    ArgumentsWithNames,
    OwnedString, ///< This and the next four are results that the caller owns.
    OwnedArray,
    OwnedObject,
    OwnedResource,
    OwnedValue,
    State, ///< A receiver: the native state of `$this`.
    Class, ///< A receiver: the late static class.
};

/// A C++ signature, and the thunk that all built-ins with that signature share.
struct NativeSignature {
    Entry thunk;
    /// Calls `target` with the frame's arguments, which fit and are borrowed. Undef if the attempt is given up.
    /// Null if no function with this signature can be attempted.
    Value (*attempt)(Frame* frame, const void* target) noexcept;
    const NativeType* parameters;
    uint8_t parameter_count;
    NativeType receiver; ///< None, Object, State or Class.
    NativeType result;
};

/// The arguments of #[\Deprecated]; either may be null.
struct BuiltinDeprecation {
    const char* since = nullptr;
    const char* message = nullptr;
};

struct BuiltinFunction {
    const char* signature;
    const NativeSignature* native; ///< Null if abstract or an alias.
    const void* target;            ///< The C++ function; for an alias, the name of the original.
    BuiltinDeprecation deprecation;
    uint32_t hash = 0;
    uint8_t name_start = 0, name_size = 0;
    bool is_pure = false;
    bool is_repeatable = false;
    bool is_deprecated = false;

    constexpr BuiltinFunction(const char* signature, const NativeSignature* native, const void* target)
        : signature(signature), native(native), target(target) {
        uint8_t end = 0;
        for (; signature[end] && signature[end] != '('; ++end) {
            if (signature[end] == ' ' || signature[end] == '&') name_start = end + 1;
        }
        name_size = end - name_start;
        hash = hash_builtin_name(name());
    }

    /// Given scalars, strings and arrays of them, the result depends on nothing else, and the only effects are errors.
    consteval BuiltinFunction pure() {
        is_pure = true;
        return repeatable();
    }
    /// It has no effect until it can no longer raise an error, call PHP code or look at its caller, so that it can be
    /// stopped there and called again. It frees no object. Machine code calls such a function far more cheaply.
    consteval BuiltinFunction repeatable() {
        is_repeatable = true;
        return *this;
    }
    consteval BuiltinFunction deprecated(const char* since, const char* message = nullptr) {
        is_deprecated = true;
        deprecation = {since, message};
        return *this;
    }

    constexpr std::string_view name() const { return {signature + name_start, name_size}; }
    bool is_alias() const { return !native && target; }
};

/// A global constant, a class constant or an enum case.
struct BuiltinConstant {
    const char* name;
    const char* text;
    Owned (*compute)(); ///< Null if the value is fixed.
    uint64_t bits;
    BuiltinDeprecation deprecation;
    uint32_t hash;
    uint8_t tag;
    bool is_deprecated = false;

    consteval BuiltinConstant(const char* name, Tag tag, uint64_t bits, const char* text = nullptr,
                              Owned (*compute)() = nullptr)
        : name(name), text(text), compute(compute), bits(bits), hash(hash_builtin_name(name)),
          tag(static_cast<uint8_t>(tag)) {}

    consteval BuiltinConstant deprecated(const char* since, const char* message = nullptr) {
        is_deprecated = true;
        deprecation = {since, message};
        return *this;
    }

    /// Permanent unless computed.
    Owned value() const;
};

struct BuiltinClass {
    /// Such as "final class A extends B implements C, D", "interface A extends B" or "enum A: int".
    const char* header;
    std::span<const BuiltinFunction> methods;
    std::span<const char* const> properties; ///< Each such as "protected string $message = \"\"".
    std::span<const BuiltinConstant> constants;
    std::span<const BuiltinConstant> cases;   ///< Of an enum; their values are null unless it is backed.
    std::span<const BuiltinFunction> getters; ///< The methods that give its virtual properties, named after them.
    const ObjectHandlers* handlers = nullptr;
    uint32_t native_size = 0;
    Modifiers modifiers = 0; ///< Those that the header cannot say, such as `not_serializable`.
    uint32_t hash = 0;
    uint8_t name_start = 0, name_size = 0;

    consteval explicit BuiltinClass(const char* header) : header(header) {
        std::string_view word;
        for (bool follows_keyword = false; !follows_keyword;) {
            follows_keyword = word == "class" || word == "interface" || word == "enum";
            const char* start = word.empty() ? header : word.end() + 1;
            const char* end = start;
            while (*end && *end != ' ' && *end != ':') ++end;
            word = {start, end};
        }
        name_start = static_cast<uint8_t>(word.data() - header);
        name_size = static_cast<uint8_t>(word.size());
        hash = hash_builtin_name(word);
    }

    consteval BuiltinClass with(std::span<const BuiltinFunction> list) { return methods = list, *this; }
    consteval BuiltinClass with(std::span<const char* const> list) { return properties = list, *this; }
    consteval BuiltinClass with(std::span<const BuiltinConstant> list) { return constants = list, *this; }
    consteval BuiltinClass with(const ObjectHandlers& hooks) { return handlers = &hooks, *this; }
    consteval BuiltinClass with(Modifiers flags) { return modifiers |= flags, *this; }
    consteval BuiltinClass with_cases(std::span<const BuiltinConstant> list) { return cases = list, *this; }
    consteval BuiltinClass with_getters(std::span<const BuiltinFunction> list) { return getters = list, *this; }
    template <class State> consteval BuiltinClass with_state(const ObjectHandlers& hooks) {
        return native_size = sizeof(State), with(hooks);
    }

    constexpr std::string_view name() const { return {header + name_start, name_size}; }
};

/// What one source file declares.
struct BuiltinTables {
    const char* extension;
    std::span<const BuiltinFunction> functions;
    std::span<const BuiltinClass> classes;
    std::span<const BuiltinConstant> constants;
    /// Hears of each value that one of the extension's settings is configured or changed to, and may refuse it.
    bool (*accepts_setting)(std::string_view name, std::string_view value) = nullptr;
};

} // namespace zou
