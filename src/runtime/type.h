// Declared types, and checking values against them.
#pragma once

#include "bytecode/type_mask.h"
#include "value/object.h"

#include <span>
#include <string>

namespace zou {

struct TypeDef;

/// A class named in the program. Looking it up never autoloads.
struct ClassName {
    String* name;
    Class** slot; ///< From `class_slot`. For `self` and `parent`, a permanent cell that holds that class.

    /// The class that `self` or `parent` stands for; null for other names.
    Class* relative_class() const;
};

struct Type {
    using Intersection = std::span<const ClassName>;

    TypeMask mask = 0;
    std::span<const Intersection> classes;

    static Type from_def(const TypeDef& def, Class* scope);

    bool is_present() const { return mask != 0 || !classes.empty(); }
    bool allows_null() const { return (mask & type_mask::null) != 0; }
    /// Whether `value`, which is no reference, fits as it is.
    bool accepts(Value value, Class* late_static = nullptr) const;
    /// Makes `value` fit, by PHP's rules for strict or weak mode, or leaves it and returns false.
    bool coerce(Value& value, bool strict, Class* late_static = nullptr) const;
    std::string to_string(bool resolves_self = true) const;
};

} // namespace zou
