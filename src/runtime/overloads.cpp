#include "runtime/overloads.h"

#include "runtime/conversions.h"
#include "runtime/executor.h"

namespace zou {

bool has_overloaded_element(Object* object, Value key, bool non_empty) {
    const Class* klass = object->klass;
    if (const auto has = overloads_of(klass)->elements.has) return has(object, key, non_empty);
    if (!klass->protocols.offset_get) throw_error("Cannot use object of type {} as array", klass->display_name());
    return to_bool(call_method(object, klass->protocols.offset_exists, key)) &&
           (!non_empty || to_bool(call_method(object, klass->protocols.offset_get, key)));
}

ArrayRc properties_with_accessors(Object* object, FunctionRef<Owned(const Accessor&)> get) {
    ArrayRc all = mangled_properties(object);
    for (const Class* klass = object->klass; klass; klass = klass->parent) {
        if (!klass->builtin || klass->builtin->properties.empty()) continue;
        for (const Accessor& accessor : overloads_of(klass)->accessors) {
            const std::string_view declaration = accessor.declaration;
            const Owned value = get(accessor);
            if (!value.is_undef()) all.set(intern(declaration.substr(declaration.find('$') + 1)), value);
        }
    }
    return all;
}

} // namespace zou
