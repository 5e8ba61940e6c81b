#include "ext/standard/object_views.h"

#include "runtime/executor.h"
#include "runtime/lazy_objects.h"
#include "runtime/objects.h"
#include "runtime/properties.h"
#include "runtime/symbols.h"

namespace zou {

namespace {

bool has_view(const Object* object) { return object->klass->handlers && object->klass->handlers->properties_view; }

Value declared_property(Object* object, String* name) {
    const Property* property = object->klass->properties.find(name);
    return property ? slot_content(object, *property).deref() : Value::undef();
}

} // namespace

PropertyName::PropertyName(std::string_view mangled) : name(mangled) {
    size_t end = mangled.starts_with('\0') ? mangled.find('\0', 1) : mangled.npos;
    if (end == mangled.npos) return;
    owner = mangled.substr(1, end - 1);
    // The name of an anonymous class has a NUL of its own.
    if (owner.ends_with("@anonymous")) end = std::min(mangled.find('\0', end + 1), mangled.size() - 1);
    name = mangled.substr(end + 1);
}

ArrayRc exported_properties(Object* object) {
    if (has_view(object) && object->klass != builtin_class<"Closure">()) {
        return object->klass->handlers->properties_view(object);
    }
    return mangled_properties(object);
}

std::optional<ArrayRc> debug_view(Object* object) {
    Function* method = object->klass->methods.find("__debuginfo"_s);
    if (object->klass->handlers && object->klass->handlers->debug_view && !method)
        return object->klass->handlers->debug_view(object);
    if (!method && is_initialized_proxy(object)) {
        ArrayRc view;
        view.set("instance"_s, real_instance_of(object));
        return view;
    }
    if (!method)
        return has_view(object) ? std::optional(object->klass->handlers->properties_view(object)) : std::nullopt;
    const Owned result = call_method(object, method);
    if (result.is_array()) return result.as_array();
    if (!result.is_null()) fatal_error("__debuginfo() must return an array");
    deprecated("Returning null from {}::__debugInfo() is deprecated, return an empty array instead",
               object->klass->name->data());
    return ArrayRc();
}

bool is_enum_case(const Object* object) { return object->klass->kind == ClassKind::Enum; }
String* enum_case_name(Object* object) { return declared_property(object, "name"_s).as_string(); }
Value enum_case_value(Object* object) { return declared_property(object, "value"_s); }

} // namespace zou
