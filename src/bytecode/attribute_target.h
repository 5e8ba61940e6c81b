// The kinds of declaration that an attribute may be attached to, and the built-in attributes.
#pragma once

#include "bytecode/modifiers.h"

#include <string>

namespace zou {

/// The values of `Attribute::TARGET_*`.
namespace attribute_target {
constexpr uint32_t klass = 1, function = 2, method = 4, property = 8, class_constant = 16, parameter = 32,
                   constant = 64;
constexpr uint32_t all = 127;
} // namespace attribute_target

struct BuiltinAttribute {
    std::string_view name;
    uint32_t targets;
    Modifiers modifier; ///< What it sets on its target.
};

/// Null unless the language defines an attribute of that name.
const BuiltinAttribute* find_builtin_attribute(std::string_view name);

/// The error for an attribute on a `target` that is not among those `allowed`.
std::string wrong_attribute_target(std::string_view attribute, uint32_t target, uint32_t allowed);

} // namespace zou
