// What type and range inference knows of a value: a lattice, with `types == 0` at the bottom.
#pragma once

#include "bytecode/unit.h"

#include <optional>

namespace zou {
struct Type;
}

namespace zou::optimizer {

/// The bits of `Inferred::types`: those of the tags, but with the two booleans apart.
namespace may {
using type_mask::array, type_mask::floating, type_mask::integer, type_mask::null, type_mask::object;
using type_mask::resource, type_mask::string;
constexpr TypeMask undef = type_mask::of(Tag::Undef);
/// A variable or element that may be a reference may also be changed, to anything, by any other code.
constexpr TypeMask reference = type_mask::of(Tag::Reference);
constexpr TypeMask be_false = type_mask::only_false, be_true = type_mask::only_true, boolean = be_false | be_true;
constexpr TypeMask number = integer | floating;
constexpr TypeMask uncounted = undef | null | boolean | number;
constexpr TypeMask any_value = null | boolean | number | string | array | object | resource;
constexpr TypeMask anything = any_value | undef | reference;

/// From the tag and boolean bits of a `TypeMask`, and back to tags.
constexpr TypeMask from_mask(TypeMask mask) { return (mask & any_value) | (mask & type_mask::boolean ? boolean : 0); }
constexpr TypeMask to_tags(TypeMask types) { return (types & ~boolean) | (types & boolean ? type_mask::boolean : 0); }
} // namespace may

struct Range {
    int64_t min = INT64_MIN, max = INT64_MAX;

    bool operator==(const Range&) const = default;
};

struct KnownClass {
    std::string_view name;       ///< The object is an instance of it. Empty if there is none.
    bool is_late_static = false; ///< It is an instance of what `static` means here.

    bool operator==(const KnownClass&) const = default;
};

/// Each part holds only if the value has the type that the part is about.
struct Inferred {
    TypeMask types = 0;
    TypeMask elements = 0; ///< Of an array, at any depth.
    Range range;           ///< Of an int.
    KnownClass klass;      ///< Of an object.

    /// Any value of these types.
    static Inferred of(TypeMask types);
    static Inferred between(int64_t min, int64_t max) { return {may::integer, 0, {min, max}}; }
    static Inferred instance(KnownClass klass) { return {may::object, 0, {}, klass}; }
    static Inferred of_value(Value literal);
    /// What has passed the check of a declared type; any value if there is none.
    static Inferred declared(const TypeDef& type);
    static Inferred declared(const Type& type);
    /// What a call gives, by the function's declaration alone.
    static Inferred result_of(const FunctionDef& function);
    /// What may be a reference.
    static Inferred shared() { return of(may::any_value | may::reference); }

    bool is(TypeMask wanted) const { return (types & ~wanted) == 0; }
    bool may_be(TypeMask wanted) const { return (types & wanted) != 0; }
    /// Whether nobody can tell when it is released, since it reaches no object or resource.
    bool is_inert() const;
    /// The one value that it can be, if that is null, a boolean or an int; otherwise undef.
    Value only_value() const;
    /// As a condition, if that is sure.
    std::optional<bool> truth() const;

    Inferred operator|(const Inferred& other) const;
    /// Only those of its types that are `wanted`.
    Inferred operator&(TypeMask wanted) const;
    /// What reading it gives: no reference, and null for undef.
    Inferred when_read() const;

    bool operator==(const Inferred&) const = default;
};

} // namespace zou::optimizer
