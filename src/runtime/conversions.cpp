#include "runtime/conversions.h"

#include "runtime/executor.h"
#include "runtime/lazy_objects.h"
#include "runtime/objects.h"
#include "runtime/overloads.h"
#include "runtime/properties.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "value/array_passes.h"
#include "value/numbers.h"

#include <algorithm>
#include <cmath>

namespace zou {

namespace {

void warn_if_nan(Value value, const char* target) {
    if (value.is_float() && std::isnan(value.as_float())) warning("unexpected NAN value was coerced to {}", target);
}

int64_t cast_float_to_int(double number) {
    if (!float_fits_int(number)) [[unlikely]]
        warning("The float {} is not representable as an int, cast occurred", format_float(number, -1));
    return float_to_int(number);
}

/// An int or a float, as `tag` says.
Value object_to_number(Object* object, Tag tag) {
    if (casts_itself(object)) return number_handlers_of(object)->cast(object, tag).leak();
    warning("Object of class {} could not be converted to {}", type_name(object), tag == Tag::Int ? "int" : "float");
    return tag == Tag::Int ? Value(1) : Value(1.0);
}

Rc<String> object_to_string(Object* object) {
    if (casts_itself_to_text(object)) return number_handlers_of(object)->cast(object, Tag::String).as_string();
    Function* method = object->klass->magic.to_string;
    if (!method) throw_error("Object of class {} could not be converted to string", type_name(object));
    const Rc<Object> alive = object;
    return to_string(call_method(object, method));
}

bool is_true_after_all(Object* object) {
    const Overloads* overloads = overloads_of(object->klass);
    return overloads && overloads->is_true(object);
}

ArrayRc object_to_array(Object* object) {
    const Class* klass = object->klass;
    if (klass == builtin_class<"Closure">()) return to_array_of_one(object);
    if (is_lazy(object)) return with_canonical_keys(properties_as_they_are(object));
    const bool has_view = klass->handlers && klass->handlers->properties_view;
    if (!has_view && !object->dynamic_properties) return mangled_properties(object);
    ArrayRc properties = has_view ? klass->handlers->properties_view(object) : mangled_properties(object);
    return with_canonical_keys(std::move(properties));
}

/// Whether an object can share the array as it is.
bool is_table_of_properties(const Array* array) {
    bool is_plain = array->is_map() && array->internal_pointer() == 0;
    if (is_plain)
        for_each_element(array, [&](Key key, Value value) { is_plain &= key.is_string() && !value.is_reference(); });
    return is_plain;
}

} // namespace

bool to_bool_slowly(Value value) {
    value = value.deref();
    switch (value.tag) {
    case Tag::Bool:
    case Tag::Int: return value.bits != 0;
    case Tag::Float: warn_if_nan(value, "bool"); return value.as_float() != 0;
    case Tag::String: {
        const String* string = value.as_string();
        return string->size() > 1 || (string->size() == 1 && string->data()[0] != '0');
    }
    case Tag::Array: return !value.as_array()->is_empty();
    case Tag::Object: return !value.as_object()->has_flag(Object::is_false) || is_true_after_all(value.as_object());
    default: return !value.is_null_or_undef();
    }
}

int64_t to_int(Value value) {
    value = value.deref();
    switch (value.tag) {
    case Tag::Bool:
    case Tag::Int: return value.as_int();
    case Tag::Float: return cast_float_to_int(value.as_float());
    case Tag::String: {
        const Value number = parse_numeric_prefix(value.as_string()->view()).number;
        return number.is_float() ? float_to_int_saturating(number.as_float()) : number.as_int();
    }
    case Tag::Object: return object_to_number(value.as_object(), Tag::Int).as_int();
    case Tag::Resource: return value.as_resource()->id;
    default: return to_bool(value);
    }
}

double to_float(Value value) {
    value = value.deref();
    switch (value.tag) {
    case Tag::Float: return value.as_float();
    case Tag::String: {
        const std::string_view text = value.as_string()->view();
        const Value number = parse_numeric_prefix(text).number;
        const bool is_negative_zero = number.is_int() && !number.bits && text[text.find_first_of("-0")] == '-';
        return is_negative_zero ? -0.0 : to_float(number);
    }
    case Tag::Object: return object_to_number(value.as_object(), Tag::Float).as_float();
    default: return static_cast<double>(to_int(value));
    }
}

Rc<String> to_string(Value value) {
    value = value.deref();
    switch (value.tag) {
    case Tag::String: return value.as_string();
    case Tag::Int: return String::from_int(value.as_int());
    case Tag::Bool: return value.as_bool() ? String::of_byte('1') : String::empty();
    case Tag::Float:
        warn_if_nan(value, "string");
        return String::make(format_float(value.as_float(), settings.precision));
    case Tag::Array: warning("Array to string conversion"); return "Array"_s;
    case Tag::Object: return object_to_string(value.as_object());
    case Tag::Resource: return String::concat("Resource id #", std::to_string(value.as_resource()->id));
    default: return String::empty();
    }
}

ArrayRc to_array_of_one(Value value) { return ArrayRc::list_of({&value, 1}); }

ArrayRc with_canonical_keys(ArrayRc properties) {
    // Most names start with a letter, which settles it.
    const auto is_numeric = [](const ArrayStorage::Bucket& bucket) {
        if (bucket.value.is_undef() || !bucket.has_string_key() || bucket.string->data()[0] > '9') [[likely]]
            return false;
        return Key(bucket.string).is_int();
    };
    const Array* keys = properties->shape() ? properties->shape() : properties.get();
    if (std::ranges::none_of(ArrayStorage::map_buckets(keys), is_numeric)) return properties;
    ArrayRc array = ArrayRc::map(properties->size());
    for (const auto [key, value] : *properties) array.set(key.is_int() ? key : Key(key.as_string()), decay(value));
    return array;
}

ArrayRc to_array(Value value) {
    value = value.deref();
    if (value.is_array()) return value.as_array();
    if (value.is_null_or_undef()) return {};
    if (value.is_object()) return object_to_array(value.as_object());
    warn_if_nan(value, "array");
    return to_array_of_one(value);
}

Rc<Object> to_object(Value value) {
    value = value.deref();
    if (value.is_object()) return value.as_object();
    warn_if_nan(value, "object");
    ArrayRc properties;
    if (value.is_array() && is_table_of_properties(value.as_array())) {
        properties = value.as_array();
    } else if (value.is_array()) {
        if (!value.as_array()->is_empty()) properties = ArrayRc::map(value.as_array()->size());
        for (const auto [key, element] : *value.as_array()) {
            properties.set(Key::verbatim(to_string(key.to_value())), decay(element));
        }
    } else if (!value.is_null_or_undef()) {
        properties.set("scalar"_s, value);
    }
    Rc<Object> object = instantiate(builtin_class<"stdClass">());
    if (!properties->is_empty()) object->dynamic_properties = properties.leak();
    return object;
}

int64_t to_int_implicitly(double number) {
    const int64_t integer = cast_float_to_int(number);
    if (static_cast<double>(integer) != number && (float_fits_int(number) || std::isnan(number))) [[unlikely]]
        deprecated("Implicit conversion from float {} to int loses precision", format_float(number, -1));
    return integer;
}

std::string_view type_name(Value value) {
    value = value.deref();
    switch (value.tag) {
    case Tag::Bool: return "bool";
    case Tag::Int: return "int";
    case Tag::Float: return "float";
    case Tag::String: return "string";
    case Tag::Array: return "array";
    case Tag::Object: return value.as_object()->klass->name->data(); // The name of an anonymous class ends at its NUL.
    case Tag::Resource: return "resource";
    default: return "null";
    }
}

std::string_view value_name(Value value) {
    value = value.deref();
    if (value.is_bool()) return value.as_bool() ? "true" : "false";
    return type_name(value);
}

String* legacy_type_name(Value value) {
    value = value.deref();
    switch (value.tag) {
    case Tag::Bool: return "boolean"_s;
    case Tag::Int: return "integer"_s;
    case Tag::Float: return "double"_s;
    case Tag::String: return "string"_s;
    case Tag::Array: return "array"_s;
    case Tag::Object: return "object"_s;
    case Tag::Resource: return value.as_resource()->data ? "resource"_s : "resource (closed)"_s;
    default: return "NULL"_s;
    }
}

} // namespace zou
