#include "runtime/incomplete_class.h"

#include "runtime/builtin_errors.h"
#include "value/array.h"

namespace zou {

namespace {

std::string complaint(const Object* object, std::string_view action) {
    const Value name =
        object->dynamic_properties ? object->dynamic_properties->get(incomplete_class_property()) : Value();
    return fmt::format(
        "The script tried to {} on an incomplete object. Please ensure that the class definition \"{}\" of "
        "the object you are trying to operate on was loaded _before_ unserialize() gets called or "
        "provide an autoloader to load the class definition",
        action, name.is_string() ? name.as_string()->data() : "unknown");
}

} // namespace

void warn_of_incomplete_read(const Object* object) { function_warning("{}", complaint(object, "access a property")); }

void refuse_incomplete(const Object* object, std::string_view action) { throw_new("Error", complaint(object, action)); }

} // namespace zou
