// Sets of types, as declarations and TYPE_CHECK name them.
#pragma once

#include "value/value.h"

namespace zou {

using TypeMask = uint32_t;

namespace type_mask {

/// The bit of a tag says that every value with that tag is accepted.
constexpr TypeMask of(Tag tag) { return 1u << static_cast<uint32_t>(tag); }

constexpr TypeMask null = of(Tag::Null), boolean = of(Tag::Bool), integer = of(Tag::Int), floating = of(Tag::Float);
constexpr TypeMask string = of(Tag::String), array = of(Tag::Array), object = of(Tag::Object);
constexpr TypeMask resource = of(Tag::Resource);
constexpr TypeMask mixed = null | boolean | integer | floating | string | array | object | resource;

/// Only one of the two booleans; never set together, or with `boolean`.
constexpr TypeMask only_false = 1u << 12, only_true = 1u << 13;
constexpr TypeMask callable = 1u << 14, iterable = 1u << 15, void_type = 1u << 16, never = 1u << 17;
constexpr TypeMask late_static = 1u << 18;

/// Whether the tag and boolean bits of `mask` accept `value`.
inline bool accepts(TypeMask mask, Value value) {
    return (mask & of(value.tag)) || (value.is_bool() && (mask & (value.as_bool() ? only_true : only_false)));
}

} // namespace type_mask

} // namespace zou
