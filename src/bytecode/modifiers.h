// Flags of classes, functions, properties, constants and parameters, the same in units and at run time.
#pragma once

#include <cstdint>

namespace zou {

using Modifiers = uint32_t;

namespace modifier {

// These have the values that Reflection shows.
constexpr Modifiers is_public = 1, is_protected = 2, is_private = 4, visibility = 7;
constexpr Modifiers is_static = 16, is_final = 32, is_abstract = 64, is_readonly = 128, is_virtual = 512;
constexpr Modifiers public_set = 1024, protected_set = 2048, private_set = 4096, set_visibility = 7168;

constexpr Modifiers deprecated = 1u << 13; ///< Has #[\Deprecated].
constexpr Modifiers overrides = 1u << 14;  ///< Has #[\Override].

// Functions. A parameter uses `by_reference` and `variadic` too.
constexpr Modifiers by_reference = 1u << 15;
constexpr Modifiers variadic = 1u << 16;
constexpr Modifiers generator = 1u << 17;
constexpr Modifiers closure = 1u << 18;
constexpr Modifiers strict_types = 1u << 19;
constexpr Modifiers top_level = 1u << 20;   ///< The code of a file or an `eval`.
constexpr Modifiers initializer = 1u << 21; ///< Computes a constant expression.
constexpr Modifiers uses_this = 1u << 22;
constexpr Modifiers dynamic_scope = 1u << 23; ///< May reach its variables by name: `$$x`, `compact`, `include`...
constexpr Modifiers no_discard = 1u << 24;    ///< Has #[\NoDiscard].
constexpr Modifiers tentative_return_type = 1u << 25;
constexpr Modifiers trampoline = 1u << 26; ///< Stands for a missing method, and calls `__call` or `__callStatic`.

// Parameters, properties and constants.
constexpr Modifiers promoted = 1u << 17;
constexpr Modifiers optional = 1u << 18;
constexpr Modifiers prefers_reference = 1u << 19; ///< A built-in's by-reference parameter that takes values too.
constexpr Modifiers sensitive = 1u << 20;         ///< Has #[\SensitiveParameter].
constexpr Modifiers enum_case = 1u << 21;
constexpr Modifiers fixed = 1u << 22; ///< The name or class of a reflector, which refuses assignment.

// Classes.
constexpr Modifiers anonymous = 1u << 15;
constexpr Modifiers allows_dynamic_properties = 1u << 16;
constexpr Modifiers forbids_dynamic_properties = 1u << 17;
constexpr Modifiers not_serializable = 1u << 18;
constexpr Modifiers not_cloneable = 1u << 19;

} // namespace modifier

} // namespace zou
