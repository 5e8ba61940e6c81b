#include "optimizer/inferred.h"

#include "base/ascii.h"
#include "runtime/type.h"
#include "value/array.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

TypeMask type_of(Value value) {
    return !value.is_bool() ? type_mask::of(value.tag) : value.as_bool() ? may::be_true : may::be_false;
}

TypeMask element_types(const Array* array) {
    // Literal tables may be huge, and are looked at more than once.
    constexpr uint32_t most_examined = 256;
    if (array->size() > most_examined) return may::any_value & ~(may::object | may::resource);
    TypeMask types = 0;
    for (auto [key, element] : *array)
        types |= type_of(element) | (element.is_array() ? element_types(element.as_array()) : 0);
    return types;
}

Inferred of_declaration(TypeMask mask, bool has_classes) {
    using namespace type_mask;
    if (!mask && !has_classes) return Inferred::of(may::any_value);
    TypeMask types = may::from_mask(mask);
    if (has_classes || (mask & (callable | iterable | late_static))) types |= object;
    if (mask & (callable | iterable)) types |= array;
    if (mask & callable) types |= string;
    if (mask & void_type) types |= null;
    return Inferred::of(types);
}

} // namespace

Inferred Inferred::of(TypeMask types) { return {types, types & may::array ? may::any_value | may::reference : 0}; }

Inferred Inferred::of_value(Value literal) {
    if (literal.is_int()) return between(literal.as_int(), literal.as_int());
    if (literal.is_indirect()) return of(may::any_value);
    return {type_of(literal), literal.is_array() ? element_types(literal.as_array()) : 0};
}

Inferred Inferred::declared(const TypeDef& type) {
    using namespace type_mask;
    Inferred inferred = of_declaration(type.mask, !type.classes.empty());
    if (type.mask & (object | callable | iterable)) return inferred;
    inferred.klass.is_late_static = (type.mask & late_static) && type.classes.empty();
    if (type.classes.size() != 1 || (type.mask & late_static)) return inferred;
    // These two mean something else in each class that takes the function in.
    const std::string_view name = type.classes[0][0];
    if (!equals_ignoring_case(name, "self") && !equals_ignoring_case(name, "parent")) inferred.klass.name = name;
    return inferred;
}

Inferred Inferred::declared(const Type& type) { return of_declaration(type.mask, !type.classes.empty()); }

Inferred Inferred::result_of(const FunctionDef& function) {
    if (function.modifiers & modifier::generator) return instance({"Generator"});
    return function.modifiers & modifier::by_reference ? shared() : declared(function.return_type);
}

bool Inferred::is_inert() const { return !((types | elements) & (may::object | may::resource | may::reference)); }

Value Inferred::only_value() const {
    if (types == may::null) return Value::null();
    if (types == may::be_false || types == may::be_true) return types == may::be_true;
    return types == may::integer && range.min == range.max ? Value(range.min) : Value::undef();
}

std::optional<bool> Inferred::truth() const {
    const bool has_zero = may_be(may::integer) && range.min <= 0 && range.max >= 0;
    const bool is_zero = !may_be(may::integer) || range == Range{0, 0};
    if (!types) return std::nullopt;
    if (is(may::be_true | may::integer) && !has_zero) return true;
    if (is(may::undef | may::null | may::be_false | may::integer) && is_zero) return false;
    return std::nullopt;
}

Inferred Inferred::operator|(const Inferred& other) const {
    Inferred joined{types | other.types, elements | other.elements};
    joined.range = !other.may_be(may::integer) ? range
                   : !may_be(may::integer)
                       ? other.range
                       : Range{std::min(range.min, other.range.min), std::max(range.max, other.range.max)};
    joined.klass = !other.may_be(may::object) ? klass
                   : !may_be(may::object)     ? other.klass
                                              : KnownClass{klass.name == other.klass.name ? klass.name : "",
                                                       klass.is_late_static && other.klass.is_late_static};
    return joined;
}

Inferred Inferred::operator&(TypeMask wanted) const {
    const TypeMask kept = types & wanted;
    return {kept, kept & may::array ? elements : 0, kept & may::integer ? range : Range(),
            kept & may::object ? klass : KnownClass()};
}

Inferred Inferred::when_read() const {
    if (may_be(may::reference)) return of(may::any_value);
    Inferred read = *this;
    if (may_be(may::undef)) read.types = (types & ~may::undef) | may::null;
    return read;
}

} // namespace zou::optimizer
