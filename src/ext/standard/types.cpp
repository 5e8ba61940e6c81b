// Asking for and changing the types of values.
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/numbers.h"
#include "value/short_text.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace zou {

namespace {

template <TypeMask mask> bool is(Value value) { return (mask & type_mask::of(value.tag)) != 0; }

constexpr TypeMask scalar = type_mask::boolean | type_mask::integer | type_mask::floating | type_mask::string;

bool is_resource(Value value) { return value.is_resource() && value.as_resource()->data; }
bool is_iterable(Value value) { return value.is_array() || instance_of(value, builtin_class<"Traversable">()); }
bool is_countable(Value value) { return value.is_array() || instance_of(value, builtin_class<"Countable">()); }
bool is_numeric(Value value) {
    return value.is_number() || (value.is_string() && parse_numeric_prefix(value.as_string()->view()).is_numeric());
}

Rc<String> get_debug_type(Value value) {
    switch (value.tag) {
    case Tag::Null: return "null"_s;
    case Tag::Bool: return "bool"_s;
    case Tag::Int: return "int"_s;
    case Tag::Float: return "float"_s;
    case Tag::String: return "string"_s;
    case Tag::Array: return "array"_s;
    default: break;
    }
    if (value.is_object()) return slice(value.as_object()->klass->name, value.as_object()->klass->display_name());
    const ResourceData* data = value.as_resource()->data;
    return String::make(fmt::format("resource ({})", data ? data->type_name() : "closed"));
}

int64_t intval(Value value, int64_t base) {
    if (base == 10 || !value.is_string()) return to_int(value);
    // Short runs of plain digits are the usual case.
    if (const std::string_view digits = value.as_string()->view(); base >= 2 && base <= 36 && digits.size() <= 12) {
        int64_t number = 0;
        const auto take = [&](char c) { return number = number * base + digit_value(c), digit_value(c) < base; };
        if (std::all_of(digits.begin(), digits.end(), take)) return number;
    }
    std::string text(value.as_string()->view());
    const size_t sign = text.find_first_not_of(" \t\n\r\v\f");
    const size_t start = sign == text.npos ? 0 : sign + (text[sign] == '-' || text[sign] == '+');
    if (start + 2 < text.size() && text[start] == '0') {
        const int prefixed = to_lower(text[start + 1]) == 'b' ? 2 : to_lower(text[start + 1]) == 'o' ? 8 : 0;
        if (prefixed && (base == 0 || base == prefixed)) {
            text.erase(start, 2);
            base = prefixed;
        }
    }
    return std::strtoll(text.c_str(), nullptr, static_cast<int>(base));
}

bool boolval(Value value) { return to_bool(value); }

Owned convert(Owned value, std::string_view type) {
    if (type == "int" || type == "integer") return to_int(value);
    if (type == "float" || type == "double") return to_float(value);
    if (type == "bool" || type == "boolean") return to_bool(value);
    if (type == "string") return to_string(value);
    if (type == "array") return to_array(value);
    if (type == "object") return to_object(value);
    if (type == "resource") throw_value_error("Cannot convert to resource type");
    if (type != "null") throw_argument_error(2, "must be a valid type");
    if (value.is_float() && value.as_float() != value.as_float()) warning("unexpected NAN value was coerced to null");
    return {};
}

/// What is wrapped is what the variable holds after the warning, whose handler may change it.
Owned wrap_after_warning(ByReference variable, std::string_view type) {
    warning("unexpected NAN value was coerced to {}", type);
    if (type == "array") return to_array_of_one(variable.value());
    ArrayRc properties;
    properties.set("scalar"_s, variable.value());
    return to_object(properties);
}

bool settype(ByReference variable, std::string_view type) {
    const std::string name = to_lower(type);
    if (const Owned old = variable.value();
        name == "string" && old.is_object() && !old.as_object()->klass->magic.to_string) {
        variable.assign(String::empty());
        to_string(old); // It throws.
    }
    const bool wraps_nan =
        variable.value().is_float() && std::isnan(variable.value().as_float()) && (name == "array" || name == "object");
    variable.assign(wraps_nan ? wrap_after_warning(variable, name) : convert(variable.value(), name));
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<legacy_type_name>("gettype(mixed $value): string").pure(),
    function<get_debug_type>("get_debug_type(mixed $value): string").pure(),
    function<settype>("settype(mixed &$var, string $type): bool"),
    function<intval>("intval(mixed $value, int $base = 10): int").pure(),
    function<to_float>("floatval(mixed $value): float").pure(),
    alias("doubleval", "floatval"),
    function<boolval>("boolval(mixed $value): bool").pure(),
    function<to_string>("strval(mixed $value): string").repeatable(),
    function<is<type_mask::null>>("is_null(mixed $value): bool").pure(),
    function<is<type_mask::boolean>>("is_bool(mixed $value): bool").pure(),
    function<is<type_mask::integer>>("is_int(mixed $value): bool").pure(),
    alias("is_integer", "is_int"),
    alias("is_long", "is_int"),
    function<is<type_mask::floating>>("is_float(mixed $value): bool").pure(),
    alias("is_double", "is_float"),
    function<is<type_mask::string>>("is_string(mixed $value): bool").pure(),
    function<is<type_mask::array>>("is_array(mixed $value): bool").pure(),
    function<is<type_mask::object>>("is_object(mixed $value): bool").pure(),
    function<is<scalar>>("is_scalar(mixed $value): bool").pure(),
    function<is_resource>("is_resource(mixed $value): bool").pure(),
    function<is_numeric>("is_numeric(mixed $value): bool").pure(),
    function<is_iterable>("is_iterable(mixed $value): bool").pure(),
    function<is_countable>("is_countable(mixed $value): bool").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
